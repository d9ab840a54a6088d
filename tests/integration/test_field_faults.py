"""The shipped examples of faults from the field show their symptoms, and NetPIPE sees latency."""

import time
from errno import EAGAIN, ECANCELED, EIO, ENOMEM

from rig import EXAMPLES, Case, each_provider, machine, open_mpi
from rig.puppet import EAVAIL, ETRUNC, MS, PLAIN, RECEIVER, SENDER, PuppetCase, outcomes


class Examples(PuppetCase):
    def under(self, example, provider, **options):
        """Rules number their calls per process, so each provider gets a new one."""
        puppet = self.puppet(config=EXAMPLES / f"{example}.conf")
        puppet.ask("open", provider=provider, **options)
        return puppet

    def send(self, puppet, call, count, size=PLAIN):
        for number in range(1, count + 1):
            puppet.receive("fi_trecv", size, number)
            puppet.post(call, size, number, tag=number)

    def arrived(self, puppet, count):
        entries = puppet.collect(count, RECEIVER) + puppet.leftovers(RECEIVER)
        return [entry["tag"] for entry in entries]

    @each_provider
    def test_one_peer_answers_eagain_for_ever(self, provider):
        puppet = self.under("peer-eagain-forever", provider)
        puppet.post("fi_tsend", PLAIN, peer=RECEIVER, to=SENDER)
        self.assertEqual(puppet.ask("post", call="fi_tsend", size=PLAIN, ms=50), -EAGAIN)

    def test_one_peer_answers_eagain_for_2_s(self):
        starts = {}
        for provider in machine.providers():
            start = time.monotonic_ns()
            starts[self.under("peer-eagain-2s", provider)] = start
        for puppet, start in starts.items():
            self.send(puppet, "fi_tsend", 1)
            self.assertGreaterEqual(puppet.collect(1, RECEIVER)[0]["ns"] - start, 2000 * MS)

    @each_provider
    def test_an_inject_fails_later_with_a_null_context(self, provider):
        puppet = self.under("inject-fails-later", provider)
        self.send(puppet, "fi_tinject", 4)
        self.assertEqual(self.arrived(puppet, 3), [1, 2, 4])
        self.assertEqual(outcomes(puppet.collect(1) + puppet.leftovers()), [(0, EIO)])

    @each_provider
    def test_a_send_never_completes_until_it_is_cancelled(self, provider):
        puppet = self.under("send-never-completes", provider)
        self.send(puppet, "fi_tsend", 4)
        self.assertEqual(self.arrived(puppet, 3), [1, 2, 4])
        self.assertEqual(outcomes(puppet.collect(3) + puppet.leftovers()), [(1, 0), (2, 0), (4, 0)])
        self.assertEqual(puppet.ask("cancel", context=3), 0)
        self.assertEqual(outcomes(puppet.collect(1)), [(3, ECANCELED)])

    @each_provider
    def test_registration_fails_above_a_size_and_from_the_tenth_region_on(self, provider):
        # The peers' own buffers are the first two regions.
        puppet = self.under("registration-fails", provider, buffer=(1 << 20) - 1)
        self.assertEqual([puppet.ask("register", size=size) for size in [1 << 20] + [64] * 8],
                         [-ENOMEM] + [0] * 6 + [-ENOMEM] * 2)

    @each_provider
    def test_a_receive_is_truncated(self, provider):
        puppet = self.under("truncated-receive", provider)
        self.send(puppet, "fi_tsend", 4, size=101)
        entries = puppet.collect(4, RECEIVER)
        self.assertEqual(outcomes(entries), [(1, 0), (2, 0), (3, ETRUNC), (4, 0)])
        self.assertEqual([entries[2][key] for key in ["len", "olen", "tag"]], [50, 51, 3])

    @each_provider
    def test_readerr_returns_eagain_once(self, provider):
        puppet = self.under("readerr-eagain", provider)
        # A failure waits only 250 ms for earlier sends, and connecting may take longer.
        self.send(puppet, "fi_tsend", 2)
        self.assertEqual(outcomes(puppet.collect(2)), [(1, 0), (2, 0)])
        puppet.post("fi_tsend", 8, 3)
        self.assertEqual([puppet.ask(command) for command in ["read", "readerr", "read"]],
                         [[-EAVAIL], [-EAGAIN], [-EAVAIL]])
        self.assertEqual(outcomes(puppet.collect(1)), [(3, EIO)])


class NetPipe(Case):
    def one_way_seconds(self, *rules, config=None):
        netpipe = ["NPopenmpi", "-l", "8", "-u", "8", "-n", "20", "-p", "0", "-o", "netpipe.out"]
        self.lfi_run(open_mpi(netpipe), *rules, config=config)
        return float((self.folder / "netpipe.out").read_text().split()[2])

    def test_one_rank_is_slow(self):
        # Half of a round trip, in which one send is stalled for 1.5 ms or more.
        self.assertGreaterEqual(self.one_way_seconds(config=EXAMPLES / "slow-rank.conf"), 0.00075)
        self.assertEqual({report["rank"]: any(rule.get("delay") for rule in report["rules"])
                          for report in self.reports()}, {0: False, 1: True})

    def test_it_shows_the_latency_that_a_rule_asked_for(self):
        self.assertGreaterEqual(self.one_way_seconds("* * * recv delay via=completion time=1ms"),
                                0.001)
