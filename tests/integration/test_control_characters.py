"""Nothing that lfi prints lets a name or a path act on the terminal."""

import shutil

from rig import BUILD, Case, program

# ESC, DEL, CSI as UTF-8 and as a lone byte, and the switch to right-to-left.
NASTY = "é\x1b[2J\x7f\x9b\udc9b\u202e"
ESCAPED = r"\x1b[2J\x7f\xc2\x9b\x9b\xe2\x80\xae"
UTF8 = {"LC_ALL": "C.UTF-8"}


class ControlCharacters(Case):
    def check(self, text, letter="é"):
        self.assertIn(letter + ESCAPED, text)
        self.assertEqual([line for line in text.split("\n") if not line.isprintable()], [])

    def test_the_library_escapes_paths_and_names(self):
        blocked = self.write("a-file", "") / NASTY
        config = self.write(f"{NASTY}.conf", "* * * send count\n")
        for name, rule, env in [
                (NASTY, "* * * typo", {}),
                ("app", f"* * * {NASTY}", {}),
                ("app", f'* * * send log to="{blocked}"', {}),
                ("app", "* * * send count", {"LFI_OUTPUT": blocked}),
                ("app", "", {"LFI_CONFIG": config, "LFI_TRACE": 1}),
                (NASTY, "* * * send count", {"LFI_TRACE": 1})]:
            with self.subTest(name=name, rule=rule, env=env):
                command = self.renamed(name, program("transfer"))
                self.check(self.preloaded(command, rule, env={**UTF8, **env}).stderr)

    def test_letters_are_escaped_too_where_the_locale_lacks_them(self):
        result = self.preloaded(self.renamed(NASTY, program("transfer")), "* * * typo",
                                env={"LC_ALL": "C"})
        self.check(result.stderr, r"\xc3\xa9")

    def test_the_hook_provider_escapes_the_loaders_message(self):
        folder = self.folder / NASTY
        folder.mkdir()
        shutil.copy(BUILD / "src/loader/libfabric/liblfi-fi.so", folder)
        (folder / "liblfi.so").write_text("not a library")
        result = self.bare(program("transfer"), {**UTF8, "FI_HOOK": "lfi",
                                                 "FI_PROVIDER_PATH": folder,
                                                 "LD_LIBRARY_PATH": folder})
        self.check(result.stderr)

    def test_log_lines_escape_arguments(self):
        result = self.preloaded(program("transfer", provider=NASTY), "* * * fi_getinfo log,record",
                                env=UTF8, status=None)
        for text in [result.stderr.split("\n")[0], self.lfi("log", self.output, env=UTF8).stdout]:
            self.check(text, r"\xc3\xa9")

    def test_the_command_escapes_its_arguments(self):
        for arguments in [[NASTY], ["run", "--", NASTY], ["run", f"--{NASTY}"], ["check", NASTY],
                          ["check", "-e", f"* * * {NASTY}"], ["report", NASTY], ["log", NASTY],
                          ["log", "-f", NASTY], ["top", NASTY], ["clean", NASTY], ["ops", NASTY],
                          ["arm", "a", NASTY], ["explain", "-e", "* * * send", NASTY]]:
            with self.subTest(arguments=arguments):
                result = self.lfi(*arguments, env=UTF8, status=None)
                self.check(result.stdout + result.stderr)
