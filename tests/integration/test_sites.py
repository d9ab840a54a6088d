"""The report says who waits, in which call of which library, and from which line."""

import re
import unittest

from rig import PROGRAM_SOURCES, SOURCE, Case, machine, mpich, needs_mpich, open_mpi, program
from rig.mpi import intel_mpi

SOURCES = SOURCE / "tests/integration/sites"
STRAGGLER = PROGRAM_SOURCES / "mpi_straggler.c"
FIXTURE = [machine.BUILD / "tests/integration/programs/libfixture.a", "-lfabric"]
RULES = ["* * * * count by=site", "* * * data track", "* * * * profile"]
MS = 1_000_000
PYTHON = """
import time
from mpi4py import MPI
time.sleep(MPI.COMM_WORLD.rank * 0.2)
MPI.COMM_WORLD.Barrier()
"""


def line_of(path, words):
    (number,) = [number for number, line in enumerate(path.read_text().splitlines(), 1)
                 if words in line]
    return f"{path.name}:{number}"


class SiteCase(Case):
    def site(self, report, api):
        found = [site for site in report["sites"] if site["api"] == api]
        self.assertTrue(found, report["sites"])
        return found[0]

    def check_site(self, report, api, function, source, least_ms):
        site = self.site(report, api)
        self.assertEqual((site["function"], site["source"]), (function, source), site)
        self.assertGreater(site["waiting_ns"], least_ms * MS, site)
        return site

    def text(self, **options):
        return " ".join(self.lfi("report", self.output, **options).stdout.split())


class Mpi(SiteCase):
    def check_straggler(self):
        first, *_, last = self.reports()
        source = line_of(STRAGGLER, "MPI_Allreduce(")
        self.check_site(first, "MPI_Allreduce", "residual", source, 300)
        barrier = self.check_site(first, "MPI_Barrier", "main",
                                  line_of(STRAGGLER, "checkpoint();"), 50)
        self.assertRegex(barrier["place"], r"^checkpoint, called by main \(")
        self.assertLessEqual(first["waiting_ns"], first["wall_ns"])
        self.assertEqual(first["waiting_ns"], max(t["waiting_ns"] for t in first["threads"]))
        self.assertGreater(sum(first["timeline"]["waiting_ns"]), 300 * MS)
        self.assertGreaterEqual(sum(first["timeline"]["bytes"]), 7000)
        text = self.text()
        self.assertIn(f"! rank {last['rank']} is probably the straggler", text)
        self.assertIn(f"MPI_Allreduce residual ({source})", text)

    def check_awaited(self):
        """Intel MPI's receives name no peer."""
        self.assertEqual(self.site(self.reports()[0], "MPI_Barrier")["awaited"][0]["peer_rank"], 1)
        self.assertRegex(self.text(), r"MPI_Allreduce residual \S+ rank 1 \(")

    def check_fortran(self):
        first, _ = self.reports()
        for api, function in [("MPI_Barrier", "with_header"), ("MPI_Bcast", "with_module"),
                              ("MPI_Allreduce", "with_f08")]:
            self.check_site(first, api, function, line_of(SOURCES / "model.f90", api), 20)

    def build_on(self, compiler, source, libraries, *flags):
        """Intel MPI has MPICH's ABI, and no headers of its own here."""
        self.bare([compiler, "-O2", "-g", "-o", "app", source, f"-I{machine.MPICH}/include",
                   f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-Wl,--allow-shlib-undefined",
                   *flags, "-lmpi"])

    def test_c_on_open_mpi_with_exact_counts(self):
        self.lfi_run(open_mpi(program("mpi_straggler")), *RULES)
        self.check_straggler()
        self.check_awaited()
        for report in self.reports():
            self.assertEqual(self.site(report, "MPI_Send")["bytes"], 7000)
            self.assertEqual(self.site(report, "MPI_Irecv")["calls"], 7)
            self.assertGreater(report.op("fi_domain")["total_ns"], 0)
        self.assertRegex(self.text(), r"by site ok sent\+RMA call from \d+ 13.6 KiB MPI_Send exch")
        metrics = self.lfi("report", "-f", "prometheus", self.output).stdout
        self.assertRegex(metrics, r'lfi_waiting_seconds_total\{.*rank="0".*\} [\d.]*[1-9]')

    @needs_mpich
    def test_c_on_mpich(self):
        self.build_on("gcc", STRAGGLER, machine.MPICH / "lib")
        self.lfi_run(mpich(["./app"], "tcp"))
        self.check_straggler()
        self.check_awaited()

    @needs_mpich
    def test_a_progress_thread_does_not_hide_the_straggler(self):
        self.build_on("gcc", STRAGGLER, machine.MPICH / "lib")
        self.lfi_run(mpich(["./app"], "tcp"), env={"MPIR_CVAR_ASYNC_PROGRESS": "1"})
        text = self.text()
        self.assertIn("! rank 1 is probably the straggler", text)
        self.assertIn("A site sums all threads", text)
        self.assertNotIn("libc.so", text)

    def test_a_little_computing_between_tests_is_no_waiting(self):
        """MPI_Test yields, so on a busy host the rank does wait there, for a core."""
        wall, on_core = self.lfi_run(open_mpi(program("mpi_overlap"))).seen
        waiting = sum(site["waiting_ns"] for site in self.reports()[0]["sites"]
                      if site["api"] == "MPI_Test") / 1e9
        self.assertGreater(wall - waiting, on_core / 2)

    @needs_mpich
    @unittest.skipUnless(machine.IMPI, "needs Intel MPI in LFI_TEST_IMPI")
    def test_c_on_intel_mpi(self):
        libraries = machine.IMPI / "lib"
        self.build_on("gcc", STRAGGLER, libraries)
        self.lfi_run(intel_mpi(["./app"]), env={
            "LD_LIBRARY_PATH": libraries, "FI_PROVIDER_PATH": libraries, "FI_PROVIDER": "tcp",
            # On some processors its collectives would wait for shared memory, which lfi cannot see.
            "I_MPI_COLL_INTRANODE": "pt2pt"})
        self.check_straggler()

    def test_cxx_is_demangled(self):
        source = SOURCES / "solver.cc"
        self.bare(["mpicxx.openmpi", "-O2", "-g", "-DOMPI_SKIP_MPICXX", "-o", "app", source])
        self.lfi_run(open_mpi(["./app"]))
        site = self.check_site(self.reports()[0], "MPI_Allreduce", "physics::Solver::converge(int)",
                               line_of(source, "MPI_Allreduce"), 20)
        self.assertEqual((site["object"], site["calls"], site["bytes"]), ("app", None, None))

    def test_fortran_on_open_mpi(self):
        self.bare(["mpifort.openmpi", "-O2", "-g", "-o", "app", SOURCES / "model.f90"])
        self.lfi_run(open_mpi(["./app"]))
        self.check_fortran()

    @needs_mpich
    def test_fortran_on_mpich(self):
        """Its modules are for another gfortran."""
        text = re.sub(r"use mpi\w*", "include 'mpif.h'", (SOURCES / "model.f90").read_text())
        self.build_on("gfortran", self.write("model.f90", text), machine.MPICH / "lib", "-lmpifort")
        self.lfi_run(mpich(["./app"], "tcp"))
        self.check_fortran()

    def test_mpi4py_has_the_call_and_its_module(self):
        self.lfi_run(open_mpi(["/usr/bin/python3", "-c", PYTHON]))
        site = self.site(self.reports()[0], "MPI_Barrier")
        self.assertRegex(site["object"], r"^MPI\.cpython")
        self.assertGreater(site["waiting_ns"], 20 * MS)


class Libraries(SiteCase):
    APP = ["./app", "provider=tcp;ofi_rxm"]
    CALL = line_of(SOURCES / "client.c", "exit(ENTRY")

    def build(self, entry, *flags):
        self.bare(["gcc", "-O2", "-g", f"-DENTRY={entry}", "-o", "app", *flags,
                   SOURCES / "client.c", SOURCES / "library.c", *FIXTURE])

    def test_an_unknown_shared_library_is_the_library(self):
        compiler = ["gcc", "-O2", "-g", "-DENTRY=rpc_wait"]
        self.bare([*compiler, "-shared", "-fPIC", "-o", "librpc.so", SOURCES / "library.c",
                   *FIXTURE])
        for flags in [["-fno-plt"], ["-fcf-protection", "-Wl,-z,ibtplt"]]:
            self.new_output()
            self.bare([*compiler, *flags, "-o", "app", SOURCES / "client.c", "./librpc.so"])
            self.lfi_run(self.APP)
            self.check_site(self.report(), "rpc_wait", "main", self.CALL, 10)

    def test_mpi_may_be_linked_in(self):
        self.build("PMPI_Wait")
        self.lfi_run(self.APP)
        self.check_site(self.report(), "MPI_Wait", "main", self.CALL, 10)

    def test_a_direct_poll_is_named_until_the_program_changes(self):
        self.build("poll_queue")
        self.lfi_run(self.APP)
        source = line_of(SOURCES / "library.c", "fi_cq_read(")
        self.check_site(self.report(), "fi_cq_read", "progress", source, 10)
        self.assertNotIn("straggler", self.text())
        self.write("libdw.so.1", "")
        self.assertIn("fi_cq_read app+0x", self.text(env={"LD_LIBRARY_PATH": self.folder}))
        self.build("poll_queue", "-O0")
        site = self.check_site(self.report(), "fi_cq_read", None, None, 10)
        self.assertRegex(site["place"], r"^app\+0x\w+$")

    def test_a_call_that_still_blocks_is_waiting(self):
        self.build("poll_queue")
        self.start([*self.APP, "block=1"], self.preload_variables("* * * * profile"))
        self.wait_until(lambda: self.result_files() and (self.report()["waiting_ns"] or 0) >
                        200 * MS, "200 ms of waiting")
        report = self.report()
        source = line_of(SOURCES / "library.c", "fi_cq_sread(")
        self.check_site(report, "fi_cq_sread", "progress", source, 200)
        self.assertGreater(sum(report["timeline"]["waiting_ns"]), 200 * MS)

    def test_without_profile_the_keys_are_empty(self):
        self.lfi_run(program("transfer", provider="shm", count=1), "* * * * count")
        keys = ["wall_ns", "waiting_ns", "timeline", "sites", "threads"]
        self.assertEqual([self.report()[key] for key in keys], [None, None, None, [], []])
        self.assertNotIn("Waiting", self.text())
