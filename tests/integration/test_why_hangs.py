"""`lfi why` names who is at fault in a hang, while it lasts and afterwards, or else nobody."""

import json
import os
import signal
import time

from rig import PROGRAM_SOURCES, Case, machine, mpich, needs_mpich, open_mpi, program

SOURCE = PROGRAM_SOURCES / "mpi_hangs.c"
SECOND = 10**9
NICE = ["nice", "-n", "5"]
ALL = [0, 1, 2, 3]


def line_of(comment):
    (number,) = [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                 if f"/* {comment} */" in line]
    return f"{SOURCE.name}:{number}"


def calls(verdict):
    return [(wait["api"], wait["source"], wait["for"]) for wait in verdict["waits"]]


class HangCase(Case):
    def launch(self, command, *rules):
        self.job = self.start([*NICE, *self.run_command(command, *rules, flags=["-q"])])

    def await_output(self, text, count=1):
        def is_there():
            self.assertFalse(self.job.ends_within(0), self.job.command)
            return os.pread(self.job.streams[0].fileno(), 1 << 16, 0).count(text) >= count
        self.wait_until(is_there, text)

    def why(self, *paths):
        result = self.lfi("why", "--format", "json", *(paths or [self.output]), status=None)
        verdict = json.loads(result.stdout)
        self.assertEqual(result.status, int(verdict["verdict"] != "none"))
        return verdict

    def await_verdict(self, kind, waiters, saying=""):
        """A process that has lost its core looks silent, so other verdicts may come first."""
        self.wait_until(self.result_files, "a result file")
        deadline = time.monotonic() + 40
        while True:
            time.sleep(0.3)
            verdict = self.why()
            if (verdict["verdict"] == kind and waiters in (None, len(verdict["waits"]))
                    and saying in verdict["summary"]):
                return verdict
            self.assertLess(time.monotonic(), deadline, verdict)

    def end_processes(self):
        """All at once, as a scheduler's time limit does."""
        for report in self.reports():
            if report["state"] == "running":
                try:
                    os.kill(report["pid"], signal.SIGKILL)
                except ProcessLookupError:
                    pass

    def end_job(self):
        self.end_processes()
        self.job.stop()
        self.wait_until(lambda: all(report["state"] != "running" for report in self.reports()),
                        "the job's end")

    def alive_and_dead(self, kind, waiters):
        alive = self.await_verdict(kind, waiters)
        self.end_job()
        dead = self.why()
        self.assertEqual((dead["verdict"], dead["culprits"]), (kind, alive["culprits"]), dead)
        return alive, dead

    def text(self, *words, status=0):
        return " ".join(self.lfi(*words, self.output, status=status).stdout.split())


class MpiScenes:
    def play(self, scene, *rules, wrapper=()):
        self.launch(self.launcher([*wrapper, self.compile(), scene]), *rules)
        self.await_output(b"ready", 4)

    def test_a_ring_of_synchronous_sends_is_a_deadlock(self):
        self.play("ring")
        for verdict in self.alive_and_dead("deadlock", 4):
            self.assertEqual(verdict["culprits"], ALL)
            self.assertEqual(calls(verdict),
                             [("MPI_Ssend", line_of("ring"), [(rank + 1) % 4]) for rank in ALL])
            self.assertGreaterEqual(min(wait["age_ns"] for wait in verdict["waits"]), SECOND)
        said = f"deadlock: ranks 0..3 wait for each other, in MPI_Ssend at {line_of('ring')}"
        self.assertTrue(self.text("why", status=1).startswith(said))
        self.assertIn(said, self.text("report").split("Outstanding")[0])
        self.assertEqual(self.lfi("top", self.output).stdout.splitlines()[1], said)
        partial = self.why(*self.result_files()[1:])
        self.assertEqual((partial["verdict"], partial["culprits"]), ("unknown", []))
        self.assertIn("ranks without a file here: 1", partial["summary"])

    def test_only_the_ranks_in_different_collectives_are_at_fault(self):
        self.play("collectives")
        for verdict in self.alive_and_dead("mismatch", 4):
            self.assertEqual(verdict["culprits"], [0, 1])
            self.assertEqual(verdict["summary"],
                             f"rank 0 calls MPI_Allreduce at {line_of('reduce')} where "
                             f"rank 1 calls MPI_Bcast at {line_of('broadcast')}")

    def test_a_rank_that_computes_for_ever_is_named(self):
        self.play("computes")
        for verdict in self.alive_and_dead("stalled", 3):
            self.assertEqual(verdict["culprits"], [2])
            self.assertRegex(verdict["summary"], r"^rank 2 .* last called libfabric [\d.]+ s")

    def test_a_stopped_rank_is_named(self):
        self.play("stopped")
        alive, _ = self.alive_and_dead("stalled", 3)
        self.assertEqual(alive["culprits"], [2])
        self.assertRegex(alive["summary"], r"^rank 2 is stopped, and last called .* s ago")

    def test_a_killed_rank_is_named(self):
        # The shell hides the death from the launcher.
        self.play("killed", wrapper=["sh", "-c", '"$0" "$1"; sleep 60'])
        alive = self.await_verdict("died", 3)
        self.assertRegex(alive["summary"], r"^rank 2 died, and last called .* s ago")
        self.end_job()
        self.assertEqual([alive["culprits"], self.why()["culprits"]], [[2], [2]])

    def test_both_tags_of_a_mismatch_are_shown(self):
        self.play("tags")
        for verdict in self.alive_and_dead("mismatch", 4):
            self.assertEqual(verdict["culprits"], [0, 1])
            self.assertRegex(verdict["summary"], rf"MPI_Recv at {line_of('tags')} for rank 0: "
                             "it wants tag 42 .*, but rank 0 sent tag 43 ")

    def test_ranks_that_wait_for_busy_ones_are_no_fault(self):
        self.play("busy_pair")
        self.await_verdict("none", 2, "work is under way")

    def test_an_idle_server_is_no_fault(self):
        self.play("server")
        for verdict in self.alive_and_dead("none", 1):
            self.assertRegex(verdict["summary"], "MPI_Recv .* for any peer, as an idle server does")

    def test_a_computation_on_all_ranks_is_no_fault(self):
        self.play("all_compute")
        time.sleep(1.5)
        self.await_verdict("none", 0)


class OpenMpi(MpiScenes, HangCase):
    def compile(self):
        self.bare(["mpicc.openmpi", "-g", SOURCE, "-o", "hangs"], env={"LD_PRELOAD": None})
        return "./hangs"

    def launcher(self, command):
        return open_mpi(command, ranks=4)

    def test_a_computation_like_an_earlier_one_is_no_fault(self):
        self.play("long_steps")
        self.await_output(b"second step")
        verdict = self.await_verdict("stalled", 3)
        age = verdict["summary"].split("last called libfabric ")[1].split()[0]
        self.assertGreaterEqual(float(age), 5)

    def test_ranks_that_all_receive_from_any_source_are_deadlocked(self):
        self.play("any_source")
        self.assertEqual(self.await_verdict("deadlock", 4)["culprits"], ALL)

    def test_a_cycle_of_calls_that_return_at_once_is_no_deadlock(self):
        self.play("only_tests")
        self.await_verdict("unknown", None, "that call returns at once")

    def test_a_wait_that_may_be_for_a_silent_rank_or_in_a_cycle_names_both(self):
        self.play("pair_waits")
        self.await_verdict("unknown", 2, "a deadlock with rank 1, or it waits because rank 2 ")

    def test_a_stopped_rank_is_named_though_the_others_receive_from_any_source(self):
        self.play("stopped_worker")
        self.assertEqual(self.await_verdict("stalled", 3)["culprits"], [2])
        self.end_job()
        self.assertIn("all wait but one: rank 2 did not poll", self.why()["summary"])

    def test_a_rank_that_finalizes_in_place_of_a_barrier_is_at_fault(self):
        self.play("skips")
        verdict = self.await_verdict("mismatch", 4, "where rank 2 calls MPI_Finalize")
        self.assertEqual(verdict["culprits"], [2])


@needs_mpich
class Mpich(MpiScenes, HangCase):
    def compile(self):
        self.bare([machine.MPICH / "bin/mpicc", "-g", SOURCE, "-o", "hangs",
                   f"-Wl,-rpath,{machine.MPICH}/lib"],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})
        return "./hangs"

    def launcher(self, command):
        return mpich(command, "tcp", ranks=4)

    def test_work_in_shared_memory_is_no_deadlock(self):
        self.launch([machine.MPICH / "bin/mpiexec", "-n", 4, "-genv", "FI_PROVIDER", "tcp", "-genv",
                     "MPIR_CVAR_CH4_NETMOD", "ofi", self.compile(), "busy_pair"])
        self.await_output(b"ready", 4)
        time.sleep(1.5)
        verdict = self.why()
        self.assertEqual((verdict["verdict"], verdict["culprits"]), ("none", []), verdict)
        self.assertTrue(all(report.rows(op="fi_cq_read") for report in self.reports()))


def stuck(scene, **options):
    return program("stuck", provider="tcp;ofi_rxm", scene=scene, **options)


class Direct(HangCase):
    RETRY = r"poll.*last called .* waited [\d.]+ s in .* for 127.0.0.1:\d+, pid \d+, retrying fi_ts"

    def test_a_send_that_is_refused_for_ever_names_the_peer_that_does_not_poll(self):
        self.launch(stuck("first_send"))
        for verdict in self.alive_and_dead("stalled", 1):
            self.assertRegex(verdict["summary"], self.RETRY)

    def test_a_sender_that_gave_up_is_a_failure_of_the_run(self):
        result = self.lfi_run(stuck("first_send", seconds=3), flags=["--error-exitcode", 9],
                              status=9)
        self.assertRegex(" ".join(result.stderr.split()), "stalled: .*" + self.RETRY)

    def test_a_job_that_exits_with_only_a_receive_left_is_no_failure(self):
        self.lfi_run(stuck("linger", seconds=2), flags=["--error-exitcode", 9])
        self.assertEqual(self.why()["verdict"], "none")

    def test_the_first_to_die_of_a_deadlocked_job_is_not_blamed(self):
        result = self.lfi_run(stuck("child_dies_later"), status=None)
        self.end_processes()
        self.assertNotIn("died:", result.stderr)

    def test_a_peer_that_only_polls_in_vain_is_not_said_to_be_at_work(self):
        self.launch(stuck("child_computes_and_polls"))
        self.await_verdict("unknown", 1, "may be at work between its polls")

    def test_a_job_that_only_polls_in_vain_with_gaps_is_not_said_to_be_healthy(self):
        self.launch(stuck("compute_and_poll"))
        self.await_verdict("unknown", 0, "at work between their polls")

    def test_hiccups_of_the_host_do_not_hide_a_deadlock(self):
        self.lfi_run(stuck("hiccups", seconds=3), status=None)
        self.await_verdict("deadlock", 2)

    def test_a_loop_that_reads_a_counter_and_a_queue_shows_the_counter(self):
        self.lfi_run(stuck("polled_counter", counters=1, seconds=3), status=1)
        verdict = self.why()
        self.assertEqual(verdict["verdict"], "unknown", verdict)
        self.assertIn("on a counter that it last saw at 0", verdict["summary"])

    def test_both_tags_are_shown_for_a_receive_from_any_source(self):
        self.launch(stuck("tags"))
        for verdict in self.alive_and_dead("mismatch", 2):
            self.assertRegex(verdict["summary"], r"wants tag 42 \(0x2a\), .* sent tag 43 \(0x2b\)")

    def test_a_wait_on_a_counter_shows_its_value_and_threshold(self):
        self.launch(stuck("counter", counters=1, wait="unspec"))
        for verdict in self.alive_and_dead("unknown", 1):
            (wait,) = verdict["waits"]
            self.assertEqual((wait["api"], wait["count"], wait["threshold"]),
                             ("fi_cntr_wait", 2, 5))
            self.assertIn("last saw at 2, with the threshold 5", verdict["summary"])

    def test_a_blocking_read_for_any_peer_is_named_and_no_fault(self):
        self.launch(stuck("blocking_read", wait="unspec"))
        for verdict in self.alive_and_dead("none", 1):
            self.assertIn("in fi_cq_sread at stuck.c:", verdict["summary"])

    def test_the_report_and_top_lead_with_the_verdict_on_a_live_job(self):
        self.launch(stuck("both_receive"))
        self.await_verdict("deadlock", 2)
        for command in ["report", "top"]:
            self.wait_until(lambda: "deadlock: pid" in self.text(command).split("Outstanding")[0],
                            f"the verdict of {command}")

    def test_a_process_on_another_host_is_seen_to_run(self):
        self.launch(stuck("both_receive"))
        self.await_verdict("deadlock", 2)
        host = os.uname().nodename.encode()
        for path in self.result_files():
            with open(path, "r+b") as file:
                file.seek(file.read(4096).index(b"\0" + host + b"\0") + 1)
                file.write(b"_")
        self.await_verdict("deadlock", 2)
        self.wait_until(lambda: "has waited" in self.text("why", status=None), "a live verdict")

    def test_progress_threads_beside_computations_are_no_deadlock(self):
        self.launch(stuck("progress_thread"))
        self.await_verdict("none", 2)

    def test_a_failure_explains_the_hang_that_follows_it(self):
        self.launch(stuck("failure"))
        verdict = self.await_verdict("failure", 2, "wait for each other")
        self.assertRegex(verdict["summary"], "^fi_trecv failed with FI_ETRUNC")

    def test_an_old_failure_does_not_hide_a_deadlock(self):
        self.launch(stuck("old_failure"))
        self.await_verdict("deadlock", 2, "also, fi_trecv failed with FI_ETRUNC")

    def test_a_transfer_that_both_ends_wait_for_is_no_fault(self):
        self.launch(stuck("transfer"), "* * * * track,profile",
                    "* * * tagged delay via=completion time=100s")
        self.await_verdict("none", 2, "work is under way")

    def test_a_dropped_post_is_named(self):
        self.launch(stuck("transfer"), "* * * * track,profile", "* * * send drop completes=no")
        self.await_verdict("failure", 2, "on an fi_tsend that a rule dropped")

    def test_a_link_that_is_down_is_named(self):
        self.launch(stuck("transfer"), "* * * * track,profile",
                    "* * * send link down=yes name=cut")
        self.await_verdict("failure", None, "the link of rule 'cut' is down, and holds")

    def test_the_rule_that_is_missing_is_named(self):
        for rule, waiters, advice in [("* * * * count", 0, "`* * * * track,profile`"),
                                      ("* * * * profile", 2, "`* * * * track`")]:
            self.new_output()
            self.launch(stuck("both_receive"), rule)
            self.assertEqual(self.await_verdict("unknown", waiters, advice)["culprits"], [])
            self.job.stop()
