"""Runs real programs on real drivers, through the real loader, with and without the layer."""

import json
import os
import re
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("TEST_BUILD", ROOT / "build")).resolve()
LAYER = BUILD / "libclshadow.so"
DROP_IN = BUILD / "libOpenCL.so"
ENGINE_LAYER = BUILD / "tests/libengine_layer.so"
FAULTY_DRIVER = BUILD / "tests/libfaulty_driver.so"
CLSHADOW = BUILD / "clshadow"
RUNCASE = BUILD / "tests/runcase"
CASES = ROOT / "tests/cases"
DRIVERS = {
    "rusticl": "libRusticlOpenCL.so.1",
    "pocl": "libpocl.so.2",
    "intel": str(ROOT / "build/intel/lib/libintelocl.so"),
    "pocl7": str(ROOT / "build/large/pocl/lib/libpocl.so.2"),
    "nvidia": "libnvidia-opencl.so.1",
    "oclgrind": "/usr/lib/oclgrind/liboclgrind-rt-icd.so",
}
FFMPEG_CHAIN = shlex.split(
    "ffmpeg -v error -nostdin -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi "
    "-i testsrc2=s=320x240:r=10:d=1 -vf format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,"
    "sobel_opencl,transpose_opencl,hwdownload,format=yuv420p -f md5 -"
)
# The change that the faulty driver makes to the test applications' kernels.
BUG = ("(1 + 0)", "(1 + 1)")
LONG = bool(os.environ.get("TEST_LONG"))
SANITIZER_REPORT = re.compile(r"Sanitizer|:\d+: runtime error:")
TIMEOUT = float(os.environ.get("TEST_TIMEOUT", 180))

Record = dict[str, Any]
Environment = dict[str, str]


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    records: list[Record]
    out: Path

    def of_type(self, kind: str) -> list[Record]:
        return [record for record in self.records if record["type"] == kind]

    @property
    def findings(self) -> list[Record]:
        return self.of_type("finding")

    @property
    def finding(self) -> Record:
        assert len(self.findings) == 1, self.stderr
        return self.findings[0]

    @property
    def summary(self) -> Record:
        summaries = self.of_type("summary")
        assert len(summaries) == 1, self.stderr
        return summaries[0]

    def assert_all_matched(self, launches: int | None = None) -> None:
        assert self.status == 0, self.stderr
        assert not self.findings, self.stderr
        assert self.summary["matched"] == self.summary["launches"] > 0, self.stderr
        assert launches in (None, self.summary["launches"]), self.stderr


def adds_up(summary: Record) -> bool:
    counted = summary["matched"] + summary["diverged"] + summary["inconclusive"]
    return bool(summary["launches"] == counted + sum(summary["skipped"].values()))


def read_records(out: Path) -> list[Record]:
    files = sorted(out.glob("*.jsonl"))
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def planting(driver: str, bug: tuple[str, str]) -> Environment:
    """What makes FAULTY_DRIVER stand for this driver, with one text replaced by another."""
    library = DRIVERS.get(driver, driver)
    return {"FAULTY_DRIVER": library, "FAULTY_FROM": bug[0], "FAULTY_TO": bug[1]}


def on_driver(scratch: Path, driver: str, bug: tuple[str, str] | None = None) -> Environment:
    """An environment in which the application sees one driver: a name in DRIVERS, or a library.

    With `bug`, that driver replaces one text by another in every source that it compiles.
    """
    env = {k: v for k, v in os.environ.items() if not k.startswith(("CLSHADOW_", "OPENCL_"))}
    env.pop("OCL_ICD_FILENAMES", None)
    library = DRIVERS.get(driver, driver)
    if bug:
        env |= planting(driver, bug)
        library = str(FAULTY_DRIVER)
    vendors = Path(tempfile.mkdtemp(prefix="vendors-", dir=scratch))
    (vendors / "primary.icd").write_text(library + "\n")
    return env | {"OCL_ICD_VENDORS": str(vendors), "RUSTICL_ENABLE": "llvmpipe"}


def with_intel_installed(scratch: Path, bug: tuple[str, str] | None = None) -> Environment:
    """The application has Intel's runtime, and the checker finds a healthy one besides PoCL."""
    vendors = scratch / "prefix/etc/OpenCL/vendors"
    vendors.mkdir(parents=True)
    (vendors / "intel.icd").write_text(DRIVERS["intel"])
    return on_driver(scratch, "intel", bug) | {"CONDA_PREFIX": str(scratch / "prefix")}


def with_layer(env: Environment, out: Path, **settings: object) -> Environment:
    variables = {f"CLSHADOW_{key.upper()}": str(value) for key, value in settings.items()}
    return {"OPENCL_LAYERS": str(LAYER), "CLSHADOW_OUT": str(out)} | env | variables


def run(command: list[Any], env: Environment, out: Path, timeout: float = TIMEOUT) -> Result:
    """The checker shares standard error, so this also waits for one that outlives the program."""
    done = subprocess.run(
        [str(word) for word in command],
        env=env,
        capture_output=True,
        text=True,
        errors="replace",
        timeout=timeout,
        check=False,
    )
    assert not SANITIZER_REPORT.search(done.stderr), done.stderr
    return Result(done.returncode, done.stdout, done.stderr, read_records(out), out)


def run_bare(scratch: Path, command: list[Any], env: Environment) -> Result:
    return run(command, env, scratch / "no-results")


def run_layered(scratch: Path, command: list[Any], env: Environment, **settings: object) -> Result:
    out = Path(tempfile.mkdtemp(prefix="out-", dir=scratch))
    result = run(command, with_layer(env, out, **settings), out)
    assert all(adds_up(summary) for summary in result.of_type("summary")), result.stderr
    return result


def case_path(case: str | Path) -> Path:
    return case if isinstance(case, Path) else CASES / f"{case}.cl"


def planted_bug(case: str | Path) -> tuple[str, str] | None:
    bug = re.search(r"^//! miscompile (.*) => (.*)$", case_path(case).read_text(), re.MULTILINE)
    return (bug[1], bug[2].replace("\\n", "\n")) if bug else None


def run_case(
    scratch: Path, case: str | Path, driver: str = "rusticl", repeat: int = 1, **settings: object
) -> Result:
    """Runs a case file under the layer, on a driver with the case's own bug if it has one."""
    env = on_driver(scratch, driver, planted_bug(case))
    return run_layered(scratch, [RUNCASE, case_path(case), "--repeat", repeat], env, **settings)
