"""Unmodified programs, with nothing set but the layer. `./dev long` runs more of them."""

from harness import BUILD, ROOT, on_driver, run_layered


def test_boost_sort_is_really_wrong_on_rusticl(tmp_path):
    result = run_layered(tmp_path, [BUILD / "tests/boost_sort"], on_driver(tmp_path, "rusticl"))
    if "sorted 1" in result.stdout:  # Mesa has mended it
        return result.assert_all_matched()
    first = result.findings[0]
    assert (first["kernel"], first["cause"]) == ("merge_sort_on_cpu_merge_blocks", "miscompile")
    assert first["buffers"][0]["name"] == "_buf1"


def test_boost_sort_is_right_on_pocl(tmp_path):
    result = run_layered(tmp_path, [BUILD / "tests/boost_sort"], on_driver(tmp_path, "pocl"))
    result.assert_all_matched()
    assert "sorted 1" in result.stdout
    assert "CLSHADOW_MODE=deep" in result.stderr


def test_clblast(tmp_path):
    env = on_driver(tmp_path, "rusticl")
    run_layered(tmp_path, ["clblast_test_xaxpy", "-q"], env).assert_all_matched()


def test_pyopencl_with_cold_and_warm_caches(tmp_path):
    env = on_driver(tmp_path, "rusticl") | {"XDG_CACHE_HOME": str(tmp_path)}
    for _ in range(2):
        result = run_layered(
            tmp_path, ["/usr/bin/python3", ROOT / "tests/apps/pyopencl_algorithms.py"], env
        )
        result.assert_all_matched()
        assert result.stdout == "ok\n"
