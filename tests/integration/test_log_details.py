"""What `log` and every format of `lfi log` show of events, completions, errors and retries."""

import json
import re
import signal
import time

from rig import program
from rig.puppet import ETRUNC, MS, RECEIVER, PuppetCase

REMOTE_CQ_DATA = 1 << 17
LINE = re.compile(r".* tid=\d+ (\w+)\((.*)\) = (\S+).*")


class Details(PuppetCase):
    def watched(self, ops):
        return self.puppet(f"* * * {ops} log,record to=calls-{self.outputs + 1}.log")

    def printed(self, name):
        return self.lfi("log", "--format", name, self.output)

    def lines(self, op):
        """The matches for `op` in the log, and those in the text of `lfi log`."""
        texts = [(self.folder / f"calls-{self.outputs}.log").read_text(),
                 self.printed("text").stdout]
        return [[line for line in map(LINE.fullmatch, text.splitlines()) if line[1] == op]
                for text in texts]

    def trace(self):
        return json.loads(self.printed("perfetto").stdout,
                          parse_float=lambda text: int(text.replace(".", "")))["traceEvents"]

    def shown(self, op):
        """The fields of each `op` that was no empty poll, on which all four outputs must agree."""
        fields = [entry["fields"] for entry in self.printed("json").records if entry["op"] == op]
        self.assertEqual([event["args"]["fields"] for event in self.trace()
                          if event["name"] == op and event["ph"] in "Xi"], fields)
        for lines in self.lines(op):
            self.assertEqual([line[2] for line in lines if line[3] != "-FI_EAGAIN"],
                             [", ".join(f"{key}={value}" for key, value in each.items())
                              for each in fields])
        return fields

    def test_an_event_has_its_kind_and_fid_and_so_has_an_error(self):
        puppet = self.watched("eq,fi_accept,fi_connect")
        puppet.ask("open", provider="tcp", endpoint="msg", caps="msg")
        seen = puppet.ask("reject")
        ends = [self.shown(op)[0]["fid"] for op in ["fi_connect", "fi_accept"]]
        self.assertCountEqual([(each["event"], each["event_fid"])
                               for each in self.shown("fi_eq_sread")[1:]],
                              [("FI_CONNECTED", end) for end in ends])
        self.assertEqual([(each.get("event"), each.get("event_fid"))
                          for each in self.shown("fi_eq_read")],
                         [("FI_CONNREQ", seen["listener"]), (None, None)])
        (error,) = self.shown("fi_eq_readerr")
        self.assertEqual((error["event_fid"], error["err"], error["prov_errno"]),
                         (seen["client"], "FI_ECONNREFUSED", seen["prov_errno"]))

    def test_a_completion_has_its_data_if_it_came_with_any_and_the_format_has_room(self):
        puppet = self.watched("cq")
        calls = ["fi_senddata", "fi_send", "fi_senddata"] * 10
        expected = []
        for name in ["context", "msg", "data", "tagged"]:
            with puppet.opened("shm", cq_format=name):
                for context, call in enumerate(calls, 1):
                    puppet.receive("fi_recv", 8, context)
                    puppet.post(call, 8)
                    has_data = call == "fi_senddata" and name in ["data", "tagged"]
                    expected.append((hex(context), "0x7" if has_data else None))
                puppet.collect(len(calls), RECEIVER, batch=len(calls))
        self.assertEqual([(each["context"], each.get("data")) for each in self.shown("completion")
                          if each["context"] != "0x0"], expected)

    def test_an_error_entry_has_its_data_and_the_numbers_that_the_program_got(self):
        puppet = self.watched("cq")
        errors = []
        for provider in ["shm", "tcp;ofi_rxm", "sockets"]:
            with puppet.opened(provider):
                puppet.receive("fi_recv", 8, 5)
                puppet.post("fi_senddata", 16)
                errors += puppet.collect(1, RECEIVER)
        names = {ETRUNC: "FI_ETRUNC", -ETRUNC: "-FI_ETRUNC"}
        self.assertEqual([(each["err"], each["prov_errno"])
                          for each in self.shown("fi_cq_readerr")],
                         [(names[error["error"]], error["prov_errno"]) for error in errors])
        data = [each.get("data") for each in self.shown("completion") if each["context"] == "0x5"]
        self.assertEqual(data, [hex(error["data"]) if error["flags"] & REMOTE_CQ_DATA else None
                                for error in errors])
        self.assertIn("0x7", data)
        for lines in self.lines("completion"):
            self.assertEqual([line[3] for line in lines if line[3] != "0"], ["-FI_ETRUNC"] * 3)

    def test_a_run_of_retries_lasts_from_the_first_start_to_the_last_end(self):
        puppet = self.puppet("* * * send log,record to=calls-2.log",
                             "* * * send fail-inject error=EAGAIN when=1..3",
                             "* * * send delay time=20ms")
        puppet.ask("open", provider="shm")
        started = time.monotonic_ns()
        for _ in range(3):
            puppet.ask("post", call="fi_send", size=8, ms=0)
        most_ns = time.monotonic_ns() - started
        puppet.post("fi_send", 8)
        (run, *_) = [entry for entry in self.printed("json").records if entry["injected"]]
        logged = (self.folder / "calls-2.log").read_text()
        spans = [int(re.search(r"\(3 times\) <(\d+\.\d{9})>", text)[1].replace(".", ""))
                 for text in [self.printed("text").stdout, logged]]
        self.assertEqual(spans[0], run["span_ns"])
        self.assertLess(run["duration_ns"], run["span_ns"] - 39 * MS)
        for span in spans:
            self.assertTrue(59 * MS < span < most_ns, span)

    def test_each_run_of_a_probe_has_its_length(self):
        started = time.monotonic_ns()
        self.preloaded(program("waits", provider="tcp;ofi_rxm", steps="probe,idle,probe", count=5),
                       "* * * tagged,cq record", status=-signal.SIGKILL)
        most_ns = time.monotonic_ns() - started
        runs, trace = self.printed("json").records, self.trace()
        self.assertEqual([run["times"] for run in runs], [10] * 3)
        for run in runs:
            self.assertTrue(100 * MS < run["span_ns"] < most_ns, run)
        ends = {event["id"]: event["ts"] for event in trace if event["ph"] == "e"}
        self.assertEqual([(event["name"], ends[event["id"]] - event["ts"])
                          for event in trace if event["ph"] == "b"],
                         [(run["op"], run["span_ns"]) for run in runs])
        self.assertEqual([event["dur"] for event in trace
                          if event["ph"] == "X" and event["name"] == runs[0]["op"]],
                         [runs[0]["span_ns"]])
