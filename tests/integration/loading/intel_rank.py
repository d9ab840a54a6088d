"""A rank that sends ROUNDS messages of SIZE bytes to the other. Intel's runtime has no mpi.h."""

import ctypes
import sys

# The values of MPICH's ABI, which Intel MPI has too.
WORLD, BYTE, STATUS_IGNORE = 0x44000000, 0x4c00010d, ctypes.c_void_p(1)

rounds, size = map(int, sys.argv[1:])
mpi = ctypes.CDLL("libmpi.so.12", ctypes.RTLD_GLOBAL)
rank = ctypes.c_int()
sent, received = ctypes.create_string_buffer(size), ctypes.create_string_buffer(size)

mpi.MPI_Init(None, None)
mpi.MPI_Comm_rank(WORLD, ctypes.byref(rank))
other = 1 - rank.value
for _ in range(rounds):
    assert mpi.MPI_Sendrecv(sent, size, BYTE, other, 0, received, size, BYTE, other, 0, WORLD,
                            STATUS_IGNORE) == 0
mpi.MPI_Finalize()
