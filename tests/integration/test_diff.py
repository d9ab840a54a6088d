"""lfi diff on real runs. How long they take is left to chance, so the unit tests judge times."""

import gzip
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path

from rig import COMMAND, PROGRAM_SOURCES, Case, each_provider, lengthy, open_mpi, program

TIMES = {"time", "waiting", "site", "slow-rank"}
ALL = "* * * * count,track,profile"
NASTY = "\x1b[2J\udc9b"


class DiffCase(Case):
    def made(self, command, *rules, **options):
        """The folder of a new run."""
        self.new_output()
        self.lfi_run(command, *rules, flags=["-q"], **options)
        return self.output

    def transfer(self, *rules, env=None, status=0, **arguments):
        return self.made(program("transfer", **{"count": 20, **arguments}), *rules, env=env,
                         status=status)

    def diff(self, a, b):
        result = self.lfi("diff", "--format", "json", a, b, status=None)
        document = json.loads(result.stdout)
        self.assertEqual((document["format"], result.status), (1, bool(document["changes"])))
        return document

    def changes(self, document):
        """But for those that a busy machine may cause."""
        return [(change["topic"], change["run"], change["summary"])
                for change in document["changes"] if change["topic"] not in TIMES]

    def assert_note(self, document, pattern):
        self.assertRegex("\n".join(document["notes"]), pattern)


class OpenMpi(DiffCase):
    @lengthy
    def test_the_slow_rank_is_named_first_and_the_traffic_is_the_same(self):
        good = self.made(open_mpi(program("mpi_steps"), ranks=3))
        bad = self.made(open_mpi([*program("mpi_steps"), 1, 500], ranks=3))
        for a, b, name in [(good, bad, "B"), (bad, good, "A")]:
            lines = self.lfi("diff", a, b, status=1).stdout.splitlines()
            self.assertRegex(lines[0], "^lfi diff: .* out; the traffic is the same$")
            self.assertRegex(lines[1], f"^  ! rank 1 is slow in {name}: ")
        document = self.diff(good, bad)
        first = document["changes"][0]
        self.assertEqual((first["topic"], first["run"], first["ranks"]), ("slow-rank", "b", [1]))
        self.assertEqual(self.changes(document), [])
        self.assertEqual([pair["rank"] for pair in document["processes"]], [0, 1, 2])
        self.assertEqual(document["sites"][0]["api"], "MPI_Allreduce")
        self.assertRegex(self.lfi("diff", bad, bad).stdout, "^lfi diff: nothing stands out")

    def test_other_ranks_and_a_rule_that_picks_one(self):
        two, three = (self.made(open_mpi(program("mpi_ring"), ranks=ranks)) for ranks in [2, 3])
        document = self.diff(two, three)
        self.assertEqual(self.changes(document)[0],
                         ("processes", "b", "B has 3 ranks, and A has 2"))
        self.assertEqual([document[run]["bytes"] for run in "ab"], [3000, 6000])
        self.assertIsNone(document["processes"][2]["a"])
        document = self.diff(two, self.made(open_mpi(program("mpi_ring")), f"{ALL} rank=1"))
        self.assertEqual((self.changes(document), document["traffic"]), ([], "same"))
        self.assert_note(document, "B has no results of rank 0; a rule without rank=")

    def test_a_hang_comes_first_and_its_times_are_not_judged(self):
        good = self.made(open_mpi(program("mpi_traffic")))
        self.new_output()
        job = self.start(self.run_command(open_mpi([*program("mpi_traffic"), "stuck"])))
        self.wait_until(lambda: self.lfi("why", self.output, status=None).stdout
                        .startswith("mismatch"), "the hang")

        def with_verdict():
            """A rank that has lost its core changes the verdict for a while."""
            document = self.diff(good, self.output)
            return "B hangs (mismatch): " in json.dumps(document) and document

        document = self.wait_until(with_verdict, "the verdict of diff")
        os.kill(job.pid, signal.SIGTERM)
        self.assertEqual([change["topic"] for change in document["changes"]], ["verdict"])
        self.assertRegex(document["changes"][0]["summary"], r"^B hangs \(mismatch\): ")
        self.assertIsNone(document["traffic"])
        self.wait_until(lambda: "RUNNING" not in self.lfi("report", self.output).stdout, "its end")
        self.assertRegex(self.changes(self.diff(good, self.output))[0][2], r"^B failed \(")

    def test_a_site_is_matched_after_its_line_has_moved(self):
        def run(name, blank_lines):
            text = "\n" * blank_lines + (PROGRAM_SOURCES / "mpi_steps.c").read_text()
            subprocess.run(["mpicc.openmpi", "-g", "-o", self.folder / name,
                            self.write("steps.c", text)], check=True)
            return self.made(open_mpi([self.folder / name, 1, 50]))

        def reductions():
            return [(site["a"]["place"], site["b"]["place"])
                    for site in self.diff(before, after)["sites"] if site["api"] == "MPI_Allreduce"]

        before, after = run("old", 0), run("new", 100)
        ((old, new),) = reductions()
        self.assertRegex(old, r"^main \(steps.c:\d\d\)$")
        self.assertEqual(new, old.replace(":", ":1"))
        shutil.copy(self.folder / "new", self.folder / "old")
        ((old, new),) = reductions()
        self.assertRegex(f"{old} {new}", r"^old\+0x\w+ main ")


class Direct(DiffCase):
    @each_provider
    def test_like_runs_differ_in_nothing_but_time(self, provider):
        document = self.diff(*(self.transfer(provider=provider, env={"FI_PSM3_UUID": job})
                               for job in "ab"))
        self.assertEqual((self.changes(document), document["traffic"], document["settings"]),
                         ([], "same", []))

    def test_provider_variables_and_sizes(self):
        document = self.diff(
            self.transfer(provider="shm", size=100),
            self.transfer(provider="tcp;ofi_rxm", size=5000, env={"FI_OFI_RXM_TX_SIZE": 64}))
        self.assertEqual([summary for *_, summary in self.changes(document)], [
            "the provider is tcp;ofi_rxm in B, and shm in A",
            "FI_OFI_RXM_TX_SIZE is 64 in B, and not set in A",
            "B sends more: 97.6 KiB in 20 messages, against 1.9 KiB in 20 in A",
            "100% of the messages of B have 4 KiB to 8 KiB, against 0% in A"])
        self.assertIn({"name": "domain (NIC)", "a": "shm", "b": "lo"}, document["settings"])
        self.assertIn({"name": "fi_tsend", "a": {"count": 20, "bytes": 2000},
                       "b": {"count": 20, "bytes": 100000}}, document["ops"])

    def test_another_op_with_the_same_traffic(self):
        document = self.diff(self.transfer(), self.transfer(op="fi_send"))
        self.assertEqual(self.changes(document), [
            ("calls", "b", "100% of the messages of B go through fi_send, against 0% in A")])

    def test_faults_match_by_what_they_do(self):
        slow = "* * * send delay time=1ms"
        first = self.transfer(ALL, slow, count=100)
        self.assertEqual(self.changes(self.diff(first, self.transfer(slow, ALL, count=100))), [])
        document = self.diff(first, self.transfer(ALL, "* * * send fail-inject when=3 name=flaky",
                                                  count=100))
        self.assertEqual([summary for *_, summary in self.changes(document)], [
            "only B has the injected fault 'fail-inject': rule 'flaky' fired 1 time",
            "only A has the injected fault 'delay of 1 ms': rule 'LFI_RULES:2' fired 100 times"])
        self.assertEqual(document["errors"], [
            {"name": "fi_tsend FI_EIO (injected)", "a": {"count": 0}, "b": {"count": 1}}])

    def test_a_run_that_died_or_found_no_provider(self):
        good = self.transfer()
        killed = self.transfer(end="kill", count=5, status=-signal.SIGKILL)
        ((topic, run, summary),) = self.changes(self.diff(killed, good))
        self.assertEqual((topic, run), ("state", "a"))
        self.assertRegex(summary, "only in A, transfer .* NO EXIT")
        failed = self.made(program("picky", provider="shm"), env={"FI_PROVIDER": "udp"}, status=1)
        self.assertNotIn("did not count", self.lfi("diff", good, failed, status=1).stdout)
        changes = self.changes(self.diff(self.made(program("picky", provider="shm")), failed))
        self.assertRegex(changes[0][2], r"^B failed \(no-provider\): ")
        self.assertEqual(changes[1:],
                         [("setting", "b", "FI_PROVIDER is udp in B, and not set in A")])

    def test_a_finding_is_a_change_only_if_both_runs_validated(self):
        bad = self.made(program("sloppy", provider="tcp;ofi_rxm"), f"{ALL},validate demand=yes")
        changes = self.changes(self.diff(
            self.transfer(f"{ALL},validate", provider="tcp;ofi_rxm"), bad))
        self.assertRegex(changes[0][2], "^only B has the finding missing-desc in fi_tsend from ")
        document = self.diff(self.transfer(provider="tcp;ofi_rxm"), bad)
        self.assertNotIn("finding", [topic for topic, *_ in self.changes(document)])
        self.assert_note(document, r"missing-desc.*\* validate` would show whether A has")

    def test_what_only_one_runs_rules_show_is_no_change(self):
        whole = self.transfer(op=["fi_tsend", "fi_write"])
        for rule, traffic, note in [
                ("* * * tagged.send count", "same", r"B did not count fi_write; .*\* count`"),
                ("* * * recv count", None, r"B did not count fi_tsend, fi_write; "),
                ("* * * * count", "same", r"waiting of B is not known; .*\* profile`")]:
            with self.subTest(rule):
                part = self.transfer(rule, op=["fi_tsend", "fi_write"])
                document = self.diff(whole, part)
                self.assertEqual((self.changes(document), document["traffic"]), ([], traffic))
                self.assert_note(document, note)
                self.assertEqual(self.changes(self.diff(part, whole)), [])
        self.assertRegex(self.lfi("diff", part, part).stdout, r"must differ by [1-9][.\d]* s,")

    def test_a_released_file(self):
        old = self.folder / "format1.lfi"
        old.write_bytes(gzip.decompress(
            (Path(__file__).parent / "released/format1.lfi.gz").read_bytes()))
        self.assertRegex(self.lfi("diff", old, old).stdout, "^lfi diff: nothing stands out")
        document = self.diff(old, self.transfer(count=19, size=100, end="kill",
                                                status=-signal.SIGKILL))
        self.assertEqual({topic for topic, *_ in self.changes(document)}, {"fault"})
        self.assertEqual(document["traffic"], "same")
        self.assert_note(document, "A was made by an older lfi")

    def test_control_characters_are_escaped(self):
        odd = self.made(self.renamed(NASTY, program("transfer", end="kill")),
                        env={f"FI_{NASTY}": NASTY}, status=-signal.SIGKILL)
        odd, plain = odd.rename(self.folder / NASTY), self.transfer()
        for name in ["text", "json", "html"]:
            text = self.lfi("diff", "-f", name, plain, odd, status=1,
                            env={"LC_ALL": "C.UTF-8"}).stdout
            self.assertIn("[2J", text)
            self.assertTrue("".join(text.split()).isprintable(), name)

    def test_trouble_is_status_2(self):
        good, empty = self.transfer(), self.folder / "empty"
        empty.mkdir()
        for arguments, message in [
                ([good], "diff takes two folders or result files, not 1"),
                (["-f", "csv", good, good], "there is no format 'csv'"),
                ([good, empty], f"there are no result files in {empty}"),
                (["absent", good], "absent: No such file or directory"),
                ([good, self.write("notes.txt", "text")], "skipped .*notes.txt: ")]:
            result = self.lfi("diff", *arguments, status=2)
            self.assertRegex(result.stderr, message)
            self.assertEqual(result.stdout, "")
        full = self.bare(["sh", "-c", '"$0" diff "$1" "$1" >/dev/full', COMMAND, good], status=2)
        self.assertIn("cannot write to stdout", full.stderr)
        damaged = shutil.copytree(good, self.folder / "damaged")
        (damaged / "app.host.1.lfi").write_bytes(b"\211LFI")
        self.assertIn("1 file of B could not be read",
                      self.lfi("diff", good, damaged, status=2).stdout)
