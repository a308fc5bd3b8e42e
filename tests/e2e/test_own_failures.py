"""Whatever becomes of the checker and the executors, the application's output and status stay."""

import contextlib
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from cli_tools import write_case
from harm_tools import AWKWARD, OTHER_LAYER, assert_nothing_left, our_processes, run_both, strike
from harness import (
    BUG,
    BUILD,
    CLSHADOW,
    LAYER,
    LONG,
    ROOT,
    RUNCASE,
    TIMEOUT,
    adds_up,
    on_driver,
    read_records,
    run,
    run_layered,
    with_layer,
)


def test_a_kernel_that_never_ends_on_the_shadow(tmp_path):
    command, env = [AWKWARD, "hangs_the_shadow"], on_driver(tmp_path, "rusticl")
    result = run_both(tmp_path, command, env, timeout="6s", diagnosis_time="1ms")
    assert (result.summary["matched"], result.summary["skipped"]) == (3, {"shadow-timeout": 2})
    assert "the shadow timed out" in result.stderr


def test_a_kernel_that_ends_on_neither_device(tmp_path):
    command, env = [AWKWARD, "gives_up_on_a_launch"], on_driver(tmp_path, "pocl")
    result = run_layered(tmp_path, command, env, timeout="4s")
    assert (result.summary["matched"], result.summary["skipped"]) == (3, {"unfinished": 1})
    assert (result.status, result.findings) == (0, [])
    assert "the shadow timed out" in result.stderr


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_part_of_a_launch_that_is_too_slow_is_compared(tmp_path, bug):
    # Only rusticl gets out of the loop, because it ends each after 65,535 rounds.
    source = """__kernel void slow(__global volatile int* d) {
      d[get_global_id(0)] = 7 + (1 + 0);
      if (get_global_id(0) == 4095) while (d[4095] != 0) {}
    }"""
    header = ["kernel slow", "global 4096", "local 16", "arg buffer int 4096 fill 0"]
    command = [RUNCASE, write_case(tmp_path / "slow.cl", source, *header)]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "rusticl", bug), timeout="4s")
    assert result.summary["diverged" if bug else "partial"] == 1, result.stderr
    assert [finding["buffers"][0]["name"] for finding in result.findings] == ["d"] * bool(bug)


def test_the_shadows_compiler_crashes(tmp_path):
    crash = ("__kernel void wild", "\n#pragma clang __debug crash\n__kernel void wild")
    env = on_driver(tmp_path, "pocl", crash) | on_driver(tmp_path, "rusticl")
    shadow = BUILD / "tests/libfaulty_driver.so"
    result = run_both(tmp_path, [AWKWARD, "plain"], env, shadow=shadow, diagnosis_time="1ms")
    assert result.summary["skipped"] == {"shadow-crashed": 3}, result.stderr


def has_started(pid):
    """Until its exec, a new process borrows the thread that starts it, and would stop that too."""
    with contextlib.suppress(OSError):
        return Path(f"/proc/{pid}/exe").readlink().name.startswith("clshadow")
    return False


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
        blows, deadline = 0, time.monotonic() + TIMEOUT
        while blows < (200 if LONG else 20):
            time.sleep(chance.uniform(0, 0.4))
            assert app.poll() is None and time.monotonic() < deadline
            if victims := our_processes(out):
                blows += 1
                victim = chance.choice(victims)
                stops = blows % 15 == 0 and has_started(victim)
                strike(victim, signal.SIGSTOP if stops else signal.SIGKILL)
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


def test_an_application_that_ends_before_the_checker_has_started(tmp_path):
    slow = tmp_path / "clshadow"
    slow.write_text(f'#!/bin/sh\nsleep 2\nexec {CLSHADOW} "$@"\n')
    slow.chmod(0o755)
    env = on_driver(tmp_path, "rusticl") | {"OPENCL_LAYERS": shutil.copy(LAYER, tmp_path)}
    result = run_both(tmp_path, [AWKWARD, "gets_signal", int(signal.SIGKILL)], env)
    assert result.summary["launches"] == 3


def test_a_failed_snapshot_is_no_error_for_the_application(tmp_path):
    command = ["/usr/bin/python3", ROOT / "tests/apps/features.py", "waits_for_a_launch"]
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": f"{OTHER_LAYER}:{LAYER}"}
    result = run_layered(tmp_path, command, env | {"MEDDLE_FAILING_READ": "2"})
    assert (result.status, result.stdout) == (0, "0\n"), result.stderr
    assert result.summary["skipped"] == {"snapshot-failed": 1}


@pytest.mark.parametrize("confine", [True, False])
def test_the_shadow_is_confined_as_doctor_says(tmp_path, confine):
    outside = tmp_path / "outside"
    env = on_driver(tmp_path, "pocl") | {
        "XDG_CACHE_HOME": str(tmp_path),
        "PRYING_FILE": str(outside),
    }
    doctor = [CLSHADOW, "doctor", "--simulator=off", f"--confine={confine}"]
    said = run(doctor, env, tmp_path).stdout
    run([*doctor, f"--shadow={BUILD}/tests/libprying_driver.so"], env, tmp_path)
    had_a_socket = (tmp_path / "clshadow/builds/socket").read_text() == "yes"
    assert had_a_socket == ("has no network" not in said)
    assert outside.exists() == ("only to its cache" not in said)
