"""lfi reaches calls that do not bind to its exports, and leaves the loader as it was."""

import errno
import sys
import unittest

from loading import AARCH64, FOLDER, LIBRARY, emulated
from rig import SOURCE, Case, needs_mpich
from rig.machine import FABRIC, MPICH, RUNTIME

LEAF = FOLDER / "libleaf.so"
RULE = "* * * fi_getinfo,fi_fabric count"
LOAD = f"lfi={LIBRARY}"
FIRST, SECOND = "libfabric.so.1", "libfabri2.so.1"
BINDINGS = ["lazy", "now", "no_plt"]
# A sanitizer's runtime refuses RTLD_DEEPBIND.
SCOPES = ["local", "global"] + ([] if RUNTIME else ["deep"])
ISOLATED = "local" if RUNTIME else "deep"
STRESS_ROUNDS = 40


def user(kind):
    return FOLDER / f"libuser_{kind}.so"


class Loading(Case):
    def run_steps(self, command, preload, rule=RULE, env=None):
        self.new_output()
        variables = {**self.preload_variables(rule),
                     "LD_PRELOAD": " ".join([*RUNTIME, str(LIBRARY)]), **(env or {})}
        if not preload:
            del variables["LD_PRELOAD"]
        return self.bare(*(emulated(command, variables) if AARCH64 else (command, variables)))

    def host(self, *steps, name="host", preload=False, **options):
        result = self.run_steps([FOLDER / name, *steps], preload, **options)
        self.assertNotIn("lfi: ", result.stderr)
        return result.records

    def attached(self, *steps, preload, **options):
        return self.host(*([] if preload else [LOAD, "attach"]), *steps, preload=preload, **options)

    def assert_uses(self, count):
        report = self.report()
        self.assertEqual([sum(row["ok"] for row in report.rows(op=name))
                          for name in ["fi_getinfo", "fi_fabric"]], [count, count])

    def renamed_copy(self, path, name):
        """A copy that is, or needs, the second libfabric."""
        copy = self.folder / name
        with open(path, "rb") as original:
            copy.write_bytes(original.read().replace(FIRST.encode(), SECOND.encode()))
        return copy

    def second_libfabric(self):
        if FABRIC:
            return self.renamed_copy(FABRIC / FIRST, SECOND)
        libraries = self.bare(["ldd", user("now")]).stdout.split()
        return self.renamed_copy(libraries[libraries.index(FIRST) + 2], SECOND)

    def second_plugin(self, kind):
        """A plugin that needs the second libfabric, and the variables that it takes to load it."""
        self.second_libfabric()
        return (self.renamed_copy(user(kind), "libuser_second.so"),
                {"LD_LIBRARY_PATH": f"{self.folder}:{FABRIC}" if FABRIC else self.folder})


class Attach(Loading):
    def test_only_the_calls_between_attach_and_detach_are_counted(self):
        for binding in [*BINDINGS, "no_pie"]:
            with self.subTest(binding=binding):
                self.host(LOAD, "attach", "attach", "use", "use", "detach", "detach", "use",
                          "attach", "use", name=f"host_{binding}")
                self.assert_uses(3)

    def test_a_library_that_is_only_loaded_does_nothing(self):
        for scope in ["local", "global"]:
            with self.subTest(scope=scope):
                seen = self.host(f"{scope}={LIBRARY}", f"local={user('now')}", "use", "patched")
                self.assertEqual(seen, [FIRST, 0])
                self.assertEqual(self.result_files(), [])

    def test_a_plugin_from_before_is_patched_and_restored(self):
        for binding in BINDINGS:
            with self.subTest(binding=binding):
                seen = self.host(f"local={user(binding)}", "use", LOAD, "attach", "patched", "use",
                                 "detach", "patched", "use")
                self.assertEqual(seen, [FIRST, 2, FIRST, 0, FIRST])
                self.assert_uses(1)

    def test_detach_also_stops_a_preload(self):
        self.host("use", LOAD, "detach", "use", "attach", "use", name="host_now", preload=True)
        self.assert_uses(2)

    def test_a_preload_behind_libfabric_intercepts(self):
        self.host("use", name="host_lazy",
                  env={"LD_PRELOAD": " ".join([*RUNTIME, FIRST, str(LIBRARY)])}, preload=True)
        self.assert_uses(1)

    def test_nothing_is_patched_in_an_unmatched_process(self):
        steps = [f"{ISOLATED}={user('now')}", f"local={LEAF}", LOAD, "attach", "patched"]
        for preload in [False, True]:
            with self.subTest(preload=preload):
                self.assertEqual(self.host(*steps, preload=preload, rule="other * * send"), [0])
                self.assertGreaterEqual(self.host(*steps, preload=preload)[0], 2)

    def test_pages_get_their_protection_back(self):
        before, attached, detached = self.host(
            f"local={user('now')}", f"local={user('no_plt')}", LOAD, "protections", "attach",
            "protections", "detach", "protections", name="host_now")
        self.assertTrue([line for line in before if "r--p" in line and "libuser_now" in line])
        self.assertEqual(attached, before)
        self.assertEqual(detached, before)

    def test_another_thread_may_load_and_unload(self):
        self.host(LOAD, f"race={LEAF}", name="host_now")
        self.assert_uses(STRESS_ROUNDS)

    def test_a_child_can_attach_whatever_the_parent_was_doing(self):
        self.host(LOAD, f"fork={LEAF}", "attach", "use", name="host_now")
        self.assert_uses(1)


class LoadedLater(Loading):
    def test_plugins_of_every_binding_and_scope(self):
        kinds = [*BINDINGS, "no_init", "old"]
        for preload in [False, True]:
            for scope in SCOPES:
                with self.subTest(preload=preload, scope=scope):
                    self.attached(*(step for kind in kinds
                                    for step in [f"{scope}={user(kind)}", "use"]), preload=preload)
                    self.assert_uses(len(kinds))

    def test_calls_in_a_constructor(self):
        for preload in [False, True]:
            with self.subTest(preload=preload):
                self.attached(f"{ISOLATED}={user('constructor')}", preload=preload)
                self.assert_uses(1)

    def test_closing_and_opening_again(self):
        steps = [step for kind in ["lazy", "now", "now"]
                 for step in [f"{ISOLATED}={user(kind)}", "use", f"close={user(kind)}"]]
        for preload in [False, True]:
            with self.subTest(preload=preload):
                self.attached(*steps, preload=preload)
                self.assert_uses(3)

    def test_each_plugin_keeps_its_copy_of_libfabric(self):
        second, env = self.second_plugin("lazy")
        steps = [f"{ISOLATED}={second}", "use", f"close={second}", f"{ISOLATED}={second}", "use",
                 f"local={user('lazy')}", "use"]
        for start in [[f"local={user('now')}"], ["bind_now", f"global={user('now')}"]]:
            expected = self.host(*start, *steps, env=env)
            if not RUNTIME:
                self.assertEqual(expected, [SECOND, SECOND, FIRST])
            for preload in [False, True]:
                with self.subTest(start=start, preload=preload):
                    self.assertEqual(self.attached(*start, *steps, preload=preload, env=env),
                                     expected)
                    self.assert_uses(3)

    def test_a_lazy_plugin_gets_the_copy_that_its_scope_says(self):
        second, env = self.second_plugin("lazy")
        for scope in SCOPES:
            steps = [f"{scope}={second}", "use"]
            expected = [SECOND if scope == "deep" else FIRST]
            self.assertEqual(self.host(*steps, name="host_now", env=env), expected)
            for preload in [False, True]:
                with self.subTest(scope=scope, preload=preload):
                    self.assertEqual(
                        self.attached(*steps, name="host_now", preload=preload, env=env), expected)
                    self.assert_uses(1)

    def test_a_lazy_plugin_from_before_that_could_go_two_ways_is_not_missed_in_silence(self):
        second, env = self.second_plugin("lazy")
        command = [FOLDER / "host_now", f"{ISOLATED}={second}", LOAD, "attach", "use"]
        self.assertIn("set LD_BIND_NOW=1", self.run_steps(command, False, env=env).stderr)
        self.host(*command[1:], name="host_now", env={**env, "LD_BIND_NOW": 1})
        self.assert_uses(1)

    def test_the_loader_answers_as_without_lfi(self):
        steps = [f"local={FOLDER / 'libasker.so'}", "use"]
        expected = self.host(*steps)
        found = {question for question, answer, _ in expected if answer}
        self.assertLessEqual({"default, own", "next, libc's"}, found)
        self.assertNotIn("next, own", found)
        if not RUNTIME:  # which wraps dlopen
            self.assertLessEqual({"RUNPATH", "ORIGIN", "on a handle"}, found)
        for preload in [False, True]:
            with self.subTest(preload=preload):
                self.assertEqual(self.attached(*steps, preload=preload), expected)


class Unchanged(Loading):
    ADVISOR = FOLDER / "libfabric_advisor.so"
    INTERPOSED = {"LD_PRELOAD": f"{LIBRARY} {FOLDER / 'libinterposer.so'}"}
    MEMORY = "* * * madvise,munmap count"

    def test_dlsym_does_not_wait_for_a_thread_that_walks_the_objects(self):
        self.host("look_up=puts", f"local={LEAF}", "look_up=puts", preload=True)

    def test_dlsym_works_in_a_child_that_inherits_the_lock_of_such_a_thread(self):
        opening = [f"local={LEAF}", "look_up_in_child=puts"]  # the second time starts no object
        self.host("look_up_in_child=puts", *opening, *opening, preload=True)

    def test_libfabric_stays_for_a_plugin_that_is_not_linked_against_it(self):
        steps = [f"library={FIRST}", f"local={FOLDER / 'libborrower.so'}", "use",
                 f"release={FIRST}", "use"]
        for preload, rule in [(False, RULE), (True, RULE), (True, "other * * send")]:
            with self.subTest(preload=preload, rule=rule):
                self.assertEqual(self.host(*steps, preload=preload, rule=rule), [0, "kept", 0])

    def test_libfabric_goes_with_a_plugin_that_is_linked_against_it(self):
        steps = [f"library={FIRST}", f"local={user('lazy')}", "use", f"close={user('lazy')}",
                 f"release={FIRST}"]
        expected = self.host(*steps)
        for rule in [RULE, "other * * send"]:
            with self.subTest(rule=rule):
                self.assertEqual(self.host(*steps, preload=True, rule=rule), expected)

    @unittest.skipIf(RUNTIME, "a sanitizer's runtime refuses RTLD_DEEPBIND")
    def test_a_plugin_gets_the_memory_function_that_its_scope_says(self):
        for step, answer in [(f"deep={self.ADVISOR}", 0), (f"local={self.ADVISOR}", 1),
                             (f"deep={FOLDER / 'libadvisor_parent.so'}", 2)]:
            for rule in [self.MEMORY, "other * * send"]:
                with self.subTest(step=step, rule=rule):
                    self.assertEqual(
                        self.host(step, "use", preload=True, rule=rule, env=self.INTERPOSED),
                        [answer])

    @unittest.skipIf(RUNTIME, "a sanitizer's runtime refuses RTLD_DEEPBIND")
    def test_a_memory_function_that_could_go_two_ways_is_left_to_the_loader_and_said(self):
        result = self.run_steps([FOLDER / "host", f"deep={self.ADVISOR}", LOAD, "attach", "use"],
                                True, self.MEMORY, {"LD_PRELOAD": str(FOLDER / "libinterposer.so")})
        self.assertEqual(result.records, [0])
        self.assertIn("two definitions of madvise", result.stderr)

    def test_a_library_is_not_taken_for_libfabric_by_its_name(self):
        self.host(f"local={self.ADVISOR}", "use", preload=True, rule=self.MEMORY)
        self.assertEqual(self.report().op("madvise")["ok"], 1)

    def test_function_pointers_still_compare_equal(self):
        plugin = f"local={FOLDER / 'libpointers.so'}"
        self.assertEqual(self.host(plugin, "use", preload=True, rule=self.MEMORY), [[1, 1, 1]])
        self.assertEqual(self.host(plugin, "use", LOAD, "attach", "use", "detach", "use",
                                   rule=self.MEMORY), [[1, 1, 1]] * 3)


class Preloaded(Loading):
    def test_programs_of_every_binding(self):
        for binding in [*BINDINGS, "no_pie"]:
            with self.subTest(binding=binding):
                self.new_output()
                self.lfi_run([FOLDER / f"host_{binding}", "use", "use"], RULE)
                self.assert_uses(2)

    @needs_mpich
    @unittest.skipIf(RUNTIME, "a sanitizer's runtime refuses RTLD_DEEPBIND")
    def test_two_releases_at_once_and_old_versions_on_the_new_one(self):
        newer = self.renamed_copy(MPICH / "lib" / FIRST, SECOND)
        plugins = [self.renamed_copy(user(kind), f"libuser_{kind}2.so") for kind in ["now", "old"]]
        # The system's comes first; the other's own dependencies are found beside its original.
        for library in (MPICH / "lib").glob("*.so.*"):
            if not library.name.startswith("libfabric"):
                (self.folder / library.name).symlink_to(library)
        steps = [step for plugin in plugins for step in [f"deep={plugin}", "use"]]
        seen = self.host("use", *steps, name="host_now", preload=True,
                         env={"LD_LIBRARY_PATH": newer.parent})
        self.assertEqual(seen, [FIRST, SECOND, SECOND])
        self.assert_uses(3)


class PseudoHandles(Loading):
    def test_a_program_that_loads_libfabric_globally(self):
        for scope in ["default", "next"]:
            for preload in [False, True]:
                with self.subTest(scope=scope, preload=preload):
                    self.attached(f"library={FIRST}", "use", "use", name=f"host_{scope}",
                                  preload=preload)
                    self.assert_uses(2)

    def test_a_plugin_that_finds_its_own_libfabric(self):
        for scope in ["default", "next"]:
            with self.subTest(scope=scope):
                self.host(f"local={user(scope)}", "use", preload=True)
                self.assert_uses(1)

    def test_a_lookup_that_could_go_two_ways_is_left_to_the_loader_and_said(self):
        second, env = self.second_plugin("default")
        command = [FOLDER / "host_now", f"{ISOLATED}={second}", "use"]
        result = self.run_steps(command, True, env=env)
        self.assertEqual(result.records, self.run_steps(command, False, env=env).records)
        self.assertIn("cannot tell which fi_getinfo a library gets", result.stderr)

    def test_a_libfabric_out_of_scope_is_not_found(self):
        steps = [f"local={user('now')}", f"local={FOLDER / 'libasker.so'}", "use"]
        seen = self.host(*steps, preload=True)
        self.assertEqual(seen, self.host(*steps))
        self.assertEqual([answer for question, answer, _ in seen if "libfabric's" in question],
                         [False, False])


class Ctypes(Loading):
    def python(self, *steps, preload=False, **options):
        script = SOURCE / "tests/integration/loading/through_ctypes.py"
        return self.run_steps([sys.executable, script, LIBRARY, *steps], preload,
                              env={"FI_PROVIDER": "sockets", "LEAF": LEAF}, **options)

    def test_attach_and_detach_from_python(self):
        for lookup in ["dlsym", "dlvsym"]:
            with self.subTest(lookup=lookup):
                result = self.python(lookup, "use", "attach", lookup, "use", "use", "detach", "use")
                self.assertEqual(result.records, [FIRST, 0, FIRST, FIRST, 0, FIRST])
                self.assert_uses(2)

    def test_each_handle_keeps_its_copy_under_a_preload(self):
        result = self.python("dlsym", "use", f"library={self.second_libfabric()}", "use",
                             "dlsym", "use", "dlvsym", "use", preload=True)
        self.assertEqual(result.records, [FIRST, FIRST, SECOND, SECOND])
        self.assert_uses(4)

    def test_attach_reports_a_bad_config(self):
        result = self.python("attach", rule="* * * sned")
        self.assertEqual(result.records, [-errno.EINVAL])
        self.assertIn("sned", result.stderr)
