"""What call hooks and lifecycle hooks see, and what they can change."""

import errno

from consumers import ConsumerCase, host
from rig import each_provider, program
from test_selection import SlotCase

FI_THREAD_SAFE, FI_THREAD_DOMAIN = 1, 3
FI_CQ_FORMAT_MSG = 2
FI_EP_RDM = 3
FI_CLASS_EP = 3
FI_RECV, FI_TRANSMIT = 1 << 10, 1 << 11


def three_sends(**arguments):
    return program("transfer", count=3, tag=[1, 2, 3], **arguments)


class CallHooks(ConsumerCase):
    @each_provider
    def test_a_hook_sees_each_call_once_and_lfi_leaves_no_file_or_message(self, provider):
        result = self.probed(three_sends(provider=provider))
        self.assertEqual(self.values("send"), [1, 2, 3])
        self.assertEqual((result.seen["delivered"], result.stderr), (3, ""))
        self.assertFalse(self.output.exists())

    @each_provider
    def test_the_provider_gets_changed_arguments(self, provider):
        self.probed(three_sends(provider=provider), probes=["retag,arrivals"])
        self.assertEqual(self.values("arrival"), [0x11, 0x21, 0x31])

    @each_provider
    def test_without_next_the_provider_gets_nothing(self, provider):
        seen = self.probed(three_sends(provider=provider), probes=["refuse,arrivals"]).seen
        self.assertEqual(seen["failed"], {"2": errno.EPERM})
        self.assertEqual(self.values("arrival"), [1, 3])

    def test_the_program_gets_a_replaced_result(self):
        seen = self.probed(program("transfer", count=1), "* * * fi_tsend count",
                           probes=["overrule", "watch"]).seen
        self.assertEqual(seen["failed"], {"1": errno.EPERM})
        self.assertEqual(self.values("send", who=2), [0x2a])
        self.assertEqual(self.report().op("fi_tsend")["errors"], 1)

    @each_provider
    def test_getinfo_gets_changed_hints(self, provider):
        self.probed(host(provider=provider), probes=["hints,lifecycle"])
        self.assertEqual(self.values("getinfo"), [FI_THREAD_DOMAIN])
        self.assertEqual(self.values("domain_info"), [FI_THREAD_SAFE])

    @each_provider
    def test_a_queue_opened_through_next_has_the_new_format_and_is_tracked(self, provider):
        seen = self.probed(three_sends(provider=provider, cq_format="msg"), "* * * cq count",
                           probes=["format,arrivals,lifecycle"]).seen
        self.assertEqual(self.values("cq_open"), [FI_CQ_FORMAT_MSG] * 2)
        self.assertEqual(self.values("arrival"), [1, 2, 3])
        self.assertEqual([len(self.events(hook=hook)) for hook in ["cq_create", "cq_close"]],
                         [2, 2])
        self.assertEqual(self.report().calls()["fi_cq_read"], seen["calls"]["fi_cq_read"])

    @each_provider
    def test_a_hooks_own_call_reaches_no_hook_or_rule(self, provider):
        self.probed(three_sends(provider=provider), probes=["resend"])
        self.assertEqual(self.values("send"), [1, 2, 3])
        self.probed(three_sends(provider=provider), "* * * fi_tsend count",
                    probes=["resend", "arrivals"])
        self.assertEqual(self.values("send", who=1), [1, 2, 3])
        self.assertEqual(self.values("send", who=2), [])
        self.assertEqual(self.values("arrival"), [1, 2, 3])
        self.assertEqual(self.report().op("fi_tsend")["ok"], 3)

    def test_hooks_run_at_once_on_the_callers_threads(self):
        for probes in [["meet"], ["watch", "meet"]]:
            threads = self.probed(host(steps="open,threads", threading="safe"),
                                  probes=probes).records
            self.assertEqual(len(set(threads)), 2)
            self.assertCountEqual([event["thread"] for event in self.events(hook="send", who=1)],
                                  threads)


class Shims(ConsumerCase, SlotCase):
    @each_provider
    def test_only_hooked_slots_get_shims(self, provider):
        command = program("slots", provider=provider, counters=1)
        self.assertEqual(
            self.changed_data_slots(self.bare(command).seen, self.probed(command).seen),
            {"tagged.send"})

    def test_a_hook_rule_shims_only_what_it_selects_and_a_consumer_hooks(self):
        command = program("slots")
        bare = self.bare(command).seen
        patched = self.probed(command, "* * * data hook", probes=["arrivals"]).seen
        self.assertEqual(self.changed_data_slots(bare, patched), {"tagged.send"})
        self.assertEqual(self.probed(command, "other * * * hook").seen, bare)


class Order(ConsumerCase):
    @each_provider
    def test_consumers_stack_in_order_of_registration(self, provider):
        self.probed(three_sends(provider=provider), probes=["retag", "retag,arrivals"])
        self.assertEqual([event["who"] for event in self.events(hook="loaded")], [1, 2])
        self.assertEqual(self.values("send", who=1), [1, 2, 3])
        self.assertEqual(self.values("send", who=2), [0x11, 0x21, 0x31])
        self.assertEqual(self.values("arrival"), [0x112, 0x212, 0x312])

    def test_later_consumers_run_once_for_each_next(self):
        self.probed(three_sends(), probes=["refuse", "watch"])
        self.assertEqual(self.values("send", who=2), [1, 3])
        self.probed(host(), probes=["twice", "watch"])
        self.assertEqual(self.values("send", who=2), [1, 2])

    def test_a_call_that_a_rule_fails_reaches_no_hook(self):
        seen = self.probed(three_sends(), "* * * send fail-inject when=2").seen
        self.assertEqual(seen["failed"], {"2": errno.EIO})
        self.assertEqual(self.values("send"), [1, 3])

    def test_count_and_log_see_what_the_program_saw(self):
        result = self.probed(three_sends(), "* * * fi_tsend count,log", probes=["retag,refuse"])
        self.assertEqual(self.report().calls(), {"fi_tsend": result.seen["calls"]["fi_tsend"]})
        self.assertRegex(result.stderr, r"tag=0x2,.* = -FI_EPERM")
        self.assertRegex(result.stderr, r"tag=0x3,.* = 0")


class Lifecycle(ConsumerCase):
    def play(self, probe="lifecycle", **arguments):
        """Checks that the hooks ran as the program expects, in order, and no others."""
        expected = self.probed(host("objects", **arguments), probes=[probe]).records
        self.assertEqual([[event["hook"], event["object"], event["other"]]
                          for event in self.events()[1:]], expected)
        return expected

    @each_provider
    def test_only_the_programs_objects_are_told_and_no_refused_bind(self, provider):
        self.play(provider=provider, scene="plain")
        self.assertEqual(self.values("ep_info"), [FI_EP_RDM])
        self.assertEqual(self.values("ep_bind"), [FI_TRANSMIT | FI_RECV, 0])
        self.assertEqual(self.values("ep_close"), [FI_CLASS_EP])
        self.assertEqual(self.values("cq_close"), [True])

    def test_the_refused_close_of_a_bound_queue_is_not_told(self):
        # Not on rxm, which in libfabric 1.17 frees the queue that it refuses to close.
        for provider in ["shm", "sockets", "udp;ofi_rxd"]:
            with self.subTest(provider=provider):
                self.play(provider=provider, scene="plain", early=1)
                self.assertEqual(self.values("cq_close"), [True])

    def test_a_reused_address_is_a_new_endpoint_of_its_own_domain(self):
        created = {(ep, domain) for hook, ep, domain in self.play(scene="reuse")
                   if hook == "ep_create"}
        self.assertLess(len({ep for ep, _ in created}), len(created), "no address was reused")

    def test_contexts_are_endpoints_of_their_domain(self):
        self.play(provider="sockets", scene="contexts")
        self.assertEqual(len(self.events(hook="ep_create")), 6)

    def test_an_alias_is_an_endpoint(self):
        self.play(provider="sockets", scene="alias")
        self.assertEqual(len(self.events(hook="ep_create")), 2)

    def test_a_close_refused_for_an_open_alias_is_not_told(self):
        self.play(provider="sockets", scene="alias", early=1)
        self.assertEqual(len(self.events(hook="ep_close")), 2)

    def test_what_a_lifecycle_hook_opens_binds_and_closes_is_not_told(self):
        self.play("lifecycle,meddle", provider="sockets", scene="plain")
        self.assertEqual([len(self.events(hook=hook)) for hook in
                          ["ep_create", "ep_bind", "ep_close"]], [1, 2, 1])

    @each_provider
    def test_traffic_announces_no_inner_object(self, provider):
        self.probed(three_sends(provider=provider), probes=["lifecycle"])
        self.assertEqual([len(self.events(hook=hook)) for hook in
                          ["domain_info", "ep_create", "ep_close", "cq_create", "cq_close"]],
                         [1, 2, 2, 2, 2])

    def test_consumers_are_told_in_order_of_registration(self):
        self.probed(host(), probes=["lifecycle", "lifecycle"])
        for hook in ["ep_create", "ep_close"]:
            self.assertEqual([event["who"] for event in self.events(hook=hook)], [1, 2, 1, 2])
