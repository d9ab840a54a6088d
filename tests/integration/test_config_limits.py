"""Configs that are too much, or no files at all, cost a process little memory and time."""

import os

from rig import COMMAND, Case, program

MIB = 1 << 20
# Passing the CPU limit is a signal, and passing the other is "out of memory".
CAPPED = ["prlimit", f"--as={64 * MIB}", "--cpu=2"]
LAUGHS = "x-0: &a0 [msg, msg]\n" + "".join(
    f"x-{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 50)}]\n" for level in range(1, 12))
MERGES = "x-0: &a0 {ops: msg}\n" + "".join(
    f"x-{level}: &a{level} {{<<: [{', '.join([f'*a{level - 1}'] * 50)}]}}\n"
    for level in range(1, 7))
TOO_MUCH = {
    "long.conf": ("a" * (MIB - 1), "the limit is 4096"),
    "long.yaml": ("rules: " + "a" * (MIB - 10), "the limit is 4096"),
    "folded.yaml": ("output: >\n" + " abcdefg\n" * 100_000, "longer than the limit"),
    "lines.conf": ("* * * *\n" * (MIB // 8), "more rules than"),
    "sections.conf": ("".join(f"[{n}]\nops=*\n" for n in range(70_000)), "more rules than"),
    "rules.yaml": ("rules:\n" + "- ops: cq\n" * 100_000, "more rules than"),
    "mistakes.conf": ("* * * qqqqqqqqq\n" * 60_000, "errors not shown"),
    "keys.conf": ("[a]\n" + "qq=1\n" * 200_000, "errors not shown"),
    "lists.yaml": ("[\n" * (MIB // 2), "deeper"),
    "maps.yaml": ("{a:\n" * (MIB // 4), "deeper"),
    "blocks.yaml": ("- " * 2000, "deeper"),
    "laughs.yaml": (LAUGHS + "rules: [{ops: *a11}]", "must be one value"),
    "merges.yaml": (MERGES + "rules: [*a6]", "aliases expand"),
    "anchors.yaml": ("x-a:\n" + "".join(f"- &a{n} b\n" for n in range(80_000)), "more anchors"),
}
LONG_LIST = ",".join(f"p{n}" for n in range(40))
JUST_ENOUGH = {
    "wide.conf": (f"{LONG_LIST} * * data,!fi_send log when=3\n" * 4096, 4096),
    "names.conf": ("".join(f"[rule-{n:04}]\nops = *\n" for n in range(4096)), 4096),
    "shadows.conf": ("".join(f"{LONG_LIST},q{n} * * * ignore\n" for n in range(4096)), 4096),
    "items.yaml": ("x-a: [\n" + ("a," * 2000 + "\n") * 260 + "]\nrules: ['* * * *']", 1),
}


class Limits(Case):
    def check(self, path, status):
        return self.bare([*CAPPED, COMMAND, "check", path], status=status)

    def test_past_a_limit_comes_a_refusal_within_the_caps(self):
        for name, (text, cause) in TOO_MUCH.items():
            with self.subTest(name):
                self.assertIn(cause, self.check(self.write(name, text), 1).stderr)

    def test_a_huge_file_is_not_even_read(self):
        path = self.write("huge.conf", "")
        os.truncate(path, 4096 * MIB)
        self.assertIn("limit of 1 MiB", self.check(path, 1).stderr)

    def test_up_to_the_limits_a_config_is_read_within_the_caps(self):
        for name, (text, rules) in JUST_ENOUGH.items():
            with self.subTest(name):
                self.assertIn(f"valid, {rules} rule", self.check(self.write(name, text), 0).stdout)

    def test_a_fifo_a_device_or_a_folder_never_hangs_a_preloaded_process(self):
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        for path, kind in [(fifo, "FIFO"), ("/dev/zero", "device"), (self.folder, "folder")]:
            with self.subTest(kind):
                self.assertEqual(self.preloaded(["true"], config=path, timeout=20).stderr, "")
                result = self.preloaded(program("privileged"), config=path, timeout=20)
                self.assertEqual(result.seen["result"], 0)
                self.assertIn(f"the config is a {kind}, not a regular file", result.stderr)
