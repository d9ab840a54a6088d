"""lfi sweep finds planted mistakes, and leaves nothing behind."""

import json
import os
import signal

from rig import machine, open_mpi, program
from rig.sweep import PLAIN, RULE, SweepCase


def careless(name="careless", **options):
    return program(name, provider="tcp;ofi_rxm", **options)


def summary(finding):
    (site,) = finding["sites"]
    return (finding["when"], finding["outcome"], finding["signal"] or finding["status"],
            site["op"], site["function"])


class Findings(SweepCase):
    def test_it_finds_and_reproduces_the_planted_crashes_and_hang(self):
        result = self.sweep(careless(), "--timeout", "3s", "--format", "json", status=1)
        document = json.loads(result.stdout)
        self.assertEqual([summary(finding) for finding in document["findings"]], [
            ([1, 2], "survived", None, "fi_send", "send_again"),
            ([3], "error", 3, "fi_send", "send_or_exit"),
            ([4, 5], "crash", "SIGSEGV", "fi_send", "send_or_crash"),
            ([6], "hang", None, "fi_send", "send_or_hang"),
            ([7], "crash", "SIGABRT", "fi_send", "send_or_abort")])
        self.assertEqual(document["runs"],
                         {"survived": 2, "undelivered": 0, "error": 1, "crash": 3, "hang": 1})
        self.assertTrue(document["complete"])
        self.assertEqual(document["findings"][3]["why"]["verdict"], "unknown")
        self.assertIn("[6/7] hang", result.stderr)
        self.assertNotIn("trying again", result.stderr)
        self.assertEqual((list(self.folder.iterdir()), self.survivors()), ([], []))

        crash = document["findings"][2]
        self.assertRegex(crash["sites"][0]["source"], r"careless\.c:\d+$")
        again = self.bare(["sh", "-c", f"ulimit -c 0; {crash['reproduce']}"], PLAIN, status=None)
        self.assertIn(again.status, [-signal.SIGSEGV, 128 + signal.SIGSEGV], again)
        self.assertIn("about to crash", again.stderr)

    def test_unoptimised_static_functions_are_named(self):
        text = self.sweep(careless("careless_unoptimised", status=139), "--max", "3").stdout
        self.assertRegex(text, r"survived at calls 1\.\.2\n  fi_send in send_again at careless\.c")
        self.assertRegex(text, r"clean error \(status 139\) at call 3\n  fi_send in send_or_exit "
                               r".*\n.* main .*\n    \| giving up\n  reproduce: .* when=3' -- ")
        self.assertIn("--max cut the sweep short", text)

    def test_clean_signals_are_errors(self):
        text = self.sweep(careless(), "--clean", "sigabrt,Segv", "--max", "4").stdout
        self.assertIn("clean error (SIGSEGV) at call 4\n", text)
        self.assertIn("2 clean errors, 0 crashes", text)

    def test_no_control_character_is_printed_and_the_command_still_reproduces(self):
        word = "a\x1b[2J\n7'\\\x9b\u202e\u00e9"
        shell = ["sh", "-c", 'printf %s "$0" | tee word; "$@"; exit $?', word,
                 *self.renamed("bell\a", careless())]
        result = self.sweep(shell, "--max", "4", env={"LANG": "C.UTF-8"}, status=1)
        self.assertTrue((result.stdout + result.stderr).replace("\n", "").isprintable(), result)
        (self.folder / "word").unlink()
        command = result.stdout.partition("  reproduce: ")[2].splitlines()[0]
        self.bare(["bash", "-c", command], status=3)
        self.assertEqual((self.folder / "word").read_bytes(), word.encode())

    def test_a_rank_that_crashes_is_a_crash_and_a_hang_leaves_no_rank(self):
        result = self.sweep(open_mpi(program("mpi_careless")), "--timeout", "6s", "-f", "json",
                            rule="mpi_careless * * send fail size=1000 rank=0", status=1)
        crash, hang = json.loads(result.stdout)["findings"]
        self.assertEqual((crash["outcome"], crash["signal"]), ("crash", "SIGSEGV"))
        self.assertEqual((hang["outcome"], hang["sites"][0]["rank"]), ("hang", 0))
        self.assertIsNone(crash["why"])
        self.assertIn(hang["why"]["verdict"], ["deadlock", "stalled"], hang["why"])
        self.assertIn("a `fail-inject` rule has fired in rank 0", hang["why"]["summary"])
        self.assertIn("MPI_Recv", [wait["api"] for wait in hang["why"]["waits"]])
        self.assertEqual(self.survivors(), [])


class Undelivered(SweepCase):
    """The program's second receive gets no message."""
    RULE = "* * * recv fail via=completion"
    COMMAND = program("receives", scene="spare", provider="tcp;ofi_rxm")

    def test_a_receive_without_a_message_has_not_survived(self):
        document = json.loads(self.sweep(self.COMMAND, "-f", "json", rule=self.RULE).stdout)
        self.assertEqual([(finding["when"], finding["outcome"])
                          for finding in document["findings"]],
                         [([1], "survived"), ([2], "undelivered")])

    def test_a_sweep_that_delivers_nothing_fails(self):
        result = self.sweep(self.COMMAND, rule="* * * fi_recv fail via=completion", status=125)
        self.assertIn("fault not delivered at call 1\n  fi_recv in ", result.stdout)
        self.assertRegex(result.stdout, "1 run: 0 survived, .* 1 not delivered\n")
        self.assertIn("tested nothing", result.stderr)


class Ending(SweepCase):
    def test_a_signal_ends_the_run_in_any_session_and_nothing_else(self):
        run = "setsid sh -c 'trap \"\" TERM; touch ready; exec tail -f ready' & wait"
        sweep = self.start(["sh", "-c", 'sleep 60 & exec "$@"', "sh",
                            machine.COMMAND, "sweep", "-e", RULE, "--", "sh", "-c", run])
        self.wait_until((self.folder / "ready").exists, "the run")
        os.kill(sweep.pid, signal.SIGTERM)
        self.assertTrue(sweep.ends_within(30))
        self.assertEqual(self.survivors(), ["sleep"])
        self.assertEqual([path.name for path in self.folder.iterdir()], ["ready"])
        sweep.finish(-signal.SIGTERM)


class Refusals(SweepCase):
    def test_an_unfit_rule_or_option_is_bad_usage(self):
        for rule, cause in [(f"{RULE} when=3", "cannot have when="), ("* * * send", "fault action"),
                            (f"{RULE} | {RULE}", "one rule"), (f"{RULE} # why", "comment"),
                            (f"{RULE} armed=no", "armed=no"), ("* * * sned fail", "sned")]:
            self.assertIn(cause, self.sweep(["true"], rule=rule, status=2).stderr)
        self.assertIn("--timeout '5'", self.sweep(["true"], "--timeout", "5", status=2).stderr)
        self.assertIn("--max '0'", self.sweep(["true"], "--max", "0", status=2).stderr)
        for names, wrong in [("ABRT,ABORT", "ABORT"), ("ABRT,", ""), ("SIG", "SIG"), ("6", "6")]:
            self.assertIn(f"no signal '{wrong}'",
                          self.sweep(["true"], "--clean", names, status=2).stderr)

    def test_the_command_must_pass_without_the_fault(self):
        said = self.sweep(["sh", "-c", "echo broken; exit 4"], status=125).stderr
        self.assertIn("without the fault: clean error (status 4)\n    | broken", said)
        self.assertIn("no-such-program", self.sweep(["no-such-program"], status=125).stderr)

    def test_a_rule_that_never_fires_is_an_error_with_a_cause(self):
        said = self.sweep(careless(), rule="* * * fi_tsend fail", status=125).stderr
        self.assertRegex(said, r"(?s)never fires.*its ops were never called")
        self.assertIn("opened no fabric", self.sweep(["true"], status=125).stderr)
