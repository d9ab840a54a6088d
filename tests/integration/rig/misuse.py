"""Playing scenes of programs/misuse/ under `validate`."""

import dataclasses
import re

from .case import Case
from .machine import program

VALIDATE = "* * * * validate"
PRINTED = re.compile(r"(?m)^lfi: ([a-z-]+): (.*) \(see (fi_\w+\(\d\))\)$")


@dataclasses.dataclass
class Played:
    status: int
    noted: list
    findings: list

    @property
    def checks(self):
        return sorted({finding["check"] for finding in self.findings})

    @property
    def counts(self):
        return [(finding["check"], finding["count"]) for finding in self.findings]


class MisuseCase(Case):
    def play(self, *scenes, rules=(VALIDATE,), env=None):
        """A Played for each scene. Without rules lfi is not loaded. Sets self.stderr."""
        command = [*program("misuser"), *scenes]
        self.new_output()
        if rules:
            result = self.preloaded(command, *rules, env={"LFI_SUMMARY": "no", **(env or {})})
            found = {report["pid"]: report["findings"] for report in self.reports()}
        else:
            result = self.bare(command, env)
            found = {record["pid"]: [] for record in result.records}
        self.stderr = result.stderr
        return [Played(record["status"], record["noted"][:-1], found[record["pid"]])
                for record in result.records]

    def check_pairs(self, check, pages, *pairs, **options):
        """Each pair is (scene, wrong, right). With `wrong` in place of its {} the scene trips
        the check and no other, and with `right` it trips none. Either may be a list."""
        expected = {}
        for scene, *fillings in pairs:
            for filling, checks in zip(fillings, [[check], []]):
                for text in [filling] if isinstance(filling, str) else filling:
                    expected[scene.format(text)] = checks
        played = dict(zip(expected, self.play(*expected, **options)))
        self.assertEqual([scene for scene in played if played[scene].status], [], self.stderr)
        self.assertEqual({scene: [finding["message"] for finding in one.findings]
                          for scene, one in played.items() if one.checks != expected[scene]}, {})
        printed = PRINTED.findall(self.stderr)
        self.assertEqual({name for name, _, _ in printed}, {check})
        self.assertLessEqual({page for _, _, page in printed}, {f"{p}(3)" for p in pages.split()})
