"""Runs the large applications under plain `clshadow run`, and prints how much of each was checked.

Each runs with cold caches, with those that this run has warmed, and with those of a bare run.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
import time
from pathlib import Path

from applications import subject
from harness import CLSHADOW, ROOT, Environment, Result, on_driver, run

LARGE = ROOT / "build/large"
SCRIPTS = ROOT / "tests/long/large"
PYTHON = LARGE / "python/bin/python"
INTEL = str(LARGE / "python/lib/libintelocl.so")
HASHCAT = """hashcat -m 0 -a 3 -D 1 --force --potfile-disable --quiet --restore-disable
    e2fc714c4727ee9395f324cd2e7f331f ?l?l?l?l"""
APPLICATIONS: dict[str, tuple[str, list[str | Path]]] = {
    "dpnp": (INTEL, [PYTHON, SCRIPTS / "dpnp_arrays.py"]),
    "gromacs": (INTEL, [SCRIPTS / "water.sh"]),
    "hashcat": ("pocl", [*shlex.split(HASHCAT)]),
    "lightgbm": (INTEL, [PYTHON, SCRIPTS / "lightgbm_train.py"]),
    "sycl": (str(LARGE / "dpcpp/lib/intel-ocl-cpu/libintelocl.so"), [LARGE / "sycl_kernels"]),
    "tinygrad": ("pocl", [PYTHON, SCRIPTS / "tinygrad_train.py"]),
}
# Findings that have been traced to a real fault; docs/supported.md explains each.
REAL_FAULTS = {
    ("gromacs", f"nbnxn_kernel_ElecEw_VdwLJCombGeom_{kind}_opencl", "data-race")
    for kind in ("F", "VF", "VF_prune")
} | {("hashcat", kernel, "access-flags") for kernel in ("gpu_bzero", "r_markov")}
LIMIT = 3600


def judge(name: str, caches: str, result: Result, bare: Result, seconds: float) -> bool:
    summaries = result.of_type("summary")
    launches = sum(summary["launches"] for summary in summaries)
    checked = sum(summary["matched"] + summary["diverged"] for summary in summaries)
    same = result.stdout == bare.stdout and result.status == (86 if result.findings else 0)
    reports = result.findings + result.of_type("warning")
    print(
        f"{name}, {caches}: {checked} of {launches} checked, status {result.status},",
        f"{'same output' if same else 'OUTPUT CHANGED'}, {seconds:.0f} s",
        *(s["skipped"] | s["inconclusive_reasons"] or "" for s in summaries),
        *(f"engine too: {s.get('on_engine_too', 0)}" for s in summaries if "on_own_driver" in s),
        *(f"\n  {f['cause']} in {subject(f)}: {f['headline']}" for f in reports),
        flush=True,
    )
    untraced = {(name, subject(f), f["cause"]) for f in reports} - REAL_FAULTS
    return same and not untraced and checked >= 0.95 * launches > 0


def check(name: str) -> bool:
    driver, command = APPLICATIONS[name]
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        env = on_driver(scratch, driver) | {"DEV": "CL"}
        env["PATH"] = f"{LARGE}/gromacs/bin:{env['PATH']}"

        def at(home: str) -> Environment:
            (scratch / home / ".cache").mkdir(parents=True, exist_ok=True)
            return env | {
                "HOME": str(scratch / home),
                "XDG_CACHE_HOME": str(scratch / home / ".cache"),
            }

        bare, good = run(command, at("bare"), scratch, LIMIT), True
        for caches, home in (("cold", "own"), ("warm", "own"), ("warmed by a bare run", "bare")):
            if home == "bare":
                # Only to save the shadow's builds.
                builds = ".cache/clshadow/builds"
                shutil.copytree(scratch / "own" / builds, scratch / home / builds)
            out, start = scratch / caches, time.monotonic()
            result = run([CLSHADOW, "run", "--out", out, "--", *command], at(home), out, LIMIT)
            good &= judge(name, caches, result, bare, time.monotonic() - start)
    return good and bare.status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(APPLICATIONS))
    results = [check(name) for name in parser.parse_args().names]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
