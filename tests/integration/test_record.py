"""The record action, as `lfi log` reads it back."""

import array
import collections
import json
import os
import re
import shutil
import signal
import struct
from pathlib import Path

from rig import BUILD, COMMAND, Case, open_mpi, program

NUMBERED = "* * * fi_cntr_set record"
EVERYTHING = "* * * * record"
SMALL_RING = {"LFI_RING": "4k"}
RECORD_SIZE = 120
SMALL_CAPACITY = 4096 // RECORD_SIZE
TOTALS = re.compile(r"(\d+) records? read, (\d+) overwritten, (\d+) unfinished")
LINE = re.compile(r"\d+\.\d{6} (rank=\d+ )?pid=\d+ tid=\d+ \w+\(.*\) = \S+"
                  r"( INJECTED)?( \(\d+ times\))?( <\d+\.\d{9}>)?")


def totals(result):
    """(read, overwritten, unfinished) for each process."""
    return [tuple(map(int, found)) for found in TOTALS.findall(result.stderr)]


def values(entries):
    return [entry["fields"]["value"] for entry in entries]


class RecordCase(Case):
    def log(self, *arguments, **options):
        return self.lfi("log", "--format", "json", *arguments or [self.output], **options)

    def entries(self, op):
        return [entry for entry in self.log().records if entry["op"] == op]


class Killed(RecordCase):
    def progress(self):
        path = self.folder / "progress"
        return array.array("Q", path.read_bytes() if path.exists() else b"")

    def kill_in_mid_stream(self, threads, ring):
        """How many calls had returned in each thread."""
        job = self.start(program("numbered", threads=threads, count=10**12),
                         {**self.preload_variables(NUMBERED), "LFI_RING": ring})
        self.wait_until(lambda: min(self.progress(), default=0) > 20000, "calls")
        os.kill(job.pid, signal.SIGKILL)
        job.finish(-signal.SIGKILL)
        return self.progress()

    def test_every_finished_record_is_whole_and_the_rest_are_counted(self):
        (returned,) = self.kill_in_mid_stream(1, "1M")
        result = self.log()
        ((read, overwritten, unfinished),) = totals(result)
        self.assertEqual(read + unfinished, 2**20 // RECORD_SIZE)
        self.assertEqual(values(result.records),
                         list(range(overwritten + 1, overwritten + read + 1)))
        self.assertIn((overwritten + read - returned, unfinished), [(0, 0), (0, 1), (1, 0)])

    def test_threads_that_share_a_tiny_ring_leave_no_mixed_record(self):
        returned = self.kill_in_mid_stream(4, "4k")
        result = self.log()
        ((read, overwritten, unfinished),) = totals(result)
        self.assertEqual((len(result.records), read + unfinished), (read, SMALL_CAPACITY))
        self.assertLessEqual(unfinished, 4)
        self.assertIn(overwritten + SMALL_CAPACITY - sum(returned), range(5))
        by_thread = collections.defaultdict(list)
        for entry in result.records:
            by_thread[entry["tid"]].append(entry)
        for entries in by_thread.values():
            self.assertEqual(len({entry["fields"]["fid"] for entry in entries}), 1)
            self.assertEqual(values(entries), sorted(set(values(entries))))


class Contents(RecordCase):
    def test_threads_lose_nothing_and_are_merged_by_time(self):
        self.preloaded(program("numbered", threads=4, count=3000), NUMBERED)
        result = self.log()
        entries = result.records
        self.assertEqual(totals(result), [(12000, 0, 0)])
        self.assertEqual(entries, sorted(entries, key=lambda entry: entry["time_ns"]))
        for tid in {entry["tid"] for entry in entries}:
            self.assertEqual(values(entry for entry in entries if entry["tid"] == tid),
                             list(range(1, 3001)))

    def test_empty_polls_do_not_flush_the_ring(self):
        self.preloaded(program("batch", polls=100000), "* * * tagged,cq record", env=SMALL_RING)
        self.assertEqual(len(self.entries("fi_trecv")), 5)
        self.assertEqual(totals(self.log())[0][1:], (0, 0))

    def test_each_completion_of_a_read_is_there_in_every_format(self):
        for name in ["context", "msg", "data", "tagged"]:
            with self.subTest(format=name):
                self.new_output()
                seen = self.preloaded(program("batch", cq_format=name), EVERYTHING).seen
                self.assertGreater(max(seen["reads"]), 1)
                self.assertEqual(
                    [(fields["context"], "FI_RECV" in fields["flags"], fields["len"], fields["tag"])
                     for fields in (entry["fields"] for entry in self.entries("completion"))],
                    [(context, name != "context", 10 * number * (name != "context"),
                      hex(number * (name == "tagged")))
                     for number, context in enumerate(seen["contexts"], 1)])

    def test_an_error_completion_has_its_context_and_error(self):
        for provider in ["tcp;ofi_rxm", "shm"]:
            with self.subTest(provider=provider):
                self.new_output()
                seen = self.preloaded(program("batch", provider=provider, room=45), EVERYTHING).seen
                self.assertEqual([(entry["fields"]["context"], entry["error"])
                                  for entry in self.entries("completion") if entry["result"]],
                                 [(seen["contexts"][4], "FI_ETRUNC")])

    def test_a_repeated_probe_is_three_records(self):
        self.preloaded(program("waits", provider="tcp;ofi_rxm", steps="probe", count=1000),
                       "* * * tagged,cq record", env=SMALL_RING, status=-signal.SIGKILL)
        self.assertEqual(totals(self.log()), [(3, 0, 0)])
        self.assertEqual(self.lfi("log", self.output).stdout.count("(1000 times)"), 3)

    def test_text_has_the_lines_of_log_with_durations_and_faults(self):
        logged = self.preloaded(program("transfer"), "* * * recv record,log",
                                "* * * recv fail-inject when=4", env={"LFI_SUMMARY": "no"}).stderr
        lines = self.lfi("log", self.output).stdout.splitlines()
        self.assertEqual([line for line in lines if not LINE.fullmatch(line)], [])
        self.assertEqual([line.split(" <")[0].split(" ", 1)[1] for line in lines],
                         [line.split(" <")[0].split(" ", 1)[1] for line in logged.splitlines()])
        self.assertRegex(lines[3], r"fi_trecv\(.*\) = -FI_EIO INJECTED")
        self.assertRegex("\n".join(lines), r" = 0 <0\.\d{9}>")

    def test_a_call_costs_no_system_call(self):
        def system_calls(count):
            """Of the thread that calls; how many libfabric makes at its start varies."""
            self.new_output()
            variables = [f"{name}={value}" for name, value
                         in self.preload_variables(NUMBERED).items() if value]
            self.bare(["strace", "-f", "-o", "trace", "env", *variables,
                       *program("numbered", count=count)])
            entries = self.log().records
            self.assertEqual(len(entries), count)
            return re.findall(rf"^{entries[0]['tid']} +(\w+)\(",
                              (self.folder / "trace").read_text(), re.MULTILINE)

        for_one = system_calls(1)
        self.assertIn("exit", for_one)
        self.assertEqual(system_calls(20000), for_one)

    def test_a_forked_child_has_a_ring_of_its_own(self):
        parent, child, _ = self.preloaded(program("transfer", count=3, child_count=2, end="fork"),
                                          "* * * recv record").records
        self.assertEqual([(entry["pid"], entry["tid"]) for entry in self.log().records],
                         [(process["pid"],) * 2 for process in [parent] * 3 + [child] * 2
                          + [parent] * 3])

    def test_an_mpi_job_is_merged_and_has_a_track_for_each_rank(self):
        self.lfi_run(open_mpi([BUILD / "tests/integration/programs/mpi_exchange"]), EVERYTHING)
        entries = self.log().records
        self.assertEqual([(entry["rank"], entry["fields"]["len"]) for entry in entries
                          if entry["op"].startswith("fi_tsend") and entry["result"] == 0
                          and entry["fields"]["len"] in (1000, 3000)],
                         [(0, 1000), (1, 3000)] * 50)
        trace = json.loads(self.lfi("log", "--format", "perfetto", self.output).stdout,
                           parse_float=lambda text: int(text.replace(".", "")))
        names = {event["pid"]: event["args"]["name"] for event in trace["traceEvents"]
                 if event["name"] == "process_name"}
        origin = int(trace["otherData"]["origin_ns"])
        calls = [event for event in trace["traceEvents"]
                 if event["ph"] in "Xi" and "cat" not in event]
        self.assertEqual([(names[event["pid"]].split(":")[0], event["name"], origin + event["ts"])
                          for event in calls],
                         [(f"rank {entry['rank']}", entry["op"], entry["time_ns"])
                          for entry in entries])
        for event, entry in zip(calls, entries):
            self.assertIn(event.get("dur", 0), [entry["duration_ns"], entry["span_ns"]])


class Files(RecordCase):
    def recorded(self, command=None):
        self.preloaded(command or program("numbered"), NUMBERED, env=SMALL_RING)
        return self.result_files()[0]

    def test_equal_pids_get_tracks_of_their_own(self):
        shutil.copy(self.recorded(), self.output / "other-host.lfi")
        events = json.loads(self.lfi("log", "-f", "perfetto", self.output).stdout)["traceEvents"]
        named = {(event["pid"], event["tid"]) for event in events if event["name"] == "thread_name"}
        self.assertEqual(collections.Counter((event["pid"], event["tid"]) for event in events
                                             if event["ph"] == "X"), dict.fromkeys(named, 10))
        self.assertEqual(len({number for track in named for number in track}), 4)

    def test_bad_files_are_named_and_a_file_given_twice_is_read_once(self):
        good = self.recorded()
        data = good.read_bytes()
        (self.output / "cut.lfi").write_bytes(data[:-9])
        (self.output / "ring.lfi").write_bytes(data.replace(
            struct.pack("II", RECORD_SIZE, SMALL_CAPACITY), struct.pack("II", RECORD_SIZE, 2**31)))
        os.mkfifo(self.output / "pipe.lfi")
        result = self.log(self.output, f"{self.output}/./{good.name}", "missing", status=1)
        self.assertEqual(values(result.records), list(range(1, 11)))
        for message in ["cut.lfi: it is truncated", "ring.lfi: it is damaged",
                        "pipe.lfi: it is not a regular file", "missing: No such file"]:
            self.assertIn(message, result.stderr)

    def test_names_stay_text(self):
        path = self.recorded(self.renamed('a"\x1b\udcff', program("numbered")))
        path.write_bytes(path.read_bytes().replace(b"fi_cntr_set\0fid",
                                                   b'fi_"\x1b\xff\n_set\0\n"d'))
        for name in ["text", "json", "perfetto"]:
            result = self.lfi("log", "--format", name, self.output)
            self.assertNotIn("\x1b", result.stdout + result.stderr)
            if name == "perfetto":
                self.assertEqual(len(json.loads(result.stdout)["traceEvents"]), 13)
            else:
                self.assertEqual(len(result.stdout.splitlines()), 10)
        self.assertEqual({entry["program"] for entry in self.log().records}, {'a"\x1b\ufffd'})

    def test_it_says_when_no_file_has_a_ring(self):
        self.preloaded(program("transfer"), "* * * * count")
        result = self.lfi("log", "--format", "perfetto", self.output)
        self.assertEqual(json.loads(result.stdout)["traceEvents"], [])
        self.assertIn("no file has a ring", result.stderr)


class Follow(RecordCase):
    def start_follower(self):
        self.output.mkdir(mode=0o700, exist_ok=True)
        return self.start([COMMAND, "log", "--follow", "--format", "json", self.output])

    def wait_for(self, follower, text):
        def has_text():
            return any(text.encode() in os.pread(stream.fileno(), 2**24, 0)
                       for stream in follower.streams)
        self.wait_until(has_text, text)

    def wait_for_stop(self, job):
        self.wait_until(lambda: ") T " in Path(f"/proc/{job.pid}/stat").read_text(), "a stop")

    def start_job(self, count, stop_every):
        job = self.start(program("numbered", count=count, stop_every=stop_every),
                         {**self.preload_variables(NUMBERED), **SMALL_RING})
        self.wait_for_stop(job)
        return job

    def test_it_picks_up_new_records_and_processes_and_ends_with_them(self):
        follower = self.start_follower()
        job = self.start_job(60, 30)
        os.kill(job.pid, signal.SIGCONT)
        self.wait_for(follower, '"value": 30}')
        self.preloaded(program("numbered", count=3), NUMBERED)
        self.wait_for_stop(job)
        os.kill(job.pid, signal.SIGCONT)
        job.finish()
        result = follower.finish()
        self.assertEqual(values(result.records), [*range(1, 31), 1, 2, 3, *range(31, 61)])
        self.assertNotIn("fell behind", result.stderr)

    def test_it_says_when_it_fell_behind_and_ends_on_an_interrupt(self):
        job = self.start_job(10**6, 1000)
        os.kill(job.pid, signal.SIGCONT)
        follower = self.start_follower()
        self.wait_for(follower, '"value": 1000}')
        self.wait_for_stop(job)
        os.kill(job.pid, signal.SIGCONT)
        self.wait_for(follower, '"value": 2000}')
        os.kill(follower.pid, signal.SIGINT)
        result = follower.finish()
        os.kill(job.pid, signal.SIGKILL)
        ((read, overwritten, unfinished),) = totals(result)
        self.assertEqual((read, read + overwritten, unfinished), (len(result.records), 2000, 0))
        self.assertRegex(result.stderr, r"fell behind numbered .*: \d+ records were overwritten")
