"""The real Perfetto viewer takes the trace whole, and shows the ranks in order."""

import collections

from rig import lengthy, open_mpi, program
from rig.trace import RULE, TraceCase
from rig.viewer import viewing


class Viewer(TraceCase):
    @lengthy
    def test_every_slice_and_arrow_arrives_and_ranks_are_in_order(self):
        self.lfi_run(open_mpi([self.compiled("mpi_timeline")], ranks=3), RULE, flags=["-q"])
        # Cheaper than more ranks of MPI. The later ones have more slices, and die with ops open.
        for rank in [9, 10, 11, 100]:
            self.preloaded(program("waits", provider="tcp;ofi_rxm", count=rank,
                                   steps="receive,probe,idle"),
                           RULE, env={"PMI_RANK": rank}, status=-9)
        trace = self.trace()
        slices = collections.Counter(event["cat"] for event in trace.events if event["ph"] != "C")
        with viewing(trace.text) as viewer:
            self.assertEqual(viewer.query("select name, value from stats"
                                          " where value and severity != 'info'"), [])
            self.assertEqual([name.split(":")[0] for name in viewer.groups()],
                             [f"rank {rank}" for rank in [0, 1, 2, 9, 10, 11, 100]])
            self.assertEqual(dict(viewer.query("select ifnull(category, 'call'), count(*)"
                                               " from slice where dur >= 0 group by 1")), slices)
            # The viewer reads microseconds as doubles, and so may lose a nanosecond of each time.
            for kind in ["op", "waiting"]:
                ((total,),) = viewer.query(f"select sum(dur) from slice where category = '{kind}'")
                self.assertAlmostEqual(
                    total, sum(each["end"] - each["start"] for each in trace.of(kind)),
                    delta=slices[kind])
            drawn = viewer.query("select tail.name, head.name, head.ts - tail.ts from flow"
                                 " join slice tail on tail.id = slice_out"
                                 " join slice head on head.id = slice_in")
            written = [[f"to rank {mark['rank']}", mark["name"], mark["start"] - send["start"]]
                       for send, _, mark in trace.arrows()]
            for seen, meant in zip(sorted(drawn), sorted(written), strict=True):
                self.assertEqual(seen[:2], meant[:2])
                self.assertAlmostEqual(seen[2], meant[2], delta=1)
            tracks = viewer.tracks()
        self.assertGreater(min(slices[kind] for kind in ["message", "retries", "order"]), 0)
        for name in ["rank 2: waits", "posted fi_trecv", "bytes sent", "ops outstanding"]:
            self.assertTrue(any(track.startswith(name) for track in tracks), (name, tracks))
        self.assertEqual([track for track in tracks if "Order" in track], [])
