"""Files of every released format must open, whole. released/ has one of each; never remake them.

format1 is `transfer provider=shm count=20`, killed, with a 4k ring, under:

    * * * data,cq count,record,track by=peer name=watch
    * * * send fail-inject when=3 name=flaky
    * * * recv delay time=10us when=1 name=slow
"""

import gzip
import json
from pathlib import Path

from rig import Case

RELEASED = Path(__file__).parent / "released"


def pick(rows, *keys):
    return [tuple(row[key] for key in keys) for row in rows]


class Format1(Case):
    def setUp(self):
        super().setUp()
        self.file = self.folder / "format1.lfi"
        self.file.write_bytes(gzip.decompress((RELEASED / "format1.lfi.gz").read_bytes()))

    def test_the_report_holds_all_that_the_process_wrote(self):
        report = json.loads(self.lfi("report", "--format", "json", self.file).stdout)
        (process,) = report["processes"]
        self.assertEqual(pick([process], "program", "pid", "host", "rank", "state"),
                         [("transfer", 20967, "node1", 0, "died")])
        self.assertEqual(pick(process["ops"], "op", "ok", "again", "errors", "injected", "sizes"),
                         [("fi_trecv", 19, 0, 0, 0, {"131072": 19}),
                          ("fi_tsend", 19, 1, 1, 1, {"64": 19}),
                          ("fi_cq_read", 38, 2, 0, 0, {})])
        self.assertEqual(pick(process["rules"], "name", "matched", "fired"),
                         [("watch", 77, 77), ("flaky", 20, 1), ("slow", 19, 1)])
        self.assertEqual(process["rules"][2]["delay"]["max_ns"], 10025)
        self.assertEqual(sum(row["open"] for row in process["objects"]), 8)
        self.assertEqual(pick(process["latencies"], "op", "count", "max_ns"),
                         [("fi_trecv", 19, 171916), ("fi_tsend", 19, 8513)])
        self.assertEqual(pick(process["peers"], "fi_addr", "rank", "calls", "bytes"),
                         [(1, 0, 19, 1900)])

    def test_the_ring_reads_back(self):
        result = self.lfi("log", self.file)
        self.assertIn("36 records read, 42 overwritten, 0 unfinished", result.stderr)
        self.assertRegex(result.stdout.splitlines()[-1],
                         r"completion\(.*flags=FI_TAGGED\|FI_RECV, len=100, tag=0x2a\) = 0$")
