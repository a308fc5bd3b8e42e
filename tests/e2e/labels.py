"""The case files, sorted by their labels. TEST_LONG adds those in `more/`."""

import re

from harness import CASES, LONG, case_path, planted_bug

FILES = CASES.rglob("*.cl") if LONG else CASES.glob("*.cl")
NAMES = sorted(str(path.relative_to(CASES).with_suffix("")) for path in FILES)


def labels(case):
    return dict(re.findall(r"^//! (expect|line) (.*)$", case_path(case).read_text(), re.MULTILINE))


CLEAN = [name for name in NAMES if labels(name)["expect"] == "clean"]
MISCOMPILED = [name for name in NAMES if planted_bug(name) and name not in CLEAN]
FAULTY = [name for name in NAMES if name not in CLEAN and name not in MISCOMPILED]
# Valid, with an output that no number of runs on the shadow can vouch for.
UNDECIDED = {
    "clean-jacobi-eigenvectors-degenerate": "chaotic",
    "clean-stored-addresses": "addresses",
    "more/clean-bump-allocated-varints": "atomic-order",
    "clean-lists-from-one-pool": "atomic-order",
    "clean-ticket-queue-collatz": "atomic-order",
    "clean-counts-interrupted-pairs": "atomic-order",
    "more/clean-bloom-first-sighting": "atomic-order",
    "more/clean-cuckoo-eviction": "atomic-order",
    "more/clean-dictionary-encode": "atomic-order",
    "more/clean-greedy-matching-rollback": "atomic-order",
    "more/clean-kcore-peel": "atomic-order",
    "more/clean-mesh-two-allocators": "atomic-order",
    "more/clean-particle-free-list": "atomic-order",
    "more/clean-spgemm-row-hash": "chaotic",
    "more/clean-sssp-packed-frontier": "atomic-order",
}


def assert_silent(case, result, undecided=UNDECIDED):
    if result.summary["inconclusive_reasons"] != {undecided.get(case): 1}:
        result.assert_all_matched(1)
    assert not result.of_type("note"), result.stderr


def assert_explained(case, finding):
    assert finding["cause"] in labels(case)["expect"].split()
    assert set(finding["lines"]) & set(map(int, labels(case)["line"].split()))
    assert finding["fix"]
