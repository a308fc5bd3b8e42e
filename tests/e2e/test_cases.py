"""Every case file against its label. TEST_LONG adds more cases and modes."""

import pytest
from harness import (
    BUILD,
    LONG,
    ROOT,
    RUNCASE,
    case_path,
    on_driver,
    run_bare,
    run_case,
    run_layered,
)
from labels import CLEAN, FAULTY, MISCOMPILED, assert_explained, assert_silent

# What the report must say of some miscompiles, besides their cause.
EXPLAINED = {
    "founding-tiles-passed-to-callee": "first differs at line 21, visit 5, in tile_a[7]",
    "founding-local-structs-overlap": "`ray` overlaps `cell` by 16 bytes",
    "founding-lattice-struct-size": "is 40 on the application's device and 36 on the shadow",
    "miscompile-struct-int-field": "`p.cell` is",
    "miscompile-upper-lanes-twiddle": "only from local id 32 up",
    "miscompile-last-group-drops-one": "only the last group",
    "miscompile-lists-in-wrong-bucket": "one work-item at a time",
    "miscompile-last-lane-beside-compaction": "`out` (argument 2, int): 16 of",
    "miscompile-first-claim-off-by-one": "the devices still differ in 1 value",
}


def driver_for(case):
    source = case_path(case).read_text()
    if "cl_khr_fp16 : enable" in source:
        return "intel"
    # rusticl 22 really miscompiles a private struct that points into itself.
    needs_pocl = "cl_khr_fp64 : enable" in source or case == "more/clean-traversal-stack"
    return "pocl" if needs_pocl else "rusticl"


@pytest.mark.parametrize("mode", ["deep", "full", "field"] if LONG else ["deep"])
@pytest.mark.parametrize("case", CLEAN)
def test_a_clean_kernel_matches(tmp_path, case, mode):
    assert_silent(case, run_case(tmp_path, case, driver_for(case), mode=mode, simulator="off"))


@pytest.mark.parametrize("case", FAULTY)
def test_a_faulty_kernel_gets_its_cause_and_line(tmp_path, case):
    assert_explained(case, run_case(tmp_path, case, mode="deep", simulator="off").finding)


@pytest.mark.parametrize("case", MISCOMPILED)
def test_a_miscompile_is_blamed_on_the_driver(tmp_path, case):
    mode = "deep" if case == "founding-no-outputs" else "full"
    result = run_case(tmp_path, case, driver_for(case), mode=mode, simulator="off")
    assert result.finding["cause"] == "miscompile", result.stderr
    assert EXPLAINED.get(case, "") in result.stderr


@pytest.mark.sanitized
def test_deep_mode_finds_a_race_with_only_pocl(tmp_path):
    finding = run_case(tmp_path, ROOT / "kernels/demo/smooth.cl", "pocl", mode="deep").finding
    assert finding["cause"] == "data-race"


def test_a_whole_diagnosis_with_pocl_as_the_faulty_driver(tmp_path):
    finding = run_case(tmp_path, "miscompile-last-group-drops-one", "pocl", repeat=3).finding
    assert (finding["cause"], finding["repeats"]) == ("miscompile", 3)
    assert finding["local_memory"]["first_difference"]["group"] == [15, 0, 0]


def test_a_finding_has_what_a_person_needs(tmp_path):
    result = run_case(tmp_path, ROOT / "kernels/demo/smooth.cl", repeat=5)
    finding = result.finding
    assert (finding["kernel"], finding["launch"], finding["repeats"]) == ("smooth", 0, 5)
    assert finding["cause"] == "data-race"
    assert (finding["range"]["global"], finding["range"]["local"]) == ([1024], [64])
    assert [(b["arg"], b["name"], b["type"]) for b in finding["buffers"]] == [(1, "out", "int")]
    assert finding["work_groups"]["total"] == 16
    memory = finding["local_memory"]
    assert memory["variables"] == [{"name": "tile", "bytes": 256, "origin": "declared"}]
    assert (memory["shadow_bytes"], memory["limit_bytes"]) == (256, 32768)
    assert "llvmpipe" in finding["devices"]["primary"]
    assert "Portable" in finding["devices"]["shadow"]
    assert "writes `tile[0]` at line 16" in finding["headline"]
    assert (result.out / finding["capture"]).stat().st_mode & 0o077 == 0
    assert result.summary["diverged"] == 5
    assert result.stderr.count("data-race in kernel") == 1


def test_a_finding_names_the_group_of_a_large_launch(tmp_path):
    case = tmp_path / "mirror.cl"
    case.write_text("""//! kernel mirror
//! global 4194304
//! local 256
//! arg buffer int 4194304 fill 0
//! miscompile = i; => = i + (i == 70000);
__kernel void mirror(__global int* out) {
  const int i = get_global_id(0);
  out[get_global_size(0) - 1 - i] = i;
}""")
    finding = run_case(tmp_path, case, simulator="off").finding
    assert finding["work_groups"]["ids"] == [[70000 // 256, 0, 0]]


@pytest.mark.parametrize(
    ("factor", "diverged"), [("0.25000003f", 0), ("(y == 1023 && x == 1023 ? 0.26f : 0.25f)", 2)]
)
def test_large_results_that_differ_by_rounding_or_in_their_last_value(tmp_path, factor, diverged):
    env = on_driver(tmp_path, "pocl", ("0.25f", factor))
    command = [BUILD / "tests/workload", "stencil", 1024, 1]
    summary = run_layered(tmp_path, command, env, diagnosis_time="1ms").summary
    assert (summary["matched"], summary["diverged"]) == (2 - diverged, diverged)


@pytest.mark.parametrize("bug", [None, ("(1 + 0)", "(data[i] == 1 && i == 1299999 ? 2 : 1)")])
def test_a_large_launch_that_repeats_is_still_compared(tmp_path, bug):
    case = tmp_path / "ones.cl"
    case.write_text("""//! kernel ones
//! global 1300000
//! local 100
//! arg buffer int 1300000 fill 0
__kernel void ones(__global int* data) { const int i = get_global_id(0); data[i] = (1 + 0); }""")
    command, env = [RUNCASE, case, "--repeat", 4], on_driver(tmp_path, "pocl", bug)
    summary = run_layered(tmp_path, command, env, diagnosis_time="1ms").summary
    assert (summary["matched"], summary["diverged"]) == ((2, 2) if bug else (4, 0))


def test_printf_is_printed_once(tmp_path):
    bare = run_bare(tmp_path, [RUNCASE, case_path("clean-printf")], on_driver(tmp_path, "rusticl"))
    result = run_case(tmp_path, "clean-printf", mode="deep")
    assert result.stdout == bare.stdout
    assert "clipping" not in result.stderr


def test_a_kernel_that_crashes_pocl_is_explained_on_pocl(tmp_path):
    result = run_case(tmp_path, "founding-lattice-barrier-after-return", "pocl", mode="deep")
    assert result.finding["cause"] == "barrier-divergence"
    assert result.summary["shadow_is_primary"]
