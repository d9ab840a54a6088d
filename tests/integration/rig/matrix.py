"""The transparency matrix: what passes on a bed without lfi passes under rules that do no harm."""

import collections
import dataclasses
import re

from . import guest, machine
from .case import Case, lengthy
from .ledger import totals
from .mpi import intel_mpi, mpich, open_mpi
from .puppet import MSG, TAGGED

REMOTE_CQ_DATA = 1 << 17
HOOKS = machine.BUILD / "tests/integration/consumers/libevery_hook1.so"
# The ops column of a rule, and the calls of programs/scenes.c that it selects.
EVERY = "data,cq,cntr", "."
SENDS = "send", "send|inject"
SIGNALLED = "send,fi_recv,fi_trecv", "send|recv$"
POSTS = "send,fi_recv,fi_trecv", "send|inject|recv$"


@dataclasses.dataclass
class Rule:
    group: str  # slow beds run the rules of a group together
    selection: tuple
    action: str
    counts: bool = False
    library: str = None


COMPLETION_RULES = [(SENDS, "drop"), (SENDS, "drop completes=no"),
                    (POSTS, "fail-inject via=completion"),
                    (SIGNALLED, "delay via=completion time=1ms")]
# A new action joins the matrix with a line here.
RULES = [
    Rule("count", ("*", None), "count", counts=True),
    Rule("harmless", EVERY, "count by=peer,site", counts=True),
    Rule("harmless", EVERY, "log to=log.%p"),
    Rule("harmless", EVERY, "record", counts=True),
    Rule("harmless", EVERY, "track", counts=True),
    Rule("harmless", ("*", None), "profile", counts=True),
    Rule("harmless", ("*", None), "validate", counts=True),
    Rule("harmless", EVERY, "hook", library=HOOKS),
    Rule("harmless", POSTS, "delay via=call time=20us"),
    Rule("harmless", SENDS, "link latency=0"),
    Rule("disarmed", SENDS, "link down=yes armed=no"),
    Rule("unfired", SENDS, "corrupt,kill,link latency=1ms when=1000000"),
    Rule("unfired", ("*", None), "validate demand=yes", counts=True),
    *(Rule("disarmed", ops, f"{action} armed=no") for ops, action in COMPLETION_RULES),
    *(Rule("unfired", ops, f"{action} when=1000000") for ops, action in COMPLETION_RULES),
    Rule("late", SIGNALLED, "delay via=completion time=2ms"),
    Rule("late", SENDS, "link latency=1ms jitter=500us rate=1Gbit"),
]
# What validate rightly finds in programs/scenes.c, by provider and by how the action starts. It
# sends CQ data, which psm3 and verbs grant only on request. On lnx it registers nothing, though it
# offers FI_MR_LOCAL.
TRUE_FINDINGS = [("psm3", "validate", "missing-cap"), ("verbs", "validate", "missing-cap"),
                 ("lnx", "validate demand=yes", "missing-desc")]
LATENCY_NS = 5_000_000
# What each rank of programs/mpi_any_source.c sends.
MESSAGES, MESSAGE_SIZE = 10, 1000


def with_plain_sends(scenes):
    """A link completes small sends itself, without the extra flags that sockets gives them."""
    def plain(entry):
        flags = entry["flags"] & ~REMOTE_CQ_DATA & ~(MSG if entry["flags"] & TAGGED else 0)
        return {**entry, "flags": flags} if "send" in entry["call"] else entry

    return [{**scene, "completions": list(map(plain, scene["completions"]))} for scene in scenes]


class BedCase(Case):
    """Commands run on self.bed."""

    bed = None

    def on_bed(self, command, env=None):
        variables = {**self.bed.variables, **(env or {})}
        if self.bed.in_guest:
            result = guest.run(command, self.variables_with(variables), self.folder)
            self.assertEqual(result.status, 0, result)
            return result
        return self.bare(command, variables)

    def under(self, command, *rules, libraries=()):
        self.new_output()
        variables = {**self.preload_variables(*rules), "LFI_RING": "256k"}
        variables["LD_PRELOAD"] += "".join(f" {library}" for library in libraries)
        return self.on_bed(command, variables)

    def mpi_job(self):
        if self.bed.mpi == "open":
            return open_mpi(machine.program("mpi_any_source"), provider=self.bed.provider)
        # Intel's runtime has no mpi.h, but the ABI of MPICH.
        folder = machine.IMPI if self.bed.mpi == "intel" else machine.MPICH
        rank = self.folder / "mpi_any_source"
        self.bare(["gcc", machine.PROGRAM_SOURCES / "mpi_any_source.c", "-o", rank,
                   f"-I{machine.MPICH}/include", folder / "lib/libmpi.so.12"])
        return intel_mpi([rank]) if self.bed.mpi == "intel" else mpich([rank], self.bed.provider)

    def check_ranks(self, result):
        self.assertCountEqual(re.findall(r"rank (\d): (\d+) intact", result.stdout),
                              [("0", str(MESSAGES)), ("1", str(MESSAGES))], result)


class Matrix(BedCase):
    def rule_sets(self):
        """Each rule alone, or in the guest each group."""
        sets = {}
        for rule in RULES:
            sets.setdefault(rule.group if self.bed.in_guest else rule.action, []).append(rule)
        return sets.items()

    def under_set(self, command, rules, *more):
        lines = [f"* * * {rule.selection[0]} {rule.action} name=rule{number}"
                 for number, rule in enumerate(rules)]
        return self.under(command, *lines, *more,
                          libraries=[rule.library for rule in rules if rule.library])

    def check_hooks(self, calls):
        events = (self.folder / "events").read_text()
        seen = collections.Counter(re.findall(r'"op": "(\w+)"', events))
        self.assertTrue(seen)
        for op, tally in (calls or {}).items():
            self.assertEqual(seen[op], tally["ok"] + tally["again"] + tally["errors"], op)

    def check_rules(self, report, rules, calls=None):
        """`calls` is the program's own tally, if it keeps one."""
        for number, rule in enumerate(rules):
            matched, fired = report.rule(f"rule{number}")
            pattern = rule.selection[1]
            if rule.library == HOOKS:
                self.check_hooks(calls)
            elif rule.group == "disarmed":
                self.assertEqual(matched, 0, rule)
            elif calls and pattern:
                self.assertEqual(matched, sum(tally["ok"] + tally["errors"] for op, tally in
                                              calls.items() if re.search(pattern, op)), rule)
            else:
                self.assertGreater(matched, 0, rule)
            self.assertEqual(fired, 0 if "when=" in rule.action else matched, rule)

    def check_findings(self, report, rules):
        expected = {check for provider, action, check in TRUE_FINDINGS for rule in rules
                    if provider == self.bed.provider and rule.action.startswith(action)}
        self.assertEqual({finding["check"] for finding in report["findings"]}, expected,
                         report["findings"])

    def check_scenes(self):
        command = self.bed.program("scenes", scenes=self.bed.scenes)
        *expected, _ = self.on_bed(command).records
        self.assertEqual([record["scene"] for record in expected], self.bed.scenes)
        for name, rules in self.rule_sets():
            with self.subTest(name):
                *scenes, ledger = self.under_set(command, rules).records
                if any(rule.group == "late" and "link" in rule.action for rule in rules):
                    self.assertEqual(with_plain_sends(scenes), with_plain_sends(expected))
                else:
                    self.assertEqual(scenes, expected)
                report, calls = self.report(), ledger["calls"]
                self.check_rules(report, rules, calls)
                self.check_findings(report, rules)
                if any(rule.counts for rule in rules):
                    self.assertEqual({op: tally for op, tally in totals(report).items()
                                      if op in calls or re.search("_cq_s?read", op)}, calls)

    def check_crossings(self):
        """A link and `corrupt` reach each kind of transmit that the bed has."""
        command = self.bed.program("crossings", caps=self.bed.transmits, skip=self.bed.lacks,
                                   counters=int("counters" in self.bed.scenes))
        records = self.under(command, f"* * * data link latency={LATENCY_NS}ns",
                             "* * * data corrupt size=33..", "* * * atomic corrupt").records
        self.assertGreaterEqual(len(records), 5)
        for record in records:
            call, is_large = record["call"], record["size"] > 32
            with self.subTest(call, size=record["size"]):
                self.assertEqual(record["wrong_bits"],
                                 int("atomic" in call or (is_large and "read" not in call)))
                self.assertGreaterEqual(record["arrived"], LATENCY_NS)
                is_eager = "inject" in call or ("send" in call and record["size"] <= 16384)
                ways = 2 if re.search("read|fetch", call) else 0 if is_eager else 1
                self.assertGreaterEqual(record["completed"], ways * LATENCY_NS)
                if "counters" in self.bed.scenes:
                    self.assertGreaterEqual(record["counted"], ways * LATENCY_NS)

    def check_mpi(self):
        command = self.mpi_job()
        self.check_ranks(self.on_bed(command))
        for name, rules in self.rule_sets():
            with self.subTest(name):
                self.check_ranks(self.under_set(
                    command, rules, f"* * * send count size={MESSAGE_SIZE} name=messages"))
                reports = self.reports()
                self.assertEqual([report["rank"] for report in reports], [0, 1])
                for report in reports:
                    self.assertEqual(report.rule("messages"), (MESSAGES, MESSAGES))
                    self.assertEqual({row["provider"] for row in report["ops"] if row["sizes"]},
                                     {self.bed.provider})
                    self.check_rules(report, rules)
                    self.assertEqual(report["findings"], [])


def matrix(module, beds):
    """A test class for each bed, by name."""
    classes = {}
    for name, bed in beds.items():
        tests = {"test_scenes": lambda self: self.check_scenes(),
                 "test_crossings": lambda self: self.check_crossings()}
        if bed.mpi:
            tests["test_mpi"] = lambda self: self.check_mpi()
        if bed.in_guest:
            tests = {name: lengthy(test) for name, test in tests.items()}
        classes[name] = type(name, (Matrix,), {"__module__": module, "bed": bed, **tests})
    return classes
