"""lfi vary times a command for each value of an option."""

import json
import signal
import statistics

from rig import COMMAND, Case, open_mpi, program
from rig.process import in_terminal

DELAY = "* * * send delay"
NOTE_RULES = ["sh", "-c", 'echo "$LFI_RULES" >> seen']


def transfer(**options):
    return program("transfer", provider="tcp;ofi_rxm", op="fi_send", count=4, **options)


def vary_command(command, *words, rule=DELAY):
    return [COMMAND, "vary", "-e", rule, *words, "--", *command]


class Vary(Case):
    def vary(self, command, *words, rule=DELAY, **options):
        return self.bare(vary_command(command, *words, rule=rule), **options)

    def seen(self):
        lines = (self.folder / "seen").read_text().splitlines()
        return [line for line in lines if "lfi-vary" not in line]

    def test_it_times_each_value_and_leaves_no_file(self):
        result = self.vary(transfer(), "time=1us,100ms", "--repeat", 2, "--format", "json")
        document = json.loads(result.stdout)
        self.assertEqual((document["complete"], document["warnings"]), (True, []))
        self.assertEqual([(value["value"], len(value["times_ns"]), value["fired"],
                           value["transfers"]) for value in document["values"]],
                         [("1us", 2, 8, 8), ("100ms", 2, 8, 8)])
        slow = document["values"][1]
        self.assertGreaterEqual(slow["min_ns"], 400e6)
        self.assertEqual(slow["median_ns"], int(statistics.median(slow["times_ns"])))
        self.assertIn("[4/4] time=100ms: ", result.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_the_text_has_a_bar_and_the_share_for_each_value(self):
        text = self.vary(transfer(size=[8, 8, 8, 4096]), "size=0..,4k..", "-r", 1,
                         rule=f"{DELAY} time=1ms", env={"LC_ALL": "C"}).stdout
        self.assertRegex(text, r"\n  0\.\. +[\d.]+ m?s +1\.00x +100%  #+\n  4k\.\. .* 25%  #+\n")

    def test_the_values_take_turns_and_replace_the_option_of_the_last_rule_only(self):
        self.vary(NOTE_RULES, "time=1us,2us", "-r", 2,
                  rule="* * * mr delay time=7us | * * * send delay TIME = 5 ms rank=0 # slow")
        self.assertEqual(self.seen(), 2 * [
            f"* * * mr delay time=7us | * * * send delay rank=0 time={value}"
            for value in ["1us", "2us"]])

    def test_the_rules_of_a_file_come_first(self):
        self.write("more.conf", "* * * send count\n")
        result = self.vary(transfer(), "-c", "more.conf", "when=2", "-r", 1,
                           rule=f"{DELAY} time=1us")
        self.assertIn("The rule reached 25% of the 4 transfers", result.stdout)

    def test_bad_usage_is_told_before_any_run(self):
        for words, message in [(["time=1us,soon"], "with time=soon the rules have errors"),
                               (["tme=1us"], "did you mean 'time'"),
                               (["time=1us,,2us"], "has an empty value"),
                               (["time='1us'"], "cannot have a quote"),
                               (["time=1us", "jitter=0"], "'jitter=0' is a second"),
                               (["time=1us", "--repeat", 0], "--repeat takes a number"),
                               (["time=1us", "--format", "pdf"], "there is no format 'pdf'"),
                               ([], "there is nothing to vary")]:
            with self.subTest(words):
                self.assertIn(message, self.vary(NOTE_RULES, *words, status=2).stderr)
        self.assertFalse((self.folder / "seen").exists())

    def test_a_value_that_fails_is_shown_with_its_output_and_the_others_go_on(self):
        script = r'case $LFI_RULES in *=2us*) printf "too \033slow\n"; exit 3; esac; echo fine'
        self.write("script", script)
        result = self.vary(["sh", "script"], "time=1us,2us,3us", status=1)
        self.assertIn("time=2us failed with status 3 in run 1\n    | too \\x1bslow\n",
                      result.stdout)
        self.assertIn("[7/7] time=3us", result.stderr)
        self.assertNotIn("fine", result.stdout + result.stderr)

    def test_a_command_that_cannot_be_run_has_no_report(self):
        result = self.vary(["./absent"], "time=1us,2us", status=125)
        self.assertEqual((result.stdout, result.stderr.count("absent")), ("", 1))

    def test_an_interrupt_ends_the_run_and_reports_what_was_measured(self):
        self.write("script", "case $LFI_RULES in *=2us*) touch started; exec sleep 600; esac")
        process = self.start(vary_command(["sh", "script"], "time=1us,2us"))
        self.wait_until((self.folder / "started").exists, "the second run")
        process.signal_group(signal.SIGTERM)
        text = process.finish(-signal.SIGTERM).stdout
        self.assertRegex(text, r"(?s)1us .* 1\.00x.*2us +not run.*SIGTERM cut the runs short")
        self.assertEqual(list(self.folder.glob("lfi-vary-*")), [])

    def test_progress_stays_on_one_line_of_a_terminal(self):
        text = self.bare(in_terminal(vary_command(["true"], "time=1us,2us")),
                         {"TERM": "xterm"}).stdout
        self.assertRegex(text.partition("\n")[0], r"\[1/6\] time=1us.*\[6/6\] time=2us, about ")


class Reach(Case):
    def vary(self, command, rule=DELAY):
        result = self.bare(vary_command(command, "time=1us", "-r", 1, rule=rule))
        return " ".join(result.stdout.split())

    def test_a_rule_that_reaches_nothing_is_warned_of(self):
        text = self.vary(transfer(), f"{DELAY} size=1G..")
        self.assertIn("The job made 4 transfers through libfabric", text)
        self.assertIn("warning: the rule reached nothing", text)

    def test_ranks_that_use_shared_memory_get_the_advice(self):
        text = self.vary(open_mpi(program("mpi_exchange"), fabric=False))
        self.assertIn("warning: the rule reached nothing", text)
        self.assertEqual(text.count("MPIR_CVAR_NOLOCAL=1"), 1)

    def test_ranks_of_one_host_that_talk_only_to_themselves_are_warned_of(self):
        text = self.vary(open_mpi(transfer()))
        self.assertIn("ranks that share a host exchanged nothing through libfabric", text)

    def test_ranks_that_talk_through_libfabric_get_no_warning(self):
        text = self.vary(open_mpi(program("mpi_exchange")))
        self.assertIn("The rule reached 100% of the", text)
        self.assertNotIn("warning", text)
