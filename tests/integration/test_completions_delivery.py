"""Whether completion faults arrive: without a message, between threads, on any endpoint type."""

import json
from errno import EIO

from rig import EXAMPLES, Case, each_provider, open_mpi, program
from rig.puppet import PLAIN, RECEIVER, PuppetCase

FAIL = "* * * recv fail via=completion name=cut"


class Undelivered(PuppetCase):
    def state(self):
        document = json.loads(self.lfi("report", "-f", "json", self.output).stdout)
        (rule,) = document["processes"][0]["rules"]
        return rule["fired"], rule["undelivered"], len(document["warnings"])

    @each_provider
    def test_the_report_warns_of_a_receive_that_got_no_message(self, provider):
        result = self.preloaded(program("receives", scene="spare", provider=provider), FAIL)
        self.assertEqual(self.state(), (2, 1, 1))
        for text in [result.stderr, self.lfi("report", self.output).stdout]:
            self.assertIn("rule 'cut' did not deliver 1 of its 2 faults", text)

    def test_a_running_process_may_still_get_its_message(self):
        puppet = self.puppet(FAIL)
        puppet.ask("open", provider="tcp;ofi_rxm")
        puppet.receive("fi_recv", PLAIN)
        self.assertEqual(self.state(), (1, 1, 0))
        puppet.post("fi_send", PLAIN)
        puppet.collect(1, RECEIVER)
        self.assertEqual(self.state(), (1, 0, 0))

    def test_the_examples_advice_for_mpi_delivers_the_fault(self):
        text = (EXAMPLES / "truncated-receive.conf").read_text()
        (advice,) = [line[1:].strip() for line in text.splitlines() if line.startswith("#   ops")]
        config = self.write("mpi.conf", text.replace("ops    = recv", f"{advice}\nrank = 1"))
        result = self.lfi_run(open_mpi(program("mpi_exchange")), config=config, status=None)
        self.assertNotEqual(result.status, 0)
        self.assertEqual(self.state(), (1, 0, 0))


class Threads(Case):
    """Under load. test_added_calls.Order forces the interleavings that would reorder."""

    COUNT = 3000

    def play(self, scene):
        for provider in ["tcp;ofi_rxm", "shm"]:
            self.new_output()
            command = program("receives", scene=scene, provider=provider, count=self.COUNT,
                              wait="unspec", threading="safe")
            seen = self.preloaded(command, "* * * recv delay via=completion time=1us").seen
            self.assertEqual((seen["received"], seen["context_sum"]),
                             (self.COUNT, sum(range(self.COUNT + 1))), provider)
            self.assertEqual(self.report()["rules"][0]["delay"]["count"], self.COUNT, provider)
            yield seen

    def test_completions_stay_in_order_while_another_thread_reads_none(self):
        self.assertEqual([seen["reordered"] for seen in self.play("nudged")], [0, 0])

    def test_two_blocked_readers_lose_none(self):
        """What two threads read at the same time has no order, with or without lfi."""
        self.assertEqual(len(list(self.play("readers"))), 2)


class EndpointTypes(Case):
    def test_connected_and_datagram_endpoints_fail_drop_and_delay(self):
        """Only two of the four sends move a message, and one of the receives fails."""
        for scene, kind, provider in [("connected", "msg", "tcp"), ("connected", "msg", "sockets"),
                                      ("datagram", "dgram", "udp")]:
            with self.subTest(endpoint=kind, provider=provider):
                self.new_output()
                *entries, _ = self.preloaded(
                    program("endpoints", scene=scene, provider=provider, receives=[64, 72],
                            sends=[8, 16, 24, 32]),
                    f"* * {kind} send delay via=completion time=5ms size=32",
                    f"* * {kind} send fail via=completion size=16",
                    f"* * {kind} send drop size=24",
                    f"* * {kind} recv fail via=completion size=64").records
                self.assertEqual([entry for entry in entries if entry[0] < 64],
                                 [[8, 0], [16, EIO], [24, 0], [32, 0]])
                self.assertEqual([entry for entry in entries if entry[0] >= 64],
                                 [[64, EIO], [72, 0]])
                delay = self.report()["rules"][0]["delay"]
                self.assertEqual(delay["count"], 1)
                self.assertGreaterEqual(delay["max_ns"], 5_000_000)
