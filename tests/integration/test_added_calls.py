"""The calls that a provider gets under lfi, on a mock with the habits of efa, cxi and opx."""

import time
from errno import EAGAIN, EIO, ETIMEDOUT

from mock import mock_variables
from rig import machine
from rig.puppet import EAVAIL, MS, PLAIN, RECEIVER, PuppetCase, outcomes

COMPLETION, MORE = 1 << 24, 1 << 18
FAULTY = 16
PASSIVE = ["count", "count by=peer", "log to=log", "record", "track", "delay time=1us"]
FAULTS = ["fail", "drop", "drop completes=no", "fail via=completion",
          "delay via=completion time=1ms"]
UNFIRED = ["armed=no", "when=1000", "after=1000s"]


class MockCase(PuppetCase):
    def on_mock(self, *rules, quirks="journal", env=None):
        (self.folder / "journal").unlink(missing_ok=True)
        puppet = self.puppet(*rules, env={**mock_variables(f"completes,{quirks}"), **(env or {})})
        puppet.ask("open", provider="mock", wait="unspec", threading="safe", counters=1)
        return puppet

    def journal(self, slot=""):
        lines = (self.folder / "journal").read_text().splitlines()
        return [line for line in lines if line.startswith(slot)]

    def warnings(self):
        return str(self.report()["warnings"])

    def block(self, puppet, slot, **arguments):
        before = len(self.journal(slot))
        puppet.ask("block", timeout=-1, **arguments)
        self.wait_until(lambda: len(self.journal(slot)) > before, "the wait to begin")


class Unchanged(MockCase):
    def play(self, *rules, env=None):
        """Returns what the provider got, and what the program got."""
        puppet = self.on_mock(*rules, quirks="journal,efa", env=env)
        answers = []

        def ask(command, **arguments):
            answer = puppet.ask(command, **arguments)
            answers.append([{**item, "ns": 0} if isinstance(item, dict) else item
                            for item in answer] if isinstance(answer, list) else answer)

        for read in [{}, {"sources": 1}, {"timeout": 7}, {"timeout": -1, "threshold": 2},
                     {"timeout": 9, "sources": 1, "threshold": 3}]:
            for context, call in enumerate(["batched_send", "fi_tsend", "fi_write", "fi_trecv",
                                            "fi_inject", "fi_read"]):
                ask("post", call=call, size=PLAIN, context=context)
            ask("read", batch=0)
            ask("read", batch=1, **read)
            ask("read", batch=20, **read)
        ask("read", timeout=3)
        ask("signal")
        ask("read", timeout=-1)
        for command in ["readerr", "trywait", "cancel", "counter", "counter_wait", "counter_clear",
                        "counter_clear_errors", "register"]:
            ask(command)
        ask("counter_wait", threshold=100, timeout=3)
        ask("close")
        return self.journal(), answers

    def check(self, rules):
        bare = self.play(env={"LD_PRELOAD": " ".join(machine.RUNTIME) or None})
        self.assertGreater(len(bare[0]), 90)
        for rule in rules:
            with self.subTest(rule=rule):
                self.assertEqual(self.play(rule), bare)
                self.assertEqual(len(self.result_files()), 1)

    def test_under_passive_rules_the_provider_gets_exactly_the_programs_calls(self):
        self.check(f"* * * * {action}" for action in PASSIVE)

    def test_so_it_does_under_faults_that_have_not_fired(self):
        self.check(f"* * * data {action} {trigger}" for action in FAULTS for trigger in UNFIRED)

    def test_a_rule_that_has_fired_reads_only_in_the_programs_own_way(self):
        for read, slot in [({}, "read"), ({"sources": 1}, "readfrom"), ({"timeout": 900}, "sread"),
                           ({"timeout": 900, "sources": 1}, "sreadfrom")]:
            with self.subTest(slot=slot):
                puppet = self.on_mock("* * * send delay via=completion time=5ms")
                puppet.post("fi_send", PLAIN, 1)
                self.wait_until(lambda: puppet.ask("read", **read)[-1] == 1, "the completion")
                self.assertEqual({line.split()[0] for line in self.journal("cq.")},
                                 {f"cq.{slot}", "cq.signal"})


class Batches(MockCase):
    def flags(self):
        return [int(line.split()[-1]) for line in self.journal("msg.sendmsg")]

    def test_fi_more_is_cleared_only_before_a_post_that_may_be_taken_away(self):
        for action in ["fail", "drop", "fail via=completion"]:
            with self.subTest(action=action):
                puppet = self.on_mock(f"* * * send {action} when=3")
                for _ in range(4):
                    puppet.ask("post", call="batched_send", size=PLAIN)
                self.assertEqual(self.flags(), [COMPLETION | MORE, COMPLETION, COMPLETION | MORE])

    def test_that_post_may_be_of_another_op(self):
        puppet = self.on_mock(f"* * * fi_write drop size={FAULTY}")
        puppet.post("batched_send", PLAIN)
        self.assertEqual(self.flags(), [COMPLETION])

    def test_a_rule_that_is_armed_inside_a_batch_lets_the_batch_end(self):
        puppet = self.on_mock("* * * send fail armed=no times=1 name=late")
        puppet.post("batched_send", PLAIN)
        self.lfi("arm", "late", self.output)
        self.assertEqual([puppet.ask("post", call="batched_send") for _ in range(3)], [0, -EIO, 0])
        self.assertEqual(self.flags(), [COMPLETION | MORE, COMPLETION, COMPLETION | MORE])
        self.assertIn("passed over a post that an FI_MORE had promised", self.warnings())


class Order(MockCase):
    """The mock stops a second thread just after it has taken completions from the CQ."""

    def overtake(self, rule, **second_thread):
        puppet = self.on_mock(rule, quirks="journal,slow-thread")
        puppet.receive("fi_recv", PLAIN, 1)
        puppet.receive("fi_recv", FAULTY, 2)
        puppet.ask("block", peer=RECEIVER, **second_thread)
        self.wait_until(lambda: self.journal("cq.read"), "the second thread")
        puppet.receive("fi_recv", PLAIN, 3)
        entries = puppet.collect(3, RECEIVER)
        puppet.ask("join")
        return outcomes(entries)

    def test_a_counters_reader_does_not_let_later_completions_overtake(self):
        self.assertEqual(self.overtake(f"* * * recv fail via=completion size={FAULTY}",
                                       counter=1, threshold=9, timeout=5000),
                         [(1, 0), (2, EIO), (3, 0)])

    def test_a_counter_does_not_show_the_success_of_a_failure_that_is_being_fetched(self):
        puppet = self.on_mock("* * * recv fail via=completion", quirks="journal,slow-thread")
        puppet.receive("fi_recv", PLAIN, 1)
        self.block(puppet, "cq.sread", peer=RECEIVER)
        self.assertEqual(puppet.ask("counter", peer=RECEIVER), [0, 1])
        self.assertEqual(puppet.ask("join"), [-EAVAIL])

    def test_a_read_of_no_entries_does_not_let_them_overtake(self):
        self.assertEqual(self.overtake("* * * recv delay via=completion time=1us", batch=0),
                         [(1, 0), (2, 0), (3, 0)])


class Efa(MockCase):
    def test_a_threshold_is_passed_on_as_the_pointer_that_it_is(self):
        puppet = self.on_mock("* * * send delay via=completion time=5ms", quirks="efa")
        start = puppet.post("fi_send", PLAIN, 1)
        puppet.post("fi_send", PLAIN, 2)
        entry, _ = puppet.ask("read", timeout=-1, threshold=2)
        self.assertEqual(outcomes([entry] + puppet.collect(1)), [(1, 0), (2, 0)])
        self.assertGreaterEqual(entry["ns"] - start, 5 * MS)

    def test_an_injected_error_is_not_decoded_by_the_provider(self):
        puppet = self.on_mock("* * * send fail via=completion", quirks="efa")
        for err_data in [0, 1]:
            puppet.post("fi_send", PLAIN, 1)
            entry, _ = puppet.ask("readerr", err_data=err_data)
            self.assertEqual((entry["error"], entry["meaning"]), (EIO, "error injected by lfi"))
        self.assertEqual(entry["err_data"], "")


class LostSignals(MockCase):
    """libfabric's own CQs lose a signal that comes just as a thread falls asleep."""

    def check_woken(self, earlier_drops):
        puppet = self.on_mock("* * * send drop", quirks="loses-signals,journal")
        for _ in range(earlier_drops):
            puppet.post("fi_send", FAULTY, 1)
            puppet.collect(1)
        self.block(puppet, "cq.sread")
        puppet.post("fi_send", FAULTY, 2)
        self.assertEqual(outcomes(puppet.ask("join")[:-1]), [(2, 0)])

    def test_a_thread_that_slept_before_the_first_fault_is_woken(self):
        self.check_woken(0)

    def test_a_later_sleeper_is_woken(self):
        self.check_woken(1)


class Cxi(MockCase):
    RULE = f"* * * send fail via=completion size={FAULTY} times=1"

    def test_once_a_rule_has_fired_a_sleeper_needs_no_signal(self):
        puppet = self.on_mock(f"* * * send drop size={FAULTY}", quirks="cxi,journal")
        puppet.post("fi_send", FAULTY, 1)
        self.assertEqual(outcomes(puppet.collect(1)), [(1, 0)])
        self.block(puppet, "cq.sread")
        puppet.post("fi_send", FAULTY, 2)
        self.assertEqual(outcomes(puppet.ask("join")[:-1]), [(2, 0)])
        self.assertEqual((self.journal("msg.send"), self.warnings()), ([], "[]"))

    def test_a_thread_that_slept_before_that_makes_the_fault_wait_for_the_next_post(self):
        puppet = self.on_mock(self.RULE, quirks="cxi,journal")
        self.block(puppet, "cq.sread")
        puppet.post("fi_send", FAULTY, 1)
        self.assertEqual(outcomes(puppet.ask("join")[:-1]), [(1, 0)])
        self.assertIn("has no way to wake it", self.warnings())
        self.block(puppet, "cq.sread")
        puppet.post("fi_send", FAULTY, 2)
        self.assertEqual(puppet.ask("join"), [-EAVAIL])
        self.assertEqual(outcomes(puppet.collect(1)), [(2, EIO)])
        self.assertEqual(self.report()["rules"][0]["fired"], 1)

    def test_a_wait_in_slices_still_lasts_its_time_and_trywait_refuses(self):
        puppet = self.on_mock(self.RULE, quirks="cxi")
        puppet.post("fi_send", FAULTY, 1)
        puppet.collect(1)
        start = time.monotonic_ns()
        self.assertEqual(puppet.ask("read", timeout=50), [-EAGAIN])
        self.assertGreaterEqual(time.monotonic_ns() - start, 50 * MS)
        self.assertEqual(puppet.ask("trywait"), -EAGAIN)


class Opx(MockCase):
    RULE = f"* * * data fail via=completion size={FAULTY}"

    def test_errors_show_on_a_counter_that_cannot_be_given_any(self):
        puppet = self.on_mock(self.RULE, quirks="opx")
        for size in [PLAIN, FAULTY]:
            puppet.post("fi_send", size)
            puppet.receive("fi_recv", size)
        self.assertEqual(puppet.ask("counter_wait", threshold=2, timeout=-1), -EAVAIL)
        self.assertEqual([puppet.ask("counter"), puppet.ask("counter", peer=RECEIVER)],
                         [[1, 1]] * 2)
        self.assertEqual(puppet.ask("counter_wait", threshold=2, timeout=5), -ETIMEDOUT)

    def test_a_waiting_thread_is_never_left_behind(self):
        puppet = self.on_mock(self.RULE, quirks="opx,journal")
        for threshold, ending in [(1, 0), (2, -EAVAIL)]:
            self.block(puppet, "cntr.wait", counter=1, threshold=threshold)
            puppet.post("fi_send", FAULTY)
            self.assertEqual(puppet.ask("join"), [ending])
        self.assertEqual(puppet.ask("counter"), [1, 1])
        self.assertIn("has no way to wake it", self.warnings())
