"""demand=yes makes a provider require the mode bits that the program offered."""

from rig import Case, program
from rig.beds import software_beds

DEMAND = "* * * * validate demand=yes"
CONTEXT, CONTEXT2, LOCAL_MR, MR_LOCAL = 1 << 59, 1 << 52, 1 << 55, 1 << 2
BOTH = CONTEXT | CONTEXT2
EP_MSG = 1
OFFERS = {"mode": "context,context2", "mr_mode": "local"}


def requiring(answer, mode=0, tx_mode=None, rx_mode=None, mr_mode=0):
    """A direction whose mode is 0 has that of the fi_info."""
    added = {"tx_mode": mode if tx_mode is None else tx_mode,
             "rx_mode": mode if rx_mode is None else rx_mode}
    return {**answer, "mode": answer["mode"] | mode, "mr_mode": answer["mr_mode"] | mr_mode,
            **{key: (answer[key] or answer["mode"]) | bits for key, bits in added.items() if bits}}


class Demand(Case):
    def check(self, offers, added, *rules, selects=lambda answer: True):
        command = program("modes", **offers)
        bare = self.bare(command).records
        expected = [requiring(answer, **added) if selects(answer) else answer for answer in bare]
        self.assertEqual(expected != bare, bool(added))
        self.assertEqual(self.preloaded(command, *rules or [DEMAND]).records, expected)

    def test_each_bit_that_is_offered_is_required_and_no_other(self):
        self.check(OFFERS, {"mode": BOTH, "mr_mode": MR_LOCAL})
        self.check({"mode": "context2,rx_cq_data"}, {"mode": CONTEXT2})
        self.check({"mr_mode": "virt_addr"}, {})

    def test_a_direction_may_offer_less(self):
        self.check({"mode": "context", "rx_mode": "rx_cq_data"}, {"tx_mode": CONTEXT})

    def test_validate_alone_demands_nothing(self):
        self.check(OFFERS, {}, "* * * * validate")

    def test_old_programs_get_the_old_bit(self):
        self.check({"api": "1.4", "getinfo": "FABRIC_1.0", "mode": "context,context2,local_mr"},
                   {"mode": CONTEXT | LOCAL_MR})
        self.check({"mode": "local_mr", "mr_mode": "basic"}, {"mode": LOCAL_MR})

    def test_only_selected_answers_change(self):
        added = {"mode": BOTH, "mr_mode": MR_LOCAL}
        self.check(OFFERS, added, "* sockets msg * validate demand=yes", selects=lambda answer:
                   (answer["provider"], answer["type"]) == ("sockets", EP_MSG))
        self.check(OFFERS, added, f"{DEMAND} domain=lo",
                   selects=lambda answer: answer["domain"] == "lo")
        self.check(OFFERS, added, "* sockets * * ignore", DEMAND,
                   selects=lambda answer: answer["provider"] != "sockets")

    def test_providers_accept_the_answer_and_deliver_the_right_bytes(self):
        """The fi_info, the answer to it as hints, and that of FI_CONNREQ all agree."""
        commands = {name: bed.program("modes", use=1, caps="msg", **OFFERS)
                    for name, bed in software_beds().items()}
        commands["sockets_msg"] = program("modes", use=1, provider="sockets", endpoint="msg",
                                          caps="msg", **OFFERS)
        for name, command in commands.items():
            with self.subTest(name):
                result = self.preloaded(command, DEMAND)
                self.assertEqual([(info["mode"] & info["tx_mode"] & info["rx_mode"] & BOTH,
                                   info["mr_mode"] & MR_LOCAL) for info in result.records],
                                 [(BOTH, MR_LOCAL)] * (3 if name.endswith("msg") else 2))
                self.assertNotIn("lfi:", result.stderr)
