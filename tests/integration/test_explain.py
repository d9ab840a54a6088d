"""For random rules, from a fixed seed, `lfi explain` names the slots that are really patched."""

import random
import re

from mock import FOLDER
from rig import Case, program

CONFIGS = 10
PROVIDERS = ["shm", "tcp;ofi_rxm"]
TABLES = {"msg", "tagged", "rma", "atomic", "cq", "cntr", "mr", "av"}
PROGRAMS = ["*", "*", "SLO", "!other", "other"]
SELECTORS = ["* *", "* *", "* rdm", "shm *", "rxm,udp !msg", "!shm *", "* msg"]
CONDITIONS = ["", "", "", "", "when=9", "armed=no", "rank=0", "rank=!0"]
ANY_OPS = ["data", "send", "recv", "tagged", "rma.write", "atomic", "cq", "fi_cq_read", "cntr",
           "mr", "av", "fi_tinject", "fi_readv", "msg,!fi_send", "*,!rma"]
POSTS = ["send", "fi_tsend", "rma.write", "fi_sendmsg"]
ACTIONS = {
    **dict.fromkeys(["count", "log", "record", "ignore", "delay time=1us"], ANY_OPS),
    **dict.fromkeys(["fail", "fail via=completion", "drop", "track", "count by=peer"], POSTS),
}
# Each needs slots that it does not select.
SUPPORTED = [["* * * fi_tsend fail via=completion"], ["* * * av"],
             ["* * msg fi_tsend track", "* * * fi_send"]]
# What the sentences under explain's list stand for.
REMARKS = {
    "the reads of the queues": {"cq.read", "cq.readfrom", "cq.readerr", "cq.sread", "cq.sreadfrom"},
    "and counters": {"cntr.read", "cntr.readerr"},
    "make memory regions": {"mr.reg", "mr.regv", "mr.regattr"},
}


def random_rule(chance):
    action = chance.choice(list(ACTIONS))
    ops = ",".join(sorted(set(chance.choices(ACTIONS[action], k=2))))
    return " ".join([chance.choice(PROGRAMS), chance.choice(SELECTORS), ops, action,
                     chance.choice(CONDITIONS)])


class Explain(Case):
    def explained(self, rules, provider, slots):
        text = self.lfi("explain", *(word for rule in rules for word in ("-e", rule)), "slots",
                        "--provider", provider, "--endpoint", "rdm", "--rank", 0).stdout
        named = {slots.get(op) for op in re.findall(r"fi_\w+", text.partition("Shims for")[2])}
        return named.union(*(more for remark, more in REMARKS.items() if remark in text))

    def test_it_agrees_with_the_patched_slots(self):
        chance, sizes = random.Random(1), set()
        slots = {row["op"]: f"{row['table']}.{row['slot']}"
                 for row in self.bare([FOLDER / "list_rows"]).records if "op" in row}
        configs = [[random_rule(chance) for _ in range(4)] for _ in range(CONFIGS)]
        for number, rules in enumerate(configs + SUPPORTED):
            provider = PROVIDERS[number % len(PROVIDERS)]
            with self.subTest(provider=provider, rules=rules):
                seen = self.preloaded(program("slots", provider=provider, counters=1), *rules,
                                      env={"PMI_RANK": 0}).seen
                visible = {slot for slot, place in seen.items() if "." in slot and
                           slot.split(".")[0] in TABLES and place != "null"}
                patched = {slot for slot in visible if seen[slot].startswith("liblfi")}
                self.assertEqual(patched, self.explained(rules, provider, slots) & visible)
                sizes.add(len(patched))
        self.assertGreater(len(sizes), CONFIGS // 2, "the rules hardly differ")
