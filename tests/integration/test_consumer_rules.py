"""`hook` rules and plugins."""

from consumers import ConsumerCase, consumer, host, preload
from rig import LIBRARY, program

SENDS = program("transfer", count=4, tag=[1, 2, 3, 4], size=[10, 2000])
ALL = [1, 2, 3, 4]


class HookRules(ConsumerCase):
    def assert_hooked(self, cases):
        for rules, tags in cases:
            with self.subTest(rules=rules):
                self.assertEqual(self.probed(SENDS, rules).seen["delivered"], 4)
                self.assertEqual(self.values("send"), tags)

    def test_selectors_confine_hooks(self):
        self.assert_hooked([
            ("transfer shm rdm fi_tsend hook", ALL), ("other * * * hook", []),
            ("* tcp * * hook", []), ("* * msg * hook", []), ("* * * rma,recv hook", []),
            ("* * * * hook rank=7", []), ("other * * * hook|* * * send hook", ALL)])

    def test_filters_and_triggers_confine_hooks(self):
        self.assert_hooked([
            ("* * * send hook tag=3", [3]), ("* * * send hook size=1k..", [2, 4]),
            ("* * * send hook when=2..3", [2, 3]), ("* * * send hook times=1", [1]),
            ("* * * send hook tag=1|* * * send hook tag=4", [1, 4])])

    def test_ignore_hides_calls_from_a_later_hook_rule(self):
        self.assert_hooked([("* * * send ignore|* * * * hook", []),
                            ("* * * send ignore tag=2|* * * * hook", [1, 3, 4])])

    def test_overlapping_rules_run_a_hook_once(self):
        self.assert_hooked([("* * * * hook|* * * send hook|* * * send hook tag=2", ALL)])

    def test_other_actions_do_not_confine_hooks(self):
        self.assert_hooked([("other * * * count", ALL), ("* tcp * rma count", ALL)])

    def test_one_rule_can_count_and_hook(self):
        self.assert_hooked([("* * * send count,hook", ALL)])
        self.assertEqual(self.report().op("fi_tsend")["ok"], 4)

    def test_of_two_providers_only_the_named_one_is_hooked(self):
        self.probed(program("transfer", provider=["shm", "sockets"], count=1),
                    "* sockets * * hook", probes=["lifecycle"])
        self.assertEqual([len(self.events(hook=hook)) for hook in ["ep_create", "send"]], [2, 1])

    def test_lifecycle_hooks_follow_program_provider_and_endpoint_only(self):
        for rule, count in [("host shm rdm rma hook when=9", 2), ("other * * * hook", 0),
                            ("* tcp * * hook", 0), ("* * msg * hook", 0)]:
            with self.subTest(rule=rule):
                self.probed(host(), rule, probes=["lifecycle"])
                self.assertEqual([len(self.events(hook=hook)) for hook in
                                  ["ep_create", "ep_close", "cq_create", "cq_close"]], [count] * 4)

    def test_no_hook_runs_with_a_broken_config_or_when_disabled(self):
        for env in [{"LFI_RULES": "* * * send cuont"}, {"LFI_DISABLE": 1}]:
            with self.subTest(env=env):
                seen = self.probed(SENDS, probes=["lifecycle,hints"], env=env).seen
                self.assertEqual(seen["delivered"], 4)
                self.assertEqual([event["hook"] for event in self.events()], ["loaded"])


class Plugins(ConsumerCase):
    def test_a_plugin_loads_only_into_matching_processes(self):
        rule = f"transfer * * * hook plugin={self.plugin()}"
        self.preloaded(self.renamed("other", SENDS), rule)
        self.assertEqual(self.events(), [])
        self.preloaded(SENDS, rule)
        self.assertEqual(self.values("send"), ALL)

    def test_a_process_that_calls_no_libfabric_loads_none(self):
        self.preloaded(["true"], f"* * * * hook plugin={self.plugin()}")
        self.assertEqual(self.events(), [])

    def test_a_plugin_sees_the_call_that_loads_it(self):
        self.preloaded(SENDS, f"* * * * hook plugin={self.plugin()}", env={"PROBE_1": "hints"})
        self.assertEqual(len(self.events(hook="getinfo")), 1)

    def test_lfi_run_loads_plugins(self):
        self.lfi_run(SENDS, f"* * * * hook plugin={self.plugin()}")
        self.assertEqual(self.values("send"), ALL)

    def test_a_relative_path_starts_at_the_config(self):
        (self.folder / "etc").mkdir(0o755)
        self.plugin().rename(self.folder / "etc/mine.so")
        for name, text in [("a.conf", "* * * * hook plugin=mine.so"),
                           ("b.conf", "[mine]\naction = hook\nplugin = mine.so"),
                           ("c.yaml", "rules: [{action: hook, plugin: mine.so}]")]:
            self.new_output()
            self.preloaded(SENDS, config=self.write(f"etc/{name}", text))
            self.assertEqual(self.values("send"), ALL, name)

    def test_a_plugin_keeps_to_its_own_rules_and_those_that_name_none(self):
        first, second = self.plugin("probe1"), self.plugin("probe2")
        self.preloaded(SENDS, f"* * * send hook plugin={first} tag=1",
                       f"* * * send hook plugin={second} tag=2", "* * * send hook tag=3",
                       f"* * * send hook plugin={first} tag=4")
        self.assertEqual([event["who"] for event in self.events(hook="loaded")], [1, 2])
        self.assertEqual(self.values("send", who=1), [1, 3, 4])
        self.assertEqual(self.values("send", who=2), [2, 3])

    def test_a_plugin_that_is_also_preloaded_keeps_to_its_own_rule(self):
        first, second = self.plugin("probe1"), self.plugin("probe2")
        result = self.preloaded(SENDS, f"* * * send hook plugin={first} tag=1",
                                f"* * * send hook plugin={second} tag=2",
                                env=preload(LIBRARY, first))
        self.assertEqual([self.values("send", who=who) for who in [1, 2]], [[1], [2]])
        self.assertNotIn("has no constructor", result.stderr)

    def test_other_consumers_run_under_a_plugins_rule(self):
        self.probed(SENDS, f"* * * send hook plugin={self.plugin('probe2')} tag=2")
        self.assertEqual([self.values("send", who=who) for who in [1, 2]], [[2], [2]])

    def test_a_plugin_that_registers_nothing_gets_a_message(self):
        path = self.plugin()
        result = self.preloaded(SENDS, f"* * * * hook plugin={path}", "* * * send count",
                                env={"PROBE_1": "manual"})
        self.assertEqual(result.stderr.count(f"{path} has no constructor that calls"), 1)
        self.assertEqual(self.report().op("fi_tsend")["ok"], 4)


class BadPlugins(ConsumerCase):
    def assert_rejected(self, path, cause):
        """No rule applies, and no hook runs, not even another consumer's."""
        config = self.write("intercept.conf", f"* * * send fail\n* * * * hook plugin={path}\n")
        result = self.probed(SENDS, config=config, probes=["lifecycle"])
        self.assertRegex(result.stderr, rf"intercept\.conf:2: error: .*{cause}")
        self.assertEqual(result.seen["delivered"], 4)
        self.assertEqual([(event["who"], event["hook"]) for event in self.events()],
                         [(1, "loaded")])
        self.probed(SENDS, config=config, env={"LFI_STRICT": 1}, status=125)
        return config

    def assert_check_rejects_too(self, path, cause):
        result = self.lfi("check", self.assert_rejected(path, cause), status=1)
        self.assertRegex(result.stderr, rf"intercept\.conf:2: error: .*{cause}")

    def test_missing(self):
        self.assert_check_rejects_too("absent.so", "No such file")

    def test_writable_by_others(self):
        path = self.plugin("probe2")
        for mode in [0o757, 0o775]:
            path.chmod(mode)
            self.assert_check_rejects_too(path, "others may write to it")

    def test_in_a_folder_that_others_may_write_to(self):
        shared = self.folder / "shared"
        shared.mkdir()
        shared.chmod(0o777)
        path = self.plugin("probe2").rename(shared / "probe2.so")
        self.assert_check_rejects_too(path, "others may write to a folder")

    def test_refused_by_dlopen(self):
        path = self.plugin("probe2")
        path.write_bytes(b"text" + consumer("probe2").read_bytes())
        self.assert_rejected(path, "invalid ELF header")
