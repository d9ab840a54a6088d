#!/usr/bin/python3
"""Compares `profile` with an MPI job's own clock: waiting.py SOURCE COMMAND [CASE_WORD]..."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

TARGET, LIMIT = 5.0, 15.0  # percent of the wall time
SECONDS = 2
CASES = [("uneven", 2), ("uneven", 4), ("brief", 2), ("brief", 4), ("testing", 2), ("testing", 4)]
TIMED = ["MPI_Barrier", "MPI_Allreduce", "MPI_Recv"]
# These calls are outside of the time that the program measures.
UNTIMED = ["MPI_Init", "MPI_Alltoall", "MPI_Finalize"]
OPEN_MPI = ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "--mca", "pml", "cm",
            "--mca", "mtl", "ofi", "--mca", "btl", "self", "--mca", "mtl_ofi_provider_include",
            "tcp;ofi_rxm", "-np"]


def launchers(source: str, scratch: Path) -> dict[str, tuple[list[str], Path]]:
    found = {"Open MPI": (OPEN_MPI, scratch / "open_mpi")}
    subprocess.run(["mpicc.openmpi", "-g", "-O2", source, "-o", scratch / "open_mpi"], check=True)
    mpich = os.environ.get("LFI_TEST_MPICH")
    if not mpich:
        print("SKIPPED: MPICH, which needs LFI_TEST_MPICH; see scripts/bench")
        return found
    subprocess.run([f"{mpich}/bin/mpicc", "-cc=gcc", "-g", "-O2", source, "-o", scratch / "mpich",
                    f"-Wl,-rpath,{mpich}/lib"], check=True)
    found["MPICH"] = (["env", "MPIR_CVAR_CH4_NETMOD=ofi", "MPIR_CVAR_NOLOCAL=1", "FI_PROVIDER=tcp",
                       f"{mpich}/bin/mpiexec", "-n"], scratch / "mpich")
    intel = os.environ.get("LFI_TEST_IMPI")
    if intel:  # it has MPICH's ABI
        subprocess.run(["gcc", "-g", "-O2", source, "-o", scratch / "intel", f"-I{mpich}/include",
                        f"-L{intel}/lib", "-Wl,--allow-shlib-undefined", "-lmpi"], check=True)
        found["Intel MPI"] = (
            ["env", f"I_MPI_ROOT={intel}", f"LD_LIBRARY_PATH={intel}/lib", "I_MPI_FABRICS=ofi",
             f"FI_PROVIDER_PATH={intel}/lib", "FI_PROVIDER=tcp", "I_MPI_HYDRA_IFACE=lo",
             "I_MPI_COLL_INTRANODE=pt2pt", f"{intel}/bin/mpiexec", "-n"], scratch / "intel")
    return found


def errors(lfi: str, job: list[str], folder: str) -> tuple[float, float, float]:
    """In percent: the most that a rank waited, and the worst error for a rank and for a site."""
    lines = subprocess.check_output([lfi, "run", "-q", "-o", folder, "--", *job], timeout=120,
                                    stdin=subprocess.DEVNULL)
    truths = {truth["rank"]: truth for truth in map(json.loads, lines.splitlines())}
    report = json.loads(subprocess.check_output([lfi, "report", "-f", "json", folder]))
    if {process["rank"] for process in report["processes"]} != truths.keys():
        raise RuntimeError("lfi did not see every rank")
    shares, of_ranks, of_sites = [], [], []
    for process in report["processes"]:
        truth = truths[process["rank"]]
        percent = 100 / truth["wall"]
        seen = {api: sum(site["waiting_ns"] / 1e9 for site in process["sites"]
                         if site["api"] == api) for api in TIMED + UNTIMED}
        total = process["waiting_ns"] / 1e9 - sum(seen[api] for api in UNTIMED)
        shares.append(percent * sum(truth[api] for api in TIMED))
        of_ranks.append(percent * total - shares[-1])
        of_sites += [percent * (seen[api] - truth[api]) for api in TIMED]
    return max(shares), max(of_ranks, key=abs), max(of_sites, key=abs)


def main(source: str, lfi: str, *words: str) -> int:
    verdicts = []
    print(f"{'case':<24}{'waited, %':>10}{'worst rank':>12}{'worst site':>12}")
    with tempfile.TemporaryDirectory() as scratch:
        for mpi, (launcher, program) in launchers(source, Path(scratch)).items():
            for scene, ranks in CASES:
                name = f"{mpi} {scene} {ranks}"
                if not all(word in name for word in words):
                    continue
                job = [*launcher, str(ranks), str(program), scene, str(SECONDS)]
                waited, of_rank, of_site = errors(lfi, job, f"{scratch}/{name}")
                worst = max(abs(of_rank), abs(of_site))
                verdicts.append("met" if worst <= TARGET else "MISSED" if worst <= LIMIT
                                else "FAILED")
                print(f"{name:<24}{waited:>10.1f}{of_rank:>+12.1f}{of_site:>+12.1f}", verdicts[-1],
                      sep="  ", flush=True)
    return int("FAILED" in verdicts)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
