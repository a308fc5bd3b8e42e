"""`clshadow inspect` and `clshadow diff`, and the records of launches that were not checked."""

import json
import shutil
import sys

import numpy as np
import pytest
from cli_tools import MISCOMPILED, capture, capture_case, clshadow, clshadow_run, write_case
from harness import BUILD, ROOT, RUNCASE, on_driver, run_layered
from PIL import Image
from test_reproduce import EVERY_ARGUMENT


def test_every_kind_of_argument_is_shown_and_exported(tmp_path):
    faulty = on_driver(tmp_path, "pocl", ("pixel * by", "pixel * 2"))
    (saved,) = capture(tmp_path, EVERY_ARGUMENT, faulty)
    result = clshadow(tmp_path, "inspect", saved, "--json", "--export", tmp_path / "data")
    facts = json.loads(result.stdout)
    assert (facts["kernel"], facts["range"]["global"]) == ("blend", [16, 8])
    kinds = "buffer buffer buffer local value image sampler image null".split()
    assert [argument["kind"] for argument in facts["arguments"]] == kinds
    assert facts["arguments"][4]["value"] == 3
    assert (facts["arguments"][0]["changed"], facts["arguments"][1]["changed"]) == (256, 0)

    def array(name):
        return np.load(tmp_path / f"data/{name}.npy")

    values = np.linspace(1, 2, 2048, dtype=np.float32)
    assert np.array_equal(array("tail.before"), values[1024:])
    assert np.array_equal(array("again.primary"), array("whole.shadow"))
    assert np.array_equal(array("picture.before"), values[:512].reshape(8, 16, 4))
    assert np.allclose(array("copy.primary") * 1.5, array("copy.shadow"))
    primary, shadow = (
        Image.open(tmp_path / f"data/copy.{side}.png") for side in ("primary", "shadow")
    )
    assert primary.size == shadow.size == (16, 8)
    assert primary.getpixel((3, 3))[0] == pytest.approx(shadow.getpixel((3, 3))[0] / 1.5, abs=1)
    assert "kernel void blend" in (tmp_path / "data/kernel-1.cl").read_text()
    assert "4 `by`: float 3\n" in clshadow(tmp_path, "inspect", saved).stdout


def test_structs_and_vectors_keep_their_shapes(tmp_path):
    source = """typedef struct { char tag; float2 at; int hits[2]; } Cell;
    __kernel void k(__global Cell* $cells, __global float3* A, __global int* a, int2 pair) {
      $cells[1].at.y = 2.5f; $cells[1].hits[1] = pair.y; A[1].z = 7; }"""
    arguments = ["arg buffer int 12 fill 0", "arg buffer float 8 iota", "arg buffer int 1 fill 4"]
    case = write_case(tmp_path / "k.cl", source, "kernel k", "global 1", *arguments, "arg int 8 9")
    saved, folder = capture_case(tmp_path, case, "pocl"), tmp_path / "data"
    facts = json.loads(clshadow(tmp_path, "inspect", saved, "--json", "--export", folder).stdout)
    assert facts["arguments"][3]["value"] == [8, 9]
    cells, vectors, lone = (np.load(folder / one["files"][1]) for one in facts["arguments"][:3])
    assert (cells[1]["at_y"], cells[1]["hits_1"], cells.shape) == (2.5, 9, (2,))
    assert vectors.tolist() == [[0, 1, 2], [4, 5, 7]]
    assert lone.tolist() == [4]
    assert len({path.name.lower() for path in folder.iterdir()}) == 10

    (folder / "kernel.cl").write_text("edited")
    assert clshadow(tmp_path, "inspect", saved, "--export", folder).status == 2
    result = clshadow(tmp_path, "inspect", saved, "--export", tmp_path / "b", "--shadow", "none")
    assert (result.status, list((tmp_path / "b").glob("*.shadow.*"))) == (0, [])
    assert "left out" in result.stderr


def test_two_runs_part_at_the_first_wrong_launch(tmp_path):
    def record(driver, bug=None):
        command = [BUILD / "tests/heat_loop", 64, 6]
        return capture(tmp_path, command, on_driver(tmp_path, driver, bug))[0].parent

    healthy = record("pocl")
    faulty = record("rusticl", ("gain = 0.25f", "gain = step >= 3 && x == 9 ? 0.3f : 0.25f"))
    result = clshadow(tmp_path, "diff", healthy, faulty)
    assert result.status == 86, result.stderr
    assert "The runs part at launch 4 of heat_loop, kernel `diffuse`" in result.stdout
    assert "64 of 4096 elements" in result.stdout
    assert "sides with A" in result.stdout
    assert clshadow(tmp_path, "diff", healthy, faulty, "--shadow", "none").status == 86
    assert clshadow(tmp_path, "diff", healthy, record("rusticl")).status == 0

    for early in sorted(faulty.iterdir())[:5]:
        early.unlink()
    result = clshadow(tmp_path, "diff", healthy, faulty)
    assert result.status == 0
    assert "3 had other inputs, and 5 had no counterpart" in result.stdout


def test_rounding_and_overwritten_inputs_do_not_mislead_a_diff(tmp_path):
    def record(driver, filling, bug=None):
        source = """__kernel void k(__global const float* in, __global float* out) {
          const float x = in[get_global_id(0)];
          out[get_global_id(0)] = (sin(x) * cos(x) - 0.5f * sin(2 * x)) + 0.0f; }"""
        arguments = ["arg buffer float 256 random 0 9", f"arg buffer float 256 fill {filling}"]
        case = write_case(tmp_path / "k.cl", source, "kernel k", "global 256", *arguments)
        return capture(tmp_path, [RUNCASE, case], on_driver(tmp_path, driver, bug))[0]

    first = record("pocl", 0)
    result = clshadow(tmp_path, "diff", first, record("rusticl", 0))
    assert (result.status, "1 differed only as correct" in result.stdout) == (0, True)
    assert clshadow(tmp_path, "diff", first, record("pocl", 5, ("+ 0.0f", "+ 1.0f"))).status == 86


def test_wrong_calls_name_their_cause(tmp_path):
    saved, damaged = capture_case(tmp_path, MISCOMPILED), tmp_path / "damaged.clcap"
    shutil.copy(saved, damaged)
    damaged.write_bytes(damaged.read_bytes()[:-9])
    (tmp_path / "empty").mkdir()
    for words, cause in [
        (["inspect", tmp_path / "absent"], "No such file"),
        (["inspect", damaged], "truncated or damaged"),
        (["inspect", saved, "--export", "/dev/null/x"], "cannot write"),
        (["diff", saved], "required"),
        (["diff", saved, damaged], "truncated or damaged"),
        (["diff", tmp_path / "empty", saved], "holds no"),
        (["replay", "--debug", damaged], "truncated or damaged"),
        (["replay", "--debug", saved, saved], "one capture"),
        (["reproduce", saved, "--reduce", "--whole", "-o", tmp_path / "case"], "excludes"),
    ]:
        result = clshadow(tmp_path, *words)
        assert (result.status, result.stdout, cause in result.stderr) == (
            2,
            "",
            True,
        ), result.stderr


def test_skipped_launches_have_records(tmp_path):
    env = on_driver(tmp_path, "pocl")
    command = [BUILD / "tests/large_memory", "behind_a_user_event", 0, 600]
    result = run_layered(tmp_path, command, env, memory_limit="1M")
    (record,) = result.of_type("skipped")
    assert (record["kernel"], record["reason"]) == ("bump", "memory-limit")
    assert record["launch"] == result.summary["matched"] == 600 - record["repeats"]
    assert not run_layered(tmp_path, command, env).of_type("skipped")

    result = clshadow_run(tmp_path, "--shadow", "none", "--", BUILD / "tests/heat_loop", 16, 3)
    counts = {one["kernel"]: (one["launch"], one["repeats"]) for one in result.of_type("skipped")}
    assert counts == {"diffuse": (0, 3), "row_sums": (1, 2)}
    assert "in `diffuse` (3, first at launch 0), `row_sums` (2," in result.stderr


def test_inconclusive_launches_have_records(tmp_path):
    (tmp_path / "rules.toml").write_text('[[suppress]]\nkernel = "bump"\n')
    command = [sys.executable, ROOT / "tests/apps/features.py", "host_no_access"]
    env = on_driver(tmp_path, "pocl", ("(1 + 0)", "2"))
    result = run_layered(
        tmp_path, command, env, config=tmp_path / "rules.toml", diagnosis_time="1ms"
    )
    (record,) = result.of_type("inconclusive")
    assert (record["kernel"], record["reason"], record["repeats"]) == ("bump", "suppressed", 1)
