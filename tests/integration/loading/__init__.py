"""What the tests of the ways of loading share."""

from rig import BUILD, machine, program

AARCH64 = machine.optional_folder("LFI_TEST_AARCH64")
FOLDER = (AARCH64 or BUILD) / "tests/integration/loading"
LIBRARY = (AARCH64 or BUILD) / "src/loader/liblfi.so"
HOOK_FOLDER = LIBRARY.parent / "libfabric"


def static(**arguments):
    """`transfer`, stripped, with the system's libfabric.a inside."""
    return [FOLDER / "transfer_static", *program("transfer", **arguments)[1:]]


def hook_variables():
    return {"LD_PRELOAD": " ".join(machine.RUNTIME) or None, "FI_HOOK": "lfi",
            "FI_PROVIDER_PATH": HOOK_FOLDER}


def emulated(command, variables):
    """The command and variables for qemu-user, whose own loader must not see the preload."""
    rest = dict(variables)
    preload = rest.pop("LD_PRELOAD", "")
    search = f"{rest.pop('LD_LIBRARY_PATH', machine.FABRIC)}:/usr/aarch64-linux-gnu/lib"
    return ["qemu-aarch64", "-E", f"LD_PRELOAD={preload}", "-E", f"LD_LIBRARY_PATH={search}",
            *command], rest
