#!/usr/bin/python3
"""Measures lfi beside bare libfabric and its own hooks. docs/performance.md has the method."""

import argparse
import os
import sys
import tempfile
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from measure import Bench, Case, Spread


class Target(NamedTuple):
    target: float
    limit: float | None = None  # a run fails past this; by default past the target
    over: str | None = None  # the figure is the excess over this case


TARGETS = {
    # Instructions added to a round, by the name of the case.
    "unselected": Target(0),
    "count": Target(88),
    "count-1000-rules": Target(0, over="count"),
    "count-1000-endpoints": Target(0, over="count"),
    "count-2-threads": Target(0, over="count"),
    "hook": Target(66),
    "count-size": Target(270),
    "count-1-fault": Target(270),
    "count-2-faults": Target(360),
    "count-3-faults": Target(450),
    "fault-when": Target(240),
    "fault-probability": Target(240),
    "fault-size": Target(240),
    "fault-after": Target(240),
    "fault-disarmed": Target(240),
    "count-disarmed-drop": Target(400),
    "count-disarmed-delay": Target(400, limit=570),
    "count-by-peer": Target(250),
    "profile": Target(180, over="count"),
    "track": Target(600, limit=935),
    # Where the standing receives fall in the hash table moves this one by some tens.
    "track-null": Target(0, limit=400, over="track-distinct"),
    "validate": Target(1200),
    "validate-demand": Target(1200),
    "link": Target(400),
    "link-completion": Target(400),
    "record": Target(800),  # its target is a time; this catches a regression
    # Instructions added to the closing of an endpoint.
    "close-10000": Target(0, over="close-10"),
    # System calls a line.
    "log-file": Target(1),
    "log-stderr": Target(1),
    # These vary from run to run, so their limits are well outside the noise.
    "count, ns over monitor": Target(0, limit=20),
    "count-2-threads, ns over count": Target(0, limit=100),
    "track-10000, times track": Target(1.1, limit=2),
    "track-null, whole round, times track-distinct": Target(1.1, limit=1.5),
    "record, times clock": Target(1.2, limit=6),
    "log-file, times trace": Target(0.8, limit=1.4),
    "log-stderr, times trace": Target(0.8, limit=1.4),
    "start, times an empty preload": Target(1.1, limit=1.25),
    "count, KiB resident": Target(1024, limit=1280),
    "count, KiB of result file": Target(1024),
    "NetPIPE, % slower": Target(1, limit=15),
    "NetPIPE by default, % slower": Target(3, limit=15),
}
Figures = Iterator[tuple[str, Spread]]

COUNT = "* * * tagged,cq count"
TRACK = "* * * tagged track"
VALIDATE = "* * * * validate checks=!buffer-changed"
LINK = "* * * tagged link latency=0"
DEFAULT = "* * * * count,track,profile"  # of `lfi run`
FAULT = "* * * tagged,cq fail-inject"
QUIET_FAULTS = [f"{FAULT} when={number}000000000000" for number in [1, 2, 3]]
OTHER_RULES = "\n".join(f"other{i} * * tagged,cq log\n* * * rma count size={i}" for i in range(500))
TWENTY_RULES = "".join(
    f"solver{i} tcp,verbs rdm tagged.send log,fail-inject error=EIO when=100 rank=1\n"
    f"daos{i},mgmt verbs * rma,mr delay time=20us size=64k..\n"
    f"train{i} * * data count\n"
    f"[service{i}]\nprogram = python{i}\nops = tagged, cq\naction = count, record\n\n"
    for i in range(5))

CASES = {
    "monitor": Case(hook="monitor"),
    "trace": Case(hook="trace", rounds=500),
    "clock": Case(reads_clock=True),
    "unselected": Case("* * * rma,atomic count"),
    "count": Case(COUNT),
    "count-1000-rules": Case(f"{OTHER_RULES}\n{COUNT}"),
    "count-1000-endpoints": Case(COUNT, arguments=("endpoints=1000",)),
    "count-2-threads": Case(COUNT, arguments=("threads=2",)),
    "hook": Case("* * * * hook plugin=../libconsumer.so"),
    "count-size": Case(f"{COUNT} size=1.."),
    "count-1-fault": Case("\n".join([COUNT, *QUIET_FAULTS[:1]])),
    "count-2-faults": Case("\n".join([COUNT, *QUIET_FAULTS[:2]])),
    "count-3-faults": Case("\n".join([COUNT, *QUIET_FAULTS])),
    "fault-when": Case(QUIET_FAULTS[0]),
    "fault-probability": Case(f"{FAULT} probability=0.000000001"),
    "fault-size": Case("* * * tagged fail-inject size=1M.."),
    "fault-after": Case(f"{FAULT} after=3600s"),
    "fault-disarmed": Case(f"{FAULT} armed=no"),
    "count-disarmed-drop": Case(f"{COUNT}\n* * * send drop armed=no"),
    "count-disarmed-delay": Case(f"{COUNT}\n* * * tagged delay via=completion time=1ms armed=no"),
    "count-by-peer": Case(f"{COUNT} by=peer"),
    "profile": Case("* * * tagged,cq profile"),
    "default": Case(DEFAULT),
    "track": Case(TRACK),
    "track-10000": Case(TRACK, arguments=("outstanding=10000",)),
    "track-distinct": Case(TRACK, arguments=("standing=1000",), rounds=512),
    "track-null": Case(TRACK, arguments=("standing=1000", "null_contexts=1"), rounds=512),
    "close-10": Case(TRACK, arguments=("outstanding=10",), rounds=512, closes=True),
    "close-10000": Case(TRACK, arguments=("outstanding=10000",), rounds=512, closes=True),
    "validate": Case(VALIDATE),
    "validate-demand": Case(f"{VALIDATE} demand=yes"),
    "link": Case(LINK),
    "link-completion": Case(LINK, arguments=("completes=1",)),
    "record": Case("* * * tagged,cq record"),
    "log-file": Case("* * * tagged,cq log to=calls.log", rounds=500),
    "log-stderr": Case("* * * tagged,cq log", rounds=500),
}


def exact(bench: Bench, cases: dict[str, Case]) -> Figures:
    logs = [name for name in cases if name.startswith("log")]
    counted = {name: case for name, case in cases.items() if name not in [*logs, "clock"]}
    totals = bench.all_instructions(list(counted.values()))
    added = {name: round(totals[case] - totals[case.bare()]) for name, case in counted.items()}
    print(f"{'Instructions':<26}{'bare':>10}{'added':>10}")
    for name, case in counted.items():
        print(f"{name:<26}{totals[case.bare()]:>10.0f}{added[name]:>10}")
        if name != "unselected" and added[name] < 10:
            raise RuntimeError(f"'{name}' added so little that nothing was intercepted")
        if name in TARGETS:
            over = TARGETS[name].over
            yield name, Spread(added[name] - (added[over] if over else 0))
    for name in logs:
        each = round(bench.system_calls(cases[name]), 1)
        if each == 0:
            raise RuntimeError(f"'{name}' made no system calls: nothing was logged")
        yield name, Spread(each)


def times(bench: Bench, cases: dict[str, Case], turns: int) -> Figures:
    cases = {name: case for name, case in cases.items() if not case.closes}
    samples = bench.all_times(list(cases.values()), turns)
    bare = {name: [turn[case.bare()] for turn in samples] for name, case in cases.items()}
    whole = {name: [turn[case] for turn in samples] for name, case in cases.items()}
    added = {name: [a - b for a, b in zip(whole[name], bare[name])] for name in cases}
    print(f"\n{'Nanoseconds':<26}{'bare':>20}{'added':>20}")
    for name in cases:
        cells = [f"{Spread.of(ns[name]):.1f}" for ns in [bare, added]]
        print(f"{name:<26}{cells[0]:>20}{cells[1]:>20}")
    for name in TARGETS:  # those of the form "CASE, HOW OTHER_CASE"
        case, other = name.split(",")[0], name.split()[-1]
        if case != other and case in cases and other in cases:
            ns = whole if "whole round" in name else added
            yield name, Spread.of([a / max(b, 1) if " times " in name else a - b
                                   for a, b in zip(ns[case], ns[other])])


def start(bench: Bench, turns: int) -> Figures:
    _, parsing = bench.starts(TWENTY_RULES + "* * * data count rank=9999", 200 * turns)
    empty, ratio = bench.starts(TWENTY_RULES, 200 * turns)
    print(f"\nStart under an empty preload: {empty:.0f} us; parsing the rules: {parsing:.2f} times")
    yield "start, times an empty preload", ratio


def memory(bench: Bench, turns: int) -> Figures:
    resident, file = bench.memory(CASES["count"], turns)
    yield "count, KiB resident", resident
    yield "count, KiB of result file", Spread(file)


def netpipe(bench: Bench, turns: int) -> Figures:
    cases = [Case(), Case("* * * data,cq count"), Case(DEFAULT)]
    runs = [[bench.netpipe(case) for case in cases] for _ in range(turns)]
    print(f"\nNetPIPE without lfi: {Spread.of([run[0] for run in runs]):.2f} us")
    for index, name in enumerate(["NetPIPE, % slower", "NetPIPE by default, % slower"], 1):
        yield name, Spread.of([100 * (run[index] / run[0] - 1) for run in runs])


def judge(figures: dict[str, Spread]) -> bool:
    """Prints the verdicts, and returns whether all the figures are within their limits."""
    verdicts = []
    print(f"\n{'Figure':<48}{'measured':>16}{'target':>8}{'limit':>8}")
    for name, figure in figures.items():
        target, limit, over = TARGETS[name]
        limit = target if limit is None else limit
        least = figure.median - figure.spread
        verdicts.append("met" if figure.median <= target else "inconclusive" if least <= target
                        else "MISSED" if least <= limit else "FAILED")
        name += f", over {over}" if over else ""
        name += ", system calls a line" if name.startswith("log") and name in CASES else ""
        measured = format(figure, ".3f" if figure.spread else ".7g")
        print(f"{name:<46}{measured:>18}{target:>8}{limit:>8}  {verdicts[-1]}")
    return "FAILED" not in verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Cases: " + " ".join(CASES))
    parser.add_argument("build", type=Path)
    parser.add_argument("cases", nargs="*", help="names or patterns; by default all")
    parser.add_argument("--only", action="append",
                        choices=["exact", "times", "start", "memory", "netpipe"])
    parser.add_argument("--library", type=Path, help="a liblfi.so in place of the build's")
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_intermixed_args()
    names: set[str | None] = set()
    for pattern in options.cases or (TARGETS.keys() & CASES if options.only == ["exact"] else "*"):
        found = [name for name in CASES if fnmatchcase(name, pattern)]
        if not found:
            parser.error(f"no case matches '{pattern}'")
        names.update(found, (TARGETS[name].over for name in found if name in TARGETS))
    environment = os.environ.get("LFI_TEST_MPICH")
    if not environment:
        print("SKIPPED: the comparisons with FI_HOOK, which need libfabric 2.6; see scripts/bench")
    cases = {name: case for name, case in CASES.items()
             if name in names and (environment or not case.hook)}
    with tempfile.TemporaryDirectory() as scratch:
        fabric = Path(environment, "lib") if environment else None
        library = options.library and options.library.resolve()
        bench = Bench(options.build.resolve(), library, fabric, Path(scratch))
        parts = {"exact": exact(bench, cases), "times": times(bench, cases, options.turns),
                 "start": start(bench, options.turns), "memory": memory(bench, options.turns),
                 "netpipe": netpipe(bench, options.turns)}
        return int(not judge(dict(figure for name in options.only or parts
                                  for figure in parts[name])))


if __name__ == "__main__":
    sys.exit(main())
