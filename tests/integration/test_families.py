"""Each family beyond plain transfers is counted, logged, delayed and failed on real providers."""

from rig import each_provider, machine, program
from rig.ledger import LedgerCase

RXM = "tcp;ofi_rxm"


def scene(name, provider):
    return program("families", scene=name, provider=provider)


class Families(LedgerCase):
    def test_atomics_of_every_form_report_bytes(self):
        operations = {"fi_atomic": "SUM", "fi_fetch_atomic": "SUM", "fi_compare_atomic": "CSWAP"}
        lines = {op + form: f"len=24, peer=0, .*{operation}"
                 for op, operation in operations.items() for form in ["", "v", "msg"]}
        lines["fi_inject_atomic"] = "len=24, .*UINT64"
        # Plain tcp has no atomics.
        for provider in ["shm", RXM, "sockets", "udp;ofi_rxd"]:
            with self.subTest(provider=provider):
                self.check_every_action(scene("atomic", provider), lines)
                self.assertEqual({row["op"]: row["sizes"] for row in self.report()["ops"]
                                  if row["op"] in lines}, {op: {"16": 1} for op in lines})

    def test_collectives_hide_the_messages_that_carry_them(self):
        self.check_every_action(scene("collective", RXM), {
            "fi_barrier": "group=0x", "fi_allreduce": "len=24, .*SUM", "fi_join": "opened=0x",
            "fi_allgather": "len=24, .*UINT64", "fi_broadcast": "len=24, .*root=0",
            "fi_av_set": "opened=0x", "fi_eq_read": "event=FI_JOIN_COMPLETE"})

    def test_a_triggered_send_is_one_call_which_faults_pass_over(self):
        seen = self.counted(scene("triggered", "sockets"), "* * * send log to=calls.log",
                            "* * * send fail-inject name=fail", "* * * send delay time=1ms")
        self.assertEqual(seen["calls"]["fi_sendmsg"],
                         {"ok": 1, "again": 0, "errors": 0, "bytes": 8})
        self.assertEqual(self.report().rule("fail")[1], 0)
        self.assertRegex((self.folder / "calls.log").read_text(),
                         r"\A.* fi_sendmsg\(.*len=8.*FI_TRIGGER.*\) = 0\n\Z")

    @each_provider
    def test_counters(self, provider):
        self.check_every_action(scene("cntr", provider), {
            "fi_cntr_set": "value=10", "fi_cntr_add": "value=5", "fi_cntr_read": r"\) = 19\b",
            "fi_cntr_wait": "value=19, timeout=5000", "fi_cntr_seterr": "value=2",
            "fi_cntr_adderr": "value=1", "fi_cntr_readerr": r"\) = 3\b"})

    @each_provider
    def test_event_queues(self, provider):
        self.check_every_action(scene("eq", provider), {
            "fi_eq_write": "size=24", "fi_eq_read": "event=FI_NOTIFY",
            "fi_eq_sread": "timeout=5000.*event=FI_NOTIFY", "fi_eq_readerr": "= -FI_EAGAIN"})

    @each_provider
    def test_regions(self, provider):
        self.check_every_action(scene("mr", provider), {
            "fi_mr_reg": "len=100, .*access=FI_REMOTE_WRITE, key=0x1",
            "fi_mr_regv": "len=200, .*access=FI_REMOTE_READ, key=0x2",
            "fi_mr_regattr": "len=200, .*access=FI_REMOTE_READ"})

    @each_provider
    def test_registration_fails_from_the_third_region_on(self, provider):
        seen = self.counted(scene("mr", provider), "* * * mr fail-inject error=ENOMEM when=3+")
        self.assertEqual({op: (tally["ok"], tally["errors"])
                          for op, tally in seen["calls"].items() if op.startswith("fi_mr_")},
                         {"fi_mr_reg": (1, 1), "fi_mr_regv": (1, 1), "fi_mr_regattr": (0, 2)})

    def test_address_vectors(self):
        self.check_every_action(scene("av", RXM), {
            "fi_av_insert": "count=1.*fi_addr=0", "fi_av_lookup": "peer=1",
            "fi_av_insertsvc": r"port=4711.*node=127\.0\.0\.1", "fi_av_remove": "count=1"})

    def test_connection_management(self):
        for provider in ["tcp", "sockets"]:
            with self.subTest(provider=provider):
                self.check_every_action(
                    program("endpoints", scene="connected", provider=provider),
                    {"fi_listen": "", "fi_connect": "size=0", "fi_accept": "size=0",
                     "fi_getname": "size=256", "fi_getpeer": "size=16", "fi_shutdown": "flags=0",
                     "fi_eq_read": "event=FI_CONNREQ"})

    def test_setup(self):
        api = "%d.%d" % min(machine.fabric_version(), (1, 17))
        for provider in [RXM, "sockets", "udp;ofi_rxd"]:
            with self.subTest(provider=provider):
                self.check_every_action(scene("setup", provider), {
                    "fi_getinfo": f"version={api}, .*FI_MSG.*{provider}", "fi_fabric": provider,
                    "fi_domain": "type=(FI_EP_RDM|rdm)", "fi_cq_open": "FORMAT_CONTEXT",
                    "fi_ep_bind": "CQ.*FI_RECV", "fi_enable": "", "fi_setopt": "size=8",
                    "fi_getopt": "option=0", "fi_cancel": "context=0x", "fi_close": "FABRIC",
                    "fi_cq_readerr": "ECANCELED"})
