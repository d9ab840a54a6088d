"""MPICH's one-sided calls, which reach libfabric as RMA and atomics."""

import re

from rig import PROGRAM_SOURCES, Case, machine, mpich, needs_mpich
from rig.ledger import totals

ROUNDS = 20
RMA = [("write", 4096), ("read", 4096)]
ATOMICS = [("atomic", 4), ("fetch_atomic", 4), ("compare_atomic", 4)]


@needs_mpich
class Windows(Case):
    def setUp(self):
        super().setUp()
        self.window = self.folder / "window"
        self.bare([machine.MPICH / "bin/mpicc", PROGRAM_SOURCES / "mpi_window.c",
                   "-o", self.window, f"-Wl,-rpath,{machine.MPICH}/lib"],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})

    def check_ranks(self, provider, calls=RMA + ATOMICS, action="count"):
        self.lfi_run(mpich([self.window], provider), f"* * * * {action}")
        reports = self.reports()
        self.assertCountEqual([report["rank"] for report in reports], [0, 1])
        for report in reports:
            self.assertEqual({row["provider"] for row in report["ops"] if row["bytes"]}, {provider})
            for name, size in calls:
                tallies = [tally for op, tally in totals(report).items()
                           if re.fullmatch(f"fi_(inject_)?{name}(v|msg)?", op)]
                self.assertEqual([sum(tally[key] for tally in tallies) for key in ["ok", "bytes"]],
                                 [ROUNDS, ROUNDS * size], f"{name} in {totals(report)}")
        return reports

    def test_tcp(self):
        """It has no atomics, so MPICH sends them as messages."""
        self.check_ranks("tcp", calls=RMA)

    def test_rxm(self):
        """MPICH leaves rxm's atomics unused, even when told to enable them."""
        self.check_ranks("tcp;ofi_rxm", calls=RMA)

    def test_shm(self):
        self.check_ranks("shm")

    def test_validate_finds_nothing(self):
        for demand in ["no", "yes"]:
            with self.subTest(demand=demand):
                self.new_output()
                reports = self.check_ranks("shm", action=f"validate demand={demand}")
                self.assertEqual([report["findings"] for report in reports], [[], []])

    def test_sockets_with_scalable_endpoints(self):
        for report in self.check_ranks("sockets"):
            self.assertLessEqual({"fi_scalable_ep", "fi_tx_context", "fi_rx_context"},
                                 set(totals(report)))
