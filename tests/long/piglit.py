"""Runs piglit's OpenCL execute tests with and without the layer, and compares the results.

With --engine, the engine runs the kernels in place of the driver, and piglit judges its values.
"""

import argparse
import collections
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import ENGINE_LAYER, Result, on_driver, run_bare, run_layered


def outcome(result: Result) -> tuple[int, list[str]]:
    return result.status, re.findall(r"^PIGLIT: (.*)$", result.stdout, re.MULTILINE)


def compare(root: Path, test: Path, driver: str) -> collections.Counter[str]:
    command = [root / "bin/cl-program-tester", test]
    counts = collections.Counter({"tests": 1})
    with tempfile.TemporaryDirectory() as folder:
        env = on_driver(Path(folder), driver) | {"PIGLIT_SOURCE_DIR": str(root)}
        try:
            bare = run_bare(Path(folder), command, env)
            layered = run_layered(Path(folder), command, env)
        except subprocess.TimeoutExpired:
            print(f"{test.name}: timed out", flush=True)
            return counts + collections.Counter({"timed out": 1})
    if outcome(bare) != outcome(layered):
        # A kernel that overruns a buffer damages a CPU driver's heap, and ends wherever that shows.
        overruns = any(finding["cause"] == "out-of-bounds" for finding in layered.findings)
        counts["changed by its own overrun" if overruns else "changed"] += 1
        print(f"{test.name}: CHANGED, status {bare.status} to {layered.status}", flush=True)
    verdict = (outcome(bare)[1] or ["crashed"])[-1]
    for finding in layered.findings:
        counts[
            "findings in passing tests" if '"pass"' in verdict else "findings in failing tests"
        ] += 1
        values = [buffer["first"][0] for buffer in finding["buffers"]][:1]
        print(
            f"{test.name} {verdict}: {finding['cause']} in {finding['kernel']}",
            values or finding["headline"],
            flush=True,
        )
    for note in layered.of_type("note"):
        print(f"{test.name} {verdict}: {note['text']}", flush=True)
    for summary in layered.of_type("summary"):
        counts.update({key: summary[key] for key in ("launches", "matched", "diverged")})
        counts.update(summary["skipped"])
        counts.update(summary["inconclusive_reasons"])
    return counts


def run_on_engine(root: Path, test: Path, driver: str) -> collections.Counter[str]:
    with tempfile.TemporaryDirectory() as folder:
        env = on_driver(Path(folder), driver) | {
            "PIGLIT_SOURCE_DIR": str(root),
            "OPENCL_LAYERS": str(ENGINE_LAYER),
        }
        result = run_bare(Path(folder), [root / "bin/cl-program-tester", test], env)
    lines = outcome(result)[1]
    verdict = next(iter(re.findall(r'"result": "(\w+)"', "".join(lines[-1:]))), "crashed")
    if verdict != "pass":
        reasons = re.findall(
            r"^(?:engine: |Error at |.*error: ).*$", result.stderr + result.stdout, re.MULTILINE
        )
        print(f"{test.name}: {verdict}", *reasons[:2], sep="; ", flush=True)
    return collections.Counter({"tests": 1, verdict: 1})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("drivers", nargs="*", default=["rusticl", "pocl"])
    parser.add_argument("--root", type=Path, default=Path("/usr/lib/x86_64-linux-gnu/piglit"))
    parser.add_argument("--match", default="", help="a regular expression for the tests' paths")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--engine", action="store_true")
    options = parser.parse_args()
    tests = [
        test
        for folder in ("tests/cl/program/execute", "generated_tests/cl")
        for test in sorted((options.root / folder).rglob("*"))
        if test.suffix in (".cl", ".program_test") and re.search(options.match, str(test))
    ]
    changed, run_test = 0, run_on_engine if options.engine else compare
    for driver in options.drivers:
        with ThreadPoolExecutor(options.jobs) as pool:
            jobs = [pool.submit(run_test, options.root, test, driver) for test in tests]
        totals: collections.Counter[str] = sum(
            (job.result() for job in jobs), collections.Counter()
        )
        print(driver, dict(totals), flush=True)
        changed += totals["changed"] + totals["timed out"]
    return 1 if changed or not tests else 0


if __name__ == "__main__":
    sys.exit(main())
