"""Where rules come from, settings and variables, and what a bad config does."""

import errno
import os

from rig import EXAMPLES, Case, program

TYPO = "* * * send fail-inject when=1\n\n* * * recv fail-inject eror=EIO\n"
SPELLINGS = {
    "line.conf": "trans shm rdm tagged.send count,fail-inject error=ENOMEM when=4 name=flaky\n",
    "section.conf": "[flaky]\nprogram = trans\nprovider = shm\nendpoint = rdm\n"
                    "ops = tagged.send\naction = count, fail-inject\nerror = ENOMEM\nwhen = 4\n",
    "rules.yaml": "rules:\n  - {name: flaky, program: trans, provider: shm, endpoint: rdm,\n"
                  "     ops: [tagged.send], action: [count, fail-inject], error: ENOMEM, when: 4}",
}


class Sources(Case):
    def test_the_three_spellings_of_a_rule_act_alike(self):
        for name, text in SPELLINGS.items():
            with self.subTest(file=name):
                self.new_output()
                seen = self.preloaded(program("transfer"), config=self.write(name, text)).seen
                self.assertEqual(seen["failed"], {"4": errno.ENOMEM})
                self.assertEqual(self.report().rule("flaky"), (10, 1))

    def test_lfi_rules_follow_the_rules_of_lfi_config(self):
        config = self.write("first.conf", "# the rule is on line 2\n* * * send\n")
        self.preloaded(program("transfer"), "* * * recv count name=b|* * * cq count name=c",
                       config=config)
        first, *rest = [rule["name"] for rule in self.report()["rules"]]
        self.assertRegex(first, r"first\.conf:2$")
        self.assertEqual(rest, ["b", "c"])

    def test_a_config_without_rules_intercepts_nothing(self):
        result = self.preloaded(program("slots"), config=self.write("empty.conf", "# nothing\n"))
        self.assertEqual((result.seen, result.stderr), (self.bare(program("slots")).seen, ""))

    def test_every_shipped_config_passes_lfi_check(self):
        examples = list(EXAMPLES.iterdir())
        self.assertGreaterEqual(len(examples), 4)
        for path in [*examples, EXAMPLES.parent / "intercept.conf"]:
            with self.subTest(file=path.name):
                result = self.lfi("check", path)
                self.assertNotIn("warning:", result.stdout + result.stderr)


class BadConfig(Case):
    def setUp(self):
        super().setUp()
        self.config = self.write("typo.conf", TYPO)

    def assert_names_the_typo(self, text):
        self.assertRegex(text, r"typo\.conf:3: error: .*'eror'.*\n.*hint: .*'error'")
        self.assertEqual(text.count("'eror'"), 1, text)

    def test_a_typo_is_named_and_the_program_runs_as_without_lfi(self):
        result = self.preloaded(program("transfer"), config=self.config)
        self.assert_names_the_typo(result.stderr)
        self.assertEqual((result.seen["failed"], result.seen["delivered"]), ({}, 10))
        self.assertEqual(self.preloaded(program("slots"), config=self.config).seen,
                         self.bare(program("slots")).seen)
        self.assertEqual(self.result_files(), [])

    def test_a_program_that_never_calls_libfabric_hears_nothing(self):
        result = self.preloaded(["true"], config=self.config, env={"LFI_STRICT": 1})
        self.assertEqual(result.stderr, "")

    def test_strict_ends_the_process_at_its_first_libfabric_call(self):
        result = self.preloaded(program("transfer"), config=self.config, env={"LFI_STRICT": 1},
                                status=125)
        self.assert_names_the_typo(result.stderr)
        self.assertEqual(result.stdout, "")

    def test_strict_may_be_set_in_the_faulty_file_itself(self):
        config = self.write("strict.conf", TYPO + "[lfi]\nstrict = yes\n")
        self.assertEqual(self.preloaded(program("transfer"), config=config, status=125).stdout, "")

    def test_lfi_check_names_the_typo(self):
        result = self.lfi("check", self.config, status=1)
        self.assert_names_the_typo(result.stdout + result.stderr)

    def test_lfi_run_names_the_typo_and_starts_nothing(self):
        result = self.lfi_run(["touch", "started"], config=self.config, status=125)
        self.assert_names_the_typo(result.stderr)
        self.assertFalse((self.folder / "started").exists())

    def test_a_missing_lfi_config_is_an_error(self):
        result = self.preloaded(program("transfer"), "* * * send fail", config="absent.conf")
        self.assertRegex(result.stderr, r"absent\.conf.*No such file")
        self.assertEqual(result.seen["delivered"], 10)


class Settings(Case):
    def transfer(self, settings="", **options):
        config = self.write("settings.conf", f"* * * send\n[lfi]\n{settings}\n")
        return self.preloaded(program("transfer"), config=config, **options)

    def test_a_summary_is_printed_at_exit_unless_it_is_turned_off(self):
        self.assertRegex(self.transfer().stderr, r"fi_tsend\b.*\b10\b")
        self.assertEqual(self.transfer("summary = no").stderr, "")
        self.assertEqual(self.transfer(env={"LFI_SUMMARY": 0}).stderr, "")

    def test_a_variable_beats_its_setting(self):
        result = self.transfer("summary = no\noutput = elsewhere", env={"LFI_SUMMARY": "yes"})
        self.assertIn("fi_tsend", result.stderr)
        self.assertEqual(len(self.result_files()), 1)
        self.assertFalse((self.folder / "elsewhere").exists())

    def test_output_names_the_result_folder(self):
        self.transfer(f"output = {self.output}", env={"LFI_OUTPUT": None})
        self.assertEqual(self.report().op("fi_tsend")["ok"], 10)

    def test_the_default_folder_is_under_tmpdir(self):
        self.transfer(env={"LFI_OUTPUT": None})
        self.output = self.folder / f"lfi-{os.geteuid()}"
        self.assertEqual(self.report().op("fi_tsend")["ok"], 10)

    def test_an_output_error_is_said_and_is_fatal_only_when_strict(self):
        blocked = {"LFI_OUTPUT": self.write("a-file", "") / "results"}
        result = self.transfer(env=blocked)
        self.assertIn("a-file/results", result.stderr)
        self.assertEqual(result.seen["delivered"], 10)
        self.transfer("strict = yes", env=blocked, status=125)

    def test_disable_does_nothing_at_all(self):
        result = self.preloaded(program("slots"), "* * * * count,log", env={"LFI_DISABLE": 1})
        self.assertEqual((result.seen, result.stderr), (self.bare(program("slots")).seen, ""))
        self.assertFalse(self.output.exists())

    def test_trace_explains_matches_and_patches(self):
        result = self.preloaded(program("slots"), "* * * fi_tsend count name=mine",
                                "other * * send count name=theirs",
                                env={"LFI_TRACE": 1, "LFI_SUMMARY": 0})
        for expected in ["mine", "theirs.*program", "shm", "fi_tsend"]:
            self.assertRegex(result.stderr, expected)
