"""C's rules on aliasing: a broken one is the cause only where it makes the devices differ."""

import pytest
from harness import BUG
from test_audit import run_host

# PoCL's optimiser counts on both rules, and rusticl's on neither.
RESTRICTED = """__kernel void k(__global const int* restrict in, __global int* restrict out,
  __global int* restrict change) { const int i = get_global_id(0); out[i] = in[i] * 2;
  change[i] = out[i] - in[i] + (1 + 0); }"""
PUNNED = """__kernel void k(__global const int* in, __global float* f, __global float* out) {
  const int i = get_global_id(0); f[i] = 1.0f / (i + 3); ((__global short*)f)[2 * i] = 0;
  out[i] = f[i] + (1 + 0); }"""
SHARED = "a = numbers(); arguments = a, a, numbers()"
APART = "arguments = numbers(), numbers(), numbers()"


def run_kernel(tmp_path, source, arguments, driver, bug=None):
    script = f"{arguments}\nlaunch(kernel_of({source!r}, 'k'), *arguments).wait()"
    return run_host(tmp_path, script, driver, bug, mode="deep")


@pytest.mark.parametrize("driver", ["rusticl", "pocl"])
@pytest.mark.parametrize(
    ("source", "arguments", "said"),
    [
        (RESTRICTED, SHARED, "`restrict` promises"),
        (PUNNED, APART, "after writing there as `short`"),
    ],
    ids=["restricted", "punned"],
)
def test_a_broken_rule_is_not_the_drivers_fault(tmp_path, source, arguments, said, driver):
    finding = run_kernel(tmp_path, source, arguments, driver).finding
    assert (finding["cause"], sorted(finding["lines"])) == ("undefined-behavior", [2, 3])
    assert said in finding["headline"]


@pytest.mark.parametrize(
    ("source", "arguments"),
    [
        (RESTRICTED, APART),
        (RESTRICTED.replace("restrict", ""), SHARED),
        (RESTRICTED.replace("- in[i]", ""), SHARED),
        (PUNNED.replace("((__global short*)f)[2 * i]", "((__global char*)f)[4 * i]"), APART),
    ],
    ids=["apart", "unrestricted", "in place", "through char"],
)
def test_aliasing_that_does_no_harm_is_silent(tmp_path, source, arguments):
    run_kernel(tmp_path, source, arguments, "rusticl").assert_all_matched(1)


def test_a_broken_rule_does_not_excuse_a_fault_that_needs_no_optimiser(tmp_path):
    source = PUNNED.replace("((__global short*)f)[2 * i] = 0", "*(__global int*)&f[i] &= ~7")
    assert run_kernel(tmp_path, source, APART, "rusticl", BUG).finding["cause"] == "miscompile"


def test_a_broken_rule_does_not_excuse_other_values(tmp_path):
    source = """__kernel void k(__global const int* in, __global float* f, __global int* out) {
      const int i = get_global_id(0); int one = 1; out[i] = in[i] + one + (1 + 0);
      f[i] = i; f[i] = *(__global int*)&f[i] < 0; }"""
    only_if_optimised = ("(1 + 0)", "(1 + __builtin_constant_p(one))")
    finding = run_kernel(tmp_path, source, APART, "pocl", only_if_optimised).finding
    assert finding["cause"] == "miscompile"
