"""Hangs: after some traffic, rank 1 waits for tag 77 while rank 0 sends tag 78."""

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(20):
    world.Barrier()
if world.rank == 0:
    world.Send(bytearray(1234), dest=1, tag=78)
else:
    world.Recv(bytearray(1234), source=0, tag=77)
world.Barrier()
