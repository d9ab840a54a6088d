#!/usr/bin/python3
"""Times `lfi why` on a deadlocked ring of many ranks: why.py PROGRAM COMMAND."""

import json
import os
import re
import signal
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from merge import FEW, MANY, MAX_GROWTH, MAX_SECONDS, PID_AT, RUNS, USED_AT, measure

MAX_LINES = 12
ADDRESS = re.compile(rb"127\.0\.0\.1:\d{5}\0")


def why(command: str, folder: Path, form: str) -> str:
    return subprocess.run([command, "why", "--format", form, folder], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL, timeout=60, text=True).stdout


def real_file(program: str, command: str, folder: Path) -> tuple[bytes, bytes]:
    """Of one of two processes that wait for each other, and the address of the other."""
    run = [command, "run", "-q", "-o", str(folder), "--", program, "provider=tcp;ofi_rxm",
           "scene=both_receive"]
    with subprocess.Popen(run, start_new_session=True) as job:
        try:
            deadline = time.monotonic() + 60
            while not (said := why(command, folder, "text")).startswith("deadlock"):
                if time.monotonic() > deadline:
                    sys.exit(f"the job did not deadlock: {said}")
                time.sleep(0.5)
        finally:
            os.killpg(job.pid, signal.SIGKILL)
    pid, peer = re.findall(r"pid (\d+) has waited .*? for (\S+),", " ".join(said.split()))[0]
    (file,) = folder.glob(f"*.{pid}.lfi")
    return file.read_bytes(), peer.encode() + b"\0"


def write_ring(original: bytes, peer: bytes, folder: Path, ranks: int) -> None:
    """Each copy has its own rank and port, and waits for the next."""
    (used,) = struct.unpack_from("Q", original, USED_AT)
    addresses = list(ADDRESS.finditer(original[:used]))
    contents = bytearray(original[:used])
    folder.mkdir()
    for rank in range(ranks):
        struct.pack_into("i", contents, PID_AT + 4, rank)
        for found in addresses:
            port = 10000 + (rank + (found[0] == peer)) % ranks
            contents[found.start():found.end()] = b"127.0.0.1:%d\0" % port
        with open(folder / f"{rank}.lfi", "wb") as file:
            file.write(contents)
            file.truncate(len(original))


def main(program: str, command: str) -> int:
    missed = False
    each = {}
    print(f"{'files':>8}{'seconds':>10}{'CPU':>8}{'MB':>8}{'lines':>8}")
    with tempfile.TemporaryDirectory() as top:
        original, peer = real_file(program, command, Path(top, "real"))
        for ranks in [FEW, MANY]:
            folder = Path(top, str(ranks))
            write_ring(original, peer, folder, ranks)
            runs = [measure([command, "why", str(folder)], status=1) for _ in range(RUNS)]
            seconds, cpu, megabytes = (min(column) for column in zip(*runs))
            lines = len(why(command, folder, "text").splitlines())
            print(f"{ranks:>8}{seconds:>10.2f}{cpu:>8.2f}{megabytes:>8.0f}{lines:>8}")
            verdict = json.loads(why(command, folder, "json"))
            if (verdict["verdict"], verdict["culprits"]) != ("deadlock", list(range(ranks))):
                sys.exit(f"a wrong verdict: {verdict['summary']}")
            missed |= seconds > MAX_SECONDS or lines > MAX_LINES
            each[ranks] = cpu / ranks
    return int(missed or each[MANY] > MAX_GROWTH * each[FEW])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
