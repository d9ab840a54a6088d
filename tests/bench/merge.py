#!/usr/bin/python3
"""Times `lfi report` on the files of a large job: merge.py PROGRAM LIBRARY COMMAND."""

import os
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FEW, MANY = 1_000, 10_000
MAX_SECONDS, MAX_MEGABYTES = 5, 200
MAX_PROFILED_SECONDS = 2
COUNT = "* * * * count"
PROFILE = "* * * * count,track,profile by=site"
# How much dearer a file may be among MANY than among FEW. In processor time, since on a busy
# machine only the long run has to wait its turn.
MAX_GROWTH = 2
RUNS = 3
USED_AT, PID_AT = 24, 40


def real_file(program: str, library: str, folder: Path, rules: str) -> bytes:
    variables = {"LD_PRELOAD": library, "LFI_OUTPUT": str(folder), "LFI_SUMMARY": "no",
                 "LFI_RULES": rules}
    subprocess.run([program, "provider=shm", "count=100"], env=variables, timeout=60, check=True,
                   stdout=subprocess.DEVNULL)
    (file,) = folder.glob("*.lfi")
    return file.read_bytes()


def write_job(original: bytes, folder: Path, ranks: int) -> None:
    """Each copy has its own pid and rank."""
    (used,) = struct.unpack_from("Q", original, USED_AT)
    contents = bytearray(original[:used])
    folder.mkdir()
    for rank in range(ranks):
        struct.pack_into("ii", contents, PID_AT, 1000 + rank, rank)
        with open(folder / f"{rank}.lfi", "wb") as file:
            file.write(contents)
            file.truncate(len(original))


def measure(command: list[str], status: int = 0) -> tuple[float, float, float]:
    """Seconds, processor seconds and megabytes."""
    start = time.monotonic()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    environment: dict[str, str] = {}
    pid = os.posix_spawn(command[0], command, environment, file_actions=quiet)
    _, ending, usage = os.wait4(pid, 0)
    if os.waitstatus_to_exitcode(ending) != status:
        sys.exit(f"{command} failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def main(program: str, library: str, command: str) -> int:
    missed = False
    print(f"{'format':<12}{'files':>8}{'seconds':>10}{'CPU':>8}{'MB':>8}")
    with tempfile.TemporaryDirectory() as top:
        original = real_file(program, library, Path(top, "counted"), COUNT)
        for ranks in [FEW, MANY]:
            write_job(original, Path(top, str(ranks)), ranks)
        for name in ["text", "html", "json", "yaml", "csv", "prometheus"]:
            each = {}
            for ranks in [FEW, MANY]:
                report = [command, "report", "--format", name, f"{top}/{ranks}"]
                runs = [measure(report) for _ in range(RUNS)]
                seconds, cpu, megabytes = (min(column) for column in zip(*runs))
                print(f"{name:<12}{ranks:>8}{seconds:>10.2f}{cpu:>8.2f}{megabytes:>8.0f}")
                missed |= seconds > MAX_SECONDS or megabytes > MAX_MEGABYTES
                each[ranks] = cpu / ranks
            missed |= each[MANY] > MAX_GROWTH * each[FEW]
        write_job(real_file(program, library, Path(top, "profiled"), PROFILE), Path(top, "sites"),
                  MANY)
        runs = [measure([command, "report", f"{top}/sites"]) for _ in range(RUNS)]
        seconds, cpu, megabytes = (min(column) for column in zip(*runs))
        print(f"{'profiled':<12}{MANY:>8}{seconds:>10.2f}{cpu:>8.2f}{megabytes:>8.0f}")
        missed |= cpu > MAX_PROFILED_SECONDS or megabytes > MAX_MEGABYTES
    return int(missed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
