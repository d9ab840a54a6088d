"""Threads that share the objects of an FI_THREAD_SAFE domain."""

from rig import Case, each_provider, program

COUNT = "* * * fi_inject_write,fi_cntr_add,fi_cq_read count"


class Threads(Case):
    def counted(self, *rules, **arguments):
        self.new_output()
        seen = self.preloaded(program("threads", **arguments), COUNT, *rules).seen
        made = {op: tally for op, tally in seen["calls"].items() if any(tally.values())}
        self.assertEqual(self.report().calls(), made)
        self.assertEqual(seen["counter"], seen["calls"]["fi_cntr_add"]["ok"])
        return made

    @each_provider
    def test_eight_threads_count_exactly(self, provider):
        calls = self.counted(provider=provider, writes=200, adds=50_000)
        self.assertEqual(calls["fi_inject_write"]["ok"], 1600)
        self.assertEqual(calls["fi_cntr_add"]["ok"], 400_000)

    @each_provider
    def test_when_fires_once_among_eight_threads(self, provider):
        calls = self.counted("* * * fi_inject_write fail-inject when=777 name=write",
                             "* * * fi_cntr_add fail-inject when=100000 name=add",
                             provider=provider, writes=200, adds=25_000)
        self.assertEqual([calls[op]["errors"] for op in ["fi_inject_write", "fi_cntr_add"]], [1, 1])
        self.assertEqual(self.report().rule("write"), (1600, 1))
        self.assertEqual(self.report().rule("add"), (200_000, 1))

    def test_when_fires_once_among_threads_that_retry(self):
        """Over rxm the first writes are all refused until the connection is up."""
        for ordinal in [1, 5, 80]:
            with self.subTest(when=ordinal):
                calls = self.counted(f"* * * fi_inject_write fail-inject when={ordinal}",
                                     provider="tcp;ofi_rxm", writes=10)
                self.assertGreater(calls["fi_inject_write"]["again"], 0)
                self.assertEqual(calls["fi_inject_write"]["errors"], 1)

    def test_threads_that_come_and_go_count_exactly_in_a_file_that_does_not_grow(self):
        sizes = []
        for waves in [2, 250]:
            calls = self.counted("* * * fi_cntr_add fail-inject when=1000", waves=waves, adds=100)
            self.assertEqual((calls["fi_cntr_add"]["ok"], calls["fi_cntr_add"]["errors"]),
                             (waves * 800 - 1, 1))
            sizes += [path.stat().st_size for path in self.result_files()]
        self.assertEqual(sizes[0], sizes[1])

    def test_lines_of_eight_threads_stay_whole(self):
        self.counted("* * * fi_cntr_add log to=calls.log", adds=500)
        lines = (self.folder / "calls.log").read_text().splitlines()
        self.assertEqual(len(lines), 4000)
        for line in lines:
            self.assertRegex(line, r"^[\d.]+ pid=\d+ tid=\d+ fi_cntr_add\([^()]*value=1\) = 0$")
