"""What the tests that use the programs of this folder import."""

import collections

from rig import BUILD, machine

FOLDER = BUILD / "tests/integration/mock"
OUTCOMES = ["ok", "again", "errors"]


def mock_variables(quirks=""):
    return {"FI_PROVIDER_PATH": FOLDER, "FI_PROVIDER": "mock", "MOCK_QUIRKS": quirks,
            "LFI_SUMMARY": "no"}


def libfabric2_variables():
    return {"LD_LIBRARY_PATH": machine.MPICH / "lib"}


def outcomes(rows):
    """Sums (op, counts) pairs into a Counter of (op, outcome)."""
    total = collections.Counter()
    for op, counts in rows:
        total.update({(op, outcome): counts.get(outcome, 0) for outcome in OUTCOMES})
    return +total


def reported(report):
    return outcomes((row["op"], row) for row in report["ops"])
