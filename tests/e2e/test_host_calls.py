"""Faults in the host's calls: each is found at its own lines, and its mended form is silent."""

import json
import re
import subprocess
import tempfile
from pathlib import Path

import pytest
from harness import BUILD, CLSHADOW, ROOT, adds_up, on_driver, run, run_bare, run_layered

APPLICATION = BUILD / "tests/host_calls"
SOURCES = ROOT / "tests/apps/host_calls"
# rusticl has no out-of-order queues or command buffers, and refuses launches that ask too much.
ONLY_ON_POCL = {"queue_is_out_of_order", "large_tile", "large_groups", "large_table"}


def read_marks():
    """By scenario: the causes that it marks, each with the places of its statements."""
    marks = {}
    for source in sorted(SOURCES.glob("*.cpp")):
        statement = set()
        for number, line in enumerate(source.read_text().splitlines(), 1):
            statement.add((source.name, number))
            if start := re.match(r"void (\w+)\(const Scene& s\)", line):
                causes = marks[start[1]] = {}
            elif mark := re.search(r"// FAULT (\S+)$", line):
                causes.setdefault(mark[1], []).append(statement)
            if re.search(r"[;{}]( +//.*)?$", line):
                statement = set()
    return marks


MARKS = read_marks()


def scenarios_for(driver):
    lacking = ONLY_ON_POCL | {name for name in MARKS if name.startswith("recorded_")}
    return [name for name in MARKS if driver == "pocl" or name not in lacking]


def run_scenarios(scratch, form, names, driver="pocl", program=APPLICATION, env=None, **settings):
    out = Path(tempfile.mkdtemp(dir=scratch))
    variables = {f"CLSHADOW_{key.upper()}": str(value) for key, value in settings.items()}
    # New blocks then hold zeros, so an unwritten index cannot crash the application.
    variables["MALLOC_PERTURB_"] = "255"
    command = [CLSHADOW, "run", "--out", out, "--", program, form, *names]
    result = run(command, on_driver(scratch, driver) | variables | (env or {}), out)
    assert adds_up(result.summary), result.stderr
    return result


def reports(result):
    return result.findings + result.of_type("warning")


def frames(report):
    return [frame for call in report["calls"] for frame in call["stack"]]


def by_scenario(result):
    found = {}
    for report in reports(result):
        words = re.findall(r"\w+", " ".join(frame.get("function", "") for frame in frames(report)))
        found.setdefault(next(word for word in words if word in MARKS), []).append(report)
    return found


def assert_found_as_marked(result, names):
    found = by_scenario(result)
    causes = {name: [report["cause"] for report in some] for name, some in found.items()}
    assert causes == {name: list(MARKS[name]) for name in names if MARKS[name]}, result.stderr
    for name, (report,) in found.items():
        places = {(Path(f.get("file", "")).name, f.get("line")) for f in frames(report)}
        assert all(statement & places for statement in MARKS[name][report["cause"]]), name


@pytest.mark.parametrize("driver", ["pocl", "rusticl"])
def test_each_fault_is_found_at_its_lines(tmp_path, driver):
    result = run_scenarios(tmp_path, "faulty", scenarios_for(driver), driver)
    assert result.status == 86, result.stderr
    assert_found_as_marked(result, scenarios_for(driver))
    found = {name: some[0] for name, some in by_scenario(result).items()}
    for name, words in {
        "halves_overlap": "writes bytes 2048-2063 of buffer",
        "scatters_meet": "writes bytes 2044-2047 of buffer",
        "image_filled_while_read": "pixels from (0, 15) to (31, 15) of image",
        "columns_overlap": "bytes 60-63, 188-191",
        "launch_while_mapped": "writes bytes 2048-2051 of buffer",
        "past_a_heap_block": "bytes 8-4103 of a heap block, which has only 4096 bytes",
        "past_a_variable": "table`, which has only 400 bytes",
        "elements_for_bytes": "computes with bytes 1024-4095 of buffer",
        "unwritten_bytes_travel": "computes with bytes 4092-4095 of buffer",
        "kernel_leaves_holes": "computes with bytes 2048-4095 of buffer",
        "groups_do_not_fit": "the global size 1000 is no multiple of the local size 64",
        "argument_never_set": "2 arguments, and none was set at index 1",
        "read_past_the_buffer": "4096 bytes at offset 16 do not lie within the 4096 bytes",
    }.items():
        assert words in found[name]["headline"]
    assert found["accumulator_not_cleared"]["lines"] == [5]
    assert found["groups_do_not_fit"]["repeats"] == 5
    assert found["groups_do_not_fit"]["calls"][0]["status"] == -54


@pytest.mark.sanitized
@pytest.mark.parametrize("driver", ["pocl", "rusticl"])
def test_mended_and_healthy_forms_are_silent(tmp_path, driver):
    names = scenarios_for(driver)
    result = run_scenarios(tmp_path, "mended", names, driver, warnings="error")
    bare = run_bare(tmp_path, [APPLICATION, "mended", *names], on_driver(tmp_path, driver))
    assert (result.status, result.stdout, reports(result)) == (0, bare.stdout, []), result.stderr
    assert result.summary["host_commands"] > result.summary["launches"]
    assert "host_gaps" not in result.summary, result.stderr


@pytest.mark.sanitized
def test_only_launches_that_a_fault_involves_have_diverged(tmp_path):
    names = ["halves_overlap", "source_reused", "write_is_never_reached", "groups_do_not_fit"]
    result = run_scenarios(tmp_path, "faulty", names)
    counts = [result.summary[key] for key in ("matched", "diverged", "findings", "warnings")]
    assert counts == [1, 2, 2, 1], result.stderr


def test_deep_mode_finds_them_and_the_others_do_not_look(tmp_path):
    names = ["flush_is_no_wait", "accumulator_not_cleared", "source_reused"]
    assert_found_as_marked(run_scenarios(tmp_path, "faulty", names, mode="deep"), names)
    for settings in ({"mode": "field"}, {"host_checks": "false"}):
        result = run_scenarios(tmp_path, "faulty", names, **settings)
        assert (result.status, reports(result)) == (0, []), result.stderr
        assert "host_commands" not in result.summary


def test_no_shadow_is_needed_but_for_unwritten_memory(tmp_path):
    names = ["halves_overlap", "source_reused", "writes_read_only", "groups_do_not_fit"]
    result = run_scenarios(tmp_path, "faulty", [*names, "accumulator_not_cleared"], shadow="absent")
    assert_found_as_marked(result, names)
    assert result.summary["host_gaps"] == {"kernel-not-traced": 2}


def test_warnings_fail_only_on_request(tmp_path):
    names = ["write_is_never_reached", "read_past_the_buffer"]
    for settings, status in (({}, 0), ({"warnings": "error"}, 86)):
        result = run_scenarios(tmp_path, "faulty", names, **settings)
        assert (result.status, len(reports(result))) == (status, 1), result.stderr
        again = subprocess.run([CLSHADOW, "report", result.out], capture_output=True, check=False)
        assert b"refused-call" in again.stdout


def test_leaks_are_listed_on_request(tmp_path):
    result = run_scenarios(tmp_path, "mended", ["released_once_enqueued"], leaks="true")
    leaks = [
        (leak["calls"][0]["function"], leak["repeats"])
        for leak in result.of_type("warning")
        if any("released_once_enqueued" in frame.get("function", "") for frame in frames(leak))
    ]
    assert (result.status, leaks) == (0, [("clCreateBuffer", 8)]), result.stderr


def test_a_findings_own_suppression_silences_it(tmp_path):
    names = ["writes_read_only", "sub_buffers_overlap", "read_past_the_buffer"]
    config = tmp_path / "clshadow.toml"
    first = run_scenarios(tmp_path, "faulty", names)
    config.write_text("".join(report["silence"] for report in reports(first)))
    result = run_scenarios(tmp_path, "faulty", [*names, "reads_write_only"], config=config)
    assert_found_as_marked(result, ["reads_write_only"])


def test_every_report_shows_the_stacks(tmp_path):
    result = run_scenarios(tmp_path, "faulty", ["flush_is_no_wait"])
    marked = set().union(*MARKS["flush_is_no_wait"]["command-race"])
    places = [f"{name}:{line}" for name, line in marked]

    def shown_as(kind):
        return run([CLSHADOW, "report", result.out, "--format", kind], {}, result.out).stdout

    for shown in (result.stderr, *map(shown_as, ("text", "html", "junit"))):
        assert all(place in shown for place in places)
    (race,) = json.loads(shown_as("sarif"))["runs"][0]["results"]
    lines = {
        frame["location"].get("physicalLocation", {}).get("region", {}).get("startLine")
        for stack in race["stacks"]
        for frame in stack["frames"]
    }
    assert {line for _, line in marked} <= lines


def test_a_stripped_program_gives_module_and_offset(tmp_path):
    stripped = tmp_path / "stripped"
    subprocess.run(["strip", "-o", stripped, APPLICATION], check=True)
    result = run_scenarios(tmp_path, "faulty", ["read_past_the_buffer"], program=stripped)
    frame = frames(reports(result)[0])[0]
    assert frame["module"] == str(stripped) and "line" not in frame
    command = ["addr2line", "-e", APPLICATION, hex(frame["offset"])]
    place = subprocess.check_output(command, text=True)
    (statement,) = MARKS["read_past_the_buffer"]["refused-call"]
    assert any(f"{name}:{line}" in place for name, line in statement)


def test_the_layer_alone_says_that_it_knows_no_heap_blocks(tmp_path):
    command = [APPLICATION, "faulty", "past_a_heap_block", "source_reused"]
    result = run_layered(tmp_path, command, on_driver(tmp_path, "pocl"))
    assert_found_as_marked(result, ["source_reused"])
    assert result.summary["host_gaps"] == {"no-heap-helper": 1}


@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libasan.so"])
def test_the_heap_helper_lives_with_another_allocator(tmp_path, allocator):
    found = subprocess.run(["g++", f"-print-file-name={allocator}"], capture_output=True, text=True)
    assert Path(found.stdout.strip()).exists(), f"{allocator} is not installed"
    # The sanitizer would stop the program at the very overrun.
    env = {"LD_PRELOAD": found.stdout.strip(), "ASAN_OPTIONS": "detect_leaks=0:replace_intrin=0"}
    names = ["past_a_heap_block", "source_reused"]
    assert_found_as_marked(run_scenarios(tmp_path, "faulty", names, env=env), names)
    assert not reports(run_scenarios(tmp_path, "mended", names, env=env))


def test_the_heap_helper_leaves_the_dynamic_linkers_error_alone(tmp_path):
    env = {"LD_PRELOAD": str(BUILD / "libclshadow-heap.so")}
    result = run_bare(tmp_path, [BUILD / "tests/reads_dlerror"], env)
    assert (result.status, "libno-such-library.so" in result.stdout) == (0, True)


def test_an_unknown_extension_blinds_the_checks_only_once_it_is_called(tmp_path):
    command = ["/usr/bin/python3", ROOT / "tests/apps/optional_features.py", "unknown_extension"]
    for how, is_blind in (("fetches", False), ("calls", True)):
        env = on_driver(tmp_path, "intel")
        result = run_layered(tmp_path, [*command, how], env)
        result.assert_all_matched(1)
        assert result.stdout == run_bare(tmp_path, [*command, how], env).stdout
        assert ("extension" in result.summary["host_gaps"]) == is_blind
