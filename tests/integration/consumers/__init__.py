"""What the tests of the consumer API share. probe.c says what its words mean."""

import json
import shutil

from rig import BUILD, LIBRARY, Case, machine, program

FOLDER = BUILD / "tests/integration/consumers"


def consumer(name):
    return FOLDER / f"lib{name}.so"


def host(name="host", **arguments):
    return [FOLDER / name, *program(name, **arguments)[1:]]


def preload(*libraries):
    return {"LD_PRELOAD": " ".join(map(str, [*machine.RUNTIME, *libraries]))}


class ConsumerCase(Case):
    def new_output(self):
        super().new_output()
        (self.folder / "events").unlink(missing_ok=True)

    def probed(self, command, *rules, probes=("watch",), env=None, **options):
        """Runs with one probe for each item of `probes`, registered in that order."""
        self.new_output()
        numbers = range(1, len(probes) + 1)
        # Constructors of preloaded libraries run from the last to the first.
        variables = preload(LIBRARY, *(consumer(f"probe{n}") for n in reversed(numbers)))
        variables.update({f"PROBE_{n}": words for n, words in zip(numbers, probes)})
        return self.preloaded(command, *rules, env={**variables, **(env or {})}, **options)

    def plugin(self, name="probe1"):
        """A copy whose permissions do not depend on the build folder's."""
        path = self.folder / f"{name}.so"
        shutil.copyfile(consumer(name), path)
        path.chmod(0o755)
        return path

    def events(self, **wanted):
        path = self.folder / "events"
        lines = path.read_text().splitlines() if path.exists() else []
        return [event for event in map(json.loads, lines) if wanted.items() <= event.items()]

    def values(self, hook, **wanted):
        return [event["value"] for event in self.events(hook=hook, **wanted)]
