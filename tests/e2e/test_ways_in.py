"""The `non_finite` setting, and `clshadow replay --debug`."""

import re
import subprocess

import pytest
from cli_tools import MISCOMPILED, capture_case, clshadow, write_case
from harness import CLSHADOW, on_driver, planted_bug, run_case

KERNEL = """__kernel void k(__global const float* in, __global float* out) {{
  const float x = in[get_global_id(0)];
  const float y = {};
  out[get_global_id(0)] = y * 2;
}}"""


def case_with(scratch, expression):
    arguments = ["arg buffer float 128 iota", "arg buffer float 128 fill 0"]
    header = ["kernel k", "global 128", "local 32", *arguments]
    return write_case(scratch / "k.cl", KERNEL.format(expression), *header)


def run_with(scratch, expression, **settings):
    return run_case(scratch, case_with(scratch, expression), "pocl", repeat=3, **settings)


@pytest.mark.parametrize(
    ("expression", "item", "line", "operation"),
    [
        ("1 / (x - 70)", 70, 3, "a division"),
        ("sqrt((float4)(1, 1, 100 - x, 1)).z", 101, 3, "`sqrt`"),
        ("x == 5 ? 3e38f : x", 5, 4, "a multiplication"),
    ],
)
def test_the_first_non_finite_value_is_traced(tmp_path, expression, item, line, operation):
    result = run_with(tmp_path, expression, non_finite="true")
    result.assert_all_matched(3)
    (warning,) = result.of_type("warning")
    assert (warning["cause"], warning["launch"], warning["lines"]) == ("non-finite", 0, [line])
    assert warning["work_item"] == [item, 0, 0]
    assert operation in warning["headline"]


@pytest.mark.parametrize(
    ("expression", "setting"),
    [("1 / (x - 70)", "false"), ("fmin(1 / x, 9.0f)", "true"), ("x > 3 ? INFINITY : x", "true")],
    ids=["off", "dropped", "constant"],
)
def test_other_non_finite_values_are_no_news(tmp_path, expression, setting):
    result = run_with(tmp_path, expression, non_finite=setting)
    result.assert_all_matched(3)
    assert not result.of_type("warning")


def in_debugger(scratch, case, *commands):
    done = subprocess.run(
        [CLSHADOW, "replay", "--debug", capture_case(scratch, case)],
        env=on_driver(scratch, "rusticl", planted_bug(case)) | {"TMPDIR": str(scratch)},
        input="\n".join(commands) + "\n",
        capture_output=True,
        text=True,
        timeout=180,
        check=True,
    )
    assert not list(scratch.glob("clshadow-debug-*"))
    item = int(re.findall(r"global id (\d+)", done.stderr)[0])
    return item, done.stdout, [int(value) for value in re.findall(r"\$\d+ = (\d+)\n", done.stdout)]


def test_gdb_stops_in_the_work_item_that_races(tmp_path):
    commands = ["print t", "print back", "print sums[t] - value"]
    item, shown, values = in_debugger(tmp_path, "data-race-scan-in-place", *commands)
    assert re.search(r"15\s+if \(t >= back\) sums", shown)
    assert values == [item, 1, 0]
    assert item > 0


def test_gdb_stops_where_a_miscompile_first_shows(tmp_path):
    commands = ["print i", "print seed", "print pass", "continue", "print pass"]
    item, shown, values = in_debugger(tmp_path, MISCOMPILED, *commands)
    assert re.search(r"16\s+h = rotate", shown)
    assert values == [item, 12345, 0, 1]


def test_gdb_stops_where_an_infinity_is_made(tmp_path):
    item, _, values = in_debugger(tmp_path, case_with(tmp_path, "1 / (x - 70)"), "print x")
    assert values == [item] == [70]


def test_without_gdb_the_message_says_so(tmp_path):
    env = on_driver(tmp_path, "pocl") | {"PATH": "/nowhere"}
    saved = capture_case(tmp_path, "clean-same-value-flag")
    result = clshadow(tmp_path, "replay", "--debug", saved, env=env)
    assert (result.status, "cannot run `gdb`" in result.stderr) == (2, True)
