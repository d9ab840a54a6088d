"""The report says what each process chose, and warns of results that do not belong together."""

import json

from rig import Case, each_provider, machine, open_mpi, program


def as_rank(rank, size=2):
    return {"PMI_RANK": rank, "PMI_SIZE": size}


class ChosenCase(Case):
    def text(self):
        return " ".join(self.lfi("report", self.output).stdout.split())

    def warnings(self):
        return json.loads(self.lfi("report", "-f", "json", self.output).stdout)["warnings"]

    def rank(self, rank, env=None, **options):
        return self.preloaded(program("picky", **options), "* * * setup count",
                              env={**as_rank(rank), **(env or {})})


class Chosen(ChosenCase):
    @each_provider
    def test_the_domain_is_the_one_that_the_program_saw(self, provider):
        seen = self.preloaded(program("picky", provider=provider), "* * * data count").seen
        (domain,) = self.report()["domains"]
        self.assertEqual([domain[key] for key in ["provider", "fabric", "domain", "threading"]],
                         [provider, seen["fabric"], seen["domain"], seen["threading"]])
        self.assertLessEqual(set(domain["mode"]), {"FI_CONTEXT"})
        (address,) = domain["addresses"]
        if seen["port"]:
            self.assertEqual(address, f"127.0.0.1:{seen['port']}")

    def test_any_rule_notes_the_domain_the_library_and_its_variables(self):
        for rule in ["* tcp * send fail when=9", "* * msg data count"]:
            with self.subTest(rule=rule):
                self.new_output()
                self.preloaded(program("picky"), rule,
                               env={"FI_UNIVERSE_SIZE": 7, "FI_CXI_COLL_MCAST_TOKEN": "hush"})
                report = self.report()
                self.assertEqual([domain["domain"] for domain in report["domains"]], ["lo"])
                self.assertEqual(report["libfabric"]["version"],
                                 "%d.%d" % machine.fabric_version())
                self.assertIn("libfabric.so", report["libfabric"]["path"])
                self.assertIn("FI_UNIVERSE_SIZE=7", report["libfabric"]["variables"])
                self.assertNotIn(b"hush", self.result_files()[0].read_bytes())

    def test_a_fabric_that_stays_untouched_is_named_if_there_is_a_file(self):
        seen = self.preloaded(program("picky", probes=1), "* verbs * data count").seen
        (domain,) = self.report()["domains"]
        self.assertEqual([domain[key] for key in ["provider", "fabric", "domain"]],
                         ["tcp;ofi_rxm", seen["fabric"], None])
        self.assertIn("its domains are not seen", self.text())

    def test_opening_again_and_again_adds_nothing(self):
        self.preloaded(program("picky", provider="udp;ofi_rxd", opens=20), "* * * data count")
        (domain,) = self.report()["domains"]
        self.assertEqual(len(domain["addresses"]), 8)

    def test_ranks_that_differ_only_by_nature_are_shown_once(self):
        for rank in range(2):
            self.rank(rank, {"FI_PSM3_UUID": rank, "FI_TCP_PORT_LOW_RANGE": 20000 + rank})
        text = self.text()
        self.assertEqual(text.count("tcp;ofi_rxm on domain lo, fabric 127.0.0."), 1, text)
        self.assertEqual(text.count("FI_TCP_IFACE=lo"), 1, text)
        self.assertIn("in rank 0; some differ by process", text)
        self.assertEqual(self.warnings(), [])

    def test_ranks_that_differ_are_named(self):
        for options, env, warning in [
                ({"provider": "shm"}, {}, "provider: tcp;ofi_rxm in rank 0, but shm in rank 1"),
                ({}, {"FI_UNIVERSE_SIZE": 7},
                 "no FI_UNIVERSE_SIZE in rank 0, but FI_UNIVERSE_SIZE=7 in rank 1")]:
            with self.subTest(warning=warning):
                self.new_output()
                self.rank(0)
                self.rank(1, env, **options)
                (found,) = self.warnings()
                self.assertRegex(found, warning)


class Mixtures(ChosenCase):
    def test_two_runs_in_one_folder(self):
        self.lfi_run(program("picky"))
        self.assertEqual(self.warnings(), [])
        self.assertNotIn("more than one run", self.lfi_run(program("picky")).stderr)
        self.assertIn("more than one run", self.text())

    def test_a_run_for_each_rank_is_one_job_until_a_rank_repeats(self):
        for rank in [0, 1]:
            self.lfi_run(program("picky"), env={"RANK": rank, "WORLD_SIZE": 2})
        self.assertEqual(self.warnings(), [])
        self.lfi_run(program("picky"), env={"RANK": 0, "WORLD_SIZE": 2})
        self.assertIn("more than one run", self.text())

    def test_a_rank_twice(self):
        self.rank(0)
        pids = sorted(self.rank(1).pid for _ in range(2))
        self.assertRegex(self.text(), "rank 1 is here twice, as pid %d .* pid %d" % tuple(pids))

    def test_the_children_of_a_rank_are_not_that_rank_again(self):
        self.rank(0, then="fork")
        self.rank(1, then="run")
        self.assertEqual([(report["rank"], len(report["domains"])) for report in self.reports()],
                         [(0, 1), (0, 1), (1, 1), (1, 1)])
        self.assertEqual(self.warnings(), [])

    def test_the_ranks_of_one_job_are_compared_whatever_their_programs(self):
        other = self.renamed("other", program("picky", provider="shm"))
        self.lfi_run(open_mpi([*program("picky"), ":", "-np", 1, *other], ranks=1))
        self.assertIn("the ranks differ in their provider", self.warnings()[0])

    def test_a_run_may_hold_several_programs(self):
        other = self.renamed("other", program("picky", provider="shm"))
        self.lfi_run(["sh", "-c", 'export PMI_RANK=0 PMI_SIZE=1; "$0" && "$@" && :',
                      *program("picky"), *other])
        self.assertEqual([report["rank"] for report in self.reports()], [0, 0])
        self.assertEqual(self.warnings(), [])

    def test_a_spawned_job_numbers_its_ranks_anew(self):
        self.lfi_run(open_mpi(program("mpi_spawn"), ranks=1))
        self.assertEqual([report["rank"] for report in self.reports()], [0, 0])
        self.assertEqual(self.warnings(), [])
