"""The measurements of the overhead benchmark: each compares its cases within one run."""

import dataclasses
import os
import re
import shutil
import statistics
import subprocess
import tempfile
from pathlib import Path

COUNTED_ROUNDS = 10_240  # a multiple of the batch in which lfi issues tickets


@dataclasses.dataclass(frozen=True)
class Case:
    rules: str | None = None  # None: without lfi
    hook: str | None = None  # one of libfabric's own
    arguments: tuple[str, ...] = ()
    rounds: int = 20_000  # in a timed batch

    def bare(self) -> "Case":
        return Case(arguments=self.arguments)


@dataclasses.dataclass(frozen=True)
class Spread:
    """The median of some samples, and half the distance between their quartiles."""

    median: float
    spread: float

    @classmethod
    def of(cls, samples: list[float]) -> "Spread":
        low, middle, high = statistics.quantiles(samples, n=4)
        return cls(middle, (high - low) / 2)

    def __format__(self, spec: str) -> str:
        return f"{self.median:{spec}} ± {self.spread:{spec}}"


class Bench:
    def __init__(self, build: Path, fabric: Path | None, scratch: Path) -> None:
        self.programs = build / "tests/bench/overhead"
        self.library = build / "src/loader/liblfi.so"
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

    def rounds(self, case: Case, *more: str, wrapper: tuple[str, ...] = ()) -> tuple[str, str, int]:
        """Returns the program's output, the end of its messages, and the result file's size."""
        with tempfile.TemporaryDirectory(dir=self.scratch) as folder:
            with open(f"{folder}/messages", "ab") as messages:
                done = subprocess.run(
                    [*wrapper, self.programs / "rounds", "provider=shm", *case.arguments, *more],
                    env=self.variables(case, folder), cwd=folder, timeout=300, text=True,
                    stdout=subprocess.PIPE, stderr=messages)
            tail = Path(folder, "messages").read_bytes()[-2000:].decode(errors="replace")
            if done.returncode:
                raise RuntimeError(f"{case} failed:\n{tail}")
            sizes = [path.stat().st_size for path in Path(folder).glob("*.lfi")]
            if bool(sizes) != (case.rules is not None):
                raise RuntimeError(f"{case} left {len(sizes)} result files")
            return done.stdout, tail, sum(sizes)

    def instructions(self, case: Case) -> float:
        """Per round."""
        callgrind = ("valgrind", "--tool=callgrind", "--toggle-collect=measured_rounds",
                     "--callgrind-out-file=/dev/null")
        rounds = 256 if case.hook == "trace" else COUNTED_ROUNDS
        _, messages, _ = self.rounds(case, f"rounds={rounds}", wrapper=callgrind)
        threads = 2 if "threads=2" in case.arguments else 1
        return int(re.findall(r"Collected : (\d+)", messages)[-1]) / rounds / threads

    def time(self, case: Case) -> float:
        return float(self.rounds(case, f"rounds={case.rounds}", "batches=21")[0].split()[0])

    def added_times(self, cases: list[Case], turns: int) -> dict[Case, Spread]:
        """Nanoseconds per round over the bare run of the same turn; a bare case gives its own."""
        everything = list(dict.fromkeys([*(case.bare() for case in cases), *cases]))
        samples: dict[Case, list[float]] = {case: [] for case in everything}
        for _ in range(turns):
            times = {case: self.time(case) for case in everything}
            for case, time in times.items():
                samples[case].append(time - (times[case.bare()] if case != case.bare() else 0))
        return {case: Spread.of(values) for case, values in samples.items()}

    def memory(self, case: Case, turns: int) -> tuple[Spread, int]:
        """KiB resident over the bare run, and the result file's KiB."""
        added = []
        for _ in range(turns):
            bare = self.rounds(case.bare())[0]
            output, _, size = self.rounds(case)
            added.append(float(output.split()[1]) - float(bare.split()[1]))
        return Spread.of(added), size // 1024

    def starts(self, config: str, turns: int) -> tuple[Spread, Spread]:
        """Microseconds for a process under an empty preload, and lfi's ratio to that."""
        path = self.scratch / "start.conf"
        path.write_text(config)
        subprocess.run([self.library.parent / "../cli/lfi", "check", path], check=True,
                       stdout=subprocess.DEVNULL)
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
