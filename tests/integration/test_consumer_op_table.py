"""Every op's hook gets the program's arguments and passes them on."""

from consumers import ConsumerCase, consumer, preload
from rig import LIBRARY
from test_op_table import EveryOpCase


class EveryHook(ConsumerCase, EveryOpCase):
    def check_hooks(self, count, *rules):
        env = preload(LIBRARY, *(consumer(f"every_hook{n + 1}") for n in range(count)))
        self.check_transparent(*rules, env=env)
        self.new_output()
        scene, calls = self.drive(*rules, env=env)
        setting_up = sum(counts[key] for counts in scene.values()
                         for key in ["ok", "again", "errors"] if key in counts)
        for who in range(1, count + 1):
            events = self.events(who=who)[setting_up:]
            self.assertEqual(len(events), len(calls))
            for event, call in zip(events, calls):
                self.assertEqual((event["op"], event["arguments"], event["result"]),
                                 (call["op"], call["sent"]["arguments"], call["returned"]))

    def test_alone(self):
        self.check_hooks(1)

    def test_two_stacked(self):
        self.check_hooks(2)

    def test_behind_a_rule(self):
        self.check_hooks(1, "* * * * count")
