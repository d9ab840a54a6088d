"""However an endpoint is born, its calls count exactly."""

from rig import program
from rig.ledger import LedgerCase, totals


def scene(name, provider="sockets", **arguments):
    return program("endpoints", scene=name, provider=provider, **arguments)


class Endpoints(LedgerCase):
    def check(self, command, endpoint_type, messages, kinds):
        """Also with only messages selected, where the objects on the way get no shim for a rule."""
        self.check_every_action(command, {"fi_send": "len=40", "fi_recv": "len=40"})
        opened = {}
        for row in self.report()["objects"]:
            self.assertEqual(row["open"], 0, row)
            opened[row["kind"]] = opened.get(row["kind"], 0) + row["opened"]
        self.assertEqual({kind: opened.get(kind) for kind in kinds}, kinds)

        self.new_output()
        calls = self.preloaded(command, f"* * {endpoint_type} msg count").seen["calls"]
        self.assertEqual(self.report().calls(endpoint=endpoint_type),
                         {op: calls[op] for op in ["fi_send", "fi_recv"]})
        self.assertEqual(calls["fi_send"]["ok"], messages)

    def test_endpoint2_works_without_flags_and_stays_unsupported_with_them(self):
        self.check(scene("endpoint2", "tcp;ofi_rxm"), "rdm", 5, {"endpoint": 1})

    def test_contexts_of_a_scalable_endpoint(self):
        self.check(scene("scalable"), "rdm", 10,
                   {"scalable endpoint": 1, "tx context": 2, "rx context": 2})

    def test_shared_contexts(self):
        self.check(scene("shared"), "rdm", 10,
                   {"endpoint": 2, "shared tx context": 1, "shared rx context": 1})

    def test_an_alias_and_the_endpoint_that_outlives_it(self):
        self.check(scene("alias"), "rdm", 10, {"endpoint": 2})

    def test_passive_and_accepted_endpoints(self):
        for provider in ["tcp", "sockets"]:
            with self.subTest(provider=provider):
                self.check(scene("connected", provider), "msg", 10,
                           {"passive endpoint": 1, "endpoint": 2})

    def test_connected_endpoints_that_share_a_receive_context(self):
        self.check(scene("connected", "tcp", shared=1), "msg", 10,
                   {"endpoint": 2, "shared rx context": 1})

    def test_an_event_queue_takes_the_type_of_what_it_is_bound_to(self):
        cases = [(scene("connected", "tcp"), "msg", "rdm"),
                 (program("families", scene="collective", provider="tcp;ofi_rxm"), "rdm", "msg")]
        for command, bound, other in cases:
            with self.subTest(bound=bound):
                self.new_output()
                seen = self.preloaded(command, f"* * {bound} eq count",
                                      f"* * {other} eq fail-inject").seen
                self.assertEqual(totals(self.report()), {"fi_eq_read": seen["calls"]["fi_eq_read"]})
                self.assertEqual(self.report().op("fi_eq_read")["endpoint"], bound)
