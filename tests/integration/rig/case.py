"""The base class of integration tests."""

import functools
import json
import tempfile
import time
import unittest
from pathlib import Path

from . import machine
from .process import TIMEOUT, Process

OUTCOMES = ["ok", "again", "errors", "bytes"]

needs_mpich = unittest.skipUnless(
    machine.MPICH, "needs conda-forge's MPICH in LFI_TEST_MPICH; `scripts/test --all` sets it up")


def lengthy(test):
    """Marks a test to be started first, so that the run does not end by waiting for it alone."""
    test.lengthy = True
    return test


def is_lengthy(case):
    return hasattr(getattr(case, case._testMethodName), "lengthy")


def each_provider(test):
    """Runs test(self, provider) on every provider, each time with an empty output folder."""
    @functools.wraps(test)
    def run(self):
        for provider in machine.providers():
            with self.subTest(provider=provider):
                self.new_output()
                test(self, provider)
    return run


class Report:
    """One process of `lfi report --format json`. Index it for the raw members."""

    def __init__(self, members):
        self.members = members

    def __getitem__(self, key):
        return self.members[key]

    def __repr__(self):
        return json.dumps(self.members)

    def rows(self, **wanted):
        return [row for row in self["ops"] if wanted.items() <= row.items()]

    def op(self, name, **wanted):
        rows = self.rows(op=name, **wanted)
        if len(rows) != 1:
            raise AssertionError(f"{len(rows)} rows for {name} {wanted} in {self}")
        return rows[0]

    def calls(self, **wanted):
        """The counts, in the shape in which test programs print their own."""
        return {row["op"]: {key: self.op(row["op"], **wanted)[key] for key in OUTCOMES}
                for row in self.rows(**wanted)}

    def rule(self, name):
        """(matched, fired)"""
        (rule,) = [rule for rule in self["rules"] if rule["name"] == name]
        return rule["matched"], rule["fired"]


class Case(unittest.TestCase):
    """Commands run in self.folder, which is also their HOME and TMPDIR. Results go to self.output.

    Helpers that run a command return its Result, and take `env` (extra variables; None removes
    one), `status` (the expected one; None for any) and `timeout`.
    """

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="lfi-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.outputs = 0
        self.new_output()

    def new_output(self):
        self.outputs += 1
        self.output = self.folder / f"results-{self.outputs}"

    def write(self, name, text):
        path = self.folder / name
        path.write_text(text)
        return path

    def renamed(self, name, command):
        """The same command, under another program name."""
        link = self.folder / "bin" / name
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(command[0])
        return [link, *command[1:]]

    def variables_with(self, env):
        variables = {**machine.environment(), "HOME": self.folder, "TMPDIR": self.folder,
                     **(env or {})}
        return {name: str(value) for name, value in variables.items() if value is not None}

    def start(self, command, env=None):
        """Starts a command in the background. It ends with the test at the latest."""
        process = Process(command, self.variables_with(env), self.folder)
        self.addCleanup(process.stop)
        return process

    def bare(self, command, env=None, status=0, timeout=TIMEOUT):
        return self.start(command, env).finish(status, timeout)

    def preload_variables(self, *rules, config=None):
        return {"LD_PRELOAD": " ".join([*machine.RUNTIME, str(machine.LIBRARY)]),
                "LFI_RULES": "\n".join(rules) or None, "LFI_CONFIG": config,
                "LFI_OUTPUT": self.output}

    def preloaded(self, command, *rules, config=None, env=None, **options):
        variables = {**self.preload_variables(*rules, config=config), **(env or {})}
        return self.bare(command, variables, **options)

    def lfi(self, *arguments, **options):
        return self.bare([machine.COMMAND, *arguments], **options)

    def run_command(self, command, *rules, config=None, flags=()):
        """The command line of `lfi run`."""
        words = [machine.COMMAND, "run", "-o", self.output, *flags]
        words += ["-c", config] if config else []
        words += [word for rule in rules for word in ("-e", rule)]
        return [*words, "--", *command]

    def lfi_run(self, command, *rules, config=None, flags=(), **options):
        return self.bare(self.run_command(command, *rules, config=config, flags=flags), **options)

    def result_files(self):
        return sorted(self.output.glob("*.lfi"))

    def reports(self):
        """Every process in self.output."""
        document = json.loads(self.lfi("report", "--format", "json", self.output).stdout)
        self.assertEqual(document["format"], 1)
        return [Report(members) for members in document["processes"]]

    def report(self):
        """The only process in self.output."""
        reports = self.reports()
        self.assertEqual(len(reports), 1, reports)
        return reports[0]

    def wait_until(self, condition, what, timeout=TIMEOUT):
        """Returns what the condition then gave."""
        deadline = time.monotonic() + timeout
        while not (value := condition()):
            self.assertLess(time.monotonic(), deadline, f"gave up waiting for {what}")
            time.sleep(0.02)
        return value
