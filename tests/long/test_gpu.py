"""The cases, features and awkward applications with a GPU as the primary: `./dev gpu`."""

import os
from pathlib import Path

import pytest
from cli_tools import capture, capture_case, clshadow, reproducer_of
from harm_tools import AWKWARD, run_both
from harness import BUG, BUILD, DROP_IN, on_driver, planted_bug, run_bare, run_case, run_layered
from labels import CLEAN, FAULTY, MISCOMPILED, UNDECIDED, assert_explained, assert_silent, labels
from test_features import APP, FEATURES
from test_reduce import long_program
from test_reproduce import reproduce, verdict
from test_snapshots import LARGE, STRAY

GPU = os.environ.get("TEST_GPU", "nvidia")
# NVIDIA 580 faults in the first, and puts -I folders before embedded headers in the second.
DRIVER_FAULTS = {"image 1d_array UNSIGNED_INT8", "header_order"}
SCENARIOS = sorted({scenario for scenario, _ in FEATURES} - DRIVER_FAULTS)
# A GPU interleaves the atomics of these more finely than any order that the shadow tries.
UNDECIDED_ON_A_GPU = UNDECIDED | {
    "clean-transparency-fragment-lists": "atomic-order",
    "more/clean-robin-priority-table": "atomic-order",
}
# The other faults can hang a GPU, or take its context down.
HARMLESS_CAUSES = {"data-race", "uninitialized-read", "device-dependent"}
HARMLESS = [case for case in FAULTY if set(labels(case)["expect"].split()) <= HARMLESS_CAUSES]


def run_on_gpu(tmp_path, case, mode):
    result = run_case(tmp_path, case, GPU, mode=mode)
    if "runcase: build failed" in result.stderr:
        pytest.skip("this device cannot build the case")
    return result


@pytest.mark.parametrize("case", CLEAN)
def test_a_clean_kernel_matches(tmp_path, case):
    assert_silent(case, run_on_gpu(tmp_path, case, "deep"), UNDECIDED_ON_A_GPU)


@pytest.mark.parametrize("case", MISCOMPILED)
def test_a_miscompile_is_found(tmp_path, case):
    # Only deep mode compares local memory.
    result = run_on_gpu(tmp_path, case, "deep" if case == "founding-no-outputs" else "full")
    assert result.finding["cause"] == "miscompile", result.stderr


@pytest.mark.parametrize("case", HARMLESS)
def test_a_faulty_kernel_gets_its_cause_and_line(tmp_path, case):
    assert_explained(case, run_on_gpu(tmp_path, case, "deep").finding)


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_healthy_feature_is_silent_and_unchanged(tmp_path, scenario):
    run_both(tmp_path, APP + scenario.split(), on_driver(tmp_path, GPU)).assert_all_matched()


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_a_planted_fault_is_found(tmp_path, scenario):
    result = run_layered(tmp_path, APP + scenario.split(), on_driver(tmp_path, GPU, BUG))
    assert result.summary["diverged"] == result.summary["launches"] > 0, result.stderr


@pytest.mark.parametrize(
    "scenario", ["exits_from_a_thread", "launches_from_a_callback", "ends_at_a_result"]
)
def test_an_awkward_application_is_checked(tmp_path, scenario):
    summary = run_both(tmp_path, [AWKWARD, scenario], on_driver(tmp_path, GPU)).summary
    assert summary["matched"] == summary["launches"] > 0


def test_work_that_is_queued_at_exit_is_checked(tmp_path):
    command = [AWKWARD, "exits_with_work_queued"]
    run_layered(tmp_path, command, on_driver(tmp_path, GPU)).assert_all_matched(51)


@pytest.mark.parametrize("seed", range(4))
def test_random_valid_calls(tmp_path, seed):
    command = [BUILD / "tests/random_calls", seed, 400]
    run_both(tmp_path, command, on_driver(tmp_path, GPU)).assert_all_matched()


def test_sixteen_threads_share_queues_and_buffers(tmp_path):
    # The threads do race, which would make every launch count as diverged.
    command, env = [AWKWARD, "shares_everything", 2], on_driver(tmp_path, GPU)
    result = run_layered(tmp_path, command, env, host_checks="false")
    assert (result.status, result.findings) == (0, []), result.stderr
    assert result.summary["launches"] == int(result.stdout)
    assert result.summary["matched"] > 0


@pytest.mark.parametrize(
    "scenario", ["scattered 600 40", "dense 100 20", "behind_a_user_event 0 6000"]
)
def test_large_memory_matches(tmp_path, scenario):
    result = run_both(tmp_path, [LARGE, *scenario.split()], on_driver(tmp_path, GPU))
    result.assert_all_matched()
    assert not result.of_type("note")


def test_a_stray_write_far_from_the_rest_is_seen(tmp_path):
    result = run_layered(tmp_path, [LARGE, "scattered", 40, 40], on_driver(tmp_path, GPU, STRAY))
    assert (result.summary["diverged"], result.summary["matched"]) == (1, 44), result.stderr


def test_profiling_times_are_the_kernels_own(tmp_path):
    result = run_layered(tmp_path, [*APP, "profiling_times"], on_driver(tmp_path, GPU))
    result.assert_all_matched(10)
    assert result.stdout == "longer\n"


def test_a_long_program_is_reduced(tmp_path):
    case = long_program(tmp_path)
    faulty = on_driver(tmp_path, GPU, planted_bug(case))
    reproduce(tmp_path, capture_case(tmp_path, case, GPU), faulty, "--reduce")
    assert len((tmp_path / "case/kernel.cl").read_text().splitlines()) <= 40
    assert (verdict(tmp_path, faulty), verdict(tmp_path, on_driver(tmp_path, GPU))) == (1, 0)


def test_rounding_does_not_part_a_run_from_the_cpus(tmp_path):
    def record(driver, bug=None):
        command = [BUILD / "tests/heat_loop", 64, 6]
        return capture(tmp_path, command, on_driver(tmp_path, driver, bug))[0].parent

    on_cpu = record("pocl")
    assert clshadow(tmp_path, "diff", on_cpu, record(GPU)).status == 0
    assert clshadow(tmp_path, "diff", on_cpu, record(GPU, ("0.25f", "0.26f"))).status == 86


@pytest.mark.parametrize("bug", [None, ("0.25f", "0.26f")])
def test_a_program_with_cudas_loader_is_checked_through_the_drop_in_library(tmp_path, bug):
    cuda = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    command, env = [BUILD / "tests/heat_loop", 64, 8], on_driver(tmp_path, GPU, bug)
    env["LD_LIBRARY_PATH"] = f"{cuda}:{env.get('LD_LIBRARY_PATH', '')}"
    # That loader puts nothing between the folder and a file's name.
    env["OCL_ICD_VENDORS"] += "/"
    assert not run_layered(tmp_path, command, env).records, "this loader honours layers"
    result = run_layered(tmp_path, command, env | {"LD_PRELOAD": str(DROP_IN)})
    assert result.stdout == run_bare(tmp_path, command, env).stdout
    assert "NVIDIA" in result.stderr
    counts = result.summary["diverged"], result.summary["matched"]
    assert counts == ((8, 2) if bug else (0, 10)), result.stderr


@pytest.mark.parametrize("scenario", ["list", "middle", "relink"])
def test_stored_pointers(tmp_path, scenario):
    command, faulty = [BUILD / "tests/pointers", "svm", scenario], on_driver(tmp_path, GPU, BUG)
    run_both(tmp_path, command, on_driver(tmp_path, GPU)).assert_all_matched(1)
    result = run_layered(tmp_path, command, faulty)
    assert result.finding["cause"] == "miscompile"
    test = reproducer_of(tmp_path, result, faulty)
    assert run_bare(tmp_path, [test], faulty).status == 1
    assert run_bare(tmp_path, [test], on_driver(tmp_path, GPU)).status == 0
