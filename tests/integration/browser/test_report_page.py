"""The pages of `lfi report` and `lfi vary`, of real jobs, as a browser shows them."""

import base64
import gzip
import importlib
import json
import re
import shlex
import sys

from rig import COMMAND, SOURCE, Case, lengthy, open_mpi, program
from rig.browser import Browser
from rig.puppet import RECEIVER, SENDER, PuppetCase

sys.path.append(str(SOURCE / "tests/bench"))
write_crowd = importlib.import_module("crowd").write_crowd

TRANSFER = program("transfer", provider="tcp;ofi_rxm", count=20)
HOSTILE = "</script><img src=x onerror=console.error(1)>&amp;<!--'\""
# mpi_halo sends this much to the next rank, in 40 messages.
UP = "2.5 MiB"


class PageCase(Case):
    def show(self, html):
        """Whatever the test does, the page may load nothing, and give no console error."""
        page = self.write("page.html", html)
        browser = self.enterContext(Browser())
        self.addCleanup(lambda: self.assertEqual(
            (browser.errors, {url.partition("#")[0] for url in browser.requests}),
            ([], {page.as_uri()})))
        browser.open(page)
        return browser

    def show_report(self, path=None):
        return self.show(self.lfi("report", "--format", "html", path or self.output).stdout)

    def section(self, browser, title):
        (text,) = [text for text in browser.texts("section") if text.startswith(title + "\n")]
        return " ".join(text.split())

    def rows(self, browser, heading):
        """Of the table after it, as maps from each column's title."""
        titles, *rows = browser.evaluate(
            f"[...[...document.querySelectorAll('h2, h3')].find(h => h.innerText == "
            f"{json.dumps(heading)}).nextElementSibling.querySelector('table').rows]"
            ".map(row => [...row.cells].map(cell => cell.innerText.trim()))")
        return [dict(zip(titles, row)) for row in rows]

    def tip(self, browser):
        (text,) = browser.evaluate("[...document.querySelectorAll('.tip')].filter(tip =>"
                                   "getComputedStyle(tip).visibility == 'visible')"
                                   ".map(tip => tip.innerText)")
        return " ".join(text.split())

    def run_halo(self, *rules):
        """Rank 2 of 4 is slow."""
        self.lfi_run(open_mpi([*program("mpi_halo"), 2], ranks=4),
                     "* * * * count,track,profile by=peer", *rules, flags=["-q"])


class SmallJob(PageCase):
    @lengthy
    def test_a_job_with_a_slow_rank(self):
        self.run_halo("* * * tagged.send delay time=1ms rank=1 when=30 name=hiccup")
        browser = self.show_report()
        for check in [self.check_figures, self.check_timeline, self.check_matrix,
                      self.check_sorting, self.check_keyboard, self.check_narrowing,
                      self.check_looks, self.check_without_scripts]:
            with self.subTest(check.__name__):
                check(browser)

    def check_figures(self, browser):
        self.assertEqual(browser.texts("h2"),
                         ["What matters", "Waiting", "Call sites", "Traffic", "Setup"])
        text = self.lfi("report", self.output).stdout
        shares = re.findall(r"(?m)^  (rank \d) +(\S+ \S+) +(\S+%)", text)
        self.assertEqual(len(shares), 4, text)
        self.assertEqual([(row["process"], row["waiting"], row["share"])
                          for row in self.rows(browser, "Waiting")], shares)
        matters = self.section(browser, "What matters")
        self.assertEqual("rank 2 is probably the straggler" in matters, "straggler" in text)
        self.assertIn("Rule 'hiccup' (ops=tagged.send action=delay time=1ms rank=1 when=30) "
                      "fired 1 time, in rank 1.", matters)
        self.assertEqual(browser.texts(".good"), [])
        self.assertIn(("MPI_Waitall", "exchange_halos"),
                      [(row["call"], row["from"].partition(" ")[0])
                       for row in self.rows(browser, "Where it waits")])
        self.assertRegex(self.section(browser, "Traffic"), r"64 KiB 160 .* fi_trecv tcp;ofi_rxm")
        self.assertRegex(self.section(browser, "Setup"),
                         r"tcp;ofi_rxm on domain lo.* hiccup delay .*/mpi_halo 2 ")

    def check_timeline(self, browser):
        levels = browser.evaluate("data.processes.map(p => [...p.activity[0][1]]"
                                  ".map((_, i) => levelAt(p.activity[0], i) || 0))")
        length = browser.evaluate("data.lengthNs")
        for row, report in zip(levels, self.reports(), strict=True):
            self.assertAlmostEqual(sum(row) / len(row), report["waiting_ns"] / length, delta=0.03)
        self.assertEqual(len(browser.texts(".mark")), 1)
        browser.point(".mark.fault")
        self.assertRegex(self.tip(browser), r"^rank 1, .* rule 'hiccup' \(delay\) fired at ")
        # Its 30th send comes after ten steps of 20 ms, and before 25 of 100 ms.
        at = browser.evaluate("data.processes[1].marks[0][2]")
        self.assertGreater(at, 0.2e9)
        self.assertGreater(length - at, 2.5e9)

    def check_matrix(self, browser):
        browser.point("#matrix .plot", across=3 / 8, down=1 / 8)
        self.assertRegex(self.tip(browser), f"^rank 0 to rank 1 {UP} in 4\\d calls")
        browser.point("#matrix .plot", across=1 / 8, down=3 / 8)
        self.assertRegex(self.tip(browser), "^rank 1 to rank 0 640 KiB in")

    def check_sorting(self, browser):
        def durations():
            units = {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}
            cells = [row["waiting"].split() for row in self.rows(browser, "Where it waits")]
            return [float(number) * units[unit] for number, unit in cells]

        title = "section:nth-of-type(4) th:nth-child(%d) button"
        before = durations()
        browser.point(title % 3, click=True)
        self.assertEqual(durations(), sorted(before, reverse=True))
        browser.press("Enter")
        self.assertEqual(durations(), sorted(before))
        browser.point(title % 5, click=True)
        calls = [row["call"] for row in self.rows(browser, "Where it waits")]
        self.assertEqual(calls, sorted(calls, key=str.lower))
        self.assertGreater(len(set(calls)), 1)

    def check_keyboard(self, browser):
        browser.point("h1")
        browser.evaluate("document.querySelector('select').focus()")
        for _ in range(30):
            browser.press("Tab")
            if browser.evaluate("document.activeElement.matches('#timeline .picks')"):
                break
        browser.press(*["ArrowUp"] * 3, "ArrowDown", "ArrowDown", "ArrowRight")
        self.assertRegex(self.tip(browser), "^rank 2, around ")
        browser.press("Enter")
        browser.wait_for("document.querySelector('select').value == 'rank-2'")
        self.assertRegex(self.tip(browser), "^rank 2, around ")
        browser.press("Escape")
        browser.wait_for("document.querySelector('select').value == 'all'")

    def check_narrowing(self, browser):
        whole = self.section(browser, "Traffic")
        browser.point("td a[href='#rank-3']", click=True)
        browser.wait_for("document.querySelector('select').value == 'rank-3'")
        self.assertIn(f"process {self.reports()[3]['pid']} on",
                      self.section(browser, "What matters"))
        self.assertEqual([row["process"] for row in self.rows(browser, "Waiting")], ["rank 3"])
        self.assertEqual(browser.texts("#timeline .down span"), ["rank 3"])
        peer = self.rows(browser, "Peers")[0]
        self.assertEqual((peer["from"], peer["to"], peer["bytes"]), ("rank 3", "rank 0", UP))
        self.assertIn("64 KiB 40 ", self.section(browser, "Traffic"))
        self.assertNotIn("hiccup", self.section(browser, "Setup"))
        browser.point(".widen", click=True)
        browser.wait_for("document.querySelector('select').value == 'all'")
        self.assertEqual(self.section(browser, "Traffic"), whole)

    def check_looks(self, browser):
        def is_dark():
            page, ink = (int(re.search(r"\d+", browser.evaluate(
                f"getComputedStyle(document.body).{name}"))[0])
                for name in ["backgroundColor", "color"])
            self.assertGreater(abs(page - ink), 180)
            return page < ink

        for scheme, media, dark in [("dark", "print", False), ("dark", "screen", True),
                                    ("light", "screen", False)]:
            browser.emulate(scheme, media)
            self.assertEqual(is_dark(), dark, (scheme, media))
        self.assertEqual(base64.b64decode(browser.call("Page.printToPDF")["data"])[:4], b"%PDF")
        browser.resize(400, 800)
        self.assertEqual(browser.evaluate("document.documentElement.scrollWidth"), 400)

    def check_without_scripts(self, browser):
        browser.call("Emulation.setScriptExecutionDisabled", value=True)
        browser.call("Page.reload")
        browser.wait_for("!document.querySelector('select') && !!document.querySelector('footer')")
        self.assertEqual(len(self.rows(browser, "Waiting")), 4)
        self.assertIn("This chart needs JavaScript", self.section(browser, "Waiting"))


class LargeJob(PageCase):
    @lengthy
    def test_one_slow_rank_among_2000_can_be_seen_and_chosen(self):
        self.run_halo()
        write_crowd(COMMAND, self.output, self.folder / "large",
                    [2 if rank == 1234 else 0 for rank in range(2000)])
        browser = self.show_report(self.folder / "large")
        self.assertLess((self.folder / "page.html").stat().st_size, 5e6)
        self.assertLess(browser.evaluate("document.documentElement.scrollHeight"), 6000)
        browser.point("#matrix .plot", across=0.001, down=0.001)
        self.assertRegex(self.tip(browser), r"^ranks 0\.\.15 to ranks 0\.\.15 ")
        browser.point("#timeline .picks", down=1235 / 2000)
        self.assertRegex(self.tip(browser), "^rank 1234, ")
        browser.point("#timeline .picks", down=1235 / 2000, click=True)
        browser.wait_for("document.querySelector('select').value == 'rank-1234'")
        self.assertIn(f"process {self.reports()[2]['pid']} on",
                      self.section(browser, "What matters"))
        self.assertEqual(self.rows(browser, "Peers")[0]["to"], "rank 1235")


class Troubles(PageCase, PuppetCase):
    def test_a_hang_leads_with_its_verdict(self):
        self.start(self.run_command(open_mpi([*program("mpi_traffic"), "stuck"])))
        self.wait_until(lambda: self.lfi("why", self.output, status=None).stdout
                        .startswith("mismatch"), "the hang")
        browser = self.show_report()
        self.assertRegex(browser.texts(".alert")[0], r"^mismatch: rank 1 .* tag 42 .* tag 43")
        self.assertIn("777 B", [row["size"] for row in
                                self.rows(browser, "Outstanding operations, oldest first")])
        self.assertEqual(browser.texts(".good"), [])
        self.assertIn("Messages from rank to rank", browser.texts("h3"))
        browser.point(".alert a[href='#rank-1']", click=True)
        browser.wait_for("document.querySelector('select').value == 'rank-1'")
        self.assertEqual([row["to"] for row in self.rows(browser, "Messages sent")], ["rank 0"])

    def test_a_failure_is_named_and_marked(self):
        puppet = self.puppet("* * * * count,track,profile")
        with puppet.opened("tcp;ofi_rxm", caps="msg,tagged,directed_recv"):
            puppet.receive("fi_trecv", 100, tag=0x77, to=SENDER)
            puppet.post("fi_tsend", 300, tag=0x77)
            puppet.collect(1, RECEIVER)
        browser = self.show_report()
        self.assertRegex(self.section(browser, "What matters"), "fi_trecv failed with FI_ETRUNC")
        self.assertEqual(len(browser.texts(".mark.failure")), 1)

    def test_a_finding_is_shown_with_its_stack(self):
        self.lfi_run(program("sloppy", provider="tcp;ofi_rxm"), "* * * * validate demand=yes",
                     status=None)
        browser = self.show_report()
        self.assertRegex(self.section(browser, "What matters"),
                         r"missing-desc in pid \d+: .* at send_header \(sloppy\.c:")
        self.assertEqual(browser.texts(".good"), [])


class Oddities(PageCase):
    def test_the_rules_that_an_empty_page_names_fill_it(self):
        job = open_mpi(program("mpi_traffic"))
        self.lfi_run(job, "* * * send log")
        browser = self.show_report()
        rules = browser.texts(".note code")
        for title in ["Waiting", "Call sites", "Traffic"]:
            self.assertIn("The rule * * * ", self.section(browser, title))
        self.new_output()
        self.lfi_run(job, *rules)
        browser = self.show_report()
        self.assertEqual(browser.texts(".note"), [])
        self.assertEqual(len(browser.texts("#timeline canvas, #matrix canvas")), 2)

    def test_only_a_job_that_was_watched_whole_gets_a_clean_bill(self):
        def is_green(*rules, lose_a_file=False):
            self.new_output()
            self.lfi_run(open_mpi(program("mpi_traffic")), *rules)
            if lose_a_file:
                self.result_files()[0].unlink()
            return "<p class=good>" in self.lfi("report", "-f", "html", self.output).stdout

        self.assertTrue(is_green())
        self.assertFalse(is_green(lose_a_file=True))
        self.assertFalse(is_green("* * * send count"))
        self.assertFalse(is_green("* * * * count,track rank=1"))

    def test_users_text_stays_text(self):
        name = "<b>&lt;\x1b<!--"
        self.lfi_run(self.renamed(name, TRANSFER),
                     config=self.write("<i>&.conf", "* * * * count,track,profile\n"
                                                    "* * * send delay time=1ms\n"),
                     env={"FI_NOTE": HOSTILE + "\udcff"})
        browser = self.show_report()
        for _ in ["the job", "the process"]:
            setup = self.section(browser, "Setup")
            self.assertIn(f"FI_NOTE={HOSTILE}\\xff", setup)
            self.assertIn(r"/<b>&lt;\x1b<!-- provider=", setup)
            self.assertIn(r"of <b>&lt;\x1b<!-- on", browser.evaluate("document.title"))
            browser.point(".mark.fault")
            self.assertIn("/<i>&.conf:2' (delay) fired 20 times", self.tip(browser))
            self.assertEqual(browser.texts("img, h1 b, p i, td i, .tip i"), [])
            browser.point("#timeline .picks", click=True)
            browser.wait_for("document.querySelector('select').value != 'all'")

    def test_a_file_of_the_first_release_makes_a_page(self):
        file = self.folder / "old.lfi"
        file.write_bytes(gzip.decompress(
            (SOURCE / "tests/integration/released/format1.lfi.gz").read_bytes()))
        browser = self.show_report(file)
        self.assertEqual([row["rule"] for row in self.rows(browser, "Rules")],
                         ["watch", "flaky", "slow"])

    def test_an_empty_folder_says_so(self):
        self.output.mkdir()
        self.assertIn(f"no result files in {self.output}", self.show_report().texts("p"))


class Vary(PageCase):
    def test_the_curve_has_each_value_to_scale(self):
        browser = self.show(self.lfi(
            "vary", "--format", "html", "--repeat", 1, "-e", "* * * send delay",
            "time=0,20ms,80ms", "--", *TRANSFER).stdout)
        points = browser.evaluate("[...document.querySelectorAll('circle')].map(point =>"
                                  "[point.cx.baseVal.value, point.cy.baseVal.value])")
        (x0, _), (x1, _), (x2, _) = points
        self.assertAlmostEqual((x1 - x0) / (x2 - x0), 0.25, delta=0.01)
        times = [float(cell.split()[0]) for cell in browser.texts("td:nth-child(2)")]
        self.assertGreaterEqual(times[2], 20 * 0.08)
        floor = browser.evaluate("document.querySelector('.grid').getBBox().y")
        for (_, y), seconds in zip(points, times, strict=True):
            self.assertAlmostEqual((floor - y) / (floor - points[2][1]), seconds / times[2],
                                   delta=0.03)

    def test_a_failed_run_shows_its_output_as_text(self):
        browser = self.show(self.lfi(
            "vary", "--format", "html", "-e", "* * * send delay", "time=0,1ms", "--",
            "sh", "-c", 'echo "$0"; exit 3', HOSTILE, status=1).stdout)
        self.assertIn("time=0 failed with status 3", browser.texts(".alert")[0])
        self.assertEqual(browser.texts(".detail"), [f"| {HOSTILE}"])
        self.assertEqual(shlex.split(browser.texts("p")[0])[-1], HOSTILE)
