"""Whatever a link does to time, a seeded mix of transmits ends as it does without lfi."""

from rig import Case, lengthy, machine, program
from rig.beds import SHORT_QUEUES

# Most of the time of a run would go into filling rxm's buffers.
VARIABLES = {**SHORT_QUEUES, "FI_OFI_RXM_BUFFER_SIZE": 1024, "FI_OFI_RXD_MAX_PEERS": 16}
LINK = "* * * data link"
RULES = {
    "jitter": [f"{LINK} latency=1ms jitter=1ms"],
    "rate": [f"{LINK} rate=100MB/s"],
    "some": ["* * * tagged,atomic link latency=2ms size=16..20k"],
    "two": [f"{LINK} latency=300us", "* * * send link latency=500us rate=1Gbit size=100.."],
    "down": [f"{LINK} down=yes after={{start}}ms for={{length}}ms"],
    "no thread": [f"{LINK} latency=1ms thread=no"],
    "reorder": [f"{LINK} latency=1ms reorder=yes"],
    "track": [f"{LINK} latency=1ms", "* * * * count,track"],
}


def tries_of(case):
    """A run may fall between the times when the link is down. Then it is made again with others."""
    if case != "down":
        return [RULES[case]]
    return [[RULES[case][0].format(start=first << i, length=first // 2 << i) for i in range(10)]
            for first in [10, 14, 12, 16] * 3]


class Mixes(Case):
    def same_as_bare(self, cases, **arguments):
        """Returns what the program saw under each case of RULES."""
        command = program("mix", **arguments)
        bare = self.bare(command, env=VARIABLES).seen
        seen = []
        for case in cases:
            with self.subTest(case, **arguments):
                for rules in tries_of(case):
                    self.new_output()
                    seen.append(self.preloaded(command, *rules, env=VARIABLES).seen)
                    self.assertEqual(seen[-1]["digest"], bare["digest"])
                    links = self.report()["rules"][:1 if case == "track" else None]
                    if fired := sum(rule["fired"] for rule in links):
                        break
                self.assertGreater(fired, 0)
        return seen

    def check(self, provider, seed, without, wait="unspec"):
        """Odd and even seeds share out the rules, and selective completion, in opposite ways."""
        for turn, threading in enumerate(["safe", "domain"], seed):
            selective = {"bind": "selective"} if turn % 2 else {}
            self.same_as_bare(list(RULES)[turn % 2::2], provider=provider, seed=turn, ops=60,
                              without=without, wait=wait, threading=threading, **selective)

    # Each provider goes without what it gets wrong without lfi too. On rxd and tcp, closing over
    # abandoned sends would wait for seconds for a peer that the same thread serves.
    @lengthy
    def test_rxm(self):
        self.check("tcp;ofi_rxm", 10, "inject_atomic")

    def test_sockets(self):
        self.check("sockets", 21, "fence,unexpected")

    def test_rxd(self):
        self.check("udp;ofi_rxd", 30,
                   "abandon,atomics,departure,empty_rma,inject_flag,large,unexpected")

    def test_shm_or_tcp(self):
        """The shm of libfabric 2.6 crashes with this many endpoints in a process."""
        if machine.fabric_version() >= (2, 0):
            self.check("tcp", 41, "abandon,atomics,unexpected")
        else:
            self.check("shm", 41, "delivery,departure,unexpected", wait="none")

    def test_messages_pass_each_other_if_the_hints_ask_for_no_order(self):
        for seen in self.same_as_bare(["reorder"], provider="tcp;ofi_rxm", seed=50,
                                      threading="safe", without="inject_atomic,order"):
            self.assertGreater(seen["passes"], 0)
