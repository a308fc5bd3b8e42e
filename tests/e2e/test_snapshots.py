"""Only what changed comes off the device, within the limits, and nothing is missed for that."""

import re

import pytest
from harm_tools import AWKWARD, as_gpu, run_both
from harness import BUG, BUILD, on_driver, run_layered
from test_features import APP, CONTENDED

LARGE = BUILD / "tests/large_memory"
MIB = 1 << 20
# In one launch, one work-item writes one word that lies far from all that the kernel uses.
STRAY = ("/* stray */", "if (step == 21 && I == 9) all[(39 << 18) + 77] = 5;")
QUICKLY = {"diagnosis_time": "1ms"}


def device_for(kind, scratch, bug=None, **disguise):
    env = on_driver(scratch, "pocl", bug)
    return as_gpu(env, **disguise) if kind == "gpu" else env


def counted(result):
    """The bytes that were read in all, and the most that were on the device and pinned at once."""
    numbers = re.search(r"disguise: read (\d+) device (\d+) pinned (\d+)", result.stderr)
    return [int(number) for number in numbers.groups()]


@pytest.mark.sanitized
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_scattered_writes_to_a_large_buffer_match(tmp_path, kind):
    result = run_both(tmp_path, [LARGE, "scattered", 40, 40], device_for(kind, tmp_path))
    result.assert_all_matched(45)
    assert not result.of_type("note")
    if kind == "gpu":
        assert counted(result)[0] < 12 * 40 * MIB


@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_a_stray_write_far_from_the_rest_is_seen(tmp_path, kind):
    env = device_for(kind, tmp_path, STRAY)
    result = run_layered(tmp_path, [LARGE, "scattered", 40, 40], env, **QUICKLY)
    assert (result.summary["diverged"], result.summary["matched"]) == (1, 44), result.stderr
    (first,) = result.finding["buffers"][0]["first"]
    assert (first["index"], first["primary"], first["shadow"]) == ((39 << 18) + 77, 5, 0)


def test_a_write_that_only_the_shadow_makes_is_seen(tmp_path):
    env = device_for("cpu", tmp_path, ("all[from] = step;", "if (step != 22) all[from] = step;"))
    result = run_layered(tmp_path, [LARGE, "scattered", 40, 40], env, **QUICKLY)
    assert (result.summary["diverged"], result.summary["matched"]) == (1, 44), result.stderr
    assert result.finding["buffers"][0]["first"][0]["shadow"] == 22


def test_a_watch_on_writes_ends_with_its_buffer_and_stays_out_of_a_child(tmp_path):
    command = [LARGE, "outlives_a_buffer", 40, 2000]
    result = run_layered(tmp_path, command, device_for("cpu", tmp_path))
    result.assert_all_matched()
    assert result.stdout == "0 0\n"


def test_rounding_within_a_large_buffer_is_no_fault(tmp_path):
    run_layered(
        tmp_path, [LARGE, "rounded", 40, 4], on_driver(tmp_path, "rusticl")
    ).assert_all_matched(4)


@pytest.mark.sanitized
@pytest.mark.parametrize("pinned", [0, 12, 44])
def test_the_limits_on_pinned_and_device_memory_hold(tmp_path, pinned):
    """The device has room for two of these snapshots at first, and then for none."""
    for room in (41, 10):
        env = device_for("gpu", tmp_path, memory=2 * room * MIB)
        settings = {"pinned_limit": f"{pinned}M", "device_budget": "50%"}
        result = run_layered(tmp_path, [LARGE, "dense", 20, 16], env, **settings)
        result.assert_all_matched(16)
        _, on_device, most_pinned = counted(result)
        # The application has its own buffer, and our kernel has its test.
        assert on_device <= (20 + room + 1) * MIB
        assert pinned / 2 * MIB <= most_pinned <= pinned * MIB


def test_a_buffer_larger_than_the_pinned_limit_comes_whole_through_a_wider_window(tmp_path):
    env = device_for("gpu", tmp_path)
    result = run_layered(tmp_path, [LARGE, "dense", 130, 2], env, pinned_limit="100M")
    result.assert_all_matched(2)
    assert 50 * MIB <= counted(result)[2] <= 100 * MIB
    # The usual window brings only 8 MiB with each read.
    assert counted(result)[0] / int(re.search(r"in (\d+) reads", result.stderr)[1]) > 15 * MIB


@pytest.mark.parametrize(
    ("bug", "words"),
    [
        (("sum - bias", "sum - "), "could not be built"),
        (("me == 0", "me == 1"), "failed its test against the host"),
        (("= sum - bias", "= size > 1000000 ? page : sum - bias"), "gave a wrong answer"),
    ],
    ids=["build", "test", "later"],
)
def test_a_driver_that_gets_our_own_kernel_wrong_is_not_believed(tmp_path, bug, words):
    result = run_layered(tmp_path, [LARGE, "dense", 20, 16], device_for("gpu", tmp_path, bug))
    result.assert_all_matched(16)
    (note,) = result.of_type("note")
    assert words in note["text"]


@pytest.mark.parametrize(
    "scenario",
    [
        "image 2d UNORM_INT8",
        "host_no_access",
        "sub_buffers",
        "out_of_order",
        "late_user_event",
        "callback_launches",
    ],
)
def test_features_come_off_a_gpu(tmp_path, scenario):
    command = APP + scenario.split()
    settings = {"simulator": "off"} if scenario in CONTENDED else QUICKLY
    run_layered(tmp_path, command, device_for("gpu", tmp_path)).assert_all_matched()
    faulty = run_layered(tmp_path, command, device_for("gpu", tmp_path, BUG), **settings)
    assert faulty.summary["diverged"] == faulty.summary["launches"], faulty.stderr


@pytest.mark.sanitized
@pytest.mark.parametrize(
    "command",
    [[BUILD / "tests/random_calls", 1, 300], [AWKWARD, "exits_from_a_thread"]],
    ids=["random", "exit"],
)
def test_awkward_applications_on_a_gpu(tmp_path, command):
    summary = run_both(tmp_path, command, device_for("gpu", tmp_path)).summary
    assert summary["matched"] == summary["launches"] > 0


def test_launches_that_share_a_flush_run_though_the_application_never_waits(tmp_path):
    """rusticl starts nothing until its queue is flushed."""
    env = as_gpu(on_driver(tmp_path, "rusticl"))
    run_layered(tmp_path, [AWKWARD, "exits_with_work_queued"], env).assert_all_matched(51)


def test_launches_behind_a_user_event_are_bounded_by_bytes(tmp_path):
    command, env = [LARGE, "behind_a_user_event", 0, 6000], on_driver(tmp_path, "pocl")
    run_both(tmp_path, command, env).assert_all_matched(6000)
    summary = run_layered(tmp_path, command, env, memory_limit="4M").summary
    assert summary["matched"] > 500
    assert summary["skipped"]["memory-limit"] > 5000


@pytest.mark.sanitized
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_one_fault_in_a_long_stream_of_tiny_launches_is_found(tmp_path, kind):
    """By then they are replayed in batches, on a shadow with one thread."""
    env = device_for(kind, tmp_path, ("(1 + 0)", "(data[get_global_id(0)] == 7000 ? 2 : 1)"))
    result = run_layered(tmp_path, [BUILD / "tests/workload", "tiny", 64, 8000], env, **QUICKLY)
    assert (result.summary["diverged"], result.summary["matched"]) == (1, 8000), result.stderr
    assert result.finding["launch"] == 7000
