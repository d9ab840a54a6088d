"""A result file that cannot grow, and one that is left half made."""

import fcntl
import json
import os
import re
import signal
import socket

from rig import COMMAND, Case, program

COUNT = "* * * data count"
RECORD = "* * * data record"
MISSING = "some results are missing"


def hardships(**arguments):
    return program("hardships", provider="tcp;ofi_rxm", **arguments)


class Growth(Case):
    def run_into(self, *trouble, rule=COUNT, **arguments):
        if "setuid" in trouble and os.geteuid():
            self.skipTest("only root can become another user")
        self.new_output()
        return self.preloaded(hardships(trouble=trouble, **arguments), rule,
                              status=-signal.SIGKILL if arguments.get("end") else 0)

    def assert_all_counted(self, result):
        report = self.report()
        for op in ["fi_inject", "fi_recv"]:
            self.assertEqual(report.op(op)["ok"], result.seen["received"])
        self.assertNotIn(MISSING, str(report["warnings"]))

    def test_setuid_or_a_lack_of_descriptors_costs_nothing_even_after_a_kill(self):
        for trouble in ["setuid", "descriptors", "close"]:
            with self.subTest(trouble=trouble):
                result = self.run_into(trouble, end="kill")
                self.assert_all_counted(result)
                self.assertEqual(result.stderr, "")

    def test_what_is_counted_while_the_file_cannot_grow_arrives_later(self):
        for trouble in [["size"], ["close", "descriptors"]]:
            for passes in [1, 0]:
                with self.subTest(trouble=trouble, passes=passes):
                    result = self.run_into(*trouble, passes=passes, threads=600)
                    self.assert_all_counted(result)
                    self.assertEqual(len(re.findall("(?m)^lfi: cannot grow", result.stderr)), 1)

    def test_a_file_that_cannot_be_made_at_first_is_made_later(self):
        result = self.run_into("size", early=1, passes=1)
        self.assert_all_counted(result)
        self.assertEqual(list(self.output.iterdir()), self.result_files())

    def test_a_process_that_is_killed_after_the_trouble_has_its_counts_and_a_warning(self):
        result = self.run_into("size", passes=1, threads=600, end="kill")
        self.assertEqual(self.report().op("fi_inject")["ok"], result.seen["received"])
        self.assertIn(MISSING, str(self.report()["warnings"]))

    def test_there_is_room_in_reserve_for_a_process_that_has_lost_the_file(self):
        self.assert_all_counted(self.run_into("close", "setuid", threads=100, end="kill"))

    def test_past_the_reserve_the_report_says_so_and_the_summary_is_whole(self):
        result = self.run_into("close", "setuid")
        self.assertLess(self.report().op("fi_inject")["ok"], result.seen["received"])
        self.assertIn(MISSING, str(self.report()["warnings"]))
        self.assertRegex(result.stderr, rf"\n +fi_inject +{result.seen['received']} ")

    def test_the_report_draws_no_conclusion_from_missing_results(self):
        rules = [f"* * * fi_inject count name={'r' * 50}{number}" for number in range(1000)]
        self.preloaded(["prlimit", "--fsize=65536", *hardships(threads=0)], *rules)
        text = self.lfi("report", self.output).stdout
        self.assertIn(MISSING, text)
        self.assertNotRegex(text, "no fabric|never matched")


class Ring(Case):
    def on_disk_of(self, size, ring):
        """The file system ends with the command, so the results are copied out of it."""
        self.output.mkdir()
        script = (f'mkdir disk && mount -t tmpfs -o mode=700,size={size} tmpfs disk && '
                  f'LFI_OUTPUT=disk "$@" && cp disk/* {self.output}')
        result = self.preloaded(["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh",
                                 *hardships(threads=20)], RECORD,
                                env={"LFI_RING": ring, "LFI_SUMMARY": "no"})
        self.assertEqual(self.report().op("fi_inject")["ok"], result.seen["received"])
        self.assertEqual(len(result.stderr.splitlines()), 1, result)
        self.assertNotIn("no fabric", self.lfi("report", self.output).stdout)
        return result

    def test_one_that_does_not_fit_shrinks(self):
        result = self.on_disk_of("64m", "1G")
        self.assertRegex(self.report()["warnings"][0], "ring.*No space left.*1024 KiB")
        self.assertLess(self.result_files()[0].stat().st_size, 2 << 20)
        lines = self.bare([COMMAND, "log", "--format", "json", self.output]).stdout.splitlines()
        sends = [call for call in map(json.loads, lines)
                 if call["op"] == "fi_inject" and not call["error"]]
        self.assertEqual(len(sends), result.seen["received"])

    def test_without_any_room_it_is_dropped(self):
        self.on_disk_of("192k", "16M")
        self.assertRegex(self.report()["warnings"][0], "ring.*nothing is recorded")

    def test_one_that_cannot_be_mapped_leaves_no_large_file(self):
        result = self.preloaded(["prlimit", f"--as={1 << 30}", *hardships(threads=0)], RECORD,
                                env={"LFI_RING": "1G"})
        self.assertLess(self.result_files()[0].stat().st_size, 2 << 20)
        self.assertEqual(self.report().op("fi_inject")["ok"], result.seen["received"])


class Drafts(Case):
    """The program signals itself when lfi is about to give the new file its final name."""

    def start_until_rename(self, number):
        source = self.write("halt.c", "int raise(int); int rename(void) { return raise(SIGNAL); }")
        self.bare(["gcc", "-w", "-shared", "-fPIC", f"-DSIGNAL={number:d}", source,
                   "-o", f"halt{number:d}.so"], env={"LD_PRELOAD": None})
        variables = self.preload_variables(COUNT)
        variables["LD_PRELOAD"] += f" {self.folder}/halt{number:d}.so"
        return self.start(hardships(threads=0), variables)

    def left_by_clean(self):
        self.lfi("clean", self.output)
        return {path.name for path in self.output.iterdir()}

    def test_that_of_a_dead_process_goes_and_one_that_is_being_made_stays(self):
        self.start_until_rename(signal.SIGKILL).finish(-signal.SIGKILL)
        making = self.start_until_rename(signal.SIGSTOP)
        self.wait_until(lambda: len(list(self.output.glob("*.part"))) == 2, "the second file")
        self.assertEqual(self.left_by_clean(),
                         {f"hardships.{socket.gethostname()}.{making.pid}.lfi.part"})

    def test_only_what_is_surely_abandoned_goes(self):
        host, dead = socket.gethostname(), self.bare(["true"]).pid
        gone = {f"a.{host}.{dead}.lfi.part", f"a.{host}.1.{host}.{dead}.2.lfi.part"}
        # A process in another pid namespace is known only by its lock.
        locked, link = f"locked.{host}.{dead}.lfi.part", f"link.{host}.{dead}.lfi.part"
        kept = {f"a.{host}.{os.getpid()}.lfi.part", f"a.not-{host}.{dead}.lfi.part", locked,
                "notes.lfi.part", f"a.{host}.{dead}.part"}
        self.output.mkdir()
        for name in gone | kept:
            (self.output / name).touch()
        (self.output / link).symlink_to("notes.lfi.part")
        with open(self.output / locked) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            self.assertEqual(self.left_by_clean(), kept | {link})
