"""A healthy job shows no error, and a real failure opens the report, by its name."""

import json
import re

from rig import (PROGRAM_SOURCES, Case, each_provider, machine, mpich, needs_mpich, open_mpi,
                 program)
from rig.puppet import ETRUNC, PLAIN, RECEIVER, SENDER, PuppetCase

PICKLES = ["/usr/bin/python3", PROGRAM_SOURCES / "mpi_pickles.py"]
COUNT, TRACK = "* * * * count", "* * * data track"


def flowing(text):
    return " ".join(text.split())


def pick(entry, keys):
    return tuple(entry[key] for key in keys.split())


class Healthy(Case):
    def run_healthy(self, command):
        """Returns the codes of all errors, of which neither the report nor top shows any."""
        text = self.lfi_run(command, COUNT, TRACK, flags=["--error-exitcode", "9"]).stderr
        self.assertNotIn("Failures", text)
        self.assertNotIn("failed)", text)
        self.assertNotIn("behind", text)
        self.assertEqual(set(re.findall(r"(?m)^    fi_\w+ +\S+ +\S+ +(\S+) +\d", text)), {"0"})
        self.assertEqual(set(re.findall(r"(?m)exited .* (\S+) +0$", text)), {"0"}, text)
        self.assertEqual(re.findall(r"exited +(\S+)", self.lfi("top", self.output).stdout)[-2:],
                         ["0", "0"])
        reports = self.reports()
        self.assertEqual([report["failures"] for report in reports], [[], []])
        return text, {(row["op"], code) for report in reports for row in report["ops"]
                      for code in row["error_codes"]}

    def test_empty_probes_are_answers(self):
        text, codes = self.run_healthy(open_mpi(PICKLES))
        self.assertLessEqual({("fi_trecvmsg", "FI_ENOMSG"), ("fi_cq_read", "FI_EAVAIL")}, codes)
        self.assertRegex(flowing(text), r"fi_trecvmsg FI_ENOMSG [\d,]+ \(empty probes\)")
        reads = self.reports()[1].op("fi_cq_read")
        self.assertEqual(reads["error_codes"], {"FI_EAVAIL": reads["errors"]})
        self.assertEqual(self.reports()[1]["received"]["messages"],
                         self.reports()[1]["received"]["sent_to_it"])

    @needs_mpich
    def test_queries_and_cancels_at_shutdown_are_answers(self):
        window = self.folder / "window"
        self.bare([machine.MPICH / "bin/mpicc", PROGRAM_SOURCES / "mpi_window.c", "-o", window,
                   f"-Wl,-rpath,{machine.MPICH}/lib"],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})
        for provider in ["shm", "sockets", "tcp"]:
            with self.subTest(provider=provider):
                self.new_output()
                self.assertTrue(self.run_healthy(mpich([window], provider))[1])


class Real(PuppetCase):
    def truncate(self, *rules, provider="tcp;ofi_rxm"):
        puppet = self.puppet(*rules)
        with puppet.opened(provider, caps="msg,tagged,directed_recv"):
            puppet.receive("fi_trecv", 100, tag=0x77, to=SENDER)
            puppet.post("fi_tsend", 300, tag=0x77)
            (entry,) = puppet.collect(1, RECEIVER)
        self.assertEqual(abs(entry["error"]), ETRUNC)
        (failure,) = self.report()["failures"]
        self.assertEqual(pick(failure, "op error count tag injected op_guessed len olen"),
                         ("fi_trecv", "FI_ETRUNC", 1, "0x77", False, False, entry["len"],
                          entry["olen"]))
        self.assertEqual(failure["prov_errno"], str(entry["prov_errno"]))
        self.assertEqual(self.report().op("fi_trecv")["error_codes"], {"FI_ETRUNC": 1})
        text = self.lfi("report", self.output).stdout
        self.assertRegex(text, r"\A[^\n]*\n[^\n]*RUNNING[^\n]*\n\nFailures")
        why = json.loads(self.lfi("why", "-f", "json", self.output, status=1).stdout)
        self.assertEqual(why["verdict"], "failure")
        self.assertIn(why["summary"], flowing(text))
        return failure, flowing(text)

    def test_under_track_a_truncation_has_its_post(self):
        for provider in ["tcp;ofi_rxm", "shm", "sockets"]:
            with self.subTest(provider=provider):
                failure, text = self.truncate(TRACK, provider=provider)
                self.assertEqual(failure["bytes"], 100)
                self.assertRegex(text, r"fi_trecv failed with FI_ETRUNC in pid \d+: tag 0x77, from "
                                       r".*, a buffer of 100 bytes, len \d+, olen \d+, provider's "
                                       f"code {failure['prov_errno']}")

    def test_under_count_its_op_is_told_from_the_entry(self):
        failure, text = self.truncate(COUNT)
        self.assertEqual(pick(failure, "peer bytes"), (None, None))
        self.assertRegex(text, r"fi_trecv 1 0 1 0 .* fi_cq_read \d+ \S+ 0 0")

    def test_a_failed_transmit_names_its_peer(self):
        puppet = self.puppet(TRACK)
        with puppet.opened("sockets"):
            puppet.post("fi_write", 64, bad_key=1)
            (entry,) = puppet.collect(1)
        (failure,) = self.report()["failures"]
        self.assertNotEqual(entry["error"], 0)
        self.assertEqual(pick(failure, "op peer bytes"), ("fi_write", 1, 64))
        self.assertRegex(failure["peer_address"], r"^127\.0\.0\.1:\d+$")

    def test_a_refused_call_is_named_on_every_shim(self):
        for rule in ["* * * send count", "* * * send count size=1..", "* * * send track",
                     "* * * send count,log to=log"]:
            with self.subTest(rule=rule):
                puppet = self.puppet(rule)
                with puppet.opened("sockets"):
                    results = {puppet.ask("post", call="fi_inject", size=4096) for _ in range(3)}
                self.assertEqual(results, {-22})
                self.assertEqual([pick(failure, "op error count")
                                  for failure in self.report()["failures"]],
                                 [("fi_inject", "FI_EINVAL", 3)])

    def test_an_error_that_is_never_read_is_a_failure(self):
        puppet = self.puppet(COUNT)
        with puppet.opened("sockets"):
            puppet.post("probe", 0, tag=9)
            puppet.collect(1)
            puppet.post("fi_write", 64, bad_key=1)
            self.wait_until(lambda: puppet.ask("read", peer=RECEIVER) and
                            puppet.ask("read") == [-259], "the error")
            for _ in range(100):
                puppet.ask("read")
        self.assertEqual([pick(failure, "op error") for failure in self.report()["failures"]],
                         [("fi_cq_read", "FI_EAVAIL")])

    def test_a_cancelled_receive_is_no_failure(self):
        for rule in [COUNT, TRACK]:
            puppet = self.puppet(rule)
            with puppet.opened("tcp;ofi_rxm"):
                puppet.receive("fi_trecv", PLAIN, context=7)
                puppet.ask("cancel", peer=RECEIVER, context=7)
                puppet.collect(1, RECEIVER)
            self.assertEqual(self.report()["failures"], [])
            self.assertEqual(self.report().op("fi_trecv")["error_codes"], {"FI_ECANCELED": 1})

    def test_posts_that_fail_on_a_counter(self):
        puppet = self.puppet(TRACK)
        with puppet.opened("sockets", counters=1, bind="selective"):
            puppet.ask("counter_clear")
            for _ in range(3):
                puppet.post("fi_writemsg", 64)
                puppet.post("probe", 0, tag=9)
                puppet.collect(2)
            for _ in range(3):
                puppet.post("fi_write", 64, bad_key=1)
            puppet.ask("progress")
            self.assertIn("3 posts complete only on a counter. The program last read 3 from it, "
                          "and never read its errors",
                          flowing(self.lfi("report", self.output).stdout))
            self.wait_until(lambda: puppet.ask("counter") == [3, 3], "the errors")
        self.assertIn((3, 3, 3), [pick(counter, "posts value errors")
                                  for counter in self.report()["counters"]])
        self.assertEqual([pick(failure, "op error count") for failure in self.report()["failures"]],
                         [("fi_cntr_readerr", None, 3)])
        self.assertNotIn("behind", self.lfi("report", self.output).stdout)


class Injected(PuppetCase):
    @each_provider
    def test_a_failed_receive_counts_when_its_message_comes(self, provider):
        puppet = self.puppet(COUNT, "* * * tagged.recv fail via=completion error=ECRC")
        with puppet.opened(provider):
            puppet.receive("fi_trecv", PLAIN, tag=1)
            puppet.receive("fi_trecv", PLAIN, tag=2)
            puppet.post("fi_tsend", PLAIN, tag=2)
            puppet.collect(1, RECEIVER)
        self.assertEqual(pick(self.report().op("fi_trecv"), "ok errors injected"), (2, 0, 1))
        self.assertEqual([pick(failure, "op error tag injected")
                          for failure in self.report()["failures"]],
                         [("fi_trecv", "FI_ECRC", "0x2", True)])


class Peers(Case):
    def test_a_failure_keeps_its_peer_when_the_fi_addr_goes_to_another(self):
        command = program("insertions", provider="udp", endpoint="dgram", caps="msg", count=2)
        first, _ = self.preloaded(command, TRACK, "* * * send fail via=completion when=1").seen
        self.assertEqual(self.report()["failures"][0]["peer_address"], first)


class ExitStatus(Case):
    FLAGS = ["-q", "--error-exitcode", "42"]

    def test_a_real_failure_gives_the_status(self):
        command = program("transfer", provider="sockets", op="fi_inject", size=4096, count=1)
        self.lfi_run(command, COUNT, status=0)
        self.lfi_run(command, COUNT, flags=self.FLAGS, status=42)

    def test_an_injected_one_does_not(self):
        self.lfi_run(program("transfer", count=3), "* * * send fail when=2", flags=self.FLAGS)
        self.assertEqual([failure["injected"] for failure in self.report()["failures"]], [True])

    def test_the_commands_own_status_stays_otherwise(self):
        self.lfi_run(["sh", "-c", "exit 7"], flags=self.FLAGS, status=7)

    def test_it_warns_if_no_rule_sees_completions(self):
        for rule, warns in [("* * * data count", True), (TRACK, False), (COUNT, False)]:
            self.assertEqual("will miss" in self.lfi_run(["true"], rule, flags=self.FLAGS).stderr,
                             warns)

    def test_bad_use(self):
        for value in ["256", "x", ""]:
            self.assertIn("from 0 to 255", self.lfi_run(
                ["true"], flags=["--error-exitcode", value], status=125).stderr)
