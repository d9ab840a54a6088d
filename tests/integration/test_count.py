"""Counts are exactly what the program saw, however it ends."""

import os
import signal

from rig import Case, each_provider, program

TRANSMITS = """fi_send fi_sendv fi_sendmsg fi_inject fi_senddata fi_injectdata
    fi_tsend fi_tsendv fi_tsendmsg fi_tinject fi_tsenddata fi_tinjectdata
    fi_read fi_readv fi_readmsg fi_write fi_writev fi_writemsg
    fi_inject_write fi_writedata fi_inject_writedata""".split()
COUNT = "* * * data,cq count"


class Counting(Case):
    @each_provider
    def test_1000_sends_report_exactly_1000_and_their_bytes(self, provider):
        seen = self.preloaded(program("transfer", provider=provider, count=1000), COUNT).seen
        report = self.report()
        row = report.op("fi_tsend", provider=provider, endpoint="rdm")
        self.assertEqual((row["ok"], row["bytes"], row["errors"], row["injected"], row["sizes"]),
                         (1000, 100_000, 0, 0, {"64": 1000}))
        self.assertEqual(report.calls(), seen["calls"])
        self.assertEqual((report["program"], report["pid"], report["host"], report["state"]),
                         ("transfer", seen["pid"], os.uname().nodename, "exited"))

    def test_retries_are_counted_under_again(self):
        seen = self.preloaded(program("transfer", provider="tcp;ofi_rxm"), COUNT).seen
        retries = seen["calls"]["fi_tsend"]["again"]
        self.assertGreater(retries, 0, "rxm is expected to refuse sends while it connects")
        self.assertEqual(self.report().op("fi_tsend")["again"], retries)

    @each_provider
    def test_every_message_and_rma_call_is_counted_under_its_own_name(self, provider):
        command = program("transfer", provider=provider, op=TRANSMITS, size=32, count=3)
        seen = self.preloaded(command, COUNT).seen
        self.assertEqual(seen["delivered"], 3 * len(TRANSMITS))
        self.assertEqual(self.report().calls(), seen["calls"])

    @each_provider
    def test_counts_stay_exact_beside_other_actions(self, provider):
        command = program("transfer", provider=provider, op=TRANSMITS, size=32, count=2)
        seen = self.preloaded(command, COUNT, "* * * data,cq log to=/dev/null").seen
        self.assertEqual(self.report().calls(), seen["calls"])

    def test_sizes_fall_into_power_of_two_buckets(self):
        sizes = [0, 1, 63, 64, 127, 128, 70000]
        self.preloaded(program("transfer", provider="sockets", size=sizes, count=7), COUNT)
        row = self.report().op("fi_tsend")
        self.assertEqual(row["sizes"], {"0": 1, "1": 1, "32": 1, "64": 2, "128": 1, "65536": 1})
        self.assertEqual(row["bytes"], sum(sizes))

    def test_a_call_is_counted_once_however_many_rules_ask(self):
        self.preloaded(program("transfer"), "* * * send count name=a",
                       "* shm * fi_tsend count name=b", "* * * tagged count size=1.. name=c")
        report = self.report()
        self.assertEqual(report.op("fi_tsend")["ok"], 10)
        self.assertEqual([report.rule(name) for name in "abc"], [(10, 10), (10, 10), (20, 20)])

    def test_only_selected_ops_are_counted(self):
        command = program("transfer", op=["fi_send", "fi_tsend", "fi_tinject", "fi_write"])
        for ops, expected in [("tagged.send", {"fi_tsend", "fi_tinject"}),
                              ("recv", {"fi_recv", "fi_trecv"}),
                              ("fi_send,rma", {"fi_send", "fi_write"}),
                              ("data,!tagged,!recv", {"fi_send", "fi_write"})]:
            with self.subTest(ops=ops):
                self.new_output()
                self.preloaded(command, f"* * * {ops}")
                self.assertEqual(set(self.report().calls()), expected)


class SeveralProviders(Case):
    def test_providers_in_one_process_are_counted_apart(self):
        names = ["shm", "tcp;ofi_rxm", "sockets"]
        records = self.preloaded(program("transfer", provider=names), COUNT).records
        report = self.report()
        self.assertEqual({name: report.calls(provider=name) for name in names},
                         {record["provider"]: record["calls"] for record in records})

    def test_providers_in_one_process_get_their_own_rules(self):
        command = program("transfer", provider=["shm", "sockets"])
        records = self.preloaded(command, "* shm * send fail when=2",
                                 "* sockets * send fail when=3").records
        self.assertEqual([list(record["failed"]) for record in records], [["2"], ["3"]])

    def test_the_inner_layer_of_a_provider_is_not_counted(self):
        for provider in ["tcp;ofi_rxm", "udp;ofi_rxd"]:
            with self.subTest(provider=provider):
                self.new_output()
                self.preloaded(program("transfer", provider=provider), "* * * * count")
                report = self.report()
                self.assertEqual({row["provider"] for row in report["ops"]} - {"", None},
                                 {provider})
                self.assertEqual(report.op("fi_fabric")["ok"], 1)
                self.assertEqual(report.op("fi_endpoint")["ok"], 2)
                self.assertEqual(report.rows(op="fi_send") + report.rows(op="fi_recv"), [])


class Survival(Case):
    @each_provider
    def test_counts_survive_sigkill(self, provider):
        command = program("transfer", provider=provider, count=1000, end="kill")
        seen = self.preloaded(command, COUNT, status=-signal.SIGKILL).seen
        report = self.report()
        self.assertEqual(report.calls(), seen["calls"])
        self.assertEqual(report["state"], "died")

    @each_provider
    def test_a_forked_child_counts_in_a_file_of_its_own(self, provider):
        command = program("transfer", provider=provider, count=10, end="fork", child_count=7)
        _, child, parent = self.preloaded(command, COUNT).records
        self.assertEqual(len(self.result_files()), 2)
        self.assertEqual({report["pid"]: (report["state"], report.calls())
                          for report in self.reports()},
                         {seen["pid"]: ("exited", seen["calls"]) for seen in [child, parent]})

    def test_a_forked_child_has_a_file_though_a_filter_keeps_all_its_calls_out(self):
        self.preloaded(program("transfer", end="fork"), "* * * send fail size=1M.. armed=no")
        self.assertEqual(len(self.result_files()), 2)

    def test_a_forked_child_numbers_its_calls_from_one(self):
        records = self.preloaded(program("transfer", end="fork"), "* * * send fail when=3").records
        self.assertEqual([list(record["failed"]) for record in records], [["3"], ["3"], []])
