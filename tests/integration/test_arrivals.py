"""What `track` says of the messages that arrived, and of what piles up or repeats."""

from rig import Case, each_provider, program
from rig.puppet import PLAIN, RECEIVER, PuppetCase

TRACK = "* * * data track"


class Received(PuppetCase):
    def text(self):
        return " ".join(self.lfi("report", self.output).stdout.split())

    @each_provider
    def test_each_message_of_a_multi_receive_buffer_counts(self, provider):
        puppet = self.puppet(TRACK)
        with puppet.opened(provider, caps="msg,tagged,multi_recv"):
            puppet.receive("multi_recv", 100_000)
            puppet.receive("fi_trecv", 5000)
            for call, size in zip(["fi_send", "fi_send", "fi_inject",
                                  "fi_tsend"], [10, 20, 30, 40]):
                puppet.post(call, size)
            lengths = [entry["len"] for entry in puppet.collect(4, RECEIVER)]
        self.assertEqual(self.report()["received"],
                         {"messages": 5, "bytes": PLAIN + sum(lengths), "sent_to_it": 5})
        self.assertRegex(self.text(), r"fi_recvmsg 2 .* received 4 68 B .* received 1 40 B")

    def test_a_format_without_lengths_gives_no_bytes(self):
        with self.puppet(TRACK).opened("shm", cq_format="context"):
            self.assertEqual(self.report()["received"],
                             {"messages": 1, "bytes": None, "sent_to_it": 1})

    def test_a_message_that_is_discarded_is_taken_and_one_that_is_probed_is_not(self):
        """In libfabric 2.6, rxm and shm crash on this discard, also without lfi."""
        puppet = self.puppet(TRACK)
        with puppet.opened("sockets"):
            puppet.post("fi_tinject", PLAIN)
            for call, messages in [("probe", 1), ("discard", 2)]:
                self.wait_until(lambda: puppet.receive(call, 0) and
                                not puppet.collect(1, RECEIVER)[0]["error"], "the message")
                self.assertEqual(self.report()["received"]["messages"], messages)

    def test_it_is_null_without_track(self):
        with self.puppet("* * * * count").opened("shm"):
            self.assertIsNone(self.report()["received"])

    def flood(self, rule, taken):
        puppet = self.puppet(rule)
        with puppet.opened("tcp;ofi_rxm"):
            for number in range(200):
                puppet.post("fi_tinject", PLAIN)
                if number < taken:
                    puppet.receive("fi_trecv", PLAIN)
            puppet.collect(taken, RECEIVER)
        return self.text()

    def test_a_process_that_took_few_of_its_messages_is_pointed_out(self):
        self.assertIn("was sent 201 messages and took 11", self.flood(TRACK, 10))
        self.assertIn("was sent 200 messages and took 10", self.flood("* * * tagged track", 10))

    def test_but_not_one_that_took_most_or_whose_receives_are_not_tracked(self):
        self.assertNotIn("was sent", self.flood(TRACK, 190))
        self.assertNotIn("was sent", self.flood("* * * send track", 190))

    def test_a_range_that_is_registered_over_and_over(self):
        puppet = self.puppet("* * * mr track")
        with puppet.opened("tcp;ofi_rxm"):
            for number in range(150):
                for size in [4096, 5000 + number]:
                    self.assertEqual(puppet.ask("register", size=size), 0)
        (repeated,) = self.report()["reregistered"]
        self.assertEqual(repeated["bytes"], 4096)
        self.assertIn(repeated["count"], [149, 150])
        self.assertGreater(repeated["total_ns"], 0)
        self.assertRegex(self.text(), r"registered the 4 KiB at 0x\w+ 1\d\d times, which took")


class ReturningPeers(Case):
    def test_an_address_that_comes_back_is_one_peer(self):
        """Two addresses take turns at one fi_addr_t, more often than there is room for peers."""
        result = self.preloaded(program("insertions", provider="udp", endpoint="dgram", caps="msg",
                                        count=70_000), "* * * send count by=peer")
        self.assertEqual({peer["address"]: peer["calls"] for peer in self.report()["peers"]},
                         dict.fromkeys(result.seen, 35_000))
        self.assertEqual((len(self.report()["peers"]), self.report()["warnings"]), (2, []))
