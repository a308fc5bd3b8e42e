"""Field mode samples, says so, and still finds faults."""

import re
import subprocess
import sys
import time

import pytest
from cli_tools import write_case
from harm_tools import as_gpu, run_both
from harness import (
    BUG,
    BUILD,
    DRIVERS,
    ROOT,
    on_driver,
    read_records,
    run_case,
    run_layered,
    with_layer,
)

WORKLOAD = BUILD / "tests/workload"
FIELD = {"mode": "field", "diagnosis_time": "1ms"}


def test_a_stream_of_launches_is_sampled(tmp_path):
    result = run_layered(
        tmp_path, [WORKLOAD, "tiny", 64, 20000], on_driver(tmp_path, "pocl"), mode="field"
    )
    assert not result.findings
    assert result.summary["launches"] == 20001
    assert result.summary["matched"] >= 1
    assert set(result.summary["skipped"]) == {"not-sampled"}
    tiny = result.summary["sampled"]["tiny"]
    assert (tiny["launches"], tiny["whole"]) == (20001, result.summary["matched"])
    assert (1 - tiny["could_miss"]) ** tiny["whole"] == pytest.approx(0.05)


def test_a_large_launch_is_compared_whole(tmp_path):
    env = on_driver(tmp_path, "rusticl", ("0.25f *", "(x == 700 && y == 333 ? 0.26f : 0.25f) *"))
    command = [WORKLOAD, "stencil", 1024, 0]
    result = run_layered(tmp_path, command, env, **FIELD, slice_above="10s")
    assert result.finding["buffers"][0]["differing"] == 1
    assert result.summary["sampled"] == {"stencil": {"launches": 1, "whole": 1, "could_miss": 0}}


def test_a_slow_launch_is_replayed_in_slices(tmp_path):
    command, env = [WORKLOAD, "sgemm", 512, 0], on_driver(tmp_path, "pocl")
    result = run_layered(tmp_path, command, env, **FIELD, slice_above="1ms")
    summary = result.summary
    assert summary["partial"] == summary["matched"] == 1
    assert 0 < summary["sliced_groups_covered"] < summary["sliced_groups"]
    assert summary["sampled"] == {"sgemm": {"launches": 1, "whole": 0, "could_miss": 1}}
    assert "0 of 1 launch compared whole; even a common fault may have been missed" in result.stderr


def test_a_launch_with_a_short_last_group_is_not_sliced(tmp_path):
    source = """__kernel void slow(__global uint* out) {
      uint state = get_global_id(0);
      for (int i = 0; i < 20000; ++i) state = state * 1664525 + (state >> 7) + i;
      out[get_global_id(0)] = state;
    }"""
    header = ["kernel slow", "options -cl-std=CL2.0", "global 65530", "local 64"]
    case = write_case(tmp_path / "slow.cl", source, *header, "arg buffer uint 65536 fill 0")
    settings = {"slice_above": "1ms", "shadow": DRIVERS["intel"]}
    result = run_case(tmp_path, case, "intel", **FIELD, **settings)
    assert (result.summary["matched"], result.summary["partial"]) == (1, 0), result.stderr


def test_a_fault_in_a_slice_is_found(tmp_path):
    env = on_driver(tmp_path, "pocl", ("alpha * sum", "1.01f * alpha * sum"))
    # Without the rule, most of the time would go on measuring the product's rounding.
    (tmp_path / "rules.toml").write_text('[[rule]]\nargument = "c"\nrelative = 1e-4\n')
    settings = {"slice_above": "1ms", "shadow": DRIVERS["pocl"], "config": tmp_path / "rules.toml"}
    result = run_layered(tmp_path, [WORKLOAD, "sgemm", 512, 0], env, **FIELD, **settings)
    assert result.finding["kernel"] == "sgemm"


@pytest.mark.sanitized
def test_samples_from_a_gpu_match(tmp_path):
    command, env = [BUILD / "tests/heat_loop", 512, 600], as_gpu(on_driver(tmp_path, "pocl"))
    summary = run_both(tmp_path, command, env, **FIELD, budget="100%", cpu_budget="100%").summary
    assert (summary["diverged"], set(summary["skipped"])) == (0, {"not-sampled"})
    assert [kernel["launches"] for kernel in summary["sampled"].values()] == [600, 76]
    assert summary["matched"] == sum(kernel["whole"] for kernel in summary["sampled"].values()) >= 2


@pytest.mark.parametrize("bug", [None, ("(1 + 0)", "(data[get_global_id(0)] > 999 ? 2 : 1)")])
def test_a_series_of_samples_sees_the_writes_between_them(tmp_path, bug):
    env = as_gpu(on_driver(tmp_path, "pocl", bug))
    settings = FIELD | {"budget": "100%", "cpu_budget": "100%"}
    # A run may be over before the shadow has built the kernels.
    for steps in (60_000 << doublings for doublings in range(8)):
        result = run_layered(tmp_path, [WORKLOAD, "relay", 64, steps], env, **settings)
        tiny = result.summary["sampled"]["tiny"]
        if result.findings or tiny["whole"] >= 40:
            break
    assert [finding["kernel"] for finding in result.findings] == ["tiny"] * bool(bug)
    assert bug or result.summary["matched"] >= 40
    assert (result.summary["inconclusive"], tiny["launches"]) == (0, steps + 1)
    assert result.summary["launches"] == steps + steps // 3 + 2


@pytest.mark.sanitized
@pytest.mark.parametrize("bug", [None, ("(1 + 0)", "(step > 999 ? 2 : 1)")])
def test_series_share_their_reads_and_outlast_buffers_and_queues(tmp_path, bug):
    env = as_gpu(on_driver(tmp_path, "pocl", bug))
    settings = FIELD | {"budget": "100%", "cpu_budget": "100%"}
    for steps in (20_000 << doublings for doublings in range(6)):
        command = [BUILD / "tests/large_memory", "restless", 0, steps]
        result = run_both(tmp_path, command, env, **settings)
        reads = int(re.search(r"in (\d+) reads", result.stderr)[1])
        if result.findings or result.summary["matched"] > 2 * reads:
            break
    assert [finding["kernel"] for finding in result.findings] == ["bump"] * bool(bug)
    assert bug or result.summary["matched"] > 2 * reads
    assert bug or set(result.summary["skipped"]) == {"not-sampled"}
    assert bug or result.summary["inconclusive"] == 0
    assert "from a second thread" not in result.stderr


def test_series_stay_within_the_memory_limit(tmp_path):
    command = [BUILD / "tests/large_memory", "restless", 0, 20_000]
    settings = FIELD | {"budget": "100%", "cpu_budget": "100%", "memory_limit": "1M"}
    result = run_layered(tmp_path, command, as_gpu(on_driver(tmp_path, "pocl")), **settings)
    assert result.summary["matched"] > 0
    assert int(re.search(r" device (\d+) ", result.stderr)[1]) < 2 << 20


@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize("bug", [None, BUG])
def test_a_buffer_that_the_host_cannot_read_is_sampled(tmp_path, driver, bug):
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
