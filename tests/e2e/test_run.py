"""`clshadow run`: its exit statuses, its process tree and its loader."""

import json
import os
import pty
import shlex
import signal
import subprocess
from pathlib import Path
from typing import Any

import pytest
from cli_tools import CLEAN, FAULTY, clshadow, clshadow_run, deaf_loader
from harness import CLSHADOW, LAYER, ROOT, on_driver, read_records


def shell(command: list[Any]) -> str:
    return shlex.join(map(str, command))


def start(scratch: Path, script: str, **streams: Any) -> subprocess.Popen[str]:
    command = [CLSHADOW, "run", "--out", scratch / "out", "--", "sh", "-c", script]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    env = on_driver(scratch, "pocl") | {"TERM": "xterm"}
    return subprocess.Popen(command, env=env, text=True, **(pipes | streams))


def await_line(process: subprocess.Popen[str], line: str) -> None:
    assert process.stdout
    assert line + "\n" in iter(process.stdout.readline, "")


def test_a_healthy_tree_gets_one_summary(tmp_path: Path) -> None:
    script = f"cd / && ({shell(CLEAN)} & {shell(CLEAN)}; wait)"
    result = clshadow_run(tmp_path, "--min-checked", "1", "--", "sh", "-c", script)
    assert result.status == 0, result.stderr
    assert len(result.of_type("summary")) == 2
    assert result.stderr.count("summary") == 1
    assert "2 launches, 2 matched" in result.stderr
    assert "in front" not in result.stderr
    assert "in full" not in result.stderr
    assert "clshadow" not in result.stdout


def test_the_summary_leads_to_findings_that_a_runner_has_hidden(tmp_path: Path) -> None:
    result = clshadow_run(tmp_path, "--", "sh", "-c", f"{shell(FAULTY)} 2>/dev/null")
    assert result.finding["headline"] not in result.stderr
    hint = next(line for line in result.stderr.splitlines() if "in full" in line)
    assert result.finding["headline"] in clshadow(tmp_path, *shlex.split(hint)[3:]).stdout


def test_each_run_answers_for_its_own_results(tmp_path: Path) -> None:
    waiting = start(tmp_path, f"{shell(CLEAN)}; echo ready; read _ || true")
    await_line(waiting, "ready")
    faulty = clshadow_run(tmp_path, "--", *FAULTY)
    assert faulty.status == 86, faulty.stderr
    assert (faulty.out / faulty.finding["capture"]).is_file()
    assert "1 launch, 1 matched" in waiting.communicate()[1]
    assert waiting.returncode == 0

    later = clshadow_run(tmp_path, "--", *CLEAN)
    assert later.status == 0, later.stderr
    assert len(later.of_type("summary")) == 3


def test_waits_for_a_checker_that_outlives_its_application(tmp_path: Path) -> None:
    script = tmp_path / "abrupt.py"
    script.write_text(
        "import os, pyopencl as cl\n"
        "context = cl.create_some_context(False)\n"
        "queue = cl.CommandQueue(context)\n"
        "source = 'kernel void k(global int* a) { a[get_global_id(0)] = 1; }'\n"
        "program = cl.Program(context, source).build(cache_dir=False)\n"
        "program.k(queue, (4,), None, cl.Buffer(context, cl.mem_flags.READ_WRITE, 16)).wait()\n"
        "os._exit(5)\n"
    )
    screen, terminal = pty.openpty()
    process = start(tmp_path, f"/usr/bin/python3 {script}", stderr=terminal)
    process.communicate()
    assert process.returncode == 5
    assert read_records(tmp_path / "out")[-1]["launches"] == 1
    assert b"clshadow: done with " in os.read(screen, 4096)
    os.close(terminal)
    os.close(screen)


def test_does_not_wait_for_a_daemon(tmp_path: Path) -> None:
    process = start(tmp_path, f"exec 3<&0; cat <&3 & {shell(CLEAN)}")
    assert process.wait(120) == 0
    process.communicate()


@pytest.mark.parametrize(("script", "status"), [("exit 3", 3), ("kill -SEGV $$", 139), (":", 87)])
def test_status_without_launches(tmp_path: Path, script: str, status: int) -> None:
    assert clshadow_run(tmp_path, "sh", "-c", script).status == status


def test_signals_reach_the_application(tmp_path: Path) -> None:
    process = start(tmp_path, "trap 'exit 7' TERM; echo ready; while :; do sleep 0.05; done")
    await_line(process, "ready")
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 7


def test_too_small_a_share_is_87(tmp_path: Path) -> None:
    command = ["--launches", "0", "--", *CLEAN, "--repeat", "2"]
    assert clshadow_run(tmp_path, "--min-checked", "0.5", *command).status == 0
    result = clshadow_run(tmp_path, "--min-checked", "0.6", *command)
    assert result.status == 87
    assert "only 1 of 2" in result.stderr


@pytest.mark.parametrize("flags", [["--shadow", "/absent.so"], ["--mode=capture", "--kernels=x"]])
def test_nothing_done_is_87(tmp_path: Path, flags: list[str]) -> None:
    assert clshadow_run(tmp_path, *flags, "--", *CLEAN).status == 87


@pytest.mark.parametrize(
    ("skipped", "status"),
    [(None, 88), ("internal-error", 88), ("checker-lost", 88), ("no-shadow", 88), ("pipe", 0)],
)
def test_the_tools_own_failure_is_88(tmp_path: Path, skipped: str | None, status: int) -> None:
    summary = {"schema": 1, "type": "summary", "launches": 2, "matched": 1, "skipped": {skipped: 1}}
    script = 'printf %s "$0" > "$CLSHADOW_OUT/child.jsonl"'
    result = clshadow_run(tmp_path, "sh", "-c", script, json.dumps(summary) if skipped else "")
    assert result.status == status, result.stderr


@pytest.mark.parametrize(
    ("words", "variables", "cause"),
    [
        (["--mode", "fast", "true"], {}, "full, deep"),
        (["--mdoe", "deep", "--", "true"], {}, "--mdoe"),
        (["--config", "/absent.toml", "true"], {}, "/absent.toml"),
        (["--out", "/dev/null/out", "true"], {}, "writable"),
        (["true"], {"CLSHADOW_MDOE": "deep"}, "CLSHADOW_MODE"),
        (["/absent"], {}, "No such file"),
        ([], {}, "required"),
    ],
)
def test_a_wrong_call_is_2(
    tmp_path: Path, words: list[str], variables: dict[str, str], cause: str
) -> None:
    result = clshadow_run(tmp_path, *words, env=on_driver(tmp_path, "pocl") | variables)
    assert result.status == 2
    assert cause in result.stderr


def test_what_the_application_is_given(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("my.toml").write_text("timeout = 5\n")
    env = on_driver(tmp_path, "pocl") | {"OPENCL_LAYERS": "/other.so", "CLSHADOW_MODE": "field"}
    flags = ["--config", "my.toml", "--mode", "deep", "--confine=false"]
    lines = clshadow(tmp_path, "run", *flags, "--", "env", env=env).stdout.splitlines()
    assert {
        f"OPENCL_LAYERS={LAYER}:/other.so",
        f"CLSHADOW_CONFIG={tmp_path}/my.toml",
        f"CLSHADOW_OUT={tmp_path}/clshadow-out",
        "CLSHADOW_MODE=deep",
        "CLSHADOW_CONFINE=false",
    } <= set(lines)
    words = ["--mode", "--", "[a,b]", "", "-h"]
    echoed = clshadow(tmp_path, "run", "--", "printf", "%s\n", *words)
    assert echoed.stdout.splitlines() == words


@pytest.mark.parametrize("way", ["LD_LIBRARY_PATH", "LD_PRELOAD"])
def test_a_loader_that_ignores_layers_is_displaced(tmp_path: Path, way: str) -> None:
    toolkit = deaf_loader(tmp_path)
    env = on_driver(tmp_path, "pocl")
    if way == "LD_LIBRARY_PATH":
        env[way] = str(toolkit)
        command = ["sh", "-c", shell(CLEAN)]
    else:
        # An old-style RPATH beats LD_LIBRARY_PATH.
        command = [tmp_path / "app", CLEAN[1]]
        source = ROOT / "tests/tools/runcase.cpp"
        link = [f"-Wl,--disable-new-dtags,-rpath,{toolkit}", "-lOpenCL"]
        subprocess.run(["c++", "-std=c++20", "-w", source, "-o", command[0], *link], check=True)
        hidden = ["sh", "-c", shell(command)]
        assert clshadow_run(tmp_path / "toolkit", *hidden, env=env).status == 87
        assert clshadow_run(tmp_path / "toolkit", "--preload-loader", *hidden, env=env).status == 0
    result = clshadow_run(tmp_path, "--", *command, env=env)
    result.assert_all_matched(1)
    assert f"{toolkit}/libOpenCL.so.1 ignores layers" in result.stderr
    assert f"through {way}" in result.stderr


def test_the_example_settings_are_the_defaults(tmp_path: Path) -> None:
    example = clshadow(tmp_path, "settings", "--toml").stdout
    assert all(line.startswith("#") for line in example.splitlines() if line)
    file = tmp_path / "all.toml"
    file.write_text("".join(line[2:] + "\n" for line in example.splitlines() if " = " in line))
    defaults = [line.split() for line in clshadow(tmp_path, "settings").stdout.splitlines()]
    loaded = clshadow(tmp_path, "settings", "--config", file).stdout.splitlines()
    assert [line.split()[:2] for line in loaded] == [row[:2] for row in defaults]
    assert all(str(file) in line for line in loaded)
    table = clshadow(tmp_path, "settings", "--markdown").stdout
    assert defaults and all(f"| `{row[0]}` |" in table for row in defaults)
