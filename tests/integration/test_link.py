"""A link keeps transmits, and posts them when they are due."""

import os
import signal
import time
from errno import EAGAIN, ECANCELED, ETIMEDOUT
from pathlib import Path

from mock import mock_variables
from rig import Case, each_provider, machine, program
from rig.mpi import open_mpi
from rig.puppet import MS, PLAIN, RECEIVER, SEND, SENDER, SIBLING, PuppetCase, outcomes

# The rules leave the first message, which makes the connection, alone.
SIZE, LARGE = 16, 40_000
RULE = f"* * * data link size={SIZE}.. name=wire"
FOR_EVER = f"{RULE} latency=1000s"
RXM = "tcp;ofi_rxm"


def threads(puppet):
    return [path for path in Path(f"/proc/{puppet.process.pid}/task").iterdir()
            if (path / "comm").read_text() == "lfi-link\n"]


class LinkCase(PuppetCase):
    def link(self):
        (rule,) = [rule for rule in self.report()["rules"] if rule["name"] == "wire"]
        return rule["link"]

    def send(self, puppet, sizes, call="fi_send"):
        """Returns a time before the first send."""
        for size in sizes:
            puppet.receive("fi_recv", 1 << 17, size)
        return [puppet.post(call, size, size) for size in sizes][0]

    def lengths(self, puppet, count):
        return [entry["len"] for entry in puppet.collect(count, RECEIVER)]

    def abandoned(self, rule, provider=RXM, **options):
        """A puppet with open peers, which the test need not close."""
        puppet = self.puppet(rule)
        puppet.ask("open", provider=provider, **options)
        self.send(puppet, [PLAIN])
        puppet.collect(1)
        puppet.collect(1, RECEIVER)
        return puppet


class Timing(LinkCase):
    def test_a_small_send_completes_at_once_from_a_copy_and_a_large_one_when_it_has_left(self):
        def check(puppet):
            puppet.ask("byte", value=7)
            self.send(puppet, [SIZE, LARGE])
            self.assertEqual(outcomes(puppet.collect(1)), [(SIZE, 0)])
            self.assertEqual(puppet.ask("counter"), [2, 0])
            self.assertEqual(puppet.leftovers() + puppet.leftovers(RECEIVER), [])
            self.assertEqual(puppet.ask("cancel", context=LARGE), 0)
            self.assertEqual(outcomes(puppet.collect(1)), [(LARGE, ECANCELED)])
            puppet.ask("byte", value=8)
            self.lfi("set", "wire", "down=yes", self.output)
            puppet.leftovers(ms=50)
            self.lfi("set", "wire", "latency=0", "down=no", self.output)
            self.assertEqual(self.lengths(puppet, 1), [SIZE])
            self.assertEqual(puppet.ask("byte", peer=RECEIVER), 7)
            self.assertEqual(puppet.leftovers(ms=20), [])
            self.assertEqual(puppet.ask("counter"), [2, 1])
            self.lfi("set", "wire", "latency=1000s", self.output)

        self.on_providers(check, FOR_EVER, counters=1)

    def test_a_fence_does_not_complete_before_what_it_follows_nor_does_a_later_send(self):
        puppet = self.abandoned(FOR_EVER)
        for call, size in [("fi_send", LARGE), ("fenced_send", SIZE), ("fi_send", SIZE)]:
            puppet.post(call, size)
        self.assertEqual(puppet.leftovers(), [])

    def test_a_cancel_and_a_new_rate_free_the_link(self):
        for way in ["cancel", "set"]:
            with self.subTest(way):
                puppet = self.abandoned(f"{RULE} rate=1kbit")
                puppet.receive("fi_trecv", SIZE, 2)
                puppet.post("fi_send", LARGE, 1)
                if way == "cancel":
                    puppet.ask("cancel", context=1)
                else:
                    self.lfi("set", "wire", "rate=1Gbit", self.output)
                puppet.post("fi_tsend", SIZE)
                self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(2, 0)])

    def test_a_send_that_only_counts_is_counted_at_once(self):
        puppet = self.abandoned(FOR_EVER, counters=1)
        puppet.ask("close")
        puppet.ask("open", provider=RXM, counters=1, bind="selective")
        puppet.post("unsignalled_send", SIZE)
        self.assertEqual(puppet.ask("counter_wait", threshold=1, timeout=5000), 0)

    def test_a_delivery_guarantee_costs_a_round_trip_on_the_queue_and_the_counter(self):
        def check(puppet):
            start = self.send(puppet, [SIZE], "delivered_send")
            self.assertGreaterEqual(puppet.collect(1, RECEIVER)[0]["ns"] - start, 40 * MS)
            self.assertEqual(puppet.ask("counter_wait", threshold=2, timeout=20000), 0)
            self.assertGreaterEqual(time.monotonic_ns() - start, 80 * MS)
            self.assertEqual(outcomes(puppet.collect(1)), [(SIZE, 0)])
            start = self.send(puppet, [SIZE], "delivered_send")
            self.assertGreaterEqual(puppet.collect(1)[0]["ns"] - start, 80 * MS)

        self.on_providers(check, f"{RULE} latency=40ms", counters=1, wait="unspec",
                          providers=[RXM, "sockets"])

    def test_a_rate_is_shared_by_peers_and_links_act_in_series(self):
        puppet = self.puppet(f"{RULE} rate=8Mbit", f"* * * send link size={SIZE}.. latency=30ms")
        with puppet.opened(RXM):
            puppet.receive("fi_recv", LARGE)
            puppet.post("fi_recv", LARGE, 1)
            start = puppet.post("fi_send", LARGE, 2)
            puppet.post("fi_send", LARGE, 3, peer=RECEIVER, to=SENDER)
            (second,) = [entry for entry in puppet.collect(2) if entry["context"] == 1]
            self.assertGreaterEqual(second["ns"] - start, (40 + 40 + 30) * MS)
            puppet.collect(2, RECEIVER)

    def test_the_timer_posts_while_the_program_does_not_call(self):
        puppet = self.abandoned(f"{RULE} latency=20ms")
        self.assertEqual(threads(puppet), [])
        self.send(puppet, [SIZE])
        (status,) = [(path / "status").read_text() for path in threads(puppet)]
        blocked = int(status.split("SigBlk:")[1].split()[0], 16)
        self.assertTrue(all(blocked >> (number - 1) & 1 for number in range(1, 32)
                            if number not in [signal.SIGKILL, signal.SIGSTOP]))
        self.wait_until(lambda: self.link()["posted"] == 1, "the post")
        self.wait_until(lambda: not threads(puppet), "the idle thread to end")
        self.send(puppet, [SIZE])
        self.wait_until(lambda: self.link()["posted"] == 2, "the next post")

    def test_without_a_thread_only_the_programs_calls_post(self):
        puppet = self.abandoned(f"{RULE} latency=1ms thread=no")
        self.send(puppet, [SIZE])
        time.sleep(0.05)
        self.assertEqual((threads(puppet), self.link()["held"]), ([], 1))
        self.assertEqual(self.lengths(puppet, 1), [SIZE])

    def test_a_full_link_says_eagain(self):
        puppet = self.abandoned(f"{RULE} down=yes")
        for _ in range(16384):
            puppet.post("fi_inject", SIZE)
        self.assertEqual(puppet.ask("post", call="fi_inject", size=SIZE, ms=0), -EAGAIN)
        self.assertEqual((self.link()["held"], self.link()["refused"]), (16384, 1))


class Waits(LinkCase):
    def test_a_reader_that_sleeps_already_gets_the_message(self):
        for thread in ["yes", "no"]:
            with self.subTest(thread=thread):
                puppet = self.abandoned(f"{RULE} latency=30ms thread={thread}", wait="unspec",
                                        threading="safe")
                puppet.receive("fi_recv", SIZE, 5)
                puppet.ask("block", peer=RECEIVER, timeout=-1)
                time.sleep(0.05)
                start = puppet.post("fi_inject", SIZE)
                entry, _ = puppet.ask("join")
                self.assertEqual(entry["context"], 5)
                self.assertGreaterEqual(entry["ns"] - start, 30 * MS)

    def test_a_wait_beside_a_busy_link_keeps_its_timeout_and_hears_a_signal(self):
        puppet = self.abandoned(f"{RULE} down=yes", wait="unspec", counters=1)
        puppet.post("fi_inject", SIZE)
        for command, arguments in [("read", {}), ("counter_wait", {"threshold": 9})]:
            start = time.monotonic_ns()
            answer = puppet.ask(command, timeout=30, **arguments)
            self.assertGreaterEqual(time.monotonic_ns() - start, 30 * MS)
            self.assertIn(answer, [[-EAGAIN], -ETIMEDOUT])
        puppet.ask("block", timeout=-1)
        time.sleep(0.02)
        puppet.ask("signal")
        self.assertEqual(len(puppet.ask("join")), 1)

    def test_a_signal_handler_ends_a_wait_beside_a_busy_link(self):
        command = program("sleepers", scene="alarm", provider="sockets", auto_progress=1, count=10)
        seen = self.preloaded(command, "* * * send link latency=1s when=1").seen
        self.assertEqual(seen["sent"], 11)


class Order(LinkCase):
    SIZES = list(range(SIZE, SIZE + 24))

    def test_jitter_keeps_the_order_and_so_do_sends_that_the_rule_does_not_select(self):
        def check(puppet):
            sizes = [size if size % 3 else size - SIZE for size in self.SIZES[:SIZE]]
            self.send(puppet, sizes)
            self.assertEqual(self.lengths(puppet, len(sizes)), sizes)
            puppet.collect(len(sizes))

        self.on_providers(check, f"{RULE} latency=50ms jitter=50ms")

    def test_another_peer_does_not_wait(self):
        puppet = self.abandoned(f"{RULE} peer={RECEIVER} down=yes")
        puppet.ask("sibling")
        for peer in [RECEIVER, SIBLING]:
            puppet.post("fi_recv", SIZE, 9, peer=peer)
            puppet.post("fi_send", SIZE, peer, peer=RECEIVER, to=peer)
        self.assertEqual(outcomes(puppet.collect(1, RECEIVER)), [(SIBLING, 0)])
        self.assertEqual(outcomes(puppet.collect(1)), [(9, 0)])

    def test_reorder_lifts_only_the_orders_that_were_not_asked_for(self):
        for call, order, is_kept in [("fi_send", {}, False), ("fi_send", {"order": "waw"}, False),
                                     ("fi_send", {"order": "sas"}, True),
                                     ("fenced_send", {}, True)]:
            with self.subTest(call, **order):
                puppet = self.abandoned(f"{RULE} latency=200ms reorder=yes", **order)
                self.send(puppet, self.SIZES, call)
                lengths = self.lengths(puppet, len(self.SIZES))
                self.assertEqual(sorted(lengths), self.SIZES)
                self.assertEqual(lengths == self.SIZES, is_kept)


class Partitions(LinkCase):
    SIZES = [SIZE, LARGE, SIZE + 1]

    def test_each_way_to_heal_delivers_everything_once_and_in_order(self):
        for name, heal in [("disarm", ["disarm", "wire"]), ("set", ["set", "wire", "down=no"])]:
            with self.subTest(name):
                puppet = self.abandoned(f"{RULE} down=yes")
                self.send(puppet, self.SIZES)
                self.assertEqual(puppet.leftovers(ms=20) + puppet.leftovers(RECEIVER), [])
                self.assertEqual(self.link()["held"], 3)
                self.lfi(*heal, self.output)
                self.assertCountEqual(outcomes(puppet.collect(3)), [(n, 0) for n in self.SIZES])
                for entry in puppet.collect(3, RECEIVER):
                    self.assertEqual(entry["len"], entry["context"])
                self.assertEqual(puppet.leftovers() + puppet.leftovers(RECEIVER), [])
                self.assertEqual((self.link()["held"], self.link()["posted"]), (0, 3))

    def test_the_end_of_the_window_heals_it(self):
        puppet = self.abandoned(f"{RULE} down=yes armed=no for=200ms")
        self.lfi("arm", "wire", self.output)
        start = self.send(puppet, [SIZE])
        self.assertGreaterEqual(puppet.collect(1, RECEIVER)[0]["ns"] - start, 200 * MS)

    def test_the_example_partitions_two_services(self):
        text = (machine.EXAMPLES / "partition.conf").read_text()
        config = self.write("short.conf", text.replace("10.0.0.7", "127.0.0.1")
                            .replace("= 5s", "= 2s").replace("= 10s", "= 0s"))
        start = time.monotonic()
        self.preloaded(self.renamed("frontend", program("transfer", provider=RXM, count=3)),
                       config=config)
        self.assertGreaterEqual(time.monotonic() - start, 2)
        (link,) = [rule["link"] for rule in self.report()["rules"] if rule["link"]]
        self.assertGreater(link["waited_for_up"], 0)


class Endings(LinkCase):
    def test_what_takes_away_a_transmits_means_first_waits_for_it(self):
        for command, call in [("remove", "fi_send"), ("reregister", "fi_write"),
                              ("close", "fi_inject"), ("exit", "fi_inject")]:
            with self.subTest(command):
                puppet = self.abandoned(f"{RULE} latency=150ms thread=no")
                start = puppet.post(call, SIZE)
                puppet.ask(command)
                if command == "exit":
                    puppet.process.finish()
                self.assertGreaterEqual(time.monotonic_ns() - start, 150 * MS)
                self.assertEqual((self.link()["posted"], self.link()["discarded"]), (1, 0))

    def test_a_link_that_is_down_for_good_discards_and_says_so(self):
        for command in ["remove", "reregister", "close"]:
            with self.subTest(command):
                puppet = self.abandoned(f"{RULE} down=yes")
                puppet.post("fi_write", SIZE, 3)
                puppet.ask(command)
                if command != "close":
                    self.assertEqual(outcomes(puppet.collect(1)), [(3, ECANCELED)])
                self.assertEqual((self.link()["held"], self.link()["discarded"]), (0, 1))
                self.assertIn("discarded", self.lfi("report", self.output).stdout)

    def test_a_close_does_not_wait_long_for_a_send_that_has_not_completed(self):
        puppet = self.abandoned(FOR_EVER)
        puppet.post("fi_send", LARGE)
        puppet.ask("close")
        self.assertEqual(self.link()["discarded"], 1)

    def test_a_close_serves_a_peer_in_its_domain_until_a_completed_send_has_left(self):
        puppet = self.puppet(f"{RULE} latency=1ms thread=no")
        puppet.ask("open", provider="udp;ofi_rxd")
        self.send(puppet, [SIZE])
        puppet.ask("close")
        self.assertEqual((self.link()["posted"], self.link()["discarded"]), (1, 0))

    def test_on_shm_a_send_that_needs_its_receiver_does_not_complete_early(self):
        puppet = self.abandoned(FOR_EVER, "shm")
        puppet.post("fi_send", 16384)
        self.assertEqual(puppet.leftovers(ms=20), [])

    def test_an_earlier_exit_handler_gets_its_send_through(self):
        puppet = self.puppet(f"{RULE} latency=1ms")
        puppet.ask("at_exit", size=SIZE)
        puppet.ask("open", provider=RXM)
        self.send(puppet, [SIZE])
        puppet.collect(1, RECEIVER)
        puppet.ask("exit")
        puppet.process.finish()
        self.assertEqual((self.report().rule("wire")[1], self.link()["held"]), (2, 0))

    def test_a_forked_child_leaves_the_transmits_to_its_parent(self):
        puppet = self.abandoned(f"{RULE} latency=100ms")
        self.send(puppet, [SIZE, SIZE + 1], "fi_inject")
        puppet.receive("fi_recv", SIZE)
        self.assertEqual(puppet.ask("fork"), 0)
        self.assertEqual(self.lengths(puppet, 2), [SIZE, SIZE + 1])
        self.assertEqual(puppet.leftovers(RECEIVER, ms=50), [])

    def test_what_a_killed_process_held_is_in_its_report(self):
        puppet = self.abandoned(f"* * * data track,link size={SIZE}.. down=yes name=wire")
        puppet.post("fi_send", LARGE)
        os.kill(puppet.process.pid, signal.SIGKILL)
        puppet.process.finish(status=None)
        self.assertEqual((self.link()["held"], self.link()["held_bytes"]), (1, LARGE))
        self.assertEqual([pending["op"] for pending in self.report()["pending"]], ["fi_send"])

    def test_a_post_that_the_provider_refuses_fails_on_the_queue(self):
        self.assertLess(self.abandoned("* * * send count", "sockets").ask(
            "post", call="fi_inject", size=LARGE), 0)
        puppet = self.abandoned(f"{RULE} latency=1ms", "sockets")
        puppet.post("fi_inject", LARGE)
        (entry,) = puppet.collect(1)
        self.assertTrue(entry["error"] and entry["flags"] & SEND and not entry["context"], entry)


class Escapes(Case):
    def test_collectives_and_triggered_posts_are_reported(self):
        for scene, provider, words in [("collective", RXM, "escape a link"),
                                       ("triggered", "sockets", "FI_TRIGGER")]:
            with self.subTest(scene):
                self.new_output()
                self.preloaded(program("families", scene=scene, provider=provider),
                               "* * * data link latency=1ms")
                self.assertIn(words, " ".join(self.lfi("report", self.output).stdout.split()))

    def test_mpi4pys_recv_does_not_escape(self):
        command = open_mpi(["/usr/bin/python3", machine.PROGRAM_SOURCES / "mpi_pickles.py"])
        self.lfi_run(command, "* * * data link latency=20ms name=wire")
        links = [report["rules"][0]["link"] for report in self.reports()]
        self.assertGreaterEqual(sum(link["posted"] for link in links if link), 5)
        self.assertNotIn("passed over", self.lfi("report", self.output).stdout)


class Corrupt(PuppetCase):
    def flips(self, provider, options):
        self.new_output()
        records = self.preloaded(program("crossings", provider=provider, caps="tagged,rma"),
                                 f"* * * data corrupt {options}").records
        return [record["where"] if record["wrong_bits"] else None for record in records]

    @each_provider
    def test_it_flips_a_bit_of_the_byte_at_the_offset_and_warns_of_shorter_payloads(self, provider):
        self.assertEqual(set(self.flips(provider, "offset=100")), {None, 100})
        self.assertIn("no byte at the offset",
                      " ".join(self.lfi("report", self.output).stdout.split()))

    def test_the_seed_picks_the_bit_and_triggers_the_call(self):
        first = self.flips(RXM, "seed=3")
        self.assertEqual(self.flips(RXM, "seed=3"), first)
        self.assertNotEqual(self.flips(RXM, "seed=4"), first)
        self.assertEqual([index for index, where in enumerate(self.flips(RXM, "when=2"))
                          if where is not None], [1])

    def test_device_memory_is_passed_over_and_reported(self):
        for action, call in [("corrupt", "fi_send"), ("corrupt", "unreadable_inject"),
                             ("link latency=1ms", "unreadable_inject")]:
            with self.subTest(action, call=call):
                puppet = self.puppet(f"* * * send {action}", env=mock_variables("completes"))
                puppet.ask("open", provider="mock", caps="msg,hmem")
                puppet.post("fi_send", SIZE)
                self.assertNotIn("device", self.lfi("report", self.output).stdout)
                puppet.ask("reregister", device=1)
                puppet.post(call, SIZE)
                self.assertIn("passed over 1 post from device memory",
                              self.lfi("report", self.output).stdout)
