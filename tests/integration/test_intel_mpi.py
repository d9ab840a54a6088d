"""Intel MPI opens its own libfabric with dlopen(), whose providers are libraries of their own."""

import unittest

from loading import HOOK_FOLDER
from rig import SOURCE, Case
from rig.ledger import totals
from rig.machine import IMPI

COUNT = "* * * * count"
ROUNDS, SIZE = 25, 5000


@unittest.skipUnless(IMPI, "needs Intel MPI in LFI_TEST_IMPI; `scripts/test --all` sets it up")
class IntelMpi(Case):
    def variables(self, **more):
        return {"I_MPI_ROOT": IMPI, "LD_LIBRARY_PATH": IMPI / "lib", "I_MPI_FABRICS": "ofi",
                "I_MPI_PIN": "off", "I_MPI_HYDRA_IFACE": "lo", "FI_PROVIDER": "tcp",
                "FI_PROVIDER_PATH": IMPI / "lib", **more}

    def hook_variables(self):
        return self.variables(FI_HOOK="lfi",
                              FI_PROVIDER_PATH=f"{IMPI}/lib:+{HOOK_FOLDER}/liblfi-fi.so")

    def job(self):
        script = SOURCE / "tests/integration/loading/intel_rank.py"
        return [IMPI / "bin/mpiexec", "-n", 2, "python3", script, ROUNDS, SIZE]

    def check_ranks(self):
        reports = self.reports()
        self.assertCountEqual([report["rank"] for report in reports], [0, 1])
        for report in reports:
            sends = [row for row in report["ops"] if row["op"].startswith("fi_tsend")]
            self.assertEqual(sum(row["sizes"].get("4096", 0) for row in sends), ROUNDS, report)
            self.assertEqual(len({row["provider"] for row in sends}), 1)
            self.assertEqual(totals(report)["fi_fabric"]["ok"], 1)
        return reports

    def test_under_lfi_run(self):
        self.lfi_run(self.job(), COUNT, env=self.variables())
        for report in self.check_ranks():
            self.assertIn("fi_getinfo", totals(report))

    def test_validate_finds_nothing(self):
        for demand in ["no", "yes"]:
            with self.subTest(demand=demand):
                self.new_output()
                self.lfi_run(self.job(), f"* * * * validate demand={demand}", env=self.variables())
                self.assertEqual([report["findings"] for report in self.check_ranks()], [[], []])

    def test_through_the_hook_alone(self):
        self.preloaded(self.job(), COUNT, env={**self.hook_variables(), "LD_PRELOAD": None})
        for report in self.check_ranks():
            self.assertNotIn("fi_getinfo", totals(report))

    def test_through_the_hook_beside_a_preload(self):
        result = self.lfi_run(self.job(), COUNT,
                              env=self.variables(FI_HOOK="lfi", FI_LOG_LEVEL="info"))
        self.assertIn("registering provider: ofi_hook_lfi", result.stderr)
        self.check_ranks()
