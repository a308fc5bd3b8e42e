"""What release 0.1 wrote still opens. Never make the files in tests/data/release-0.1 again."""

import json
from pathlib import Path

from cli_tools import clshadow
from harness import BUG, ROOT, on_driver, read_records

RELEASE = ROOT / "tests/data/release-0.1"
RESULTS = RELEASE / "results"


def test_its_results_are_reported(tmp_path: Path) -> None:
    result = clshadow(tmp_path, "report", RESULTS)
    assert (result.status, result.stderr) == (0, "")
    for text in (
        "miscompile in kernel `tile`",
        "out[0]: primary 23, shadow 22",
        "first differs at line 10, visit 1, in row[0]",
        "2 launches, 0 matched, 2 diverged",
    ):
        assert text in result.stdout
    (sarif,) = json.loads(clshadow(tmp_path, "report", RESULTS, "--format=sarif").stdout)["runs"]
    assert [found["occurrenceCount"] for found in sarif["results"]] == [2]


def test_its_capture_gives_a_finding_with_the_same_fields(tmp_path: Path) -> None:
    env = on_driver(tmp_path, "rusticl", BUG)
    result = clshadow(tmp_path, "replay", RESULTS, "--out", tmp_path / "out", env=env)
    finding, summary = read_records(RESULTS)
    assert result.status == 86, result.stderr
    for key in ("kernel", "cause", "range", "buffers"):
        assert result.finding[key] == finding[key]
    assert set(finding) <= set(result.finding)
    assert set(summary) <= set(result.summary)


def test_its_capture_matches_on_a_healthy_device(tmp_path: Path) -> None:
    words = ["replay", RESULTS, "--device", "pocl", "--out", tmp_path / "out"]
    clshadow(tmp_path, *words).assert_all_matched(1)


def test_its_settings_file_is_taken_whole(tmp_path: Path) -> None:
    """The file sets each of that release's 22 keys, and has three rules and a suppression."""
    result = clshadow(tmp_path, "settings", "--config", RELEASE / "settings.toml")
    assert (result.status, result.stderr) == (0, "")
    assert result.stdout.count("settings.toml:") == 22 + 3 + 1
