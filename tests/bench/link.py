#!/usr/bin/python3
"""Compares what an MPI job measures under `link` with what the rule asked for."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from waiting import launchers

TARGET = 0.05  # of the figure asked for
LIMIT = 5  # a run fails if it is off by this many times what the target allows
MIB = 2**20


class Row(NamedTuple):
    link: str  # the rule's options
    job: str  # the arguments of link.c
    asked: float  # microseconds added to the bare time, or MiB/s for a stream
    slack: float = 0  # microseconds that the target allows in any case


ROWS = {
    "pingpong 10us": Row("latency=10us size=8", "pingpong 10001", 20),
    "pingpong 100us": Row("latency=100us size=8", "pingpong 2001", 200),
    "pingpong 10ms": Row("latency=10ms size=8", "pingpong 21", 20_000),
    "overlap 50ms": Row("latency=50ms", "overlap 7 100000", 0, slack=TARGET * 100_000),
    "arrival 100us": Row("latency=100us", "arrival 101 5000", 100, slack=100),
    "arrival 1ms": Row("latency=1ms", "arrival 101 5000", 1_000, slack=100),
    "arrival 10ms": Row("latency=10ms", "arrival 15 30000", 10_000, slack=100),
    "burst 10ms": Row("latency=10ms", "burst 21 8", 10_000),
    "get 10ms": Row("latency=10ms", "get 21", 20_000),
    "mpi4py 10ms": Row("latency=10ms", "mpi4py 21", 10_000),
    "stream 10MB/s single": Row("rate=10MB/s", "stream 7 1", 10),
    "stream 10MB/s window": Row("rate=10MB/s", "stream 1 16", 10),
    "stream 1Gbit single": Row("rate=1Gbit", "stream 51 1", 1e9 / 8 / MIB),
    "stream 1Gbit window": Row("rate=1Gbit", "stream 5 16", 1e9 / 8 / MIB),
}


def command(mpi: str, launcher: list[str], program: Path, row: Row) -> list[str] | None:
    scene, *arguments = row.job.split()
    if scene == "mpi4py":  # Debian builds it for Open MPI
        script = str(Path(__file__).with_name("link_mpi4py.py"))
        return [*launcher, "2", "/usr/bin/python3", script, *arguments] \
            if mpi == "Open MPI" else None
    # Open MPI's other kinds of window bypass its libfabric transport.
    window = ["--mca", "osc", "pt2pt"] if mpi == "Open MPI" and scene == "get" else []
    return [*launcher, "2", *window, str(program), scene, *arguments]


def figure(row: Row, job: list[str]) -> float:
    seconds = float(subprocess.check_output(job, timeout=120, stdin=subprocess.DEVNULL))
    return 1 / seconds if row.job.startswith("stream") else seconds * 1e6


def turn(lfi: str, row: Row, job: list[str]) -> tuple[float, float]:
    """The bare figure, and the one to compare with what was asked."""
    bare = figure(row, job)
    with tempfile.TemporaryDirectory() as folder:
        linked = figure(row, [lfi, "run", "-q", "-o", folder, "-e", f"* * * data link {row.link}",
                              "--", *job])
        report = json.loads(subprocess.check_output([lfi, "report", "-f", "json", folder]))
    if not any(rule["fired"] for process in report["processes"] for rule in process["rules"]):
        raise RuntimeError("the link reached no transmit")
    return bare, linked if row.job.startswith("stream") else linked - bare


def judge(name: str, row: Row, turns: list[tuple[float, float]]) -> str:
    bare = statistics.median(each for each, _ in turns)
    achieved = statistics.median(each for _, each in turns)
    allowed = max(TARGET * row.asked, row.slack)
    least = min(abs(each - row.asked) for _, each in turns)
    verdict = ("met" if abs(achieved - row.asked) <= allowed else "inconclusive" if least <= allowed
               else "MISSED" if least <= LIMIT * allowed else "FAILED")
    cells = [bare, row.asked, achieved, allowed, LIMIT * allowed]
    print(f"{name:<30}", *(f"{cell:>10.1f}" for cell in cells), f"  {verdict}", sep="", flush=True)
    return verdict


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Rows: " + ", ".join(ROWS))
    parser.add_argument("source", help="link.c")
    parser.add_argument("lfi", help="the command")
    parser.add_argument("words", nargs="*", help="only rows with all of these, as in: MPICH 10us")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_intermixed_args()
    verdicts = []
    print("Times are in microseconds, and asked and achieved are added to bare.\n"
          "Streams are in MiB/s, with messages of 1 MiB, singly or in windows of 16.\n")
    print(f"{'row':<30}", *(f"{title:>10}" for title in
                            ["bare", "asked", "achieved", "target ±", "limit ±"]), sep="")
    with tempfile.TemporaryDirectory() as scratch:
        for mpi, (launcher, program) in launchers(options.source, Path(scratch)).items():
            for title, row in ROWS.items():
                name, job = f"{mpi} {title}", command(mpi, launcher, program, row)
                if job and mpi != "Intel MPI" and all(word in name for word in options.words):
                    turns = [turn(options.lfi, row, job) for _ in range(options.turns)]
                    verdicts.append(judge(name, row, turns))
    if not verdicts:
        parser.error("no row has all of those words")
    return int("FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main())
