"""Only what a rule selects is touched, as the slots' own pointers show."""

from rig import Case, each_provider, program

DATA_TABLES = {"msg", "tagged", "rma", "atomic", "cq", "cntr", "mr", "av"}
CQ_READS = {"cq.read", "cq.readfrom", "cq.sread", "cq.sreadfrom"}
TAGGED_SENDS = {f"tagged.{slot}"
                for slot in ["send", "sendv", "sendmsg", "inject", "senddata", "injectdata"]}


class SlotCase(Case):
    def changed_data_slots(self, bare, patched):
        """Lifecycle slots are left out: lfi needs them to follow a matched process's objects."""
        changed = {key for key in bare if "." in key and bare[key] != patched[key]}
        for key in changed:
            self.assertRegex(patched[key], r"^liblfi\.so", key)
        return {key for key in changed if key.split(".")[0] in DATA_TABLES}


class Slots(SlotCase):
    @each_provider
    def test_unselected_slots_keep_the_providers_pointer(self, provider):
        command = program("slots", provider=provider, counters=1)
        bare = self.bare(command).seen
        for rule, expected in [("fi_tsend count", {"tagged.send"}),
                               ("tagged.send,fi_readv fail", TAGGED_SENDS | {"rma.readv"}),
                               ("cq.read count", CQ_READS)]:
            patched = self.preloaded(command, f"* * * {rule}").seen
            self.assertEqual(self.changed_data_slots(bare, patched), expected, rule)

    def test_provider_and_endpoint_select_objects(self):
        command = program("slots", provider="tcp;ofi_rxm")
        bare = self.bare(command).seen
        for selectors, matches in [("tcp *", True), ("rxm rdm", True), ("!shm !msg", True),
                                   ("TCP;ofi_rxm FI_EP_RDM", True), ("shm,udp *", False),
                                   ("^tcp *", False), ("* msg,dgram", False)]:
            with self.subTest(selectors=selectors):
                patched = self.preloaded(command, f"* {selectors} fi_tsend").seen
                self.assertEqual(self.changed_data_slots(bare, patched),
                                 {"tagged.send"} if matches else set())

    def test_ignored_ops_get_no_shim(self):
        command = program("slots")
        patched = self.preloaded(command, "* * * msg ignore", "* * * send").seen
        self.assertEqual(self.changed_data_slots(self.bare(command).seen, patched), TAGGED_SENDS)

    @each_provider
    def test_an_unmatched_process_gets_no_patch_file_or_message(self, provider):
        command = program("slots", provider=provider)
        result = self.preloaded(command, "other * * * count,log", "* * * * count rank=7")
        self.assertEqual(result.seen, self.bare(command).seen)
        self.assertEqual(result.stderr, "")
        self.assertFalse(self.output.exists())


class ThreePrograms(SlotCase):
    def setUp(self):
        super().setUp()
        self.config = self.write("intercept.conf", "store * * tagged.send count\n"
                                                   "INDEX_* * * fi_trecv fail-inject when=2\n")

    def run_all(self, command):
        return [self.preloaded(self.renamed(name, command), config=self.config).seen
                for name in ["store_server", "index_server", "web_store"]]

    def test_two_get_different_slots_and_the_third_is_untouched(self):
        bare = self.bare(program("slots")).seen
        store, index, web = self.run_all(program("slots"))
        self.assertEqual(self.changed_data_slots(bare, store), TAGGED_SENDS)
        self.assertEqual(self.changed_data_slots(bare, index), {"tagged.recv"})
        self.assertEqual(web, bare)

    def test_each_sees_only_its_own_rule(self):
        self.assertEqual([list(seen["failed"]) for seen in self.run_all(program("transfer"))],
                         [[], ["2"], []])
        reports = {report["program"]: report for report in self.reports()}
        self.assertEqual(set(reports), {"store_server", "index_server"})
        self.assertEqual(set(reports["store_server"].calls()), {"fi_tsend"})
