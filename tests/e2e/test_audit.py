"""What deep mode's audit covers, and what it says when it cannot cover a launch."""

import pytest
from harness import BUG, ROOT, on_driver, run_case, run_layered


def run_host(tmp_path, script, driver="pocl", bug=None, **settings):
    env = on_driver(tmp_path, driver, bug) | {"PYTHONPATH": str(ROOT / "tests/apps")}
    command = ["/usr/bin/python3", "-c", "from host import *\n" + script]
    return run_layered(tmp_path, command, env, simulator="off", **settings)


def write_case(tmp_path, body, size=256, above=""):
    """The body is line 7. It sees `i`, `me` and `d`, which counts from 0."""
    case = tmp_path / "case.cl"
    case.write_text(f"""//! kernel k
//! global {size}
//! local 64
//! arg buffer int {size} iota
{above}
__kernel void k(__global int* d) {{ const int i = get_global_id(0), me = get_local_id(0);
{body}
}}""")
    return case


def audit(tmp_path, case, driver="pocl", **settings):
    return run_case(tmp_path, case, driver, mode="deep", simulator="off", **settings)


def notes(result):
    return " ".join(note["text"] for note in result.of_type("note"))


@pytest.mark.parametrize("last", [255, 256])
def test_a_later_launch_with_a_new_scalar_is_audited(tmp_path, last):
    script = f"""
source = "__kernel void k(__global int* d, __global int* t, int at) {{ d[0] = t[at] & 1 & at; }}"
kernel, data, table = kernel_of(source, "k"), numbers(), numbers()
for at in (2, 2, 2, 4, {last}):
    launch(kernel, data, table, np.int32(at), size=(1,))
show(data)"""
    result = run_host(tmp_path, script, mode="deep")
    assert result.summary["audited_groups"] == 3
    found = [(finding["cause"], finding["launch"]) for finding in result.findings]
    assert found == ([("out-of-bounds", 4)] if last == 256 else [])


def test_a_budget_that_cuts_the_audit_short_is_in_the_summary(tmp_path):
    case = write_case(tmp_path, "for (int n = 0; n < 99; ++n) d[i] ^= d[i] >> 3;", 1 << 18)
    cut = audit(tmp_path, case, audit_time="1ms")
    assert 0 < cut.summary["audited_groups_covered"] < cut.summary["audited_groups"] == 4096
    assert "the audit is not whole" in notes(cut)
    whole = audit(tmp_path, case)
    assert (whole.summary["audited_groups_covered"], notes(whole)) == (4096, "")


@pytest.mark.parametrize("bug", [False, True])
def test_a_kernel_that_the_engine_cannot_run_never_blames_the_driver(tmp_path, bug):
    body = "__sync_fetch_and_add(d + i, (1 + 0));"
    case = write_case(tmp_path, body, above=f"//! miscompile {BUG[0]} => {BUG[1]}" if bug else "")
    result = audit(tmp_path, case)
    assert result.summary["audited_groups"] == 4
    assert not result.summary.get("audited_groups_covered")
    assert "own atomic functions" in str(result.records)
    assert [finding["cause"] for finding in result.findings] == (["unknown"] if bug else [])


@pytest.mark.parametrize(
    ("driver", "cause", "faulty", "mended"),
    [
        (
            "intel",
            "device-dependent",
            "d[i] = me / 16 * 16 + get_sub_group_local_id();",
            "d[i] = get_sub_group_id() * get_max_sub_group_size() + get_sub_group_local_id();",
        ),
        (
            "pocl",
            "undefined-behavior",
            "d[i] = d[i] * 100000000 / 7;",
            "d[i] = d[i] * 100000000u / 7;",
        ),
    ],
    ids=["sub-group width", "signed overflow"],
)
def test_a_fault_that_takes_several_runs_to_show(tmp_path, driver, cause, faulty, mended):
    options = "//! options -cl-std=CL2.0" if driver == "intel" else ""
    finding = audit(tmp_path, write_case(tmp_path, faulty, above=options), driver).finding
    assert (finding["cause"], finding["lines"][0]) == (cause, 7)
    audit(tmp_path, write_case(tmp_path, mended, above=options), driver).assert_all_matched(1)


@pytest.mark.parametrize(("column", "causes"), [("i / 2", ["data-race"]), ("i", [])])
def test_a_race_in_an_image(tmp_path, column, causes):
    script = f"""
source = '''__kernel void k(write_only image2d_t picture) {{
  const int i = get_global_id(0); write_imagef(picture, (int2)({column}, 0), (float4)(i)); }}'''
form = cl.ImageFormat(cl.channel_order.RGBA, cl.channel_type.FLOAT)
picture = cl.Image(context, FLAGS.WRITE_ONLY, form, shape=(N, 2))
launch(kernel_of(source, "k"), picture).wait()"""
    result = run_host(tmp_path, script, mode="deep")
    assert [finding["cause"] for finding in result.findings] == causes
    assert result.summary["audited_groups_covered"] > 0


@pytest.mark.parametrize("index", ["i", "0"])
def test_old_c_that_drivers_take_with_a_warning_is_audited(tmp_path, index):
    case = write_case(tmp_path, f"const step = 4; d[{index}] = i * step;")
    result = audit(tmp_path, case)
    assert [finding["cause"] for finding in result.findings] == ["data-race"] * (index == "0")
    assert result.summary["audited"] == 1


def test_a_race_with_a_read_that_the_writer_shared_names_both_sides(tmp_path):
    body = """__local int u[64]; u[me] = i; barrier(CLK_LOCAL_MEM_FENCE);
d[i] = u[0];
barrier(CLK_GLOBAL_MEM_FENCE);
u[me] = 7; barrier(CLK_LOCAL_MEM_FENCE); d[i] += u[63 - me];"""
    finding = audit(tmp_path, write_case(tmp_path, body)).finding
    assert (finding["cause"], sorted(finding["lines"])) == ("data-race", [8, 9, 10])


@pytest.mark.parametrize(("factor", "differs"), [("1.0000001f", False), ("1.5f", True)])
def test_printed_numbers_compare_as_values(tmp_path, factor, differs):
    script = r"""
source = r'__kernel void k() { printf("%.9f\n", sqrt(get_global_id(0) + 2.0f) * (1 + 0)); }'
launch(kernel_of(source, "k"), size=(4,)).wait()"""
    result = run_host(tmp_path, script, bug=(BUG[0], factor))
    assert len(result.stdout.splitlines()) == 4
    assert result.summary["diverged" if differs else "matched"] == 1, result.stderr
    assert [len(finding["printed"]) for finding in result.findings] == ([4] if differs else [])


def test_a_kernel_with_nothing_to_compare_is_not_matched(tmp_path):
    script = """
source = "__kernel void k() { __local int t[8]; t[get_local_id(0)] = 1; }"
launch(kernel_of(source, "k"), size=(8,), local=(8,)).wait()"""
    assert run_host(tmp_path, script).summary["skipped"] == {"no-output": 1}
    run_host(tmp_path, script, mode="deep").assert_all_matched(1)
