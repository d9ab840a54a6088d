"""Opens fabrics through ctypes. The arguments are liblfi.so's path, then steps:

attach, detach   print what the call returned
dlsym, dlvsym    look the functions up on the handle again
library=PATH     use that libfabric from now on
use              open and close a fabric, and print the library that made it
"""

import ctypes
import json
import os
import sys
from ctypes import byref, c_char_p, c_int, c_uint32, c_uint64, c_void_p

GETINFO = ctypes.CFUNCTYPE(c_int, c_uint32, c_char_p, c_char_p, c_uint64, c_void_p, c_void_p)
FABRIC = ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p, c_void_p)
CLOSE = ctypes.CFUNCTYPE(c_int, c_void_p)
# Positions, in words: of fi_info.fabric_attr, fid.ops, fid_fabric.ops and members of those two.
FABRIC_ATTR, FID_OPS, FABRIC_OPS, OPS_CLOSE, OPS_TRYWAIT = 13, 2, 3, 1, 5


def word(address, position):
    return ctypes.cast(address, ctypes.POINTER(c_void_p))[position]


def file_at(address):
    info = (c_char_p * 4)()
    assert ctypes.CDLL(None).dladdr(c_void_p(address), info)
    return os.path.basename(info[0].decode())


def by_name(library):
    return GETINFO(("fi_getinfo", library)), FABRIC(("fi_fabric", library))


def by_version(library):
    """libffi calls dlvsym through no GOT, so a plugin does it."""
    leaf = ctypes.CDLL(os.environ["LEAF"])
    leaf.look_up.restype = c_void_p
    handle = c_void_p(library._handle)
    return (GETINFO(leaf.look_up(handle, b"fi_getinfo", b"FABRIC_1.3")),
            FABRIC(leaf.look_up(handle, b"fi_fabric", b"FABRIC_1.1")))


def use(getinfo, open_fabric):
    offers, fabric = c_void_p(), c_void_p()
    assert getinfo(1 << 16 | 9, None, None, 0, None, byref(offers)) == 0
    assert open_fabric(word(offers, FABRIC_ATTR), byref(fabric), None) == 0
    maker = file_at(word(word(fabric, FABRIC_OPS), OPS_TRYWAIT))
    assert CLOSE(word(word(fabric, FID_OPS), OPS_CLOSE))(fabric) == 0
    return maker


def main():
    library = ctypes.CDLL("libfabric.so.1")
    lfi = ctypes.CDLL(sys.argv[1])
    for step in sys.argv[2:]:
        if step in ("attach", "detach"):
            print(lfi[f"lfi_{step}"]())
        elif step in ("dlsym", "dlvsym"):
            functions = by_name(library) if step == "dlsym" else by_version(library)
        elif step == "use":
            print(json.dumps(use(*functions)))
        else:
            library = ctypes.CDLL(step.removeprefix("library="))


main()
