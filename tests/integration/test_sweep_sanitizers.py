"""To lfi sweep, a sanitizer's report is a crash."""

import platform
import unittest

from rig import machine
from rig.sweep import SweepCase, fragile, script

# libfabric leaks.
NO_LEAKS = {"LSAN_OPTIONS": "detect_leaks=0"}
HIDDEN = "{} >/dev/null 2>&1 & wait"


@unittest.skipIf(machine.RUNTIME, "the tests preload a sanitizer's runtime")
class Reports(SweepCase):
    def test_asan_is_a_crash_at_the_programs_own_site(self):
        self.build("app", "-fsanitize=address")
        text = self.sweep(fragile("app", "failed=overrun"), env=NO_LEAKS, status=1).stdout
        self.assertRegex(text, r"crash \(AddressSanitizer in app\) at call 1\n"
                               r"  fi_inject in post at fragile\.c:\d+\n")
        self.assertRegex(text, r"\n  AddressSanitizer: heap-buffer-overflow .* in take_step\n")
        self.assertEqual([path.name for path in self.folder.iterdir()], ["app"])

    def test_an_abort_that_follows_a_report_is_never_clean(self):
        self.build("app", "-fsanitize=address")
        finding = self.finding(fragile("app", "failed=overrun"), "--clean", "ABRT", status=1,
                               env={**NO_LEAKS, "ASAN_OPTIONS": "abort_on_error=1"})
        self.assertEqual((finding["outcome"], finding["clean_signal"]), ("crash", None))

    def test_a_report_is_found_in_the_output_if_a_script_sets_the_options(self):
        self.build("app", "-fsanitize=undefined")
        finding = self.finding(script("UBSAN_OPTIONS= {}; seq 5000",
                                      fragile("app", "failed=overflow")), status=1)
        self.assertRegex(finding["sanitizer"], r"^UndefinedBehaviorSanitizer: .*fragile\.c:\d+")

    def test_tsan_in_the_background_with_its_output_hidden(self):
        self.build("app", "-fsanitize=thread")
        # Its runtime cannot cope with every layout that the kernel may choose.
        command = ["setarch", platform.machine(), "-R", *fragile("app", "failed=race")]
        finding = self.finding(script(HIDDEN, command), status=1)
        self.assertRegex(finding["sanitizer"], "^ThreadSanitizer: data race .* write_shared")
        self.assertEqual((finding["program"], finding["signal"]), ("app", None))

    def test_only_a_report_that_the_run_without_the_fault_lacks_counts(self):
        self.build("app", "-fsanitize=undefined")
        result = self.sweep(fragile("app", "then=underflow"), "--max", 1)
        self.assertIn("so not counted: UndefinedBehaviorSanitizer", result.stderr)
        finding = self.finding(fragile("app", "failed=overflow", "then=underflow"), status=1)
        self.assertNotIn(finding["sanitizer"], result.stderr)

    def test_only_a_leak_that_is_larger_than_usual_counts(self):
        self.build("app", "-fsanitize=leak")
        self.use_old_kernel()
        for failed, status in [("none", 0), ("leak", 1)]:
            command = script(HIDDEN, fragile("app", f"failed={failed}", "then=leak"))
            self.assertEqual("leaked" in str(self.finding(command, status=status)["sanitizer"]),
                             bool(status))

    def test_a_report_that_fails_the_run_without_the_fault_is_shown(self):
        self.build("app", "-fsanitize=leak")
        self.assertRegex(self.sweep(fragile("app", "then=leak"), status=125).stderr,
                         r"(?s)fails even without the fault.*LeakSanitizer: \d+ byte")
