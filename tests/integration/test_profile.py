"""What the library notes under `profile` and `count by=site`. test_sites.py names the places."""

import time

from rig import Case, each_provider, program
from rig.puppet import MS, PLAIN, RECEIVER, SENDER, PuppetCase


class Waits(PuppetCase):
    def waited(self, api):
        return sum(site["waiting_ns"] for site in self.report()["sites"] if site["api"] == api)

    def test_each_kind_of_wait_counts_though_the_rule_names_only_data(self):
        puppet = self.puppet("* * * data profile")
        with puppet.opened("tcp;ofi_rxm", wait="unspec", counters=1):
            puppet.leftovers(ms=200)
            puppet.ask("read", timeout=100)
            puppet.ask("counter_wait", threshold=99, timeout=100)
            for _ in range(10):
                puppet.ask("progress")
        for api, least in [("fi_cq_read", 50), ("fi_cq_sread", 90), ("fi_cntr_wait", 90),
                           ("fi_cntr_read", 20)]:
            self.assertGreater(self.waited(api), least * MS, api)

    def test_the_sleep_after_trywait_counts_and_the_computing_does_not(self):
        self.preloaded(program("idlers", scene="trywait"), "* * * * profile")
        self.assertGreater(self.waited("fi_trywait"), 250 * MS)
        self.assertLess(self.waited("fi_trywait"), self.report()["wall_ns"] - 250 * MS)

    def test_a_thread_that_is_blocked_at_exit_counts_once(self):
        self.preloaded(program("idlers", scene="exit"), "* * * * profile")
        self.assertIn(self.waited("fi_cq_sread"), range(200 * MS, self.report()["wall_ns"]))
        for thread in self.report()["threads"]:
            self.assertLessEqual(thread["waiting_ns"], thread["wall_ns"])

    def test_a_retried_post_waits_for_its_peer(self):
        puppet = self.puppet("* * * * track,profile",
                             "* * * fi_tsend fail error=EAGAIN armed=no for=200ms name=full")
        with puppet.opened("tcp;ofi_rxm"):
            self.lfi("arm", "full", self.output)
            puppet.post("fi_tsend", PLAIN)
        awaited = [peer for site in self.report()["sites"] for peer in site["awaited"]]
        self.assertGreater(sum(one["waiting_ns"] for one in awaited if one["peer"] == 1), 50 * MS)

    def test_the_timeline_keeps_its_size_and_its_sums(self):
        puppet = self.puppet("* * * * profile")
        with puppet.opened("shm"):
            sizes = []
            for pause in [0.0, 0.7]:
                time.sleep(pause)
                puppet.receive("fi_recv", 100)
                puppet.post("fi_send", 100)
                puppet.collect(1, SENDER)
                puppet.collect(1, RECEIVER)
                sizes.append(self.result_files()[0].stat().st_size)
        timeline = self.report()["timeline"]
        self.assertEqual((sum(timeline["messages"]), sum(timeline["bytes"])), (3, PLAIN + 200))
        self.assertEqual(sizes[0], sizes[1])

    def test_a_rule_that_acts_gets_no_ops_that_it_did_not_name(self):
        for action, has_polls in [("profile", True), ("profile,log", False),
                                  ("profile size=1..", False)]:
            text = self.lfi("explain", "-e", f"* * * send {action}", "app", "--provider", "shm",
                            "--endpoint", "rdm").stdout
            self.assertEqual("fi_cq_sread" in text, has_polls, text)


class Processes(Case):
    @each_provider
    def test_by_takes_a_list_and_a_child_has_sites_of_its_own(self, provider):
        self.preloaded(program("transfer", provider=provider, count=5, child_count=3, end="fork"),
                       "* * * send count by=peer,site", "* * * * profile")
        self.assertCountEqual(
            [(sum(site["calls"] for site in report["sites"] if site["api"] == "fi_tsend"),
              sum(peer["calls"] for peer in report["peers"])) for report in self.reports()],
            [(10, 10), (3, 3)])

    def test_threads_that_come_and_go_are_bounded_and_lose_no_message(self):
        self.preloaded(program("threads", provider="shm", threads=2, waves=200, writes=2, adds=0),
                       "* * * * profile")
        report = self.report()
        self.assertIn(len(report["threads"]), range(200, 262))
        self.assertEqual(sum(report["timeline"]["messages"]),
                         sum(row["ok"] for row in report["ops"] if row["sizes"] and
                             "recv" not in row["op"] and "mr" not in row["op"]))

    def test_slow_calls_are_timed(self):
        self.preloaded(program("transfer"), "* * * * profile", "* * * mr delay time=5ms")
        row = self.report().op("fi_mr_reg")
        self.assertGreaterEqual(row["total_ns"], row["ok"] * 5 * MS)

    def test_what_by_does_not_take(self):
        for value in ["peer,thread", "all"]:
            self.assertIn("only by peer and by site",
                          self.lfi("check", "-e", f"* * * * count by={value}", status=1).stderr)
