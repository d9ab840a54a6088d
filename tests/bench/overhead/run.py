#!/usr/bin/python3
"""Measures lfi beside bare libfabric and its own hooks. docs/performance.md has the method."""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from measure import Bench, Case, Spread

CALLS = 3  # in a round
# The target, what was measured, and whether it is met: None if the noise hides that.
Verdict = tuple[str, str, bool | None]
WORDS = {True: "met", False: "MISSED", None: "inconclusive"}

COUNT_RULE = "* * * tagged,cq count"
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
    "not selected": Case("* * * rma,atomic count"),
    "count": Case(COUNT_RULE),
    "count, 1,000 rules": Case(f"{OTHER_RULES}\n{COUNT_RULE}"),
    "count, 1,000 endpoints": Case(COUNT_RULE, arguments=("endpoints=1000",)),
    "count, 2 threads": Case(COUNT_RULE, arguments=("threads=2",)),
    "count and fail, when": Case(f"{COUNT_RULE}\n* * * tagged,cq fail-inject when=1000000000000"),
    "record": Case("* * * tagged,cq record"),
    "log": Case("* * * tagged,cq log to=calls.log", rounds=500),
    "fail, when": Case("* * * tagged,cq fail-inject when=1000000000000"),
    "fail, size": Case("* * * tagged fail-inject size=1M.."),
    "fail, unarmed": Case("* * * tagged,cq fail-inject armed=no"),
    "fail, probability": Case("* * * tagged,cq fail-inject probability=0.000000001"),
    "fail, window": Case("* * * tagged,cq fail-inject after=3600s"),
    "hook": Case("* * * * hook plugin=../libconsumer.so"),
    "track, 10": Case("* * * tagged track", arguments=("outstanding=10",)),
    "track, 10,000": Case("* * * tagged track", arguments=("outstanding=10000",)),
}


def no_more(a: Spread, b: Spread) -> bool | None:
    """Whether a is at most a tenth more than b."""
    excess = a.median - 1.1 * b.median
    return None if 0 < excess <= a.spread + b.spread else excess <= 0


def judge_instructions(added: dict[str, float]) -> Iterator[Verdict]:
    yield "not selected: 0 instructions", f"{added['not selected']:.0f}", added["not selected"] == 0
    if "monitor" in added:
        share = added["count"] / added["monitor"]
        yield "count: 0.6 of monitor's instructions", f"{share:.2f}", share <= 0.6
    for name in (name for name in added if name.startswith("fail")):
        each = added[name] / (2 if name == "fail, size" else CALLS)  # a read has no size
        yield f"{name}: 40 instructions a call", f"{each:.1f}", each <= 40
    each = added["hook"] / CALLS
    yield "hook: 25 instructions a call", f"{each:.1f}", each <= 25
    for name in ["count, 1,000 rules", "count, 1,000 endpoints", "count, 2 threads"]:
        more = added[name] - added["count"]
        yield f"{name}: no more instructions", f"{more:+.0f}", more == 0


def judge_times(added: dict[str, Spread]) -> Iterator[Verdict]:
    if "monitor" in added:
        count, monitor, trace = (added[name].median for name in ["count", "monitor", "trace"])
        yield "count: less time than monitor", f"{count:.1f} to {monitor:.1f} ns", count < monitor
        share = trace / added["record"].median
        yield "record: 1/150 of trace's time", f"1/{share:.0f}", share >= 150
        share = added["log"].median / trace
        yield "log: half of trace's time", f"{share:.2f}", share <= 0.5
    one, two = added["count"], added["count, 2 threads"]
    yield "count, 2 threads: no more time", f"{two:.1f} to {one:.1f} ns", no_more(two, one)
    few, many = added["track, 10"], added["track, 10,000"]
    yield "track: 30 ns an operation", f"{few.median:.1f} ns", few.median <= 30
    yield "track: flat to 10,000", f"{many:.1f} to {few:.1f} ns", no_more(many, few)


def calls(bench: Bench, turns: int) -> Iterator[Verdict]:
    cases = {name: case for name, case in CASES.items() if bench.fabric or not case.hook}
    bare = {case: bench.instructions(case) for case in {case.bare() for case in cases.values()}}
    counted = {name: round(bench.instructions(case) - bare[case.bare()], 1)
               for name, case in cases.items()}
    times = bench.added_times(list(cases.values()), turns)
    print(f"A bare round: {bare[Case()]:.0f} instructions, {times[Case()]:.1f} ns\n")
    print(f"{'Added per round':<26}{'instructions':>14}{'ns':>20}")
    for name, case in cases.items():
        print(f"{name:<26}{counted[name]:>14.1f}{format(times[case], '.1f'):>20}")
    for name, added in counted.items():
        if name != "not selected" and added < 10:
            raise RuntimeError(f"'{name}' added {added} instructions: nothing was intercepted")
    yield from judge_instructions(counted)
    yield from judge_times({name: times[case] for name, case in cases.items()})


def start(bench: Bench, turns: int) -> Iterator[Verdict]:
    _, ratio = bench.starts(TWENTY_RULES + "* * * data count rank=9999", 200 * turns)
    print(f"\nStart of a process that must parse the rules: {ratio:.2f} times an empty preload")
    empty, ratio = bench.starts(TWENTY_RULES, 200 * turns)
    yield ("start: 1.10 times an empty preload", f"{ratio:.3f} times {empty:.0f} us",
           ratio.median <= 1.1)


def memory(bench: Bench, turns: int) -> Iterator[Verdict]:
    resident, file = bench.memory(CASES["count"], turns)
    yield "count: under 1 MiB resident", f"{resident:.0f} KiB", resident.median < 1024
    yield "count: a file under 1 MiB", f"{file} KiB", file < 1024


def netpipe(bench: Bench, turns: int) -> Iterator[Verdict]:
    pairs = [(bench.netpipe(Case()), bench.netpipe(Case("* * * data,cq count")))
             for _ in range(turns)]
    bare = Spread.of([bare for bare, _ in pairs])
    change = Spread.of([100 * (counted / bare - 1) for bare, counted in pairs])
    yield ("NetPIPE: within 1% or the noise", f"{change:.1f} % of {bare:.2f} us",
           change.median <= max(1, change.spread))


PARTS: dict[str, Callable[[Bench, int], Iterator[Verdict]]] = {
    "calls": calls, "start": start, "memory": memory, "netpipe": netpipe}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", action="append", choices=PARTS)
    parser.add_argument("--turns", type=int, default=15)
    options = parser.parse_args()
    environment = os.environ.get("LFI_TEST_MPICH")
    if not environment:
        print("SKIPPED: the comparisons with FI_HOOK, which need libfabric 2.6; see scripts/bench")
    with tempfile.TemporaryDirectory() as scratch:
        fabric = Path(environment, "lib") if environment else None
        bench = Bench(options.build.resolve(), fabric, Path(scratch))
        verdicts = [verdict for name in options.only or PARTS
                    for verdict in PARTS[name](bench, options.turns)]
    print(f"\n{'Target':<46}{'measured':<36}")
    for target, measured, is_met in verdicts:
        print(f"{target:<46}{measured:<36}{WORDS[is_met]}")
    return int(any(is_met is False for _, _, is_met in verdicts))


if __name__ == "__main__":
    sys.exit(main())
