"""lfi sweep judges every process that the rule matched, whoever reaps it."""

import os

from rig import PROGRAM_SOURCES, machine, mpich, needs_mpich, open_mpi, program
from rig.sweep import SweepCase, fragile, script

CLIENT = fragile("client", "failed=exit")
# With its stderr closed, the shell cannot say how the server ended.
WAITS = "exec 2>&-; {} & {}; status=$?; wait; exit $status"
AWAIT_READY = "until [ -e ready ]; do sleep 0.02; done; rm ready"
RANK_RULE = "mpi_careless * * send fail size=1000 rank=0"


def kills(name):
    return f"exec 2>&-; {{}} & {AWAIT_READY}; kill -{name} $!; wait; {{}}"


def verdict(finding):
    return finding["outcome"], finding["signal"], finding["program"]


class WithServer(SweepCase):
    def setUp(self):
        super().setUp()
        self.build("server")
        os.link(self.folder / "server", self.folder / "client")

    def verdict(self, text, *steps, status):
        return verdict(self.finding(script(text, fragile("server", *steps), CLIENT), status=status))


class Servers(WithServer):
    def test_a_server_that_segfaults_is_a_crash_though_the_client_exits(self):
        command = script(WAITS, fragile("server", "failed=segv"), CLIENT)
        self.assertIn("crash (SIGSEGV in server) at call 1\n",
                      self.sweep(command, "--max", 1, status=1).stdout)

    def test_a_server_that_the_script_kills_is_no_crash(self):
        for name in ["TERM", "KILL"]:
            self.assertEqual(self.verdict(kills(name), "then=ready,serve", status=0),
                             ("error", None, None))

    def test_a_server_that_is_usually_killed_can_still_crash(self):
        text = f"exec 2>&-; {{}} & {AWAIT_READY}; {{}}; kill $!; wait"
        self.assertEqual(self.verdict(text, "failed=ready,segv", "then=ready,serve", status=1),
                         ("crash", "SIGSEGV", "server"))

    def test_a_server_that_ends_without_exit_handlers_is_no_crash(self):
        self.assertEqual(self.verdict(WAITS, "failed=_exit", status=0), ("error", None, None))


class ServersOnAnOldKernel(Servers):
    def setUp(self):
        super().setUp()
        self.use_old_kernel()


class LeftBehind(WithServer):
    LEAVES = f"{{}} & {AWAIT_READY}"

    def test_a_crash_just_after_the_script_has_ended_counts(self):
        self.assertEqual(self.verdict(self.LEAVES, "failed=ready,nap,segv", "then=ready", status=1),
                         ("crash", "SIGSEGV", "server"))

    def test_a_server_that_usually_ends_and_now_stays_is_a_hang(self):
        command = script(self.LEAVES, fragile("server", "failed=ready,serve", "then=ready"))
        self.assertEqual(self.finding(command, "--timeout", "2s", status=1)["outcome"], "hang")

    def test_what_the_sweep_does_to_a_server_does_not(self):
        self.assertEqual(self.verdict(self.LEAVES, "then=abort_at_term,ready,serve", status=0),
                         ("survived", None, None))
        self.assertEqual(self.survivors(), [])


class OutOfReach(WithServer):
    def setUp(self):
        super().setUp()
        self.use_old_kernel("-DNO_PTRACE")

    def test_an_unknown_end_is_a_crash_that_names_no_signal(self):
        command = script(WAITS, fragile("server", "failed=segv"), CLIENT)
        self.assertIn("crash (unknown cause in server)",
                      self.sweep(command, "--max", 1, status=1).stdout)

    def test_the_shell_may_tell_the_signal(self):
        self.assertEqual(self.verdict("{}; {}", "failed=segv", status=1),
                         ("crash", "SIGSEGV", None))

    def test_a_sweep_that_could_miss_a_crash_does_not_pass(self):
        command = script(kills("TERM"), fragile("server", "then=ready,serve"), CLIENT)
        self.assertIn("cannot tell whether server crashed",
                      self.sweep(command, "--max", 1, status=125).stderr)


class CleanSignals(WithServer):
    def test_a_clean_signal_of_a_server_is_an_error(self):
        finding = self.finding(script("{} & wait", fragile("server", "failed=abort")),
                               "--clean", "abrt")
        self.assertEqual((*verdict(finding), finding["clean_signal"], finding["status"]),
                         ("error", None, "server", "SIGABRT", 134))

    def test_it_does_not_hide_another_signal(self):
        command = script(WAITS, fragile("server", "failed=segv"), fragile("client", "failed=abort"))
        self.assertEqual(verdict(self.finding(command, "--clean", "ABRT", status=1)),
                         ("crash", "SIGSEGV", "server"))


class Launchers(SweepCase):
    def check_clean(self, command):
        self.assertEqual(verdict(self.finding(command, rule=RANK_RULE)), ("error", None, None))

    def test_the_ranks_that_mpirun_ends_after_an_exit_are_no_crash(self):
        self.check_clean(open_mpi([*program("mpi_careless"), "exit"]))

    def test_nor_are_they_after_an_abort_that_is_out_of_reach(self):
        self.use_old_kernel("-DNO_PTRACE")
        self.check_clean(open_mpi([*program("mpi_careless"), "abort"]))

    @needs_mpich
    def test_nor_are_those_of_mpich(self):
        self.bare(["gcc", "-o", "mpi_careless", PROGRAM_SOURCES / "mpi_careless.c", "-lmpi",
                   f"-I{machine.MPICH}/include", f"-L{machine.MPICH}/lib",
                   f"-Wl,-rpath,{machine.MPICH}/lib"])
        self.check_clean(mpich(["./mpi_careless", "abort"], "tcp"))

    def test_a_rank_that_crashes_counts_though_the_script_hides_it(self):
        self.use_old_kernel()
        job = [str(word) for word in open_mpi(program("mpi_careless"))]
        finding = self.finding(script("{} >/dev/null 2>&1; true", job), rule=RANK_RULE, status=1)
        self.assertEqual(verdict(finding), ("crash", "SIGSEGV", "mpi_careless"))
