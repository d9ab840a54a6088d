"""What the command makes of the findings of `validate`."""

import signal

from rig import Case, program

VALIDATE = "* * * * validate"
GATE = ["--error-exitcode", "42"]


def injector(size):
    return program("transfer", provider="sockets", op="fi_inject", size=size, count=1)


def followed_by(command, script):
    return ["sh", "-c", f'"$@"; {script}', "sh", *command]


class Findings(Case):
    def test_the_processes_of_a_job_share_a_finding_in_every_view(self):
        text = self.lfi_run(followed_by(injector(4096), '"$@"; true'), VALIDATE, flags=GATE,
                            status=42).stderr
        self.assertRegex(" ".join(text.split()),
                         r"Findings, earliest first ! too-large 2 times in pids? \d+.*4096.*"
                         r"\(see fi_\w+\(3\)\) in fi_inject at \w+ \(\w+\.c:\d+\)")
        for report in self.reports():
            (finding,) = report["findings"]
            self.assertEqual((finding["check"], finding["count"], finding["op"], finding["other"]),
                             ("too-large", 1, "fi_inject", None))
            self.assertEqual(finding["sites"][0]["source"], finding["frames"][0]["source"])
            self.assertEqual(finding["frames"][-1]["function"], "main")
            self.assertEqual(report["sites"], [])
        self.assertRegex(self.lfi("report", "-f", "prometheus", self.output).stdout,
                         r'(?m)^lfi_findings_total\{.*check="too-large"\} 1$')
        self.assertIn("2 findings", self.lfi("top", self.output).stdout)

    def test_a_finding_gives_the_status_and_the_verdict_after_a_crash(self):
        rules = [VALIDATE, "* * * fi_inject kill signal=KILL"]
        self.lfi_run(injector(4096), *rules, flags=GATE, status=42)
        self.assertRegex(" ".join(self.lfi("why", self.output, status=1).stdout.split()),
                         r"pid \d+ died after the finding too-large")
        self.new_output()
        self.lfi_run(injector(8), *rules, flags=GATE, status=-signal.SIGKILL)

    def test_an_interrupt_still_ends_lfi(self):
        self.lfi_run(followed_by(injector(4096), "kill -INT $$"), VALIDATE, flags=GATE,
                     status=-signal.SIGINT)

    def test_only_a_validated_job_says_that_it_has_none(self):
        self.assertIn("No findings in the 1 process",
                      self.lfi_run(injector(8), VALIDATE, flags=GATE).stderr)
        self.new_output()
        self.assertNotIn("findings", self.lfi_run(injector(8), "* * * * count").stderr)
