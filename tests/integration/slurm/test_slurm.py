"""`lfi run` and `lfi sweep` on a real Slurm of two nodes, where srun speaks PMIx unless told."""

import json
import shlex

from rig import COMMAND, PROGRAM_SOURCES, Case, lengthy, machine, mpich, open_mpi, program
from rig.hosts import INTERFACE
from rig.process import in_terminal
from rig.slurm import Slurm

RING = program("mpi_ring")
RULE = "* * * send count size=1000"
HINT = "for the report of all ranks"
JOB = ["--nodes=2", "--ntasks=4"]
PLACES = [(0, "one"), (1, "one"), (2, "two"), (3, "two")]
OPEN_MPI = {"OMPI_MCA_pml": "cm", "OMPI_MCA_mtl": "ofi", "OMPI_MCA_btl": "self",
            "OMPI_MCA_mtl_ofi_provider_include": "tcp;ofi_rxm", "OMPI_MCA_mpi_yield_when_idle": 1}
# MPICH has to be told to pass over the PMIx variables that srun leaves to Hydra's ranks.
MPICH = {"FI_PROVIDER": "tcp", "MPIR_CVAR_CH4_NETMOD": "ofi", "MPIR_CVAR_NOLOCAL": 1,
         "MPIR_CVAR_PMI_VERSION": 1}
# As torchrun does on each node, with two workers. Worker N sends N + 1 messages.
TORCHRUN = """
for worker in 0 1; do
    rank=$((2 * SLURM_NODEID + worker))
    RANK=$rank LOCAL_RANK=$worker WORLD_SIZE=4 "$@" count=$((rank + 1)) >/dev/null &
    echo '{"rank": '$rank', "pid": '$!', "mpi": null}'
    wait $! || exit
done
"""


class SlurmCase(Case):
    def setUp(self):
        super().setUp()
        self.slurm = Slurm(self)

    def submit(self, command, env=None, **options):
        return self.bare(self.slurm.on("one", command), {**self.slurm.variables, **(env or {})},
                         **options)

    def sbatch(self, command, env):
        """The result has the job's output. sbatch --wait would look at ever longer intervals."""
        script = shlex.join(map(str, command)) + "; echo $? >status"
        result = self.submit(["sbatch", *JOB, "--output=out", "--error=err", "--wrap", script], env)
        self.wait_for_the_jobs()
        result.stdout, result.stderr, status = ((self.folder / name).read_text()
                                                for name in ["out", "err", "status"])
        self.assertEqual(status, "0\n", result)
        return result

    def wait_for_the_jobs(self):
        self.submit(["sh", "-c", 'while [ "$(squeue --noheader)" ]; do sleep 0.2; done'])

    def built_with_mpich(self, name="mpi_ring"):
        """Intel MPI has the same ABI, and LD_LIBRARY_PATH puts it first."""
        self.bare([machine.MPICH / "bin/mpicc", PROGRAM_SOURCES / f"{name}.c", "-o", name,
                   f"-Wl,--enable-new-dtags,-rpath,{machine.MPICH}/lib"], env={"MPICH_CC": "gcc"})
        return [self.folder / name]

    def assert_ranks(self, result, mpi):
        """Each has the number that it printed, and the count that only that rank can have."""
        reports = self.reports()
        self.assertEqual([(report["rank"], report["host"]) for report in reports], PLACES, result)
        self.assertCountEqual([{"rank": report["rank"], "pid": report["pid"], "mpi": mpi}
                               for report in reports], result.records)
        self.assertEqual([sum(row["ok"] for row in report.rows()) for report in reports],
                         [1, 2, 3, 4])
        self.assertNotIn("warning", self.lfi("report", self.output).stdout.lower())
        # The job's size shows once the last rank's file is gone.
        (last,) = self.output.glob(f"*two*{reports[-1]['pid']}*.lfi")
        last.unlink()
        self.assertIn("lacks 1 of ranks 0 to 3", self.lfi("report", self.output).stdout)

    def assert_around_and_inside(self, mpi, launcher, command, start):
        """`launcher` makes the command line of four ranks, and `start` runs one."""
        with self.subTest("around"):
            result = start(self.run_command(launcher(command), RULE))
            self.assertEqual(result.stderr.count("4 processes"), 1, result)
            self.assert_ranks(result, mpi)
        with self.subTest("inside"):
            self.new_output()
            result = start(launcher(self.run_command(command, RULE)))
            self.assertEqual([text for text in result.stderr.splitlines() if "lfi" in text],
                             [f"lfi: {HINT}: lfi report {self.output}"], result)
            self.assert_ranks(result, mpi)


class Srun(SlurmCase):
    def test_with_pmix(self):
        self.assert_around_and_inside(
            "Open ", lambda command: ["srun", *JOB, "--mpi=pmix", *command], RING,
            lambda command: self.submit(command, OPEN_MPI))

    def test_with_pmi2(self):
        self.assert_around_and_inside(
            "MPICH", lambda command: ["srun", *JOB, "--mpi=pmi2", *command],
            self.built_with_mpich(), lambda command: self.submit(command, MPICH))

    def test_with_torchrun_on_each_node(self):
        self.assert_around_and_inside(
            None, lambda command: ["srun", "--nodes=2", "sh", "-c", TORCHRUN, "sh", *command],
            program("transfer", size=1000), self.submit)

    def test_the_ranks_of_each_step_agree_on_a_default_folder(self):
        step = ["srun", COMMAND, "run", "-e", RULE, "--", *program("transfer", size=1000)]
        result = self.sbatch(["sh", "-c", '"$@" && "$@"', "sh", *step], {"TMPDIR": self.folder})
        folders = {text.split()[-1] for text in result.stderr.splitlines() if HINT in text}
        self.assertEqual(len(folders), 2, result)
        for self.output in folders:
            self.assertEqual([(report["rank"], report["host"]) for report in self.reports()],
                             PLACES)

    def typed_into_a_shell(self, command, *flags):
        shell = ["sh", "-c", '[ $SLURM_PROCID != 0 ] || "$@" >out 2>err', "sh", *command]
        result = self.submit(in_terminal(["srun", *JOB, *flags, "--pty", *shell]))
        return (self.folder / "err").read_text() or str(result)

    def test_a_command_in_an_interactive_shell_gets_the_report(self):
        for protocol in ["pmix", "pmi2"]:
            with self.subTest(protocol):
                self.new_output()
                printed = self.typed_into_a_shell(self.run_command(program("transfer")),
                                                  f"--mpi={protocol}")
                self.assertIn("fi_tsend", printed)
                self.assertNotIn("lacks", printed)

    def test_a_step_from_an_interactive_shell_has_its_own_ranks(self):
        step = ["srun", *JOB, "--overlap", "--mpi=none", *self.run_command(program("transfer"))]
        self.assertEqual(self.typed_into_a_shell(step, "--mpi=pmi2"),
                         f"lfi: {HINT}: lfi report {self.output}\n")
        self.assertEqual([(report["rank"], report["host"]) for report in self.reports()], PLACES)


class Sweep(SlurmCase):
    def findings(self, job, env, *flags, status):
        result = self.submit([COMMAND, "sweep", "-f", "json", *flags, "-e",
                              "mpi_careless * * send fail size=1000 rank=0", "--",
                              "srun", "--nodes=2", *job],
                             {**env, "TMPDIR": self.folder}, status=status, timeout=240)
        self.wait_for_the_jobs()
        return [(finding["outcome"], finding["signal"], finding["sites"][0]["rank"])
                for finding in json.loads(result.stdout)["findings"]]

    @lengthy
    def test_a_crash_that_leaves_the_other_rank_waiting_is_told_from_a_hang(self):
        job = ["--mpi=pmi2", *self.built_with_mpich("mpi_careless")]
        self.assertEqual(self.findings(job, MPICH, status=1),
                         [("crash", "SIGSEGV", 0), ("hang", None, 0)])

    def test_the_signal_with_which_srun_ends_the_other_rank_is_no_finding(self):
        job = ["--kill-on-bad-exit", *program("mpi_careless")]
        self.assertEqual(self.findings(job, OPEN_MPI, "--max", 1, status=1),
                         [("crash", "SIGSEGV", 0)])
        self.assertEqual(self.findings([*job, "exit"], OPEN_MPI, "--max", 1, status=0),
                         [("error", None, 0)])


class Sbatch(SlurmCase):
    def test_around_open_mpi(self):
        self.assert_around_and_inside(
            "Open ", lambda command: open_mpi(command, ranks=4), RING,
            lambda command: self.sbatch(command, {}))

    def test_around_hydra(self):
        self.assert_around_and_inside(
            "MPICH", lambda command: mpich(command, "tcp", ranks=4), self.built_with_mpich(),
            lambda command: self.sbatch(command, MPICH))

    def test_around_intel_mpi(self):
        libraries = machine.IMPI / "lib"
        env = {"I_MPI_ROOT": machine.IMPI, "I_MPI_FABRICS": "ofi", "I_MPI_PIN": "off",
               "I_MPI_HYDRA_IFACE": INTERFACE, "FI_PROVIDER": "tcp", "FI_PROVIDER_PATH": libraries,
               "LD_LIBRARY_PATH": f"{libraries}:{self.slurm.variables['LD_LIBRARY_PATH']}"}
        self.assert_around_and_inside(
            "Intel", lambda command: [machine.IMPI / "bin/mpiexec", "-n", 4, *command],
            self.built_with_mpich(), lambda command: self.sbatch(command, env))
