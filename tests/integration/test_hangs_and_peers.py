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


class Connected(Case):
    def test_each_end_names_the_other(self):
        port = free_port()
        command = ["fi_pingpong", "-p", "tcp", "-e", "msg", "-I", "20", "-S", "1000"]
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
