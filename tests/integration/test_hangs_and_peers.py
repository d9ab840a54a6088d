"""Why a real job hangs, and who talks to whom in it."""

import os
import re
import signal

from rig import PROGRAM_SOURCES, Case, machine, mpich, needs_mpich, open_mpi, program
from test_real_programs import free_port, is_listening

RANKS = 3
FIRST_SCREEN = 24
# The filter leaves out what an MPI sends of its own.
BY_PEER = "* * * send count by=peer size=1000"
TABLE = 65536
DEEP_QUEUES = {"FI_OFI_RXM_RX_SIZE": 70000}


class MpiCase(Case):
    def check_matrix(self, command):
        self.lfi_run(command, BY_PEER)
        counts = {(sender, receiver): (sender * RANKS + receiver) % 5
                  for sender in range(RANKS) for receiver in range(RANKS) if sender != receiver}
        self.assertCountEqual(
            [(report["rank"], peer["rank"], peer["calls"], peer["bytes"])
             for report in self.reports() for peer in report["peers"]],
            [(*pair, count, count * 1000) for pair, count in counts.items() if count])
        text = " ".join(self.lfi("report", self.output).stdout.split())
        self.assertIn("from \\ to 0 1 2 0 . 1000 B ## 1.9 KiB ## 1 2.9 KiB ## . . "
                      "2 1000 B ## 1.9 KiB ## .", text)

    def guilty(self):
        return [(report["rank"], pending) for report in self.reports()
                for pending in report["pending"] if pending["bytes"] == 777
                and "recv" in pending["op"] and pending["age_ns"] > 100_000_000]

    def check_guilty(self, state):
        ((rank, pending),) = self.guilty()
        self.assertEqual((rank, int(pending["tag"], 16) & 0xffff), (1, 42))
        self.assertEqual(pending["peer_rank"], None if pending["peer"] is None else 0)
        self.assertEqual(self.reports()[1]["state"], state)
        self.assertEqual(pending["age_at_least"], state == "died")
        screen = "\n".join(self.lfi("report", self.output).stdout.splitlines()[:FIRST_SCREEN])
        self.assertRegex(screen, rf"rank 1 +fi_trecv.* {pending['tag']} .*777 B")
        table = screen.split("Outstanding operations")[1].split("\n\n")[0]
        self.assertLessEqual(len(re.findall("fi_", table)), 2 * RANKS, screen)

    def check_hang(self, command):
        self.start(self.run_command(command, "* * * data track"))
        self.wait_until(lambda: len(self.result_files()) == RANKS and self.all_readable()
                        and self.guilty(), "the receive")
        self.check_guilty("running")
        os.kill(self.reports()[1]["pid"], signal.SIGKILL)
        self.wait_until(lambda: self.reports()[1]["state"] == "died", "the end of rank 1")
        self.check_guilty("died")
        self.assertEqual(self.guilty(), self.guilty(), "the dead do not age")

    def all_readable(self):
        return self.lfi("report", self.output, status=None).status == 0


class OpenMpi(MpiCase):
    def test_the_matrix_is_exact(self):
        """Open MPI 4.1 cannot start on shm or sockets, with or without lfi."""
        self.check_matrix(open_mpi(program("mpi_traffic"), ranks=RANKS))

    def test_the_receive_with_the_wrong_tag_is_on_the_first_screen(self):
        self.check_hang(open_mpi([*program("mpi_traffic"), "stuck"], ranks=RANKS))

    def test_a_probe_for_the_wrong_tag_is_always_listed_and_spares_the_ring(self):
        def probes():
            return [(report["rank"], int(pending["tag"], 16) & 0xffff) for report in self.reports()
                    for pending in report["pending"]
                    if pending["probe"] and pending["age_ns"] > 300_000_000]

        self.start(self.run_command(open_mpi([*program("mpi_traffic"), "probe"]),
                                    "* * * * track,record"), {"LFI_RING": "256k"})
        self.wait_until(lambda: len(self.result_files()) == 2 and self.all_readable() and probes(),
                        "the probe")
        self.assertEqual([probes() for _ in range(20)], [[(1, 42)]] * 20)
        self.assertRegex(self.lfi("report", self.output).stdout, r"rank 1 +fi_trecvmsg .* probe\n")
        self.assertEqual(self.lfi("log", self.output).stderr.count(" 0 overwritten"), 2)


@needs_mpich
class Mpich(MpiCase):
    def setUp(self):
        super().setUp()
        self.traffic = self.folder / "traffic"
        self.bare([machine.MPICH / "bin/mpicc", PROGRAM_SOURCES / "mpi_traffic.c",
                   "-o", self.traffic, f"-Wl,-rpath,{machine.MPICH}/lib"],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})

    def test_the_matrix_is_exact(self):
        for provider in ["tcp", "tcp;ofi_rxm", "shm", "sockets"]:
            with self.subTest(provider=provider):
                self.new_output()
                self.check_matrix(mpich([self.traffic], provider, ranks=RANKS))

    def test_the_receive_with_the_wrong_tag_is_on_the_first_screen(self):
        self.check_hang(mpich([self.traffic, "stuck"], "tcp", ranks=RANKS))

    def test_a_get_that_completes_on_a_counter_is_owned_up_to(self):
        self.start(self.run_command(mpich([self.traffic, "get"], "tcp"), "* * * data track"))
        self.wait_until(lambda: len(self.result_files()) == 2 and self.all_readable()
                        and self.reports()[0]["unsignalled"], "the get")
        self.assertEqual([report["unsignalled"] for report in self.reports()], [1, 0])
        self.assertIn("not followed: 1 post without", self.lfi("report", self.output).stdout)


class Waits(Case):
    def killed(self, steps, *rules, env=None, status=-signal.SIGKILL, **options):
        self.new_output()
        self.preloaded(program("waits", provider="tcp;ofi_rxm", steps=steps, **options),
                       "* * * data track", *rules, env=env, status=status)

    def said(self, command="report"):
        return " ".join(self.lfi(command, self.output).stdout.split())

    def test_posts_without_a_completion_are_counted_once_and_injects_are_not(self):
        self.killed("inject,read,read", bind="selective", counters=1)
        report = self.report()
        self.assertEqual((report["unsignalled"], report["pending"]), (2, []))
        self.assertIn("No operation that lfi can follow is outstanding not followed: 2 posts",
                      self.said())
        self.assertIn("Outstanding: none known, 2 not followed", self.said("top"))

    def test_the_retries_of_a_post_without_a_completion_are_not_counted(self):
        self.killed("read", bind="selective", counters=1)
        self.assertGreater(self.report().op("fi_read")["again"], 0)
        self.assertEqual(self.report()["unsignalled"], 1)

    def test_a_probe_ages_from_its_first_peek(self):
        self.killed("probe,idle,probe")
        (pending,) = self.report()["pending"]
        self.assertEqual((pending["probe"], pending["tag"]), (True, "0x2a"))
        self.assertGreater(pending["age_ns"], 90_000_000)
        self.assertRegex(self.said("top"), r"fi_trecvmsg any 0x2a 0 B probe")

    def test_any_other_post_ends_a_probe(self):
        for step, left in [("receive", ["fi_trecv"]), ("inject", [])]:
            with self.subTest(step=step):
                self.killed(f"probe,{step}")
                self.assertEqual([pending["op"] for pending in self.report()["pending"]], left)

    def test_the_killed_age_at_least_until_their_last_poll(self):
        self.killed("receive,idle")
        (pending,) = self.report()["pending"]
        self.assertEqual((pending["age_at_least"], pending["probe"]), (True, False))
        self.assertGreater(pending["age_ns"], 90_000_000)
        for command in ["report", "top"]:
            self.assertRegex(self.said(command), r"at least [\d.]+ m?s pid \d+ fi_trecv ")

    def test_one_killed_in_a_blocking_read_has_only_a_lower_bound(self):
        self.killed("receive,block", wait="unspec", status=-signal.SIGALRM)
        self.assertRegex(self.said(), r"at least [\d.]+ \w+ pid \d+ fi_trecv ")

    def test_a_child_on_inherited_endpoints_has_its_own_posts_and_peers(self):
        self.killed("inject,receive,fork,inject,inject,receive,receive", "* * * send count by=peer")
        self.assertCountEqual(
            [(len(report["pending"]), [peer["calls"] for peer in report["peers"]])
             for report in self.reports()], [(1, [1]), (2, [2])])

    def test_a_child_that_ends_an_inherited_post_leaves_it_listed_for_the_parent(self):
        self.killed("receive,fork,cancel")
        self.assertEqual(sum(len(report["pending"]) for report in self.reports()), 1)

    def test_posted_buffers_are_not_traffic(self):
        self.killed("inject,receive")
        self.assertRegex(self.said(), r"data ops sent\+RMA .* NO EXIT 2 8 B ")

    def test_a_full_table_says_how_many_it_missed(self):
        self.killed("receive", count=TABLE + 5, env=DEEP_QUEUES)
        report = self.report()
        self.assertEqual((len(report["pending"]), report["untracked"]), (TABLE, 5))
        self.assertIn(f"which holds {TABLE}, overflowed", self.said())
        self.assertIn("5 missed (table full)", self.said("top"))

    def test_a_burst_that_has_ended_leaves_room_for_another_domain(self):
        for ending in ["close", "cancel"]:
            with self.subTest(ending=ending):
                self.killed(f"receive,{ending},domain", count=TABLE, env=DEEP_QUEUES)
                report = self.report()
                self.assertEqual((len(report["pending"]), report["untracked"]), (1, 0))


class Insertions(Case):
    def test_a_peers_address_is_known_however_it_was_inserted(self):
        events = [("sockets", "event")] if machine.fabric_version() < (2, 0) else []
        for provider, how in [*events, ("tcp;ofi_rxm", "together"), ("tcp;ofi_rxm", "unnumbered"),
                              ("tcp;ofi_rxm", "service"), ("shm", "together"),
                              ("sockets", "unnumbered"), ("udp;ofi_rxd", "together")]:
            with self.subTest(provider=provider, how=how):
                self.new_output()
                result = self.preloaded(program("insertions", provider=provider, how=how),
                                        "* * * send count by=peer")
                self.assertEqual(
                    sorted((peer["fi_addr"], peer["address"], peer["pid"], peer["calls"])
                           for peer in self.report()["peers"]),
                    [(index, address, result.pid, index + 1)
                     for index, address in enumerate(result.seen)])


class Connected(Case):
    def test_each_end_names_the_other(self):
        port = free_port()
        # Debian's asks for version 1.17 of the API.
        older = machine.fabric_version() < (1, 17)
        pingpong = machine.FABRIC.parent / "bin/fi_pingpong" if older else "fi_pingpong"
        command = [pingpong, "-p", "tcp", "-e", "msg", "-I", "20", "-S", "1000"]
        variables = self.preload_variables(BY_PEER, "* * * msg track")
        server = self.start([*command, "-B", port], variables)
        self.wait_until(lambda: is_listening(port) or server.ends_within(0), "the server")
        client = self.bare([*command, "-P", port, "127.0.0.1"], variables)
        server.finish()
        self.assertCountEqual(
            [(report["pid"], peer["pid"], peer["fi_addr"], peer["rank"], peer["calls"],
              peer["bytes"]) for report in self.reports() for peer in report["peers"]],
            [(server.pid, client.pid, None, None, 20, 20000),
             (client.pid, server.pid, None, None, 20, 20000)])
        self.assertRegex(self.lfi("report", self.output).stdout,
                         rf"pid {client.pid} +127\.0\.0\.1:\d+, pid {server.pid} +tcp +20 ")
        for report in self.reports():
            (times,) = [row for row in report["latencies"] if row["op"] == "fi_recv"]
            self.assertGreaterEqual(times["count"], 20)
            self.assertTrue(0 < times["p50_ns"] <= times["p99_ns"] <= times["max_ns"], times)
