"""The page of lfi diff."""

from rig import Case, open_mpi, program
from rig.browser import Browser

MARKUP = "<img src=x onerror=console.error(1)>&amp;\"'"
BARS = """[...document.querySelectorAll("tbody tr")].filter(row => /^rank/.test(row.innerText))
    .map(row => [...row.querySelectorAll(".bar")].pop())
    .map(cell => cell ? parseFloat(getComputedStyle(cell, "::before").width) : 0)"""


class DiffPage(Case):
    def made(self, name, command, env=None):
        self.output = self.folder / name
        self.lfi_run(command, flags=["-q"], env=env)
        return name

    def opened(self, a, b):
        page = self.write("page.html", self.lfi("diff", "-f", "html", a, b, status=None).stdout)
        browser = self.enterContext(Browser())
        browser.open(page)
        self.assertEqual((browser.errors, browser.requests), ([], [page.as_uri()]))
        return browser

    def test_the_slow_rank_comes_first_and_has_the_shortest_bar(self):
        browser = self.opened(self.made("good", open_mpi(program("mpi_steps"))),
                              self.made("bad", open_mpi([*program("mpi_steps"), 1, 500])))
        self.assertIn("the traffic is the same", browser.texts("p")[0])
        self.assertRegex(browser.texts(".alert")[0], "^rank 1 is slow in B")
        waiter, slow = browser.evaluate(BARS)
        self.assertGreater(waiter, slow)
        self.assertIn("MPI_Allreduce", browser.texts("td"))

    def test_users_text_stays_text(self):
        odd = self.made(MARKUP, self.renamed(MARKUP, program("transfer")), {"FI_ODD": MARKUP})
        browser = self.opened(self.made("plain", program("transfer")), odd)
        self.assertEqual(browser.evaluate("document.images.length"), 0)
        self.assertIn(MARKUP, browser.evaluate("document.title"))
        self.assertIn(MARKUP, browser.texts("td"))
        self.assertIn(f"FI_ODD is {MARKUP} in B, and not set in A", browser.texts(".alert"))

    def test_a_run_and_itself_have_no_alert(self):
        run = self.made("run", program("transfer"))
        browser = self.opened(run, run)
        self.assertEqual(browser.texts("p")[0], "Nothing stands out; the traffic is the same")
        self.assertEqual(browser.texts(".alert"), [])
