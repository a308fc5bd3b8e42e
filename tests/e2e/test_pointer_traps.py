"""Valid uses of addresses that are easy to misread or to disturb."""

import json

import pytest
from cli_tools import clshadow
from harness import BUG, BUILD, on_driver, run_bare, run_layered

APP = BUILD / "tests/pointer_traps"
# It puts allocations back to back, as a GPU does.
PACKED = {"LD_PRELOAD": "libjemalloc.so.2"}
LOOKALIKES = {
    "counting": {},
    "header": {},
    "low-numbers": {},
    "low-table": {},
    "spans": PACKED,
    "end-argument": PACKED,
    "only-end": PACKED,
}


@pytest.mark.parametrize("scenario", LOOKALIKES)
def test_numbers_and_pointers_are_told_apart(tmp_path, scenario):
    command, env = [APP, "fine", scenario], LOOKALIKES[scenario]
    healthy = run_layered(tmp_path, command, on_driver(tmp_path, "pocl") | env, mode="deep")
    healthy.assert_all_matched(1)
    assert healthy.summary["audited_groups_covered"] == healthy.summary["audited_groups"] > 0
    faulty = run_layered(tmp_path, command, on_driver(tmp_path, "pocl", BUG) | env)
    assert faulty.finding["cause"] == "miscompile"


def test_an_overrun_into_a_neighbour_is_found(tmp_path):
    env = on_driver(tmp_path, "pocl") | PACKED
    result = run_layered(tmp_path, [APP, "fine", "into-neighbour"], env, mode="deep")
    assert result.finding["cause"] == "out-of-bounds"


def test_a_neighbour_that_was_left_out_is_no_overrun(tmp_path):
    command, env = [APP, "fine", "unnamed-neighbour"], on_driver(tmp_path, "pocl") | PACKED
    result = run_layered(tmp_path, command, env, memory_limit="64K")
    assert (result.findings, result.summary["skipped"]) == ([], {"svm-pointers": 1})
    run_layered(tmp_path, command, env).assert_all_matched(1)


def test_a_finding_lists_only_the_first_arrays(tmp_path):
    finding = run_layered(tmp_path, [APP, "fine", "pool"], on_driver(tmp_path, "pocl", BUG)).finding
    assert len(finding["buffers"]) == 16
    assert "Values differ behind 48 further pointers too." in finding["evidence"]


@pytest.mark.sanitized
@pytest.mark.parametrize(
    ("kind", "driver", "scenario"),
    [
        ("svm", "pocl", "queued-free"),
        ("device", "intel", "free-waits"),
        ("device", "intel", "free-of-other"),
    ],
)
def test_frees_act_as_without_the_layer(tmp_path, kind, driver, scenario):
    command, env = [APP, kind, scenario], on_driver(tmp_path, driver)
    result = run_layered(tmp_path, command, env)
    result.assert_all_matched(1)
    assert (result.stdout, result.status) == (run_bare(tmp_path, command, env).stdout, 0)


def test_a_queued_free_is_no_leak(tmp_path):
    command, env = [APP, "svm", "only-queued-free"], on_driver(tmp_path, "pocl")
    said = run_layered(tmp_path, command, env, leaks="true").stderr
    assert "clCreateContext" in said
    assert "clSVMAlloc" not in said


def test_captures_are_saved_by_a_map_and_hold_only_what_can_be_reached(tmp_path):
    env = on_driver(tmp_path, "pocl")
    result = run_layered(tmp_path, [APP, "svm", "ends-at-map"], env, mode="capture")
    assert result.summary["skipped"] == {"captured": 12}
    for file in (result.out / "captures").iterdir():
        assert file.stat().st_size < 1 << 16
    assert json.loads(clshadow(tmp_path, "inspect", "--json", file).stdout)["kernel"] == "bump"
