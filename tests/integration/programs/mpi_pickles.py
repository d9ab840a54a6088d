"""Five objects from rank 0 to rank 1. mpi4py's recv probes for each, and then claims it."""

import time

from mpi4py import MPI

world = MPI.COMM_WORLD
for number in range(5):
    if world.rank == 0:
        time.sleep(0.01)
        world.send(number, dest=1)
    else:
        assert world.recv(source=0) == number
