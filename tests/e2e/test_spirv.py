"""Programs that come as SPIR-V, with no source."""

import shutil
import subprocess

import pytest
from cli_tools import reproducer_of
from harness import ROOT, on_driver, run_bare, run_layered, with_intel_installed

APP = ["/usr/bin/python3", ROOT / "tests/apps/optional_features.py"]


def spirv_of(tmp_path, index="get_global_id(0)", source=None, flags=(), name="bump"):
    version = next(v for v in (15, 16) if shutil.which(f"llvm-spirv-{v}"))
    source = source or f"__kernel void bump(__global int* d) {{ d[{index}] ^= 0x41414141; }}"
    compiler = [f"clang-{version}", "-x", "cl", "--target=spir64", "-c", "-emit-llvm", "-O1"]
    bitcode = subprocess.check_output([*compiler, *flags, "-o", "-", "-"], input=source.encode())
    module = tmp_path / f"{name}.spv"
    subprocess.run([f"llvm-spirv-{version}", "-o", module], input=bitcode, check=True)
    return module


@pytest.mark.parametrize("bug", [None, ("AAAA", "AAAC")])
def test_spirv(tmp_path, bug):
    spirv = spirv_of(tmp_path)
    result = run_layered(tmp_path, [*APP, "spirv", spirv], with_intel_installed(tmp_path, bug))
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr


@pytest.mark.parametrize(("index", "causes"), [("", []), (" / 2", ["data-race"])])
def test_spirv_is_audited(tmp_path, index, causes):
    command = [*APP, "spirv", spirv_of(tmp_path, "get_global_id(0)" + index)]
    result = run_layered(tmp_path, command, with_intel_installed(tmp_path), mode="deep")
    assert [finding["cause"] for finding in result.findings] == causes
    assert result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0


def test_spirv_has_types(tmp_path):
    source = """__kernel void bump(__global float* d) {
      d[get_global_id(0)] = get_global_id(0) * 12.078431f;
    }"""
    command = [*APP, "spirv", spirv_of(tmp_path, source=source, flags=["-fno-discard-value-names"])]
    (buffer,) = run_layered(
        tmp_path, command, with_intel_installed(tmp_path, ("AAAA", "AAAC"))
    ).finding["buffers"]
    assert (buffer["name"], buffer["type"]) == ("d", "float")
    # The last bit of the constant is rounding, which words could not tell.
    run_layered(
        tmp_path, command, with_intel_installed(tmp_path / "again", ("AAAA", "BAAA"))
    ).assert_all_matched(1)


@pytest.mark.parametrize(("shift", "causes"), [(0, []), (1, ["out-of-bounds"])])
def test_specialisation_constants_are_applied(tmp_path, shift, causes):
    source = """int __attribute__((overloadable)) __spirv_SpecConstant(int id, int otherwise);
    __kernel void bump(__global int* d) { d[get_global_id(0) + __spirv_SpecConstant(7, 2)] = 5; }"""
    command = [*APP, "spirv", spirv_of(tmp_path, source=source), shift]
    result = run_layered(tmp_path, command, with_intel_installed(tmp_path), mode="deep")
    assert [finding["cause"] for finding in result.findings] == causes
    assert result.summary["diverged" if causes else "matched"] == 1


def test_spirv_gives_lines_where_it_has_them(tmp_path):
    source = "__kernel void bump(__global int* d) {\n\n d[get_global_id(0) + 1] = 1; }"
    command = [*APP, "spirv", spirv_of(tmp_path, source=source, flags=["-gline-tables-only"])]
    finding = run_layered(tmp_path, command, with_intel_installed(tmp_path), mode="deep").finding
    assert (finding["cause"], finding["lines"]) == ("out-of-bounds", [3])


@pytest.mark.parametrize("bug", [None, ("AAAA", "AAAC")])
def test_the_engine_is_the_independent_side_of_the_applications_own_driver(tmp_path, bug):
    result = run_layered(
        tmp_path, [*APP, "spirv", spirv_of(tmp_path)], on_driver(tmp_path, "intel", bug)
    )
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr
    assert "the engine, which does not, also ran 1 of its 1 launch" in result.stderr


@pytest.mark.parametrize("shift", [0, 1])
def test_what_dpcpp_writes_is_audited_with_the_users_lines(tmp_path, shift):
    text = (ROOT / "tests/apps/like_dpcpp.spvasm").read_text().replace("SHIFT", str(shift))
    module = tmp_path / "bump.spv"
    assembler = ["spirv-as", "--target-env", "spv1.4", "-o", module, "-"]
    subprocess.run(assembler, input=text.encode(), check=True)
    result = run_layered(
        tmp_path, [*APP, "spirv", module], with_intel_installed(tmp_path), mode="deep"
    )
    if shift == 0:
        result.assert_all_matched(1)
        assert result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0
    else:
        assert (result.finding["cause"], result.finding["lines"]) == ("out-of-bounds", [41])
        assert [place["file"] for place in result.finding["locations"]] == ["/project/app.cpp"]


@pytest.mark.parametrize(("shift", "causes"), [(0, []), (1, ["out-of-bounds"])])
def test_a_pointer_in_a_struct_that_is_copied_is_followed(tmp_path, shift, causes):
    source = f"""typedef struct {{ int count; __global int* data; }} Array;
    __kernel void bump(__global Array* array) {{
      Array own = *array;
      own.data[get_global_id(0) + {shift}] = own.count;
    }}"""
    module = spirv_of(tmp_path, source=source, flags=["-O0", "-cl-std=CL2.0"])
    command = [*APP, "spirv_with_pointer", module]
    result = run_layered(tmp_path, command, with_intel_installed(tmp_path), mode="deep")
    assert [finding["cause"] for finding in result.findings] == causes
    assert result.summary["diverged" if causes else "matched"] == 1, result.stderr


@pytest.mark.parametrize(("most", "causes"), [(7, []), (15, ["out-of-bounds"])])
def test_a_copy_of_a_variable_length_is_audited(tmp_path, most, causes):
    source = f"""__kernel void bump(__global int* d) {{
      __global char* own = (__global char*)d + get_global_id(0) * 4;
      const long zeros = 0;
      if (get_global_id(0) == 0) __builtin_memcpy(own, &zeros, {most} - (*own & 1));
    }}"""
    command = [*APP, "spirv", spirv_of(tmp_path, source=source)]
    result = run_layered(tmp_path, command, with_intel_installed(tmp_path), mode="deep")
    assert [finding["cause"] for finding in result.findings] == causes
    assert (
        causes or result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0
    )


@pytest.mark.parametrize("kind", ["float", "double", "half", "float4"])
def test_rounding_is_measured(tmp_path, kind):
    lane, sum_of = kind.rstrip("4"), "dot(z, z)" if kind == "float4" else "z"
    source = f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    __kernel void bump(__global float* d) {{
      {kind} z = ({lane})(get_global_id(0) + 1) / ({lane})300;
      for (int i = 0; i < 200; ++i) z = ({lane})3.8f * z * (1 - z) + ({lane})0.01f * sin(z);
      d[get_global_id(0)] = {sum_of};
    }}"""
    command = [*APP, "spirv", spirv_of(tmp_path, source=source)]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "intel"))
    result.assert_all_matched(1)
    assert result.summary["on_engine_too"] == 1


def test_a_fault_of_a_thousandth_is_told_from_rounding(tmp_path):
    source = """__kernel void bump(__global float* d) {
      d[get_global_id(0)] = sin(get_global_id(0) * 0.01f) * 12.078431f;
    }"""
    command = [*APP, "spirv", spirv_of(tmp_path, source=source)]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "intel", ("AAAA", "AqAA")))
    assert result.finding["buffers"][0]["differing"] > 0


@pytest.mark.parametrize("bug", [None, ("AAAA", "AAAC")])
def test_linked_modules(tmp_path, bug):
    kernel = """int changed(int x);
    __kernel void bump(__global int* d) { d[get_global_id(0)] = changed(d[get_global_id(0)]); }"""
    library = spirv_of(tmp_path, source="int changed(int x) { return x ^ 0x41414141; }", name="lib")
    command = [*APP, "linked_spirv", library, spirv_of(tmp_path, source=kernel)]
    env = with_intel_installed(tmp_path, bug)
    result = run_layered(tmp_path, command, env, mode="deep")
    assert result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0
    if not bug:
        return result.assert_all_matched(1)
    assert result.finding["cause"] == "miscompile"
    test = reproducer_of(tmp_path, result, env)
    assert run_bare(tmp_path, [test], env).status == 1
    assert run_bare(tmp_path, [test], on_driver(tmp_path, "intel")).status == 0
