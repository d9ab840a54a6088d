"""The formats for other tools, with names that try to be more than text, and with bad files."""

import csv
import io
import os
import re
import struct
import unittest

from rig import LIBRARY, Case, machine, program

PROGRAM = os.fsdecode(b'=a"b,\\\x1b[2J\n\xff\xc3\xa9')
ESCAPED = '=a"b,\\\\x1b[2J\\x0a\\xff\u00e9'
FORMATS = ["text", "json", "yaml", "csv", "prometheus"]
VERSION_AT = 12


class Exports(Case):
    def setUp(self):
        super().setUp()
        command = self.renamed(PROGRAM, program("transfer", provider="shm", count=10, size=100))
        self.preloaded(command, "* * * data count,track by=peer name=yes",
                       "* * * send delay time=1us name=slow")
        (self.file,) = self.result_files()

    def export(self, name, **options):
        return self.lfi("report", "--format", name, self.output, **options)

    def test_no_format_passes_on_control_bytes(self):
        for name in FORMATS:
            with self.subTest(format=name):
                text = self.export(name).stdout.replace("\r\n", "\n")
                self.assertIn("[2J", text)
                self.assertNotRegex(text, r"[\x00-\x09\x0b-\x1f]|\[2J\n")

    def test_csv_has_the_counts_and_no_formula(self):
        text = self.export("csv").stdout
        self.assertEqual(text.count("\n"), text.count("\r\n"))
        rows = list(csv.DictReader(io.StringIO(text, newline=""), strict=True))
        self.assertEqual({row["program"] for row in rows}, {"'" + ESCAPED})
        numbers = ["ok", "again", "errors", "injected", "bytes"]
        self.assertEqual([[row["op"], *(int(row[key]) for key in numbers)] for row in rows],
                         [[op["op"], *(op[key] for key in numbers)] for op in self.report()["ops"]])
        self.assertEqual({row["op"]: int(row["max_ns"]) for row in rows if row["max_ns"]},
                         {row["op"]: row["max_ns"] for row in self.report()["latencies"]})

    def metrics_of_twins(self):
        """The copy has the same host and pid, as when a pid is used again."""
        (self.output / "twin.lfi").write_bytes(self.file.read_bytes())
        return self.export("prometheus").stdout

    def test_prometheus_has_the_counts_and_repeats_no_series(self):
        samples = [line.rsplit(" ", 1) for line in self.metrics_of_twins().splitlines()
                   if not line.startswith("#")]
        self.assertEqual(len(dict(samples)), len(samples))

        def values(pattern):
            return [float(value) for series, value in samples if re.match(pattern, series)]

        self.assertEqual(values('lfi_calls_total.*"fi_tsend".*outcome="ok"'), [10, 10])
        self.assertEqual(values('lfi_call_size_bytes_bucket.*"fi_tsend"'),
                         ([0] * 4 + [10] * 13) * 2)
        self.assertEqual(values('lfi_call_size_bytes_sum.*"fi_tsend"'), [1000, 1000])
        self.assertEqual(values("lfi_peer_bytes_total"), [1000, 1000])
        self.assertEqual(values('lfi_completion_seconds_bucket.*"fi_trecv".*le="68'), [10, 10])

    @unittest.skipUnless(machine.PROMTOOL, "needs promtool; `scripts/test --all` sets it up")
    def test_promtool_accepts_the_metrics(self):
        metrics = self.write("metrics.prom", self.metrics_of_twins())
        self.bare(["sh", "-c", '"$0" check metrics <"$1"', machine.PROMTOOL, metrics],
                  env={"LD_PRELOAD": None})

    def test_bad_files_are_named_and_the_rest_reported(self):
        whole = self.file.read_bytes()
        newer = bytearray(whole)
        struct.pack_into("I", newer, VERSION_AT, 2)
        bad = {"cut.lfi": (whole[:200], "truncated"), "newer.lfi": (newer, "newer"),
               "foreign.lfi": (b"hello, world\n", "not an lfi result file")}
        for name, (contents, _) in bad.items():
            (self.output / name).write_bytes(contents)
        for name in FORMATS:
            with self.subTest(format=name):
                result = self.export(name, status=1)
                self.assertIn("fi_tsend", result.stdout)
                for file, (_, cause) in bad.items():
                    self.assertRegex(result.stderr, f"{file}: .*{cause}")

    def test_the_library_carries_no_export(self):
        self.assertEqual(re.findall(rb"report_(?:yaml|csv|prometheus)|yaml_emitter_emit",
                                    LIBRARY.read_bytes()), [])
