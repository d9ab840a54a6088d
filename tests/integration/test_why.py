"""A job that finds no provider is told what it asked for, and `lfi why` says what to give up."""

import json
import os
import shutil
import socket

from rig import BUILD, Case, machine, mpich, needs_mpich, open_mpi, program

TOO_MUCH = 1 << 30
MPI_ADVICE = "only when told to"


def unwrapped(text):
    return " ".join(text.split())


class WhyCase(Case):
    def refused(self, rule="* * * data count", env=None, **options):
        return self.preloaded(program("picky", **options), rule, env=env, status=1)

    def why(self, status=1, env=None):
        return json.loads(self.lfi("why", "--format", "json", self.output, status=status,
                                   env=env).stdout)

    def give_up(self):
        replay = self.why()["replay"]
        self.assertEqual((replay["obstacle"], replay["fewest"]), (None, True))
        return replay["give_up"]


class Noting(WhyCase):
    def test_the_report_opens_with_the_hints_and_the_filters(self):
        result = self.lfi_run(program("picky", inject=TOO_MUCH, node="127.0.0.1"),
                              "* * * data count", env={"FI_PROVIDER": "^udp"}, status=1)
        said = unwrapped(result.stderr)
        self.assertRegex(said, r"lfi report: [^:]* no-provider: fi_getinfo found no provider")
        for part in [f"tx_attr.inject_size {TOO_MUCH}", "ep_attr.type FI_EP_RDM", "mode FI_CONTEXT",
                     "node 127.0.0.1", "flags FI_SOURCE", "FI_PROVIDER=^udp"]:
            self.assertIn(part, said)
        self.assertNotIn("iov_limit", said)
        self.assertNotIn(MPI_ADVICE, said)

    def test_the_last_of_many_failures_is_kept_under_a_rule_for_another_provider(self):
        result = self.refused("* verbs * send fail", probes=3000, lists=1, provider="missing")
        self.assertIn("no-provider", result.stderr)
        refusal = self.report()["no_provider"]
        self.assertEqual((refusal["error"], refusal["calls"]), ("FI_ENODATA", 3001))
        self.assertEqual(refusal["hints"]["fabric_attr.prov_name"], "missing")
        self.assertLessEqual(self.result_files()[0].stat().st_size, 192 * 1024)

    def test_a_process_that_no_rule_applies_to_keeps_nothing(self):
        self.refused("other * * data count", provider="missing")
        self.assertEqual(self.result_files(), [])

    def test_the_short_structs_of_an_old_caller_are_not_read_past(self):
        self.refused(abi="FABRIC_1.0", iovs=TOO_MUCH)
        self.assertEqual(self.report()["no_provider"]["calls"], 1)
        self.assertEqual(self.give_up(), ["rx_attr.iov_limit"])

    def test_failures_before_a_success_are_no_verdict(self):
        for rule in ["* * * data count", "* verbs * data count"]:
            with self.subTest(rule=rule):
                self.new_output()
                result = self.lfi_run(program("picky", probes=2), rule)
                self.assertNotRegex(unwrapped(result.stderr), "no-provider|no fabric")
                self.assertIsNone(self.report()["no_provider"])
                self.assertEqual(self.why(status=0)["verdict"], "none")

    def test_a_question_in_a_script_is_no_verdict(self):
        self.lfi_run(["sh", "-c", 'fi_info -p efa || "$0"', *program("picky")])
        self.assertEqual(len(self.reports()), 2)
        self.assertEqual(self.why(status=0)["verdict"], "none")

    def test_of_two_runs_the_latest_is_judged(self):
        self.lfi_run(program("picky"))
        self.lfi_run(program("picky", provider="efa"), status=1)
        self.assertEqual(self.why()["verdict"], "no-provider")
        self.lfi_run(program("transfer", provider="sockets", op="fi_inject", size=4096, count=1))
        self.assertEqual(self.why()["verdict"], "failure")
        self.lfi_run(program("picky"))
        self.assertEqual(self.why(status=0)["verdict"], "none")

    def test_an_injected_failure_is_not_blamed_on_the_hints(self):
        self.refused("* * * fi_getinfo fail error=ENODATA")
        self.assertIsNone(self.report()["no_provider"])


class Replay(WhyCase):
    def test_one_hint_is_named_with_what_the_provider_has(self):
        self.lfi("run", "--", *program("picky", provider="shm", inject=TOO_MUCH), status=1,
                 env={"PMI_RANK": 0, "PMI_SIZE": 1})
        said = unwrapped(self.lfi("why", status=1).stdout)
        self.assertIn("for rank 0; for a match, give up tx_attr.inject_size", said)
        self.assertRegex(said, r"gets shm, .* tx_attr.inject_size unset; the provider has \d+$")

    def test_two_hints_and_the_bit_that_is_in_the_way(self):
        self.refused(iovs=TOO_MUCH, caps="msg,multicast", env={"PMI_RANK": 3})
        why = self.why()
        self.assertEqual((why["format"], why["verdict"], why["culprits"], why["waits"]),
                         (1, "no-provider", [3], []))
        self.assertEqual(why["replay"]["give_up"], ["rx_attr.iov_limit", "caps"])
        self.assertRegex(self.lfi("why", self.output, status=1).stdout,
                         r"caps +without FI_MULTICAST\n")

    def test_a_filter_is_given_up_before_the_provider_that_the_program_named(self):
        self.refused(env={**dict.fromkeys(machine.LOOPBACK), "FI_PROVIDER": "shm"})
        self.assertEqual(self.give_up(), ["FI_PROVIDER"])

    def test_the_replay_has_the_variables_of_the_job_and_no_others(self):
        self.refused(iovs=TOO_MUCH)
        variables = {**self.preload_variables("* * * * fail"), "FI_PROVIDER": "absent"}
        self.assertEqual(self.why(env=variables)["replay"]["give_up"], ["rx_attr.iov_limit"])
        self.assertEqual(len(self.result_files()), 1)

    @needs_mpich
    def test_mpich_with_a_provider_that_is_not_there(self):
        app = self.folder / "app"
        self.bare([machine.MPICH / "bin/mpicc", machine.PROGRAM_SOURCES / "mpi_ring.c", "-o", app,
                   f"-Wl,-rpath,{machine.MPICH}/lib"], env={"MPICH_CC": "gcc"})
        result = self.lfi_run(mpich([app], "verbs"), "* * * data count", status=None)
        self.assertIn("FI_PROVIDER=verbs", result.stderr)
        self.assertNotIn(MPI_ADVICE, unwrapped(result.stderr))
        self.assertEqual(self.give_up(), ["FI_PROVIDER"])


class Obstacles(WhyCase):
    def obstacle(self, env=None):
        why = self.why(env=env)
        self.assertEqual((why["verdict"], why["replay"]["give_up"]), ("no-provider", []))
        self.assertIn("cannot replay", why["summary"])
        return why["replay"]["obstacle"]

    def test_a_library_that_has_changed_or_is_gone(self):
        self.refused(provider="missing")
        copy = self.folder / "libfabric.so.1"
        shutil.copy(self.report()["libfabric"]["path"], copy)
        self.new_output()
        self.refused(provider="missing", env={"LD_LIBRARY_PATH": f"{self.folder}:{machine.FABRIC}"})
        os.utime(copy, (1, 1))
        self.assertEqual(self.obstacle(), f"{copy} has changed")
        copy.unlink()
        self.assertIn(f"{copy} is gone", self.obstacle())

    def test_a_child_that_crashes_and_files_that_may_not_start_one(self):
        self.refused(provider="missing",
                     env={"FI_PROVIDER_PATH": BUILD / "tests/integration/programs"})
        (file,) = self.result_files()
        deadly = {"DEADLY": 1}
        self.assertIn("crashed (SIGKILL)", self.obstacle(deadly))
        file.chmod(0o620)
        self.assertIn("another user", self.obstacle(deadly))
        file.chmod(0o600)
        host = socket.gethostname().encode()
        other = b"?" * len(host)
        file.write_bytes(file.read_bytes().replace(b"picky\0" + host, b"picky\0" + other))
        self.assertIn("another host", self.obstacle(deadly))

    def test_a_relative_provider_path(self):
        self.refused(provider="missing", env={"FI_PROVIDER_PATH": "."})
        self.assertIn("relative", self.obstacle())

    def test_a_hint_that_was_too_long_to_keep(self):
        self.refused(provider="x" * 300)
        self.assertIn("could be kept", self.obstacle())

    def test_no_results_and_bad_usage(self):
        self.assertEqual(self.lfi("why", self.output, status=1).stdout, "")
        self.output.mkdir()
        self.assertIn("no result files", self.lfi("why", self.output).stdout)
        self.lfi("why", "--format", "csv", self.output, status=2)


class Advice(WhyCase):
    def is_advised(self, command, rule="* * * data count"):
        self.new_output()
        said = unwrapped(self.lfi_run(command, rule, status=None).stderr)
        self.assertIn("no fabric", said)
        return MPI_ADVICE in said

    def test_an_mpi_job_behind_a_script_gets_it(self):
        script = self.write("job", "#!/bin/sh\nmpirun.openmpi --version\n")
        script.chmod(0o755)
        self.assertTrue(self.is_advised([script]))
        self.assertFalse(self.is_advised([script], "* verbs * data count"))

    def test_an_mpi_job_that_called_libfabric_does_not(self):
        self.assertFalse(self.is_advised(open_mpi(program("picky", opens=0), ranks=1)))
