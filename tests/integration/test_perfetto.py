"""What the Perfetto trace shows, against what programs know. browser/ opens it in the viewer."""

import contextlib
import itertools
import os
import signal
import struct
import time

from rig import PROGRAM_SOURCES, mpich, needs_mpich, open_mpi, program, providers
from rig.puppet import MS, RECEIVER, SIBLING, PuppetCase
from rig.trace import RULE, TraceCase

SECOND = 1000 * MS
GATHERED_SIZE, HALO_SIZE, STEPS = 776, 20000, 6
CHUNK_ENDPOINT = 32


def place(name, comment):
    lines = (PROGRAM_SOURCES / f"{name}.c").read_text().splitlines()
    (number,) = [number for number, line in enumerate(lines, 1) if f"/* {comment} */" in line]
    return f"{comment} ({name}.c:{number})"


def chunk_offsets(data, kind):
    at = struct.unpack_from("I", data, 16)[0]
    while at < struct.unpack_from("Q", data, 24)[0]:
        if struct.unpack_from("H", data, at)[0] == kind:
            yield at
        at += struct.unpack_from("I", data, at + 4)[0]


class Solver:
    def check_waits(self, trace, seen):
        for api, function in [("MPI_Allreduce", "residual"), ("MPI_Barrier", "checkpoint")]:
            name = f"{api} in {place('mpi_timeline', function)}"
            drawn = [trace.waited(rank=rank, name=name) / SECOND for rank in seen]
            known = [own[function] for own in seen.values()]
            self.assertAlmostEqual(sum(drawn), sum(known), delta=0.2 * sum(known) + 0.05, msg=name)
        for report in self.reports():
            self.assertAlmostEqual(trace.waited(rank=report["rank"]), report["waiting_ns"],
                                   delta=0.02 * report["waiting_ns"] + MS)
        # The slow rank's computing is blank.
        waits = trace.of("waiting", rank=len(seen) - 1)
        gaps = [later["start"] - earlier["end"] for earlier, later in zip(waits, waits[1:])]
        self.assertGreaterEqual(min(gaps), 0)
        self.assertGreater(sum(gaps), STEPS * 120 * MS / 2)

    def gathered(self, trace):
        """As rank 0 prints it, by the arrows."""
        sends = [call for call in trace.of("call", ph="X") if "_tsend" in call["name"]
                 or "_tinject" in call["name"]]
        sends = [call for call in sends
                 if call["args"]["fields"]["len"] == GATHERED_SIZE and not call["args"]["result"]]
        found = []
        for send, receives, mark in trace.arrows():
            self.assertEqual(mark["name"], f"from rank {send['rank']}")
            if send in sends:
                number = [call for call in sends if call["rank"] == send["rank"]].index(send)
                found.append(([op["args"]["len"] for op in receives], send["rank"], number))
        return found

    def check_arrows(self, trace, seen):
        """One read may complete several receives."""
        found = self.gathered(trace)
        rooms = {(rank, number): room for room, rank, number in seen[0]["gathered"]}
        for candidates, rank, number in found:
            self.assertIn(rooms[rank, number], candidates)
        return len(found)

    def test_waits_ops_arrows_and_counters_agree_with_the_program(self):
        result = self.lfi_run(self.launcher("mpi_timeline", ranks=3), RULE, flags=["-q"])
        seen, trace = {own["rank"]: own for own in result.records}, self.trace()
        self.check_waits(trace, seen)
        self.assertEqual(self.check_arrows(trace, seen), len(seen[0]["gathered"]))
        self.assertNotIn("hint", trace.notes)
        for rank in seen:
            halos = [op for op in trace.of("op", rank=rank) if op["args"]["len"] == HALO_SIZE]
            self.assertEqual([(op["args"]["peer"], op["args"]["received"]) for op in halos
                              if "recv" in op["name"]],
                             [(f"rank {(rank + 2) % 3}", HALO_SIZE)] * STEPS)
            self.assertEqual([op["args"]["peer"] for op in halos if "send" in op["name"]],
                             [f"rank {(rank + 1) % 3}"] * STEPS)
        self.assertGreaterEqual(max(trace.counter("outstanding", rank=0)), 1)
        self.assertIn("FI_ECANCELED", [op["args"].get("error") for op in trace.of("op", rank=0)])
        sent, received = (sum(trace.counter(key, rank=rank)[-1] for rank in seen)
                          for key in ["sent", "received"])
        self.assertEqual(sent, received)
        self.assertGreater(sent, 3 * STEPS * HALO_SIZE)

        # Without one sender's file, a wildcard may have taken its message.
        files = {report["rank"]: path for report in self.reports() for path in self.result_files()
                 if f".{report['pid']}." in path.name}
        self.assertIn(self.check_arrows(self.trace(files[0], files[1]), seen), [1, 2])


class OpenMpi(Solver, TraceCase):
    def launcher(self, name, *arguments, ranks):
        return open_mpi([self.compiled(name), *arguments], ranks=ranks)

    def test_a_hang_is_drawn_up_to_now_and_once_dead_up_to_its_last_call(self):
        job = self.start(["nice", *self.run_command(self.launcher("mpi_hangs", "ring", ranks=2),
                                                    RULE, flags=["-q"])])
        name = f"MPI_Ssend in {place('mpi_hangs', 'ring')}"

        def hang(trace):
            """Each rank has two standing receives, and one for the answer to its send."""
            waits = [wait for wait in trace.of("waiting", name=name) if wait["args"]]
            ops = [op for op in trace.of("op") if "unfinished" in op["args"]]
            return waits + ops if (len(waits), len(ops)) == (2, 6) else None

        def is_drawn_up_to_now():
            time.sleep(0.2)
            now, trace = time.time_ns(), self.trace()
            return hang(trace) and all(each["end"] > now for each in hang(trace))

        self.wait_until(lambda: os.pread(job.streams[0].fileno(), 99, 0).count(b"ready") == 2,
                        "the ranks")
        time.sleep(0.5)
        polled = time.time_ns()
        self.wait_until(is_drawn_up_to_now, "the hang")
        # Stopped first, neither sees the other die. The launcher may end the second.
        pids = [report["pid"] for report in self.reports()]
        for number, pid in itertools.product([signal.SIGSTOP, signal.SIGKILL], pids):
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, number)
        job.finish(None)
        ended, trace = time.time_ns(), self.trace()
        self.assertEqual([trace.counter("outstanding", rank=rank)[-1] for rank in [0, 1]], [3, 3])
        for each in hang(trace):
            self.assertTrue(each["start"] < each["end"] < ended, each)
            self.assertGreater(each["end"], polled - 200 * MS)


@needs_mpich
class Mpich(Solver, TraceCase):
    def launcher(self, name, *arguments, ranks):
        return mpich([self.compiled(name, for_mpich=True), *arguments], "tcp", ranks=ranks)


class Arrows(TraceCase, PuppetCase):
    """All messages have one size, so that only order and tags tell them apart.

    The puppet's receives ignore the low half of a tag.
    """

    def open(self, *rules, provider="tcp;ofi_rxm", env=None, **options):
        self.own = self.puppet(*rules or [RULE], env=env)
        self.own.ask("open", provider=provider, **{"order": "sas", **options})

    def send(self, context, tag=1, size=8, **arguments):
        self.own.post("fi_tsend", size, context, tag=tag << 32, **arguments)
        self.own.collect(1, arguments.get("peer", 0))

    def receive(self, context, tag=1, size=8):
        self.own.receive("fi_trecv", size, context, tag=tag << 32)

    def take(self, count):
        for _ in range(count):
            self.own.collect(1, RECEIVER)

    def exchange(self, count):
        for number in range(1, count + 1):
            self.receive(100 + number)
            self.send(number)
            self.take(1)

    def pairs(self):
        """The contexts of the send and the receive of each arrow."""
        return [(int(send["args"]["fields"].get("context", "0"), 16),
                 *(int(op["args"]["context"], 16) for op in receives))
                for send, receives, _ in self.trace().arrows()]

    def test_tags_injects_and_a_cancelled_receive(self):
        for provider in set(providers()) - {"udp;ofi_rxd"}:
            with self.subTest(provider=provider):
                self.open(provider=provider)
                self.receive(100)
                self.own.ask("cancel", peer=RECEIVER, context=100)
                self.take(1)
                for context, tag in [(101, 2), (102, 1), (103, 1), (104, 1)]:
                    self.receive(context, tag)
                self.send(1)
                self.own.post("fi_tinject", 8, tag=1 << 32)
                self.send(2, tag=2)
                self.send(3)
                self.take(4)
                self.assertCountEqual(self.pairs(), [(1, 102), (0, 103), (2, 101), (3, 104)])

    def test_none_with_the_tag_of_a_receive_that_failed(self):
        self.open(provider="shm")
        for context, tag, size in [(101, 1, 4), (102, 1, 8), (103, 2, 8)]:
            self.receive(context, tag, size)
            self.send(context - 100, tag)
            self.take(1)
        self.assertEqual(self.pairs(), [(3, 103)])

    def test_a_probe_takes_no_message_unless_it_discards_one(self):
        for call, left, expected in [("probe", 2, [(1, 101), (2, 102)]), ("discard", 1, [])]:
            with self.subTest(call=call):
                # The rxm of libfabric 2.6 crashes on a discard.
                self.open(provider="sockets")
                for context in [1, 2]:
                    self.send(context)
                self.own.leftovers(RECEIVER, ms=20)
                self.own.receive(call, 0, 101, tag=1 << 32)
                self.take(1)
                for context in range(101, 101 + left):
                    self.receive(context)
                    self.take(1)
                self.assertEqual(self.pairs(), expected)

    def test_none_for_receives_with_one_context(self):
        self.open()
        for _ in range(2):
            self.receive(100)
        for context in [1, 2]:
            self.send(context)
        self.take(2)
        self.assertEqual(self.pairs(), [])
        self.assertEqual(len(self.trace().of("op", name="posted fi_trecv")), 2)

    def test_none_where_two_senders_could_be_meant(self):
        self.open()
        self.own.ask("sibling")
        for context, tag in [(101, 1), (102, 1), (103, 2)]:
            self.receive(context, tag)
        self.send(1)
        self.send(2, peer=SIBLING)
        self.send(3, tag=2, peer=SIBLING)
        self.take(3)
        self.assertEqual(self.pairs(), [(3, 103)])

    def test_none_if_a_record_may_be_missing_or_a_message_lost(self):
        for rules, env, count in [
                ([RULE, "* * * send link latency=1ms"], None, 12),
                ([RULE], {"LFI_RING": "4k"}, 0),
                ([RULE, "* * * send link latency=1ms reorder=yes"], None, 0),
                ([RULE, "* * * send drop when=99"], None, 0),
                (["* * * * track", "* * * * record when=1..999"], None, 0)]:
            with self.subTest(rules=rules, env=env):
                self.open(*rules, env=env)
                self.exchange(12)
                self.assertEqual(self.pairs(), [(n, 100 + n) for n in range(1, count + 1)])
                self.assertEqual("raise LFI_RING" in self.trace().notes, bool(env))

    def test_threads_that_race_get_no_wrong_one(self):
        for tags in [1, 4]:
            with self.subTest(tags=tags):
                self.new_output()
                known = self.preloaded(program("racers", provider="tcp;ofi_rxm", tags=tags),
                                       RULE).records
                pairs = self.pairs()
                self.assertLessEqual(set(pairs), {tuple(pair) for pair in known})
                if tags == 4:
                    self.assertEqual(len(pairs), len(known))

    def test_without_order_only_a_lone_message_has_one(self):
        self.open()
        self.exchange(2)
        self.receive(103, tag=2)
        self.send(3, tag=2)
        self.take(1)
        self.own.ask("exit")
        # Every provider here grants the order, so it is taken out of the endpoints' chunks.
        (path,) = self.result_files()
        data = bytearray(path.read_bytes())
        for at in chunk_offsets(data, CHUNK_ENDPOINT):
            data[at + 44] &= ~4
        self.assertEqual(len(self.pairs()), 3)
        path.write_bytes(data)
        self.assertEqual(self.pairs(), [(3, 103)])


class Waits(TraceCase, PuppetCase):
    def test_record_alone_names_waits_by_op_and_says_what_gives_more(self):
        puppet = self.puppet("* * * * record")
        with puppet.opened("tcp;ofi_rxm", wait="unspec"):
            puppet.ask("read", timeout=100)
            puppet.receive("fi_recv", 8, 5)
            idle = time.time_ns()
            time.sleep(0.1)
            busy = time.time_ns()
            puppet.post("fi_send", 8)
            puppet.collect(1, RECEIVER)
            puppet.leftovers(ms=300)
        trace = self.trace()
        self.assertGreater(trace.waited(name="waiting in fi_cq_sread"), 90 * MS)
        self.assertGreater(trace.waited(name="waiting in fi_cq_read"), 10 * MS)
        self.assertEqual([wait for wait in trace.of("waiting")
                          if wait["start"] < busy and wait["end"] > idle], [])
        (op,) = trace.of("op", name="posted fi_recv")
        self.assertTrue(op["start"] < idle < busy < op["end"], op)
        self.assertEqual(trace.of("message"), [])
        self.assertIn(f"'{RULE}'", trace.notes)

    def test_record_alone_takes_no_computing_before_a_post_for_waiting(self):
        puppet = self.puppet("* * * * record")
        moments = []
        with puppet.opened("tcp;ofi_rxm"):
            for _ in range(5):
                puppet.leftovers()
                time.sleep(0.002)
                moments.append(time.time_ns())
                time.sleep(0.002)
                puppet.receive("fi_recv", 8)
        self.assertEqual([wait for wait in self.trace().of("waiting") for moment in moments
                          if wait["start"] < moment < wait["end"]], [])

    def test_a_process_that_was_killed_while_blocked_shows_where(self):
        for rule in [RULE, "* * * * record"]:
            with self.subTest(rule=rule):
                puppet = self.blocked_puppet(rule)
                os.kill(puppet.process.pid, signal.SIGKILL)
                puppet.process.finish(None)
                wait = self.trace().of("waiting")[-1]
                self.assertIn("fi_cq_sread", wait["name"])
                self.assertEqual(wait["args"], {"unfinished": True})

    def blocked_puppet(self, rule):
        puppet = self.puppet(rule)
        puppet.ask("open", provider="tcp;ofi_rxm", wait="unspec")
        puppet.ask("block", timeout=-1)
        self.wait_until(lambda: any(wait["args"] for wait in self.trace().of("waiting")),
                        "the read")
        return puppet

    def test_a_blocked_thread_is_drawn_up_to_now(self):
        for rule, name in [(RULE, "fi_cq_sread in "), ("* * * * record", "waiting in fi_cq_sread")]:
            with self.subTest(rule=rule):
                self.blocked_puppet(rule)
                now, wait = time.time_ns(), self.trace().of("waiting")[-1]
                self.assertTrue(wait["start"] < now < wait["end"], wait)
                self.assertIn(name, wait["name"])

    def test_overwritten_waits_do_not_pass_for_computing(self):
        puppet = self.puppet(RULE, env={"LFI_RING": "4k"})
        with puppet.opened("tcp;ofi_rxm", wait="unspec"):
            for _ in range(20):
                puppet.ask("read", timeout=1)
                puppet.receive("fi_recv", 8)
            puppet.ask("read", timeout=100)
        trace = self.trace()
        (lost,) = trace.of("lost")
        self.assertLessEqual(lost["end"], trace.of("waiting")[0]["start"])
        self.assertGreater(trace.waited(), 100 * MS)

    def test_an_op_that_has_no_completion_to_come_is_not_outstanding(self):
        command = program("waits", provider="tcp;ofi_rxm", steps="inject,receive,idle", count=2)
        self.preloaded(command, RULE, status=-signal.SIGKILL)
        ops = self.trace().of("op")
        self.assertEqual([(op["name"], op["args"]["tag"], op["args"]["unfinished"]) for op in ops],
                         [("posted fi_trecv", hex(42), True)] * 2)
        self.assertGreater(ops[0]["end"] - ops[0]["start"], 80 * MS)
