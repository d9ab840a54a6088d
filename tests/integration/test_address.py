"""The filter address= picks peers."""

from rig import Case, program
from rig.puppet import PLAIN, RECEIVER, SENDER, PuppetCase

FIRST, SECOND, NONE, BOTH = [1, 0, 0], [0, 1, 1], [0, 0, 0], [1, 1, 1]


class Unconnected(Case):
    def failed(self, *rules, **options):
        self.new_output()
        return self.preloaded(program("addressed", **options), *rules).seen

    def test_sends_to_the_peers_that_a_list_takes(self):
        for globs, expected in [("127.0.0.2:*", FIRST), ("127.0.0.[23]:*", BOTH),
                                ("!127.0.0.1:*,!127.0.0.2:*", SECOND)]:
            with self.subTest(globs):
                self.assertEqual(self.failed(f"* * * send fail address={globs}"),
                                 {"sends": expected, "receives": NONE})

    def test_each_rule_numbers_only_the_calls_to_its_peers(self):
        seen = self.failed("* * * send count address=127.0.0.2:* name=near",
                           "* * * send fail address=127.0.0.3:* when=2 name=far", service=1)
        self.assertEqual(seen["sends"], [0, 0, 1])
        self.assertEqual([self.report().rule(name) for name in ["near", "far"]], [(1, 1), (2, 1)])

    def test_an_ignore_rule_spares_a_peer(self):
        self.assertEqual(self.failed("* * * send ignore address=127.0.0.[13]:*",
                                     "* * * send fail")["sends"], FIRST)

    def test_ipv6(self):
        self.assertEqual(self.failed("* * * send fail address=[::1]:* when=2..3", hub="::1",
                                     first="::1", second="::1")["sends"], SECOND)

    def test_messages_by_their_source(self):
        for service in [0, 1]:
            self.assertEqual(self.failed("* * * recv fail per=message address=127.0.0.3:*",
                                         service=service)["receives"], SECOND)

    def test_a_receive_has_a_peer_only_if_it_is_directed(self):
        for via in ["call", "completion"]:
            rule = f"* * * recv fail via={via} address=127.0.0.2:*"
            self.assertEqual(self.failed(rule, directed=1)["receives"], FIRST)
        self.assertEqual(self.failed("* * * recv fail address=127.*")["receives"], NONE)

    def test_the_report_and_explain_point_to_it(self):
        rule = "* * * send fail address=10.0.0.7:*"
        self.assertEqual(self.failed(rule)["sends"], NONE)
        self.assertRegex(" ".join(self.lfi("report", self.output).stdout.split()),
                         "never matched.* address= must fit")
        self.assertIn("matches where address=10.0.0.7:*",
                      self.lfi("explain", "-e", rule, "app").stdout)


class Connected(PuppetCase):
    def test_both_ends_know_their_peer(self):
        puppet = self.puppet("* * * fi_inject count address=127.0.0.1:* name=near",
                             "* * * fi_inject count address=!127.0.0.1:* name=far",
                             "* * * fi_recv delay time=0 per=message address=127.* name=arrived")
        with puppet.opened("tcp", endpoint="msg", caps="msg"):
            puppet.receive("fi_recv", PLAIN)
            for peer in [SENDER, RECEIVER]:
                puppet.post("fi_inject", PLAIN, peer=peer)
            puppet.collect(1, RECEIVER)
        self.assertEqual([rule["fired"] for rule in self.report()["rules"]], [2, 0, 1])
