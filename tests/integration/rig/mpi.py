"""Command lines for MPI ranks that talk through libfabric, which neither MPI does unasked."""

from . import machine


def open_mpi(command, fabric=True, ranks=2, provider="tcp;ofi_rxm"):
    path = ["--mca", "pml", "ob1", "--mca", "btl", "self,vader", "--mca", "mtl", "^ofi"]
    if fabric:
        # Open MPI 4.1 cannot start on the plain tcp provider of libfabric 2.
        path = ["--mca", "pml", "cm", "--mca", "mtl", "ofi", "--mca", "btl", "self",
                "--mca", "mtl_ofi_provider_include", provider]
    # Ranks that are bound, or spin, starve the test that runs beside them.
    return ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none",
            "--mca", "mpi_yield_when_idle", "1", *path, "-np", ranks, *command]


def mpich(command, provider, ranks=2):
    return [machine.MPICH / "bin/mpiexec", "-n", ranks, "-genv", "FI_PROVIDER", provider,
            "-genv", "MPIR_CVAR_CH4_NETMOD", "ofi", "-genv", "MPIR_CVAR_NOLOCAL", "1", *command]


def intel_mpi(command):
    """LD_LIBRARY_PATH, FI_PROVIDER_PATH and FI_PROVIDER are up to the caller."""
    return ["env", f"I_MPI_ROOT={machine.IMPI}", "I_MPI_FABRICS=ofi", "I_MPI_PIN=off",
            "I_MPI_HYDRA_IFACE=lo", machine.IMPI / "bin/mpiexec", "-n", 2, *command]
