"""What lfi keeps for objects, and how it does without memory or a file."""

import itertools
import json
import os
import shutil
import signal
from pathlib import Path

from rig import BUILD, LIBRARY, lengthy, program
from rig.ledger import COUNT, LedgerCase, totals

STARVE = BUILD / "tests/integration/programs/libstarve.so"
LEFTOVERS = program("resources", scene="leftovers", provider="sockets")
COUNTER = program("families", scene="cntr", provider="shm")
CROWD = program("threads", threads=1000, adds=10)
# While the config is read, the one message has a second line that gives the consequence.
OUT_OF_MEMORY = r"\A.*memory.*\n((?!.*memory).*no rule applies.*\n)?\Z"
FIRST_SEGMENT = 64 << 10
QUIET = {"LFI_SUMMARY": "no"}


class Churn(LedgerCase):
    def churn(self, count):
        self.new_output()
        result = self.preloaded(program("resources", scene="churn", provider="udp", count=count),
                                COUNT, env=QUIET)
        self.assertEqual(totals(self.report()), result.seen["calls"])
        self.assertEqual(self.report().op("fi_endpoint")["ok"], count)
        (file,) = self.result_files()
        return file.stat().st_size, [json.loads(line) for line in result.stderr.splitlines()]

    @lengthy
    def test_100000_endpoints_grow_neither_memory_nor_the_file(self):
        size, (early, late) = self.churn(100_000)
        self.assertEqual(size, self.churn(1000)[0])
        self.assertLessEqual(late["heap"], early["heap"])
        # Printing pages in code. Eight bytes for each endpoint would be three times as much.
        self.assertLessEqual(late["resident"], early["resident"] + 256 * 1024)


class Leftovers(LedgerCase):
    def test_json_lists_open_objects_and_busy_closes(self):
        self.counted(LEFTOVERS)
        self.assertEqual(
            {row["kind"]: (row["open"], row["busy"]) for row in self.report()["objects"]},
            {"fabric": (1, 1), "domain": (1, 0), "eq": (1, 0), "cq": (1, 1), "av": (1, 0),
             "endpoint": (1, 0), "mr": (1, 0)})

    def test_text_lists_open_objects_and_busy_closes(self):
        self.counted(LEFTOVERS)
        text = self.lfi("report", self.output).stdout
        for heading, kinds in [
            ("Objects still open at exit",
             ["av", "cq", "domain", "endpoint", "eq", "fabric", "mr"]),
            ("Closes that failed with -FI_EBUSY", ["cq", "fabric"]),
        ]:
            self.assertIn(heading, text)
            table = text.split(heading)[1].strip().split("\n\n")[0]
            self.assertEqual([line.split() for line in table.splitlines()[1:]],
                             [[kind, "sockets", "1"] for kind in kinds])

    def test_a_busy_close_that_frees_the_queue_all_the_same(self):
        """rxm does that. Freed memory is overwritten here, so that using it has consequences."""
        self.counted(program("resources", scene="abandon", provider="tcp;ofi_rxm"),
                     env={"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.perturb=165"})

    def test_a_tidy_program_has_neither_list(self):
        self.counted(COUNTER)
        self.assertNotRegex(self.lfi("report", self.output).stdout, "still open|EBUSY")


class Hardship(LedgerCase):
    def assert_said_once(self, result, cause):
        self.assertRegex(result.stderr, rf"\Alfi: [^\n]*({cause})[^\n]*\n\Z")

    def assert_undisturbed(self, result, bare):
        """The program checks its own results. Only the number of empty polls may differ."""
        def outcome(seen):
            return {op: (tally["ok"], tally["errors"], seen["details"][op]["errno"])
                    for op, tally in seen["calls"].items()}

        self.assertEqual(outcome(result.seen), outcome(bare.seen))

    def starve_in_turn(self, lasting):
        bare = self.bare(COUNTER)
        mark = self.folder / "starved"
        for first in itertools.count(1):
            self.new_output()
            mark.unlink(missing_ok=True)
            result = self.preloaded(
                COUNTER, COUNT, "families shm rdm send,cntr log to=calls.log name=logged",
                status=None, env={**QUIET, "LD_PRELOAD": f"{STARVE} {LIBRARY}",
                                  "STARVE_FIRST": first, "STARVE_LAST": first + lasting})
            if not mark.exists():
                break
            with self.subTest(allocation=first):
                self.assertEqual(result.status, 0, result)
                self.assert_undisturbed(result, bare)
                if result.stderr:
                    self.assertRegex(result.stderr, OUT_OF_MEMORY)
                else:  # Only the file's reserve was refused.
                    self.assertEqual(totals(self.report()), result.seen["calls"])
        self.assertGreater(first, 10)
        self.assertEqual(totals(self.report()), result.seen["calls"])

    @lengthy
    def test_any_one_allocation_may_fail(self):
        self.starve_in_turn(lasting=0)

    @lengthy
    def test_memory_may_run_out_for_good_at_any_point(self):
        self.starve_in_turn(lasting=10**9)

    def on_tmpfs(self, options, command):
        """The command, with a file system of its own as the output folder."""
        self.output.mkdir()
        script = f'mount -t tmpfs -o mode=700,{options} tmpfs "$LFI_OUTPUT" && exec "$@"'
        return ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", *command]

    def check_without_file(self, command, cause):
        result = self.preloaded(command, COUNT, env=QUIET)
        self.assert_said_once(result, cause)
        self.assert_undisturbed(result, self.bare(COUNTER))

    def test_a_read_only_disk(self):
        self.check_without_file(self.on_tmpfs("ro", COUNTER), "Read-only file system")

    def test_a_full_disk(self):
        self.check_without_file(self.on_tmpfs("size=4k", COUNTER), "No space left")

    def test_a_limit_on_file_size(self):
        """shm would pass the limit itself."""
        command = ["prlimit", "--fsize=4096", *program("threads", provider="sockets", adds=10)]
        result = self.preloaded(command, COUNT, env=QUIET)
        self.assert_said_once(result, "File too large")
        self.assertEqual(result.seen["counter"], 80)

    def check_crowd(self, result, cause):
        self.assert_said_once(result, cause)
        self.assertEqual(result.seen["counter"], 10_000)

    def test_a_disk_that_fills_while_the_file_grows(self):
        command = self.on_tmpfs(f"size={FIRST_SEGMENT}", CROWD)
        self.check_crowd(self.preloaded(command, COUNT, env=QUIET), "No space left")

    def test_a_size_limit_that_is_reached_while_the_file_grows(self):
        command = ["prlimit", f"--fsize={FIRST_SEGMENT}", *CROWD, "provider=sockets"]
        self.check_crowd(self.preloaded(command, COUNT, env=QUIET), "File too large")

    def test_a_folder_that_is_removed_before_the_file_grows(self):
        process = self.start([*CROWD, "stop=1"], {**self.preload_variables(COUNT), **QUIET})
        status = Path(f"/proc/{process.pid}/status")
        self.wait_until(lambda: "(stopped)" in status.read_text(), "the program to stop")
        shutil.rmtree(self.output)
        os.kill(process.pid, signal.SIGCONT)
        result = process.finish()
        self.assertEqual((result.seen["counter"], result.stderr), (10_000, ""))
        self.assertFalse(self.output.exists())

    def test_a_log_on_a_full_disk(self):
        result = self.preloaded(COUNTER, "* * * * log to=/dev/full", env=QUIET)
        self.assert_said_once(result, "No space left")
        self.assert_undisturbed(result, self.bare(COUNTER))
