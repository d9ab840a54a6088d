"""The kill action, what lfi says of it afterwards, and sweeps of kill, corrupt and link."""

import json
import signal
import unittest

from rig import PROGRAM_SOURCES, Case, machine, mpich, needs_mpich, open_mpi, program
from rig.sweep import SweepCase, fragile, script

TRANSFER = list(map(str, program("transfer", provider="tcp;ofi_rxm", op="fi_send", count=5)))


class Killing(Case):
    def test_it_ends_the_process_before_the_chosen_call(self):
        result = self.preloaded(TRANSFER, "* * * fi_send count,kill when=3 name=end",
                                "* * * fi_send count", status=-signal.SIGKILL)
        self.assertRegex(result.stderr, r"rule 'end' sends SIGKILL to transfer .* at fi_send\n")
        self.assertEqual(self.report().op("fi_send")["ok"], 2)
        why = json.loads(self.lfi("why", "-f", "json", self.output, status=None).stdout)
        self.assertEqual(why["verdict"], "died")
        self.assertRegex(why["summary"], r"^rule 'end' killed .* with SIGKILL$")
        self.assertIn("rule 'end' killed", self.lfi("report", self.output).stdout)

    def test_it_sends_the_signal_that_is_named(self):
        self.preloaded(TRANSFER, "* * * recv kill signal=usr1", status=-signal.SIGUSR1)

    def test_a_process_that_survives_the_signal_goes_on(self):
        result = self.preloaded(TRANSFER, "* * * fi_send kill signal=WINCH when=2+ times=2")
        self.assertEqual(result.stderr.count("sends SIGWINCH"), 2)
        self.assertNotIn("killed", self.lfi("why", self.output, status=None).stdout)

    def test_a_filter_that_nothing_passes_keeps_it_alive(self):
        self.assertNotIn("sends SIG", self.preloaded(TRANSFER, "* * * send kill size=1G..").stderr)


class Sweeps(SweepCase):
    def outcome(self, command, rule, *flags, **options):
        finding = self.finding(command, *flags, rule=rule, **options)
        return finding["outcome"], finding["signal"], finding["program"]

    def test_the_rules_own_kill_is_no_crash(self):
        text = self.sweep(TRANSFER, "--max", 2, rule="* * * fi_send kill").stdout
        self.assertIn("clean error (killed by the rule) at calls 1..2\n  fi_send in ", text)
        for text, outcome in [("{}; exit $?", "error"), ("{}; true", "survived")]:
            self.assertEqual(self.outcome(script(text, TRANSFER), "* * * send kill signal=SEGV",
                                          env={"ASAN_OPTIONS": "handle_segv=0"})[0], outcome)

    def test_a_survivor_that_dies_of_the_same_signal_or_hangs_counts(self):
        """Both programs match the rule, but only the first makes a call that passes its filter."""
        self.build("other")
        rule = "* * * fi_send kill signal=SEGV"
        command = script("{} || {}; true", TRANSFER, fragile("other", "then=segv"))
        self.assertEqual(self.outcome(command, rule, status=1), ("crash", "SIGSEGV", "other"))
        command = script("{} || {}", TRANSFER, fragile("other", "then=serve"))
        self.assertEqual(self.outcome(command, rule, "--timeout", "2s", status=1)[0], "hang")

    @unittest.skipIf(machine.RUNTIME, "the tests preload a sanitizer's runtime")
    def test_a_sanitizers_report_of_the_rules_signal_is_no_crash(self):
        self.build("app", "-fsanitize=address")
        self.assertEqual(self.outcome(fragile("app"), "* * * send kill signal=SEGV",
                                      env={"LSAN_OPTIONS": "detect_leaks=0"})[0], "error")

    def check_launcher(self, command, name):
        rule = f"mpi_careless * * send kill size=1000 rank=0 signal={name}"
        self.assertEqual(self.outcome(command, rule), ("error", None, None))

    def test_under_open_mpi(self):
        self.check_launcher(open_mpi(program("mpi_careless")), "KILL")
        self.check_launcher(open_mpi(program("mpi_careless")), "SEGV")

    @needs_mpich
    def test_under_mpich(self):
        self.bare(["gcc", "-o", "mpi_careless", PROGRAM_SOURCES / "mpi_careless.c", "-lmpi",
                   f"-I{machine.MPICH}/include", f"-L{machine.MPICH}/lib",
                   f"-Wl,-rpath,{machine.MPICH}/lib"])
        self.check_launcher(mpich(["./mpi_careless"], "tcp"), "SEGV")

    def test_a_payload_that_cannot_be_corrupted_has_not_survived(self):
        self.build("app")
        self.assertEqual(self.outcome(fragile("app"), "* * * send corrupt")[0], "survived")
        text = self.sweep(fragile("app"), rule="* * * send corrupt offset=1M", status=125).stdout
        self.assertIn("1 not delivered\na payload that is too short", text)

    def test_the_timeout_allows_for_a_round_trip(self):
        result = self.sweep(TRANSFER, "--max", 1, "-f", "json",
                            rule="* * * fi_send link latency=100ms")
        document = json.loads(result.stdout)
        self.assertEqual(document["runs"]["survived"], 1)
        self.assertGreaterEqual(document["timeout_ns"], 5_200_000_000)
