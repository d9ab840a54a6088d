"""The mem family: its calls, on_mem_release, and warnings of registered memory that is unmapped."""

import errno
import mmap
import os
import re
import shutil
import subprocess

from rig import BUILD, EXAMPLES, LIBRARY, Case, each_provider, machine, needs_mpich, program

FOLDER = BUILD / "tests/integration/memory"
LISTENER = FOLDER / "liblistener.so"
PAGE = mmap.PAGESIZE
QUIET = {"LFI_SUMMARY": "no"}
OPS = ["mmap", "munmap", "mremap", "madvise", "shmat", "shmdt", "brk"]
CALLED = ["mmap", *OPS, *OPS]  # the second is mmap64
ERRORS = [errno.EBADF, *[errno.EINVAL] * 5, errno.ENOMEM]
COUNTS = {op: (2 if op == "mmap" else 1, 1) for op in OPS}
WARNING = re.compile(r"memory was unmapped while still registered: region (\w+)-(\w+) with key "
                     r"(\w+) on (\S+), by (\w+)\(\) of (\w+)-(\w+) in thread (\d+) from (.*)")


def mapper(*steps):
    return [FOLDER / "mapper", f"steps={','.join(steps)}", f"lfi={LIBRARY}",
            f"library={FOLDER / 'liblate_calls.so'}"]


def releaser(**arguments):
    return [FOLDER / "releaser", *program("", **arguments)[1:]]


def values(result, key):
    return [record[key] for record in result.records if key in record]


def counts(report):
    return {row["op"]: (row["ok"], row["errors"]) for row in report["ops"]}


class MemoryCase(Case):
    def listened(self, command, *rules):
        preload = self.preload_variables()["LD_PRELOAD"]
        return self.preloaded(command, *rules, env={"LD_PRELOAD": f"{preload} {LISTENER}"})

    def unloaded(self, command, *rules, env=None):
        """For a program that loads lfi itself."""
        return self.bare(command, {"LFI_RULES": "\n".join(rules), "LFI_OUTPUT": self.output,
                                   **(env or {})})


def from_each_caller(test):
    def run(self):
        for step in ["calls", "late"]:
            with self.subTest(step=step):
                self.new_output()
                test(self, mapper(step))
    return run


class Calls(MemoryCase):
    def check_unchanged(self, result):
        area = result.records[0]["area"]
        worked = [area, area + PAGE, 0, area + 6 * PAGE, 0, area + 9 * PAGE, 0, 0]
        self.assertEqual(values(result, "result"), worked + [-1] * 7)
        self.assertEqual(values(result, "errno"), [errno.EDOM] * 8 + ERRORS)

    def check_lines(self, text, result):
        found = [re.search(r" (\w+)\((.*)\) = (-1 \w+|\w+)", line) for line in text.splitlines()]
        self.assertEqual([line[1] for line in found], CALLED)
        self.assertEqual([int(line[3], 0) for line in found[:8]], values(result, "result")[:8])
        self.assertEqual([line[3] for line in found[8:]],
                         [f"-1 {errno.errorcode[error]}" for error in ERRORS])
        self.assertEqual(found[2][2], f"addr={result.records[0]['area'] + 3 * PAGE:#x}, len={PAGE}")

    @from_each_caller
    def test_each_is_counted(self, command):
        self.check_unchanged(self.bare(command))
        self.check_unchanged(self.preloaded(command, "* * * mem count"))
        self.assertEqual(counts(self.report()), COUNTS)
        self.assertEqual(self.report().op("mmap")["bytes"], 3 * PAGE)

    @from_each_caller
    def test_each_is_logged_and_recorded(self, command):
        result = self.preloaded(command, "* * * mem log,record", env=QUIET)
        self.check_unchanged(result)
        self.check_lines(result.stderr, result)
        self.check_lines(self.lfi("log", self.output).stdout, result)

    @from_each_caller
    def test_each_is_delayed(self, command):
        result = self.preloaded(command, "* * * mem log,delay time=2ms", env=QUIET)
        self.check_unchanged(result)
        self.assertEqual(self.report().rule("LFI_RULES:1"), (15, 15))
        times = [float(line.split()[0]) for line in result.stderr.splitlines()]
        self.assertGreater(min(b - a for a, b in zip(times, times[1:])), 0.00199)

    @from_each_caller
    def test_each_is_failed_and_then_releases_nothing(self, command):
        for name in ["ENOMEM", "EAGAIN"]:
            result = self.listened(command, f"* * * mem fail-inject error={name}")
            self.assertEqual(values(result, "result"), [-1] * 15)
            self.assertEqual(values(result, "errno"), [getattr(errno, name)] * 15)
            self.assertEqual(values(result, "hook") + values(result, "released"), [])

    @from_each_caller
    def test_each_is_hooked(self, command):
        result = self.listened(command)
        self.check_unchanged(result)
        self.assertEqual(values(result, "hook"), CALLED)
        area, segment, number, end = map(result.records[0].get, ["area", "segment", "id", "end"])
        self.assertEqual(values(result, "arguments"), [
            [area, PAGE, 1, 0x32, -1, 0], [area + PAGE, 2 * PAGE, 1, 0x32, -1, 0],
            [area + 3 * PAGE, PAGE], [area + 4 * PAGE, PAGE, 2 * PAGE, 3, area + 6 * PAGE],
            [area + 8 * PAGE, PAGE, mmap.MADV_DONTNEED], [number, area + 9 * PAGE, 0x4000],
            [segment], [end],
            [0, PAGE, 1, 2, -1, PAGE << 32], [area + 1, PAGE], [area + 1, PAGE, PAGE, 0, 0],
            [area + 1, PAGE, 0], [-1, 0, 0], [area], [2**63 - 1]])

    def test_only_what_is_asked_for_is_redirected(self):
        for ops, holder in [("*", "libc.so.6"), ("mmap", "libc.so.6"), ("munmap", "liblfi.so")]:
            result = self.preloaded(mapper("slot"), f"* * * {ops} count")
            self.assertEqual(result.seen["slot"], holder, ops)

    def test_a_provider_or_endpoint_type_is_refused(self):
        for columns in ["shm *", "* rdm"]:
            config = self.write("bad.conf", f"* {columns} mem count\n")
            result = self.lfi("check", config, status=None)
            self.assertNotEqual(result.status, 0)
            self.assertIn("bad.conf:1", result.stderr)

    def test_fabrics_are_left_alone(self):
        bare = self.bare(program("slots")).records
        self.assertEqual(self.preloaded(program("slots"), "* * * mem count").records, bare)
        self.assertNotEqual(self.preloaded(program("slots"), "* * * send count").records, bare)

    def test_detaching_restores(self):
        steps = "slot attach slot calls detach slot calls late attach slot calls".split()
        result = self.unloaded(mapper(*steps), "* * * mem count")
        self.assertEqual(values(result, "slot"), ["libc.so.6", "liblfi.so"] * 2)
        self.assertEqual(counts(self.report()),
                         {op: (2 * ok, 2 * errors) for op, (ok, errors) in COUNTS.items()})

    def test_threads_and_children_count_exactly_and_lfi_itself_never_shows(self):
        rules = [f"* * * mem count,track,record,log to=log{i}-%p" for i in range(2)]
        result = self.preloaded(mapper("threads", "fork"), *rules)
        self.assertEqual({report["pid"] == result.pid: counts(report) for report in self.reports()},
                         {True: {"mmap": (4000, 0), "munmap": (4000, 0)},
                          False: {"mmap": (500, 0), "munmap": (500, 0)}})
        self.assertEqual(len((self.folder / f"log1-{result.pid}").read_text().splitlines()), 8000)

    def test_consumers_never_hear_of_lfi_itself(self):
        result = self.listened(mapper("unmap", "fabric", "unmap"), "* * * *,mem track,record")
        self.assertEqual(values(result, "hook"), ["munmap"] * 2)
        self.assertEqual(len(values(result, "released")), 2)


class Releases(MemoryCase):
    # The call, and the pages that go. Page 1 is registered.
    WAYS = {
        "munmap": ("munmap", 1, 1), "mmap": ("mmap", 0, 2), "shrink": ("mremap", 1, 3),
        "grow": ("mremap", 0, 2), "move": ("mremap", 1, 1), "move_onto": ("mremap", 1, 1),
        "dontneed": ("madvise", 1, 1), "free": ("madvise", 1, 1), "remove": ("madvise", 1, 1),
        "shmdt": ("shmdt", 0, 4), "shmat": ("shmat", 0, 2), "brk": ("brk", 1, 3),
    }
    TRACK = "* * * mr,mem track"

    def warnings(self):
        return [text for text in self.report()["warnings"] if "unmapped" in text]

    def check_warning(self, result, provider, call, first, pages):
        area, key = result.records[0]["area"], result.records[0]["key"]
        (warning,) = self.warnings()
        *facts, caller = WARNING.fullmatch(warning).groups()
        self.assertEqual(facts, [
            hex(area + PAGE), hex(area + 2 * PAGE), hex(key), provider, call,
            hex(area + first * PAGE), hex(area + (first + pages) * PAGE), str(result.pid)])
        self.assertRegex(caller, r"^give_up[.\w]*\(\) at /.*/releaser\+0x\w+$")

    def test_each_way_is_announced_and_warned_of(self):
        for way, (call, first, pages) in self.WAYS.items():
            with self.subTest(way=way):
                self.new_output()
                result = self.listened(releaser(way=way), self.TRACK)
                area, spare = result.records[0]["area"], result.records[0]["spare"]
                self.assertEqual(values(result, "worked"), [1])
                self.assertCountEqual(values(result, "released"),
                                      [[area + first * PAGE, pages * PAGE]]
                                      + [[spare, PAGE]] * way.startswith("move"))
                self.check_warning(result, "shm", call, first, pages)

    @each_provider
    def test_the_example_warns_on_each_provider(self, provider):
        result = self.preloaded(releaser(provider=provider),
                                config=EXAMPLES / "unmapped-while-registered.conf")
        self.check_warning(result, provider, "munmap", 1, 1)

    def test_what_spares_the_region_gets_no_warning(self):
        for way, worked, announced in [
                ("below", 1, 1), ("above", 1, 1), ("unaligned", 0, 0), ("too_long", 0, 0),
                ("sealed_by_rule", 0, 0), ("hint", 1, 0), ("noreplace", 0, 0), ("willneed", 1, 0),
                ("brk_in_page", 1, 1), ("brk_refused", 1, 1)]:
            with self.subTest(way=way):
                self.new_output()
                fault = ["* * * munmap fail-inject"] if way == "sealed_by_rule" else []
                result = self.listened(releaser(way="munmap" if fault else way), self.TRACK, *fault)
                self.assertEqual(values(result, "worked"), [worked])
                self.assertEqual(len(values(result, "released")), announced)
                self.assertEqual(self.warnings(), [])

    def test_a_region_that_is_closed_in_time_gets_no_warning(self):
        for close in ["before", "hook"]:
            with self.subTest(close=close):
                self.new_output()
                self.listened(releaser(close=close), self.TRACK)
                self.assertEqual(self.report().op("munmap")["ok"], 1)
                self.assertEqual(self.warnings(), [])

    def test_each_region_is_named_once_up_to_a_hundred(self):
        result = self.preloaded(releaser(count=120), self.TRACK)
        *named, last = self.warnings()
        self.assertEqual([int(WARNING.fullmatch(text)[3], 0) for text in named],
                         values(result, "key")[:100])
        self.assertIn("only the first 100", last)

    def test_a_file_that_changed_since_gives_no_name(self):
        copy = shutil.copy(FOLDER / "releaser", self.folder)
        self.preloaded([copy], self.TRACK)
        self.assertIn("give_up", self.warnings()[0])
        os.utime(copy)
        self.assertRegex(self.warnings()[0], rf" from {re.escape(copy)}\+0x\w+$")


class Neighbours(MemoryCase):
    def check_both_see(self, patcher, env=None):
        for order in [("attach", patcher), (patcher, "attach")]:
            with self.subTest(order=order):
                self.new_output()
                result = self.unloaded(mapper(*order, "unmap", "load", "unmap", "detach", "unmap"),
                                       f"* * * munmap count size={77 * 65536}", env=env)
                self.assertEqual(values(result, "noticed"), [1, 1, 1])
                self.assertEqual(counts(self.report()), {"munmap": (2, 0)})

    @needs_mpich
    def test_libfabrics_memhooks(self):
        folder = machine.MPICH / "lib"
        symbols = subprocess.check_output(["nm", folder / "libfabric.so.1"], text=True)
        offsets = {name: offset for offset, name in re.findall(
            r"^(\w+) \w (default_monitor|ofi_mr_cache_init)$", symbols, re.MULTILINE)}
        self.check_both_see("memhooks", {"LD_LIBRARY_PATH": folder, **offsets,
                                         "FI_MR_CACHE_MONITOR": "memhooks"})

    def test_open_mpis_patcher(self):
        self.check_both_see("open_mpi", {"OMPI_MCA_patcher": "overwrite"})

    def test_ucx_in_code(self):
        self.check_both_see("ucx", {"UCX_MEM_MMAP_HOOK_MODE": "bistro"})

    def test_ucx_in_the_got(self):
        self.check_both_see("ucx", {"UCX_MEM_MMAP_HOOK_MODE": "reloc"})

    def check_allocators(self, step):
        # Each is told to map, and to give back at once.
        tuning = {"MALLOC_CONF": "dirty_decay_ms:0,muzzy_decay_ms:0",
                  "TCMALLOC_SKIP_SBRK": "1", "TCMALLOC_AGGRESSIVE_DECOMMIT": "1"}
        for allocator in ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"]:
            for preload in [f"{allocator} {LIBRARY}", f"{LIBRARY} {allocator}"]:
                with self.subTest(preload=preload):
                    self.new_output()
                    result = self.preloaded(mapper(step), "* * * *,mem track,record,log to=log",
                                            env={"LD_PRELOAD": preload, **tuning}, timeout=10)
                    (report,) = [each for each in self.reports() if each["pid"] == result.pid]
                    self.assertGreater(report.op("madvise")["ok"], 0)

    def test_allocators_beside_a_fabric(self):
        self.check_allocators("allocate")

    def test_allocators_beside_fork(self):
        self.check_allocators("allocate_and_fork")
