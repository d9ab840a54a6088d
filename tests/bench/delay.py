#!/usr/bin/python3
"""Compares the delay that a program measures with the one asked for: delay.py PROGRAM LIBRARY."""

import subprocess
import sys
import tempfile

TOLERANCE = 0.10
# Nanoseconds asked for, and transfers timed.
CASES = {2_000: 20001, 10_000: 10001, 100_000: 2001, 1_000_000: 301, 10_000_000: 51}


def median(program: str, via: str, asked: int, variables: dict[str, str]) -> int:
    command = [program, "provider=shm", f"via={via}", f"count={CASES[asked]}"]
    return int(subprocess.check_output(command, env=variables, timeout=60))


def main(program: str, library: str) -> int:
    missed = False
    print(f"{'via':<12}{'asked (us)':>12}{'achieved (us)':>15}{'off by':>9}")
    with tempfile.TemporaryDirectory() as output:
        for via in ["call", "completion"]:
            for asked in CASES:
                variables = {"LD_PRELOAD": library, "LFI_OUTPUT": output, "LFI_SUMMARY": "no",
                             "LFI_RULES": f"* * * fi_tsend delay via={via} time={asked}ns"}
                bare = median(program, via, asked, {})
                achieved = median(program, via, asked, variables) - bare
                error = achieved / asked - 1
                missed |= abs(error) > TOLERANCE
                print(f"{via:<12}{asked / 1000:>12.0f}{achieved / 1000:>15.2f}{error:>+9.1%}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
