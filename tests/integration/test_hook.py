"""FI_HOOK=lfi reaches a libfabric that is linked in, and programs that have no preload."""

import shutil

from consumers import ConsumerCase, consumer, preload
from loading import HOOK_FOLDER, hook_variables, static
from rig import LIBRARY, each_provider, program

COUNT = "* * * * count"
LAYERED = "tcp;ofi_rxm"


class Hook(ConsumerCase):
    def hooked(self, command, *rules, env=None, **options):
        self.new_output()
        return self.preloaded(command, *rules, env={**hook_variables(), **(env or {})}, **options)

    def successes(self):
        """Polls are left out: how many there are depends on timing."""
        return {(row["provider"], row["endpoint"], row["op"]): (row["ok"], row["bytes"])
                for row in self.report()["ops"] if not row["op"].startswith("fi_cq_")}

    @each_provider
    def test_with_no_preload_the_counts_are_those_of_a_preload(self, provider):
        command = program("transfer", provider=provider, count=5)
        self.preloaded(command, COUNT)
        expected = {key: value for key, value in self.successes().items() if key[2] != "fi_getinfo"}
        seen = self.hooked(command, COUNT).seen
        self.assertEqual(self.successes(), expected)
        self.assertLessEqual(seen["calls"].items(), self.report().calls(endpoint="rdm").items())
        self.assertEqual(self.report().op("fi_tsend", provider=provider)["ok"], 5)

    def test_libfabric_linked_in_is_counted_once_with_or_without_a_preload(self):
        for provider in ["shm", LAYERED, "sockets", "udp;ofi_rxd"]:
            for env in [{}, preload(LIBRARY)]:
                with self.subTest(provider=provider, env=env):
                    seen = self.hooked(static(provider=provider, count=5), COUNT, env=env).seen
                    report = self.report()
                    self.assertLessEqual(seen["calls"].items(),
                                         report.calls(endpoint="rdm").items())
                    self.assertEqual({row["provider"] for row in report["ops"]}, {provider})
                    self.assertEqual([report.op(name)["ok"] for name in
                                      ["fi_fabric", "fi_domain", "fi_endpoint", "fi_tsend"]],
                                     [1, 1, 2, 5])

    def test_a_preload_alone_misses_libfabric_linked_in(self):
        self.preloaded(static(provider="sockets"), COUNT)
        self.assertEqual(self.result_files(), [])

    def test_a_preload_and_the_hook_count_once(self):
        command = program("transfer", provider=LAYERED, count=5)
        self.preloaded(command, COUNT)
        expected = self.successes()
        self.hooked(command, COUNT, env=preload(LIBRARY))
        self.assertEqual(self.successes(), expected)

    def test_a_hook_from_elsewhere_uses_the_preloaded_library(self):
        shutil.copytree(HOOK_FOLDER, self.folder / "libfabric")
        shutil.copy(LIBRARY, self.folder)
        self.hooked(static(provider=LAYERED, count=5), COUNT,
                    env={**preload(LIBRARY), "FI_PROVIDER_PATH": self.folder / "libfabric"})
        self.assertEqual(self.report().op("fi_tsend")["ok"], 5)

    def test_several_providers_at_once_keep_their_names(self):
        names = ["sockets", LAYERED, "udp;ofi_rxd", "shm"]
        self.hooked(static(provider=names, count=3), "* * * fi_fabric,fi_tsend count")
        self.assertCountEqual([(row["provider"], row["op"], row["ok"])
                               for row in self.report()["ops"]],
                              [(name, *row) for name in names
                               for row in [("fi_fabric", 1), ("fi_tsend", 3)]])

    def test_a_fault_fires(self):
        seen = self.hooked(static(provider=LAYERED, count=5), "* * * send fail-inject when=3").seen
        self.assertEqual(list(seen["failed"]), ["3"])

    def test_plugins_and_preloaded_consumers_see_each_send_once(self):
        for command in [static(provider=LAYERED, count=3, tag=7),
                        program("transfer", provider=LAYERED, count=3, tag=7)]:
            with self.subTest(command=command[0].name):
                self.hooked(command, f"* * * * hook plugin={self.plugin()}")
                self.assertEqual(self.values("send"), [7] * 3)
                self.hooked(command, env=preload(consumer("probe1")))
                self.assertEqual(self.values("send"), [7] * 3)

    def test_a_bad_config_is_reported_once(self):
        result = self.hooked(static(provider=LAYERED), "* * * sned")
        self.assertIn("sned", result.stderr)
        self.assertEqual(result.stderr.count("the config has errors"), 1)
        self.assertEqual(self.result_files(), [])

    def test_what_no_rule_matches_stays_untouched(self):
        for rule in ["other * * send count", "* verbs * send count"]:
            with self.subTest(rule=rule):
                result = self.hooked(static(provider=LAYERED), rule, env={"LFI_TRACE": 1})
                self.assertIn("trace: ", result.stderr)
                self.assertNotIn("tracking", result.stderr)
                self.assertEqual(self.result_files(), [])

    def test_without_fi_hook_the_library_is_not_even_loaded(self):
        result = self.hooked(static(provider="sockets"), COUNT,
                             env={"FI_HOOK": None, "LD_DEBUG": "files"})
        self.assertIn("liblfi-fi.so", result.stderr)
        self.assertNotIn("liblfi.so", result.stderr)

    def test_a_hook_without_the_library_says_so(self):
        shutil.copytree(HOOK_FOLDER, self.folder / "libfabric")
        result = self.hooked(static(provider=LAYERED), COUNT,
                             env={"FI_PROVIDER_PATH": self.folder / "libfabric"})
        self.assertEqual(result.stderr.count("lfi: FI_HOOK=lfi has no effect"), 1)
