"""What a held completion means for the report, and for the completions of other peers."""

from rig import each_provider
from rig.puppet import PLAIN, RECEIVER, SEND, SENDER, SIBLING, PuppetCase, outcomes


class Held(PuppetCase):
    @each_provider
    def test_an_op_is_outstanding_until_the_program_has_its_completion(self, provider):
        puppet = self.puppet("* * * tagged track,delay via=completion time=60s")
        with puppet.opened(provider):
            puppet.ask("byte", peer=SENDER, value=42)
            puppet.receive("fi_trecv", PLAIN, 1, tag=5)
            puppet.post("fi_tsend", PLAIN, 2, tag=5)

            def nothing_completes():
                self.assertEqual(puppet.leftovers(ms=20) + puppet.leftovers(RECEIVER, ms=20), [])
                return True

            self.wait_until(lambda: nothing_completes() and puppet.ask("byte", peer=RECEIVER) == 42,
                            "the data")
            nothing_completes()
            self.assertCountEqual([pending["op"] for pending in self.report()["pending"]],
                                  ["fi_trecv", "fi_tsend"])

    def test_a_delay_for_one_peer_lets_another_pass(self):
        """The second endpoint sends, since only it has peers 1 (itself) and 2 in its table."""
        def send(puppet, peers):
            for peer in peers:
                puppet.post("fi_trecv", PLAIN, peer=peer)
            for peer in peers:
                puppet.post("fi_tsend", PLAIN, peer, peer=RECEIVER, to=peer)
            entries = puppet.collect(len(peers) + peers.count(RECEIVER), RECEIVER)
            return outcomes(entry for entry in entries if entry["flags"] & SEND)

        def check(puppet):
            puppet.ask("sibling")
            send(puppet, [RECEIVER, SIBLING])  # Connecting may take any time.
            self.assertEqual(send(puppet, [RECEIVER, SIBLING, RECEIVER, SIBLING]),
                             [(SIBLING, 0), (SIBLING, 0), (RECEIVER, 0), (RECEIVER, 0)])

        self.on_providers(check, "* * * send delay via=completion time=500ms peer=1")

    def test_a_dropped_send_keeps_its_place_before_a_send_of_another_family(self):
        def check(puppet):
            puppet.receive("fi_recv", PLAIN, 9)
            puppet.post("fi_tsend", PLAIN, 1)
            puppet.post("fi_send", PLAIN, 2)
            self.wait_until(lambda: puppet.leftovers(RECEIVER, ms=20), "the message")
            self.assertEqual(outcomes(puppet.collect(2)), [(1, 0), (2, 0)])

        self.on_providers(check, "* * * tagged.send drop")
