"""What providers do to their ops tables: on real ones where they run here, else on the mock."""

import errno

from mock import FOLDER, libfabric2_variables, mock_variables, outcomes, reported
from rig import Case, each_provider, machine, needs_mpich

# The first takes the specialised shims, the second the general ones.
COUNTING = ["count", "count,log to=calls.log"]
BUSY = -errno.EBUSY
FUTURE = 77


class Quirks(Case):
    """A script is steps of mock/steps.c. STEP=N must return N, and any other step 0.

    The Nth function that a quirk puts in a table returns N.
    """

    def check(self, quirks, script):
        steps = [word.partition("=") for word in script.split()]
        command = [FOLDER / "steps", *(name for name, _, _ in steps)]
        variables = mock_variables(quirks)
        bare = self.bare(command, variables).seen
        self.assertEqual(bare["results"], [int(result or 0) for _, _, result in steps])
        made = outcomes(bare["calls"].items())
        # With few ops selected, other tables and objects keep the provider's pointers.
        few = ["fi_send", "fi_recv", "fi_cq_read", "fi_mr_bind", "fi_cancel"]
        for ops, action in [("*", COUNTING[0]), ("*", COUNTING[1]), (",".join(few), "count")]:
            with self.subTest(ops=ops, action=action):
                self.new_output()
                seen = self.preloaded(command, f"* * * {ops} {action}", env=variables).seen
                self.assertEqual(seen, bare)
                self.assertEqual(dict(reported(self.report())),
                                 {key: made[key] for key in made if ops == "*" or key[0] in few})

    def test_a_table_of_the_endpoints_own_is_written_through_and_freed(self):
        self.check("own-table", "send=1 send=1 enable send=2 connect send=3 accept send=4 close")

    def test_a_write_to_the_table_at_bind_or_setopt_lasts_past_enable(self):
        self.check("own-table", "bind send=2 setopt send=3 set_flags send=4 enable send=5 close")

    def test_an_endpoint_and_its_table_may_reuse_an_address(self):
        self.check("own-table,reuse", "send=1 reopen=1 send=2 enable send=3 reopen=1 send=4 close")

    def test_counting_goes_on_after_a_busy_close_of_an_endpoint(self):
        self.check("own-table,busy", f"send=1 close={BUSY} send=1 enable send=2 close")

    def test_counting_goes_on_after_a_busy_close_of_a_queue(self):
        self.check("", f"bind read close_cq={BUSY} read read close read close_cq")

    def test_a_table_may_be_replaced_at_each_change_of_the_endpoint(self):
        self.check("replace", "send bind send=1 setopt send=2 set_flags send=3 enable send=4 "
                              "connect send=5 accept send=6 close")

    def test_enabling_may_replace_the_tables_of_the_queue_and_the_shared_context(self):
        for step in ["enable", "connect", "accept"]:
            with self.subTest(step=step):
                self.check("replace-bound", f"bind bind_srx read recv_srx {step} read=1 recv_srx=2 "
                                            "close read=1 recv_srx=2 close_cq")

    def test_a_table_may_be_copied_from_the_patched_one(self):
        self.check("copy", "send bind send recv=1 setopt send recv=2 enable send recv=3 close")

    def test_a_wrong_size_loses_no_slot_and_stays_as_it_is(self):
        for quirk, size in [("size-zero", 0), ("size-large", 1024), ("size-past-mapping", 1 << 20)]:
            with self.subTest(quirk=quirk):
                self.check(quirk, f"bind enable size={size} send send last_slot read add close")

    def test_the_tail_of_a_longer_future_table_works(self):
        tails = f"future_msg={FUTURE} future_fid={FUTURE} future_domain={FUTURE}"
        self.check("future,busy", f"{tails} enable send close={BUSY} {tails} close")

    def test_null_slots_and_null_tables_stay_null(self):
        self.check("nulls", "nulls=5 bind enable nulls=5 send close")

    def test_short_objects_are_not_read_past_their_end(self):
        self.check("", "listen bind_stx enable cancel_stx close close_stx close_pep")

    def test_a_region_cache_may_return_one_fid_twice_and_again_after_its_close(self):
        self.check("region-cache", "register_again=1 bind_region close_region bind_region "
                                   "close_region register_again=1 bind_region close_region")

    def test_an_alias_outlives_its_endpoint_and_the_reverse(self):
        self.check("replace", "enable alias send_other=1 setopt send=2 send_other=1 close_other "
                              "send=2 alias close send_other=2 close_other")

    def test_every_kind_of_endpoint_is_counted(self):
        self.check("", "send send_sep recv_srx endpoint2 send_other close_other "
                       "tx_context send_other close_other rx_context recv_other close_other")

    def test_peer_objects_are_left_alone(self):
        self.check("", "open_peers=1 send read")

    def test_calls_from_a_thread_of_the_provider_are_not_counted(self):
        self.check("thread", "bind bind_counter enable send add send recv read send close")

    def test_calls_from_a_thread_of_the_provider_are_not_failed(self):
        command = [FOLDER / "steps", "bind", "bind_counter", "send", "add", "read", "recv"]
        seen = self.preloaded(command, "* * * fi_cntr_add,fi_cq_read,fi_recv fail-inject",
                              "* * * fi_endpoint fail-inject when=2+",
                              env=mock_variables("thread")).seen
        self.assertEqual(seen["results"], [0, 0, 0, -errno.EIO, -errno.EIO, -errno.EIO])


FIXTURE = {"fi_getinfo": 1, "fi_fabric": 1, "fi_domain": 1, "fi_av_open": 2, "fi_cq_open": 2,
           "fi_endpoint": 2, "fi_ep_bind": 4, "fi_enable": 2, "fi_mr_reg": 2, "fi_getname": 2,
           "fi_av_insert": 4, "fi_close": 10}
FIXTURE_COUNTERS = {"fi_cntr_open": 4, "fi_ep_bind": 4, "fi_close": 4}


def fixture_calls(counters):
    parts = [FIXTURE, FIXTURE_COUNTERS] if counters else [FIXTURE]
    return outcomes((op, {"ok": count}) for part in parts for op, count in part.items())


class RealProviders(Case):
    def command(self, **arguments):
        return [FOLDER / "habits", *(f"{name}={value}" for name, value in arguments.items())]

    def check(self, result, env=None, **arguments):
        """The report holds the program's calls and no others, and only those can be failed."""
        command = self.command(**arguments)
        self.assertEqual(self.bare(command, env).seen["result"], result)
        for action in COUNTING:
            self.new_output()
            seen = self.preloaded(command, f"* * * * {action}", env=env).seen
            made = outcomes(seen["calls"].items()) + fixture_calls("counters" in arguments)
            self.assertEqual(seen["result"], result)
            self.assertEqual(dict(reported(self.report())), dict(made))
        others = ",".join(["*", *sorted({f"!{op}" for op, _ in made})])
        self.new_output()
        seen = self.preloaded(command, f"* * * {others} fail-inject name=others", env=env).seen
        self.assertEqual(seen["result"], result)
        self.assertEqual(self.report().rule("others"), (0, 0))

    @each_provider
    def test_inner_objects_and_the_counters_of_completions_are_not_the_programs(self, provider):
        self.check(5, provider=provider, habit="exchange", counters=1)

    def test_waiting_counts_once_though_it_reads_the_queue(self):
        # shm has no descriptor to wait on.
        for provider in sorted(set(machine.providers()) - {"shm"}):
            with self.subTest(provider=provider):
                self.check(-errno.EAGAIN, provider=provider, habit="waiting", wait="fd")

    def test_completions_on_the_providers_thread_are_not_the_programs(self):
        # rxm's thread moves data only for an endpoint that has atomics and a descriptor.
        self.check(6, {"FI_OFI_RXM_DATA_AUTO_PROGRESS": 1}, provider="tcp;ofi_rxm",
                   habit="unattended", counters=1, threading="safe",
                   caps="tagged,atomic", wait="fd")

    def test_the_sends_of_a_software_collective_are_not_the_programs(self):
        self.check(42, provider="tcp;ofi_rxm", habit="collective", caps="msg,tagged,collective")

    def test_an_alias_is_counted_and_closed_on_its_own(self):
        self.check(15, provider="sockets", habit="alias")

    def test_an_endpoint_with_a_shared_receive_context_closes(self):
        self.check(0, provider="sockets", habit="shared_receive")
        if (1, 17) <= machine.fabric_version() < (1, 22):
            self.check(0, provider="shm", habit="shared_receive")
        else:
            # Earlier, shm shares no receive context. Later, it does only with a peer provider.
            refused = self.bare(self.command(provider="shm", habit="shared_receive"), status=70)
            self.assertIn("fi_srx_context", refused.stderr)

    @needs_mpich
    def test_fi_fabric2_counts_once(self):
        self.check(0, libfabric2_variables(), provider="tcp;ofi_rxm", habit="fabric2")

    @needs_mpich
    def test_tcp_still_knows_its_domain_for_thread_completion(self):
        self.check(5, libfabric2_variables(), provider="tcp", habit="exchange",
                   threading="completion")

    @needs_mpich
    def test_an_unmatched_domain_passes_through_the_table_that_tcp_shares(self):
        command = self.command(provider="tcp", habit="second_domain", threading="completion")
        seen = self.preloaded(command, "* tcp,!second * * count", env=libfabric2_variables()).seen
        first_domain = [(op, seen["calls"][op]) for op in ["fi_tsend", "fi_trecv", "fi_cq_read"]]
        self.assertEqual(seen["result"], 10)
        self.assertEqual(dict(reported(self.report())),
                         dict(outcomes(first_domain) + fixture_calls(counters=False)))
