"""The traffic of mpi_exchange.c, from mpi4py."""

from mpi4py import MPI

world = MPI.COMM_WORLD
for _ in range(50):
    for sender, size in enumerate([1000, 3000]):
        if world.rank == sender:
            world.Send(bytearray(size), dest=1 - sender)
        else:
            world.Recv(bytearray(size), source=sender)
