"""`clshadow reproduce --reduce`, and the tutorial that ends in it."""

import re
import shutil
import signal
import subprocess

from cli_tools import capture_case, clshadow_run, write_case
from harness import BUILD, CLSHADOW, ROOT, RUNCASE, on_driver, planted_bug, run_bare
from test_reproduce import healthy_verdicts, reproduce, verdict


def long_program(scratch):
    """Over 700 lines, most of which feed the result. One statement of one helper goes wrong."""
    source = "#define MIX(a, b) ((a) * 31u + (b))\ntypedef struct { uint low, high; } Pair;\n"
    for n in range(70):
        step = "rotate(h, 11u)" if n == 23 else f"h * {2 * n + 3}u"
        source += f"""// Stage {n}
uint stage{n}(uint h, __global const uint* table) {{
  Pair pair = {{h & 0xffff, h >> 16}};
  for (uint i = 0; i < {n % 3 + 1}; ++i)
    pair.low = MIX(pair.low, table[(pair.high + i) % 64]);
  if (pair.low & {n + 1})
    h ^= pair.low;
  h = {step};
  return h + pair.high;
}}
"""
    calls = "".join(f"  h = stage{n}(h, table);\n" for n in range(50))
    source += f"""__kernel void digest(__global const uint* keys, __global const uint* table,
                  __global uint* out, uint seed, __global uint* spare) {{
  const uint id = get_global_id(0);
  uint h = keys[id] ^ seed;
{calls}  spare[id] = id;
  out[id] = h;
}}"""
    buffers = ["4096 random 0 4294967295", "64 random 0 1000", "4096 fill 0"]
    header = [
        "kernel digest",
        "global 4096",
        "local 64",
        *(f"arg buffer uint {b}" for b in buffers),
    ]
    header += ["arg uint 7", "arg buffer uint 4096 fill 0", "miscompile 11u) => 12u)"]
    return write_case(scratch / "long.cl", source, *header)


def test_a_long_program_is_cut_down_to_its_fault(tmp_path):
    case = long_program(tmp_path)
    faulty = on_driver(tmp_path, "rusticl", planted_bug(case))
    result = reproduce(tmp_path, capture_case(tmp_path, case), faulty, "--reduce")
    kernel = (tmp_path / "case/kernel.cl").read_text()
    assert len(kernel.splitlines()) <= 40 < 700 < len(case.read_text().splitlines()), kernel
    assert "rotate(" in kernel
    assert "spare" not in kernel
    assert "reducing statements" in result.stderr
    assert not (tmp_path / "case/input-3.bin").exists()
    assert verdict(tmp_path, faulty) == 1
    assert healthy_verdicts(tmp_path) == {0}
    audited = clshadow_run(tmp_path, "--mode", "deep", "--", tmp_path / "case/reproduce")
    audited.assert_all_matched(1)


def test_what_keeps_a_kernel_defined_is_not_cut(tmp_path):
    source = """__kernel void k(__global const int* in, __global int* out) {
  __local int tile[64];
  int me;
  me = get_local_id(0);
  tile[me] = in[me];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[me] = tile[63 - me] * 7;
}"""
    header = ["kernel k", "global 64", "local 64", "arg buffer int 64 random 1 99"]
    header += ["arg buffer int 64 fill 0", "miscompile tile[63 - me] * 7 => tile[63 - me] * 9"]
    case = write_case(tmp_path / "k.cl", source, *header)
    faulty = on_driver(tmp_path, "rusticl", planted_bug(case))
    result = reproduce(tmp_path, capture_case(tmp_path, case), faulty, "--reduce")
    assert "warning" not in result.stderr
    kernel = (tmp_path / "case/kernel.cl").read_text()
    assert all(part in kernel for part in ("me = get_local_id", "tile[me] =", "barrier("))


def test_an_interrupt_keeps_the_best_so_far(tmp_path):
    case = long_program(tmp_path)
    faulty = on_driver(tmp_path, "rusticl", planted_bug(case))
    command = [
        CLSHADOW,
        "reproduce",
        capture_case(tmp_path, case),
        "--reduce",
        "-o",
        tmp_path / "case",
    ]
    with subprocess.Popen(command, env=faulty, stderr=subprocess.PIPE, text=True) as reducing:
        next(line for line in reducing.stderr if "reducing unused code" in line)
        reducing.send_signal(signal.SIGINT)
        assert "it was interrupted" in reducing.stderr.read()
    assert reducing.returncode == 0
    assert 40 < len((tmp_path / "case/kernel.cl").read_text().splitlines()) < 600
    subprocess.run(["make", "-s", "-C", tmp_path / "case"], check=True)
    assert verdict(tmp_path, faulty) == 1


def test_a_launch_with_no_fault_is_left_whole(tmp_path):
    saved = capture_case(tmp_path, "clean-same-value-flag", "pocl")
    result = reproduce(tmp_path, saved, on_driver(tmp_path, "pocl"), "--reduce")
    assert "not reduced, because the device wrote no wrong value" in result.stderr


def test_no_option_is_said_to_cure_what_any_rebuild_does(tmp_path):
    def evidence(condition):
        source = f"""#if {condition}
#define WRONG 1
#else
#define WRONG 0
#endif
__kernel void k(__global int* out) {{ out[get_global_id(0)] = (1 + 0); }}"""
        header = ["kernel k", "global 64", "arg buffer int 64 fill 0"]
        case = write_case(tmp_path / "k.cl", source, *header)
        env = on_driver(tmp_path, "pocl", ("(1 + 0)", "(1 + WRONG)"))
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        return " ".join(clshadow_run(tmp_path, "--", RUNCASE, case, env=env).finding["evidence"])

    assert "with -cl-opt-disable, it agreed" in evidence("defined(__OPTIMIZE__)")
    assert "-cl-opt-disable" not in evidence("defined(__OPTIMIZE__) && !CLSHADOW_CONTROL_BUILD")


def test_the_tutorial_does_what_it_says(tmp_path):
    """Each `sh` block runs, and prints the lines of the plain block that follows it."""
    page = (ROOT / "docs/tutorial.md").read_text()
    steps = re.findall(r"```sh\n(.*?)```\n(?:\n```\n(.*?)```)?", page, re.DOTALL)
    assert len(steps) > 5
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    (tmp_path / "build").symlink_to(BUILD)
    script = "".join(f"{{ {commands}}} >step{i} 2>&1\n" for i, (commands, _) in enumerate(steps))
    run_bare(tmp_path, ["bash", "-c", 'cd "$0"\n' + script, tmp_path], on_driver(tmp_path, "pocl"))
    if "sorted 1" in (tmp_path / "step1").read_text():  # Mesa has mended it
        return
    for i, (_, shown) in enumerate(steps):
        printed = (tmp_path / f"step{i}").read_text()
        for part in re.split(r"\n|\.\.\.", shown):
            assert part.strip() in printed, printed


def test_a_race_stays_a_race(tmp_path):
    env = on_driver(tmp_path, "rusticl")
    reproduce(tmp_path, capture_case(tmp_path, "data-race-scan-in-place"), env, "--reduce")
    assert "sums[t] = " in (tmp_path / "case/kernel.cl").read_text()
    assert (tmp_path / "case/REPORT.md").read_text().startswith("# data-race")
    assert verdict(tmp_path, env) == 1
