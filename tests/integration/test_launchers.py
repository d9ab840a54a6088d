"""`lfi run` around a launcher and inside one, on one host and on two."""

import json
import re
import shlex
import signal
import struct

from rig import COMMAND, LIBRARY, Case, mpich, needs_mpich, open_mpi, program
from rig.hosts import Hosts
from rig.process import in_terminal

EXCHANGE = program("mpi_exchange")
# The semicolon separates the entries of mca_base_env_list, and a newline separates these two.
RULES = ["* tcp;ofi_rxm * fi_tsenddata count name=sends", "* * * fi_trecv count name=receives"]
# Runs its arguments as process 1000 of this host.
AS_PID_1000 = ["sh", "-c", """
    for try in 1 2 3 4 5; do
        echo 999 >/proc/sys/kernel/ns_last_pid
        sh -c '[ $$ = 1000 ] || exit 99; exec "$@"' sh "$@"
        status=$?
        [ $status = 99 ] || exit $status
    done; exit 99""", "sh"]
HINT = "for the report of all ranks"


class TwoHosts(Case):
    def setUp(self):
        super().setUp()
        self.hosts = Hosts(self)

    def mpirun(self, *words):
        return open_mpi(["--host", "one,two", "--mca", "plm_rsh_agent", self.hosts.agent, *words])

    def on(self, host, command, **env):
        return self.bare([*self.hosts.enter(host), *command], {**self.hosts.variables, **env})

    def assert_both_ranks_counted(self):
        reports = self.reports()
        self.assertEqual([(report["rank"], report["host"]) for report in reports],
                         [(0, "one"), (1, "two")])
        for report, size in zip(reports, [1000, 3000]):
            sends = report.op("fi_tsenddata")
            self.assertEqual((sends["ok"], sends["bytes"]), (50, 50 * size))
            self.assertEqual([rule["name"] for rule in report["rules"]], ["sends", "receives"])
        return reports

    def test_around_mpirun_one_report_holds_equal_pids(self):
        result = self.on("one", self.run_command(self.mpirun(*AS_PID_1000, *EXCHANGE), *RULES))
        self.assertEqual([report["pid"] for report in self.assert_both_ranks_counted()], [1000] * 2)
        self.assertEqual(result.stderr.count("2 processes"), 1, result)
        self.assertNotIn("warning", result.stderr.lower())

    def test_inside_mpirun_the_only_output_is_one_hint(self):
        result = self.on("one", self.mpirun(*AS_PID_1000, *self.run_command(EXCHANGE, *RULES)))
        self.assertEqual([report["pid"] for report in self.assert_both_ranks_counted()], [1000] * 2)
        self.assertEqual(result.stderr, f"lfi: {HINT}: lfi report {self.output}\n")

    def test_a_script_keeps_its_own_way_to_pass_variables(self):
        rank = ["sh", "-c", 'echo "$MINE $LD_PRELOAD"; exec "$0"', *EXCHANGE]
        for flags in [["-x", "MINE=1", "-x", "LD_PRELOAD=libm.so.6"],
                      ["--mca", "mca_base_env_list", "MINE=1;LD_PRELOAD=libm.so.6"]]:
            with self.subTest(flags=flags):
                self.new_output()
                script = self.write("job", shlex.join(map(str, self.mpirun(*flags, *rank))))
                result = self.on("one", self.run_command(["sh", script], *RULES))
                self.assertEqual(result.stdout.splitlines(), [f"1 libm.so.6:{LIBRARY}"] * 2)
                self.assert_both_ranks_counted()

    def test_a_folder_that_is_not_shared_gets_a_warning_and_keeps_its_files(self):
        self.output = self.hosts.local / "results"
        result = self.on("one", self.run_command(self.mpirun(*EXCHANGE), *RULES))
        self.assertEqual(re.findall("host (.*) does not share", result.stderr), ["two"])
        self.assertEqual(result.stderr.count("lacks 1 of ranks 0 to 1, first rank 1"), 1, result)
        for host in ["one", "two"]:
            self.on(host, ["cp", "-r", self.output, self.folder])
        self.output = self.folder / "results"
        self.assert_both_ranks_counted()


class OneHost(Case):
    def assert_one_folder_for_each_job(self, launcher):
        """Also through a wrapper, which gives each rank a parent of its own."""
        command = launcher(["sh", "-c", '"$@"; exit', "sh", COMMAND, "run", "--",
                            *program("transfer", count=3)])
        for _ in range(2):
            (line,) = self.bare(command).stderr.splitlines()
            self.assertIn(f"{HINT} on this host", line)
            self.output = line.split()[-1]
            self.assertEqual([(report["rank"], report.op("fi_tsend")["ok"])
                              for report in self.reports()], [(0, 3), (1, 3)])
        self.assertEqual(len(json.loads(self.lfi("report", "-f", "json").stdout)["processes"]), 2)

    def test_ranks_of_open_mpi_agree_on_a_default_folder(self):
        self.assert_one_folder_for_each_job(open_mpi)

    @needs_mpich
    def test_ranks_of_hydra_agree_on_a_default_folder(self):
        self.assert_one_folder_for_each_job(lambda command: mpich(command, "shm"))

    def test_mpirun_still_finds_a_program_and_runs_the_users_agent(self):
        self.renamed("near", ["/usr/bin/printenv"])
        self.renamed("here", ["/usr/bin/printenv"])[0].rename(self.folder / "here")
        for words, env in [(["here"], {"MINE": 1}),
                           (["--path", self.folder / "bin", "near"], {"MINE": 1}),
                           (["printenv"], {"OMPI_MCA_orte_fork_agent": "env MINE=1"})]:
            result = self.lfi_run(open_mpi([*words, "MINE"]), env=env)
            self.assertEqual(result.stdout, "1\n1\n")

    def test_one_lfi_run_inside_another_gives_one_report(self):
        result = self.lfi_run(open_mpi([COMMAND, "run", "-q", "--", *program("transfer")]))
        self.assertEqual(result.stderr.count("2 processes"), 1, result)

    def test_a_gap_in_the_ranks_gets_a_warning(self):
        ranks = ["sh", "-c", 'for rank in 0 1 4; do PMI_RANK=$rank "$@"; done', "sh",
                 *program("transfer", count=1)]
        self.assertIn("lacks 2 of ranks 0 to 4, first rank 2", self.lfi_run(ranks).stderr)
        self.assertNotIn("lacks", self.lfi_run(ranks, "* * * * count rank=0,4").stderr)


class MissingRanks(Case):
    def lacks(self, env, *rules):
        self.new_output()
        self.preloaded(program("transfer", count=1), *(rules or ["* * * send count"]), env=env)
        return re.findall("lacks .*", self.lfi("report", self.output).stdout)

    def test_the_launcher_that_gave_the_rank_gives_the_size(self):
        step = {"SLURM_PROCID": 0, "SLURM_STEP_NUM_TASKS": 3}
        for env in [{"OMPI_COMM_WORLD_RANK": 0, "OMPI_COMM_WORLD_SIZE": 3, "PMIX_RANK": 0},
                    {"PMI_RANK": 0, "PMI_SIZE": 3, **step, "SLURM_STEP_NUM_TASKS": 9},
                    step, {"RANK": 0, "WORLD_SIZE": 3}]:
            self.assertEqual(self.lacks(env), ["lacks 2 of ranks 0 to 2, first rank 1"], env)
        for env in [{"SLURM_PROCID": 0, "SLURM_NTASKS": 3}, {"PMI_RANK": 0, "WORLD_SIZE": 3},
                    {"RANK": 0, "WORLD_SIZE": "many"}]:
            self.assertEqual(self.lacks(env), [], env)

    def test_selectors_explain_it_only_if_every_rule_that_matched_has_one(self):
        env, picky = {"PMI_RANK": 1, "PMI_SIZE": 2}, "* * * send count rank=1"
        self.assertEqual(self.lacks(env, picky, "other * * * count"), [])
        self.assertEqual(self.lacks(env, picky, "* * * recv count"),
                         ["lacks 1 of ranks 0 to 1, first rank 0"])

    def test_a_file_from_before_the_size_was_kept_is_read(self):
        self.lacks({"PMI_RANK": 0, "PMI_SIZE": 2})
        (file,) = self.result_files()
        data = bytearray(file.read_bytes())
        struct.pack_into("=I", data, 16, 72)
        struct.pack_into("=HHI", data, 72, 1, 8, 8)
        file.write_bytes(data)
        document = json.loads(self.lfi("report", "-f", "json", file).stdout)
        self.assertEqual((len(document["processes"]), document["warnings"]), (1, []))


class RankVariables(Case):
    STEP = {"SLURM_JOB_ID": 7, "SLURM_STEP_ID": 0, "SLURM_STEP_NUM_TASKS": 2}

    def test_a_rank_becomes_the_program_and_only_the_first_speaks(self):
        for variable, others in [("SLURM_PROCID", self.STEP), ("PMI_RANK", {"PMI_SIZE": 2}),
                                 ("PMIX_RANK", {}), ("PALS_RANKID", {}),
                                 ("FLUX_TASK_RANK", {"FLUX_JOB_SIZE": 2}),
                                 ("JSM_NAMESPACE_RANK", {"JSM_NAMESPACE_SIZE": 2})]:
            for rank in [0, 1]:
                with self.subTest(variable=variable, rank=rank):
                    result = self.lfi_run(["sh", "-c", "echo $$; kill -USR1 $$"],
                                          "* tpc * * count", env={variable: rank, **others},
                                          status=-signal.SIGUSR1)
                    self.assertEqual(result.seen, result.pid)
                    self.assertEqual([result.stderr.count(text) for text in ["warning", HINT]],
                                     [1 - rank] * 2)
                    self.assertEqual(bool(result.stderr), rank == 0)

    def test_a_batch_script_a_single_rank_and_what_may_be_one_get_the_report(self):
        for env in [{"SLURM_JOB_ID": 7, "SLURM_NTASKS": 8},
                    {**self.STEP, "PMI_RANK": 0, "PMI_SIZE": 1},
                    {"RANK": 0, "LOCAL_RANK": 0, "WORLD_SIZE": 2},
                    {"SLURM_PROCID": None, "LSF_PM_TASKID": 1}]:
            with self.subTest(env=env):
                result = self.lfi_run(program("transfer"), env={"SLURM_PROCID": 0, **env})
                self.assertIn("fi_tsend", result.stderr)

    def test_the_shell_of_srun_gets_the_report_and_lacks_no_rank(self):
        env = {**self.STEP, "SLURM_PROCID": 0, "SLURM_PTY_PORT": 1}
        result = self.bare(in_terminal(self.run_command(program("transfer"))), env)
        self.assertIn("fi_tsend", result.stdout)
        self.assertNotIn("lacks", result.stdout)

    def test_a_rank_says_that_its_program_is_missing(self):
        result = self.lfi_run(["absent"], env={"PMI_RANK": 1, "PMI_SIZE": 2}, status=127)
        self.assertIn("cannot run 'absent'", result.stderr)
