"""What the tests of the ways of loading share."""

from rig import BUILD, LIBRARY, machine, program

FOLDER = BUILD / "tests/integration/loading"
HOOK_FOLDER = LIBRARY.parent / "libfabric"


def static(**arguments):
    """`transfer`, stripped, with the system's libfabric.a inside."""
    return [FOLDER / "transfer_static", *program("transfer", **arguments)[1:]]


def hook_variables():
    return {"LD_PRELOAD": " ".join(machine.RUNTIME) or None, "FI_HOOK": "lfi",
            "FI_PROVIDER_PATH": HOOK_FOLDER}
