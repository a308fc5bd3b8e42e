"""The benchmark: ratios from paired runs, each with the share of launches that was checked."""

import argparse
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from harness import (
    BUILD,
    CASES,
    CLSHADOW,
    ENGINE_LAYER,
    FFMPEG_CHAIN,
    LAYER,
    RUNCASE,
    Environment,
    Result,
    on_driver,
    run_bare,
    run_layered,
    with_layer,
)

FIELD_SECONDS = 10
HEAT_SECONDS = 8


def workload(name: str, size: int, launches: int) -> list[str]:
    return [str(BUILD / "tests/workload"), name, str(size), str(launches)]


def heat_loop(*numbers: int) -> list[str]:
    return [str(BUILD / "tests/heat_loop"), *map(str, numbers)]


def ffmpeg(size: str, seconds: int) -> list[str]:
    return [word.replace("320x240:r=10:d=1", f"{size}:r=10:d={seconds}") for word in FFMPEG_CHAIN]


def long_kernel() -> str:
    """A case of 200 lines, with arithmetic, both kinds of shared memory and barriers."""
    rounds = "".join(
        f"  tile[me] = sum * {n}.5f + sin(in[(i + {n}) % 1024]);\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        f"  for (int k = 0; k < {n % 7 + 1}; ++k) sum += tile[(me + k) & 63] / (k + {n});\n"
        "  barrier(CLK_LOCAL_MEM_FENCE);\n"
        for n in range(1, 50)
    )
    return (
        "//! kernel rounds\n//! global 1024\n//! local 64\n"
        "//! arg buffer float 1024 random 0 1\n//! arg buffer float 1024 fill 0\n"
        "__kernel void rounds(__global const float* in, __global float* out) {\n"
        "  __local float tile[64];\n  const int i = get_global_id(0), me = get_local_id(0);\n"
        f"  float sum = 0;\n{rounds}  out[i] = sum;\n}}\n"
    )


@dataclass
class Timed:
    seconds: float
    result: Result

    @property
    def loop(self) -> float:
        said = re.search(r"^loop ([\d.]+) s", self.result.stderr, re.MULTILINE)
        return float(said[1] if said else self.result.stdout)

    @property
    def whole_each_second(self) -> float:
        return (
            sum(int(one["whole"]) for one in self.result.summary["sampled"].values()) / self.seconds
        )

    @property
    def checked(self) -> str:
        summary = self.result.summary
        kernels = summary["kernels"].values()
        return (
            f"{summary['matched'] + summary['diverged']} of {summary['launches']} launches and "
            f"{sum(count > 0 for count in kernels)} of {len(kernels)} kernels checked, "
            f"{summary.get('audited_groups_covered', 0)} groups audited"
        )


class Bench:
    def __init__(self, scratch: Path, pairs: int) -> None:
        self.scratch, self.pairs = scratch, pairs

    def fresh_caches(self, driver: str) -> Environment:
        cache = tempfile.mkdtemp(dir=self.scratch)
        return on_driver(self.scratch, driver) | {"XDG_CACHE_HOME": cache, "CUDA_CACHE_PATH": cache}

    def time(self, command: list[str], env: Environment, mode: str = "") -> Timed:
        """Times the application's own process: a field checker may outlive it."""
        clock = self.scratch / "clock"
        timed = ["bash", "-c", 's=$EPOCHREALTIME; "$@"; r=$?; echo $s $EPOCHREALTIME >$0; exit $r']
        command = [*timed, str(clock), *command]
        if mode:
            result = run_layered(self.scratch, command, env, mode=mode)
        else:
            result = run_bare(self.scratch, command, env)
        if result.status != 0:
            sys.exit(f"{command} failed:\n{result.stderr}")
        start, end = map(float, clock.read_text().split())
        return Timed(end - start, result)

    def ratio(
        self,
        label: str,
        command: list[str],
        driver: str,
        mode: str,
        against: str = "",
        more_pairs: int = 1,
    ) -> None:
        bare_env, env = self.fresh_caches(against or driver), self.fresh_caches(driver)
        pairs = [
            (self.time(command, bare_env), self.time(command, env, mode))
            for _ in range(more_pairs * self.pairs + 1)
        ]
        cold, *warm = [layered.seconds / bare.seconds for bare, layered in pairs]
        coverage = ""
        if mode == "field":
            rate = statistics.median(layered.whole_each_second for _, layered in pairs[1:])
            coverage = f"; {rate:.1f} whole launches a second"
        if against:
            # Some whole runs on PoCL are far slower than others, which flatters the ratio.
            quickest = min(bare.seconds for bare, _ in pairs[1:])
            usual = statistics.median(layered.seconds for _, layered in pairs[1:])
            coverage = f"; {usual / quickest:.3f}x the quickest on {against}"
        if more_pairs > 1:
            error = statistics.stdev(warm) / len(warm) ** 0.5
            coverage += f"; mean {statistics.mean(warm):.3f}x, standard error {error:.3f}"
        print(
            f"{mode}, {driver}, {label}: {statistics.median(warm):.3f}x {against or 'bare'}",
            f"({min(warm):.3f} to {max(warm):.3f}; cold {cold:.2f}x;",
            f"{pairs[-1][0].seconds:.1f} s);",
            pairs[-1][1].checked + coverage,
            flush=True,
        )

    def launches_lasting(self, seconds: float, name: str, size: int, driver: str) -> int:
        env, count = on_driver(self.scratch, driver), 4
        while (took := self.time(workload(name, size, count), env).loop) < 0.2:
            count *= 8
        return int(count * seconds / took)

    def field(self, driver: str) -> None:
        if driver == "pocl":
            return self.ratio("ffmpeg chain", ffmpeg("640x480", 13), driver, "field")
        for name, size in (("sgemm", 2048), ("stencil", 8192), ("tiny", 64)):
            count = self.launches_lasting(FIELD_SECONDS, name, size, driver)
            self.ratio(name, workload(name, size, count), driver, "field")

    def full(self, driver: str) -> None:
        sgemm = workload("sgemm", 1024, self.launches_lasting(4, "sgemm", 1024, "pocl"))
        self.ratio("sgemm", sgemm, driver, "full", against="" if driver == "pocl" else "pocl")
        if driver == "pocl":
            self.ratio("ffmpeg chain", ffmpeg("640x480", 10), driver, "full")
        else:
            self.ratio("stencil", workload("stencil", 4096, 100), driver, "full", against="pocl")

    def heat_steps(self, side: int, driver: str) -> int:
        env, count = on_driver(self.scratch, driver), 8
        # The first run builds the kernels inside its loop.
        self.time(heat_loop(side, 1), env)
        while (took := self.time(heat_loop(side, count), env).loop) < 0.2:
            count *= 16
        return int(count * HEAT_SECONDS / took)

    def heat_field(self, driver: str) -> None:
        # A loop that is bound by its launches varies by more than the layer costs.
        for side, more_pairs in ((4096, 1), (1024, 5)):
            command = heat_loop(side, self.heat_steps(side, driver))
            self.ratio(f"heat_loop {side}", command, driver, "field", more_pairs=more_pairs)

    def heat_full(self, driver: str) -> None:
        command = heat_loop(4096, self.heat_steps(4096, "pocl"))
        self.ratio("heat_loop 4096", command, driver, "full", against="pocl")

    def arena(self, driver: str) -> None:
        env, size = on_driver(self.scratch, driver), 512 if driver == "pocl" else 2048
        pairs = [
            [self.time(heat_loop(512, 200, *arena), env, "full") for arena in ([], [size])]
            for _ in range(self.pairs + 1)
        ]
        warm = [one.seconds / own.seconds for own, one in pairs[1:]]
        print(
            f"full, {driver}, heat_loop 512 200 {size}: {statistics.median(warm):.2f}x own buffers",
            f"({min(warm):.2f} to {max(warm):.2f}; {pairs[-1][1].seconds:.2f} s);",
            pairs[-1][1].checked,
            flush=True,
        )

    def snapshots(self, driver: str) -> None:
        """With no shadow, a launch costs only its snapshots. Each step changes one whole grid."""
        env = on_driver(self.scratch, driver) | {"CLSHADOW_SHADOW": "none of that name"}
        for side, steps in ((4096, 1000), (8192, 150)):
            run = self.time(heat_loop(side, steps), env, "full")
            rate = 4 * side * side * steps / run.loop / 1e9
            print(f"snapshots, {driver}, {side * side >> 18} MiB each: {rate:.1f} GB/s", flush=True)

    def is_found(self, command: list[str], env: Environment) -> bool:
        """Ends the run at its first finding."""
        out = Path(tempfile.mkdtemp(dir=self.scratch))
        env = with_layer(env, out, mode="field", diagnosis_time="1ms", capture_limit="0")

        def has_finding() -> bool:
            return any(b'"type":"finding"' in file.read_bytes() for file in out.glob("*.jsonl"))

        with subprocess.Popen(
            command, env=env, stdout=subprocess.PIPE, stderr=subprocess.PIPE
        ) as app:
            while app.poll() is None and not has_finding():
                time.sleep(0.05)
            app.kill()
            app.communicate()
        return has_finding()

    def faults(self, driver: str) -> None:
        for side in (1024, 4096):
            steps = self.heat_steps(side, driver)
            for label, where in {
                "every cell of every step": "1",
                "one cell of every step": "x == 700 && y == 333",
                "the second half of the run": f"step >= {steps // 2}",
                "one step in a hundred": "step % 100 == 37",
            }.items():
                # The 8 s hold too few samples of that size.
                if side == 4096 and "%" in where:
                    continue
                bug = ("gain = 0.25f", f"gain = {where} ? 0.2501f : 0.25f")
                env = on_driver(self.scratch, driver, bug)
                start = time.monotonic()
                found = sum(self.is_found(heat_loop(side, steps), env) for _ in range(10))
                print(
                    f"field, {driver}, side {side}, {label}: found in {found} of 10,",
                    f"in {time.monotonic() - start:.0f} s together",
                    flush=True,
                )

    def tiny(self, driver: str) -> None:
        env = on_driver(self.scratch, driver)
        self.time(workload("tiny", 64, 1), env, "full")
        run = self.time(workload("tiny", 64, 300_000), env, "full")
        print(
            f"full, {driver}, tiny launches: {300_000 / run.seconds:.0f} a second,",
            f"{300_000 / run.loop:.0f} within the loop; {run.checked}",
            flush=True,
        )

    def host(self, driver: str) -> None:
        """Under `clshadow run`, so that the heap helper counts too."""
        env = on_driver(self.scratch, driver)
        works = {
            "sgemm": workload("sgemm", 512, 60),
            "stencil": workload("stencil", 2048, 150),
            "tiny": workload("tiny", 64, 200_000),
            "pipeline 64": workload("pipeline", 64, 20_000),
            "pipeline 1024": workload("pipeline", 1024, 400),
        }
        if driver == "pocl":
            works["ffmpeg chain"] = ffmpeg("640x480", 3)
        for label, work in works.items():
            command = [str(CLSHADOW), "run", "--", *work]
            pairs = [
                [
                    self.time(command, env | {"CLSHADOW_HOST_CHECKS": checks}).seconds
                    for checks in ("false", "true")
                ]
                for _ in range(self.pairs + 1)
            ]
            warm = [on / off for off, on in pairs[1:]]
            print(
                f"host checks, {driver}, {label}: {statistics.median(warm):.2f}x full mode without",
                f"({min(warm):.2f} to {max(warm):.2f}; {pairs[-1][0]:.1f} s)",
                flush=True,
            )

    def calls(self, driver: str) -> None:
        idle = BUILD / "tests/libidle_layer.so"
        alone = on_driver(self.scratch, driver) | {"OPENCL_LAYERS": str(idle)}
        both = alone | {"OPENCL_LAYERS": f"{idle}:{LAYER}"}
        count = 20_000_000
        for name in ("tiny", "set_argument"):
            command = workload(name, 64, count)
            pairs = [
                (self.time(command, alone).loop, self.time(command, both, "field").loop)
                for _ in range(self.pairs)
            ]
            bare, layered = (min(times) / count * 1e6 for times in zip(*pairs, strict=True))
            print(
                f"field, {driver}, {name}: {layered - bare:+.3f} us a call on {bare:.3f}",
                flush=True,
            )

    def engine_alone(self, case: Path, driver: str) -> str:
        """Each run starts a new engine, which has no cache."""
        env = on_driver(self.scratch, driver)
        env |= {"OPENCL_LAYERS": str(ENGINE_LAYER), "ENGINE_TIMES": "1"}
        runs = []
        with peak_memory(("clshadow-engine",)) as peak:
            for _ in range(self.pairs):
                stderr = self.time([str(RUNCASE), str(case)], env).result.stderr
                runs.append([float(time) for time in re.findall(r"([\d.]+) s ", stderr)])
        whole, running = (statistics.median(times) for times in zip(*runs, strict=True))
        return f"{whole:.2f} s, of which {running:.2f} s running; {peak() >> 10} MiB"

    def audit(self, driver: str) -> None:
        for name in ("clean-sgemm-1024", "clean-stencil-4096"):
            case = CASES / f"large/{name}.cl"
            with peak_memory(("clshadow", "runcase")) as peak:
                self.ratio(name, [str(RUNCASE), str(case)], driver, "deep", against="pocl")
            with peak_memory(("runcase",)) as bare:
                self.time([str(RUNCASE), str(case)], self.fresh_caches(driver))
            print(f"  all processes: {peak() >> 10} MiB; unchecked: {bare() >> 10} MiB")
            print(f"  the audit alone: {self.engine_alone(case, driver)}", flush=True)
        case = self.scratch / "long.cl"
        case.write_text(long_kernel())
        print(f"cold audit of 200 lines: {self.engine_alone(case, driver)}", flush=True)

    def simulator(self, driver: str) -> None:
        smaller = {
            "clean-sgemm-1024": {"1048576": "65536", "1024": "256"},
            "clean-stencil-4096": {"16777216": "4194304", "4096": "2048"},
        }
        for name, sizes in smaller.items():
            source = (CASES / f"large/{name}.cl").read_text()
            for size, small in sizes.items():
                source = source.replace(size, small)
            case = self.scratch / "smaller.cl"
            case.write_text(source)
            command, env = [str(RUNCASE), str(case)], self.fresh_caches(driver)
            peer = self.time(["oclgrind", "--data-races", *command], env).seconds
            cold, warm = (self.time(command, env, "deep").seconds for _ in range(2))
            print(
                f"{name} at side {small}: Oclgrind {peer:.1f} s; deep {peer / warm:.0f}x faster",
                f"(cold {peer / cold:.0f}x); the audit alone {self.engine_alone(case, driver)}",
                flush=True,
            )

    def compare(self, _driver: str) -> None:
        rates = subprocess.check_output([BUILD / "tests/compare_rate"], text=True).split()
        memcmp, equal, close = map(float, rates)
        print(f"of memcmp's {memcmp} GB/s: equal {equal / memcmp:.0%}, close {close / memcmp:.0%}")

    def growth(self, driver: str) -> None:
        env = on_driver(self.scratch, driver)
        for name, size, count in (
            ("stencil", 1024, 40),
            ("stencil", 3232, 40),
            ("tiny", 64, 100_000),
            ("tiny", 64, 1_000_000),
            ("pipeline", 16, 25_000),
            ("pipeline", 16, 250_000),
        ):
            with peak_memory(("clshadow", "workload")) as peak:
                run = self.time(workload(name, size, count), env, "full")
            print(
                f"full, {driver}, {name} {size} x {count}: {run.seconds:.1f} s,",
                f"{peak() >> 10} MiB in all three processes; {run.checked}",
                flush=True,
            )


def resident_kilobytes(names: tuple[str, ...]) -> int:
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError, IndexError):
            if process.joinpath("comm").read_text().startswith(names):
                total += int(
                    process.joinpath("smaps_rollup").read_text().split("Pss:")[1].split()[0]
                )
    return total


@contextmanager
def peak_memory(names: tuple[str, ...]) -> Iterator[Callable[[], int]]:
    samples, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(resident_kilobytes(names))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield lambda: max(samples)
    finally:
        done.set()
        watcher.join()


def main() -> None:
    parts = [
        "field",
        "full",
        "tiny",
        "host",
        "calls",
        "audit",
        "simulator",
        "compare",
        "growth",
        "arena",
    ]
    for_a_gpu = ["heat_field", "heat_full", "snapshots", "faults"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=parts, help=" ".join(parts + for_a_gpu))
    parser.add_argument("--driver", default="pocl", help="pocl, rusticl, nvidia or an ICD library")
    parser.add_argument("--pairs", type=int, default=3, help="warm pairs, after one cold pair")
    options = parser.parse_args()
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as scratch:
        for part in options.parts:
            getattr(Bench(Path(scratch), options.pairs), part)(options.driver)
    print(f"took {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
