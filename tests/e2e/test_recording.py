"""Capture mode inside the application, and the library that stands in front of libOpenCL."""

import re
import shutil

import pytest
from cli_tools import CLEAN, MISCOMPILED, clshadow, clshadow_run, deaf_loader
from harm_tools import AWKWARD
from harness import (
    BUILD,
    DROP_IN,
    LAYER,
    ROOT,
    RUNCASE,
    case_path,
    on_driver,
    planted_bug,
    run,
    run_bare,
    run_layered,
)


def saved(result):
    return sorted(int(file.name.split("-")[1]) for file in (result.out / "captures").iterdir())


def test_capture_mode_needs_no_other_file(tmp_path):
    alone = shutil.copy(LAYER, tmp_path)
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": alone}
    result = run_layered(tmp_path, [*CLEAN, "--repeat", 12], env, mode="capture")
    assert (result.summary["skipped"], saved(result)) == ({"captured": 12}, list(range(12)))
    assert clshadow(tmp_path, "replay", result.out).status == 0


@pytest.mark.sanitized
def test_only_the_last_launches_are_kept(tmp_path):
    command, env = [*CLEAN, "--repeat", 12], on_driver(tmp_path, "pocl")
    result = run_layered(tmp_path, command, env, mode="capture", capture_last=3)
    assert saved(result) == [9, 10, 11]
    assert result.summary["skipped"] == {"captured": 3, "not-selected": 9}
    size = max(file.stat().st_size for file in (result.out / "captures").iterdir())
    tight = run_layered(
        tmp_path, command, env, mode="capture", capture_last=9, capture_limit=size * 5 // 2
    )
    assert saved(tight) == [10, 11]


def test_a_launch_that_cannot_fit_costs_no_earlier_capture(tmp_path):
    command, env = [AWKWARD, "launches_small_then_large"], on_driver(tmp_path, "pocl")
    result = run_layered(
        tmp_path, command, env, mode="capture", capture_last=9, capture_limit="64K"
    )
    assert saved(result) == [0, 1, 2]
    assert result.summary["skipped"] == {"captured": 3, "capture-failed": 1}


def test_forked_workers_do_not_keep_the_folder_locked(tmp_path):
    command, env = [AWKWARD, "forks_workers"], on_driver(tmp_path, "pocl")
    result = run_layered(tmp_path, command, env, mode="capture")
    assert (result.status, saved(result)) == (0, list(range(12)))


@pytest.mark.parametrize(("scenario", "status"), [("ends_at_a_result", 0), ("runs_wild", 86)])
def test_a_crash_leaves_whole_captures(tmp_path, scenario, status):
    result = run_layered(tmp_path, [AWKWARD, scenario], on_driver(tmp_path, "pocl"), mode="capture")
    assert (result.status < 0) == (scenario == "runs_wild")
    assert len(saved(result)) == result.summary["launches"] > 0
    assert clshadow(tmp_path, "replay", result.out).status == status


def test_only_one_folder_calls_the_system():
    """The reproducer's template is a program of its own."""
    portable = (
        r"CL/|c?(std|str|math|int|lim|float|err)\w*\.h|llvm|clang|(png|zstd|xxhash|cxxabi)\.h"
    )
    system = re.compile(rf"^#include <(?!{portable}|spdlog|toml|spirv|\w+intrin)(.*\.h)>", re.M)
    users = {
        path.relative_to(ROOT).parts[:2]
        for folder in ("config", "layer", "shadow")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in {".h", ".cpp"} and system.search(path.read_text())
    }
    assert users == {("shadow", "system")}


def ways_in(tmp_path):
    deaf = deaf_loader(tmp_path)
    return {
        "search path": {"LD_LIBRARY_PATH": f"{BUILD}:{deaf}"},
        "preload": {"LD_LIBRARY_PATH": str(deaf), "LD_PRELOAD": str(DROP_IN)},
        "both ways": {"LD_PRELOAD": str(DROP_IN), "OPENCL_LAYERS": str(LAYER)},
    }


@pytest.mark.parametrize("way", ["search path", "preload", "both ways"])
def test_the_drop_in_library_checks_each_launch_once(tmp_path, way):
    command, changes = (
        [RUNCASE, case_path(MISCOMPILED)],
        {"OPENCL_LAYERS": ""} | ways_in(tmp_path)[way],
    )
    healthy = run_layered(tmp_path, command, on_driver(tmp_path, "rusticl") | changes, quiet=True)
    healthy.assert_all_matched(1)
    assert (healthy.stdout, healthy.stderr) == (
        run_bare(tmp_path, command, on_driver(tmp_path, "rusticl")).stdout,
        "",
    )
    faulty = on_driver(tmp_path, "rusticl", planted_bug(MISCOMPILED)) | changes
    assert run_layered(tmp_path, command, faulty).finding["cause"] == "miscompile"


def test_calls_that_go_round_the_drop_in_library_are_seen_by_the_layer(tmp_path):
    env = on_driver(tmp_path, "pocl") | {"LD_PRELOAD": str(DROP_IN)}
    run_layered(tmp_path, [AWKWARD, "opens_the_loader_too"], env).assert_all_matched(3)


def test_a_wrong_library_is_named(tmp_path):
    env = on_driver(tmp_path, "pocl") | {
        "LD_PRELOAD": str(DROP_IN),
        "CLSHADOW_OPENCL_LIBRARY": "libm.so.6",
    }
    assert "libm.so.6 is not an OpenCL library" in run_bare(tmp_path, CLEAN, env).stderr


def test_a_package_with_a_loader_of_its_own(tmp_path):
    """As LightGBM's wheel has: its calls reach that loader whatever LD_LIBRARY_PATH says."""
    packages = tmp_path / "site-packages"
    (packages / "booster").mkdir(parents=True)
    loader = packages / "booster/lib_own.so"
    (deaf_loader(tmp_path) / "libOpenCL.so.1").rename(loader)
    env = on_driver(tmp_path, "pocl") | {"PYTHONPATH": str(packages)}
    plain = on_driver(tmp_path, "pocl")
    assert run(["patchelf", "--set-soname", loader, loader], env, tmp_path).status == 0
    program = shutil.copy(RUNCASE, tmp_path)
    assert (
        run(
            ["patchelf", "--replace-needed", "libOpenCL.so.1", loader, program], env, tmp_path
        ).status
        == 0
    )
    assert clshadow(tmp_path, "doctor", "/usr/bin/python3", env=plain).status == 0
    for application in ("/usr/bin/python3", program):
        doctor = clshadow(tmp_path, "doctor", application, env=env)
        assert doctor.status != 0
        assert "lib_own.so has a loader of its own" in doctor.stdout
    clshadow_run(tmp_path, "--", program, *CLEAN[1:], env=plain).assert_all_matched(1)
