"""The trace of `lfi log --format perfetto`, and the MPI jobs that it is tested on."""

import collections
import json

from . import machine
from .case import Case

RULE = "* * * * record,track,profile"


class Trace:
    """Its slices and counters are dicts with `start` and `end` in wall-clock ns, and `rank`."""

    def __init__(self, result):
        document = json.loads(result.stdout, parse_float=lambda text: int(text.replace(".", "")))
        self.text, self.notes, self.events = result.stdout, result.stderr, []
        ranks, begun = {}, collections.defaultdict(list)
        for event in document["traceEvents"]:
            if event["name"] == "process_sort_index":
                ranks[event["pid"]] = event["args"]["sort_index"]
            if event["ph"] == "M":
                continue
            start = int(document["otherData"]["origin_ns"]) + event["ts"]
            if event["ph"] == "e":
                begun[event["cat"], event["id"]].pop()["end"] = start
                continue
            self.events.append({"cat": "call", "args": {}, **event, "rank": ranks[event["pid"]],
                                "start": start, "end": start + event.get("dur", 0)})
            if event["ph"] == "b":
                begun[event["cat"], event["id"]].append(self.events[-1])

    def of(self, category, **wanted):
        return sorted((event for event in self.events
                       if event["cat"] == category and wanted.items() <= event.items()),
                      key=lambda event: event["start"])

    def waited(self, **wanted):
        return sum(wait["dur"] for wait in self.of("waiting", **wanted))

    def counter(self, key, **wanted):
        return [step["args"][key] for step in self.of("counter", **wanted) if key in step["args"]]

    def arrows(self):
        """For each, the call at its tail and the receives that end at its head."""
        calls = {(call["pid"], call["start"]): call for call in self.of("call", ph="X")}
        tails = {mark["bind_id"]: calls[mark["pid"], mark["start"]]
                 for mark in self.of("message", flow_out=True)}
        receives = collections.defaultdict(list)
        for op in self.of("op"):
            if "recv" in op["name"]:
                receives[op["pid"], op["end"]].append(op)
        return [(tails[mark["bind_id"]], receives[mark["pid"], mark["start"]], mark)
                for mark in self.of("message", flow_in=True)]


class TraceCase(Case):
    def trace(self, *paths):
        return Trace(self.lfi("log", "--format", "perfetto", *paths or [self.output]))

    def compiled(self, name, for_mpich=False):
        """With line numbers, whatever the build has."""
        compiler = ([machine.MPICH / "bin/mpicc", f"-Wl,-rpath,{machine.MPICH}/lib"] if for_mpich
                    else ["mpicc.openmpi"])
        self.bare([*compiler, "-g", machine.PROGRAM_SOURCES / f"{name}.c", "-o", name],
                  env={"MPICH_CC": "gcc", "LD_PRELOAD": None, "LD_LIBRARY_PATH": None})
        return f"./{name}"
