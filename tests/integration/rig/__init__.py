"""What integration tests import. docs/testing.md shows how to use it."""

from .case import Case, Report, each_provider, lengthy, needs_mpich
from .machine import BUILD, COMMAND, EXAMPLES, LIBRARY, PROGRAM_SOURCES, SOURCE, program, providers
from .mpi import mpich, open_mpi

__all__ = [
    "BUILD", "COMMAND", "EXAMPLES", "LIBRARY", "PROGRAM_SOURCES", "SOURCE", "Case", "Report",
    "each_provider", "lengthy", "mpich", "needs_mpich", "open_mpi", "program", "providers",
]
