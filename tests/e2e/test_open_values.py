"""Values that OpenCL leaves open: each is a fault where it matters, and silent where not."""

import pytest
from harness import run_case
from test_audit import audit, run_host, write_case


def audit_with_images(tmp_path, channels, statement):
    """The statement is line 3."""
    script = f"""
source = '''__kernel void k(read_only image2d_t in, write_only image2d_t out, __global int* d) {{
  const int i = get_global_id(0); const int2 at = (int2)(i, 0); const sampler_t s =
  {statement}; }}'''
form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.{channels})
pixels = np.ones(N * 8, np.float32)
images = [cl.Image(context, FLAGS.COPY_HOST_PTR, form, (N, 2), hostbuf=pixels) for _ in "io"]
launch(kernel_of(source, "k"), *images, numbers()).wait()"""
    return run_host(tmp_path, script, mode="deep")


NEAREST = "CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST; "
LINEAR = "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR; "


@pytest.mark.parametrize(
    ("channels", "statement", "said"),
    [
        ("FLOAT", NEAREST + "d[i] = read_imagei(in, s, at).x", "channel type"),
        ("SIGNED_INT32", NEAREST + "write_imageui(out, at, (uint4)(i))", "channel type"),
        ("FLOAT", LINEAR + "d[i] = read_imagef(in, s, at).x", "a sampler"),
    ],
)
def test_an_image_function_that_is_not_defined_for_its_arguments(
    tmp_path, channels, statement, said
):
    finding = audit_with_images(tmp_path, channels, statement).finding
    assert (finding["cause"], finding["lines"]) == ("undefined-behavior", [3])
    assert said in str(finding)


@pytest.mark.parametrize(
    ("channels", "statement"),
    [
        ("SIGNED_INT32", NEAREST + "write_imagei(out, at, read_imagei(in, s, at))"),
        ("FLOAT", LINEAR + "d[i] = read_imagef(in, s, (float2)(i, 1)).x + 0.25f"),
        ("FLOAT", NEAREST + "const int unused = read_imagei(in, s, at).x; d[i] = i"),
    ],
)
def test_a_fitting_or_unused_image_function_is_silent(tmp_path, channels, statement):
    audit_with_images(tmp_path, channels, statement).assert_all_matched(1)


THREE = "const float3 v = (float3)(i, me, 2); "


@pytest.mark.parametrize(
    "statement",
    [
        "d[i] = v.hi.y",
        "const float2 odd = (v + v).odd; d[i] = odd.x + odd.y",
        "d[i] = as_float4(v).w",
        "d[i] = as_int((char3)(me, 1, 2))",
    ],
)
def test_the_fourth_of_three_components_is_undefined(tmp_path, statement):
    finding = audit(tmp_path, write_case(tmp_path, f"{THREE}{statement};")).finding
    assert (finding["cause"], finding["lines"]) == ("undefined-behavior", [7])
    assert "fourth component" in str(finding)


def test_three_components_used_as_three_are_silent(tmp_path):
    body = """float3 w = v; w.lo = v.even; const float4 a = (float4)(w, 1), b = (float4)(1, w);
d[i] = (v + w).hi.x + as_float4(v).z + dot(a, b) + as_float3(a).y;"""
    audit(tmp_path, write_case(tmp_path, THREE + body)).assert_all_matched(1)


def test_the_least_number_divided_by_minus_one_after_a_sum(tmp_path):
    case = write_case(tmp_path, "d[i] = (INT_MIN + i) / (d[i] - i - 1);")
    finding = audit(tmp_path, case).finding
    assert (finding["cause"], finding["lines"]) == ("undefined-behavior", [7])


@pytest.mark.parametrize(
    ("call", "other_way"),
    [
        ("clamp(i, 9, 3 * me)", "max(9, min(i, 3 * me))"),
        ("clamp(x, 9.0f, 3.0f * me)", "fmax(9.0f, fmin(x, 3.0f * me))"),
        ("max(sqrt(me - 3.0f), 1.0f)", "(me < 3 ? 0.0f : fmax(sqrt(me - 3.0f), 1.0f))"),
        ("smoothstep(9.0f, 3.0f * me, x)", "(me > 3 ? smoothstep(9.0f, 3.0f * me, x) : x >= 9)"),
        ("(i < 3 ? *(__global bool*)(d + i) : 0)", "(i == 2 ? 9 : i == 1)"),
    ],
)
def test_undefined_operands_count_where_they_make_devices_differ(tmp_path, call, other_way):
    def run_on_driver_that(replaces):
        body = f"const float x = i; d[i] = (1 + 0) + (int)({call} + 0.001f);"
        case = write_case(tmp_path, body, above=f"//! miscompile {replaces}" if replaces else "")
        return run_case(tmp_path, case, "pocl", mode="deep", simulator="off")

    finding = run_on_driver_that(f"{call} => {other_way}").finding
    assert (finding["cause"], finding["lines"]) == ("undefined-behavior", [7])
    run_on_driver_that(None).assert_all_matched(1)
    assert run_on_driver_that("(1 + 0) => 2").finding["cause"] == "miscompile"


@pytest.mark.parametrize(
    ("above", "body"),
    [
        ("int* pair(int x) { int w[2] = {x, 1}; return w; }", "d[i] = pair(i)[me & 1];"),
        ("", "int* p; { int t = me; p = &t; } d[i] = *p;"),
    ],
)
def test_a_variable_has_no_value_once_its_block_has_ended(tmp_path, above, body):
    finding = audit(tmp_path, write_case(tmp_path, body, above=above)).finding
    assert (finding["cause"], finding["lines"][0]) == ("uninitialized-read", 7)


def test_values_that_leave_their_block_as_copies_are_silent(tmp_path):
    above = "typedef struct { int w[2]; } P; P pair(int x) { P p = {{x, 1}}; return p; }"
    body = "int* p; P q; { P t = pair(i); p = q.w; q = t; } d[i] = p[0] + pair(2).w[me & 1];"
    audit(tmp_path, write_case(tmp_path, body, above=above)).assert_all_matched(1)


def test_the_first_read_of_an_unset_value_that_matters_is_named(tmp_path):
    body = "__local float length; int steps = 0; while (steps < 9 && length >= 0.01f) ++steps;"
    case = write_case(tmp_path, body + "\nd[i] = i > 0 ? steps : as_int(length);")
    finding = audit(tmp_path, case).finding
    assert (finding["cause"], finding["lines"][0]) == ("uninitialized-read", 7)
