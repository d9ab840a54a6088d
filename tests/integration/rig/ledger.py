"""Checks for programs that keep a ledger of their own calls."""

from .case import Case

COUNT = "* * * * count"
DELAY_NS = 2_000_000
INFALLIBLE = {"fi_cntr_read", "fi_cntr_readerr"}


def totals(report):
    """The report's counts in the ledger's shape, summed over providers and endpoint types."""
    sums = {}
    for row in report["ops"]:
        tally = sums.setdefault(row["op"], {"ok": 0, "again": 0, "errors": 0, "bytes": 0})
        for outcome in tally:
            tally[outcome] += row[outcome]
    return sums


class LedgerCase(Case):
    def counted(self, command, *rules, **options):
        """Runs the command, and checks that lfi saw its calls and no others."""
        self.new_output()
        seen = self.preloaded(command, COUNT, *rules, **options).seen
        self.assertEqual(totals(self.report()), seen["calls"])
        return seen

    def check_every_action(self, command, arguments):
        """Counts, logs, delays and fails each op. `arguments` has a pattern for some ops' lines."""
        ops = set(self.counted(command)["calls"])
        self.assertLessEqual(set(arguments), ops)

        log = self.folder / f"log-{self.outputs}"
        seen = self.counted(command, f"* * * * log to={log}", f"* * * * delay time={DELAY_NS}ns")
        text = log.read_text()
        for op in ops:
            self.assertRegex(text, rf" {op}\(.*{arguments.get(op, '')}")
            self.assertGreaterEqual(seen["details"][op]["shortest_ns"], DELAY_NS, op)

        fallible = ops - INFALLIBLE
        seen = self.counted(command, *(f"* * * {op} fail-inject error=ECRC when=1"
                                       for op in fallible))
        injected = [row["op"] for row in self.report()["ops"] for _ in range(row["injected"])]
        self.assertCountEqual(injected, fallible)
        for op in fallible:
            self.assertGreaterEqual(seen["calls"][op]["errors"], 1, op)
