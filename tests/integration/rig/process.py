"""Running one command in a process group of its own, for a bounded time."""

import contextlib
import dataclasses
import json
import os
import select
import shlex
import signal
import subprocess
import tempfile

TIMEOUT = 60
GRACE = 3


@dataclasses.dataclass
class Result:
    command: str
    pid: int
    status: int  # minus the signal's number, if one ended the process
    stdout: str
    stderr: str

    @property
    def records(self):
        """What a test program saw: it prints one JSON value per line."""
        return [json.loads(line) for line in self.stdout.splitlines()]

    @property
    def seen(self):
        (record,) = self.records
        return record

    def __str__(self):
        return (f"{self.command}\nended with {self.status}\n"
                f"--- stdout\n{self.stdout[-4000:]}\n--- stderr\n{self.stderr[-4000:]}")


def in_terminal(command):
    """The same command, with a controlling terminal whose output goes to stdout."""
    return ["script", "--quiet", "--return", "--command", shlex.join(map(str, command)),
            "/dev/null"]


def drain(file):
    with file:
        file.seek(0)
        return file.read().decode(errors="backslashreplace")


class Process:
    def __init__(self, command, environment, folder):
        words = [str(word) for word in command]
        self.command = shlex.join(words)
        # Files, because a pipe stays open for as long as any grandchild lives.
        self.streams = [tempfile.TemporaryFile(), tempfile.TemporaryFile()]
        self.child = subprocess.Popen(
            words, env=environment, cwd=folder, start_new_session=True,
            stdin=subprocess.DEVNULL, stdout=self.streams[0], stderr=self.streams[1])
        self.pid = self.child.pid
        self.result = None

    def ends_within(self, seconds):
        """Does not reap the child, so its id cannot pass to a stranger before stop()."""
        handle = os.pidfd_open(self.pid)
        try:
            return bool(select.select([handle], [], [], seconds)[0])
        finally:
            os.close(handle)

    def signal_group(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, number)

    def stop(self):
        if self.result is None:
            # mpirun puts its ranks in other groups, and ends them on SIGTERM.
            self.signal_group(signal.SIGTERM)
            self.ends_within(GRACE)
            self.signal_group(signal.SIGKILL)
            status = self.child.wait()
            self.result = Result(self.command, self.pid, status, *map(drain, self.streams))
        return self.result

    def finish(self, status=0, timeout=TIMEOUT):
        """Waits, and checks the exit status unless `status` is None."""
        in_time = self.ends_within(timeout)
        result = self.stop()
        if not in_time:
            raise AssertionError(f"still running after {timeout} s: {result}")
        if status is not None and result.status != status:
            raise AssertionError(f"expected status {status}: {result}")
        return result
