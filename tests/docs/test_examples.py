"""The examples in the README, the guide and the topic pages run, and print what they show."""

import shlex
import time
import unittest

from pages import Block, Step, blocks, has_shape
from rig import COMMAND, LIBRARY, SOURCE, Case, machine, program
from rig.hosts import Hosts
from rig.process import Process

# Commands that would build, test or install the whole project, and the suite that covers each.
COVERED = {"scripts/demo": "demo", "scripts/test": "integration",
           "sudo meson install -C build": "api"}
# The programs that the pages name.
PROGRAMS = {
    "app": program("mpi_traffic"),
    "stuck-app": [*program("mpi_traffic"), "stuck"],
    "solver": program("mpi_straggler"),
    "stencil": program("mpi_steps"),
    "chatty": program("mpi_exchange"),
    "sloppy": program("sloppy", provider="tcp;ofi_rxm"),
    "client": program("careless"),
    "storaged": program("transfer", provider="tcp;ofi_rxm", count=100, size=4096),
}
PATH = f"{COMMAND.parent}:{machine.environment()['PATH']}"
VARIABLES = {
    "LD_LIBRARY_PATH": str(LIBRARY.parent),
    "LANG": "C.UTF-8",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
}
PATIENCE = 20
# Their console blocks run in the environment that the guide's first block sets.
TOPICS = ["docs/faults.md", "docs/link.md", "docs/many-hosts.md"]


class Examples(Case):
    def setUp(self) -> None:
        super().setUp()
        self.variables = dict(VARIABLES)
        self.shell = ["bash", "-o", "pipefail", "-c"]
        for name, command in PROGRAMS.items():
            self.supply(name, [str(word) for word in command])

    def start(self, command: list[str], env: dict[str, str] | None = None) -> Process:
        """Every process finds lfi, also the one that stands in for sshd on the second host."""
        process: Process = super().start(command, {"PATH": PATH, **(env or {})})
        return process

    def supply(self, name: str, command: list[str]) -> None:
        script = f"#!/bin/bash\nexec -a {name} {shlex.join(command)} \"$@\"\n"
        self.write(name, script).chmod(0o755)

    def move_to_two_hosts(self) -> None:
        hosts = Hosts(self)
        self.write("nodes", "one slots=1\ntwo slots=1\n")
        self.variables.update(hosts.variables, OMPI_MCA_plm_rsh_agent=hosts.agent)
        self.shell = [*hosts.enter("one"), *self.shell]

    def launch(self, command: str) -> Process:
        return self.start([*self.shell, f"exec 2>&1; {command}"], self.variables)

    def check_step(self, step: Step, patience: float) -> None:
        deadline = time.monotonic() + patience
        while True:
            result = self.launch(step.command).finish(status=None)
            if result.status == step.status and has_shape(result.stdout, step.output):
                return
            if time.monotonic() >= deadline:
                self.fail(f"$ {step.command}\nThe page shows status {step.status} and:\n"
                          f"{step.output}\nIt gave status {result.status} and:\n{result.stdout}")
            time.sleep(0.2)

    def run_block(self, block: Block) -> None:
        """Beside a job in the background, a command is repeated until the job has got that far."""
        jobs: list[Process] = []
        try:
            for step in block.steps():
                if step.command.startswith("export "):
                    words = shlex.split(step.command.replace("\\\n", ""))[1:]
                    self.variables.update(word.partition("=")[::2] for word in words)
                elif step.command.endswith(" &"):
                    jobs.append(self.launch("exec " + step.command.removesuffix(" &")))
                else:
                    self.check_step(step, PATIENCE if jobs else 0)
        finally:
            for job in jobs:
                job.stop()

    def check_covered(self, block: Block) -> None:
        for line in block.text.splitlines():
            command = line.partition("#")[0].strip()
            self.assertIn(command, COVERED, "not in a console block, and no suite covers it")
            self.assertTrue((SOURCE / "scripts/suites" / COVERED[command]).exists())

    def check_page(self, name: str, only_console: bool = False) -> None:
        found = blocks((SOURCE / name).read_text())
        self.assertIn("console", [block.language for block in found])
        for block in found:
            with self.subTest(f"{name}:{block.line}"):
                if "--hostfile" in block.text and not (self.folder / "nodes").exists():
                    self.move_to_two_hosts()
                if block.language == "console":
                    self.run_block(block)
                elif not only_console:
                    self.check_covered(block)

    def test_readme(self) -> None:
        self.check_page("README.md")

    def test_guide(self) -> None:
        self.check_page("docs/guide.md")

    def test_topics(self) -> None:
        self.run_block(blocks((SOURCE / "docs/guide.md").read_text())[0])
        for name in TOPICS:
            self.check_page(name, only_console=True)


class Shapes(unittest.TestCase):
    def test_figures_paths_and_the_host_may_differ(self) -> None:
        self.assertTrue(has_shape("a  1,024 2.5 KiB █ vm /x/y\n", "a 7 8 B ██ node1 /tmp/z\n"))

    def test_words_columns_and_lines_may_not(self) -> None:
        for real in ["b 1 2\n", "a 1\n", "a 1 2 3\n", "a 1 x\n", "a 1 2\nb\n", ""]:
            self.assertFalse(has_shape(real, "a 1 2\n"), real)
        self.assertFalse(has_shape("a\n", ""))

    def test_a_gap_skips_lines_and_keeps_the_order(self) -> None:
        self.assertTrue(has_shape("a\nb\nc\nd\n", "a\n...\nd\n"))
        self.assertFalse(has_shape("d\na\n", "...\na\n...\nd\n"))

    def test_a_block_of_any_kind_is_found(self) -> None:
        found = blocks("a\n\n    one\n\n```\ntwo\n```\n"
                       "```console\n$ a \\\n b\nc\n$ echo $?\n3\n```\n")
        self.assertEqual([block.language for block in found], ["", "", "console"])
        self.assertEqual(found[2].steps(), [Step("a \\\n b", "c\n", 3)])
