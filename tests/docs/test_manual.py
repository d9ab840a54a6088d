"""Links lead somewhere, and the manual pages render and name all that the code takes."""

import re
import subprocess
import unittest
from pathlib import Path

from pages import BLOCK
from rig import COMMAND, SOURCE

PAGES = [SOURCE / "README.md", *sorted(SOURCE.glob("docs/*.md"))]
MANUAL = SOURCE / "docs/man"
HEADER = "include/lfi/lfi.h"
SOURCE_PATH = re.compile(r"`((?:src|include|tests|scripts|etc)/[a-z_./-]*)`")


def prose(page: Path) -> str:
    return BLOCK.sub("", page.read_text())


def anchors(page: Path) -> list[str]:
    return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)]


def in_code(pattern: str, files: str) -> set[str]:
    return {name for path in SOURCE.glob(files) for name in re.findall(pattern, path.read_text())}


def lfi(*arguments: str) -> str:
    return subprocess.check_output([COMMAND, *arguments], text=True, timeout=60)


def manual(name: str) -> str:
    """The source of a page, without changes of font and other escapes."""
    return re.sub(r"\\f[BIRP]|\\(?=-)", "", (MANUAL / name).read_text())


def entries(name: str) -> str:
    """The terms that a page defines, which a passing mention is not."""
    return "\n".join(re.findall(r"^\.TP\n(.*)", manual(name), re.MULTILINE))


class Links(unittest.TestCase):
    def test_each_link_has_its_file_and_heading(self) -> None:
        for page in PAGES:
            for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
                with self.subTest(page=page.name, link=link):
                    file, _, anchor = link.partition("#")
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors(target))

    def test_each_source_path_exists(self) -> None:
        for page in PAGES:
            for path in SOURCE_PATH.findall(prose(page)):
                with self.subTest(page=page.name, path=path):
                    self.assertTrue((SOURCE / path).exists())

    def test_the_readme_lists_each_page(self) -> None:
        for page in [*PAGES[1:], *MANUAL.iterdir()]:
            self.assertIn(f"]({page.relative_to(SOURCE)}) |", prose(PAGES[0]))


class ManualPages(unittest.TestCase):
    def assert_names(self, text: str, names: set[str], form: str = r"\b{}\b") -> None:
        self.assertTrue(names, "the search of the code found nothing")
        self.assertEqual({name for name in names if not re.search(form.format(name), text)}, set())

    def test_each_renders_without_a_warning(self) -> None:
        for page in MANUAL.iterdir():
            result = subprocess.run(["groff", "-t", "-man", "-Tutf8", "-ww", "-z", page],
                                    capture_output=True, text=True, timeout=60)
            self.assertEqual((result.returncode, result.stderr), (0, ""))

    def test_each_key(self) -> None:
        columns = {"program", "provider", "endpoint", "ops", "action"}
        keys = in_code(r'\{ "(\w+)", parse_', "src/rules/keys.c")
        self.assertLess(columns, keys)
        self.assert_names(manual("intercept.conf.5"), columns, r"\n\.B {}\n")
        self.assert_names(manual("intercept.conf.5"), keys - columns, r"\n\.B.*\b{}=")

    def test_each_setting(self) -> None:
        self.assert_names(entries("intercept.conf.5"),
                          in_code(r'\{ "(\w+)", "LFI_', "src/rules/settings.c"))

    def test_each_action(self) -> None:
        self.assert_names(entries("intercept.conf.5"),
                          in_code(r'\.(?:name|alias) = "([\w-]+)"', "src/actions/*.c"))

    def test_each_variable(self) -> None:
        self.assert_names(entries("lfi.1") + entries("intercept.conf.5"),
                          in_code(r'"(LFI_[A-Z_]+)["=]', "src/**/*.[ch]"))

    def test_each_command(self) -> None:
        self.assert_names(manual("lfi.1"), set(re.findall(r"^  (\w+)  ", lfi("--help"), re.M)),
                          r"\n\.SS .*lfi {}\b")

    def test_each_option_of_a_command(self) -> None:
        self.assert_names(manual("lfi.1"),
                          in_code(r'\{ "([\w-]+)", \w+_argument,', "src/cli/**/*.c"), r"--{}\b")

    def test_each_function_and_lifecycle_hook(self) -> None:
        self.assert_names(entries("lfi_register.3"), in_code(r"\(\*(on_\w+)\)", HEADER))
        self.assert_names(manual("lfi_register.3"), in_code(r"\bint (lfi_\w+)\(", HEADER))
