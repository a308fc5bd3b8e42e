"""`clshadow report`: merging, and each format as its readers see it."""

import base64
import html
import io
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pytest
from cli_tools import clshadow, clshadow_run, write_results
from harness import ROOT, RUNCASE, Record, case_path, on_driver, run_bare
from PIL import Image
from test_reproduce import EVERY_ARGUMENT

AWKWARD = "</td></pre><b id='x'>&amp;\"]]>{0}\x1b[2J\x00\uffff"
HEALTHY = {"type": "summary", "launches": 2, "matched": 2, "kernels": {"fine": 2}}
# Appended to a copy of the page: leaves what the browser laid out in the title.
MEASURE = """<script>onload = () => {
const seen = s => [...document.querySelectorAll(s)].filter(e => e.getBoundingClientRect().width);
document.title = JSON.stringify({
  groups: seen('.groups rect').length, wrongGroups: seen('.groups .wrong').length,
  wrongCells: seen('.buffer .wrong').length, window: seen('.window .marked').length,
  lines: seen('.source .marked .number').map(e => +e.textContent),
  kernels: seen('h2 code').map(e => e.textContent), bold: seen('b').length,
  pictures: seen('.pictures img').map(e => [e.naturalWidth, e.offsetTop]),
  overflows: document.documentElement.scrollWidth > innerWidth,
  red: parseInt(getComputedStyle(document.body).backgroundColor.slice(4))});
};</script>"""


@pytest.fixture(scope="module")
def race(tmp_path_factory: pytest.TempPathFactory) -> list[Record]:
    """The finding and the summary of a real run."""
    scratch = tmp_path_factory.mktemp("race")
    command = [RUNCASE, case_path("data-race-scan-in-place")]
    result = clshadow_run(scratch, *command, env=on_driver(scratch, "rusticl"))
    return [result.finding, result.summary]


def report(scratch: Path, form: str, *folders: str) -> str:
    paths = [scratch / folder for folder in folders or ["results"]]
    result = clshadow(
        scratch, "report", *paths, "--format", form, "-o", scratch / "report", "--project", ROOT
    )
    assert (result.status, result.stdout) == (0, ""), result.stderr
    return (scratch / "report").read_text(encoding="utf-8")


def in_browser(scratch: Path, page: str, *flags: str) -> Any:
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("Chromium is not installed")
    copy = scratch / "page.html"
    copy.write_text(page.replace("default-src 'none'", "script-src 'unsafe-inline'") + MEASURE)
    options = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"]
    command = ["chromium", *options, f"--user-data-dir={scratch}/profile", *flags]
    dump = run_bare(scratch, [*command, "--dump-dom", copy.as_uri()], on_driver(scratch, "pocl"))
    return json.loads(html.unescape(re.findall("<title>(.*?)</title>", dump.stdout)[0]))


def test_one_fault_in_two_places_is_one_finding(tmp_path: Path, race: list[Record]) -> None:
    write_results(tmp_path / "a/1.jsonl", *race)
    write_results(tmp_path / "b/1.jsonl", *race)
    write_results(tmp_path / "b/2.jsonl", race[0] | {"lines": [99]}, race[1])
    text = report(tmp_path, "text", "a", "b", "a")
    assert "3 launches, 0 matched, 3 diverged" in text
    assert "seen in 2 launches of 2 processes" in text
    results = json.loads(report(tmp_path, "sarif", "a", "b"))["runs"][0]["results"]
    assert [result["occurrenceCount"] for result in results] == [2, 1]


def test_a_healthy_run_passes_in_every_format(tmp_path: Path) -> None:
    write_results(tmp_path / "results/1.jsonl", HEALTHY)
    assert "0 findings" in report(tmp_path, "text")
    assert 'class="good">0 findings' in report(tmp_path, "html")
    suites = ElementTree.fromstring(report(tmp_path, "junit"))
    assert [suites.get(count) for count in ("tests", "failures", "errors")] == ["1", "0", "0"]
    (sarif,) = json.loads(report(tmp_path, "sarif"))["runs"]
    assert sarif["results"] == []
    assert sarif["invocations"][0]["executionSuccessful"]


def test_junit_and_sarif_place_the_finding(tmp_path: Path, race: list[Record]) -> None:
    write_results(tmp_path / "results/1.jsonl", *race)
    write_results(tmp_path / "results/2.jsonl", HEALTHY)
    cases = ElementTree.fromstring(report(tmp_path, "junit")).iter("testcase")
    outcomes = {case.get("name"): [child.tag for child in case] for case in cases}
    assert outcomes == {"running_totals": ["failure"], "fine": []}
    (sarif,) = json.loads(report(tmp_path, "sarif"))["runs"]
    (result,) = sarif["results"]
    rule = sarif["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == result["ruleId"] == "data-race"
    region = result["locations"][0]["physicalLocation"]["region"]
    assert region["startLine"] == race[0]["lines"][0]
    assert "sums[t]" in region["snippet"]["text"]


def test_a_file_that_was_cut_off(tmp_path: Path, race: list[Record]) -> None:
    file = tmp_path / "results/1.jsonl"
    write_results(file, *race)
    file.write_bytes(file.read_bytes()[:-40])
    text = report(tmp_path, "text")
    assert "data-race in kernel `running_totals`" in text
    assert "has no summary" in text
    assert ElementTree.fromstring(report(tmp_path, "junit")).get("errors") == "1"


def test_the_page_in_a_browser(tmp_path: Path, race: list[Record]) -> None:
    write_results(tmp_path / "results/1.jsonl", *race)
    page = report(tmp_path, "html")
    assert not re.search(r"<script|<link|src=|url\(|href=\"[^#]", page)
    seen = in_browser(tmp_path, page, "--window-size=500,800")
    finding = race[0]
    assert seen["groups"] == finding["work_groups"]["total"]
    assert seen["wrongGroups"] == len(finding["work_groups"]["ids"]) > 0
    assert seen["wrongCells"] == sum(count > 0 for count in finding["buffers"][0]["map"]) > 0
    assert seen["window"] > 0
    assert seen["lines"] == sorted(finding["lines"])
    assert not seen["overflows"]
    assert seen["red"] > 200


def test_a_wrong_image_is_placed_and_shown(tmp_path: Path) -> None:
    env = on_driver(tmp_path, "pocl", ("pixel * by", "at.y == 5 && at.x > 9 ? pixel : pixel * by"))
    finding = clshadow_run(tmp_path, "--", *EVERY_ARGUMENT, env=env).finding
    assert finding["work_groups"]["ids"] == [[1, 5, 0]]
    assert "write_imagef" in finding["locations"][0]["text"]
    png = base64.b64decode(finding["buffers"][0]["pictures"]["difference"])
    red = [i for i, pixel in enumerate(Image.open(io.BytesIO(png)).getdata()) if pixel[0] == 255]
    assert red == list(range(5 * 16 + 10, 6 * 16))
    seen = in_browser(tmp_path, report(tmp_path, "html", "out"), "--window-size=500,800")
    assert seen["pictures"] == [[16, seen["pictures"][0][1]]] * 3
    assert not seen["overflows"]


def test_names_and_source_stay_text(tmp_path: Path, race: list[Record]) -> None:
    finding = race[0] | {key: AWKWARD for key in ("kernel", "headline", "options", "fix")}
    finding |= {"excerpt": [{"line": finding["lines"][0], "text": AWKWARD}], "evidence": [AWKWARD]}
    folder = "not-utf8-\udcff"
    write_results(tmp_path / folder / "1.jsonl", finding, race[1])
    shown = AWKWARD.replace("\x1b", "\\x1b").replace("\x00", "\\x00")
    shown = shown.replace("\uffff", "\ufffd" * 3)

    assert shown in report(tmp_path, "text", folder)
    suites = ElementTree.fromstring(report(tmp_path, "junit", folder))
    assert next(suites.iter("testcase")).get("name") == shown
    (result,) = json.loads(report(tmp_path, "sarif", folder))["runs"][0]["results"]
    assert result["locations"][0]["logicalLocations"][0]["name"] == shown
    page = report(tmp_path, "html", folder)
    seen = in_browser(tmp_path, page, "--blink-settings=preferredColorScheme=0")
    assert (seen["kernels"], seen["bold"]) == ([shown], 0)
    assert seen["red"] < 50, "the dark scheme"


def test_wrong_calls(tmp_path: Path) -> None:
    assert clshadow(tmp_path, "report", tmp_path / "absent").status == 2
    assert clshadow(tmp_path, "report", tmp_path).status == 2
    write_results(tmp_path / "1.jsonl", HEALTHY)
    assert clshadow(tmp_path, "report", tmp_path).status == 0
    assert clshadow(tmp_path, "report", tmp_path, "--format", "pdf").status == 2
    assert clshadow(tmp_path, "report", tmp_path, "-o", "/dev/null/report").status == 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (json.dumps({"schema": 1} | HEALTHY | {"matched": 500}), "do not add up"),
        ('{"schema": 1, "type": "finding", "lines": ' + "[" * 10**5 + "]" * 10**5 + "}", "nested"),
    ],
    ids=["counts", "nesting"],
)
def test_a_damaged_record_is_not_believed(tmp_path: Path, line: str, cause: str) -> None:
    write_results(tmp_path / "results/1.jsonl", HEALTHY)
    (tmp_path / "results/2.jsonl").write_text(line + "\n")
    assert cause in report(tmp_path, "text")
    assert ElementTree.fromstring(report(tmp_path, "junit")).get("errors") == "1"


@pytest.mark.parametrize(
    ("size", "message"),
    [(64 << 30, "limit of 256 MiB"), (17 << 20, "2.jsonl:1: the line is longer")],
)
def test_a_file_past_a_limit_is_refused(tmp_path: Path, size: int, message: str) -> None:
    write_results(tmp_path / "1.jsonl", HEALTHY)
    (tmp_path / "2.jsonl").touch()
    os.truncate(tmp_path / "2.jsonl", size)
    result = clshadow(tmp_path, "report", tmp_path)
    (tmp_path / "2.jsonl").unlink()
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_some_other_file_is_not_read_to_its_end(tmp_path: Path) -> None:
    write_results(tmp_path / "results/1.jsonl", HEALTHY)
    (tmp_path / "results/2.jsonl").write_text("x\n" * 10**6)
    assert "2.jsonl:100: 100 lines were damaged" in report(tmp_path, "text")


def test_many_processes_and_kernels_in_one_file_are_read(tmp_path: Path) -> None:
    wide = HEALTHY | {"kernels": {f"k{i}": 0 for i in range(50_000)}}
    write_results(tmp_path / "results/1.jsonl", wide, *[HEALTHY] * 4999)
    text = report(tmp_path, "text")
    assert "10000 launches, 10000 matched" in text
    assert "incomplete" not in text


def test_a_divergence_whose_finding_is_gone_does_not_pass(tmp_path: Path) -> None:
    write_results(tmp_path / "results/1.jsonl", HEALTHY | {"matched": 1, "diverged": 1})
    assert ElementTree.fromstring(report(tmp_path, "junit")).get("errors") == "1"


def test_a_device_whose_name_is_part_of_anothers_is_listed(tmp_path: Path) -> None:
    names = ("GPU 100", "GPU 10", "GPU 100")
    summaries = [HEALTHY | {"devices": {"primary": name}} for name in names]
    write_results(tmp_path / "results/1.jsonl", *summaries)
    assert "GPU 100; GPU 10\n" in report(tmp_path, "text")


def test_printed_lines_are_shown_side_by_side(tmp_path: Path, race: list[Record]) -> None:
    printed = [{"primary": "sum <3>", "shadow": "sum <4>"}, {"primary": "", "shadow": "done"}]
    write_results(tmp_path / "results/1.jsonl", race[0] | {"printed": printed}, race[1])
    write_results(tmp_path / "silent/1.jsonl", *race)
    text = report(tmp_path, "text")
    assert re.search(r"printed +primary: sum <3>\n +shadow: +sum <4>\n +primary: \(no such", text)
    assert "<td>sum &lt;3&gt;</td><td>sum &lt;4&gt;</td>" in report(tmp_path, "html")
    assert "printed" not in race[0]
    assert "printed" not in report(tmp_path, "text", "silent").replace(str(tmp_path), "")


def test_a_shard_that_left_nothing_is_an_error(tmp_path: Path) -> None:
    write_results(tmp_path / "a/1.jsonl", HEALTHY)
    (tmp_path / "b").mkdir()
    assert ElementTree.fromstring(report(tmp_path, "junit", "a", "b")).get("errors") == "1"


def test_miscompiles_at_different_lines_stay_apart(tmp_path: Path, race: list[Record]) -> None:
    for line in (3, 4):
        finding = race[0] | {"cause": "miscompile", "lines": [line]}
        write_results(tmp_path / f"results/{line}.jsonl", finding, race[1])
    assert "2 findings" in report(tmp_path, "text")
