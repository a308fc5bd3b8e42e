"""Settings, rules and bad input, through the bare layer."""

import subprocess

import pytest
from harness import CLSHADOW, ROOT, RUNCASE, case_path, on_driver, run, run_case, with_layer

CLEAN = "clean-same-value-flag"
WRONG = "miscompile-small-error-few-floats"


def with_file(tmp_path, case, text, **settings):
    path = tmp_path / "réglages du jour.toml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return run_case(tmp_path, case, config=path, diagnosis_time="1ms", **settings)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            '\nmode = "feild"',
            ':2: "feild" is not a value for `mode`; use full, deep, field or capture',
        ),
        ("memroy_limit = 5", ":1: unknown setting `memroy_limit`; did you mean `memory_limit`?"),
        ("mode = full", ":1: "),
        ("[kernels]", ":1: `kernels` is not a table"),
        ('simulator = "of"', ':1: "of" is not a value for `simulator`'),
        ("[[rule]]\nrelativ = 1", ":2: unknown key `relativ`; did you mean `relative`?"),
        ("[[rule]]\nulp = -1", ":2: `ulp` must be a number, 0 or more"),
        ('[[rule]]\nkernel = "k"', ":1: this rule does nothing"),
        ('[[suppress]]\ncause = "race"', ':2: "race" is not a cause; did you mean "data-race"?'),
    ],
)
def test_a_bad_file_is_said_once_and_nothing_is_claimed(tmp_path, text, message):
    result = with_file(tmp_path, CLEAN, text)
    assert (result.status, result.summary["skipped"]) == (0, {"bad-setting": 1})
    assert result.stderr.count(f"jour.toml{message}") == 1


PAST_A_LIMIT = {
    "dotted": ("a." * 150_000 + "a = 1", ":1: a key has more than the limit of 8 dotted parts"),
    "header": ('x = """a\\""""" # "\n[' + '"a".' * 150_000 + "a]", ":2: a key has more than"),
    "nested": ("a = " + "{a = " * 200, ":1: brackets are nested past the limit of 8"),
    "keys": ("".join(f"k{i} = 1\n" for i in range(500_000)), ":100001: the file has more than"),
    "errors": ("".join(f"k{i} = 1\n" for i in range(5000)), " has 4980 more errors"),
    "long": ("k" * 10**6 + " = 1", ":1: unknown setting `" + "k" * 80 + "...`"),
    "large": ("#" * (17 << 20), ": it is larger than the limit of 16 MiB"),
}


@pytest.mark.parametrize("kind", PAST_A_LIMIT)
def test_a_file_past_a_limit_is_refused_briefly(tmp_path, kind):
    text, message = PAST_A_LIMIT[kind]
    result = with_file(tmp_path, CLEAN, text)
    assert (result.status, result.summary["skipped"]) == (0, {"bad-setting": 1})
    assert f"jour.toml{message}" in result.stderr
    assert len(result.stderr) < 10_000


def test_dots_and_brackets_in_text_and_many_entries_are_within_the_limits(tmp_path):
    noise = ".[{=," * 20
    text = f"# it's {noise}\nkernels = ['*', '{noise}', \"\\\"{noise}\", '''\n{noise}'''']\n"
    text += '[[suppress]]\nkernel = "other"\ncause = "data-race"\n' * 20_000
    with_file(tmp_path, CLEAN, text, quiet=True).assert_all_matched(1)


def test_a_file_as_windows_saves_it(tmp_path):
    text = b'\xef\xbb\xbfmode = "Capture"\r\nmemory_limit = "512MiB"\r\ncapture_limit = "512m"\r\n'
    assert with_file(tmp_path, CLEAN, text).summary["skipped"] == {"captured": 1}


def test_a_tilde_is_the_home_folder(tmp_path):
    env = with_layer(on_driver(tmp_path, "rusticl"), "~/results", mode="capture")
    result = run([RUNCASE, case_path(CLEAN)], env | {"HOME": str(tmp_path)}, tmp_path / "results")
    assert result.summary["captures"] == 1


def test_a_variable_beats_the_file(tmp_path):
    with_file(tmp_path, CLEAN, 'mode = "capture"', mode="full").assert_all_matched(1)


def test_a_misspelt_variable_gets_the_nearest(tmp_path):
    result = run_case(tmp_path, CLEAN, mdoe="deep")
    result.assert_all_matched(1)
    assert "did you mean CLSHADOW_MODE?" in result.stderr


@pytest.mark.parametrize("shadow", ["no such device", "/absent/libdriver.so"])
def test_a_missing_shadow(tmp_path, shadow):
    result = run_case(tmp_path, CLEAN, repeat=3, shadow=shadow)
    assert (result.status, result.summary["skipped"]) == (0, {"no-shadow": 3})
    assert result.stderr.count("mend CLSHADOW_SHADOW") == 1


def test_another_shadow_by_name(tmp_path):
    result = run_case(tmp_path, CLEAN, "pocl", shadow="LLVMpipe")
    result.assert_all_matched(1)
    assert "rusticl" in result.summary["devices"]["shadow"]


def test_an_unwritable_folder(tmp_path):
    env = with_layer(on_driver(tmp_path, "rusticl"), tmp_path) | {"CLSHADOW_OUT": "/proc/results"}
    result = run([RUNCASE, case_path(CLEAN)], env, tmp_path)
    assert result.status == 0
    assert result.stderr.count("cannot write results to /proc/results") == 1
    assert "1 launch, 1 matched" in result.stderr


def test_exitcode_applies_only_to_findings(tmp_path):
    wrong = run_case(tmp_path, WRONG, exitcode=9, diagnosis_time="1ms")
    assert (wrong.status, wrong.stdout.count("arg ")) == (9, 2)
    assert run_case(tmp_path, CLEAN, exitcode=9).status == 0


def test_launches_are_selected_by_kernel_and_number(tmp_path):
    some = run_case(tmp_path, CLEAN, repeat=6, kernels="x,spread*", launches="1,4-").summary
    assert (some["matched"], some["skipped"]) == (3, {"not-selected": 3})
    assert run_case(tmp_path, CLEAN, kernels="x").summary["skipped"] == {"not-selected": 1}


def test_captures_stay_within_their_limit(tmp_path):
    result = run_case(tmp_path, CLEAN, repeat=20, mode="capture", capture_limit="100K", shadow="x")
    sizes = [path.stat().st_size for path in (result.out / "captures").iterdir()]
    assert 0 < sum(sizes) <= 100 << 10
    assert result.summary["skipped"] == {"captured": len(sizes), "capture-failed": 20 - len(sizes)}


@pytest.mark.parametrize(
    ("rule", "findings"),
    [("relative = 0.002", 0), ("relative = 0.0005", 1), ("ignore = true", 0), ("ulp = 20000", 0)],
)
def test_rules(tmp_path, rule, findings):
    text = f'[[rule]]\nkernel = "soft_*"\nargument = "out"\n{rule}\n'
    result = with_file(tmp_path, WRONG, text + '[[rule]]\nkernel = "other"\nexact = true\n')
    assert len(result.findings) == findings
    assert result.summary["partial"] == ("ignore" in rule)
    assert [place[-2:] for place in result.summary["unused_rules"]] == [":5"]


def test_a_finding_prints_what_silences_it(tmp_path):
    silence = with_file(tmp_path, WRONG, "").finding["silence"]
    result = with_file(tmp_path, WRONG, silence, exitcode=9)
    assert (result.status, result.findings, result.summary["suppressed"]) == (0, [], 1)
    assert result.summary["matched"] == 0
    assert with_file(tmp_path, WRONG, '[[suppress]]\ncause = "data-race"').findings


def test_the_example_and_the_manual_come_from_the_table():
    def printed(flag):
        return subprocess.check_output([CLSHADOW, "settings", flag], text=True).strip()

    assert printed("--toml") in (ROOT / "config/example.toml").read_text()
    assert printed("--markdown") in (ROOT / "docs/settings.md").read_text()
