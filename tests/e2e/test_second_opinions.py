"""A shadow that is wrong is overruled, and the launches after that are still checked."""

import pytest
from harness import BUG, BUILD, ROOT, on_driver, run_layered

FAULTY_DRIVER = BUILD / "tests/libfaulty_driver.so"
LAUNCHES = 40
# rusticl has no `double`, so where PoCL is the primary only the engine can overrule the shadow.
TYPES = {"rusticl": "int", "pocl": "double"}
SCRIPT = """from host import *
shift = kernel_of('''__kernel void shift(__global const int* a, __global float* out, int n) {{
  const int i = get_global_id(0);
  out[i] = a[i + (n == {faulty_step})] + ({type})n + (1 + 0);
}}''', "shift")
a, out = numbers(), numbers()
for n in range({launches}):
    launch(shift, a, out, np.int32(n))
queue.finish()"""


def run_shifts(tmp_path, env, kind, faulty_step=-1, launches=LAUNCHES, shadow=FAULTY_DRIVER):
    script = SCRIPT.format(faulty_step=faulty_step, launches=launches, type=kind)
    env |= {"PYTHONPATH": str(ROOT / "tests/apps")}
    return run_layered(tmp_path, ["/usr/bin/python3", "-c", script], env, shadow=shadow)


def run_on_wrong_shadow(tmp_path, primary, faulty_step):
    env = on_driver(tmp_path, "pocl", BUG) | on_driver(tmp_path, primary)
    return run_shifts(tmp_path, env, TYPES[primary], faulty_step)


@pytest.mark.parametrize("primary", TYPES)
def test_every_launch_is_checked_in_place_of_a_wrong_shadow(tmp_path, primary):
    result = run_on_wrong_shadow(tmp_path, primary, faulty_step=-1)
    result.assert_all_matched(LAUNCHES)
    assert "sides with the application's device" in result.stderr


@pytest.mark.parametrize("primary", TYPES)
def test_a_wrong_shadow_does_not_hide_a_later_fault(tmp_path, primary):
    result = run_on_wrong_shadow(tmp_path, primary, faulty_step=22)
    assert (result.finding["cause"], result.finding["launch"]) == ("out-of-bounds", 22)
    assert result.summary["matched"] == LAUNCHES - 1


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_driver_that_is_its_own_shadow_cannot_clear_what_the_engine_refuted(tmp_path, bug):
    env, shadow = on_driver(tmp_path, "pocl", bug), FAULTY_DRIVER if bug else "libpocl.so.2"
    result = run_shifts(tmp_path, env, "int", launches=500, shadow=shadow)
    assert result.summary["diverged" if bug else "matched"] == 500, result.stderr


def test_the_shadows_error_is_no_tolerance_for_the_primary(tmp_path):
    fault = "(1\n#ifdef PRIMARY\n+ 50 * (n == 22)\n#else\n+ 1000\n#endif\n)"
    env = on_driver(tmp_path, "pocl", (BUG[0], fault)) | {"POCL_EXTRA_BUILD_FLAGS": "-DPRIMARY"}
    result = run_shifts(tmp_path, env, "double")
    assert (result.finding["launch"], result.summary["matched"]) == (22, LAUNCHES - 1)
