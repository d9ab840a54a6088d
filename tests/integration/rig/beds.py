"""The test beds: each is a provider, what it needs, and what it can do without lfi."""

import dataclasses

from . import machine
from .machine import IMPI, MPICH

ALL = ["read", "sread", "readfrom", "sreadfrom", "counters", "stranger", "stranger_from", "probe"]
READS = ALL[:4]
CONNECTED = {"endpoint": "msg", "caps": "msg", "cq_format": "data"}
# Most of the time of a run would go into filling rxm's default queues.
SHORT_QUEUES = {"FI_UNIVERSE_SIZE": 8, **{f"FI_OFI_RXM_{queue}_SIZE": 64
                                          for queue in ["RX", "TX", "MSG_RX", "MSG_TX"]}}


@dataclasses.dataclass
class Bed:
    provider: str
    scenes: list  # those of programs/scenes.c that pass without lfi
    mpi: str = None  # "open", "intel" or "mpich"
    arguments: dict = dataclasses.field(default_factory=dict)
    variables: dict = dataclasses.field(default_factory=dict)
    in_guest: bool = False
    # The caps with which programs/crossings.c passes without lfi, and the calls that it must skip.
    transmits: str = "msg,tagged,rma,atomic"
    lacks: str = "none"

    def program(self, name, **more):
        return machine.program(name, **{"provider": self.provider, "caps": "msg,tagged,source",
                                        **self.arguments, **more})


def but(*scenes):
    return [scene for scene in ALL if scene not in scenes]


def software_beds():
    """On the libfabric of this run."""
    new = machine.fabric_version() >= (2, 0)
    return {
        "shm": Bed("shm", ALL if new else but("sread", "sreadfrom", "probe")),
        "sockets": Bed("sockets", ALL),
        "tcp_msg": Bed("tcp", READS + ["counters"] if new else READS, arguments=CONNECTED,
                       transmits="msg,rma"),
        "tcp_rxm": Bed("tcp;ofi_rxm", ALL, "open", variables=SHORT_QUEUES),
        "udp_rxd": Bed("udp;ofi_rxd", ALL),
        **({"tcp_rdm": Bed("tcp", ALL, transmits="msg,tagged,rma")} if new else {}),
    }


def special_beds():
    """These need the guest or conda-forge. A name's last digit is libfabric's major version."""
    old, new = {"LD_LIBRARY_PATH": None}, {"LD_LIBRARY_PATH": MPICH / "lib"}
    rails = {"FI_OFI_MRAIL_ADDR": "127.0.0.1,127.0.0.1", **SHORT_QUEUES}
    small = {"caps": "tagged", "large": 2000}
    roce = {"FI_VERBS_IFACE": "veth0", "FI_OFI_RXD_MAX_PEERS": 8, **SHORT_QUEUES,
            "HWLOC_PLUGINS_PATH": "/nonexistent", "PMIX_MCA_gds": "hash"}
    guest1 = {"variables": {**old, **roce}, "in_guest": True}
    guest2 = {"variables": {**new, **roce}, "in_guest": True}
    rc = {"transmits": "msg,rma,atomic", "lacks": "fi_atomic,fi_inject_atomic"}
    tagged = {"transmits": "tagged", "lacks": "fi_tsendv"}
    return {
        "verbs_rxm_1": Bed("verbs;ofi_rxm", ALL, "open", **guest1),
        "verbs_rxm_2": Bed("verbs;ofi_rxm", ALL, "open", **guest2),
        "verbs_rxd_1": Bed("verbs;ofi_rxd", ALL, "open", **guest1),
        "verbs_rxd_2": Bed("verbs;ofi_rxd", ALL, "open", **guest2),
        "verbs_msg_1": Bed("verbs", ["read", "sread"], None, CONNECTED, transmits="msg,rma",
                           **guest1),
        "verbs_msg_2": Bed("verbs", ["read", "sread", "readfrom"], None, CONNECTED, **rc,
                           **guest2),
        "mrail_1": Bed("tcp;ofi_rxm;ofi_mrail", READS, None, small, {**old, **rails}, **tagged),
        "mrail_2": Bed("tcp;ofi_rxm;ofi_mrail", READS, None, small, {**new, **rails}, **tagged),
        "sm2": Bed("sm2", ALL, "mpich", variables=new, transmits="msg,tagged,atomic"),
        "lnx": Bed("lnx", but("counters"), None,
                   {"caps": "tagged", "register": 0, "domain_each": 1},
                   {**new, "FI_LNX_PROV_LINKS": "shm+tcp:lo", **SHORT_QUEUES}, transmits="tagged"),
        # Closing an endpoint waits for seconds for its peer, which the same thread serves.
        "psm3": Bed("psm3", but("sread", "sreadfrom"), "open", {"close": 0},
                    {**new, "FI_PROVIDER_PATH": f"+{IMPI}/lib/libpsm3-fi.so",
                     "PSM3_HAL": "sockets"}),
        "mlx": Bed("mlx", but("counters"), "intel", {"caps": "tagged", "av": "map"},
                   {"LD_LIBRARY_PATH": IMPI / "lib", "FI_PROVIDER_PATH": IMPI / "lib",
                    "FI_PROVIDER": "mlx", "UCX_NET_DEVICES": "lo", "FI_MLX_DEVICES": "lo"},
                   transmits="tagged", lacks="fi_tsendv,fi_tsenddata,fi_tinjectdata"),
    }
