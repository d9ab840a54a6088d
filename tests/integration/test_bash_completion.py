"""The bash completion, driven by typing into a real shell."""

import os
import pty
import re
import select
import subprocess

from rig import COMMAND, SOURCE, Case, machine

# Ctrl-T prints the line as it stands, and clears it.
STARTUP = r"""
PS1=
source %s/etc/bash-completion/lfi
bind 'set enable-bracketed-paste off'
bind -x '"\C-t": printf "<<%%s>>\n" "$READLINE_LINE"; READLINE_LINE='
echo "<<ready>>"
""" % SOURCE
INSERT_ALL = "\x1b*"


class Alone(Case):
    first = ""

    def setUp(self):
        super().setUp()
        (self.folder / "some-folder").mkdir()
        self.write("some file.conf", "")
        self.terminal, other_end = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        variables = {**machine.environment(), "HOME": str(self.folder), "TERM": "dumb"}
        variables["PATH"] = f"{COMMAND.parent}:{variables['PATH']}"
        shell = subprocess.Popen(
            ["bash", "--rcfile", self.write("startup", self.first + STARTUP), "-i"], env=variables,
            cwd=self.folder, stdin=other_end, stdout=other_end, stderr=other_end,
            start_new_session=True)
        os.close(other_end)
        self.addCleanup(shell.wait)
        self.addCleanup(shell.kill)
        self.assertEqual(self.printed_line(), "ready")

    def printed_line(self):
        text = b""
        while not (match := re.search(rb"<<(.*)>>\r\n", text)):
            self.assertTrue(select.select([self.terminal], [], [], 60)[0], text)
            text += os.read(self.terminal, 65536)
        return match[1].decode()

    def typed(self, keys):
        os.write(self.terminal, f"{keys}\x14".encode())
        return self.printed_line()

    def offered(self, line):
        """Every completion of the line's last word."""
        return set(self.typed(line + INSERT_ALL).split()[line.count(" "):])

    def commands(self):
        names = re.findall(r"^  (\w+)  ", self.lfi("help").stdout, re.M)
        self.assertIn("run", names)
        return names

    def test_every_command_in_the_help_is_offered(self):
        self.assertEqual(self.offered("lfi "), {*self.commands(), "help"})
        self.assertEqual(self.offered("lfi help "), set(self.commands()))
        self.assertEqual(self.offered("lfi --"), {"--help", "--version"})

    def test_every_option_in_the_help_is_offered(self):
        for command in self.commands():
            with self.subTest(command=command):
                rows = re.findall(r"^  (?:(-\w), )?(--[\w-]+)( [A-Z])?",
                                  self.lfi("help", command).stdout, re.M)
                options = {name for row in rows for name in row[:2] if name}
                self.assertEqual(self.offered(f"lfi {command} -"), options | {"-h", "--help"})
                for *names, value in rows:
                    for name in filter(None, names):
                        after = self.offered(f"lfi {command} {name} --he")
                        self.assertEqual(after, {"--he" if value else "--help"}, name)

    def test_every_check_is_offered(self):
        checks = re.findall(r'"(.*)"', (SOURCE / "src/actions/validate/checks.def").read_text())
        self.assertIn("threading", checks)
        start = "lfi run -e '* * * * validate checks=threading,"
        for check in checks:
            self.assertEqual(self.typed(f"{start}{check[:-1]}\t"), f"{start}{check}' ")

    def test_every_format_in_the_help_is_offered(self):
        formats = {command: match[1].split("|") for command in self.commands()
                   if (match := re.search(r"--format ([a-z|]+)", self.lfi("help", command).stdout))}
        self.assertIn("prometheus", formats["report"])
        for command, names in formats.items():
            for option in ["-f", "--format"]:
                self.assertEqual(self.offered(f"lfi {command} {option} "), set(names), command)

    def test_tab_completes_the_word(self):
        for start, rest in [
            ("lfi exp", "lain "),
            ("lfi report --format=pr", "ometheus "),
            ("lfi report --format=json --al", "l "),
            ("lfi explain app --endpoint dg", "ram "),
            ("lfi run -o some", "-folder/"),
            ("lfi run -c some\\ ", "file.conf "),
            ("lfi check some\\ ", "file.conf "),
            ("lfi dif", "f "),
            ("lfi diff -f ht", "ml "),
            ("lfi diff some-", "folder/"),
            ("lfi diff -f html good some\\ ", "file.conf "),
            ("lfi diff good bad some-", ""),
            ("lfi why some-", "folder/"),
            ("lfi top some", "-folder/"),
            ("lfi arm some", ""),
            ("lfi arm slow some", "-folder/"),
            ("lfi set wan lat", "ency="),
            ("lfi set wan rate=0 down=y", "es "),
            ("lfi set wan down=no some", "-folder/"),
            ("lfi run -e '* * * fi_tinjectd", "ata' "),
            ("lfi run -e \"* tcp;ofi_rxm * mr,tagged.se", "nd\" "),
            ("lfi run -e '* * * * count,vali", "date' "),
            ("lfi run -e '* * * * validate dem", "and='"),
            ("lfi run -e '* * * * validate demand=y", "es' "),
            ("lfi run -e '* * * * count dem", ""),
            ("lfi run -e '* * fi_tinjectd", ""),
            ("lfi run -e '* * * send fail when=1' -- fi_pingp", "ong "),
            ("lfi sweep --max 3 -- fi_pingp", "ong "),
            ("lfi vary -e '* * * * link' lat", "ency="),
            ("lfi vary -e '* * * * link' latency=0,1ms -r 2 -- fi_pingp", "ong "),
            ("lfi run -q fi_pingp", "ong "),
            ("lfi run -- cat some-f", "older/"),
            ("lfi run -- true --qui", ""),
        ]:
            with self.subTest(start):
                self.assertEqual(self.typed(start + "\t"), start + rest)


class WithThePackage(Alone):
    first = "source /usr/share/bash-completion/bash_completion; complete -W 'its-own' app"

    def test_the_program_after_the_dashes_gets_its_own_completion(self):
        self.assertEqual(self.typed("lfi run -q -- app it\t"), "lfi run -q -- app its-own ")
