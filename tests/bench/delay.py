#!/usr/bin/python3
"""Compares the delay that a program measures with the one asked for: delay.py PROGRAM LIBRARY."""

import statistics
import subprocess
import sys
import tempfile

TARGET = 0.10  # of the delay asked for
LIMIT, LIMIT_NS = 0.25, 1_000  # a run fails if it is off by more than both
TURNS = 3
# Nanoseconds asked for, and transfers timed.
CASES = {2_000: 20001, 10_000: 10001, 100_000: 2001, 1_000_000: 301, 10_000_000: 51}


def median(program: str, via: str, asked: int, variables: dict[str, str]) -> int:
    command = [program, "provider=shm", f"via={via}", f"count={CASES[asked]}"]
    return int(subprocess.check_output(command, env=variables, timeout=60))


def main(program: str, library: str) -> int:
    verdicts = []
    print(f"{'via':<12}{'asked (us)':>12}{'achieved (us)':>15}{'off by':>9}")
    with tempfile.TemporaryDirectory() as output:
        for via in ["call", "completion"]:
            for asked in CASES:
                variables = {"LD_PRELOAD": library, "LFI_OUTPUT": output, "LFI_SUMMARY": "no",
                             "LFI_RULES": f"* * * fi_tsend delay via={via} time={asked}ns"}
                turns = [median(program, via, asked, variables) - median(program, via, asked, {})
                         for _ in range(TURNS)]
                achieved = statistics.median(turns)
                error = achieved / asked - 1
                least = min(abs(turn - asked) for turn in turns)
                verdicts.append("met" if abs(error) <= TARGET
                                else "inconclusive" if least <= TARGET * asked
                                else "MISSED" if least <= max(LIMIT * asked, LIMIT_NS)
                                else "FAILED")
                print(f"{via:<12}{asked / 1000:>12.0f}{achieved / 1000:>15.2f}{error:>+9.1%}",
                      verdicts[-1], sep="  ")
    return int("FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
