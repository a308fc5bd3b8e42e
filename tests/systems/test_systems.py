"""The recording half on other systems: Windows under Wine, and 64-bit Arm under qemu."""

import shutil
import subprocess

import pytest
from cli_tools import clshadow
from harness import ROOT, on_driver, run

SOURCE = ROOT / "tests/apps/heat_loop.c"
WINDOWS = ROOT / "build-windows"
ARM = ROOT / "build-aarch64"
GAIN = ("gain = 0.25f", "gain = 0.26f")
# Eight steps and two sums of the rows.
ARGUMENTS, LAUNCHES = ["64", "8"], 10


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    prefix = {"WINEPREFIX": str(tmp_path_factory.mktemp("wine")), "WINEDEBUG": "-all"}
    subprocess.run(
        ["wineboot", "-i"],
        env=on_driver(tmp_path_factory.mktemp("env"), "pocl") | prefix,
        check=True,
        stderr=subprocess.DEVNULL,
    )
    # Unlike Windows, Wine prefers its own library to one beside the program.
    yield prefix | {"LC_ALL": "C.UTF-8", "WINEDLLOVERRIDES": "opencl=n,b"}
    subprocess.run(
        ["wineserver", "-k"],
        env=on_driver(tmp_path_factory.mktemp("env"), "pocl") | prefix,
        check=False,
    )


def windows_program(folder):
    folder.mkdir()
    program = folder / "heat_loop.exe"
    subprocess.run(
        [
            "x86_64-w64-mingw32-gcc-posix",
            "-static",
            "-I",
            WINDOWS / "include",
            SOURCE,
            WINDOWS / "OpenCL.dll",
            "-o",
            program,
        ],
        check=True,
    )
    return program


def captured(command, env, out):
    result = run(command, env | {"CLSHADOW_OUT": str(out)}, out)
    assert (result.status, result.summary["skipped"]) == (0, {"captured": LAUNCHES}), result.stderr
    return result


def replayed(tmp_path, result, env):
    return clshadow(tmp_path, "replay", "--out", tmp_path / "out", result.out, env=env)


def test_windows_records_through_the_drop_in_library(tmp_path, wine):
    program, env = (
        windows_program(tmp_path / "my pröject 日本"),
        on_driver(tmp_path, "rusticl") | wine,
    )
    bare = run(["wine", program, *ARGUMENTS], env, tmp_path)
    shutil.copy(WINDOWS / "OpenCL.dll", program.parent)
    result = captured(["wine", program, *ARGUMENTS], env, program.parent / "résultats du jour")
    assert result.stdout == bare.stdout != ""
    assert "10 captures" in result.stderr
    replayed(tmp_path, result, env).assert_all_matched(LAUNCHES)


def test_a_fault_on_windows_is_found_and_goes_back_as_a_test(tmp_path, wine):
    program, faulty = windows_program(tmp_path / "app"), on_driver(tmp_path, "rusticl", GAIN) | wine
    shutil.copy(WINDOWS / "OpenCL.dll", program.parent)
    result = replayed(
        tmp_path, captured(["wine", program, *ARGUMENTS], faulty, tmp_path / "saved"), faulty
    )
    assert (result.status, result.finding["kernel"], result.finding["cause"]) == (
        86,
        "diffuse",
        "miscompile",
    )

    case, build = tmp_path / "case", tmp_path / "case/build"
    assert (
        clshadow(
            tmp_path, "reproduce", result.out / result.finding["capture"], "-o", case, env=faulty
        ).status
        == 0
    )
    subprocess.run(
        [
            "cmake",
            "-S",
            case,
            "-B",
            build,
            "--toolchain",
            ROOT / "config/windows.cmake",
            f"-DOpenCL_INCLUDE_DIR={WINDOWS}/include",
            f"-DOpenCL_LIBRARY={WINDOWS}/OpenCL.dll",
        ],
        check=True,
    )
    subprocess.run(["cmake", "--build", build], check=True)
    healthy = on_driver(tmp_path, "rusticl") | wine
    assert [
        run(["wine", build / "reproduce.exe"], env, tmp_path).status for env in (faulty, healthy)
    ] == [1, 0]


@pytest.mark.parametrize("way", ["layer", "drop-in"])
def test_arm_records(tmp_path, way):
    root, program = ARM / "root", tmp_path / "heat_loop"
    loader = root / "usr/lib/aarch64-linux-gnu/libOpenCL.so.1"
    subprocess.run(
        ["aarch64-linux-gnu-gcc", "-I", ARM / "include", SOURCE, loader, "-o", program], check=True
    )
    env = on_driver(tmp_path, str(root / "usr/lib/oclgrind/liboclgrind-rt-icd.so"))
    # The second has no loader behind it, as on a phone.
    inside = (
        [f"OPENCL_LAYERS={ARM}/libclshadow.so"]
        if way == "layer"
        else [
            f"LD_LIBRARY_PATH={ARM}",
            f"CLSHADOW_OPENCL_LIBRARY={root}/usr/lib/oclgrind/liboclgrind-rt.so",
        ]
    )
    command = [
        "qemu-aarch64",
        "-L",
        root,
        *(word for one in inside for word in ("-E", one)),
        program,
        *ARGUMENTS,
    ]
    result = captured(command, env, tmp_path / "saved")
    replayed(tmp_path, result, on_driver(tmp_path, "pocl")).assert_all_matched(LAUNCHES)
