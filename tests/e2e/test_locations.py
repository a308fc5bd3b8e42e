"""A finding names the user's own file and line, and SARIF names files that exist."""

import json
import re
import shutil
import sqlite3
import sys
from pathlib import Path

import jsonschema
import pytest
from cli_tools import clshadow, clshadow_run, write_case
from harness import BUILD, ROOT, RUNCASE, on_driver, run_layered

LAUNCH = ["kernel k", "global 64", "local 64", "arg buffer int 64 iota"]
OVERRUN = "__kernel void k(__global int* data) {\n  data[get_global_id(0) + 1] = 3;\n}\n"
HELPER = "void put(__global int* data, int at) {\n  data[at + 1] = 3;\n}\n"
CALLER = "__kernel void k(__global int* data) {\n  put(data, get_global_id(0));\n}\n"
# Builds one program from the text of several files, with their comments stripped.
JOINER = """
import sys
from pathlib import Path
from host import kernel_of, launch, numbers, queue
parts = ["#define UNUSED 1\\n"] + [Path(name + ".cl").read_text() for name in sys.argv[1:]]
lines = [line for line in "".join(parts).splitlines() if not line.startswith("//")]
launch(kernel_of("\\n".join(lines), "k"), numbers(64), size=(64,))
queue.finish()
"""


@pytest.fixture(autouse=True)
def in_repository(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def places(finding):
    return [(one.get("file"), one["line"]) for one in finding["locations"]]


def finding_for(scratch, source, *header, bug=None):
    case = write_case(scratch / "kernels/my case.cl", source, *LAUNCH, *header)
    env = on_driver(scratch, "rusticl" if bug else "pocl", bug)
    return clshadow_run(scratch, "--mode", "deep", "--", RUNCASE, case, env=env).finding


def sarif_of(scratch):
    database = sqlite3.connect(ROOT / "build/schemas/schemastore/cache.sqlite")
    address = b"https://json.schemastore.org/sarif-2.1.0.json"
    (stored,) = [
        value
        for (value,) in database.execute("select value from responses")
        if address in value and b"(SARIF) Version 2.1.0 JSON Schema" in value
    ]
    schema, _ = json.JSONDecoder().raw_decode(stored[stored.index(b"{") :].decode(errors="ignore"))
    text = clshadow(scratch, "report", scratch / "out", "--format", "sarif").stdout
    jsonschema.validate(json.loads(text), schema)
    for uri in re.findall(r'"uri": "(.*)"', text):
        assert not Path(uri).is_absolute()
        assert (scratch / uri.replace("%20", " ")).is_file()
    return json.loads(text)["runs"][0]["results"]


def place_in_sarif(result):
    physical = result["locations"][0]["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_a_header_and_its_caller_are_named(tmp_path):
    write_case(tmp_path / "include/util.h", "// Helpers\r\n" + HELPER.replace("\n", "\r\n"))
    write_case(tmp_path / "other/util.h", HELPER.replace("+ 1", "+ 0"))
    finding = finding_for(tmp_path, '#include "util.h"\n' + CALLER, "options -I../include")
    assert places(finding) == [("include/util.h", 3), ("kernels/my case.cl", 3)]
    assert finding["lines"] == [3]
    (result,) = sarif_of(tmp_path)
    assert place_in_sarif(result) == ("include/util.h", 3)
    assert "include/util.h:3: data[at + 1] = 3;" in result["message"]["text"]


def test_a_line_directive_holds_across_an_include(tmp_path):
    write_case(tmp_path / "work/empty.h", "\n\n")
    source = '#line 100 "made/up.tmpl"\n#include "empty.h"\n' + OVERRUN
    assert places(finding_for(tmp_path, source)) == [("made/up.tmpl", 102)]
    assert len(sarif_of(tmp_path)) == 1


def test_each_string_of_a_program_is_traced_to_its_file(tmp_path):
    write_case(tmp_path / "work/common.cl", "// One\n// Two\n" + HELPER)
    write_case(tmp_path / "work/main.cl", CALLER)
    env = on_driver(tmp_path, "pocl") | {"PYTHONPATH": str(ROOT / "tests/apps")}
    result = run_layered(
        tmp_path, [sys.executable, "-c", JOINER, "common", "main"], env, mode="deep"
    )
    assert places(result.finding) == [("work/common.cl", 4), ("work/main.cl", 2)]


def test_a_file_that_is_only_alike_or_one_of_two_is_not_named(tmp_path):
    write_case(tmp_path / "work/old.cl", OVERRUN.replace("int* data)", "uint* data)"))
    for name in ("one", "another"):
        write_case(tmp_path / f"work/{name}.cl", f"// {name}\n" + OVERRUN)
    case = write_case(tmp_path / "case.txt", OVERRUN, *LAUNCH)
    finding = clshadow_run(tmp_path, "--mode", "deep", "--", RUNCASE, case).finding
    assert places(finding) == [(None, 2)]
    assert place_in_sarif(sarif_of(tmp_path)[0])[0].endswith(".jsonl")


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_lines_behind_a_continuation_keep_their_numbers(tmp_path, ending):
    source = """#define TWICE(x) \\
  ((x) + (x))
#define STEP(x) { x += 1; }
__kernel void k(__global int* data) {
  int a = data[get_global_id(0)]; \\
  STEP(a) \\
  int b = TWICE(a) * 7; \\
  int c = b ^ 5;
  data[get_global_id(0)] = c;
}""".replace("\n", ending)
    finding = finding_for(tmp_path, source, bug=("* 7", "* 9"))
    assert (finding["cause"], finding["lines"][0]) == ("miscompile", 7)


def test_a_fault_of_the_hosts_is_placed_in_its_source(tmp_path):
    command = [BUILD / "tests/host_calls", "faulty", "queue_is_out_of_order"]
    clshadow_run(tmp_path, "--", *command)
    assert len(sarif_of(tmp_path)) == 1
    shutil.copytree(tmp_path / "out", tmp_path / "copy")
    text = clshadow(
        tmp_path, "report", tmp_path / "copy", "--format=sarif", "--project", ROOT
    ).stdout
    (result,) = json.loads(text)["runs"][0]["results"]
    assert place_in_sarif(result)[0].startswith("tests/apps/host_calls/")
