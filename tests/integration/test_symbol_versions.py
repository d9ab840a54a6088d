"""A program linked with an old libfabric is intercepted, and gets the functions of its time."""

from rig import Case, program
from rig.machine import fabric_version


class SymbolVersions(Case):
    def test_every_version_of_getinfo_and_fabric_is_forwarded_and_counted(self):
        newer = [version for since, version in [((1, 22), "1.7"), ((2, 6), "1.8"), ((2, 6), "1.9")]
                 if fabric_version() >= since]
        for version in ["1.0", "1.1", "1.2", "1.3", *newer]:
            with self.subTest(version=version):
                self.new_output()
                command = program("old_abi", provider="sockets", api="1.4",
                                  getinfo=f"FABRIC_{version}",
                                  fabric="FABRIC_1.0" if version == "1.0" else "FABRIC_1.1")
                seen = self.preloaded(command, "* * * fi_getinfo,fi_fabric").seen
                self.assertEqual(seen, self.bare(command).seen)
                self.assertEqual([(row["op"], row["ok"]) for row in
                                  sorted(self.report()["ops"], key=lambda row: row["op"])],
                                 [("fi_fabric", 1), ("fi_getinfo", 1)])
