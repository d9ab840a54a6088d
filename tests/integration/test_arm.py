"""lfi arm and lfi disarm switch rules in running processes."""

import json
import socket

from rig import Case, program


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
