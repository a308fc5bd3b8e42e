"""Tests that meet faults of Ubuntu 24.04's rusticl, with the layer or without."""

import shutil
import subprocess

import pytest

FAULTS_OF_MESA_24_0 = {
    "clean-array-parameter-of-structs": "miscompiles this kernel",
    "clean-called-kernel-guarded-division": "crashes on this kernel",
    "clean-fft-round-trip-residual": "crashes on this kernel",
    "clean-printf": "crashes on this kernel",
    "founding-tiles-passed-to-callee": "crashes on the probe of this kernel",
    "test_a_kernels_own_fault_is_not_blamed": "crashes on this kernel",
    "undefined-behavior-private-bytes-as-words": "reads the misaligned words as the shadow does",
    "forks-6-rusticl": "now and then hangs in a forked child",
}


def has_mesa_24_0():
    query = ["dpkg-query", "-W", "-f", "${Version}", "mesa-opencl-icd"]
    return shutil.which(query[0]) and subprocess.run(
        query, capture_output=True, check=False
    ).stdout.startswith(b"24.0.")


def pytest_collection_modifyitems(items):
    if not has_mesa_24_0():
        return
    for item in items:
        for name, fault in FAULTS_OF_MESA_24_0.items():
            if name in item.name and "e2e" in item.path.parts:
                item.add_marker(pytest.mark.skip(reason=f"rusticl 24.0 {fault}"))
