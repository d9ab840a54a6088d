"""Programs that lfi once broke, or misread, by asking their provider for what they never did."""

from rig import lengthy
from rig.beds import special_beds
from rig.ledger import totals
from rig.matrix import COMPLETION_RULES, MESSAGE_SIZE, MESSAGES, BedCase

BEDS = special_beds()


def peers(reports):
    return [(report["rank"], peer["rank"], peer["calls"])
            for report in reports for peer in report["peers"]]


class Mlx(BedCase):
    """Its fi_av_lookup crashes, and its fi_info says FI_EP_UNSPEC."""

    bed = BEDS["mlx"]

    def check_job(self, rule):
        self.check_ranks(self.under(self.mpi_job(), rule))
        self.assertEqual([sum(row["sizes"].get("512", 0) for row in report["ops"]
                              if "send" in row["op"] or "inject" in row["op"])
                          for report in self.reports()], [MESSAGES, MESSAGES])

    def test_intel_mpi_runs_under_track(self):
        self.check_job("* * * data track")

    def test_intel_mpi_runs_under_count_by_peer(self):
        self.check_job("* * * data count by=peer")

    def test_its_endpoints_are_rdm(self):
        self.check_job("* * rdm data count")

    def test_peers_have_ranks(self):
        self.check_job(f"* * * send count by=peer size={MESSAGE_SIZE}")
        self.assertEqual(peers(self.reports()), [(0, 1, MESSAGES), (1, 0, MESSAGES)])


class Psm3(BedCase):
    """Its fi_cq_readfrom fails a good receive whose sender it cannot name."""

    bed = BEDS["psm3"]

    def test_a_first_receive_from_any_source_under_a_rule_that_never_fires(self):
        self.check_ranks(self.under(self.mpi_job(), "* * * send drop when=1000 name=drop"))
        for matched, fired in [report.rule("drop") for report in self.reports()]:
            self.assertGreaterEqual(matched, MESSAGES)
            self.assertEqual(fired, 0)


class Verbs(BedCase):
    """Since libfabric 1.19 its fi_cq_sreadfrom can crash where fi_cq_sread works."""

    bed = BEDS["verbs_msg_2"]

    @lengthy
    def test_sread_under_a_completion_rule(self):
        command = self.bed.program("scenes", scenes="sread")
        for (ops, _), action in COMPLETION_RULES:
            with self.subTest(action):
                _, ledger = self.under(command, f"* * * {ops} {action} when=1000",
                                       "* * * fi_cq_sread count").records
                self.assertEqual(totals(self.report())["fi_cq_sread"],
                                 ledger["calls"]["fi_cq_sread"])


class Lnx(BedCase):
    """It has no fi_av_lookup, and no MPI runs on it."""

    bed = BEDS["lnx"]

    def test_peers_have_ranks(self):
        variables = {**self.bed.variables, **self.preload_variables("* * * send count by=peer")}
        ranks = [self.start(self.bed.program("ranked", rank=rank, count=5),
                            {**variables, "PMI_RANK": rank}) for rank in range(2)]
        for rank in ranks:
            rank.finish()
        self.assertEqual(peers(self.reports()), [(0, 1, 5), (1, 0, 5)])
