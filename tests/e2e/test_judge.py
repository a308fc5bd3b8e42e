"""Launches that a case file cannot describe: those of other drivers, and those not measured."""

import pytest
from harness import BUG, ROOT, on_driver, run_case, run_layered

# The helper is in another unit, which keeps the kernel from being rewritten.
LINKED = """
from host import *
HELPER = "static float unit(void) { return 1; } float scale(float x) { return x * (1 + 0); }"
MAIN = '''static float unit(void) { return 0.37f; } float scale(float x);
__kernel void bump(__global float* d) {
  const float x = get_global_id(0) * unit();
  d[get_global_id(0)] = VALUE;
}'''
units = [cl.Program(context, source).compile() for source in (HELPER, MAIN)]
bump_once(cl.Kernel(cl.link_program(context, units), "bump"))
"""


def run_linked(tmp_path, value, driver, bug):
    env = on_driver(tmp_path, driver, bug) | {"PYTHONPATH": str(ROOT / "tests/apps")}
    command = ["/usr/bin/python3", "-c", LINKED.replace("VALUE", value)]
    return run_layered(tmp_path, command, env, diagnosis_time="1ms")


@pytest.mark.parametrize(
    ("bug", "outcome"), [(BUG, "diverged"), ((BUG[0], "1.0001f"), "inconclusive")]
)
def test_without_a_measurement_only_a_small_difference_is_in_doubt(tmp_path, bug, outcome):
    result = run_linked(tmp_path, "scale(x)", "pocl", bug)
    assert result.summary[outcome] == 1, result.stderr


@pytest.mark.parametrize(("bug", "outcome"), [(None, "matched"), (BUG, "diverged")])
def test_a_primary_that_does_not_fuse_needs_no_measurement(tmp_path, bug, outcome):
    value = "x * (scale(x) * 1.0000002f) - x * x"
    result = run_linked(tmp_path, value, "rusticl", bug)
    assert result.summary[outcome] == 1, result.stderr


@pytest.mark.parametrize(
    ("driver", "options"), [("pocl", '-DN="4"'), ("intel", '-DN="4" -cl-std=CL3.1')]
)
def test_options_mean_on_the_shadow_what_they_meant_on_the_primary(tmp_path, driver, options):
    case = tmp_path / "options.cl"
    case.write_text(f"""//! kernel fill
//! global 64
//! options {options}
//! arg buffer int 64 fill 0
__kernel void fill(__global int* out) {{
  out[get_global_id(0)] = N * __OPENCL_C_VERSION__;
}}""")
    run_case(tmp_path, case, driver).assert_all_matched(1)
