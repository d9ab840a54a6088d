"""lfi arm, lfi disarm and lfi set change rules in running processes."""

import json
import socket
import time

from rig import Case, program
from rig.puppet import MS, PLAIN, RECEIVER, PuppetCase


class Arming(Case):
    def start_transfers(self, processes, *rules):
        for _ in range(processes):
            self.start(program("transfer", count=5000, pause_ms=10),
                       self.preload_variables(*rules, "* * * send count name=all"))
        self.wait_until(lambda: len(self.counts("all")) == processes and all(self.counts("all")),
                        "the first sends")

    def counts(self, rule):
        """How often a rule has fired in each process. A file may not be whole yet."""
        report = json.loads(self.lfi("report", "-f", "json", self.output, status=None).stdout)
        return [entry["fired"] for process in report["processes"] for entry in process["rules"]
                if entry["name"] == rule]

    def await_more_sends(self):
        before = self.counts("all")
        self.wait_until(
            lambda: all(now > then + 2 for now, then in zip(self.counts("all"), before)),
            "more sends")

    def test_a_rule_fires_only_while_it_is_armed(self):
        self.start_transfers(2, "* * * send delay time=1us armed=no name=Slow")
        self.assertEqual(self.counts("Slow"), [0, 0])
        self.assertEqual(self.lfi("arm", "slow", self.output).stdout,
                         "armed 'slow' in 2 processes\n")
        self.wait_until(lambda: all(self.counts("Slow")), "the rule to fire")
        self.lfi("disarm", "SLOW", self.output)
        self.await_more_sends()
        fired = self.counts("Slow")
        self.await_more_sends()
        self.assertEqual(self.counts("Slow"), fired)
        self.assertEqual([report["rules"][0]["armed"] for report in self.reports()], [False, False])

    def test_a_window_opens_when_the_rule_is_armed_however_late(self):
        self.start_transfers(1, "* * * send delay time=1us armed=no for=500ms name=slow")
        self.wait_until(lambda: self.counts("all")[0] > 60, "over 600 ms of sends")
        self.assertEqual(self.counts("slow"), [0])
        self.lfi("arm", "slow", self.output)
        self.wait_until(lambda: all(self.counts("slow")), "the rule to fire")

    def test_it_says_why_nothing_was_switched(self):
        self.start_transfers(1, "* * * send fail armed=no name=flaky")
        self.assertIn("did you mean 'flaky'",
                      self.lfi("arm", "flakey", self.output, status=1).stderr)
        self.assertIn("add armed=yes", self.lfi("disarm", "all", self.output, status=1).stderr)
        self.assertIn("nowhere", self.lfi("arm", "flaky", "nowhere", status=1).stderr)
        self.lfi("arm", status=2)

    def test_ended_processes_and_other_hosts_are_left_alone(self):
        self.preloaded(program("transfer", end="kill"), "* * * send fail armed=no name=flaky",
                       status=None)
        self.assertIn("no running process", self.lfi("arm", "flaky", self.output, status=1).stderr)
        (file,) = self.result_files()
        host = socket.gethostname().encode()
        foreign = file.read_bytes().replace(b"\0%s\0" % host, b"\0%s\0" % (b"_" * len(host)), 1)
        file.write_bytes(foreign)
        self.assertIn("another host", self.lfi("arm", "flaky", self.output, status=1).stderr)
        self.assertEqual(file.read_bytes(), foreign)


class Setting(PuppetCase):
    def set(self, *arguments, **options):
        return self.lfi("set", *arguments, self.output, **options)

    def test_a_delay_gets_longer_and_shorter(self):
        puppet = self.puppet("* * * fi_inject delay time=0 name=slow")
        with puppet.opened("shm"):
            self.assertEqual(self.set("slow", "time=1000s").stdout, "changed 'slow' in 1 process\n")
            self.set("SLOW", "Time=100ms", "jitter=20ms")
            before = puppet.post("fi_inject", PLAIN)
            self.assertGreaterEqual(time.monotonic_ns() - before, 80 * MS)

    def test_a_link_gets_a_latency_and_comes_up(self):
        puppet = self.puppet("* * * fi_tinject link name=wan")
        with puppet.opened("tcp;ofi_rxm"):
            self.set("wan", "latency=100ms", "rate=10MB/s")
            puppet.receive("fi_trecv", PLAIN)
            before = puppet.post("fi_tinject", PLAIN)
            self.assertGreaterEqual(puppet.collect(1, RECEIVER)[0]["ns"] - before, 100 * MS)

            self.set("wan", "latency=0", "down=yes")
            puppet.receive("fi_trecv", PLAIN, 7)
            puppet.post("fi_tinject", PLAIN)
            self.assertEqual(puppet.leftovers(RECEIVER, ms=100), [])
            self.set("wan", "down=no")
            self.assertEqual(puppet.collect(1, RECEIVER)[0]["context"], 7)

    def test_nothing_is_changed_if_any_argument_is_bad(self):
        puppet = self.puppet("* * * fi_inject delay time=2ms jitter=1ms name=slow",
                             "* * * send count name=all")
        with puppet.opened("shm"):
            (file,) = self.result_files()
            before = file.read_bytes()
            for words, status, message in [
                    ("slow time=1s jiter=1ms", 2, "unknown key 'jiter'; did you mean 'jitter'?"),
                    ("slow time=1s when=3", 2, "when cannot change while a rule runs"),
                    ("slow time=1s jitter=5", 2, "bad jitter '5'"),
                    ("slow time=", 2, "bad time '': it is empty"),
                    ("slow time=1s time=2s", 2, "'time' is given twice"),
                    ("slow time 1s", 2, "'time' is not KEY=VALUE"),
                    ("slow", 2, "KEY=VALUE"),
                    ("slow time=1s latency=1s", 1, "delay has no option 'latency'"),
                    ("slow time=1s jitter=2s", 1, "would be more than time"),
                    ("slow time=1us", 1, "would be more than time"),
                    ("all time=1s", 1, "count has no option 'time'"),
                    ("slwo time=1s", 1, "did you mean 'slow'")]:
                with self.subTest(words):
                    self.assertIn(message, self.set(*words.split(), status=status).stderr)
                    self.assertTrue(file.read_bytes() == before)

    def test_one_process_in_which_it_does_not_fit_keeps_it_from_all(self):
        for jitter in ["0", "1ms"]:
            self.start(program("transfer", count=5000, pause_ms=10), self.preload_variables(
                f"* * * send delay time=1ms jitter={jitter} name=slow"))
        self.wait_until(lambda: "2 processes" in self.set("slow", "time=1ms", status=None).stdout,
                        "both files")
        refused = self.set("slow", "time=1us", status=1)
        self.assertIn("cannot be changed in 1 process", refused.stderr)
        self.assertIn("in 2 processes", self.set("slow", "jitter=1ms").stdout)
