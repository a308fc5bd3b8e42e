"""`clshadow replay`: captures made in one place are checked in another."""

import shutil
import subprocess
from pathlib import Path

import pytest
from cli_tools import CLEAN, MISCOMPILED, capture, capture_case, clshadow
from harness import CLSHADOW, ROOT, case_path, on_driver, planted_bug


@pytest.fixture(scope="module")
def miscompiled(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return capture_case(tmp_path_factory.mktemp("miscompiled"), MISCOMPILED)


@pytest.fixture(scope="module")
def healthy(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A results folder with five captures, made on a machine with no shadow."""
    scratch = tmp_path_factory.mktemp("healthy")
    env = on_driver(scratch, "rusticl") | {"CLSHADOW_SHADOW": "/absent.so"}
    return capture(scratch, [*CLEAN, "--repeat", 5], env)[0].parents[1]


def test_healthy_captures_match(tmp_path: Path, healthy: Path) -> None:
    again = healthy / "captures"
    clshadow(tmp_path, "replay", healthy, again, "--out", tmp_path / "out").assert_all_matched(5)


def test_lists_that_a_gpu_linked_in_its_own_order_match(tmp_path: Path) -> None:
    """No run on a CPU takes nodes in one order and links them in another."""
    lists = ROOT / "tests/data/fragment-lists-on-h100.clcap"
    clshadow(tmp_path, "replay", lists, "--out", tmp_path / "out").assert_all_matched(1)


def test_a_fault_is_found_without_its_driver(tmp_path: Path, miscompiled: Path) -> None:
    moved = shutil.copy(miscompiled, tmp_path / "sent by a user")
    result = clshadow(tmp_path, "replay", moved, "--out", tmp_path / "out")
    assert result.status == 86, result.stderr
    assert result.finding["buffers"][0]["name"] == "hashes"
    assert "rusticl" in result.finding["devices"]["primary"]


@pytest.mark.parametrize("device", ["rusticl", "pocl"])
def test_a_mended_driver_passes(tmp_path: Path, miscompiled: Path, device: str) -> None:
    words = ["replay", miscompiled, "--device", device, "--out", tmp_path / "out"]
    clshadow(tmp_path, *words).assert_all_matched(1)


def test_an_edited_kernel_avoids_the_bug(tmp_path: Path, miscompiled: Path) -> None:
    env = on_driver(tmp_path, "rusticl", planted_bug(MISCOMPILED))
    edited = tmp_path / "edited.cl"
    words = ["replay", miscompiled, "--source", edited, "--diagnosis-time", "1s"]
    source = case_path(MISCOMPILED).read_text()
    for text, status in [
        (source, 86),
        (source.replace("rotate(h, 11u)", "(h << 11 | h >> 21)"), 0),
        (source + "nonsense", 2),
    ]:
        edited.write_text(text)
        result = clshadow(tmp_path, *words, env=env)
        assert result.status == status, result.stderr


def test_shards_cover_each_capture_once(tmp_path: Path, healthy: Path) -> None:
    job = [CLSHADOW, "replay", "--shard", "{}/2", "--out", tmp_path / "shard-{}", healthy]
    env = on_driver(tmp_path, "pocl")
    subprocess.run(["parallel", "--will-cite", "-q", *job, ":::", "1", "2"], env=env, check=True)
    assert "3 launches" in clshadow(tmp_path, "report", tmp_path / "shard-1").stdout
    merged = clshadow(tmp_path, "report", *tmp_path.glob("shard-*"))
    assert "5 launches, 5 matched" in merged.stdout


def test_a_damaged_capture_is_2_and_the_rest_are_checked(tmp_path: Path, healthy: Path) -> None:
    cut = tmp_path / "cut.clcap"
    cut.write_bytes(next(healthy.glob("captures/*")).read_bytes()[:-9])
    result = clshadow(tmp_path, "replay", cut, healthy, "--out", tmp_path / "out")
    assert result.status == 2
    assert f"{cut}: its checksum is wrong" in result.stderr
    assert (result.summary["matched"], result.summary["skipped"]) == (5, {"bad-capture": 1})
    assert 'errors="1"' in clshadow(tmp_path, "report", result.out, "--format=junit").stdout


@pytest.mark.parametrize(
    ("flag", "status"),
    [
        ("--shard=3/2", 2),
        ("--shard=1/0", 2),
        ("--device=/absent.so", 2),
        ("--source=/absent.cl", 2),
        ("--capture-size-limit=16", 2),
        ("--kernels=other", 87),
        ("--shard=6/6", 87),
    ],
)
def test_other_statuses(tmp_path: Path, healthy: Path, flag: str, status: int) -> None:
    assert clshadow(tmp_path, "replay", healthy, flag).status == status
