"""The base class of the tests of lfi sweep."""

import json
import os
import shlex
from pathlib import Path

from . import PROGRAM_SOURCES, Case, machine

RULE = "* * * fi_send,fi_inject fail-inject"
# A sweep must see crashes without help from the tests' environment.
PLAIN = {"IPATH_NO_BACKTRACE": None}
FIXTURE = [machine.BUILD / "tests/integration/programs/libfixture.a", "-lfabric"]


class SweepCase(Case):
    starter = []

    def sweep(self, command, *flags, rule=RULE, env=None, **options):
        return self.bare([*self.starter, machine.COMMAND, "sweep", "-e", rule, *flags, "--",
                          *command], {**PLAIN, **(env or {})}, **options)

    def finding(self, command, *flags, **options):
        """Of the first call."""
        result = self.sweep(command, "--max", 1, "--format", "json", *flags, **options)
        (finding,) = json.loads(result.stdout)["findings"]
        return finding

    def build(self, name, *flags):
        self.bare(["gcc", "-g", "-D_GNU_SOURCE", *flags, "-o", name,
                   PROGRAM_SOURCES / "fragile.c", *FIXTURE])

    def use_old_kernel(self, *flags):
        self.bare(["gcc", *flags, "-o", "old_kernel", PROGRAM_SOURCES / "old_kernel.c"])
        self.starter = [self.folder / "old_kernel"]

    def survivors(self):
        """The processes that were started in this test's folder."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            try:
                if os.readlink(process / "cwd") == str(self.folder):
                    found.append((process / "comm").read_text().strip())
            except OSError:
                pass
        return found


def fragile(name, *steps):
    """A program of SweepCase.build()."""
    return [f"./{name}", "provider=tcp;ofi_rxm", *steps]


def script(text, *commands):
    """Each {} of the text stands for a command."""
    return ["sh", "-c", text.format(*map(shlex.join, commands))]
