"""The lfi command, as a shell user meets it."""

import json
import signal

from rig import Case, program

SUBCOMMANDS = ["run", "check", "explain", "ops", "report", "clean"]


class Run(Case):
    def test_with_no_rule_it_counts_everything_and_reports_once_on_stderr(self):
        result = self.lfi_run(program("transfer"))
        calls = self.report().calls(provider="shm", endpoint="rdm")
        self.assertLessEqual(result.seen["calls"].items(), calls.items())
        self.assertIn("fi_endpoint", calls)
        self.assertRegex(result.stderr, r"fi_tsend\b.*\b10\b")
        self.assertEqual(result.stderr.count("fi_cq_read"), 1, result)

    def test_quiet_prints_nothing_and_keeps_the_results(self):
        self.assertEqual(self.lfi_run(program("transfer"), flags=["-q"]).stderr, "")
        self.assertEqual(self.report().op("fi_tsend")["ok"], 10)

    def test_rules_come_from_the_file_and_from_each_option(self):
        config = self.write("one.conf", "* * * send fail when=1\n")
        result = self.lfi_run(program("transfer"), "* * * recv fail when=3",
                              "* * * fi_trecv fail when=100", config=config)
        self.assertEqual(list(result.seen["failed"]), ["1", "4"])
        self.assertEqual(len(self.report()["rules"]), 3)

    def test_it_exits_as_the_command_did(self):
        self.lfi_run(["sh", "-c", "exit 42"], status=42)
        killed = self.lfi_run(program("transfer", end="kill"), status=None)
        self.assertIn(killed.status, [-signal.SIGKILL, 128 + signal.SIGKILL])
        self.assertRegex(killed.stderr, r"fi_tsend\b.*\b10\b")

    def test_its_own_failures_are_125_126_and_127(self):
        self.assertIn("sned", self.lfi_run(["true"], "* * * sned", status=125).stderr)
        self.assertIn("--bogus", self.lfi_run(["true"], flags=["--bogus"], status=125).stderr)
        self.assertIn("plain", self.lfi_run([self.write("plain", "")], status=126).stderr)
        self.assertIn("no-such-program", self.lfi_run(["no-such-program"], status=127).stderr)

    def test_it_warns_of_a_rule_that_never_matched(self):
        result = self.lfi_run(program("transfer"), "* * * send count name=busy-rule",
                              "* verbs * send count name=no-provider",
                              "other * * send count name=no-program")
        warnings = "\n".join(line for line in result.stderr.splitlines() if "never" in line)
        self.assertIn("no-provider", warnings, result)
        self.assertIn("no-program", warnings, result)
        self.assertNotIn("busy-rule", warnings)

    def test_it_warns_when_the_job_opened_no_fabric(self):
        result = self.lfi_run(["true"])
        self.assertIn("opened no fabric", result.stderr)
        self.assertNotIn("MPI", result.stderr)

    def test_a_second_run_into_one_folder_reports_only_itself(self):
        self.lfi_run(program("transfer", op="fi_send"))
        self.assertNotIn("fi_send", self.lfi_run(program("transfer")).stderr)


class Results(Case):
    def test_report_without_a_folder_reads_the_latest_run(self):
        for count in [3, 5]:
            self.lfi("run", "-e", "* * * send", "--", *program("transfer", count=count))
        (process,) = json.loads(self.lfi("report", "--format", "json").stdout)["processes"]
        self.assertEqual(process["ops"][0]["ok"], 5)

    def test_clean_removes_ended_processes_and_nothing_else(self):
        self.preloaded(program("transfer"), "* * * send")
        self.preloaded(program("transfer", end="kill"), "* * * send", status=-signal.SIGKILL)
        notes = self.write(self.output / "notes.txt", "mine")
        live = self.start(program("transfer", count=1000, pause_ms=50),
                          self.preload_variables("* * * send"))
        self.wait_until(lambda: len(self.result_files()) == 3, "the third file")
        self.lfi("clean", self.output)
        report = self.report()
        self.assertEqual((report["pid"], report["state"]), (live.pid, "running"))
        self.assertTrue(notes.exists())


class Information(Case):
    def test_help_names_every_command_and_each_has_its_own(self):
        overview = self.lfi("--help").stdout
        for name in SUBCOMMANDS:
            self.assertRegex(overview, rf"\b{name}\b")
            self.assertIn(f"lfi {name}", self.lfi(name, "--help").stdout)

    def test_version(self):
        self.assertRegex(self.lfi("--version").stdout, r"^lfi \d+\.\d+\.\d+")

    def test_bad_usage_is_status_2(self):
        self.assertIn("reprot", self.lfi("reprot", status=2).stderr)
        self.assertIn("--bogus", self.lfi("check", "--bogus", status=2).stderr)

    def test_ops_lists_families_and_groups(self):
        self.assertRegex(self.lfi("ops").stdout, r"fi_tsend\s+tagged\s.*send")

    def test_explain_names_the_shimmed_ops(self):
        text = self.lfi("explain", "-e", "osu_ tcp * fi_tsend", "-e", "other * * recv", "osu_bw",
                        "--provider", "tcp;ofi_rxm", "--endpoint", "rdm").stdout
        self.assertIn("fi_tsend", text)
        self.assertNotIn("fi_trecv", text)
