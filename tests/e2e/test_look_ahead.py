"""Large launches go to the shadow ahead of their turn, which changes no verdict."""

import pytest
from harness import BUILD, DRIVERS, FAULTY_DRIVER, on_driver, planting, run_layered

# Too large for a batch, and too small for rows.
LOOP = [BUILD / "tests/heat_loop", 192, 400]
LAUNCHES = 451
GAIN = "const float gain = 0.25f;"
# With room for two launches, none is still waiting from before its kernel first matched.
IN_PAIRS = {"memory_limit": "1500K", "diagnosis_time": "1ms"}
ONE_CELL = "step == 300 && x == 70 && y == 33"


@pytest.mark.sanitized
@pytest.mark.parametrize("limit", ["1G", "1500K", "700K"], ids=["many", "two", "one"])
def test_a_healthy_stream_is_silent_however_many_launches_fit(tmp_path, limit):
    result = run_layered(tmp_path, LOOP, on_driver(tmp_path, "pocl"), memory_limit=limit)
    result.assert_all_matched(LAUNCHES)
    assert not result.of_type("note")


def test_one_wrong_launch_in_the_stream_is_the_one_reported(tmp_path):
    bug = (GAIN, f"const float gain = {ONE_CELL} ? 0.26f : 0.25f;")
    env = on_driver(tmp_path, "pocl", bug)
    result = run_layered(tmp_path, LOOP, env, shadow=DRIVERS["pocl"], **IN_PAIRS)
    assert (result.summary["diverged"], result.summary["matched"]) == (1, LAUNCHES - 1)
    assert result.finding["launch"] == 338
    assert result.finding["buffers"][0]["first"][0]["index"] == 33 * 192 + 70


@pytest.mark.parametrize("place", ["-(1L << 44)", "n * n"], ids=["crash", "overrun"])
def test_a_launch_that_fails_on_the_shadow_is_the_only_one_not_matched(tmp_path, place):
    bug = (GAIN, f"if ({ONE_CELL}) to[{place}] = 1; {GAIN}")
    env = on_driver(tmp_path, "pocl") | planting("pocl", bug)
    result = run_layered(tmp_path, LOOP, env, shadow=FAULTY_DRIVER, **IN_PAIRS)
    assert (result.summary["launches"], result.summary["matched"]) == (LAUNCHES, LAUNCHES - 1)
