"""lfi sweep names the callers of a failed call."""

import os
import unittest

from rig import PROGRAM_SOURCES, machine
from rig.sweep import FIXTURE, SweepCase, fragile, script

APP = fragile("app")
SOURCE = PROGRAM_SOURCES / "fragile.c"
CXX = """
extern "C" int run(int, char **);
namespace solver {
struct Grid {
    static int step(int count, char **words) { return [&] { return run(count, words); }(); }
};
}
int main(int count, char **words) { return solver::Grid::step(count, words); }
"""
FORTRAN = """
module solver
contains
  subroutine advance()
    interface
      subroutine start() bind(c)
      end subroutine
    end interface
    call start()
  end subroutine
end module
program model
  use solver
  call advance()
end program
"""
START = """
int run(int, char **);
void start(void) { run(2, (char *[]){ "app", "provider=tcp;ofi_rxm", 0 }); }
"""


def source_of(words):
    (number,) = [number for number, line in enumerate(SOURCE.read_text().splitlines(), 1)
                 if words in line]
    return f"{SOURCE}:{number}"


FRAMES = [("post", source_of("fi_inject(")), ("greet", source_of("post() == 0")),
          ("main", source_of("!greet()"))]


@unittest.skipIf(machine.RUNTIME, "the programs here are built without the tests' sanitizer")
class Frames(SweepCase):
    def frames(self, command=APP, **options):
        (site,) = self.finding(command, **options)["sites"]
        for key in ["function", "source", "object"]:
            self.assertEqual(site[key], site["frames"][0][key])
        return [(frame["function"], frame["source"]) for frame in site["frames"]]

    def functions(self):
        return [function for function, _ in self.frames()]

    def split_debug_information(self):
        self.bare(["sh", "-ec", "mkdir .debug; objcopy --only-keep-debug app .debug/app.debug; "
                                "objcopy --strip-all --add-gnu-debuglink=.debug/app.debug app"])

    def test_inlined_frames_are_shown_but_not_those_of_libfabric(self):
        self.build("app", "-O2")
        self.assertEqual(self.frames(), FRAMES)
        self.assertRegex(self.sweep(APP, "--max", 1).stdout,
                         r"\n  fi_inject in post at fragile\.c:\d+\n"
                         r"    from greet at fragile\.c:\d+\n    from main at fragile\.c:\d+\n\n")

    def test_units_need_no_table_of_ranges(self):
        self.build("app", "-O2")
        self.bare(["objcopy", "--remove-section=.debug_aranges", "app"])
        self.assertEqual(self.frames(), FRAMES)

    def test_symbols_serve_without_debug_information(self):
        self.build("app", "-g0")
        self.assertEqual(self.frames(), [("greet", None), ("main", None)])

    def test_a_separate_debug_file_is_found_by_its_link(self):
        self.build("app", "-O2", "-Wl,--build-id=none")
        self.split_debug_information()
        self.assertEqual(self.frames(), FRAMES)

    def test_a_debug_file_of_another_build_or_a_fifo_is_passed_over(self):
        self.build("app", "-O2", "-Wl,--build-id")
        self.split_debug_information()
        self.build(".debug/app.debug", "-O1", "-Wl,--build-id")
        os.mkfifo(self.folder / "app.debug")
        self.assertEqual(set(self.frames()), {(None, None)})

    def test_cxx_names_are_demangled(self):
        self.build("run.o", "-c", "-Dmain=run")
        self.bare(["g++", "-g", "-o", "app", self.write("app.cc", CXX), "run.o", *FIXTURE])
        self.assertEqual(self.functions(), ["post", "greet", "run", "solver::Grid::step(int, "
                                            "char**)::{lambda()#1}::operator()() const",
                                            "solver::Grid::step(int, char**)", "main"])

    def test_fortran_procedures_have_their_module(self):
        self.build("run.o", "-c", "-Dmain=run")
        self.bare(["gfortran", "-g", "-o", "app", self.write("app.f90", FORTRAN),
                   self.write("start.c", START), "run.o", *FIXTURE])
        self.assertEqual(self.functions()[3:], ["start", "solver::advance", "model", "main"])

    def test_without_libdw_there_are_offsets(self):
        self.build("app", "-O2")
        self.write("libdw.so.1", "")
        search = f"{self.folder}:{machine.environment().get('LD_LIBRARY_PATH', '')}"
        self.assertRegex(self.sweep(APP, "--max", 1, env={"LD_LIBRARY_PATH": search}).stdout,
                         r"fi_inject in an unnamed function at app\+0x\w+\n    from an unnamed ")

    def test_a_program_that_changed_after_it_ran_is_not_named(self):
        self.build("app", "-O2")
        self.assertRegex(self.sweep(script("{}; touch app", APP), "--max", 1).stdout,
                         r"unnamed function at app\+0x\w+ \(changed since the run\)\n")

    def test_a_program_that_is_replaced_before_each_run_is_read_again(self):
        self.build("one", "-O2")
        self.build("other", "-O0", "-Dgreet=hail")
        swap = "cp one app; mv other one; cp app other; {}"
        text = self.sweep(script(swap, fragile("app", "then=send")), "--max", 2).stdout
        self.assertRegex(text, r"(?s)at call 1\n.*from hail at .*at call 2\n.*from greet at ")
