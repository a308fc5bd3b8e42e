"""What the tests of harmlessness share."""

import contextlib
import os
import time
from pathlib import Path

from harness import BUILD, LAYER, run_bare, run_layered

AWKWARD = BUILD / "tests/awkward"
OTHER_LAYER = BUILD / "tests/libmeddling_layer.so"


def as_gpu(env, memory=8 << 30):
    """Puts a layer below ours that calls the device a GPU."""
    layers = f"{BUILD}/tests/libgpu_disguise_layer.so:{LAYER}"
    return env | {"OPENCL_LAYERS": layers, "DISGUISE_MEMORY": str(memory)}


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


def orphaned_segments():
    """System V shared memory that no process has, by its maker's pid."""
    lines = Path("/proc/sysvipc/shm").read_text().splitlines()[1:]
    return {int(words[4]) for words in map(str.split, lines) if words[6] == "0"}


def run_both(tmp_path, command, env, **settings):
    bare = run_bare(tmp_path, command, {k: v for k, v in env.items() if k != "OPENCL_LAYERS"})
    layered = run_layered(tmp_path, command, env, **settings)
    assert (layered.status, layered.stdout) == (bare.status, bare.stdout), layered.stderr
    assert_nothing_left(layered.out)
    assert not {record["process"]["pid"] for record in layered.records} & orphaned_segments()
    return layered
