"""What fault rules touch and leave alone, and how their triggers carry across retries and forks."""

from rig import Case, each_provider, program


class Reach(Case):
    @each_provider
    def test_only_a_queue_that_a_completion_rule_reaches_gets_shims(self, provider):
        def queue_and_counter(result):
            return {key: place for key, place in result.seen.items()
                    if key.split(".")[0] in ["cq", "cntr"]}

        command = program("slots", provider=provider, counters=1)
        bare = queue_and_counter(self.bare(command))
        unreached = self.preloaded(command, "* * * data count,delay,fail time=1us",
                                   "* * msg data drop", "* verbs * data fail via=completion")
        self.assertEqual(queue_and_counter(unreached), bare)
        delayed = queue_and_counter(
            self.preloaded(command, "* * * send delay via=completion time=1us"))
        self.assertRegex(delayed["cq.read"], r"^liblfi\.so")
        self.assertEqual(delayed["cntr.read"], bare["cntr.read"])


class Triggers(Case):
    def test_a_numbered_stall_happens_once_however_often_its_call_is_retried(self):
        for trigger, stalls in [("when=1", 1), ("times=2", 2), ("probability=100%", 3)]:
            with self.subTest(trigger=trigger):
                self.new_output()
                self.preloaded(program("transfer", count=3),
                               f"* * * send delay time=1ms {trigger}", "* * * send count",
                               "* * * send fail error=EAGAIN times=5")
                report = self.report()
                row = report.op("fi_tsend")
                self.assertGreaterEqual(row["again"], 5)
                self.assertEqual((row["ok"], report["rules"][0]["delay"]["count"]), (3, stalls))

    def test_a_window_carries_on_in_a_forked_child(self):
        """The parent's second send is stalled past 200 ms. The child sends without a pause."""
        for window, failed in [("after=200ms", ["1"]), ("for=200ms", [])]:
            with self.subTest(window=window):
                command = program("transfer", count=2, child_count=1, end="fork")
                result = self.preloaded(command, "* * * send delay time=200ms when=2",
                                        f"* * * send fail {window}")
                self.assertEqual(list(result.records[1]["failed"]), failed)
