"""Programs that exit or map memory in a signal handler."""

import signal

from rig import Case, program

MEMORY = "* * * mem count"
PROVIDER = "tcp;ofi_rxm"
# What docs/memory.md promises.
STACK_BYTES = 4096


def handlers(scene, **arguments):
    return program("handlers", scene=scene, provider=PROVIDER, **arguments)


class Exit(Case):
    def check_exit_in_malloc(self, rule, **arguments):
        command = handlers("malloc", **arguments)
        self.bare(command, status=signal.SIGTERM)
        result = self.preloaded(command, rule, status=signal.SIGTERM)
        self.assertEqual(self.report()["state"], "exited")
        return result

    def test_inside_malloc_with_a_mem_rule(self):
        result = self.check_exit_in_malloc(MEMORY)
        self.assertRegex(result.stderr, rf"\n +munmap +{result.seen['mapped']} ")

    def test_inside_malloc_with_a_fabric(self):
        result = self.check_exit_in_malloc("* * * * count,track,record by=peer", fabric=1)
        self.assertRegex(result.stderr, r"\n +fi_endpoint +2 ")
        self.assertIn("Objects still open at exit", result.stderr)

    def test_under_each_of_lfis_locks(self):
        seen = self.preloaded(handlers("locks", fabric=1), "* * * mr,mem track,log to=calls.log",
                              env={"LFI_SUMMARY": "yes"}).seen
        self.assertEqual(seen["status"], 0)
        self.assertGreater(seen["interrupted"], 3)

    def test_while_another_thread_is_stuck_in_lfi(self):
        result = self.preloaded(handlers("stuck", threads=1000), MEMORY,
                                "* * * munmap fail-inject,log error=EAGAIN to=calls.log")
        self.assertTrue(result.seen["stuck"])
        self.assertEqual(self.report()["state"], "exited")


class SmallStack(Case):
    def measured(self, *rules, env=None, **arguments):
        self.new_output()
        result = self.preloaded(handlers("stack", **arguments), *rules, env=env)
        self.assertLessEqual(result.seen["stack"], STACK_BYTES)
        return result

    def test_the_first_call_and_a_growing_file_under_each_action(self):
        for action in ["count", "log", "log to=calls.log", "record", "track", "delay time=1us"]:
            with self.subTest(action=action):
                result = self.measured(MEMORY, f"* * * mem {action}", threads=200)
                self.assertEqual(self.report().op("munmap")["ok"], result.seen["mapped"])
                self.assertEqual(result.seen["mapped"], 200)
                self.assertGreater(self.result_files()[0].stat().st_size, 256 << 10)

    def test_no_function_is_bound_lazily_in_the_handler(self):
        """What that takes depends on the processor's registers."""
        lazy, eager = (self.measured(MEMORY, env={"LD_BIND_NOW": now}).seen for now in [None, 1])
        self.assertEqual(lazy, eager)

    def test_an_injected_fault(self):
        result = self.measured("* * * mmap fail-inject,log error=ENOMEM when=1", threads=3)
        self.assertEqual(result.seen["mapped"], 2)

    def test_a_warning_of_registered_memory(self):
        self.measured("* * * mr,mem track", fabric=1)
        self.assertIn("unmapped while still registered", self.report()["warnings"][0])

    def test_lfis_own_failures_and_its_trace(self):
        for rule, variables, message in [
            ("* * * mem log to=absent/calls.log", {}, "cannot log to"),
            ("* * * mem log to=/dev/full", {}, "cannot log to"),
            (MEMORY, {"LFI_OUTPUT": "/dev/null/results"}, "cannot write results"),
            (MEMORY, {"LFI_TRACE": 1}, "results go to"),
        ]:
            with self.subTest(rule=rule, variables=variables):
                self.assertIn(message, self.measured(rule, env=variables).stderr)
