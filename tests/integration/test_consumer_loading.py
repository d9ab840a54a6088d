"""The ways in which a consumer gets into a process, and consumers of other releases."""

import errno
import re

from consumers import ConsumerCase, consumer, host, preload
from rig import LIBRARY, each_provider, program

PROBE = consumer("probe1")
MANUAL = {"PROBE_1": "manual"}


class Loading(ConsumerCase):
    def assert_hooked(self, command, env=None, tags=(1,)):
        """No LFI_ variable is set, so results would go to TMPDIR."""
        self.new_output()
        result = self.bare(command, env)
        self.assertEqual(self.values("send"), list(tags))
        self.assertEqual(result.stderr, "")
        self.assertEqual(list(self.folder.glob("lfi-*")), [])
        return result

    def needed(self, name):
        listing = self.bare(["readelf", "--dynamic", host(name)[0]]).stdout
        return re.findall(r"NEEDED.*\[lib(lfi|fabric)\.so", listing)

    def test_preloaded_before_or_after_lfi(self):
        self.assert_hooked(host(), preload(LIBRARY, PROBE))
        self.assert_hooked(host(), preload(PROBE, LIBRARY))

    @each_provider
    def test_preloaded_alone(self, provider):
        self.assert_hooked(host(provider=provider), preload(PROBE))

    def test_linked_before_libfabric(self):
        self.assertEqual(self.needed("host_linked_first"), ["lfi", "fabric"])
        self.assert_hooked(host("host_linked_first"))

    def test_linked_after_libfabric(self):
        self.assertEqual(self.needed("host_linked_last"), ["fabric"])
        self.assert_hooked(host("host_linked_last"))

    def test_in_the_program_from_a_constructor(self):
        self.assert_hooked(host("host_with_hooks"))

    def test_in_the_program_from_main(self):
        self.assert_hooked(host("host_with_hooks"), MANUAL, tags=[])
        result = self.assert_hooked(host("host_with_hooks", steps="register,open,send"), MANUAL)
        self.assertEqual(result.seen, 0)

    def test_opened_with_dlopen_under_the_preload(self):
        self.assert_hooked(host(steps="dlopen,open,send", library=PROBE), preload(LIBRARY))

    @each_provider
    def test_opened_with_dlopen_without_a_preload(self, provider):
        self.assert_hooked(host(provider=provider, steps="dlopen,open,send", library=PROBE))

    def test_dlclose_leaves_the_hooks_running(self):
        for env in [preload(LIBRARY), None]:
            self.assert_hooked(host(steps="dlopen,open,send,dlclose,open,send", library=PROBE),
                               env, tags=[1, 1, 2])

    def test_a_fabric_opened_before_registration_is_not_seen(self):
        command = host(steps="open,dlopen,open,send", library=PROBE)
        for env in [preload(LIBRARY), {}]:
            self.assert_hooked(command, {**env, "PROBE_1": "lifecycle"}, tags=[2])
            self.assertEqual(len(self.events(hook="ep_close")), 2)

    def test_rules_still_see_the_fabric_that_a_late_consumer_does_not(self):
        self.preloaded(host(steps="open,dlopen,open,send", library=PROBE), "* * * send count")
        self.assertEqual(self.values("send"), [2])
        self.assertEqual(sum(row["ok"] for row in self.report().rows(op="fi_tsend")), 2)

    def test_fabrics_opened_while_detached_are_not_seen(self):
        command = host(steps="dlopen,open,detach,open,attach,open,send", library=PROBE)
        self.assertEqual(self.assert_hooked(command, tags=[1, 3]).records, [0, 0])


class Registration(ConsumerCase):
    def test_null_is_refused(self):
        self.assertEqual(self.preloaded(host(steps="nothing")).seen, -errno.EINVAL)

    def test_attaching_with_a_bad_config_is_refused(self):
        command = host(steps="dlopen,attach", library=LIBRARY)
        self.assertEqual(self.bare(command, {"LFI_RULES": "* * * send count"}).seen, 0)
        result = self.bare(command, {"LFI_RULES": "* * * send cuont"})
        self.assertEqual(result.seen, -errno.EINVAL)
        self.assertIn("LFI_RULES:1: error", result.stderr)

    def test_32_consumers_run_and_the_next_is_refused(self):
        result = self.probed(host(steps=["register"] * 33 + ["open", "send"]), probes=["manual"])
        self.assertEqual(result.records, [0] * 32 + [-errno.EINVAL])
        self.assertEqual(self.values("send"), [1] * 32)


class OtherReleases(ConsumerCase):
    def messages(self, name, **env):
        result = self.bare(program("transfer", op=["fi_write", "fi_tsend"], count=1),
                           {**preload(LIBRARY, consumer(name)), **env})
        self.assertEqual(result.seen["failed"], {"2": errno.EPERM})
        return result.stderr.splitlines()

    def test_a_shorter_struct_works(self):
        self.assertEqual(self.messages("shorter"), [])

    def test_a_longer_struct_works(self):
        self.assertEqual(self.messages("longer"), [])

    def test_unknown_hooks_get_one_message(self):
        (message,) = self.messages("longer", FUTURE_HOOKS=1)
        self.assertIn("hooks of a newer lfi", message)
