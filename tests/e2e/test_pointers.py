"""Memory that kernels are given by its address, and pointers that are stored in memory."""

import json

import pytest
from cli_tools import capture, clshadow, reproducer_of
from harness import BUG, BUILD, DRIVERS, LONG, on_driver, run_bare, run_layered

APP = BUILD / "tests/pointers"
KINDS = [
    ("svm", "pocl"),
    ("fine", "pocl"),
    ("device", "intel"),
    ("host", "intel"),
    ("shared", "intel"),
]
if LONG:
    KINDS += [("address", "pocl7"), ("device", "pocl7")]
WRONG = {"middle": "(before at)", "struct": "job.out", "relink": "node", "hidden": None}


@pytest.mark.sanitized
@pytest.mark.parametrize(("kind", "driver"), KINDS)
def test_a_healthy_list_matches_and_is_audited(tmp_path, kind, driver):
    command, env = [APP, kind, "list"], on_driver(tmp_path, driver)
    result = run_layered(tmp_path, command, env, mode="deep")
    result.assert_all_matched(1)
    assert result.stdout == run_bare(tmp_path, command, env).stdout
    assert result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0


@pytest.mark.parametrize("bug", [None, BUG])
@pytest.mark.parametrize("scenario", WRONG)
def test_ways_of_storing_a_pointer(tmp_path, scenario, bug):
    result = run_layered(tmp_path, [APP, "shared", scenario], on_driver(tmp_path, "intel", bug))
    if not bug:
        result.assert_all_matched(1)
    elif WRONG[scenario]:
        assert result.finding["cause"] == "miscompile"
        assert [buffer["name"] for buffer in result.finding["buffers"]] == [WRONG[scenario]]
    else:
        assert result.finding["buffers"][0]["differing"] == 64


@pytest.mark.parametrize(("kind", "driver"), [KINDS[0], KINDS[2], *KINDS[5:6]])
def test_a_miscompile_behind_stored_pointers_has_a_reproducer(tmp_path, kind, driver):
    faulty = on_driver(tmp_path, driver, BUG)
    result = run_layered(tmp_path, [APP, kind, "list"], faulty)
    assert (result.finding["cause"], result.finding["lines"][0]) == ("miscompile", 8)
    buffers = {buffer["name"]: buffer["type"] for buffer in result.finding["buffers"]}
    assert buffers == {"node[0].values": "int", "node[0].next[0].values": "int"}
    test = reproducer_of(tmp_path, result, faulty)
    assert run_bare(tmp_path, [test], faulty).status == 1
    assert run_bare(tmp_path, [test], on_driver(tmp_path, driver)).status == 0


@pytest.mark.parametrize("mode", ["full", "deep"])
def test_an_overrun_behind_a_stored_pointer_has_a_reproducer(tmp_path, mode):
    env = on_driver(tmp_path, "intel")
    result = run_layered(tmp_path, [APP, "device", "overrun"], env, mode=mode)
    assert (result.finding["cause"], result.finding["lines"]) == ("out-of-bounds", [8])
    assert "node[0].values[64]" in result.finding["headline"]
    test = reproducer_of(tmp_path, result, env)
    assert run_bare(tmp_path, [test], env).status == 1
    kernel = test.with_name("kernel.cl")
    kernel.write_text(kernel.read_text().replace(" + shift]", "]"))
    assert "outside" not in run_bare(tmp_path, [test], env).stderr


HOST_FAULTS = [
    "command-race",
    "command-race/stored",
    "command-race/next",
    "uninitialized-read",
    "uninitialized-read/stored",
    "host-race",
    "use-after-release",
    "use-after-release/stored",
]


@pytest.mark.parametrize("scenario", HOST_FAULTS)
def test_the_hosts_calls_are_checked(tmp_path, scenario):
    env = on_driver(tmp_path, "intel")
    faulty = run_layered(tmp_path, [APP, "device", scenario], env)
    assert faulty.finding["cause"] == scenario.split("/")[0]
    mended = run_layered(tmp_path, [APP, "device", scenario, "mended"], env)
    mended.assert_all_matched(1)
    assert mended.summary["host_gaps"] == {"no-heap-helper": 1}


@pytest.mark.parametrize("where", ["behind", "before"])
def test_a_write_counts_wherever_its_pointer_came_from(tmp_path, where):
    command = [APP, "device", f"written-{where}-pointer"]
    run_layered(tmp_path, command, on_driver(tmp_path, "intel")).assert_all_matched(2)


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_buffer_over_svm_has_its_pointers_followed(tmp_path, bug):
    result = run_layered(tmp_path, [APP, "svm", "buffers"], on_driver(tmp_path, "intel", bug))
    assert [finding["cause"] for finding in result.findings] == (["miscompile"] if bug else [])
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr
    assert result.summary["host_gaps"] == {"no-heap-helper": 1}


@pytest.mark.parametrize(
    ("kind", "driver", "scenario"),
    [
        ("shared", "intel", "plain-memory"),
        ("svm", "pocl", "plain-neighbour-read"),
        ("svm", "pocl", "plain-neighbour-written"),
    ],
)
def test_a_pointer_to_plain_memory_is_named_as_the_reason(tmp_path, kind, driver, scenario):
    result = run_layered(tmp_path, [APP, kind, scenario], on_driver(tmp_path, driver))
    assert (result.findings, result.summary["skipped"]) == ([], {"svm-pointers": 1})


def test_a_refused_copy_is_explained(tmp_path):
    result = run_layered(tmp_path, [APP, "device", "refused-copy"], on_driver(tmp_path, "intel"))
    (warning,) = result.of_type("warning")
    assert (result.stdout, result.status) == ("-8\n", 0)
    assert "overlap in bytes 4-63 of allocation 0" in warning["headline"]


def test_memory_that_was_left_out_is_not_guessed_at(tmp_path):
    env = on_driver(tmp_path, "intel")
    result = run_layered(tmp_path, [APP, "device", "list"], env, memory_limit=1024)
    assert result.summary["skipped"] == {"svm-pointers": 1}
    assert result.summary["host_gaps"]["stored-pointers"] == 1


def test_captures_keep_what_pointers_lead_to(tmp_path):
    runs = [
        capture(tmp_path, [APP, "shared", "list"], on_driver(tmp_path, "intel", bug))[0]
        for bug in (None, None, BUG)
    ]
    env = on_driver(tmp_path, "pocl")
    facts = json.loads(clshadow(tmp_path, "inspect", "--json", runs[0], env=env).stdout)
    assert sorted(memory["changed"] for memory in facts["reached"]) == [0, 64, 64]
    assert clshadow(tmp_path, "replay", "--shadow", DRIVERS["intel"], runs[0]).status == 0
    assert [clshadow(tmp_path, "diff", runs[0], other).status for other in runs[1:]] == [0, 86]


def test_a_pointer_into_the_middle_has_a_reproducer(tmp_path):
    faulty = on_driver(tmp_path, "intel", BUG)
    test = reproducer_of(tmp_path, run_layered(tmp_path, [APP, "device", "middle"], faulty), faulty)
    assert "HAS_POINTERS" in test.with_name("launch.h").read_text()
    assert run_bare(tmp_path, [test], faulty).status == 1
    assert run_bare(tmp_path, [test], on_driver(tmp_path, "intel")).status == 0


def test_an_encoded_pointer_gets_no_reproducer_that_would_always_fail(tmp_path):
    faulty = on_driver(tmp_path, "intel", BUG)
    result = run_layered(tmp_path, [APP, "shared", "hidden"], faulty)
    saved = result.out / result.finding["capture"]
    made = clshadow(tmp_path, "reproduce", saved, "-o", tmp_path / "case", env=faulty)
    assert made.status != 0
    assert "encoded form" in made.stderr
