"""Where things are, from the LFI_TEST_* variables, and the environment that programs get."""

import functools
import json
import os
import shutil
import subprocess
from pathlib import Path


def optional_folder(variable):
    value = os.environ.get(variable)
    return Path(value).resolve() if value else None


SOURCE = Path(__file__).resolve().parents[3]
EXAMPLES = SOURCE / "etc/lfi/examples"
PROGRAM_SOURCES = SOURCE / "tests/integration/programs"
BUILD = optional_folder("LFI_TEST_BUILD") or SOURCE / "build"
LIBRARY = BUILD / "src/loader/liblfi.so"
COMMAND = BUILD / "src/cli/lfi"
FABRIC = optional_folder("LFI_TEST_FABRIC")
MPICH = optional_folder("LFI_TEST_MPICH")
IMPI = optional_folder("LFI_TEST_IMPI")
GUEST = optional_folder("LFI_TEST_GUEST")
SLURM = optional_folder("LFI_TEST_SLURM")
VIZTRACER = optional_folder("LFI_TEST_VIZTRACER")
PROMTOOL = os.environ.get("LFI_TEST_PROMTOOL") or shutil.which("promtool")
# A sanitizer's runtime refuses to start unless it is the first library.
RUNTIME = os.environ.get("LFI_TEST_PRELOAD", "").split()

# These keep traffic on loopback where the run could not make a network namespace.
LOOPBACK = {name: "lo" for name in [
    "FI_NET_IFACE", "FI_SOCKETS_IFACE", "FI_TCP_IFACE", "FI_UDP_IFACE", "HYDRA_IFACE",
    "OMPI_MCA_btl_tcp_if_include", "OMPI_MCA_oob_tcp_if_include",
]}
INHERITED = ["ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"]


def environment():
    """Nothing of the caller's leaks in: no LFI_*, FI_*, rank or locale variable."""
    variables = {"PATH": "/usr/sbin:/usr/bin:/sbin:/bin", **LOOPBACK}
    variables.update((name, os.environ[name]) for name in INHERITED if name in os.environ)
    if FABRIC:
        variables["LD_LIBRARY_PATH"] = str(FABRIC)
    if RUNTIME:
        variables["LD_PRELOAD"] = " ".join(RUNTIME)
    return variables


def program(name, **arguments):
    """The command line of a test program. A list becomes NAME=A,B."""
    def spell(value):
        return ",".join(map(str, value)) if isinstance(value, (list, tuple)) else value

    return [BUILD / "tests/integration/programs" / name,
            *(f"{key}={spell(value)}" for key, value in arguments.items())]


@functools.cache
def fabric_version():
    printed = subprocess.check_output(program("fabric_version"), env=environment(), timeout=60)
    return tuple(json.loads(printed))


def providers():
    """The software providers that have RDM endpoints."""
    plain_tcp = ["tcp"] if fabric_version() >= (2, 0) else []
    return ["shm", "tcp;ofi_rxm", "sockets", "udp;ofi_rxd", *plain_tcp]
