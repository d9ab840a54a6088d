"""Prints the median seconds until mpi4py's recv, which probes, has an object: COUNT."""

import statistics
import sys
import time

from mpi4py import MPI

world = MPI.COMM_WORLD
times = []
for _ in range(int(sys.argv[1])):
    if world.rank == 0:
        world.send(None, 1)
        sent = world.recv(source=1)
        times.append(time.monotonic() - sent)
    else:
        world.recv(source=0)
        world.send(time.monotonic(), 0)
if world.rank == 0:
    print(statistics.median(times))
