"""What `validate` does with what it finds, and its options. test_validate_checks.py has each check.
"""

import signal

from rig import machine, program
from rig.misuse import PRINTED, VALIDATE, MisuseCase

TWO_FAULTS = "open mr_mode=local mode=context; recv context=0"


class Findings(MisuseCase):
    def test_repeats_at_a_site_are_counted_and_printed_once(self):
        (played,) = self.play("open mr_mode=local; loop n=5; recv size=77; again; trecv")
        self.assertEqual(sorted(played.counts), [("missing-desc", 1), ("missing-desc", 5)])
        first, second = [sentence for _, sentence, _ in PRINTED.findall(self.stderr)]
        self.assertRegex(first, r"fi_recv\b.*\b77\b")
        self.assertIn("fi_trecv", second)
        self.assertTrue(any(first in finding["message"] for finding in played.findings))

    def test_a_finding_has_the_stack_and_a_conflict_the_other_call(self):
        played = self.play(
            "open mr_mode=local; recv",
            "open mode=context; recv context=1; write context=1",
            "open mr_mode=local; reg; recv desc=0; close_mr",
            "open threading=domain; hold; poll")
        findings = [finding for one in played for finding in one.findings]
        self.assertEqual([(found["op"], found["other"] and found["other"]["op"])
                          for found in findings],
                         [("fi_recv", None), ("fi_write", "fi_recv"), ("fi_close", "fi_recv"),
                          ("fi_cq_read", "fi_inject")])
        for found in findings:
            self.assertRegex(str(found["frames"]), r"main\.c:\d+")
        for found, source in zip(findings[1:], ["posts", "posts", "threads"]):
            self.assertRegex(str(found["other"]["frames"]), rf"{source}\.c:\d+")
        self.assertEqual(self.stderr.count("the other call is at"), 3)

    def test_a_finding_survives_the_crash_that_it_explains(self):
        """rxm crashes on a large send without its descriptor. Should it not, the scene aborts."""
        rxm = "open provider=ofi_rxm caps=tagged "
        nodesc, reuse = self.play(
            rxm + "mr_mode=local; reg size=500000; trecv desc=0 size=400000; tsend size=400000; "
            "wait n=2; abort",
            rxm + "mode=context; loop n=8; trecv context=1; again; abort")
        self.assertIn(-nodesc.status, [signal.SIGSEGV, signal.SIGABRT])
        self.assertEqual(nodesc.checks, ["missing-desc"])
        self.assertEqual((reuse.status, reuse.counts), (-signal.SIGABRT, [("bad-context", 7)]))

    def test_an_unread_error_is_found_after_an_abort(self):
        failed = "open; recv context=1; cancel context=1; wait error=1; "
        unread, read = self.play(failed + "abort", failed + "readerr; abort")
        self.assertEqual([unread.status, read.status], [-signal.SIGABRT] * 2)
        self.assertEqual([unread.counts, read.counts], [[("unread-error", 1)], []])

    def test_the_provider_still_gets_the_call(self):
        scenes = ["open mr_mode=local; recv try=1; send try=1; wait n=2",
                  "open; inject size=4000 try=1", "open enable=0; recv try=1"]
        bare, played = self.play(*scenes, rules=()), self.play(*scenes)
        self.assertEqual([one.checks for one in played],
                         [["missing-desc"], ["too-large"], ["not-enabled"]])
        self.assertEqual([(one.status, one.noted) for one in played],
                         [(0, one.noted) for one in bare])
        self.assertEqual([one.noted[0] < 0 for one in bare], [False, True, True])

    def test_a_finding_sets_the_error_exit_code(self):
        for scene, status in [("open mr_mode=local; recv", 9), ("open; recv", 0)]:
            self.new_output()
            self.lfi_run([*program("misuser"), scene], VALIDATE, flags=["--error-exitcode", "9"],
                         status=status)

    def test_memory_is_bounded_by_what_is_open_and_outstanding(self):
        rounds = 5000
        loop = ("loop n={}; reg; recv desc=0; recv context=0; send desc=0; inject; wait n=3; "
                "close_mr; again; resident; ")
        (played,) = self.play("open mr_mode=local mode=context; " + loop.format(1500) +
                              loop.format(rounds))
        self.assertEqual(sorted(played.counts),
                         [("bad-context", 6500), ("missing-desc", 6500)], self.stderr)
        if not machine.RUNTIME:  # a sanitizer keeps what was freed
            self.assertLess(played.noted[1] - played.noted[0], 16 * rounds)


class Options(MisuseCase):
    def test_checks_chooses_the_checks(self):
        for checks, found in [("*", ["bad-context", "missing-desc"]),
                              ("missing-desc,too-large", ["missing-desc"]),
                              ("!missing-desc", ["bad-context"]),
                              ("*,!missing-desc,!bad-context", [])]:
            with self.subTest(checks):
                (played,) = self.play(TWO_FAULTS, rules=[f"{VALIDATE} checks={checks}"])
                self.assertEqual((played.status, played.checks), (0, found))
                self.assertEqual(len(PRINTED.findall(self.stderr)), len(found))

    def test_the_ops_column_chooses_the_posts(self):
        played = self.play(*[f"open mr_mode=local; {call}" for call in ["send", "recv"]],
                           rules=["* * * send validate"])
        self.assertEqual([one.checks for one in played], [["missing-desc"], []])

    def test_demand_requires_each_mode_that_the_hints_offer(self):
        offers = {"offers=context": ("context", "bad-context"),
                  "offers=context2": ("context2", "bad-context"),
                  "mr_offers=local": ("local", "missing-desc")}
        scenes = [f"open {offer}; recv context=0" for offer in offers]
        *played, plain = self.play(*scenes, "open; recv context=0",
                                   rules=[VALIDATE + " demand=yes"])
        self.assertEqual([(*[mode for mode, wanted in one.noted[0].items() if wanted], *one.checks)
                          for one in played], list(offers.values()))
        self.assertEqual(plain.checks, [])
        for one in self.play(*scenes):
            self.assertEqual((any(one.noted[0].values()), one.checks), (False, []))
