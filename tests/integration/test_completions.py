"""Faults and latency that arrive through completion queues and counters."""

import random
import time
from errno import EAGAIN, ECANCELED, EIO, ETIMEDOUT

from rig import machine
from rig.puppet import (ATOMIC, EAVAIL, ETRUNC, MS, MSG, PLAIN, READ, RECEIVER, RECV, RMA, SEND,
                        SENDER, SHARED_RECEIVES, SIBLING, TAGGED, WRITE, PuppetCase, outcomes)

# A post's size chooses what becomes of it.
FAILS, DROPPED, STUCK, LATE, JITTERY, CUT = range(16, 64, 8)
ROOMY = 64
DELAY = 20 * MS
RULES = [f"* * * data fail via=completion size={FAILS}",
         f"* * * data drop size={DROPPED}",
         f"* * * data drop completes=no size={STUCK}",
         f"* * * data delay via=completion time=20ms size={LATE}",
         f"* * * data delay via=completion time=1ms jitter=900us size={JITTERY}",
         f"* * * recv fail via=completion error=ETRUNC size={CUT}"]

TRANSMITS = {
    MSG | SEND: ["fi_send", "fi_sendv", "fi_sendmsg", "fi_senddata", "fi_inject", "fi_injectdata"],
    TAGGED | SEND: ["fi_tsend", "fi_tsendv", "fi_tsendmsg", "fi_tsenddata", "fi_tinject",
                    "fi_tinjectdata"],
    RMA | READ: ["fi_read", "fi_readv", "fi_readmsg"],
    RMA | WRITE: ["fi_write", "fi_writev", "fi_writemsg", "fi_writedata", "fi_inject_write",
                  "fi_inject_writedata"],
}
ATOMICS = {ATOMIC | WRITE: ["fi_atomic", "fi_inject_atomic"],
           ATOMIC | READ: ["fi_fetch_atomic", "fi_compare_atomic"]}
RECEIVES = {MSG | RECV: ["fi_recv", "fi_recvv", "fi_recvmsg"],
            TAGGED | RECV: ["fi_trecv", "fi_trecvv", "fi_trecvmsg"]}
FORMATS = [{"cq_format": name} for name in ["unspec", "context", "msg", "data", "tagged"]]


def each_call(table):
    return [(call, flags) for flags, calls in table.items() for call in calls]


def scene(rules=RULES, **options):
    """Makes a test of check(self, puppet), with the options of on_providers()."""
    return lambda check: lambda self: self.on_providers(
        lambda puppet, **variant: check(self, puppet, **variant), *rules, **options)


def atomic_scene(check):
    """Plain tcp has no atomics."""
    return scene(caps="msg,rma,atomic",
                 providers=["shm", "tcp;ofi_rxm", "sockets", "udp;ofi_rxd"])(check)


def exchange(puppet, send=PLAIN, receive=ROOMY, context=1, **arguments):
    puppet.receive("fi_trecvmsg", receive, context)
    return puppet.post("fi_tsendmsg", send, context, **arguments)


class Transmits(PuppetCase):
    def check_every_fate(self, puppet, table):
        puppet.ask("byte", peer=SENDER, value=1)
        puppet.ask("byte", peer=RECEIVER, value=2)
        puppet.receive("fi_recv", ROOMY)
        for call, flags in each_call(table):
            injects = "inject" in call
            puppet.post(call, FAILS, 7)
            expected = [(0 if injects else 7, flags, EIO)]
            if not flags & READ:
                puppet.post(call, DROPPED, 8)
                expected += [] if injects else [(8, flags, 0)]
            puppet.post(call, STUCK, 9)
            if not injects:
                self.assertEqual(puppet.ask("cancel", context=9), 0)
                expected.append((9, flags, ECANCELED))
            self.assertEqual([(entry["context"], entry["flags"], entry["error"])
                              for entry in puppet.collect(len(expected))], expected, call)
        self.assertEqual((puppet.leftovers(SENDER), puppet.leftovers(RECEIVER)), ([], []))
        self.assertEqual([puppet.ask("byte", peer=peer) for peer in [SENDER, RECEIVER]], [1, 2])

    def check_late(self, puppet, calls):
        for call in calls:
            start = puppet.post(call, LATE, 5)
            (entry,) = puppet.collect(1)
            self.assertEqual(outcomes([entry]), [(5, 0)], call)
            self.assertGreaterEqual(entry["ns"] - start, DELAY, call)

    @scene()
    def test_sends_and_rma_fail_are_dropped_and_stick_without_moving_data(self, puppet):
        self.check_every_fate(puppet, TRANSMITS)
        self.check_late(puppet, ["fi_write", "fi_read"])

    @atomic_scene
    def test_atomics_do_the_same(self, puppet):
        self.check_every_fate(puppet, ATOMICS)
        self.check_late(puppet, ["fi_atomic", "fi_fetch_atomic"])

    @atomic_scene
    def test_drop_never_fakes_the_success_of_a_read(self, puppet):
        puppet.ask("byte", peer=RECEIVER, value=42)
        puppet.post("fi_read", DROPPED, 1)
        self.assertEqual(outcomes(puppet.collect(1)), [(1, 0)])
        self.assertEqual(puppet.ask("byte", peer=SENDER), 42)
        puppet.post("fi_fetch_atomic", DROPPED, 2)
        self.assertEqual(outcomes(puppet.collect(1)), [(2, 0)])
        self.assertEqual(puppet.ask("byte", peer=RECEIVER), 84)

    @scene()
    def test_successes_come_first_and_the_error_stays_until_it_is_read(self, puppet):
        exchange(puppet, context=1)
        puppet.post("fi_tsend", FAILS, 2)
        exchange(puppet, context=3)
        puppet.collect(2, RECEIVER)
        self.assertEqual(puppet.ask("readerr"), [-EAGAIN])
        self.assertEqual(outcomes(puppet.collect(1, batch=8)), [(1, 0)])
        self.assertEqual([puppet.ask("read"), puppet.ask("read")], [[-EAVAIL]] * 2)
        self.assertEqual(outcomes(puppet.collect(2)), [(2, EIO), (3, 0)])
        self.assertEqual(puppet.ask("readerr"), [-EAGAIN])

    @scene(providers=["udp;ofi_rxd"])
    def test_an_error_does_not_wait_for_ever_behind_a_read_that_nobody_answers(self, puppet):
        """On rxd, the target makes no progress until collect() reads its queue."""
        puppet.post("fi_read", PLAIN, 1)
        start = puppet.post("fi_tsend", FAILS, 2)
        self.wait_until(lambda: puppet.ask("read") == [-EAVAIL], "the error")
        entries = puppet.collect(2)
        self.assertEqual(outcomes(entries), [(2, EIO), (1, 0)])
        self.assertGreaterEqual(entries[0]["ns"] - start, 250 * MS)

    @scene(bind="selective")
    def test_an_unsignalled_post_has_a_completion_only_if_it_fails(self, puppet):
        puppet.receive("fi_recvmsg", ROOMY, 9)
        for context, size in enumerate([DROPPED, LATE, FAILS]):
            puppet.post("unsignalled_send", size, context)
        puppet.post("fi_send", DROPPED, 3)
        puppet.post("fi_sendmsg", DROPPED, 4)
        self.assertEqual(outcomes(puppet.collect(2) + puppet.leftovers()), [(2, EIO), (4, 0)])
        self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(9, 0)])
        puppet.receive("unsignalled_recv", FAILS, 5)
        self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(5, EIO)])

    @scene(rules=["* * * send fail via=completion error=EIO size=16",
                  "* * * send fail via=completion error=ETIMEDOUT size=16..24",
                  "* * * send fail error=EIO size=32", "* * * send fail error=ETIMEDOUT size=32"],
           providers=["shm"])
    def test_of_two_rules_that_fail_a_call_the_first_gives_the_error(self, puppet):
        puppet.post("fi_send", 16, 1)
        puppet.post("fi_send", 24, 2)
        self.assertEqual(outcomes(puppet.collect(2)), [(1, EIO), (2, ETIMEDOUT)])
        self.assertEqual(puppet.ask("post", call="fi_send", size=32), -EIO)


class Receives(PuppetCase):
    @scene()
    def test_a_failed_receive_uses_up_its_message(self, puppet):
        for call, flags in each_call(RECEIVES):
            puppet.receive(call, FAILS, 1)
            puppet.receive(call, ROOMY, 2)
            for size in [4, 6]:
                puppet.post("fi_tsend" if flags & TAGGED else "fi_send", size, tag=size)
            failed, good = puppet.collect(2, RECEIVER)
            self.assertEqual((outcomes([failed, good]), good["len"]), ([(1, EIO), (2, 0)], 6))
            self.assertEqual(failed["flags"], good["flags"], call)
            self.assertTrue(failed["flags"] & RECV, call)
            if flags & TAGGED:
                self.assertEqual(failed["tag"], 4)

    @scene()
    def test_cancelling_a_doomed_or_late_receive_gives_the_providers_own_error(self, puppet):
        for size in [FAILS, LATE]:
            puppet.receive("fi_trecv", size, 1)
            puppet.ask("cancel", peer=RECEIVER, context=1)
            self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(1, ECANCELED)])
            exchange(puppet, context=1)
            self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(1, 0)])

    def fill_multi_receive(self, puppet, size):
        puppet.receive("multi_recv", size, 1)
        entries = []
        for _ in range(3):
            start = puppet.post("fi_send", 20000)
            entries += puppet.collect(1, RECEIVER)
            entries[-1]["took"] = entries[-1]["ns"] - start
        return entries + puppet.leftovers(RECEIVER, ms=30)

    def test_a_multi_receive_buffer_fails_once_and_is_late_every_time(self):
        """Providers differ in how they release a buffer, so a run without rules says how."""
        def shape(entries):
            return [(entry["context"], entry["flags"]) for entry in entries]

        rules = ["* * * recv fail via=completion size=60001",
                 "* * * recv delay via=completion time=20ms size=60002"]
        bare, ruled = self.puppet(), self.puppet(*rules)
        for provider in machine.providers():
            with self.subTest(provider=provider):
                with bare.opened(provider, caps="msg,multi_recv"):
                    plain = self.fill_multi_receive(bare, 60000)
                for size, first_error, delay in [(60001, EIO, 0), (60002, 0, DELAY)]:
                    with ruled.opened(provider, caps="msg,multi_recv"):
                        entries = self.fill_multi_receive(ruled, size)
                    self.assertEqual(shape(entries), shape(plain))
                    self.assertEqual([entry["error"] for entry in entries],
                                     [first_error] + [0] * (len(plain) - 1))
                    self.assertGreaterEqual(min(entry["took"] for entry in entries[:3]), delay)

    @scene(caps="msg,tagged,source")
    def test_a_late_receive_keeps_its_source_data_and_tag(self, puppet):
        def received(size):
            puppet.receive("fi_trecv", size, 1)
            puppet.post("fi_tsenddata", PLAIN, tag=5)
            return {**puppet.collect(1, RECEIVER, sources=1)[0], "ns": None}

        late = received(LATE)
        self.assertEqual(late, received(ROOMY))
        self.assertEqual((late["source"], late["data"], late["tag"]), (SENDER, 7, 5))

    @scene(providers=["sockets"])
    def test_receives_of_a_shared_context(self, puppet):
        puppet.ask("sibling", shared_receives=1)
        for context, size in enumerate([FAILS, LATE, ROOMY]):
            puppet.post("fi_recv", size, context, peer=SHARED_RECEIVES)
        start = [puppet.post("fi_send", PLAIN, peer=RECEIVER, to=SIBLING) for _ in range(3)][0]
        entries = puppet.collect(3)
        self.assertEqual(outcomes(entries), [(0, EIO), (1, 0), (2, 0)])
        self.assertGreaterEqual(entries[1]["ns"] - start, DELAY)


class Queues(PuppetCase):
    @scene(variants=FORMATS)
    def test_every_format_carries_every_fate(self, puppet, cq_format):
        exchange(puppet, JITTERY, CUT, context=1)
        for context, size in [(2, DROPPED), (3, DROPPED), (4, FAILS)]:
            puppet.post("fi_tsend", size, context)
        exchange(puppet, PLAIN, JITTERY, context=5)
        sent, received = puppet.collect(5, batch=2), puppet.collect(2, RECEIVER, batch=2)
        self.assertEqual(outcomes(sent), [(1, 0), (2, 0), (3, 0), (4, EIO), (5, 0)])
        self.assertEqual(outcomes(received), [(1, ETRUNC), (5, 0)])
        self.assertEqual(sent[3]["flags"], TAGGED | SEND)
        self.assertTrue(received[0]["flags"] & RECV)
        self.assertEqual(received[1]["len"], 0 if cq_format in ["unspec", "context"] else PLAIN)

    def test_an_error_entry_is_as_long_as_the_api_version_says(self):
        def check(puppet, api):
            puppet.post("fi_send", FAILS, 1)
            (entry,) = puppet.collect(1)
            self.assertEqual(outcomes([entry]), [(1, EIO)])
            self.assertEqual(entry["source"] == -1, api in newer)

        newer = ["1.20", "2.0"]
        known = [api for api in ["1.5", "1.15", *newer]
                 if tuple(map(int, api.split("."))) <= machine.fabric_version()]
        self.on_providers(check, *RULES, variants=[{"api": api} for api in known])

    @scene()
    def test_two_endpoints_share_a_queue_and_cancel_only_their_own(self, puppet):
        puppet.ask("sibling")
        exchange(puppet, LATE, context=1, peer=SIBLING)
        puppet.post("fi_tsend", FAILS, 2, peer=SENDER)
        puppet.post("fi_tsend", STUCK, 3, peer=SIBLING)
        puppet.ask("cancel", peer=SENDER, context=3)
        self.assertEqual(outcomes(puppet.collect(2) + puppet.leftovers()), [(1, 0), (2, EIO)])
        puppet.ask("cancel", peer=SIBLING, context=3)
        self.assertEqual(outcomes(puppet.collect(1)), [(3, ECANCELED)])

    @scene()
    def test_64_late_sends_are_all_under_way_before_the_first_completes(self, puppet):
        starts = [exchange(puppet, LATE, context=context) for context in range(64)]
        expected = [(context, 0) for context in range(64)]
        self.assertEqual(outcomes(puppet.collect(64, RECEIVER)), expected)
        entries = puppet.collect(64, batch=5)
        self.assertEqual(outcomes(entries), expected)
        self.assertGreaterEqual(min(entry["ns"] - start for entry, start in zip(entries, starts)),
                                DELAY)

    @scene(rules=[f"* * * send delay via=completion time=600s size={LATE}"])
    def test_a_held_completion_stalls_neither_the_caller_nor_the_data_nor_a_close(self, puppet):
        exchange(puppet, LATE)
        self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(1, 0)])
        self.assertEqual(puppet.leftovers(), [])

    @scene(rules=[f"* * * send delay via=completion time=300ms size={LATE}", *RULES[:2]])
    def test_closing_an_endpoint_discards_its_held_completions_and_no_others(self, puppet):
        puppet.ask("sibling")
        for context in range(10):
            exchange(puppet, LATE, context=context, peer=SIBLING)
        puppet.collect(10, RECEIVER)
        early = outcomes(puppet.leftovers(ms=50))
        puppet.post("fi_tsend", FAILS, 10, peer=SIBLING)
        puppet.post("fi_tsend", DROPPED, 11)
        puppet.ask("close_sibling")
        self.assertEqual(outcomes(puppet.collect(1) + puppet.leftovers(ms=400)), [(11, 0)])
        self.assertEqual(early, [(context, 0) for context in range(len(early))])


class Counters(PuppetCase):
    NOT_SOCKETS = [name for name in machine.providers() if name != "sockets"]

    def settle(self, puppet, peer, expected):
        """The exchange that opened the peers is the first success."""
        self.wait_until(lambda: sum(puppet.ask("counter", peer=peer)) >= sum(expected), "counts")
        self.assertEqual(puppet.ask("counter", peer=peer), expected)

    @scene(counters=1, wait="unspec")
    def test_transmits_count_as_they_complete(self, puppet):
        for call in ["fi_send", "fi_tinject", "fi_write", "fi_read"]:
            puppet.post(call, FAILS)
        self.assertEqual(puppet.ask("counter_wait", threshold=2, timeout=5000), -EAVAIL)
        self.settle(puppet, SENDER, [1, 4])
        for call in ["fi_send", "fi_tinject", "fi_write"]:
            puppet.post(call, DROPPED)
        puppet.post("fi_send", STUCK, 1)
        self.assertEqual(puppet.ask("counter_wait", threshold=4, timeout=5000), 0)
        self.assertEqual(puppet.ask("counter_wait", threshold=5), -ETIMEDOUT)
        puppet.ask("cancel", context=1)
        self.settle(puppet, SENDER, [4, 5])

    @scene(counters=1, wait="unspec")
    def test_a_failed_receive_is_no_success_even_if_the_queue_is_never_read(self, puppet):
        exchange(puppet, receive=FAILS)
        self.settle(puppet, RECEIVER, [1, 1])
        self.assertEqual(puppet.ask("counter_wait", peer=RECEIVER, threshold=2), -ETIMEDOUT)
        exchange(puppet, context=2)
        self.settle(puppet, RECEIVER, [2, 1])
        self.assertEqual(puppet.ask("counter_wait", peer=RECEIVER, threshold=2), 0)
        self.assertEqual(outcomes(puppet.collect(2, RECEIVER)), [(1, EIO), (2, 0)])

    @scene(counters=1, wait="unspec", providers=NOT_SOCKETS)
    def test_setting_a_counter_after_an_unread_failure_keeps_later_successes(self, puppet):
        """On sockets, reading a transmit counter does not move a receive on."""
        puppet.ask("byte", peer=SENDER, value=7)
        exchange(puppet, receive=FAILS)
        self.wait_until(lambda: puppet.ask("byte", peer=RECEIVER) == 7 or puppet.ask("progress"),
                        "the message")
        puppet.ask("progress")
        self.assertEqual(puppet.ask("counter_clear", peer=RECEIVER), 0)
        exchange(puppet, context=2)
        self.assertEqual(outcomes(puppet.collect(2, RECEIVER)), [(1, EIO), (2, 0)])
        self.settle(puppet, RECEIVER, [1, 1])

    @scene(counters=1, wait="unspec", providers=NOT_SOCKETS)
    def test_a_wait_does_not_report_an_error_that_was_cleared(self, puppet):
        """On sockets, any fi_cntr_seterr() ends the provider's own next wait with an error."""
        puppet.post("fi_send", FAILS, 1)
        self.assertEqual(outcomes(puppet.collect(1)), [(1, EIO)])
        self.assertEqual(puppet.ask("counter_clear_errors"), 0)
        self.assertEqual(puppet.ask("counter_wait", threshold=5), -ETIMEDOUT)
        self.settle(puppet, SENDER, [1, 0])


class Waiting(PuppetCase):
    FOUND_NOTHING = [[-EAGAIN], [-ETIMEDOUT], [-ECANCELED]]
    # The others hand out no wait descriptor, sockets at least not under manual progress.
    WITH_DESCRIPTORS = [name for name in machine.providers() if name.startswith("tcp")]

    def block(self, puppet, **arguments):
        puppet.ask("block", timeout=-1, **arguments)
        time.sleep(0.02)

    @scene(wait="unspec")
    def test_sread_waits_for_a_held_completion_or_its_timeout(self, puppet):
        for timeout, sources in [(-1, 0), (30000, 1)]:
            start = exchange(puppet, LATE)
            puppet.collect(1, RECEIVER)
            entry, _ = puppet.ask("read", timeout=timeout, sources=sources)
            self.assertGreaterEqual(entry["ns"] - start, DELAY)
        start = time.monotonic_ns()
        self.assertIn(puppet.ask("read", timeout=10), self.FOUND_NOTHING)
        self.assertGreaterEqual(time.monotonic_ns() - start, 10 * MS)

    @scene(rules=[f"* * * send delay via=completion time=600s size={LATE}"], wait="unspec",
           threading="safe")
    def test_a_timeout_or_a_signal_ends_a_wait_before_the_completion_is_due(self, puppet):
        exchange(puppet, LATE)
        puppet.collect(1, RECEIVER)
        for timeout in [0, 5]:
            self.assertIn(puppet.ask("read", timeout=timeout), self.FOUND_NOTHING)
        self.block(puppet)
        self.assertEqual(puppet.ask("signal"), 0)
        self.assertIn(puppet.ask("join"), self.FOUND_NOTHING)

    @scene(wait="unspec", threading="safe")
    def test_a_blocked_reader_is_woken(self, puppet):
        self.block(puppet)
        puppet.post("fi_send", DROPPED, 1)
        self.assertEqual(outcomes(puppet.ask("join")[:-1]), [(1, 0)])
        self.block(puppet)
        puppet.post("fi_send", FAILS, 2)
        self.assertEqual(puppet.ask("join"), [-EAVAIL])
        self.assertEqual(outcomes(puppet.collect(1)), [(2, EIO)])
        # Here another thread's reads take the completion from the provider.
        self.block(puppet)
        exchange(puppet, LATE, context=3)
        puppet.collect(1, RECEIVER)
        self.assertEqual(outcomes(puppet.ask("join")[:-1]), [(3, 0)])

    def prepare_to_sleep(self, puppet):
        self.wait_until(lambda: not puppet.leftovers(ms=1) and puppet.ask("trywait") == 0, "quiet")

    @scene(wait="fd", providers=WITH_DESCRIPTORS)
    def test_a_made_up_completion_raises_the_descriptor(self, puppet):
        for size, error in [(FAILS, EIO), (DROPPED, 0)]:
            self.prepare_to_sleep(puppet)
            puppet.post("fi_send", size, 1)
            self.assertEqual(puppet.ask("poll", timeout=5000), 1)
            self.assertEqual(puppet.ask("trywait"), -EAGAIN)
            self.assertEqual(outcomes(puppet.collect(1)), [(1, error)])
        self.prepare_to_sleep(puppet)
        self.assertEqual(puppet.ask("poll"), 0)

    @scene(rules=[f"* * * send delay via=completion time=600s size={LATE}"], wait="fd",
           providers=WITH_DESCRIPTORS)
    def test_nobody_sleeps_on_the_descriptor_while_a_completion_is_held(self, puppet):
        self.prepare_to_sleep(puppet)
        exchange(puppet, LATE)
        puppet.collect(1, RECEIVER)
        self.assertEqual(puppet.leftovers(ms=20), [])
        self.assertEqual(puppet.ask("poll", timeout=1000), 1)
        self.assertEqual([puppet.ask("trywait") for _ in range(3)], [-EAGAIN] * 3)


class Model(PuppetCase):
    """Transmits complete in the order of their posts, and so do the receives that they reach."""

    def play(self, puppet, chance):
        expected, seen = {SENDER: [], RECEIVER: []}, {SENDER: [], RECEIVER: []}
        stuck = []
        for tag in range(150):
            context = chance.choice([0, 1, 1, 100 + tag])
            size = chance.choice([PLAIN, PLAIN, JITTERY, JITTERY, FAILS, DROPPED, STUCK])
            call = chance.choice(["fi_tsend", "fi_tsendv", "fi_tsendmsg", "fi_tinject"])
            if size in [PLAIN, JITTERY]:
                room = chance.choice([ROOMY, JITTERY, CUT])
                puppet.receive("fi_trecv", room, context)
                expected[RECEIVER].append((context, ETRUNC if room == CUT else 0, tag))
            if size == STUCK and call != "fi_tinject":
                context = 1000 + tag
                stuck.append((context, ECANCELED))
            elif call != "fi_tinject":
                expected[SENDER].append((context, EIO if size == FAILS else 0))
            elif size == FAILS:
                expected[SENDER].append((0, EIO))
            puppet.post(call, size, context, tag=tag)
            if chance.random() < 0.3:
                peer = chance.choice([SENDER, RECEIVER])
                seen[peer] += puppet.ask("collect", peer=peer, ms=1, batch=chance.randint(1, 32),
                                         sources=chance.randint(0, 1))[:-1]
        for peer in seen:
            seen[peer] += puppet.collect(len(expected[peer]) - len(seen[peer]), peer, batch=7)
        chance.shuffle(stuck)
        for context, _ in stuck:
            puppet.ask("cancel", context=context)
        seen[SENDER] += puppet.collect(len(stuck)) + puppet.leftovers()
        self.assertEqual(outcomes(seen[SENDER]), expected[SENDER] + stuck)
        self.assertEqual([(entry["context"], entry["error"], entry["tag"])
                          for entry in seen[RECEIVER] + puppet.leftovers(RECEIVER)],
                         expected[RECEIVER])

    @scene()
    def test_no_completion_is_lost_repeated_or_reordered(self, puppet):
        for seed in range(4):
            with self.subTest(seed=seed):
                self.play(puppet, random.Random(seed))
