"""What only some drivers have: checked on one that has it, or skipped under its own reason."""

import shutil
import subprocess

import pytest
from harness import BUG, CLSHADOW, DRIVERS, ROOT, on_driver, run, run_bare, run_case, run_layered

APP = ["/usr/bin/python3", ROOT / "tests/apps/optional_features.py"]


def with_intel_installed(tmp_path, bug=None):
    """The application has Intel's runtime, and the checker finds a healthy one besides PoCL."""
    vendors = tmp_path / "prefix/etc/OpenCL/vendors"
    vendors.mkdir(parents=True)
    (vendors / "intel.icd").write_text(DRIVERS["intel"])
    return on_driver(tmp_path, "intel", bug) | {"CONDA_PREFIX": str(tmp_path / "prefix")}


@pytest.mark.parametrize(
    ("scenario", "driver", "reason"),
    [
        ("unreplayable assembly 1.2", "pocl", "inline-assembly"),
        ("unreplayable pointers 3.0", "pocl", "svm-pointers"),
        ("unreplayable variables 2.0", "intel", "program-variables"),
        ("unreplayable enqueue 2.0", "intel", "device-enqueue"),
        ("pipe", "intel", "pipe"),
        ("usm", "intel", "usm"),
    ],
)
def test_what_cannot_be_replayed_has_its_own_reason(tmp_path, scenario, driver, reason):
    command, env = APP + scenario.split(), on_driver(tmp_path, driver)
    result = run_layered(tmp_path, command, env)
    assert (result.status, result.stdout) == (0, run_bare(tmp_path, command, env).stdout)
    assert result.summary["skipped"] == {reason: 1}
    assert "no launch was checked" in result.stderr


@pytest.mark.parametrize("bug", [None, BUG])
@pytest.mark.parametrize("scenario", ["sub_groups", "group_sums", "half_sums", "large_groups"])
def test_another_cpu_driver_takes_what_pocl_cannot(tmp_path, scenario, bug):
    result = run_layered(tmp_path, [*APP, scenario], with_intel_installed(tmp_path, bug))
    assert result.summary["diverged" if bug else "matched"] == 1, result.stderr


def test_a_group_size_that_no_cpu_driver_takes(tmp_path):
    saved = run_layered(
        tmp_path, [*APP, "large_groups"], on_driver(tmp_path, "intel"), mode="capture"
    )
    command = [CLSHADOW, "replay", "--out", tmp_path, saved.out]
    replayed = run(command, on_driver(tmp_path, "pocl"), tmp_path)
    assert (replayed.status, replayed.summary["skipped"]) == (87, {"group-size": 1})


def test_half_arithmetic_may_round_otherwise(tmp_path):
    fused = ("sum * 0.93h + (sin(x + i) * x)", "fma(sin(x + i), x, sum * 0.93h)")
    env = with_intel_installed(tmp_path, fused)
    run_layered(tmp_path, [*APP, "half_sums"], env).assert_all_matched(1)
    rules = tmp_path / "strict.toml"
    rules.write_text("[[rule]]\nulp = 4")
    assert run_layered(
        tmp_path, [*APP, "half_sums"], env, config=rules, diagnosis_time="1ms"
    ).findings


def spirv_of(tmp_path, index="get_global_id(0)"):
    version = next(v for v in (15, 16) if shutil.which(f"llvm-spirv-{v}"))
    source = f"__kernel void bump(__global int* d) {{ d[{index}] ^= 0x41414141; }}".encode()
    compiler = [f"clang-{version}", "-x", "cl", "--target=spir64", "-c", "-emit-llvm", "-O1"]
    bitcode = subprocess.check_output([*compiler, "-o", "-", "-"], input=source)
    module = tmp_path / "bump.spv"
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


def test_denormals_on_a_device_that_keeps_them(tmp_path):
    run_case(tmp_path, "clean-denormal-weights", "intel").assert_all_matched(1)


@pytest.mark.parametrize("shadow", ["intel", "rusticl"])
def test_other_shadows_invent_no_race(tmp_path, shadow):
    settings = {"mode": "deep", "shadow": DRIVERS[shadow], "simulator": "off"}
    run_case(tmp_path, "clean-tiled-sgemm", "pocl", **settings).assert_all_matched(1)


def test_intel_as_the_shadow_finds_a_race(tmp_path):
    settings = {"mode": "deep", "shadow": DRIVERS["intel"], "simulator": "off"}
    assert (
        run_case(tmp_path, "data-race-scan-in-place", "pocl", **settings).finding["cause"]
        == "data-race"
    )
