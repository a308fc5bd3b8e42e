"""Whatever the application does, its output and status stay."""

import os
import shutil
import signal
import sys
import sysconfig
from pathlib import Path

import pytest
from harm_tools import (
    AWKWARD,
    OTHER_LAYER,
    run_both,
)
from harness import (
    BUG,
    BUILD,
    LAYER,
    LONG,
    ROOT,
    on_driver,
    run,
    run_layered,
)

OPENS_LOADERS = [sys.executable, ROOT / "tests/apps/opens_loaders.py"]
SYSTEM_LOADER = f"/usr/lib/{sysconfig.get_config_var('MULTIARCH')}/libOpenCL.so.1"
# Intel's runtime brings Khronos's loader, which tells its layers to end when it is unloaded.
LOADERS = {"ocl-icd": Path(SYSTEM_LOADER), "khronos": ROOT / "build/intel/lib/libOpenCL.so.1"}


def libraries_of(loader):
    return {"LD_LIBRARY_PATH": str(LOADERS[loader].parent)}


@pytest.mark.sanitized
@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize(
    ("scenario", "matched"),
    [
        ("forks", 6),
        ("exits_from_a_thread", 3),
        ("exits_with_work_queued", 51),
        ("launches_from_a_callback", 2),
        ("makes_invalid_calls", 3),
        ("leaves_an_argument_unset", 3),
    ],
)
def test_every_launch_is_checked(tmp_path, driver, scenario, matched):
    env = on_driver(tmp_path, driver)
    if scenario == "exits_with_work_queued":
        # Without the layer a driver can crash here, as its threads outlive its compiler.
        result = run_layered(tmp_path, [AWKWARD, scenario], env)
        assert result.status == 0
    else:
        result = run_both(tmp_path, [AWKWARD, scenario], env)
    assert result.summary["matched"] == result.summary["launches"] == matched, result.stderr


@pytest.mark.parametrize("scenario", ["waits_for_children", "ignores_children"])
def test_the_checker_is_nobodys_child(tmp_path, scenario):
    run_both(tmp_path, [AWKWARD, scenario], on_driver(tmp_path, "rusticl")).assert_all_matched(3)


def test_exec_gives_each_image_a_summary(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "execs"], on_driver(tmp_path, "rusticl"))
    assert sorted(summary["launches"] for summary in result.of_type("summary")) == [2, 3]


def test_closing_every_descriptor(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "closes_descriptors"], on_driver(tmp_path, "rusticl"))
    assert "own file 0, descriptor 0" in result.stdout
    assert result.summary["launches"] == 9
    assert result.summary["matched"] >= 3


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("layers", [[LAYER], [OTHER_LAYER, LAYER]], ids=["alone", "above"])
def test_unloading_the_loader(tmp_path, loader, layers):
    command = [*OPENS_LOADERS, LOADERS[loader], LOADERS[loader]]
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": ":".join(map(str, layers))}
    result = run_layered(tmp_path, command, env | libraries_of(loader))
    result.assert_all_matched(2)
    assert result.stdout == "0 0\nclosed\n" * 2


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize("bug", [None, BUG])
def test_exitcode_when_a_constructor_makes_the_first_call(tmp_path, loader, bug):
    preload = f"LD_PRELOAD={LOADERS[loader]}:{BUILD}/tests/libearly_library.so"
    env = on_driver(tmp_path, "pocl", bug) | libraries_of(loader)
    result = run_layered(tmp_path, ["env", preload, "true"], env, exitcode=9, diagnosis_time="1ms")
    assert (result.status, result.stdout) == ((9, "2\n") if bug else (0, "1\n")), result.stderr
    assert result.summary["diverged" if bug else "matched"] == 1


@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
def test_events_after_a_cancelled_launch_answer_for_themselves(tmp_path, driver):
    command = [AWKWARD, "cancels_a_launch_with_a_callback", 8]
    result = run_both(tmp_path, command, on_driver(tmp_path, driver))
    assert "\n0 events gave" in result.stdout
    assert (result.summary["matched"], result.summary["skipped"]) == (2, {"cancelled": 8})


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_second_loader_with_a_platform_of_its_own(tmp_path, bug):
    second = shutil.copy(SYSTEM_LOADER, tmp_path / "libOpenCL-bundled.so")
    later = on_driver(tmp_path, "rusticl", bug)
    command = [*OPENS_LOADERS, SYSTEM_LOADER, f"{second}={later['OCL_ICD_VENDORS']}"]
    result = run_both(tmp_path, command, later | on_driver(tmp_path, "pocl"), diagnosis_time="1ms")
    counts = result.summary["matched"], result.summary["diverged"]
    assert counts == ((1, 1) if bug else (2, 0)), result.stderr
    assert "rusticl" in result.summary["devices"]["primary"]


@pytest.mark.parametrize("mode", ["full", "field"])
@pytest.mark.parametrize(("driver", "from_svm"), [("rusticl", 0), ("pocl", 1)])
def test_exit_with_a_download_still_queued(tmp_path, driver, from_svm, mode):
    command = [AWKWARD, "exits_with_a_download_queued", from_svm]
    result = run_layered(tmp_path, command, on_driver(tmp_path, driver), mode=mode)
    assert (result.status, result.summary["matched"]) == (0, 1), result.stderr
    assert [finding["cause"] for finding in result.findings] == ["host-race"] * (mode == "full")


def test_exit_behind_an_event_that_is_never_set(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "exits_behind_a_user_event"], on_driver(tmp_path, "pocl"))
    assert (result.summary["matched"], result.summary["skipped"]) == (1, {"unfinished": 1})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL, signal.SIGABRT])
def test_a_killed_application_still_gets_its_findings(tmp_path, number):
    env = on_driver(tmp_path, "rusticl", BUG)
    result = run_both(tmp_path, [AWKWARD, "gets_signal", int(number)], env, diagnosis_time="1ms")
    assert result.status == -number
    assert (result.summary["launches"], result.finding["launch"]) == (3, 0)


@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize("bug", [None, BUG])
def test_the_launch_whose_result_ends_the_application(tmp_path, driver, bug):
    env = on_driver(tmp_path, driver, bug)
    result = run_both(tmp_path, [AWKWARD, "ends_at_a_result"], env, diagnosis_time="1ms")
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr


def test_a_launch_that_kills_the_application_is_examined(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "runs_wild"], on_driver(tmp_path, "pocl"))
    assert result.status == -signal.SIGSEGV
    assert (result.finding["kernel"], result.finding["cause"]) == ("wild", "out-of-bounds")
    assert result.finding["lines"] == [3]


@pytest.mark.parametrize("layers", [f"{OTHER_LAYER}:{LAYER}", f"{LAYER}:{OTHER_LAYER}"])
def test_another_layer(tmp_path, layers):
    env = on_driver(tmp_path, "rusticl") | {"OPENCL_LAYERS": layers}
    result = run_layered(tmp_path, [AWKWARD, "plain"], env)
    result.assert_all_matched(3)
    assert result.stderr.count("other layer: launch") == 3


@pytest.mark.sanitized
@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize("seed", range(20 if LONG else 2))
def test_random_valid_calls(tmp_path, driver, seed):
    command = [BUILD / "tests/random_calls", seed, 400]
    run_both(tmp_path, command, on_driver(tmp_path, driver)).assert_all_matched()


@pytest.mark.sanitized
def test_sixteen_threads_share_queues_and_buffers(tmp_path):
    command = [AWKWARD, "shares_everything", 60 if LONG else 2]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "pocl"))
    # The threads do race, and that is all that is wrong.
    causes = {finding["cause"] for finding in result.findings}
    assert (result.status, causes) == (0, {"command-race"}), result.stderr
    assert result.summary["launches"] == int(result.stdout)


def test_raised_privileges_keep_the_layer_out(tmp_path):
    """Loaders ignore OPENCL_LAYERS there too, so the application plays one that does not."""
    if os.geteuid() != 0:
        pytest.skip("only root can make a set-group-ID program of another group")
    program = shutil.copy(AWKWARD, tmp_path)
    command, env = [program, "initialises_a_layer"], os.environ | {"LAYER": str(LAYER)}
    assert run(command, env, tmp_path).stdout == "raised 0, status 0\n"
    os.chown(program, 0, 65534)
    os.chmod(program, 0o2755)
    said = run(command, env, tmp_path).stdout
    if said.startswith("raised 0"):
        pytest.skip("the file system or the sandbox ignores set-group-ID")
    assert said == "raised 1, status -59\n"
