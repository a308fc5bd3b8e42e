"""The main job from an installed prefix and from the Debian package, each moved afterwards."""

import re
import subprocess
from pathlib import Path
from typing import Any

from cli_tools import CLEAN, FAULTY, clshadow
from harness import BUILD, ROOT, on_driver, run, run_layered


def output(*command: Any) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def assert_works(scratch: Path, prefix: Path) -> None:
    (layer,) = prefix.rglob("libclshadow.so")
    env = on_driver(scratch, "pocl")
    run_layered(scratch, CLEAN, env | {"OPENCL_LAYERS": str(layer)}).assert_all_matched(1)
    command = [prefix / "bin/clshadow", "run", "--out", scratch / "out", "--"]
    result = run([*command, *FAULTY], env, scratch / "out")
    assert result.status == 86, result.stderr
    assert (prefix / "share/man/man1/clshadow.1").is_file()

    # It uses its own parts, and not the build folder's.
    (executor,) = prefix.rglob("clshadow-executor")
    executor.unlink()
    assert run([*command, *CLEAN], env, scratch / "out").status == 88


def test_any_prefix(tmp_path: Path) -> None:
    output("cmake", "--install", BUILD, "--prefix", tmp_path / "first")
    assert_works(tmp_path, (tmp_path / "first").rename(tmp_path / "moved here"))


def test_the_debian_package(tmp_path: Path) -> None:
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", tmp_path)
    (package,) = tmp_path.glob("clshadow_*.deb")
    depends = output("dpkg-deb", "--field", package, "Depends")
    (version,) = re.findall(r"libclang1-(\d+)", depends)
    assert {f"clang-{version}", "pocl-opencl-icd"} <= set(depends.strip().split(", "))
    assert output("dpkg-deb", "--field", package, "Suggests") == "gdb, oclgrind\n"
    output("dpkg-deb", "--extract", package, tmp_path / "root")
    assert_works(tmp_path, tmp_path / "root/usr")


def test_the_manual_has_every_command_and_flag(tmp_path: Path) -> None:
    assert re.fullmatch(r"clshadow \d+\.\d+\.\d+\n", clshadow(tmp_path, "--version").stdout)
    manual = (ROOT / "docs/clshadow.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  (\w+) ", clshadow(tmp_path, "--help").stdout, re.MULTILINE)
    assert {"run", "doctor", "replay", "reproduce", "report"} <= set(commands)
    for command in commands:
        assert f".SS {command}\n" in manual
        own_flags = clshadow(tmp_path, command, "--help").stdout.split("Settings:")[0]
        assert [flag for flag in re.findall(r"--[a-z-]+", own_flags) if flag not in manual] == []
