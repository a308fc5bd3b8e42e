"""`clshadow reproduce`: its test exits 1 on the faulty driver and 0 on healthy ones."""

import re
import subprocess
from pathlib import Path

import pytest
from cli_tools import MISCOMPILED, capture, capture_case, clshadow
from harness import Environment, Result, on_driver, planted_bug, run_bare

EVERY_ARGUMENT = ["/usr/bin/python3", Path(__file__).with_name("every_argument.py")]


def reproduce(scratch: Path, saved: Path, env: Environment, *flags: str) -> Result:
    result = clshadow(scratch, "reproduce", saved, "-o", scratch / "case", *flags, env=env)
    assert result.status == 0, result.stderr
    strict = "CFLAGS=-std=c99 -Wall -Wextra -Wno-missing-field-initializers -Werror"
    subprocess.run(["make", "-s", "-C", scratch / "case", strict], check=True)
    return result


def verdict(scratch: Path, env: Environment, *words: str) -> int:
    return run_bare(scratch, [scratch / "case/reproduce", *words], env).status


def healthy_verdicts(scratch: Path) -> set[int]:
    return {verdict(scratch, on_driver(scratch, driver)) for driver in ("rusticl", "pocl")}


def test_a_miscompile_shrinks_to_one_group(tmp_path: Path) -> None:
    faulty = on_driver(tmp_path, "rusticl", planted_bug(MISCOMPILED))
    result = reproduce(tmp_path, capture_case(tmp_path, MISCOMPILED), faulty)
    assert "1 of 16 work-groups" in result.stderr
    assert "warning" not in result.stderr
    assert verdict(tmp_path, faulty) == 1
    assert healthy_verdicts(tmp_path) == {0}
    report = (tmp_path / "case/REPORT.md").read_text()
    assert report.startswith("# miscompile")
    assert "Platform    rusticl" in report

    # Beside another device, it takes the captured one unless told otherwise.
    (Path(faulty["OCL_ICD_VENDORS"]) / "a.icd").write_text("libpocl.so.2\n")
    assert verdict(tmp_path, faulty) == 1
    assert verdict(tmp_path, faulty, "pocl") == 0
    assert verdict(tmp_path, faulty, "no such device") == 2


def test_output_whose_order_is_free(tmp_path: Path) -> None:
    case = "miscompile-bucket-order-swapped"
    faulty = on_driver(tmp_path, "rusticl", planted_bug(case))
    reproduce(tmp_path, capture_case(tmp_path, case), faulty)
    assert verdict(tmp_path, faulty) == 1
    assert healthy_verdicts(tmp_path) == {0}


def test_every_kind_of_argument(tmp_path: Path) -> None:
    faulty = on_driver(tmp_path, "pocl", ("x * by + BIAS", "x * by - BIAS"))
    (saved,) = capture(tmp_path, EVERY_ARGUMENT, faulty)
    reproduce(tmp_path, saved, faulty, "--simulator=off")
    assert verdict(tmp_path, faulty) == 1
    assert verdict(tmp_path, on_driver(tmp_path, "pocl")) == 0


def test_outputs_that_agree_are_said_to(tmp_path: Path) -> None:
    healthy = on_driver(tmp_path, "pocl")
    (saved,) = capture(tmp_path, EVERY_ARGUMENT, healthy)
    result = reproduce(tmp_path, saved, healthy, "--simulator=off")
    assert "shows no fault" in result.stderr
    assert verdict(tmp_path, healthy) == 0
    assert verdict(tmp_path, on_driver(tmp_path, "pocl", ("pixel * by", "pixel"))) == 1
    crashing = ("row[get_local_id(0)] = tail[i]", "row[get_local_id(0)] = absent[i]")
    assert verdict(tmp_path, on_driver(tmp_path, "pocl", crashing)) == 1


def test_a_kernels_own_fault_is_not_blamed_on_the_driver(tmp_path: Path) -> None:
    saved = capture_case(tmp_path, "data-race-scan-in-place")
    reproduce(tmp_path, saved, on_driver(tmp_path, "rusticl"))
    assert verdict(tmp_path, on_driver(tmp_path, "rusticl")) == 1
    assert "the fault is in the kernel" in (tmp_path / "case/REPORT.md").read_text()

    (tmp_path / "Makefile").write_text("mine")
    assert clshadow(tmp_path, "reproduce", saved, "-o", tmp_path).status == 2
    assert (tmp_path / "Makefile").read_text() == "mine"


def test_an_unreadable_capture_writes_nothing(tmp_path: Path) -> None:
    result = clshadow(tmp_path, "reproduce", __file__, "-o", tmp_path / "case")
    assert result.status == 2
    assert "not a clshadow capture" in result.stderr
    assert not (tmp_path / "case").exists()


def test_an_edited_kernel_is_not_overwritten(tmp_path: Path) -> None:
    saved, env = capture_case(tmp_path, "clean-same-value-flag"), on_driver(tmp_path, "pocl")
    for _ in range(2):
        reproduce(tmp_path, saved, env)
    (tmp_path / "case/kernel.cl").write_text("edited")
    assert clshadow(tmp_path, "reproduce", saved, "-o", tmp_path / "case").status == 2
    assert (tmp_path / "case/kernel.cl").read_text() == "edited"


@pytest.mark.parametrize("name", ["it's $HOME; a=b *", "tab\there %s"])
def test_the_suggested_command_runs_as_printed(tmp_path: Path, name: str) -> None:
    saved, env = capture_case(tmp_path, "clean-same-value-flag"), on_driver(tmp_path, "pocl")
    result = clshadow(tmp_path, "reproduce", saved, "-o", tmp_path / name, env=env)
    (command,) = re.findall(r"run it +(.*)", result.stderr)
    pasted = run_bare(tmp_path, ["/bin/sh", "-c", command], env)
    assert pasted.status == 0, pasted.stderr
    assert "no fault" in pasted.stdout
