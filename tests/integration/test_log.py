"""The log action's lines."""

import os
import re

from rig import Case, each_provider, program

LINE = re.compile(r"\d+\.\d{6} (?:rank=(?P<rank>\d+) )?pid=(?P<pid>\d+) tid=\d+ "
                  r"(?P<op>\w+)\((?P<arguments>.*)\) = (?P<result>\S+)"
                  r"(?: \((?P<times>\d+) times\))?(?P<injected> INJECTED)?(?: <\d+\.\d{9}>)?")
NO_SUMMARY = {"LFI_SUMMARY": "no"}


class Log(Case):
    def parse(self, text):
        for line in text.splitlines():
            self.assertIsNotNone(LINE.fullmatch(line), line)
        return [LINE.fullmatch(line) for line in text.splitlines()]

    def test_a_line_holds_rank_op_arguments_and_result(self):
        result = self.preloaded(program("transfer", count=1), "* * * send log",
                                env={**NO_SUMMARY, "PMIX_RANK": 3})
        line = self.parse(result.stderr)[-1]
        self.assertEqual(line.group("rank", "pid", "op", "result"),
                         ("3", str(result.pid), "fi_tsend", "0"))
        self.assertRegex(line["arguments"],
                         r"^fid=0x[0-9a-f]+, len=100, peer=1, tag=0x2a, context=0x[0-9a-f]+$")

    def test_a_fault_is_marked_and_a_missing_rank_is_left_out(self):
        result = self.preloaded(program("transfer"), "* * * send log,fail-inject when=4",
                                env=NO_SUMMARY)
        self.assertEqual([line.group("rank", "result", "injected")
                          for line in self.parse(result.stderr)], [(None, "-FI_EIO", " INJECTED")])

    @each_provider
    def test_runs_of_eagain_fold_into_one_line(self, provider):
        result = self.preloaded(program("transfer", provider=provider), "* * * send log",
                                env=NO_SUMMARY)
        lines = self.parse(result.stderr)
        results = [line["result"] for line in lines]
        self.assertEqual(results.count("0"), 10)
        self.assertNotIn(("-FI_EAGAIN", "-FI_EAGAIN"), list(zip(results, results[1:])))
        self.assertEqual(sum(int(line["times"] or 1) for line in lines if line["result"] != "0"),
                         result.seen["calls"]["fi_tsend"]["again"])

    def test_a_path_takes_pid_rank_and_host(self):
        result = self.preloaded(program("transfer"), f"* * * recv log to={self.folder}/%h-%r-%p",
                                env={**NO_SUMMARY, "PMIX_RANK": 3})
        text = (self.folder / f"{os.uname().nodename}-3-{result.pid}").read_text()
        self.assertEqual([line["op"] for line in self.parse(text)], ["fi_trecv"] * 10)
        self.assertEqual(result.stderr, "")

    def test_lines_survive_sigkill(self):
        self.preloaded(program("transfer", end="kill"), "* * * recv log to=calls.log", status=-9)
        self.assertEqual(len(self.parse((self.folder / "calls.log").read_text())), 10)
