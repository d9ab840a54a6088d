"""Rules act on receives that are already posted, and say so where they did nothing."""

import json
import time
from errno import EIO, ENOMEM

from rig import PROGRAM_SOURCES, Case, each_provider, open_mpi
from rig.puppet import MS, PLAIN, RECEIVER, PuppetCase

STANDING = {"caps": "msg,tagged,multi_recv"}


def warnings(case):
    return "\n".join(json.loads(case.lfi("report", "-f", "json", case.output).stdout)["warnings"])


def deliver(puppet, size=PLAIN):
    """Sends a message to a posted receive. Returns its error, and how long it took."""
    sent = puppet.post("fi_inject", size)
    (entry,) = puppet.collect(1, RECEIVER)
    return entry["error"], entry["ns"] - sent


def errors_of(puppet, sizes):
    return [deliver(puppet, size)[0] for size in sizes]


class Switching(PuppetCase):
    def delays(self):
        return (self.report()["rules"][0]["delay"] or {"count": 0})["count"]

    @each_provider
    def test_a_standing_buffer_follows_the_switch(self, provider):
        puppet = self.puppet("* * * recv delay via=completion time=20ms armed=no name=slow")
        with puppet.opened(provider, **STANDING):
            puppet.receive("multi_recv", 100_000)
            deliver(puppet)
            self.assertEqual(self.delays(), 0)
            for count in [2, 4]:
                self.lfi("arm", "slow", self.output)
                self.assertGreaterEqual(min(deliver(puppet)[1] for _ in range(2)), 20 * MS)
                self.lfi("disarm", "slow", self.output)
                deliver(puppet)
                self.assertEqual(self.delays(), count)
        self.assertEqual(self.report().rule("slow"), (1, 1))

    def test_a_failure_that_was_due_is_taken_back_also_from_the_counter(self):
        puppet = self.puppet("* * * recv fail via=completion size=9 name=cut")
        with puppet.opened("tcp;ofi_rxm", counters=1):
            puppet.receive("fi_recv", 9)
            self.lfi("disarm", "cut", self.output)
            self.assertEqual(errors_of(puppet, [PLAIN]), [0])
            puppet.receive("fi_recv", 9)
            self.lfi("arm", "cut", self.output)
            self.assertEqual(errors_of(puppet, [PLAIN]), [EIO])
            self.assertEqual(puppet.ask("counter", peer=RECEIVER), [2, 1])
        self.assertEqual(self.report()["rules"][0]["undelivered"], 0)

    def test_a_post_that_was_numbered_is_not_numbered_again(self):
        puppet = self.puppet("* * * recv fail via=completion when=3 name=cut")
        with puppet.opened("shm", **STANDING):
            puppet.receive("multi_recv", 100_000)
            self.assertEqual(errors_of(puppet, [PLAIN] * 3), [0, 0, 0])
        self.assertEqual(self.report().rule("cut"), (2, 0))

    def test_a_window_that_has_closed_lets_go_of_a_standing_buffer(self):
        puppet = self.puppet(
            "* * * recv delay via=completion time=1ms armed=no for=300ms name=slow")
        with puppet.opened("shm", **STANDING):
            self.lfi("arm", "slow", self.output)
            puppet.receive("multi_recv", 100_000)
            time.sleep(0.35)
            deliver(puppet)
        self.assertEqual((self.report().rule("slow"), self.delays()), ((1, 1), 0))


class PerMessage(PuppetCase):
    @each_provider
    def test_the_nth_message_of_a_standing_buffer_fails(self, provider):
        puppet = self.puppet("* * * * count", "* * * recv fail per=message when=3+3 name=cut")
        with puppet.opened(provider, **STANDING):
            puppet.receive("multi_recv", 100_000)
            self.assertEqual(errors_of(puppet, [PLAIN] * 6), [0, EIO, 0, 0, EIO, 0])
        self.assertEqual(self.report().rule("cut"), (7, 2))
        self.assertEqual(self.report().op("fi_recvmsg")["injected"], 2)
        self.assertEqual(warnings(self), "")

    def test_filters_see_the_message_and_not_its_buffer(self):
        puppet = self.puppet("* * * * fail per=message size=20..30")
        with puppet.opened("tcp;ofi_rxm", **STANDING):
            puppet.receive("multi_recv", 100_000)
            self.assertEqual(errors_of(puppet, [10, 25, 40]), [0, EIO, 0])

    def test_one_message_is_delayed(self):
        puppet = self.puppet("* * * recv delay per=message time=20ms when=3")
        with puppet.opened("tcp;ofi_rxm", **STANDING):
            puppet.receive("multi_recv", 100_000)
            self.assertGreaterEqual([deliver(puppet)[1] for _ in range(3)][1], 20 * MS)
        self.assertEqual(self.report()["rules"][0]["delay"]["count"], 1)

    def test_an_ignore_rule_hides_the_receive(self):
        puppet = self.puppet("* * * recv ignore size=..100", "* * * recv fail per=message")
        with puppet.opened("shm"):
            for size in [100, 101]:
                puppet.receive("fi_recv", size)
            self.assertEqual(errors_of(puppet, [PLAIN] * 2), [0, EIO])

    def test_what_it_cannot_go_with(self):
        for rule, cause in [("recv count per=message", "count has no option 'per'"),
                            ("recv log,fail per=message", "log acts on calls"),
                            ("recv fail per=message via=call", "cannot go with via=call"),
                            ("send fail per=message", "works on none of the rule's ops"),
                            ("recv fail per=byte", "per=post or per=message")]:
            self.assertIn(cause, self.lfi("check", "-e", f"* * * {rule}", status=1).stderr)


class FirstRuleWins(PuppetCase):
    def test_over_a_later_one_that_fails_the_call(self):
        for first, error in [("fail via=completion error=ENOMEM", ENOMEM), ("drop", 0)]:
            with self.subTest(first=first):
                puppet = self.puppet(
                    f"* * * tagged.send {first}",
                    "* * * tagged.send fail name=late")
                with puppet.opened("tcp;ofi_rxm"):
                    puppet.post("fi_tsend", PLAIN)
                    self.assertEqual([entry["error"] for entry in puppet.collect(1)], [error])
                self.assertIn(
                    "rule 'late' had no effect on 1 call that an earlier rule",
                    warnings(self))


class NoEffect(PuppetCase):
    def test_a_delay_of_posts_that_complete_on_a_counter(self):
        puppet = self.puppet("* * * rma delay via=completion time=1ms name=slow")
        with puppet.opened("sockets", counters=1, bind="selective"):
            for _ in range(3):
                puppet.post("fi_write", 64)
        self.assertIn(
            "rule 'slow' had no effect on 3 posts without a completion entry",
            warnings(self))


class Claims(Case):
    def test_receives_by_probe_and_claim(self):
        job = open_mpi(["/usr/bin/python3", PROGRAM_SOURCES / "mpi_pickles.py"])
        rule = "* * * tagged.recv delay via=completion time=1us rank=1 size=1.. name=slow"
        self.lfi_run(job, rule, f"{rule}-too when=1000")
        for name in ["slow", "slow-too"]:
            self.assertIn(
                f"rule '{name}' passed over 5 receives by probe and claim",
                warnings(self))
        self.assertNotIn("never matched", warnings(self))
        self.new_output()
        self.lfi_run(job, rule, env={"MPI4PY_RC_RECV_MPROBE": "false"})
        self.assertEqual((warnings(self), self.report()["rules"][0]["delay"]["count"]), ("", 5))
