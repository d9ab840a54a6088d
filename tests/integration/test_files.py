"""The files and descriptors of lfi, on a machine that it shares with other users and programs."""

import errno
import os
import re
import shutil
import signal
import socket
import stat
import struct
from pathlib import Path

from rig import BUILD, COMMAND, LIBRARY, PROGRAM_SOURCES, Case, program

NOBODY = 65534
COUNT = "* * * send count"
LOG = "* * * fi_getinfo count,log"
TRANSFER = program("transfer", count=3)


def shell(prelude, command):
    return ["sh", "-c", f'{prelude} && exec "$@"', "sh", *command]


class FileCase(Case):
    def give_away(self, path):
        try:
            os.chown(path, NOBODY, NOBODY, follow_symlinks=False)
        except OSError:
            self.skipTest("only root can make a file that belongs to another user")


class Making(FileCase):
    def test_folders_are_0700_and_files_0600_under_umask_0(self):
        rules = [COUNT, "* * * send log to=calls.log"]
        self.preloaded(shell("umask 0", TRANSFER), *rules, env={"LFI_OUTPUT": "deep/er"})
        self.bare(shell("umask 0", [COMMAND, "run", "--", *TRANSFER]))
        self.assertEqual(len(list(self.folder.rglob("*.lfi"))), 2)
        self.assertTrue((self.folder / "calls.log").exists())
        for path in self.folder.rglob("*"):
            if not path.is_symlink():
                self.assertEqual(stat.S_IMODE(path.stat().st_mode),
                                 0o700 if path.is_dir() else 0o600, path)

    def test_a_link_in_the_place_of_the_result_file_is_not_followed(self):
        self.output.mkdir()
        target = self.write("precious", "kept")
        plant = f'ln -s ../precious "$LFI_OUTPUT/transfer.{socket.gethostname()}.$$.lfi"'
        result = self.preloaded(shell(plant, TRANSFER), COUNT)
        self.assertEqual(target.read_text(), "kept")
        (made,) = [path for path in self.result_files() if not path.is_symlink()]
        self.assertTrue(made.name.endswith(f".{result.pid}.1.lfi"), made)

    def test_a_link_in_the_place_of_the_log_is_not_followed(self):
        (self.folder / "calls.log").symlink_to("absent")
        result = self.preloaded(TRANSFER, "* * * send log to=calls.log")
        self.assertRegex(result.stderr, r"^lfi: cannot log to .*/calls.log: it is a symbolic link")
        self.assertFalse((self.folder / "absent").exists())

    def assert_output_is_refused(self, cause):
        result = self.preloaded(TRANSFER, COUNT)
        self.assertEqual(result.stderr.count(cause), 1, result)
        self.assertEqual(result.seen["calls"]["fi_tsend"]["ok"], 3)
        result = self.lfi_run(["touch", "started"], COUNT, status=125)
        self.assertIn(cause, result.stderr)
        self.assertFalse((self.folder / "started").exists())
        self.assertEqual(list(self.output.iterdir()), [])

    def test_another_users_folder_is_refused(self):
        self.output.mkdir()
        self.output.chmod(0o777)
        self.give_away(self.output)
        self.assert_output_is_refused("it belongs to another user")

    def test_another_users_link_to_a_folder_of_ours_is_refused(self):
        (self.folder / "ours").mkdir()
        self.output.symlink_to("ours")
        self.give_away(self.output)
        self.assert_output_is_refused("a link that belongs to another user")

    def test_another_users_default_folder_is_refused(self):
        self.output = self.folder / f"lfi-{os.geteuid()}"
        self.output.mkdir()
        self.give_away(self.output)
        for result in [self.preloaded(TRANSFER, COUNT, env={"LFI_OUTPUT": None}),
                       self.lfi("run", "--", "true", status=125)]:
            self.assertIn("it belongs to another user", result.stderr)
        self.assertEqual(list(self.output.iterdir()), [])


class Descriptors(Case):
    def check_unharmed(self, command, rule=LOG):
        self.new_output()
        own = self.folder / "own"
        own.unlink(missing_ok=True)
        seen = self.preloaded(command, rule).seen
        self.assertEqual(seen["received"], 0)
        self.assertFalse(own.exists() and own.read_bytes(), "the summary went to its file")
        self.assertEqual(self.report().op("fi_getinfo")["ok"], 2)
        return seen

    def test_a_program_that_starts_without_stderr(self):
        for kind in ["nothing", "output"]:
            with self.subTest(descriptor_2=kind):
                self.check_unharmed(shell("exec 2>&-", program("descriptors", open=kind)))

    def test_a_program_that_closes_stderr(self):
        for kind in ["nothing", "file", "output", "socket", "pipe"]:
            with self.subTest(descriptor_2=kind):
                self.check_unharmed(program("descriptors", close="stderr", open=kind))

    def test_a_program_that_closes_all_descriptors_keeps_its_log_and_its_files_apart(self):
        for kind in ["nothing", "output"]:
            with self.subTest(then_opens=kind):
                self.check_unharmed(program("descriptors", close="all", open=kind),
                                    f"{LOG} to={kind}.log")
                self.assertEqual((self.folder / f"{kind}.log").read_text().count("fi_getinfo"), 2)

    def test_no_descriptor_of_lfis_survives_an_exec(self):
        seen = self.check_unharmed(program("descriptors"), f"{LOG},record to=calls.log")
        self.assertEqual(seen["inherited"], [0, 1, 2])
        self.assertEqual(self.lfi_run(program("descriptors"), LOG).seen["inherited"], [0, 1, 2])

    def test_the_log_never_takes_a_standard_descriptor(self):
        command = shell("ulimit -n 64 && exec 2>&-", program("descriptors", open="output"))
        self.assertEqual(self.check_unharmed(command, f"{LOG} to=calls.log")["inherited"],
                         [0, 1, 2])


class Cleaning(Case):
    # In struct result_header.
    FLAGS, PID, START_TICKS = (20, "=I"), (40, "=i"), (48, "=Q")

    def result_of(self, end):
        self.preloaded(program("transfer", end=end), COUNT,
                       status=-signal.SIGKILL if end == "kill" else 0)
        (file,) = self.result_files()
        contents = bytearray(file.read_bytes())
        file.unlink()
        return contents

    def left_by_clean(self):
        self.lfi("clean", self.output)
        return {path.name for path in self.output.iterdir()}

    def test_foreign_files_and_links_stay(self):
        ended = self.result_of("exit")
        outside = self.folder / "outside"
        outside.mkdir()
        for path in [outside / "a.lfi", self.output / "ended.lfi", self.output / "copy.bak"]:
            path.write_bytes(ended)
        self.write(self.output / "notes.lfi", "not a result file")
        self.write(self.output / "empty.lfi", "")
        os.mkfifo(self.output / "fifo.lfi")
        (self.output / "folder.lfi").mkdir()
        (self.output / "link.lfi").symlink_to(outside / "a.lfi")
        (self.output / "run-1").symlink_to(outside)
        before = {path.name for path in self.output.iterdir()}
        self.output = self.output.rename(self.folder / f"lfi-{os.geteuid()}")
        self.assertEqual(self.left_by_clean(), before - {"ended.lfi"})
        self.assertTrue((outside / "a.lfi").exists())

    def test_a_reused_pid_is_told_from_a_running_process(self):
        contents = self.result_of("kill")
        ticks = int(Path("/proc/self/stat").read_text().rpartition(")")[2].split()[19])
        locked = 2
        for name, flags, start in [("running", 0, ticks), ("reused", 0, ticks - 1),
                                   ("reused-lock-free", locked, ticks - 1)]:
            for (offset, kind), value in [(self.FLAGS, flags), (self.PID, os.getpid()),
                                          (self.START_TICKS, start)]:
                struct.pack_into(kind, contents, offset, value)
            (self.output / f"{name}.lfi").write_bytes(contents)
        self.assertEqual(self.left_by_clean(), {"running.lfi"})

    def test_another_hosts_file_goes_only_if_its_process_exited(self):
        host = socket.gethostname().encode()
        for end, contents in [(end, self.result_of(end)) for end in ["exit", "kill"]]:
            moved = contents.replace(b"\0%s\0" % host, b"\0%s\0" % (b"~" * len(host)))
            self.assertNotEqual(moved, contents)
            (self.output / f"{end}.lfi").write_bytes(moved)
        self.assertEqual(self.left_by_clean(), {"kill.lfi"})


class SetUid(FileCase):
    def build_program(self):
        """The dynamic loader heeds neither LD_PRELOAD nor $ORIGIN in a set-uid program."""
        path = self.folder / "privileged"
        for name in LIBRARY.parent.glob("liblfi.so*"):
            if name.is_file():
                Path(shutil.copy(name, self.folder)).chmod(0o755)
        self.bare(["cc", "-o", path, PROGRAM_SOURCES / "privileged.c", "-Wl,--no-as-needed",
                   "-L.", "-llfi", "-lfabric", f"-Wl,-rpath,{self.folder}"])
        self.give_away(path)
        return path

    def with_default_config(self, text, command):
        """The file exists only in the command's own mount namespace."""
        header = (BUILD / "build_config.h").read_text()
        path = Path(re.search(r'LFI_DEFAULT_CONFIG "(.*)"', header)[1])
        above = next(folder for folder in path.parents if folder.exists())
        source = self.write("default.conf", text)
        prelude = (f"umask 022 && mount -t tmpfs tmpfs '{above}' && mkdir -p '{path.parent}' && "
                   f"cat '{source}' >'{path}'")
        return ["unshare", "--mount", *shell(prelude, command)]

    def test_every_variable_is_ignored(self):
        self.give_away(self.folder)
        path = self.build_program()
        command = self.with_default_config(
            f"* * * fi_getinfo record\n[lfi]\noutput = {self.output}\nsummary = no\n", [path])
        obeyed = {"LFI_RULES": "* * * fi_getinfo fail error=ENOMEM",
                  "LFI_OUTPUT": self.folder / "other"}
        self.assertEqual(self.bare(command, obeyed).seen, {"secure": 0, "result": -errno.ENOMEM})
        shutil.rmtree(self.folder / "other")

        path.chmod(0o4755)
        result = self.bare(command, {
            **obeyed, "LFI_CONFIG": "absent.conf", "LFI_DISABLE": 1, "LFI_TRACE": 1,
            "LFI_SUMMARY": "yes", "LFI_STRICT": "bad", "LFI_RING": "4k", "LFI_RUN": "planted",
            "LFI_SWEEP": 1})
        if not result.seen["secure"]:
            self.skipTest("the temporary folder's file system ignores the set-uid bit")
        self.assertEqual((result.seen["result"], result.stderr), (0, ""))
        self.assertFalse((self.folder / "other").exists())
        self.assertEqual(self.report().op("fi_getinfo")["ok"], 1)
        contents = self.result_files()[0].read_bytes()
        self.assertGreater(len(contents), 15 << 20, "the ring has its default size")
        self.assertNotIn(b"planted", contents)
