"""lfi run arranges what a program needs, and says so when nothing would reach it."""

import json
import os
import struct

from loading import HOOK_FOLDER, static
from mock import mock_variables
from rig import Case, machine, open_mpi, program
from rig.hosts import Hosts

COUNT = "* * * fi_tsend count"
STATIC = static(provider="tcp;ofi_rxm", count=4)
STRANGER = "int getuid(void) { return 12345; } int getgid(void) { return 12345; }"
# Revision 2 of the attribute, which permits CAP_NET_BIND_SERVICE.
CAPABILITY = struct.pack("<5I", 0x02000000, 1 << 10, 0, 0, 0)


class Reach(Case):
    def script(self, name, text):
        path = self.write(name, text)
        path.chmod(0o755)
        return path

    def compiled(self, name, source, *flags):
        self.bare(["gcc", self.write("main.c", source), "-o", name, *flags],
                  env={"LD_PRELOAD": None})
        return self.folder / name

    def assert_sends(self, result):
        self.assertEqual(self.report().op("fi_tsend", provider="tcp;ofi_rxm")["ok"], 4)
        self.assertNotIn("warning", result.stderr)


class Arranged(Reach):
    def environment(self, **env):
        printed = self.lfi_run(["env"], COUNT, env=env).stdout
        return dict(line.split("=", 1) for line in printed.splitlines())

    def test_libfabric_linked_in(self):
        self.assert_sends(self.lfi_run(STATIC, COUNT))

    def test_a_program_on_path_beside_a_hook_and_a_provider_path_of_the_user(self):
        env = {"PATH": STATIC[0].parent, "FI_HOOK": "noop", "FI_PROVIDER_PATH": self.folder}
        self.assert_sends(self.lfi_run([STATIC[0].name, *STATIC[1:]], COUNT, env=env))

    def test_behind_a_launcher_fi_hook_is_enough(self):
        self.assert_sends(self.lfi_run(["timeout", 60, *STATIC], COUNT, env={"FI_HOOK": "lfi"}))

    def test_the_variables_of_the_user_are_kept(self):
        self.assertFalse({"FI_HOOK", "FI_PROVIDER_PATH"} & set(self.environment()))
        self.assertNotIn("FI_PROVIDER_PATH", self.environment(FI_HOOK="lfi"))
        single = f"+{HOOK_FOLDER}/liblfi-fi.so"
        for given, added in [("/mine", f"{single}:{HOOK_FOLDER}"), ("+/a-fi.so", single)]:
            variables = self.environment(FI_HOOK="noop;lfi", FI_PROVIDER_PATH=given)
            self.assertEqual((variables["FI_HOOK"], variables["FI_PROVIDER_PATH"]),
                             ("noop;lfi", f"{given}:{added}"))

    def test_the_hook_loses_no_provider_of_the_default_search(self):
        (mock,) = mock_variables()["FI_PROVIDER_PATH"].glob("*-fi.so")
        (self.folder / "libusnic-fi.so").symlink_to(mock)
        search = ":".join(map(str, filter(None, [self.folder, machine.FABRIC])))
        result = self.lfi_run(program("transfer", provider="sockets"), COUNT, env={
            "FI_HOOK": "lfi", "LD_LIBRARY_PATH": search, "FI_LOG_LEVEL": "info"})
        for name in ["mock", "ofi_hook_lfi", "ofi_hook_noop"]:
            self.assertIn(f"registering provider: {name} ", result.stderr)

    def test_open_mpi_ranks_on_another_host(self):
        hosts = Hosts(self)
        for command, env in [(STATIC, {}), (["timeout", 60, *STATIC], {"FI_HOOK": "lfi"})]:
            with self.subTest(env=env):
                self.new_output()
                job = open_mpi(["--host", "one,two", "--mca", "plm_rsh_agent", hosts.agent,
                                *command])
                self.bare([*hosts.enter("one"), *self.run_command(job, COUNT)],
                          {**hosts.variables, **env})
                self.assertEqual([(report["host"], report.op("fi_tsend")["ok"])
                                  for report in self.reports()], [("one", 4), ("two", 4)])

    def test_a_sweep_has_the_hook_too(self):
        result = self.lfi("sweep", "-e", "* * * fi_tsend fail-inject", "--format", "json", "--",
                          *static(provider="sockets", count=2))
        self.assertEqual(json.loads(result.stdout)["runs"]["survived"], 2)


class Unreachable(Reach):
    def warning(self, command, prefix=()):
        words = [*prefix, *self.run_command([command], COUNT, flags=["-q"])]
        lines = self.bare(words, status=None).stderr.splitlines()
        return "\n".join(line for line in lines if "cannot reach" in line)

    def changed_true(self, name, offset=0, replacement=b"", length=None):
        with open("/bin/true", "rb") as original:
            content = bytearray(original.read()[:length])
        content[offset:offset + len(replacement)] = replacement
        path = self.script(name, "")
        path.write_bytes(content)
        return path

    def test_fully_static_also_as_an_interpreter(self):
        for flag in ["-static", "-static-pie"]:
            path = self.compiled("alone", "int main(void) { return 0; }", flag)
            for command in [path, self.script("direct", f"#! {path} -x\n"),
                            self.script("through_env", f"#!/usr/bin/env -S A=1 {path}\n")]:
                self.assertIn(f"{path} is linked fully statically", self.warning(command))
        result = self.lfi("sweep", "-e", "* * * send fail-inject", "--", path, status=125)
        self.assertEqual(result.stderr.count("cannot reach"), 1)

    def test_another_word_size_or_architecture(self):
        self.assertIn("not a 64-bit program", self.warning(self.changed_true("small", 4, b"\1")))
        self.assertIn("another architecture",
                      self.warning(self.changed_true("none", 18, struct.pack("<H", 0))))

    def test_file_capabilities(self):
        path = self.changed_true("capable")
        os.setxattr(path, "security.capability", CAPABILITY)
        self.assertIn("file capabilities", self.warning(path, ["unshare", "--map-user=1"]))

    def test_set_uid_and_set_gid(self):
        """The tests may have one user only, so a mock makes lfi take itself for another."""
        mock = self.compiled("stranger.so", STRANGER, "-shared", "-fPIC")
        path = self.changed_true("privileged")
        for mode, cause in [(0o4755, "is set-uid"), (0o2755, "is set-gid")]:
            path.chmod(mode)
            self.assertIn(cause, self.warning(path, ["env", f"LD_PRELOAD={mock}"]))

    def test_ordinary_and_damaged_files_get_no_such_warning(self):
        own_set_uid = self.changed_true("own")
        own_set_uid.chmod(0o4755)
        for command in ["true", "missing", self.folder, own_set_uid,
                        self.script("loop", f"#!{self.folder}/loop\n"), self.script("empty", ""),
                        self.changed_true("cut", length=100),
                        self.changed_true("far", 32, b"\xff" * 8)]:
            self.assertEqual(self.warning(command), "", command)
