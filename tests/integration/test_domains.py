"""The domain selector, in a process that uses two interfaces of one provider."""

from errno import EIO, ENOMEM

from rig import Case, machine, program

RAILS = ["rail0", "rail1"]
PREPARE = """ip link set lo up && ip link add rail0 type veth peer name rail1 || exit
for n in 0 1; do ip address add 10.9.$n.1/24 dev rail$n && ip link set rail$n up || exit; done
for n in 0 1; do
    for _ in $(seq 200); do ip link show rail$n | grep -q 'state UP' && break; sleep 0.05; done
done
exec "$@"
"""


class Domains(Case):
    def on_rails(self, *rules, status=0):
        """Five sends on each rail, in a network namespace that has nothing else."""
        self.new_output()
        command = program("transfer", provider=["tcp;ofi_rxm"] * 2, domain=RAILS, count=5)
        return self.preloaded(["unshare", "--map-root-user", "--net", "sh", "-c", PREPARE, "sh",
                               *command], *rules, env=dict.fromkeys(machine.LOOPBACK),
                              status=status)

    def test_only_the_chosen_rail_is_faulted(self):
        for selector, failed in [("rail1", [{}, {"2": EIO}]), ("!rail1", [{"2": EIO}, {}]),
                                 ("x,*[0]", [{"2": EIO}, {}]), ("RAIL0", [{}, {}])]:
            with self.subTest(selector=selector):
                records = self.on_rails(f"* * * send fail when=2 domain={selector}").records
                self.assertEqual([record["failed"] for record in records], failed)

    def test_counts_are_one_row_and_each_rule_has_its_own_share(self):
        records = self.on_rails("* * * send count name=both", "* * * send track domain=rail*",
                                "* * * send count domain=rail1 name=one").records
        report = self.report()
        self.assertEqual({key: report.op("fi_tsend")[key] for key in ["ok", "again"]},
                         {key: sum(record["calls"]["fi_tsend"][key] for record in records)
                          for key in ["ok", "again"]})
        self.assertEqual([report.rule("both"), report.rule("one")], [(10, 10), (5, 5)])
        self.assertEqual([row["count"] for row in report["latencies"]], [10])
        self.assertEqual([row["opened"] for row in report["objects"] if row["kind"] == "endpoint"],
                         [4])

    def test_one_rail_can_be_watched_alone_or_left_out(self):
        for rules in [["* * * send count domain=rail0"],
                      ["* * * * ignore domain=rail0", "* * * send count"],
                      ["* * * * ignore domain=!rail0", "* * * send count"]]:
            with self.subTest(rules=rules):
                self.on_rails(*rules)
                self.assertEqual(self.report().op("fi_tsend")["ok"], 5)

    def test_opening_a_domain_belongs_to_it(self):
        result = self.on_rails("* * * fi_domain log,fail error=ENOMEM domain=rail1", status=70)
        self.assertRegex(result.stderr, r"fi_domain\(.*domain=\"?rail1\"?\) = -FI_ENOMEM INJECTED")
        self.assertIn(f"(-{ENOMEM})", result.stderr)
        self.assertNotIn("rail0", result.stderr)

    def test_a_name_that_no_domain_has_is_reported(self):
        for selector in ["mlx5_0", "!rail*"]:
            with self.subTest(selector=selector):
                self.on_rails(f"* * * send count domain={selector}")
                self.assertIn("domain selectors fit nothing",
                              " ".join(self.lfi("report", self.output).stdout.split()))

    def test_explain_and_check_know_the_selector(self):
        rules = ["-e", "* * * send ignore domain=a", "-e", "* * * fi_tsend count domain=[ab]"]
        for flags, shimmed in [([], True), (["--domain", "a"], False), (["--domain", "b"], True),
                               (["--domain", "c"], False)]:
            with self.subTest(flags=flags):
                self.assertEqual("  fi_tsend " in self.lfi("explain", *rules, "app", *flags).stdout,
                                 shimmed)
        self.assertIn("matches where domain=[ab]", self.lfi("explain", *rules, "app").stdout)
        self.assertIn("mem ops have no domain",
                      self.lfi("check", "-e", "* * * mem count domain=a", status=1).stderr)
        self.assertIn("none of the rule's ops has a domain",
                      self.lfi("check", "-e", "* * * fi_getinfo domain=a", status=1).stderr)
