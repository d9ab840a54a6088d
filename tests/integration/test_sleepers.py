"""Threads that are cancelled in a call, jump out of one, sleep in one, or are left by a fork."""

from rig import Case, program

COUNT = "* * * send count"
COMPLETION_RULES = ["* * * send drop armed=no", "* * * send delay via=completion time=1ms"]


class Sleepers(Case):
    def play(self, scene, *rules, provider="tcp;ofi_rxm", **options):
        self.new_output()
        command = program("sleepers", scene=scene, provider=provider, wait="unspec",
                          threading="safe", **options)
        return self.preloaded(command, *rules).seen

    def check_goes_on(self, scene, rules):
        for rule in rules:
            with self.subTest(rule=rule):
                self.assertEqual(self.play(scene, COUNT, rule)["sent"], 11)
                self.assertEqual(self.report().op("fi_tsend")["ok"], 11)

    def test_a_cq_works_after_its_reader_was_cancelled(self):
        self.check_goes_on("cancel", COMPLETION_RULES)

    def test_another_reader_gets_what_a_cancelled_one_has_fetched(self):
        seen = self.play("relay", "* * * send delay via=completion time=500ms size=24", count=0)
        self.assertEqual(seen["sent"], 5)

    def test_a_signal_handler_still_ends_a_wait(self):
        for rule in COMPLETION_RULES:
            with self.subTest(rule=rule):
                seen = self.play("alarm", rule, provider="sockets", auto_progress=1)
                self.assertEqual(seen["sent"], 11)

    def test_calls_are_seen_after_a_jump_out_of_a_wait(self):
        self.check_goes_on("jump", [*COMPLETION_RULES, "* * * cq count", "* * * data track",
                                    "* * * fi_cq_read count", "* * * cq fail when=100000000"])

    def test_and_after_a_jump_out_of_a_stall(self):
        self.check_goes_on("stall", ["* * * send delay time=30s size=24"])

    def test_idle_threads_stay_asleep(self):
        """Bare, each of the eight is woken once or twice. Polling would make it thousands."""
        for rule in COMPLETION_RULES:
            with self.subTest(rule=rule):
                self.assertLess(self.play("idle", rule)["wakeups"], 200)

    def test_a_child_does_not_inherit_a_lock_that_another_thread_held(self):
        self.assertEqual(self.play("fork", "* * * send drop size=24", count=0)["sent"], 1)
        self.assertEqual(len(self.result_files()), 301)
