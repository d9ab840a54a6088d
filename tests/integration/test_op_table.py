"""Every row of the op table: against a provider that notes its calls, and against the headers."""

import collections
import errno
import json
import re
import shlex
from pathlib import Path

from mock import FOLDER, mock_variables, outcomes, reported
from rig import BUILD, Case, machine

ROUNDS = 5


def outcome(call):
    if call["returned"] >= 0 or not call["fallible"]:
        return "ok"
    return "again" if call["returned"] == -errno.EAGAIN else "errors"


def passage(call):
    """What became of a call, without the addresses that differ from run to run."""
    sent = call["sent"]["arguments"]
    places = [sent.index(value) if value in sent else None
              for value in call["arrived"]["arguments"]]
    return {"slot": call["arrived"]["slot"], "places": places,
            **{key: call[key] for key in ["op", "arrivals", "returned", "errno"]}}


class EveryOpCase(Case):
    """To try a consumer, pass its `plugin=` rule or its LD_PRELOAD to check_transparent()."""

    def drive(self, *rules, env=None, run=None):
        """Returns the counts of the calls that set the scene, and a record of each later call."""
        variables = {**mock_variables(), **(env or {})}
        result = (run or self.preloaded)([FOLDER / "every_op"], *rules, env=variables)
        scene, *calls = result.records
        return scene["calls"], calls

    def check_transparent(self, *rules, env=None):
        """Returns how often the program called each op, as a Counter of (op, outcome)."""
        _, bare = self.drive(run=self.bare)
        scene, calls = self.drive(*rules, env=env)
        self.assertEqual(len(calls), len(bare))
        for call, expected in zip(calls, bare):
            self.assertEqual(passage(call), passage(expected))
        return outcomes([*scene.items(), *((call["op"], {outcome(call): 1}) for call in calls)])


class EveryOp(EveryOpCase):
    def test_bare_every_row_is_called_and_arrives_as_it_was_sent(self):
        _, calls = self.drive(run=self.bare)
        names = {row["op"] for row in self.bare([FOLDER / "list_rows"]).records if "op" in row}
        if machine.fabric_version() < (2, 0):
            names.remove("fi_fabric2")
        self.assertEqual(collections.Counter(call["op"] for call in calls),
                         dict.fromkeys(names, ROUNDS))
        for call in calls:
            sent = call["sent"]["arguments"]
            self.assertEqual(len(set(sent)), len(sent), call)
            self.assertGreater(call["arrivals"], 0, call)
            if not call["sent"]["slot"].startswith("exported."):  # libfabric stands in between
                self.assertEqual(
                    (call["arrived"], call["arrivals"], call["returned"], call["errno"]),
                    (call["sent"], 1, call["answered"], call["errno_set"]))

    def test_without_a_rule_nothing_changes(self):
        self.check_transparent()
        self.assertEqual(self.result_files(), [])

    def test_with_a_rule_for_one_op_the_others_are_not_counted(self):
        made = self.check_transparent("* * * fi_tsend count")
        self.assertEqual(reported(self.report()),
                         {key: made[key] for key in made if key[0] == "fi_tsend"})

    def test_count_changes_nothing_and_names_each_op(self):
        made = self.check_transparent("* * * * count")
        self.assertEqual(dict(reported(self.report())), dict(made))

    def logged(self, ending):
        lines = (self.folder / "calls.log").read_text().splitlines()
        return collections.Counter(re.search(r" (fi_\w+)\(", line)[1]
                                   for line in lines if line.endswith(ending))

    def check_logged(self, rule, ending):
        totals = collections.Counter()
        for (op, _), count in self.check_transparent(rule).items():
            totals[op] += count
        self.assertEqual(dict(self.logged(ending)), dict(totals))

    def test_log_changes_nothing_and_names_each_op(self):
        self.check_logged("* * * * log to=calls.log", "")

    def test_delay_changes_nothing_and_marks_each_op(self):
        self.check_logged("* * * * delay,log time=1us to=calls.log", " DELAYED")

    def test_fail_inject_answers_every_fallible_op_in_the_providers_place(self):
        scene, bare = self.drive(run=self.bare)
        fallible = {call["op"] for call in bare if call["fallible"]}
        rules = [f"* * * {op} fail-inject error=ENOSPC when={counts['ok'] + 1}+"
                 for op, counts in scene.items()]
        others = ",".join(["*", *(f"!{op}" for op in scene)])
        _, calls = self.drive("* * * * count", f"* * * {others} fail-inject error=ENOSPC", *rules)
        self.assertEqual(len(calls), len(bare))
        for call, expected in zip(calls, bare):
            if call["fallible"]:
                self.assertEqual((call["arrivals"], call["returned"]), (0, -errno.ENOSPC), call)
            else:
                self.assertEqual(passage(call), passage(expected))
        injected = collections.Counter()
        for row in self.report()["ops"]:
            injected[row["op"]] += row["injected"]
        self.assertEqual(dict(+injected), dict.fromkeys(fallible, ROUNDS))


NOT_A_PROGRAMS = {
    "fi_ops_av_owner": "a provider calls its peer's owner through it",
    "fi_ops_av_set_owner": "a provider calls its peer's owner through it",
    "fi_ops_cntr_owner": "a provider calls its peer's owner through it",
    "fi_ops_cq_owner": "a provider calls its peer's owner through it",
    "fi_ops_srx_owner": "a provider calls its peer's owner through it",
    "fi_ops_srx_peer": "an owner calls its peer provider through it",
    "fi_ops_transfer_peer": "a provider calls its peer through it",
    "fi_hmem_override_ops": "the program implements it, and a provider calls it",
    "fi_ops_log": "the program implements it, and libfabric calls it",
    "fi_ops_mem_monitor": "the program implements it, and libfabric calls it",
    "fi_ops_mem_notify": "it belongs to an imported memory monitor, which no fabric opens",
    "fi_profile_ops": "an extension from fi_open_ops, not the table of an object",
}
# Slots that tables gained after 1.15 have rows with any headers.
TAIL = "_tail"
STRUCT = re.compile(r"^struct (\w+) \{(.*?)^\};", re.M | re.S)
INLINE = re.compile(r"^static inline[^;{]*?\b(fi_\w+)\s*\(([^;{]*)\{(.*?)^\}", re.M | re.S)
SLOT_CALL = re.compile(r"(\w+)->((?:fid\.)?\w+)->(\w+)\s*\(")


class Headers(Case):
    def header_folder(self):
        """Where the compiler finds rdma/fabric.h, with the flags that it built lfi with."""
        commands = json.loads((BUILD / "compile_commands.json").read_text())
        (entry,) = [entry for entry in commands if entry["file"].endswith("/list_rows.c")]
        words = shlex.split(entry["command"])
        words = words[:words.index("-MD")]
        source = self.write("probe.c", "#include <rdma/fabric.h>\n")
        used = self.bare(["env", "-C", entry["directory"], "LD_PRELOAD=", *words, "-M", source])
        return Path(entry["directory"], re.search(r"(\S+)/fabric\.h", used.stdout)[1])

    def setUp(self):
        super().setUp()
        folder = self.header_folder()
        # A provider's own extensions, such as fi_ext_efa.h, come from fi_open_ops.
        paths = [path for path in [folder / "fabric.h", *folder.glob("fi_*.h")]
                 if not path.name.startswith("fi_ext_")]
        text = re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in paths), flags=re.S)
        self.structs = dict(STRUCT.findall(text))
        self.inlines = {name: (parameters, body) for name, parameters, body in INLINE.findall(text)}
        self.rows = self.bare([FOLDER / "list_rows"]).records
        self.types = {row["table"]: row["type"].removeprefix("struct ")
                      for row in self.rows if "type" in row}
        self.types.update({table + TAIL: struct for table, struct in self.types.items()})

    def slots(self, struct):
        return re.findall(r"\(\s*\*\s*(\w+)\s*\)\s*\(", self.structs[struct])

    def direct_calls(self, function):
        """The (struct, slot) pairs that the body of an inline function calls."""
        parameters, body = self.inlines[function]
        for variable, member, slot in SLOT_CALL.findall(body):
            owner = re.search(rf"(\w+)\s*\*?\s*\b{variable}\s*[,)=;]", parameters + body)[1]
            if member.startswith("fid.") or owner in ["fid", "fid_t"]:
                yield "fi_ops", slot
            elif owner in self.structs:
                yield re.search(rf"struct (\w+)\s*\*\s*{member};", self.structs[owner])[1], slot

    def calls(self, function):
        """Its own calls of slots, or else those of the functions that it is built on."""
        callees = set(re.findall(r"\b(fi_\w+)\(", self.inlines[function][1])) & set(self.inlines)
        return set(self.direct_calls(function)) or {
            call for callee in callees - {function} for call in self.calls(callee)}

    def test_every_slot_has_a_row_or_is_listed_as_left_out(self):
        tables = {name for name in self.structs if re.match(r"fi_ops|fi_\w+_ops$", name)
                  and self.slots(name)} - set(NOT_A_PROGRAMS)
        self.assertEqual(tables,
                         set(self.types.values()) - {self.types["exported"], self.types["mem"]})
        listed = {(self.types[row["table"]], row["slot"]) for row in self.rows if "slot" in row}
        in_headers = {(table, slot) for table in tables for slot in self.slots(table)}
        self.assertEqual(in_headers - listed, set())

    def test_the_function_that_a_row_names_calls_its_slot(self):
        for row in self.rows:
            if "op" not in row or row["table"] == "exported":
                continue
            struct = self.types[row["table"]]
            if row["table"].endswith(TAIL) and row["slot"] not in self.slots(struct):
                continue
            with self.subTest(op=row["op"]):
                self.assertEqual(self.calls(row["op"]), {(struct, row["slot"])})

    def test_no_function_calls_a_slot_that_is_left_out(self):
        left_out = {(self.types[row["table"]], row["slot"]) for row in self.rows if "reason" in row}
        for function in self.inlines:
            self.assertEqual(self.calls(function) & left_out, set(), function)

    def test_a_slot_that_is_called_without_a_look_at_the_size_is_always_copied(self):
        last = {self.types[row["table"]]: row["last_mandatory"]
                for row in self.rows if "type" in row}
        for function, (_, body) in self.inlines.items():
            for struct, slot in self.direct_calls(function):
                if struct in last and "FI_CHECK_OP" not in body:
                    with self.subTest(function=function):
                        slots = self.slots(struct)
                        self.assertLessEqual(slots.index(slot), slots.index(last[struct]))
