"""lfi top, in a terminal and without one."""

import re
import shlex

from rig import COMMAND, PROGRAM_SOURCES, Case, open_mpi, program

GUILTY = re.compile(r"rank 1 +fi_trecv +rank 0 +0x4d +(0x\w+ +)?1\.2 KiB")


class Top(Case):
    def tmux(self, *arguments):
        return self.bare(["tmux", "-S", self.folder / "tmux", *arguments]).stdout

    def open_terminal(self):
        """The server stays in the foreground, so that it ends with the test."""
        self.start(["tmux", "-S", self.folder / "tmux", "-f", "/dev/null", "-D"])
        self.wait_until((self.folder / "tmux").exists, "tmux")
        top = shlex.join(map(str, [COMMAND, "top", self.output]))
        self.tmux("new-session", "-d", "-x", 80, "-y", 24,
                  "sh", "-c", f'{top}; echo "ended with $?"; sleep 60')

    def wait_for_screen(self, pattern):
        self.wait_until(lambda: re.search(pattern, self.tmux("capture-pane", "-p")), pattern)

    def test_the_guilty_receive_of_a_hung_job_is_on_the_first_screen(self):
        self.output.mkdir(mode=0o700)
        self.open_terminal()
        self.wait_for_screen("Processes: none yet")
        job = self.start(self.run_command(
            open_mpi(["/usr/bin/python3", PROGRAM_SOURCES / "mpi_mismatch.py"]), "* * * * track"))
        self.wait_for_screen(GUILTY)
        self.wait_for_screen(r"rank 1 +fi_cq_read +0 +[1-9]")

        self.tmux("send-keys", "Tab", "Tab", "Down")
        self.wait_for_screen(r"> Ops, busiest first \(2-")
        self.tmux("resize-window", "-x", 1, "-y", 1)
        self.tmux("resize-window", "-x", 40, "-y", 6)
        self.wait_for_screen(r"\Alfi top: 2 running.*\n> Ops.*\n.*\n.*\n.*\nq quit")
        self.tmux("resize-window", "-x", 80, "-y", 24)
        self.wait_for_screen(GUILTY)

        job.stop()
        self.wait_for_screen("0 running, 2 died")
        self.tmux("send-keys", "q")
        self.wait_for_screen("ended with 0")

    def test_posted_buffers_are_not_traffic(self):
        running = self.start(program("transfer", count=10**6, pause_ms=1),
                             self.preload_variables("* * * recv count"))
        self.wait_until(self.result_files, "the result file")
        self.wait_until(lambda: re.search(
            rf"sent\+RMA/s.*\n *pid {running.pid} +running +[1-9][\d,]* +0 B ",
            self.lfi("top", self.output, status=None).stdout), "receives without bytes")

    def test_without_a_terminal_it_prints_one_snapshot(self):
        ended = self.preloaded(self.renamed("a\x1bb", program("transfer")), "* * * send count",
                               "* * * send fail-inject when=4")
        running = self.start(program("transfer", count=10**6, pause_ms=1),
                             self.preload_variables("* * * send count"))

        def has_rate():
            return re.search(rf"pid {running.pid} +fi_tsend +[1-9][\d,]* +[\d.]+ K?i?B ",
                             self.lfi("top", self.output).stdout)

        self.wait_until(has_rate, "a rate")
        (self.output / "foreign.lfi").write_text("something else")
        result = self.lfi("top", self.output, status=1)
        self.assertIn("1 running, 1 exited, 1 unreadable", result.stdout)
        self.assertIn("Outstanding: needs a track rule", result.stdout)
        self.assertRegex(result.stdout, rf"pid {ended.pid} +exited +1 +1 +a\\x1bb ")
        self.assertRegex(result.stdout, rf"pid {ended.pid} +fi_tsend +1 +1 +9 ")
        self.assertNotIn("\x1b", result.stdout)
        self.assertIn("foreign.lfi: it is not an lfi result file", result.stderr)
