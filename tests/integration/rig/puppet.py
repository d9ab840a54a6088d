"""Drives programs/puppet/, which makes libfabric calls one at a time, as a test asks for them."""

import contextlib
import json
import os
import select
import time

from . import machine
from .case import Case
from .process import TIMEOUT

# From rdma/fabric.h and rdma/fi_errno.h.
MSG, RMA, TAGGED, ATOMIC, READ, WRITE, RECV, SEND = (1 << bit for bit in [1, 2, 3, 4, 8, 9, 10, 11])
EAVAIL, ETRUNC = 259, 265

MS = 1_000_000
SENDER, RECEIVER, SIBLING, SHARED_RECEIVES = range(4)
PLAIN = 8


def outcomes(entries):
    return [(entry["context"], entry["error"]) for entry in entries]


class Puppet:
    def __init__(self, case, variables):
        paths = {name: case.folder / f"{name}-{case.outputs}" for name in ["commands", "replies"]}
        for path in paths.values():
            os.mkfifo(path)
        # Opened both ways, a pipe does not wait for its other end.
        self.commands, self.replies = (os.open(path, os.O_RDWR) for path in paths.values())
        self.process = case.start(machine.program("obey", **paths), variables)
        self.ending = os.pidfd_open(self.process.pid)
        for descriptor in [self.commands, self.replies, self.ending]:
            case.addCleanup(os.close, descriptor)

    def ask(self, command, **arguments):
        words = [command, *machine.program("", **arguments)[1:]]
        os.write(self.commands, f"{' '.join(words)}\n".encode())
        reply = b""
        while not reply.endswith(b"\n"):
            if self.replies not in select.select([self.replies, self.ending], [], [], TIMEOUT)[0]:
                raise AssertionError(f"no answer to {words}: {self.process.stop()}")
            reply += os.read(self.replies, 1 << 16)
        return json.loads(reply)

    @contextlib.contextmanager
    def opened(self, provider, **options):
        """Two peers, of which the first has sent one message to the second already."""
        self.ask("open", provider=provider, **options)
        try:
            self.receive("fi_recvmsg", PLAIN)
            self.post("fi_sendmsg", PLAIN)
            self.collect(1)
            self.collect(1, RECEIVER)
            yield
        finally:
            if not self.process.result:
                self.ask("close")

    def post(self, call, size, context=0, **arguments):
        """Returns a time before the call, on the clock of an entry's "ns"."""
        before = time.monotonic_ns()
        result = self.ask("post", call=call, size=size, context=context, **arguments)
        assert result == 0, f"{call} of {size} bytes returned {result}"
        return before

    def receive(self, call, size, context=0, **arguments):
        return self.post(call, size, context, peer=RECEIVER, **arguments)

    def collect(self, count, peer=SENDER, **arguments):
        *entries, _ = self.ask("collect", count=count, peer=peer, **arguments)
        assert len(entries) >= count, f"expected {count} completions: {entries}"
        return entries

    def leftovers(self, peer=SENDER, ms=5):
        return self.ask("collect", count=1 << 20, peer=peer, ms=ms)[:-1]


class PuppetCase(Case):
    def puppet(self, *rules, config=None, env=None):
        self.new_output()
        return Puppet(self, {**self.preload_variables(*rules, config=config), "LFI_SUMMARY": "no",
                             **(env or {})})

    def on_providers(self, check, *rules, config=None, providers=None, variants=({},), **options):
        """Runs check(puppet) with each provider and variant of the options, in one process."""
        puppet = self.puppet(*rules, config=config)
        for provider in providers or machine.providers():
            for variant in variants:
                with self.subTest(provider=provider, **variant):
                    if puppet.process.result:
                        puppet = self.puppet(*rules, config=config)
                    with puppet.opened(provider, **options, **variant):
                        check(puppet, **variant)
