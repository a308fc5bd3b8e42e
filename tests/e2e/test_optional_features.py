"""What only some drivers have: checked on one that has it, or skipped under its own reason."""

import pytest
from cli_tools import reproducer_of
from harness import (
    BUG,
    BUILD,
    CLSHADOW,
    DRIVERS,
    LONG,
    ROOT,
    on_driver,
    run,
    run_bare,
    run_case,
    run_layered,
    with_intel_installed,
)

APP = ["/usr/bin/python3", ROOT / "tests/apps/optional_features.py"]


@pytest.mark.parametrize(
    ("scenario", "driver", "reason"),
    [
        ("unreplayable assembly 1.2", "pocl", "inline-assembly"),
        ("unreplayable pointers 3.0", "pocl", "svm-pointers"),
        ("unreplayable variables 2.0", "intel", "program-variables"),
        ("unreplayable enqueue 2.0", "intel", "device-enqueue"),
        ("pipe", "intel", "pipe"),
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


def test_program_variables_keep_their_values(tmp_path):
    command, env = [*APP, "variables"], with_intel_installed(tmp_path)
    result = run_layered(tmp_path, command, env, mode="deep")
    result.assert_all_matched(4)
    assert result.stdout == run_bare(tmp_path, command, env).stdout
    assert result.summary["audited_groups_covered"] == result.summary["audited_groups"] > 0


def test_a_miscompile_beside_program_variables_has_a_reproducer(tmp_path):
    faulty = with_intel_installed(tmp_path, BUG)
    result = run_layered(tmp_path, [*APP, "variables"], faulty)
    assert (result.finding["kernel"], result.finding["cause"]) == ("recall", "miscompile")
    test = reproducer_of(tmp_path, result, faulty)
    assert run_bare(tmp_path, [test], faulty).status == 1
    assert run_bare(tmp_path, [test], on_driver(tmp_path, "intel")).status == 0


@pytest.mark.parametrize(("queues", "launches", "lost"), [("2", "0-", 1), ("1", "0,2-", 2)])
def test_program_variables_are_not_guessed(tmp_path, queues, launches, lost):
    result = run_layered(
        tmp_path, [*APP, "variables", queues], with_intel_installed(tmp_path), launches=launches
    )
    assert (result.findings, result.summary["skipped"]["program-variables"]) == ([], lost)


@pytest.mark.sanitized
@pytest.mark.parametrize("driver", ["pocl", "pocl7"] if LONG else ["pocl"])
def test_command_buffers(tmp_path, driver):
    command, env = [BUILD / "tests/command_buffer"], on_driver(tmp_path, driver)
    # PoCL 3.1 wrongly takes the arguments that a kernel has when the buffer is run.
    if driver != "pocl":
        command.append("changes-an-argument")
    healthy = run_layered(tmp_path, command, env)
    healthy.assert_all_matched(9)
    assert healthy.stdout == run_bare(tmp_path, command, env).stdout
    sampled = run_layered(tmp_path, command, env, mode="field")
    assert sampled.summary["skipped"]["command-buffer"] == 6


def test_a_run_of_a_command_buffer_may_overtake_another(tmp_path):
    command = [BUILD / "tests/command_buffer", "overtakes"]
    run_layered(tmp_path, command, on_driver(tmp_path, "pocl")).assert_all_matched(2)


def test_command_buffers_share_the_devices_budget(tmp_path):
    command = [BUILD / "tests/command_buffer", "makes-several"]
    summary = run_layered(
        tmp_path, command, on_driver(tmp_path, "pocl"), device_budget="0.1%"
    ).summary
    assert (summary["matched"], summary["skipped"]) == (1, {"snapshot-failed": 2})


def test_a_fault_in_a_command_buffer_is_found(tmp_path):
    env = on_driver(tmp_path, "pocl", BUG)
    faulty = run_layered(tmp_path, [BUILD / "tests/command_buffer"], env)
    assert (faulty.finding["cause"], faulty.finding["launch"]) == ("miscompile", 0)
    assert (faulty.summary["diverged"], faulty.summary["matched"]) == (6, 3)


def test_a_shadow_that_leaves_dispatch_to_the_loader(tmp_path):
    env = on_driver(tmp_path, "rusticl", BUG) | {"ICD2_DRIVER": DRIVERS["pocl"]}
    command = [BUILD / "tests/runcase", ROOT / "tests/cases/clean-same-value-flag.cl"]
    run_layered(
        tmp_path, command, env, shadow=BUILD / "tests/libicd2_driver.so"
    ).assert_all_matched(1)
