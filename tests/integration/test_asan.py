"""Programs that are built with gcc's ASan, whose runtime wants to be the first library."""

import unittest

from rig import PROGRAM_SOURCES, Case, machine, mpich, needs_mpich

COUNT = "* * * send count"
STARTERS = [[], ["sh", "-c", '"$@"; exit $?', "sh"], ["timeout", "60"]]
# libfabric leaks.
NO_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0", "ASAN_OPTIONS": None}


@unittest.skipIf(machine.RUNTIME, "the tests preload a sanitizer's runtime")
class Sanitized(Case):
    def built(self, *flags):
        self.bare(["gcc", "-fsanitize=address", "-D_GNU_SOURCE", *flags, "-o", "sanitized",
                   PROGRAM_SOURCES / "sanitized.c",
                   machine.BUILD / "tests/integration/programs/libfixture.a", "-lfabric"])
        return [self.folder / "sanitized", "provider=tcp;ofi_rxm"]

    def check(self, run, command, status=0, **variables):
        self.new_output()
        result = run(command, COUNT, status=status, env={**NO_LEAKS, **variables})
        self.assertEqual(result.seen["received"], 5)
        self.assertEqual(self.report().op("fi_inject")["ok"], 5)
        self.assertEqual("heap-buffer-overflow" in result.stderr, status != 0, result)

    def test_it_starts_behind_other_programs_and_is_counted(self):
        command = self.built()
        for run in [self.preloaded, self.lfi_run]:
            for starter in STARTERS:
                with self.subTest(run=run.__name__, starter=starter):
                    self.check(run, [*starter, *command])
        self.assertEqual(self.preloaded(command, env=NO_LEAKS).seen["received"], 5)

    def test_it_finds_bugs_and_heeds_the_users_options(self):
        command = [*STARTERS[1], *self.built(), "bug=1"]
        for run in [self.preloaded, self.lfi_run]:
            with self.subTest(run=run.__name__):
                self.check(run, command, status=1)
                self.check(run, command, status=41, ASAN_OPTIONS="exitcode=41")
        self.check(self.lfi_run, ["env", "ASAN_OPTIONS=exitcode=43", *command], status=43)

    def test_a_programs_own_default_options_hold(self):
        command = [*STARTERS[1], *self.built('-DOWN_OPTIONS="exitcode=42"'), "bug=1"]
        self.check(self.lfi_run, command, status=42)
        self.check(self.lfi_run, command, status=41, ASAN_OPTIONS="exitcode=41")
        self.check(self.preloaded, command, status=42, ASAN_OPTIONS="verify_asan_link_order=0")

    @needs_mpich
    def test_it_starts_behind_mpiexec(self):
        self.lfi_run(mpich(self.built(), "tcp;ofi_rxm"), COUNT, env=NO_LEAKS)
        self.assertEqual([report.op("fi_inject")["ok"] for report in self.reports()], [5, 5])
