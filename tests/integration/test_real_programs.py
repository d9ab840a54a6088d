"""Other people's programs, unmodified, under `lfi run` and under a plain preload."""

import socket
from pathlib import Path

from rig import EXAMPLES, PROGRAM_SOURCES, Case, machine, mpich, needs_mpich, open_mpi, program

NETPIPE = ["NPopenmpi", "-l", "1", "-u", "1024", "-n", "20", "-p", "0", "-o", "netpipe.out"]
MPI4PY = ["/usr/bin/python3", PROGRAM_SOURCES / "mpi_exchange.py"]
PROFILE = EXAMPLES / "profile-mpi.conf"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def is_listening(port):
    """Connecting would use up the only connection that fi_pingpong accepts."""
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()]
    return any(row[1].endswith(f":{port:04X}") and row[3] == "0A" for row in rows)


def sends_of_size(report, bucket):
    """Which send function an MPI uses depends on the provider."""
    return sum(row["sizes"].get(str(bucket), 0) for row in report["ops"]
               if "send" in row["op"] or "inject" in row["op"])


class PingPong(Case):
    def play(self, start, provider, endpoint):
        port = free_port()
        command = ["fi_pingpong", "-p", provider, "-e", endpoint, "-I", "100", "-S", "1024"]
        server = start([*command, "-B", port])
        self.wait_until(lambda: is_listening(port) or server.ends_within(0), "the server")
        start([*command, "-P", port, "127.0.0.1"]).finish()
        server.finish()
        self.assertEqual([(report["program"], sends_of_size(report, 1024))
                          for report in self.reports()], [("fi_pingpong", 100)] * 2)
        for report in self.reports():
            self.assertTrue(report.rows(op="fi_recv", provider=provider, endpoint=endpoint), report)

    def test_under_lfi_run(self):
        for provider, endpoint in [("tcp", "msg"), ("udp", "dgram"), ("tcp;ofi_rxm", "rdm")]:
            with self.subTest(provider=provider):
                self.new_output()
                self.play(lambda command: self.start(self.run_command(command)), provider, endpoint)

    def test_validate_finds_nothing(self):
        for demand, provider, endpoint in [("no", "udp", "dgram"), ("yes", "tcp", "msg"),
                                           ("yes", "tcp;ofi_rxm", "rdm")]:
            with self.subTest(provider=provider):
                self.new_output()
                variables = self.preload_variables(f"* * * * validate demand={demand}")
                self.play(lambda command: self.start(command, variables), provider, endpoint)
                self.assertEqual([report["findings"] for report in self.reports()], [[], []])

    def test_under_a_plain_preload(self):
        variables = self.preload_variables(config=self.write("pingpong.conf", "fi_ping * * msg\n"))
        self.play(lambda command: self.start(command, variables), "tcp", "msg")


class MpiCase(Case):
    def ranks(self):
        reports = sorted(self.reports(), key=lambda report: report["rank"])
        self.assertEqual([report["rank"] for report in reports], [0, 1])
        return reports

    def assert_exchange_was_counted(self):
        self.assertEqual([(sends_of_size(rank, 512), sends_of_size(rank, 2048))
                          for rank in self.ranks()], [(50, 0), (0, 50)])


class OpenMpi(MpiCase):
    def assert_netpipe_was_counted(self):
        for rank in self.ranks():
            # Three trials of -n 20.
            self.assertEqual((rank["program"], rank["state"], sends_of_size(rank, 1024)),
                             ("NPopenmpi", "exited", 60))

    def test_netpipe_under_lfi_run(self):
        result = self.lfi_run(open_mpi(NETPIPE))
        self.assert_netpipe_was_counted()
        self.assertIn("fi_trecv", result.stderr)

    def test_netpipe_under_a_plain_preload(self):
        self.preloaded(open_mpi(NETPIPE), config=PROFILE)
        self.assert_netpipe_was_counted()

    def test_mpi4py_under_lfi_run(self):
        self.lfi_run(open_mpi(MPI4PY), config=PROFILE)
        self.assert_exchange_was_counted()

    def test_mpi4py_under_a_plain_preload(self):
        self.preloaded(open_mpi(MPI4PY), config=PROFILE)
        self.assert_exchange_was_counted()

    def test_counts_survive_mpi_abort(self):
        self.lfi_run(open_mpi([*program("mpi_exchange"), "abort"]), "* * * data", status=9)
        self.assert_exchange_was_counted()
        self.assertEqual([rank["state"] for rank in self.ranks()], ["died", "died"])

    def test_a_rule_on_memory_does_not_take_lfi_itself_for_a_rank(self):
        self.lfi_run(open_mpi(program("mpi_exchange")), "* * * *,mem count")
        self.assertEqual([(report["program"], report["state"]) for report in self.reports()
                          if report["rank"] is not None], [("mpi_exchange", "exited")] * 2)

    def test_a_fault_reaches_only_the_chosen_rank(self):
        result = self.lfi_run(open_mpi(program("mpi_exchange")), "* * * send",
                              "* * * send fail size=3000 when=10 rank=1",
                              status=None)
        self.assertNotEqual(result.status, 0)
        self.assertEqual([(sum(row["injected"] for row in rank["ops"]), sends_of_size(rank, 2048))
                          for rank in self.ranks()], [(0, 0), (1, 9)])

    def test_a_job_that_bypasses_libfabric_is_told_the_flags(self):
        result = self.lfi_run(open_mpi(program("mpi_exchange"), fabric=False))
        self.assertIn("--mca mtl ofi", result.stderr)


@needs_mpich
class Mpich(MpiCase):
    def setUp(self):
        super().setUp()
        self.exchange = self.folder / "exchange"
        self.bare([machine.MPICH / "bin/mpicc", PROGRAM_SOURCES / "mpi_exchange.c",
                   "-o", self.exchange, f"-Wl,-rpath,{machine.MPICH}/lib"],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})

    def test_ranks_are_counted_on_each_provider(self):
        for provider in ["tcp", "tcp;ofi_rxm", "sockets", "shm", "udp;ofi_rxd"]:
            with self.subTest(provider=provider):
                self.new_output()
                self.lfi_run(mpich([self.exchange], provider))
                self.assert_exchange_was_counted()

    def test_counts_survive_mpi_abort(self):
        self.lfi_run(mpich([self.exchange, "abort"], "tcp"), status=9)
        self.assert_exchange_was_counted()
