"""The shadow may replay a long stream of launches in rows, which changes no verdict."""

from harness import BUILD, DRIVERS, FAULTY_DRIVER, on_driver, planting, run_layered

GAIN = "const float gain = 0.25f;"


def run_with_gains(tmp_path, in_rows, in_tiles, slow_until):
    """The shadow's gain depends on its groups. Tiles get ever slower, so rows pay anywhere."""
    is_tile = "get_local_size(1) > 1"
    slowly = f"for (volatile int i = step * step / 4; {is_tile} && step < {slow_until} && i; --i);"
    bug = (GAIN, f"{slowly} const float gain = {is_tile} ? {in_tiles} : {in_rows};")
    env = on_driver(tmp_path, "rusticl") | planting("pocl", bug)
    return run_layered(tmp_path, [BUILD / "tests/heat_loop", 256, 200], env, shadow=FAULTY_DRIVER)


def test_the_last_launches_are_replayed_in_rows(tmp_path):
    result = run_with_gains(tmp_path, "0.25f", "(step < 190 ? 0.25f : 0.3f)", slow_until=190)
    result.assert_all_matched(226)
    assert not result.of_type("note")


def test_a_wrong_result_in_rows_raises_no_alarm(tmp_path):
    result = run_with_gains(tmp_path, "0.3f", "0.25f", slow_until=60)
    result.assert_all_matched(226)
    assert not result.of_type("note")


def test_a_late_fault_is_found(tmp_path):
    bug = ("gain = 0.25f", "gain = step == 290 && x == 700 && y == 333 ? 0.26f : 0.25f")
    env = on_driver(tmp_path, "pocl", bug)
    command = [BUILD / "tests/heat_loop", 1024, 300]
    result = run_layered(tmp_path, command, env, shadow=DRIVERS["pocl"], diagnosis_time="1ms")
    assert (result.summary["diverged"], result.summary["matched"]) == (1, 338), result.stderr
    assert result.finding["buffers"][0]["first"][0]["index"] == 333 * 1024 + 700
