"""A qemu guest with Soft-RoCE and no NIC, which sees the host's files and runs commands for it."""

import contextlib
import fcntl
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

from .. import machine
from ..process import Result

PATIENCE = 120
# The folder that the running guest shares. Test workers are forked, and so inherit it.
share = None


def qemu_command(folder):
    """A second processor, or a newer one, costs more to emulate than it gains."""
    return [
        "setpriv", "--pdeathsig", "KILL", "qemu-system-x86_64", "-accel", "tcg",
        "-cpu", "Nehalem", "-smp", "1", "-m", "3G", "-nic", "none", "-nodefaults", "-no-reboot",
        "-display", "none", "-serial", "stdio",
        "-kernel", machine.GUEST / "kernel", "-initrd", machine.GUEST / "initramfs",
        "-append", "console=ttyS0 quiet panic=-1 mitigations=off no_timer_check init_on_alloc=0",
        "-virtfs", "local,path=/,mount_tag=root,security_model=none,readonly=on,multidevs=remap",
        "-virtfs", f"local,path={folder},mount_tag=share,security_model=none",
    ]


@contextlib.contextmanager
def running():
    """Starts the guest, and does not wait for it: the first command does."""
    global share
    with tempfile.TemporaryDirectory(prefix="lfi-guest-") as folder:
        share = Path(folder)
        shutil.copy(Path(__file__).with_name("agent"), share)
        os.mkfifo(share / "keyboard")
        with open(share / "keyboard", "r+b", 0) as keys, open(share / "console", "w") as console:
            qemu = subprocess.Popen(qemu_command(share), stdin=keys, stdout=console, stderr=console)
        try:
            yield
        finally:
            qemu.kill()
            qemu.wait()


def open_keyboard():
    """Fails once qemu, the only reader, has ended."""
    return open(os.open(share / "keyboard", os.O_WRONLY | os.O_NONBLOCK), "w")


def await_file(path, seconds):
    deadline = time.monotonic() + seconds
    with contextlib.suppress(OSError):
        while time.monotonic() < deadline:
            if path.exists():
                return
            open_keyboard().close()
            time.sleep(0.05)
    console = (share / "console").read_text(errors="replace")
    raise AssertionError(f"the guest has ended, or does not answer:\n{console[-4000:]}")


def run(command, variables, folder, timeout=PATIENCE):
    """The command finds `folder` empty. What it leaves there is copied to the host's."""
    words = shlex.join(map(str, [*(f"{name}={value}" for name, value in variables.items()),
                                 *command]))
    await_file(share / "ready", PATIENCE)
    job = Path(tempfile.mkdtemp(dir=share))
    (job / "folder").write_text(str(folder))
    (job / "command").write_text(f"exec timeout --kill-after=3 {timeout} env -i {words}\n")
    # Programs that poll would only slow each other down on the guest's one processor.
    with open(share / "turn", "w") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with open_keyboard() as keyboard:
            print(job.name, file=keyboard)
        await_file(job / "status", timeout + PATIENCE)
    shutil.copytree(job / "files", folder, dirs_exist_ok=True)
    status, stdout, stderr = ((job / name).read_text(errors="backslashreplace")
                              for name in ["status", "stdout", "stderr"])
    shutil.rmtree(job)
    return Result(f"in the guest: {words}", 0, int(status), stdout, stderr)
