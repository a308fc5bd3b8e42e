"""Whatever the application or the machine does, the application's output and status stay."""

import contextlib
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from harness import (
    BUILD,
    LAYER,
    ROOT,
    adds_up,
    on_driver,
    read_records,
    run_bare,
    run_layered,
    with_layer,
)

AWKWARD = BUILD / "tests/awkward"
OTHER_LAYER = BUILD / "tests/libmeddling_layer.so"
BUG = ("(1 + 0)", "(1 + 1)")
LONG = bool(os.environ.get("TEST_LONG"))


def our_processes(out):
    """Checkers and executors of one run, which all have its folder in their environment."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            is_ours = process.joinpath("comm").read_text().startswith("clshadow")
            if is_ours and str(out).encode() in process.joinpath("environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def strike(pid, number):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def assert_nothing_left(out):
    deadline = time.monotonic() + 20
    while our_processes(out) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not our_processes(out)


def run_both(tmp_path, command, env, **settings):
    bare, layered = (
        run_bare(tmp_path, command, env),
        run_layered(tmp_path, command, env, **settings),
    )
    assert (layered.status, layered.stdout) == (bare.status, bare.stdout), layered.stderr
    assert_nothing_left(layered.out)
    return layered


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


def test_unloading_the_loader(tmp_path):
    command = [sys.executable, ROOT / "tests/apps/unloads_loader.py"]
    run_both(tmp_path, command, on_driver(tmp_path, "pocl")).assert_all_matched(1)


def test_exit_behind_an_event_that_is_never_set(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "exits_behind_a_user_event"], on_driver(tmp_path, "pocl"))
    assert (result.summary["matched"], result.summary["skipped"]) == (1, {"unfinished": 1})


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL, signal.SIGABRT])
def test_a_killed_application_still_gets_its_findings(tmp_path, number):
    env = on_driver(tmp_path, "rusticl", BUG)
    result = run_both(tmp_path, [AWKWARD, "gets_signal", int(number)], env, diagnosis_time="1ms")
    assert result.status == -number
    assert (result.summary["launches"], result.finding["launch"]) == (3, 0)


def test_a_launch_that_kills_the_application_is_examined(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "runs_wild"], on_driver(tmp_path, "pocl"))
    assert result.status == -signal.SIGSEGV
    assert (result.finding["kernel"], result.finding["cause"]) == ("wild", "out-of-bounds")
    assert result.finding["lines"] == [3]


def test_a_kernel_that_never_ends_on_the_shadow(tmp_path):
    command, env = [AWKWARD, "hangs_the_shadow"], on_driver(tmp_path, "rusticl")
    result = run_both(tmp_path, command, env, timeout="6s", diagnosis_time="1ms")
    assert (result.summary["matched"], result.summary["skipped"]) == (3, {"shadow-timeout": 2})
    assert "the shadow timed out" in result.stderr


def test_the_shadows_compiler_crashes(tmp_path):
    crash = ("__kernel void wild", "\n#pragma clang __debug crash\n__kernel void wild")
    env = on_driver(tmp_path, "pocl", crash) | on_driver(tmp_path, "rusticl")
    shadow = BUILD / "tests/libfaulty_driver.so"
    result = run_both(tmp_path, [AWKWARD, "plain"], env, shadow=shadow, diagnosis_time="1ms")
    assert result.summary["skipped"] == {"shadow-crashed": 3}, result.stderr


def test_command_buffers_are_counted(tmp_path):
    result = run_both(tmp_path, [AWKWARD, "uses_a_command_buffer"], on_driver(tmp_path, "pocl"))
    assert (result.summary["matched"], result.summary["skipped"]) == (2, {"command-buffer": 1})


@pytest.mark.parametrize("spare", [3, 5, 8])
def test_few_descriptors(tmp_path, spare):
    result = run_both(
        tmp_path, [AWKWARD, "has_few_descriptors", spare], on_driver(tmp_path, "rusticl")
    )
    assert not result.findings
    assert "clshadow: " in result.stderr


def test_no_room_for_files_or_shared_memory(tmp_path):
    command = ["/bin/sh", "-c", f"ulimit -f 0; exec {AWKWARD} plain"]
    env = on_driver(tmp_path, "rusticl") | {"MESA_SHADER_CACHE_DISABLE": "true"}
    result = run_both(tmp_path, command, env)
    assert "cannot write results" in result.stderr
    assert "3 launches" in result.stderr


def test_no_home(tmp_path):
    env = on_driver(tmp_path, "rusticl") | {"TMPDIR": str(tmp_path)}
    for name in ("HOME", "XDG_CACHE_HOME"):
        env.pop(name, None)
    run_both(tmp_path, [AWKWARD, "plain"], env).assert_all_matched(3)


def test_the_applications_allocations_come_first(tmp_path):
    command = ["/usr/bin/python3", ROOT / "tests/apps/features.py", "allocates_after_a_launch"]
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": f"{OTHER_LAYER}:{LAYER}"}
    roomy = run_layered(tmp_path, command, env | {"MEDDLE_ROOM": "3"})
    roomy.assert_all_matched(1)
    full = run_layered(tmp_path, [*command, "0"], env | {"MEDDLE_ROOM": "1"})
    assert (full.status, full.summary["skipped"]) == (0, {"snapshot-failed": 1})


@pytest.mark.parametrize("layers", [f"{OTHER_LAYER}:{LAYER}", f"{LAYER}:{OTHER_LAYER}"])
def test_another_layer(tmp_path, layers):
    env = on_driver(tmp_path, "rusticl") | {"OPENCL_LAYERS": layers}
    result = run_layered(tmp_path, [AWKWARD, "plain"], env)
    result.assert_all_matched(3)
    assert result.stderr.count("other layer: launch") == 3


def test_a_closed_standard_error_raises_no_sigpipe(tmp_path):
    lone = shutil.copy(LAYER, tmp_path)
    reader, writer = os.pipe()
    os.close(reader)
    for layer in (LAYER, lone):
        env = on_driver(tmp_path, "rusticl") | {"OPENCL_LAYERS": str(layer)}
        done = subprocess.run(
            [AWKWARD, "plain"], env=env, stderr=writer, stdout=subprocess.PIPE, check=False
        )
        assert done.returncode == 0
    os.close(writer)


def test_a_missing_checker_is_said(tmp_path):
    env = on_driver(tmp_path, "rusticl") | {"OPENCL_LAYERS": shutil.copy(LAYER, tmp_path)}
    result = run_layered(tmp_path, [AWKWARD, "plain"], env)
    assert result.status == 0
    assert "cannot start the checker" in result.stderr
    assert "3 launches, of which 0 were checked" in result.stderr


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
    assert (result.status, result.findings) == (0, []), result.stderr
    assert result.summary["launches"] == int(result.stdout)
    assert result.summary["matched"] > 0


def test_our_processes_are_killed_and_stopped_at_random(tmp_path):
    out, chance = tmp_path / "out", random.Random(1)
    env = with_layer(on_driver(tmp_path, "rusticl"), out, timeout="5s")
    with subprocess.Popen(
        [AWKWARD, "until_told"],
        env=env,
        text=True,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as app:
        blows = 0
        while blows < (200 if LONG else 20):
            time.sleep(chance.uniform(0, 0.4))
            assert app.poll() is None
            if victims := our_processes(out):
                blows += 1
                strike(chance.choice(victims), signal.SIGKILL if blows % 15 else signal.SIGSTOP)
        launches = int(app.communicate("", timeout=120)[0])
    assert app.returncode == 0
    assert_nothing_left(out)
    records = read_records(out)
    (summary,) = [record for record in records if record["type"] == "summary"]
    assert adds_up(summary)
    assert summary["launches"] == launches
    assert not [record for record in records if record["type"] == "finding"]


def test_findings_survive_a_killed_checker(tmp_path):
    out = tmp_path / "out"
    env = on_driver(tmp_path, "rusticl", ("(1 + 0)", "(1 + (get_global_id(0) == 5))"))
    env = with_layer(env, out, diagnosis_time="1ms")
    with subprocess.Popen(
        [AWKWARD, "until_told"],
        env=env,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as app:
        assert "in kernel `bump`" in app.stderr.readline()
        for process in our_processes(out):
            strike(process, signal.SIGKILL)
        app.communicate("", timeout=120)
    assert app.returncode == 0
    kinds = [record["type"] for record in read_records(out)]
    assert (kinds.count("finding"), kinds.count("summary")) == (1, 1)
