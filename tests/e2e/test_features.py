"""Each feature twice: a healthy run is silent and unchanged, and a planted fault is found."""

import sys

import pytest
from cli_tools import clshadow_run
from harness import BUG, ROOT, on_driver, run_bare, run_layered

APP = [sys.executable, ROOT / "tests/apps/features.py"]

# The scenario and the driver that has the feature.
FEATURES = [
    ("includes", "rusticl"),
    ("includes relative", "pocl"),
    ("includes quoted", "intel"),
    ("header_order", "rusticl"),
    ("several_strings", "rusticl"),
    ("compile_and_link", "rusticl"),
    ("rebuild", "rusticl"),
    ("all_kernels", "rusticl"),
    ("clone", "pocl"),
    ("language_version", "rusticl"),
    ("language_version", "pocl"),
    ("extension_test", "rusticl"),
    ("image 1d UNSIGNED_INT8", "rusticl"),
    ("image 2d UNORM_INT8", "rusticl"),
    ("image 3d FLOAT", "pocl"),
    ("image 1d_array UNSIGNED_INT8", "pocl"),
    ("image 2d_array UNSIGNED_INT8", "pocl"),
    ("image_over_a_buffer", "pocl"),
    ("linear_filter", "rusticl"),
    ("sub_buffers", "rusticl"),
    ("overlapping", "pocl"),
    ("aliased", "rusticl"),
    ("null_constant_and_struct", "rusticl"),
    ("arguments_set_again", "rusticl"),
    ("host_pointer", "rusticl"),
    ("host_no_access", "rusticl"),
    ("svm", "pocl"),
    ("svm", "intel"),
    ("released_in_flight", "pocl"),
    ("written_between_launches", "rusticl"),
    ("global_offset", "rusticl"),
    ("driver_chooses_local_size", "rusticl"),
    ("contexts_and_threads", "pocl"),
    ("two_queues", "rusticl"),
    ("out_of_order", "pocl"),
    ("late_user_event", "rusticl"),
    ("event_queries", "pocl"),
    ("callback_launches", "pocl"),
]
# Others may write to this memory, so a difference counts only once the driver has repeated it.
CONTENDED = {"host_pointer", "svm", "two_queues", "out_of_order"}


@pytest.mark.parametrize(("scenario", "driver"), FEATURES)
def test_healthy_run_is_silent_and_unchanged(tmp_path, scenario, driver):
    command, env = APP + scenario.split(), on_driver(tmp_path, driver)
    layered = run_layered(tmp_path, command, env)
    layered.assert_all_matched()
    assert not layered.of_type("note")
    assert layered.stdout == run_bare(tmp_path, command, env).stdout


@pytest.mark.parametrize(("scenario", "driver"), FEATURES)
def test_planted_fault_is_found(tmp_path, scenario, driver):
    settings = {"simulator": "off"} if scenario in CONTENDED else {"diagnosis_time": "1ms"}
    env = on_driver(tmp_path, driver, BUG)
    result = run_layered(tmp_path, APP + scenario.split(), env, **settings)
    assert result.status == 0
    assert result.summary["diverged"] == result.summary["launches"] > 0, result.stderr
    assert all(finding["buffers"][0]["differing"] > 0 for finding in result.findings)


@pytest.mark.parametrize(
    ("version", "matched"), [("300", 2), ("120", 2), ("200", 0)], ids=["newest", "usual", "wrong"]
)
def test_a_driver_may_default_to_either_language_version(tmp_path, version, matched):
    env = on_driver(tmp_path, "rusticl", ("__OPENCL_C_VERSION__", version))
    result = run_layered(tmp_path, [*APP, "language_version"], env, diagnosis_time="1ms")
    assert (result.summary["matched"], result.summary["diverged"]) == (matched, 2 - matched)
    assert not result.of_type("note")


def test_pixels_are_reported_by_coordinate_and_channel(tmp_path):
    env = on_driver(tmp_path, "rusticl", ("(1 + 0)", "(1 + (x == 5 && y == 3))"))
    result = run_layered(tmp_path, [*APP, "image"], env, diagnosis_time="1ms")
    (picture,) = result.finding["buffers"]
    assert (picture["name"], picture["type"], picture["differing"]) == (
        "out",
        "RGBA UNSIGNED_INT8",
        1,
    )
    assert picture["first"][0] == {"index": 53, "path": "out(5, 3).r", "primary": 14, "shadow": 13}


def test_a_write_from_another_queue_is_no_finding(tmp_path):
    result = run_layered(
        tmp_path, [*APP, "concurrent_writer"], on_driver(tmp_path, "pocl"), simulator="off"
    )
    assert not result.findings, result.stderr
    assert result.summary["matched"] + result.summary["inconclusive"] == 10
    assert set(result.summary["inconclusive_reasons"]) <= {"concurrent-write"}


def test_a_launch_behind_a_failed_event_changes_nothing(tmp_path):
    command, env = [*APP, "failed_user_event"], on_driver(tmp_path, "rusticl")
    layered, bare = run_layered(tmp_path, command, env), run_bare(tmp_path, command, env)
    assert (layered.status, layered.stdout) == (bare.status, bare.stdout)
    assert not layered.findings
    assert (layered.summary["matched"], layered.summary["skipped"]) == (1, {"cancelled": 1})


@pytest.mark.parametrize("bug", [None, BUG])
def test_two_devices_in_one_context(tmp_path, bug):
    env = on_driver(tmp_path, "pocl", bug) | {"POCL_DEVICES": "basic pthread"}
    result = run_layered(tmp_path, [*APP, "two_devices"], env, simulator="off")
    assert result.stdout.startswith("2\n")
    assert result.summary["diverged" if bug else "matched"] == 2, result.stderr
    assert result.summary["devices"]["primary"].count("Portable") == 2


@pytest.mark.parametrize("bug", [None, BUG])
def test_a_child_process_is_checked_too(tmp_path, bug):
    env = on_driver(tmp_path, "rusticl", bug)
    result = run_layered(tmp_path, [*APP, "child_process"], env, diagnosis_time="1ms")
    counts = [(summary["matched"], summary["diverged"]) for summary in result.of_type("summary")]
    assert counts == [(0, 1) if bug else (1, 0)] * 2


def test_profiling_times_are_the_kernels_own(tmp_path):
    result = run_layered(tmp_path, [*APP, "profiling_times"], on_driver(tmp_path, "pocl"))
    result.assert_all_matched(10)
    assert result.stdout == "longer\n"


class TestBinaries:
    @pytest.fixture
    def binary(self, tmp_path):
        return tmp_path / "kernel.bin"

    def environment(self, tmp_path, bug=None):
        return on_driver(tmp_path, "rusticl", bug) | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def test_source_is_remembered_across_runs(self, tmp_path, binary):
        env = self.environment(tmp_path)
        run_layered(tmp_path, [*APP, "save_binary", binary], env)
        run_layered(tmp_path, [*APP, "load_binary", binary], env).assert_all_matched(1)
        (entry,) = (tmp_path / "cache/clshadow/sources-2").iterdir()
        assert entry.stat().st_mode & 0o077 == entry.parent.stat().st_mode & 0o077 == 0

        entry.write_bytes(entry.read_bytes().replace(b"+=", b"-="))
        damaged = run_layered(tmp_path, [*APP, "load_binary", binary], env)
        assert damaged.summary["skipped"] == {"no-source": 1}

    def test_a_miscompiled_binary_is_found(self, tmp_path, binary):
        env = self.environment(tmp_path, BUG)
        run_layered(tmp_path, [*APP, "save_binary", binary], env)
        result = run_layered(tmp_path, [*APP, "load_binary", binary], env, diagnosis_time="1ms")
        assert result.finding["kernel"] == "bump"

    def test_an_unknown_binary_is_skipped_or_refused(self, tmp_path, binary):
        env = self.environment(tmp_path)
        run_layered(tmp_path, [*APP, "save_binary", binary], env, source_store_limit=0)
        skipped = run_layered(tmp_path, [*APP, "load_binary", binary], env)
        assert skipped.summary["skipped"] == {"no-source": 1}
        assert "clear the application's kernel cache once" in skipped.stderr

        refused = run_layered(
            tmp_path, [*APP, "load_binary", binary], env, unknown_binaries="refuse"
        )
        refused.assert_all_matched(1)
        assert "rebuilding from source" in refused.stdout

    def test_a_warm_cache_misses_once(self, tmp_path):
        env, cache = self.environment(tmp_path), tmp_path / "cache/pyopencl"
        command = [*APP, "cached_binary", cache]
        assert run_bare(tmp_path, command, env).stdout.startswith("missed")
        assert run_layered(tmp_path, command, env).summary["skipped"] == {"no-source": 1}
        for run_number, start in enumerate(["missed", "hit"]):
            result = clshadow_run(tmp_path / "cache" / str(run_number), "--", *command, env=env)
            result.assert_all_matched(1)
            assert result.stdout.startswith(start)
        assert run_bare(tmp_path, command, env).stdout.startswith("hit")
