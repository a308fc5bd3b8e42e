"""`clshadow doctor` passes a healthy machine, and names each fault with its remedy."""

import subprocess
from pathlib import Path

import pytest
from cli_tools import clshadow, deaf_loader
from harm_tools import orphaned_segments
from harness import CLSHADOW, RUNCASE, on_driver


def test_a_healthy_machine(tmp_path: Path) -> None:
    env = on_driver(tmp_path, "rusticl") | {"CLSHADOW_TIMEOUT": "45s"}
    result = clshadow(tmp_path, "doctor", RUNCASE, env=env)
    assert result.status == 0, result.stdout
    assert "PROBLEM" not in result.stdout
    rows = [line.split() for line in result.stdout.splitlines()]
    passed = {row[1]: " ".join(row[2:]) for row in rows if row[:1] == ["ok"]}
    assert passed["loader"].endswith("loaded the layer")
    assert "rusticl" in passed["device"]
    assert "Portable Computing Language" in passed["shadow"]
    assert "Oclgrind" in passed["simulator"]
    assert "clang version" in passed["clang"]
    assert ["timeout", "45s", "CLSHADOW_TIMEOUT"] in rows


def test_a_loader_that_ignores_layers(tmp_path: Path) -> None:
    toolkit = deaf_loader(tmp_path)
    env = on_driver(tmp_path, "pocl") | {"LD_LIBRARY_PATH": str(toolkit)}
    result = clshadow(tmp_path, "doctor", "--mode", "capture", RUNCASE, env=env)
    assert result.status == 1
    assert f"{toolkit}/libOpenCL.so.1 ignores layers" in result.stdout
    assert "clshadow run" in result.stdout
    assert "LD_PRELOAD=/" in result.stdout


def test_the_loader_in_a_wheel(tmp_path: Path) -> None:
    (tmp_path / "pyopencl").mkdir()
    (tmp_path / "pyopencl/__init__.py").touch()
    bundled = deaf_loader(tmp_path).rename(tmp_path / "pyopencl.libs") / "libOpenCL-0123.so.1"
    bundled.with_name("libOpenCL.so.1").rename(bundled)
    env = on_driver(tmp_path, "pocl") | {"PYTHONPATH": str(tmp_path)}
    result = clshadow(tmp_path, "doctor", "--mode", "capture", "/usr/bin/python3", env=env)
    assert f"{bundled} ignores layers" in result.stdout


@pytest.mark.parametrize(
    ("variables", "remedy"),
    [
        ({"OCL_ICD_VENDORS": "/absent"}, "install your device's OpenCL driver"),
        ({"OPENCL_LAYERS": "/absent.so"}, "mend the path"),
        ({"CLSHADOW_MODE": "full", "CLSHADOW_SHADOW": "/absent.so"}, "mend CLSHADOW_SHADOW"),
        ({"CLSHADOW_TIMEOUT": "soon"}, "such as 30s"),
        ({"CLSHADOW_OUT": "/dev/null/out"}, "writable folder"),
    ],
)
def test_each_fault_has_a_remedy(tmp_path: Path, variables: dict[str, str], remedy: str) -> None:
    env = on_driver(tmp_path, "pocl") | {"CLSHADOW_MODE": "capture"} | variables
    result = clshadow(tmp_path, "doctor", env=env)
    assert result.status == 1
    assert remedy in result.stdout


def test_a_missing_application_is_a_wrong_call(tmp_path: Path) -> None:
    assert clshadow(tmp_path, "doctor", "/absent").status == 2


def test_it_leaves_no_shared_memory(tmp_path: Path) -> None:
    command, env = [CLSHADOW, "doctor", "--mode=capture"], on_driver(tmp_path, "pocl")
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as doctor:
        assert doctor.wait() == 0
    assert doctor.pid not in orphaned_segments()
