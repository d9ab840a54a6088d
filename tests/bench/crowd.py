"""Makes the result files of a large job from those of a small, real one."""

import json
import random
import re
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from merge import PID_AT, USED_AT

HEADER_SIZE_AT, JOB_SIZE_AT = 16, 72
COUNTS, COUNTS_AGAIN_AT, STACK, STACK_WAITING_AT = 5, 48, 27, 16
ADDRESS = re.compile(rb"127\.0\.0\.1:\d{5}\0")


def chunks(contents: bytearray) -> Iterator[tuple[int, int, int, int]]:
    """The type of each, and where it starts, where its tail does, and where it ends."""
    (start,) = struct.unpack_from("I", contents, HEADER_SIZE_AT)
    while start < len(contents):
        kind, fixed_size, size = struct.unpack_from("HHI", contents, start)
        yield kind, start, start + fixed_size, start + size
        start += size


def vary_figures(contents: bytearray, chance: random.Random) -> None:
    """Equal copies would make a smaller page than a real job does."""
    for kind, start, tail, end in chunks(contents):
        places = {COUNTS: [start + COUNTS_AGAIN_AT, *range(tail, end, 8)],
                  STACK: [start + STACK_WAITING_AT]}
        for place in places.get(kind, []):
            (value,) = struct.unpack_from("Q", contents, place)
            struct.pack_into("Q", contents, place, int(value * chance.uniform(1, 1.2)))


def write_crowd(command: Path, real: Path, folder: Path, models: list[int]) -> None:
    """Rank N is a copy of the real rank models[N], with its peers as far away as that one's."""
    report = subprocess.check_output([command, "report", "--format", "json", real])
    processes = json.loads(report)["processes"]
    owners = {address.encode() + b"\0": process["rank"] for process in processes
              for domain in process["domains"] for address in domain["addresses"]}
    files = [next(real.glob(f"*.{process['pid']}.lfi")).read_bytes() for process in processes]
    chance, half = random.Random(1), len(files) // 2
    folder.mkdir()
    for rank, model in enumerate(models):
        contents = bytearray(files[model][:struct.unpack_from("Q", files[model], USED_AT)[0]])
        struct.pack_into("i", contents, PID_AT + 4, rank)
        struct.pack_into("I", contents, JOB_SIZE_AT, len(models))
        for found in ADDRESS.finditer(bytes(contents)):
            distance = (owners[found[0]] - model + half) % len(files) - half
            port = 10000 + (rank + distance) % len(models)
            contents[found.start():found.end()] = b"127.0.0.1:%d\0" % port
        vary_figures(contents, chance)
        with open(folder / f"{rank}.lfi", "wb") as file:
            file.write(contents)
            file.truncate(len(files[model]))
