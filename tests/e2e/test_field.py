"""Field mode samples, says so, and still finds faults."""

import subprocess
import sys
import time

import pytest
from harness import BUG, BUILD, ROOT, on_driver, read_records, run_layered, with_layer

WORKLOAD = BUILD / "tests/workload"


def test_a_stream_of_launches_is_sampled(tmp_path):
    result = run_layered(
        tmp_path, [WORKLOAD, "tiny", 64, 20000], on_driver(tmp_path, "pocl"), mode="field"
    )
    assert not result.findings
    assert result.summary["launches"] == 20001
    assert result.summary["matched"] >= 1
    assert set(result.summary["skipped"]) == {"not-sampled"}


def test_a_large_launch_is_replayed_in_slices(tmp_path):
    command = [WORKLOAD, "stencil", 1024, 1]
    summary = run_layered(tmp_path, command, on_driver(tmp_path, "rusticl"), mode="field").summary
    assert summary["partial"] == summary["matched"] >= 1
    assert 0 < summary["sliced_groups_covered"] < summary["sliced_groups"]


def test_a_fault_in_a_slice_is_found(tmp_path):
    env = on_driver(tmp_path, "rusticl", ("0.25f *", "0.2501f *"))
    result = run_layered(
        tmp_path, [WORKLOAD, "stencil", 1024, 1], env, mode="field", diagnosis_time="1ms"
    )
    assert result.finding["kernel"] == "stencil"


@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize("bug", [None, BUG])
def test_a_large_snapshot_leaves_the_device_in_pieces(tmp_path, driver, bug):
    command = [sys.executable, ROOT / "tests/apps/features.py", "host_no_access", 900_000]
    env = on_driver(tmp_path, driver, bug)
    result = run_layered(tmp_path, command, env, mode="field", diagnosis_time="1ms")
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr
    assert [finding["buffers"][0]["differing"] for finding in result.findings] == [900_000] * bool(
        bug
    )


def test_a_fault_that_starts_late_is_found(tmp_path):
    out = tmp_path / "out"
    bug = ("(1 + 0)", "(get_global_id(0) == 5 && data[5] > 500 ? 2 : 1)")
    env = with_layer(on_driver(tmp_path, "rusticl", bug), out, mode="field", diagnosis_time="1ms")
    command = [BUILD / "tests/awkward", "until_told"]
    with subprocess.Popen(command, env=env, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as app:
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and not any(
            b'"finding"' in f.read_bytes() for f in out.glob("*.jsonl")
        ):
            time.sleep(0.1)
        app.communicate()
    finding, summary = read_records(out)
    assert finding["launch"] >= 500
    assert summary["matched"] >= 1
