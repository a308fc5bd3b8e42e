"""Whatever the machine lacks, the application's output and status stay."""

import os
import shutil
import subprocess

import pytest
from harm_tools import (
    AWKWARD,
    OTHER_LAYER,
    run_both,
)
from harness import (
    BUG,
    LAYER,
    ROOT,
    RUNCASE,
    on_driver,
    run_layered,
)


def in_a_machine_where(setup):
    """The command for a plain run, in namespaces of its own that `setup` has changed."""
    command = ["unshare", "--map-root-user", "--mount", "--ipc", "/bin/sh", "-c"]
    if subprocess.run([*command, setup], capture_output=True, check=False).returncode != 0:
        pytest.skip("this system does not let us have namespaces")
    return [*command, f"{setup} && exec {AWKWARD} plain"]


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


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_limit_on_the_size_of_files_costs_only_the_capture(tmp_path, bug):
    """The limit also holds for the memory that an experiment shares with its kernel."""
    case = tmp_path / "large.cl"
    case.write_text(
        "//! kernel first\n//! global 1\n//! arg buffer int 1 fill 0\n"
        "//! arg buffer int 1500000 random 0 2000000000\n"
        "__kernel void first(__global int* out, __global const int* in) { *out = *in + (1 + 0); }\n"
    )
    command = ["prlimit", f"--fsize={4 << 20}", RUNCASE, case]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "rusticl", bug))
    if not bug:
        result.assert_all_matched(1)
        assert not result.of_type("note")
        return
    assert (result.finding["cause"], result.summary["captures"]) == ("miscompile", 0)
    assert "capture" not in result.finding
    assert "File too large; raise `ulimit -f`" in result.stderr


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


@pytest.mark.parametrize(
    ("options", "cause"), [("size=4k", "No space left on device"), ("ro", "Read-only file system")]
)
def test_a_full_or_read_only_disk(tmp_path, options, cause):
    disk = tmp_path / "disk"
    disk.mkdir()
    fill = f"{{ head -c 8192 /dev/zero >{disk}/full; true; }} 2>/dev/null"
    command = in_a_machine_where(f"mount -t tmpfs -o {options} none {disk} && {fill}")
    env = on_driver(tmp_path, "rusticl", BUG) | {"CLSHADOW_OUT": str(disk)}
    result = run_both(tmp_path, command, env, diagnosis_time="1ms")
    assert cause in result.stderr
    assert "3 launches, 0 matched, 3 diverged" in result.stderr


def test_no_shared_memory_segment_is_left(tmp_path):
    command = in_a_machine_where("echo 0 >/proc/sys/kernel/shmmni")
    result = run_both(tmp_path, command, on_driver(tmp_path, "rusticl"))
    assert "raise kernel.shmmni" in result.stderr
    assert "3 launches, of which 0 were checked" in result.stderr


def test_a_read_that_finds_no_room_gets_ours(tmp_path):
    command = ["/usr/bin/python3", ROOT / "tests/apps/features.py", "reads_after_a_launch"]
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": f"{OTHER_LAYER}:{LAYER}"}
    run_layered(tmp_path, command, env | {"MEDDLE_READS_NEED_ROOM": "3"}).assert_all_matched(1)


def test_the_build_cache_is_kept_within_its_limit(tmp_path):
    stale = tmp_path / "clshadow/builds/AA/BBBB/program.bc"
    stale.parent.mkdir(parents=True)
    stale.write_bytes(bytes(20 << 20))
    os.utime(stale, (0, 0))
    env = on_driver(tmp_path, "rusticl") | {"XDG_CACHE_HOME": str(tmp_path)}
    run_layered(tmp_path, [AWKWARD, "plain"], env, build_cache_limit="20M").assert_all_matched(3)
    assert not stale.parent.exists()
    assert list(tmp_path.glob("clshadow/builds/*/*/bump"))
