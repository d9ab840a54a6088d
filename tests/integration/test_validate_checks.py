"""Each check of `validate`, on a scene that breaks a rule of libfabric's manual and on its nearest
neighbour that keeps it. programs/misuse/ explains the steps."""

from mock import mock_variables
from rig.misuse import VALIDATE, MisuseCase

LOCAL = "open mr_mode=local; reg; "
CONTEXT = "open mode=context; "
# Calls that would crash a provider, or have it connect to nowhere, are failed after validation.
STOPPED = [VALIDATE, "* * * send,recv,rma,atomic fail-inject"]


class Descriptors(MisuseCase):
    def test_missing_desc(self):
        self.check_pairs(
            "missing-desc", "fi_mr",
            *[(LOCAL + call + " {}", "", "desc=0")
              for call in ["send", "recv", "tsend", "trecv", "write", "read", "atomic"]],
            ("open {}; send", "mr_mode=local", ["", "mr_mode=hmem", "api=1.22"]),
            (LOCAL + "sendv count=2 {}", ["last_desc=0", "desc_array=0"], "desc=0"),
            (LOCAL + "fetch_atomic desc=0 {}", "", "result_desc=0"),
            (LOCAL + "compare_atomic desc=0 result_desc=0 {}", "", "compare_desc=0"))

    def test_missing_desc_excepts_buffers_that_the_hardware_never_sees(self):
        self.check_pairs(
            "missing-desc", "fi_mr",
            (LOCAL + "send {}", "size=1", "size=0"),
            (LOCAL + "{}", "sendmsg", ["inject", "tinject", "inject_write", "inject_atomic",
                                       "sendmsg flags=inject"]),
            (LOCAL + "trecvmsg {}", "", ["flags=peek", "flags=peek,discard"]),
            (LOCAL + "fetch_atomic result_desc=0 {}", "", "only_read=1"),
            ("open mr_mode=local op_flags=inject; {}", ["recv", "read"], "send"))

    def test_the_old_mode_bit_counts_only_beside_an_old_mr_mode(self):
        self.check_pairs("missing-desc", "fi_mr", (
            "open {}; send", "mode=local_mr mr_mode=basic",
            ["mode=local_mr mr_mode=allocated", "mr_mode=basic"]))

    def test_a_null_that_fi_mr_desc_gave_is_a_descriptor(self):
        """That of sockets is the key."""
        self.check_pairs("missing-desc", "fi_mr",
                         ("open mr_mode=local; reg key=0 size=64; send desc=0 {}", "at=64", ""))

    def test_wrong_desc(self):
        self.check_pairs(
            "wrong-desc", "fi_mr",
            (LOCAL + "reg mr=1; close_mr mr={}; send desc=0", "0", "1"),
            ("open mr_mode=local; reg at=64 size=64; send desc=0 {}",
             ["at=63", "at=64 size=65", "at=121"], ["at=64 size=64", "at=120", "at=0 size=0"]),
            ("open mr_mode=local; reg size=64 also=128; send desc=0 {}", "at=192", ["", "at=128"]),
            (LOCAL + "reg mr=1 size=8; sendv count=2 desc=0 last_desc={}", "1", "0"),
            ("open mr_mode=local; open; reg node={}; send desc=0", "1", "0"))

    def test_wrong_desc_knows_the_access_that_each_buffer_needs(self):
        needs = {"send desc=1": "send", "trecv desc=1": "recv", "write desc=1": "write",
                 "read desc=1": "read", "atomic desc=1": "write",
                 "fetch_atomic desc=0 result_desc=1": "read",
                 "compare_atomic desc=0 result_desc=0 compare_desc=1": "write"}
        self.check_pairs("wrong-desc", "fi_mr", *[
            (LOCAL + "reg mr=1 access={}; " + call,
             ",".join(sorted({"send", "recv", "read", "write"} - {access})), access)
            for call, access in needs.items()])

    def test_a_desc_that_is_not_required_is_ignored_before_api_1_22(self):
        self.check_pairs("wrong-desc", "fi_mr", (
            "open {}; reg; close_mr; send desc=0", ["api=1.22", "api=2.0", "mr_mode=hmem"],
            ["", "api=1.21"]))

    def test_closed_in_use(self):
        self.check_pairs(
            "closed-in-use", "fi_mr",
            (LOCAL + "recv desc=0 context=1; {}; close_mr", "poll",
             ["inject; wait", "cancel context=1; wait error=1; readerr", "close_ep"]),
            (LOCAL + "reg mr=1; recvv count=2 desc=0 last_desc={}; close_mr mr=1", "1", "0"),
            (LOCAL + "sendmsg desc=0 {}; close_mr", "", "flags=inject"),
            ("open mr_mode=local counter=1; reg; send desc=0; {}; close_mr", [], "count"),
            ("open {}; reg; recv desc=0; close_mr", "api=1.22", "api=1.21"))

    def test_unmapping_is_forbidden_under_fi_mr_allocated(self):
        self.check_pairs(
            "closed-in-use", "fi_mr",
            ("open mr_mode=allocated; reg; {}", "unmap", ["unmap at=65536", "close_mr; unmap"]),
            ("open api=2.0 {}; reg; unmap", "mr_mode=allocated", ""),
            rules=["* * * *,mem validate"])


class Posts(MisuseCase):
    def test_a_null_context(self):
        self.check_pairs(
            "bad-context", "fi_getinfo",
            ("open {}; recv context=0", ["mode=context", "mode=context2"], ""),
            (CONTEXT + "{}", ["send context=0", "write context=0",
                              "sendmsg flags=inject context=0"], ["send", "inject"]),
            ("open mode=context bind=selective; sendmsg context=0 {}", "flags=completion", ""),
            ("open mode=context bind=selective {}; send context=0", "op_flags=completion", ""))

    def test_a_context_in_use(self):
        self.check_pairs(
            "bad-context", "fi_getinfo",
            ("open {}; recv context=1; recv context=1", ["mode=context", "mode=context2"], ""),
            (CONTEXT + "recv context=1; tsend context={}", "1", "2"),
            (CONTEXT + "recv context=1; {}; recv context=1", ["poll", "cancel context=1"],
             ["inject; wait", "cancel context=1; wait error=1; readerr"]),
            (CONTEXT + "open share=domain; recv context=1; {}; recv node=1 context=1", "",
             "close_ep"),
            ("open mode=context bind=selective; recv context=1; recv context=1{}", [], ""),
            ("open mode=context caps=msg,multi_recv; recvmsg context=1 size=4096 {}; inject; "
             "wait; recv context=1", "flags=multi_recv", ""),
            (CONTEXT + "tsend; wait; loop n=20; sread; again; trecvmsg flags=peek context=1; {}",
             "trecvmsg context=1", "trecvmsg context=2"))

    def test_a_post_that_failed_leaves_its_context_free(self):
        self.check_pairs("bad-context", "fi_getinfo",
                         (CONTEXT + "{} context=1 try=1; recv context=1", "recv", "trecv"),
                         rules=[VALIDATE, "* * * fi_trecv fail-inject error=EAGAIN"])

    def test_a_claim_needs_a_context_in_any_mode(self):
        self.check_pairs("bad-context", "fi_tagged", (
            "open; trecvmsg try=1 {}", ["flags=peek,claim context=0", "flags=claim context=0"],
            ["flags=peek,claim", "flags=peek context=0"]), rules=STOPPED)

    def test_buffer_changed(self):
        self.check_pairs(
            "buffer-changed", "fi_msg fi_tagged fi_rma fi_atomic",
            *[(f"open; {call} size=64; change at={{}}; wait", "63", "64")
              for call in ["send", "tsend", "write", "atomic"]],
            ("open; send; {}", "change; wait", ["wait; change", "change; close_ep"]),
            ("open; sendv count=3 size=1000; change at={}; wait", ["0", "1500", "2999"], "3000"),
            ("open; sendmsg {}; change; wait", "", "flags=inject"),
            ("open {}; send; change; wait", "", "op_flags=inject"),
            ("open counter=1; send; count; change; wait{}", [], ""),
            ("open; {}; change; wait", "atomic", ["fetch_atomic only_read=1", "read"]),
            ("open {}; send size=16; change at=7; wait", "", "mode=prefix msg_prefix_size=8"))

    def test_a_buffer_that_is_unmapped_has_changed(self):
        self.check_pairs("buffer-changed", "fi_msg",
                         ("open provider=mock; send; {}", "unmap; wait", "wait; unmap"),
                         env=mock_variables("completes"))

    def test_a_mode_of_transmits_does_not_bind_receives(self):
        self.check_pairs("bad-context", "fi_getinfo",
                         ("open provider=mock tx_mode=context; {} context=0", "send", "recv"),
                         env=mock_variables("completes"))

    def test_a_vector_of_descriptors_is_not_read_where_it_is_ignored(self):
        (played,) = self.play("open; sendv count=2 junk_descs=1; wait")
        self.assertEqual((played.status, played.checks), (0, []))

    def test_buffer_changed_leaves_device_memory_alone(self):
        self.check_pairs(
            "buffer-changed", "fi_msg",
            ("open provider=mock caps=msg,hmem; reg device={}; send desc=0; change; wait",
             "0", "1"), env=mock_variables("completes"))

    def test_too_large(self):
        small = "open inject_size=32 max_msg_size=64 iov_limit=2 rx_iov_limit=3 rma_iov_limit=2; "
        self.check_pairs(
            "too-large", "fi_endpoint fi_domain",
            ("open mr_iov_limit={}; reg also=8192", "1", "2"),
            *[(small + call + " size={}", "33", "32")
              for call in ["inject", "tinject", "inject_write", "sendmsg flags=inject"]],
            (small + "inject_atomic size={}", "40", "32"),
            (small + "sendmsg flags=inject count=2 size={}", "17", "16"),
            ("open inject_size=32 op_flags=inject; {} size=33", "send", ["recv", "read"]),
            (small + "{} size=65", ["send", "write", "read"], "recv"),
            (small + "send size={}", [], "64"),
            (small + "sendv count={}", "3", "2"),
            (small + "recvv count={}", "4", "3"),
            (small + "writemsg size=12 targets={}", "3", "2"),
            ("open inject_size=32 mode=prefix msg_prefix_size=8; {}",
             ["inject size=41", "inject_write size=33"], "inject size=40"))

    def test_missing_cap_of_an_op(self):
        self.check_pairs(
            "missing-cap", "fi_getinfo",
            ("open caps={}; send try=1", ["tagged", "msg,recv"], ["msg", "msg,send"]),
            ("open caps={}; trecv try=1", ["msg", "tagged,send"], ["tagged", "tagged,recv"]),
            ("open caps={}; write try=1", ["atomic", "rma,read", "rma,remote_write"],
             ["rma", "rma,write", "msg,rma,send"]),
            ("open caps={}; read try=1", "rma,write", "rma,read"),
            ("open caps={}; atomic try=1", "rma", "atomic"),
            ("open caps={}; fetch_atomic try=1", "atomic,remote_read", "atomic,read"),
            ("open caps={}; recv try=1", [], "msg,rma,write"), rules=STOPPED)

    def test_missing_cap_of_a_flag(self):
        self.check_pairs(
            "missing-cap", "fi_getinfo fi_domain",
            ("open caps={}; recvmsg flags=multi_recv try=1", "msg", "msg,multi_recv"),
            ("open caps=msg,tagged api=2.0 more_caps=tagged_multi_recv; {} flags=multi_recv try=1",
             "recvmsg", "trecvmsg"),
            ("open caps={}; sendmsg flags=fence try=1", "msg", "msg,fence"),
            ("open provider=ofi_rxm caps=msg; sendmsg {} try=1", "flags=trigger", ""),
            ("open caps=msg; sendmsg {} try=1", "flags=multicast", ""),
            ("open cq_data_size={}; senddata try=1", "0", "4"),
            ("open cq_data_size=0; sendmsg {} try=1", "flags=data", ""), rules=STOPPED)

    def test_bad_peer(self):
        self.check_pairs(
            "bad-peer", "fi_av",
            *[(f"open; {call} try=1 peer={{}}", "1", "0") for call in ["send", "read", "atomic"]],
            ("open; inject try=1 peer={}", "-1", "0"),
            ("open; open share=domain; {}; send try=1 peer=1",
             "", ["insert node=1", "insert node=1 ask=0"]),
            ("open provider=ofi_rxm caps=msg; open share=domain; insert node=1; {}; "
             "send try=1 peer=1", "remove peer=1",
             ["remove peer=0", "remove peer=1; insert node=1", "insert node=1; remove peer=1"]),
            ("open caps={}; recv try=1 peer=1", "msg,directed_recv", "msg"),
            ("open caps=msg,directed_recv; recv try=1 peer={}", [], ["0", "-1"]),
            ("open caps=msg,tagged api=2.0 more_caps=tagged_directed_recv; {} try=1 peer=1",
             "trecv", "recv"),
            ("open caps=msg,directed_recv; recvmsg try=1 peer=1 {}", "", "flags=auth_key"),
            ("open {}; send try=1 peer=0x300000000", "", "api=2.0"),  # fi_group_addr(0, 3)
            ("open rx_ctx_bits=2; send try=1 peer={}", hex(1 << 62 | 1), hex(1 << 62)),
            ("connect provider=tcp caps=msg; send try=1 peer={}", [], "7"), rules=STOPPED)

    def test_not_enabled(self):
        self.check_pairs("not-enabled", "fi_endpoint", *[
            (f"open enable=0; {{}}; {call} try=1", "", "enable") for call in ["recv", "trecv"]
        ], rules=STOPPED)

    def test_bad_flags(self):
        self.check_pairs("bad-flags", "fi_tagged", (
            "open; trecvmsg try=1 flags={}", "discard", ["peek,discard", "claim,discard"]
        ), rules=STOPPED)

    def test_missing_prefix(self):
        prefixed = "open mode=prefix msg_prefix_size=16; "
        self.check_pairs(
            "missing-prefix", "fi_msg",
            *[(prefixed + call + " size={}", "15", "16")
              for call in ["send", "trecv", "inject", "sendv count=2"]],
            (prefixed + "{} size=8", [], ["write", "trecvmsg flags=peek"]))


class Queues(MisuseCase):
    def test_cq_overrun(self):
        unmanaged = "open managed=0 cq_size=2; "
        self.check_pairs(
            "cq-overrun", "fi_domain",
            (unmanaged + "loop n={}; recv; again", "3", "2"),
            ("open {}; loop n=3; recv; again", "managed=0 cq_size=2", ["cq_size=2", "managed=0"]),
            (unmanaged + "recv; send; {}", "send", ["inject", "wait; send"]),
            (unmanaged + "open share={}; recv; recv; recv node=1", "cq", "domain"),
            (unmanaged + "open share=cq; recv; recv; close_ep; recv node=1{}", [], ""),
            ("open managed=0 cq_size=2 bind=selective; loop n=3; recvmsg {}; again",
             "flags=completion", ""))

    def test_unended_batch(self):
        self.check_pairs(
            "unended-batch", "fi_msg",
            ("open; recvmsg {}; sread", "flags=more", ""),
            ("open; sendmsg flags=more; {}; sread", ["", "sendmsg flags=more"],
             ["sendmsg", "send", "inject"]),
            ("open; sendmsg {}; recvmsg flags=more; recv; sread", "flags=more", ""),
            ("open; recvmsg flags=more; {}", "poll n=2000", ["poll n=10; recv", "sread ms=0"]))

    def test_a_post_that_fails_ends_its_batch(self):
        self.check_pairs("unended-batch", "fi_msg", (
            "open; recvmsg flags=more; {} flags=more try=1; sread", "recvmsg", "trecvmsg"
        ), rules=[VALIDATE, "* * * fi_trecvmsg fail-inject error=EAGAIN"])

    def test_no_wait_object(self):
        self.check_pairs("no-wait-object", "fi_cq fi_cntr",
                         ("open waits={}; sread", "0", "1"),
                         ("open waits={} counter=1; count n=0", "0", "1"),
                         ("open waits=0; {}", [], "poll"))

    def test_unread_error(self):
        failed = "open; recv context=1; cancel context=1; "
        self.check_pairs(
            "unread-error", "fi_cq",
            (failed + "wait error=1; {}; close_ep; close_cq", "", "readerr"),
            (failed + "wait error=1 n=3; {}; exit", "", "readerr"),
            (failed + "{}; close_ep; close_cq", [], ""))


class AfterLikePosts(MisuseCase):
    """A post that is like earlier ones takes a shorter way through lfi."""

    def test_each_fault_is_still_found(self):
        def thrice(step):
            return f"loop n=3; {step}; again; "

        sends = LOCAL + thrice("send desc=0; wait")
        sizes = "inject size=16; inject size=32; inject size=24; inject size={}"
        for check, page, *pairs in [
            ("missing-desc", "fi_mr", (sends + "send {}", "", "desc=0"),
             (LOCAL + thrice("recv size=0") + "recv size={}", "1", "0")),
            ("wrong-desc", "fi_mr",
             (sends + "{}; send desc=0", "close_mr", ""),
             (sends + "send desc=0 at={}", "4089", "4088"),
             (LOCAL + "reg mr=1 access=recv; " + thrice("send desc=0") + "send desc={}", "1", "0")),
            ("closed-in-use", "fi_mr", (sends + "send desc=0; {}; close_mr", "", "wait")),
            ("bad-context", "fi_getinfo",
             (CONTEXT + thrice("recv") + "recv context=1; recv context={}", ["0", "1"], "2")),
            ("too-large", "fi_endpoint", ("open inject_size=32; " + sizes, "33", "32")),
            ("missing-prefix", "fi_msg",
             ("open mode=prefix msg_prefix_size=16; " + sizes, "15", "16")),
            ("bad-peer", "fi_av",
             ("open provider=ofi_rxm caps=msg,directed_recv; " + thrice("recv peer=0 try=1") +
              "{} try=1",
              ["recv peer=1", "remove; recv peer=0"], "recv")),
            ("cq-overrun", "fi_domain",
             ("open managed=0 cq_size=8; loop n={}; recv; again", "9", "8")),
            ("unended-batch", "fi_msg",
             ("open; " + thrice("recv") + "recvmsg flags=more; {}; sread", "", "recv")),
            ("threading", "fi_domain",
             ("open threading={}; " + thrice("recv") + "hold; recv", "domain", "safe")),
        ]:
            rules = [VALIDATE + " checks=!buffer-changed"]
            with self.subTest(check):
                self.check_pairs(check, page, *pairs,
                                 rules=rules + (STOPPED[1:] if check == "bad-peer" else []))

    def test_a_changed_buffer_is_still_found(self):
        self.check_pairs("buffer-changed", "fi_msg", (
            "open; loop n=3; send; wait; again; send; {}", "change; wait", "wait; change"))


class Threads(MisuseCase):
    def test_a_transmit_beside_another_call(self):
        models = ["domain", "completion", "endpoint", "fid", "safe"]
        forbidden = {  # by so many of the models, from the first
            "hold; inject": 4, "hold; recv": 3, "hold; poll": 2,
            "open share=cq; hold; inject node=1": 2, "open share=domain; hold; inject node=1": 1,
            "open; hold; inject node=1": 0, "hold; reg": 0,
            "send; hold read=1; poll": 4, "send; hold read=1; signal": 0}
        self.check_pairs("threading", "fi_domain", *[
            ("open threading={}; " + scene, models[max(count - 1, 0):count], models[count])
            for scene, count in forbidden.items()
        ], ("open threading=domain; hold; {}", ["inject", "poll"], "change; inject"))
