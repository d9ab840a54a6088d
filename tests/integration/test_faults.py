"""fail-inject and delay, and the filters and triggers that choose their calls."""

import errno
import os

from rig import Case, each_provider, program

MILLISECOND = 1_000_000


def ordinals(seen):
    return [int(number) for number in seen["failed"]]


class FaultCase(Case):
    def failed(self, options, env=None, **arguments):
        """The transfers, numbered from 1, that a fail-inject rule with these options fails."""
        command = program("transfer", **arguments)
        return ordinals(self.preloaded(command, f"* * * send fail-inject {options}", env=env).seen)

    def assert_each_fails(self, expectations, **arguments):
        for options, expected in expectations.items():
            with self.subTest(options=options):
                self.assertEqual(self.failed(options, **arguments), expected)


class FailInject(FaultCase):
    @each_provider
    def test_when_100_fails_exactly_the_100th_send(self, provider):
        seen = self.preloaded(program("transfer", provider=provider, count=200), "* * * send",
                              "* * * tagged.send fail-inject when=100 name=flaky").seen
        self.assertEqual((seen["failed"], seen["delivered"]), ({"100": errno.EIO}, 199))
        report = self.report()
        row = report.op("fi_tsend")
        self.assertEqual((row["ok"], row["errors"], row["injected"], row["bytes"]),
                         (199, 1, 1, 19900))
        self.assertEqual(report.rule("flaky"), (200, 1))

    @each_provider
    def test_a_seeded_probability_fails_the_same_sends_twice_running(self, provider):
        first, second = (self.failed("probability=10% seed=7", provider=provider, count=500)
                         for _ in range(2))
        self.assertEqual(first, second)
        self.assertIn(len(first), range(25, 76))

    def test_seed_and_rank_choose_other_sends(self):
        default = self.failed("probability=20%", count=200)
        self.assertEqual(self.failed("probability=0.2 seed=1", count=200), default)
        self.assertNotEqual(self.failed("probability=20% seed=2", count=200), default)
        self.assertNotEqual(self.failed("probability=20%", {"PMI_RANK": 3}, count=200), default)

    def test_the_error_may_be_spelled_in_several_ways(self):
        for spelling in ["ENOMEM", "FI_ENOMEM", "-FI_ENOMEM", "12"]:
            with self.subTest(error=spelling):
                rule = f"* * * send fail when=1 error={spelling}"
                self.assertEqual(self.preloaded(program("transfer"), rule).seen["failed"],
                                 {"1": errno.ENOMEM})

    def test_an_injected_eagain_is_retried_and_counted(self):
        seen = self.preloaded(program("transfer", provider="sockets"), "* * * send",
                              "* * * send fail error=EAGAIN when=3..7").seen
        row = self.report().op("fi_tsend")
        self.assertEqual((seen["delivered"], row["ok"], row["injected"]), (10, 10, 5))
        self.assertEqual(row["again"], seen["calls"]["fi_tsend"]["again"])

    def test_receives_and_rma_can_fail(self):
        command = program("transfer", op=["fi_send", "fi_write", "fi_read"], count=3)
        seen = self.preloaded(command, "* * * recv fail when=1", "* * * write fail when=2",
                              "* * * read fail when=3").seen
        self.assertEqual(ordinals(seen), [1, 5, 9])

    def test_a_failed_queue_read_loses_no_completion(self):
        seen = self.preloaded(program("transfer"), "* * * cq.read fail when=4").seen
        self.assertEqual((seen["calls"]["fi_cq_read"]["errors"], seen["delivered"]), (1, 10))


class Triggers(FaultCase):
    def test_when_follows_the_grammar_of_strace(self):
        self.assert_each_fails({"when=3..5": [3, 4, 5], "when=8+": [8, 9, 10],
                                "when=2+3": [2, 5, 8], "when=1..6+2": [1, 3, 5],
                                "when=4294967297": []})

    def test_a_trigger_governs_every_action_of_its_rule(self):
        self.preloaded(program("transfer"), "* * * send count,fail when=3")
        row = self.report().op("fi_tsend")
        self.assertEqual((row["ok"], row["errors"], row["injected"]), (0, 1, 1))

    def test_times_caps_the_faults(self):
        self.assert_each_fails({"times=2": [1, 2], "when=2+3 times=2": [2, 5]})

    def test_a_window_that_covers_the_run_or_lies_beyond_it(self):
        self.assert_each_fails({"after=3600s": [], "for=3600s": [1, 2, 3]}, count=3)

    def test_a_window_that_has_opened_or_has_closed(self):
        self.assert_each_fails({"after=20ms": [1, 2], "for=20ms": [], "after=10ms for=10ms": []},
                               count=2, pause_ms=50)


class Filters(FaultCase):
    def test_size_bounds_are_inclusive(self):
        self.assert_each_fails({"size=4k..": [3, 4], "size=100..4095": [1, 2], "size=4096": [3]},
                               size=[100, 4095, 4096, 5000], count=4)

    def test_tag_is_compared_under_its_mask(self):
        self.assert_each_fails({"tag=0x2a": [1], "tag=0x2a/0xff": [1, 3]},
                               tag=[0x2a, 0x2b, 0x12a], count=3)

    def test_peer_is_the_destination_address(self):
        self.assert_each_fails({"peer=0": [2], "peer=1": [1, 3], "peer=2": []},
                               to=[1, 0, 1], count=3)

    def test_when_numbers_only_the_calls_that_pass_the_filters(self):
        self.assertEqual(self.failed("size=1k.. when=2", size=[100, 2000]), [4])

    def test_rank_comes_from_any_launcher(self):
        for name in ["PMIX_RANK", "PMI_RANK", "OMPI_COMM_WORLD_RANK", "SLURM_PROCID",
                     "PALS_RANKID", "RANK"]:
            with self.subTest(variable=name):
                self.assertEqual(self.failed("rank=0,4..7 when=1", {name: 5}), [1])

    def test_other_ranks_and_processes_without_one_are_spared(self):
        self.assertEqual(self.failed("rank=0,4..7", {"PMIX_RANK": 3}), [])
        self.assertEqual(self.failed("rank=0,4..7"), [])

    def test_host_cmdline_and_env_are_globs(self):
        host = os.uname().nodename
        self.assert_each_fails({f"host={host[0]}*": [1], f"host={host}-other": [],
                                "cmdline=*count=1*": [1], "cmdline=*count=2*": [],
                                "env=ROLE=stor*": [1], "env=ROLE=web*": [], "env=UNSET=x*": []},
                               env={"ROLE": "storage"}, count=1)


class Ignore(Case):
    def test_later_rules_skip_what_an_ignore_rule_matches(self):
        seen = self.preloaded(program("transfer", op=["fi_send", "fi_tsend"], count=2),
                              "* * * msg ignore", "* * * send fail").seen
        self.assertEqual(ordinals(seen), [3, 4])

    def test_earlier_rules_still_apply(self):
        self.preloaded(program("transfer"), "* * * send", "* * * * ignore", "* * * recv")
        self.assertEqual(set(self.report().calls()), {"fi_tsend"})

    def test_ignore_obeys_per_call_filters(self):
        seen = self.preloaded(program("transfer", size=[100, 2000], count=4),
                              "* * * send ignore size=1k..", "* * * send fail").seen
        self.assertEqual(ordinals(seen), [1, 3])


class Delay(Case):
    @each_provider
    def test_each_send_is_stalled_and_still_arrives(self, provider):
        seen = self.preloaded(program("transfer", provider=provider, count=5),
                              "* * * send delay time=20ms name=slow").seen
        self.assertGreaterEqual(seen["elapsed_ns"], 100 * MILLISECOND)
        self.assertEqual(seen["delivered"], 5)
        self.assertEqual(self.report().rule("slow"), (5, 5))

    def test_jitter_takes_no_more_than_itself_off_the_time(self):
        seen = self.preloaded(program("transfer"),
                              "* * * send delay time=20ms jitter=5ms when=1..4 name=slow").seen
        self.assertGreaterEqual(seen["elapsed_ns"], 60 * MILLISECOND)
        self.assertEqual(self.report().rule("slow"), (10, 4))
