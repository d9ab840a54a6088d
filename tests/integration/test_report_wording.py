"""The report says what happened, and nothing that did not."""


from rig import Case, program


def unwrapped(text):
    return " ".join(text.split())


class Wording(Case):
    def said(self, *rules, **options):
        return unwrapped(self.lfi_run(program("transfer", **options), *rules, status=None).stderr)

    def test_delays_show_as_asked_and_as_achieved(self):
        said = self.said("* * * send delay time=200us name=slow", "* * * send count")
        self.assertRegex(said, r"asked mean p50 p99 max slow \d+ 200 us")
        slow, plain = self.report()["rules"]
        self.assertEqual((slow["delay"]["asked_ns"], plain["delay"]), (200000, None))
        self.assertGreaterEqual(slow["delay"]["count"], 10)
        for key in ["mean_ns", "p50_ns", "p99_ns", "max_ns"]:
            self.assertGreaterEqual(slow["delay"][key], 190000)

    def test_a_rule_that_was_never_armed_says_so(self):
        said = self.said("* * * send fail armed=no name=later")
        self.assertIn("'later' was never armed", said)
        self.assertNotIn("never matched", said)
        self.assertIs(self.report()["rules"][0]["armed"], False)

    def test_the_provider_selector_is_a_cause_only_if_there_is_one(self):
        self.assertIn("provider selector", self.said("* verbs * data count"))
        self.assertNotIn("provider selector", self.said("other * * data count"))

    def test_processes_have_counts_only_if_something_was_counted(self):
        self.assertNotIn("data ops", self.said("* * * send fail when=2"))
        self.assertIn("data ops", self.said("* * * send count"))

    def test_only_rules_that_need_a_fabric_miss_one(self):
        for rules, warns in [(["* * * mem count"], False), (["* * * shmat fail"], False),
                             (["other * * mem count"], False), (["* * * mr,mem track"], True),
                             (["* * * mem count", "* * * send count"], True)]:
            with self.subTest(rules=rules):
                self.new_output()
                said = unwrapped(self.lfi_run(["/usr/bin/python3", "-c", ""], *rules).stderr)
                self.assertIn("lfi report", said)
                self.assertEqual("no fabric" in said, warns, said)

    def test_a_rule_has_one_name_in_errors_and_reports(self):
        self.assertIn("LFI_RULES:1: error", self.said("* * * sned"))
        self.assertIn("LFI_RULES:1 count", self.said("* * * send"))

    def test_a_killed_process_and_the_sizes_are_described_in_words(self):
        said = self.said("* * * send", end="kill", size="8,4096")
        for line in ["ended with NO EXIT handlers run (signal, abort, _exit or exec)",
                     "Sizes of the ok calls, rounded down to a power of two"]:
            self.assertIn(line, said)

    def test_an_empty_folder_is_named_first(self):
        self.output.mkdir()
        self.assertEqual(self.lfi("report", self.output).stdout.splitlines()[0],
                         f"no result files in {self.output}")

    def test_without_a_run_the_configured_folder_is_read(self):
        config = self.write("own.conf", f"* * * send\n[lfi]\noutput = {self.folder}/own\n")
        variables = {"LFI_OUTPUT": None, "LFI_CONFIG": str(config)}
        self.preloaded(program("transfer", op="fi_send"), env=variables)
        self.assertIn("fi_send", self.lfi("report", env=variables).stdout)

    def test_results_newer_than_the_latest_run_are_pointed_out(self):
        self.lfi("run", "--", *program("transfer"))
        self.assertNotIn("newer", self.lfi("report").stderr)
        self.preloaded(program("transfer", op="fi_send"), "* * * send", env={"LFI_OUTPUT": None})
        folder = self.lfi("report").stderr.split("to see them: lfi report ")[1].strip()
        self.assertIn("fi_send", self.lfi("report", folder).stdout)
