"""Runs real applications with cold and warm caches, and prints how much of each was checked."""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

from harness import BUILD, FFMPEG_CHAIN, ROOT, Record, Result, on_driver, run_bare, run_layered

# darktable switches a CPU device off when it first sees it; the eighth word of its entry does that.
DARKTABLE = r"""cd
[ -f in.tif ] || { convert -size 640x480 -seed 1 plasma: in.tif; darktable-cltest >/dev/null 2>&1; }
sed -i -E 's/^(cldevice_v4_[^=]*=([^ ]+ ){7})1 /\10 /' .config/darktable/darktablerc
rm -f out.ppm
darktable-cli in.tif out.ppm --width 400  \
  --core --conf opencl=true --conf opencl_scheduling_profile='very fast GPU' >/dev/null
md5sum out.ppm"""
APPLICATIONS: dict[str, list[str]] = {
    "boost": [str(BUILD / "tests/boost_sort")],
    "xaxpy": ["clblast_test_xaxpy", "-q"],
    "xgemv": ["clblast_test_xgemv", "-q"],
    "pyopencl": [sys.executable, str(ROOT / "tests/apps/pyopencl_algorithms.py")],
    "opencv": [sys.executable, str(ROOT / "tests/apps/opencv_filters.py")],
    "ffmpeg": FFMPEG_CHAIN,
    "clpeak-latency": ["clpeak", "--kernel-latency"],
    "clpeak-bandwidth": ["clpeak", "--global-bandwidth"],
    "clfft": ["clFFT-client", "-a", "-x", "1024", "-y", "64", "-p", "3"],
    "darktable": ["/bin/sh", "-c", DARKTABLE],
}


# Findings that have been traced to a real fault; docs/supported.md explains each.
REAL_FAULTS = {
    ("merge_sort_on_cpu_merge_blocks", "miscompile"),
    ("reduce", "data-race"),
    ("scan_lev1", "data-race"),
    ("FAST_nonmaxSupression", "miscompile"),
    ("stage1_with_sobel", "uninitialized-read"),
}


def steady_output(name: str, result: Result) -> tuple[int, str]:
    """Benchmarks print times, which differ from run to run."""
    is_timed = name.startswith(("clpeak", "clfft"))
    return result.status, re.sub(r"[\d.]+ *", "", result.stdout) if is_timed else result.stdout


def subject(report: Record) -> str:
    return str(report.get("kernel") or report["calls"][-1]["function"])


def audit_coverage(result: Result) -> str:
    kernels, groups, covered = 0, 0, 0
    for summary in result.of_type("summary"):
        kernels += len(summary["kernels"])
        groups += summary.get("audited_groups", 0)
        covered += summary.get("audited_groups_covered", 0)
    gaps = sum("the audit is not whole" in note["text"] for note in result.of_type("note"))
    return f"{kernels - gaps} of {kernels} kernels and {covered} of {groups} groups audited,"


def check(name: str, driver: str, runs: int, mode: str) -> bool:
    command, good = APPLICATIONS[name], True
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        env = on_driver(scratch, driver)
        env["OPENCV_OPENCL_DEVICE"] = ":GPU:0" if driver == "nvidia" else ":CPU:0"
        # PoCL 3.1 does not take darktable's quoted -I.
        if name == "darktable":
            env["POCL_EXTRA_BUILD_FLAGS"] = "-I/usr/share/darktable/kernels"
        env.pop("XDG_CACHE_HOME", None)
        for home in ("bare", "layered"):
            (scratch / home / ".cache").mkdir(parents=True)
        bare = run_bare(scratch, command, env | {"HOME": f"{folder}/bare"})
        # As under `clshadow run`.
        env["LD_PRELOAD"] = str(BUILD / "libclshadow-heap.so")
        for run in range(runs):
            start = time.monotonic()
            result = run_layered(scratch, command, env | {"HOME": f"{folder}/layered"}, mode=mode)
            summaries = result.of_type("summary")
            launches = sum(summary["launches"] for summary in summaries)
            checked = sum(summary["matched"] + summary["diverged"] for summary in summaries)
            same = steady_output(name, bare) == steady_output(name, result)
            reports = result.findings + result.of_type("warning")
            print(
                f"{name} on {driver}, {'warm' if run else 'cold'}:",
                f"{checked} of {launches} checked,",
                *([audit_coverage(result)] if mode == "deep" else []),
                f"status {result.status}, {'same output' if same else 'OUTPUT CHANGED'},",
                f"{time.monotonic() - start:.0f} s",
                *(s["skipped"] | s["inconclusive_reasons"] or "" for s in summaries),
                *(s.get("host_gaps", "") for s in summaries),
                *(f"\n  {f['cause']} in {subject(f)}: {f['headline']}" for f in reports),
                *(f"\n  {note['text']}" for note in result.of_type("note")),
                flush=True,
            )
            untraced = {(subject(f), f["cause"]) for f in reports} - REAL_FAULTS
            good = good and same and not untraced and checked >= 0.98 * launches > 0
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(APPLICATIONS))
    parser.add_argument("--drivers", default="rusticl,pocl")
    parser.add_argument("--runs", type=int, default=2, help="the first has cold caches")
    parser.add_argument("--mode", default="full")
    options = parser.parse_args()
    results = [
        check(name, driver, options.runs, options.mode)
        for name in options.names
        for driver in options.drivers.split(",")
    ]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
