"""The measurements of the overhead benchmark: each compares its cases within one run."""

import dataclasses
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

COUNTED_ROUNDS = 10_240  # a multiple of the batch in which lfi issues tickets
CALLS = 3  # in a round
# The cost of the calls of the clock's slow path, in callgrind's output.
CLOCK_SETTING = re.compile(r"^cfn=stopwatch_set\b.*\ncalls=.*\n\S+ (\d+)", re.MULTILINE)


@dataclasses.dataclass(frozen=True)
class Case:
    rules: str | None = None  # None: without lfi
    hook: str | None = None  # one of libfabric's own
    arguments: tuple[str, ...] = ()
    rounds: int = 20_000  # in a timed batch
    reads_clock: bool = False  # the program itself does, around each call
    closes: bool = False  # what is counted is the closing of the endpoint

    def bare(self) -> "Case":
        return Case(arguments=self.arguments, closes=self.closes,
                    rounds=self.rounds if self.arguments else Case.rounds)


class Run(NamedTuple):
    output: str
    profile: str  # what the wrapper wrote to the file of that name
    result_bytes: int


@dataclasses.dataclass(frozen=True)
class Spread:
    """The median of some samples, and half the distance between their quartiles."""

    median: float
    spread: float = 0

    @classmethod
    def of(cls, samples: list[float]) -> "Spread":
        low, middle, high = statistics.quantiles(samples, n=4)
        return cls(middle, (high - low) / 2)

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}}" + (f" ± {self.spread:{spec}}" if self.spread else "")


def with_bare(cases: list[Case]) -> list[Case]:
    return list(dict.fromkeys(each for case in cases for each in [case.bare(), case]))


class Bench:
    def __init__(self, build: Path, library: Path | None, fabric: Path | None,
                 scratch: Path) -> None:
        self.programs = build / "tests/bench/overhead"
        self.command = build / "src/cli/lfi"
        self.library = library or build / "src/loader/liblfi.so"
        self.fabric = fabric
        self.scratch = scratch
        self.consumer = Path(shutil.copy(self.programs / "libconsumer.so", scratch))
        self.consumer.chmod(0o755)

    def variables(self, case: Case, folder: str) -> dict[str, str]:
        variables = {"PATH": os.environ["PATH"], "HOME": folder}
        if self.fabric:
            variables["LD_LIBRARY_PATH"] = str(self.fabric)
        if case.hook:
            variables |= {"FI_HOOK": case.hook, "FI_OFI_HOOK_MONITOR_BASEPATH": folder}
        if case.hook == "trace":
            variables["FI_LOG_LEVEL"] = "trace"
        if case.rules is not None:
            variables |= {"LD_PRELOAD": str(self.library), "LFI_RULES": case.rules,
                          "LFI_OUTPUT": folder, "LFI_SUMMARY": "no", "LFI_STRICT": "yes"}
        return variables

    def rounds(self, case: Case, *more: str, wrapper: tuple[str, ...] = ()) -> Run:
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            messages, profile = Path(folder, "messages"), Path(folder, "profile")
            variables = self.variables(case, folder)
            if wrapper:
                clock = self.programs / "libstopped_clock.so"
                variables["LD_PRELOAD"] = f"{variables.get('LD_PRELOAD', '')} {clock}"
            with messages.open("wb") as stderr:
                done = subprocess.run(
                    [*wrapper, self.programs / "rounds", "provider=shm", *case.arguments, *more],
                    env=variables, cwd=folder, timeout=300, text=True,
                    stdout=subprocess.PIPE, stderr=stderr)
            if done.returncode:
                tail = messages.read_text(errors="replace")[-2000:]
                raise RuntimeError(f"{case} failed:\n{tail}")
            sizes = [path.stat().st_size for path in Path(folder).glob("*.lfi")]
            if bool(sizes) != (case.rules is not None):
                raise RuntimeError(f"{case} left {len(sizes)} result files")
            return Run(done.stdout, profile.read_text() if wrapper else "", sum(sizes))

    def instructions(self, case: Case) -> float:
        """Per round, or for the close; without the clock's slow path.

        That is subtracted: a toggle on it would switch collection on during the warm-up.
        """
        function = "measured_close" if case.closes else "measured_rounds"
        callgrind = ("valgrind", "--tool=callgrind", f"--toggle-collect={function}",
                     "--compress-strings=no", "--callgrind-out-file=profile")
        rounds = min(case.rounds, COUNTED_ROUNDS)
        profile = self.rounds(case, f"rounds={rounds}", wrapper=callgrind).profile
        total = int(re.findall(r"^totals: (\d+)", profile, re.MULTILINE)[-1])
        total -= sum(map(int, CLOCK_SETTING.findall(profile)))
        threads = 2 if "threads=2" in case.arguments else 1
        return total if case.closes else total / rounds / threads

    def all_instructions(self, cases: list[Case]) -> dict[Case, float]:
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            everything = with_bare(cases)
            return dict(zip(everything, pool.map(self.instructions, everything)))

    def system_calls(self, case: Case) -> float:
        """Per call of libfabric, from the difference between a long run and a short one."""
        strace = ("strace", "-f", "-c", "-U", "calls", "-o", "profile")
        few, many = (self.rounds(case, f"rounds={rounds}", wrapper=strace).profile.split()[-2]
                     for rounds in [1, 501])
        return (int(many) - int(few)) / (2 * 500 * CALLS)  # the warm-up is a batch too

    def time(self, case: Case) -> float:
        arguments = f"rounds={case.rounds}", "batches=21", f"clock={case.reads_clock:d}"
        return float(self.rounds(case, *arguments).output.split()[0])

    def all_times(self, cases: list[Case], turns: int) -> list[dict[Case, float]]:
        """Nanoseconds per round, for each turn."""
        return [{case: self.time(case) for case in with_bare(cases)} for _ in range(turns)]

    def memory(self, case: Case, turns: int) -> tuple[Spread, int]:
        """KiB resident over the bare run, and the result file's KiB."""
        added = []
        for _ in range(turns):
            bare, run = self.rounds(case.bare()), self.rounds(case)
            added.append(float(run.output.split()[1]) - float(bare.output.split()[1]))
        return Spread.of(added), run.result_bytes // 1024

    def starts(self, config: str, turns: int) -> tuple[Spread, Spread]:
        """Microseconds for a process under an empty preload, and lfi's ratio to that."""
        path = self.scratch / "start.conf"
        path.write_text(config)
        subprocess.run([self.command, "check", path], check=True, stdout=subprocess.DEVNULL)
        output = subprocess.check_output(
            [self.programs / "starts", self.programs / "empty", str(turns),
             self.programs / "libnothing.so", self.library], env={"LFI_CONFIG": str(path)})
        pairs = [[float(word) for word in line.split()] for line in output.splitlines()]
        return (Spread.of([empty / 1000 for empty, _ in pairs]),
                Spread.of([lfi / empty for empty, lfi in pairs]))

    def netpipe(self, case: Case) -> float:
        """Microseconds one way, for 8 bytes on Open MPI and the system's libfabric."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            variables = self.variables(case, folder) | {"FI_TCP_IFACE": "lo"}
            variables.pop("LD_LIBRARY_PATH", None)
            subprocess.run(
                ["mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-np", "2",
                 "--mca", "oob_tcp_if_include", "lo", "--mca", "pml", "cm", "--mca", "mtl", "ofi",
                 "--mca", "btl", "self", "--mca", "mtl_ofi_provider_include", "tcp;ofi_rxm",
                 "NPopenmpi", "-l", "8", "-u", "8", "-p", "0", "-n", "10000", "-o", "np.out"],
                env=variables, cwd=folder, check=True, capture_output=True, timeout=120)
            if case.rules is not None and len(list(Path(folder).glob("*.lfi"))) != 2:
                raise RuntimeError("lfi did not see both ranks")
            size, megabits = Path(folder, "np.out").read_text().split()[:2]
            return 8 * float(size) / (float(megabits) * 2**20) * 1e6  # its time column is coarse
