"""What the tests of the `clshadow` command share."""

import json
import tempfile
from pathlib import Path
from typing import Any

from harness import (
    CLSHADOW,
    RUNCASE,
    Environment,
    Result,
    case_path,
    on_driver,
    planted_bug,
    run,
)

CLEAN = [RUNCASE, case_path("clean-same-value-flag")]
MISCOMPILED = "miscompile-hash-rotate"
FAULTY = [RUNCASE, case_path("out-of-bounds-rounded-up-write")]


def clshadow(scratch: Path, *words: Any, env: Environment | None = None) -> Result:
    """Runs the command, with the records that are then in `scratch/out`."""
    return run([CLSHADOW, *words], env or on_driver(scratch, "pocl"), scratch / "out")


def clshadow_run(scratch: Path, *words: Any, env: Environment | None = None) -> Result:
    return clshadow(scratch, "run", "--out", scratch / "out", *words, env=env)


def capture(scratch: Path, command: list[Any], env: Environment) -> list[Path]:
    folder = Path(tempfile.mkdtemp(prefix="capture-", dir=scratch))
    result = clshadow_run(folder, "--mode", "capture", "--", *command, env=env)
    assert result.status == 0, result.stderr
    return sorted((result.out / "captures").iterdir())


def capture_case(scratch: Path, case: str | Path, driver: str = "rusticl") -> Path:
    env = on_driver(scratch, driver, planted_bug(case))
    return capture(scratch, [RUNCASE, case_path(case)], env)[0]


def write_case(path: Path, source: str, *header: str) -> Path:
    """The lines of `header` go last, so that those of the source keep their numbers."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((source + "".join(f"\n//! {line}" for line in header) + "\n").encode())
    return path


def deaf_loader(scratch: Path) -> Path:
    """A folder with a working loader that ignores OPENCL_LAYERS, as CUDA's does."""
    listing = run(["ldd", RUNCASE], {"PATH": "/usr/bin:/bin"}, scratch).stdout
    real = next(line.split()[2] for line in listing.splitlines() if "libOpenCL" in line)
    folder = scratch / "toolkit"
    folder.mkdir()
    image = Path(real).read_bytes().replace(b"OPENCL_LAYERS", b"OPENCL_LAYERZ")
    (folder / "libOpenCL.so.1").write_bytes(image)
    return folder


def write_results(file: Path, *records: dict[str, Any]) -> None:
    file.parent.mkdir(exist_ok=True)
    file.write_text("".join(json.dumps({"schema": 1} | record) + "\n" for record in records))


def reproducer_of(scratch: Path, result: Result, env: Environment) -> Path:
    """Builds the test case of a run's one finding."""
    folder = Path(tempfile.mkdtemp(prefix="case-", dir=scratch))
    made = clshadow(
        scratch, "reproduce", result.out / result.finding["capture"], "-o", folder, env=env
    )
    assert made.status == 0, made.stderr
    built = run(["make", "-C", folder, "CFLAGS=-O1 -Wall -Werror"], env, scratch)
    assert built.status == 0, built.stderr
    return folder / "reproduce"
