"""Two hosts, `one` and `two`: network, UTS, PID and mount namespaces, joined by a veth pair."""

from . import machine

ADDRESSES = {"one": "192.0.2.1", "two": "192.0.2.2"}
INTERFACE = "link0"

# Each host has a folder `local` of its own. Its first process lives until the test ends it, and
# reaps orphans, since Slurm waits for a job's process group to empty.
BOOT = """
hostname "$1"
mount -t tmpfs tmpfs /dev/shm
mount -t tmpfs tmpfs local
mount --bind hosts /etc/hosts
ip link set lo up
touch "$1.up"
sleep 300 &
wait
"""
# Runs in a user namespace that owns both hosts, so it needs no privilege.
CLUSTER = """
for host in one two; do
    unshare --net --uts --pid --mount-proc --kill-child sh -ec "$1" boot $host &
    until [ -e $host.up ]; do kill -0 $!; sleep 0.02; done
    tr -d ' ' </proc/$!/task/$!/children >$host.pid
done
ip link add {interface} netns $(cat one.pid) type veth peer name {interface} netns $(cat two.pid)
for pair in one={one} two={two}; do
    nsenter -n -t $(cat ${{pair%=*}}.pid) sh -ec \\
        "ip address add ${{pair#*=}}/24 dev {interface}; ip link set {interface} up"
done
# The kernel takes up to a second to call a link running, and libfabric passes it over until then.
for host in one two; do
    until nsenter -n -t $(cat $host.pid) ip link show {interface} | grep -q 'state UP'; do
        sleep 0.02
    done
done
touch ready
wait
""".format(interface=INTERFACE, **ADDRESSES)
# As with ssh, a server that was there before runs the command: PID namespaces cannot be left.
AGENT = """#!/usr/bin/python3 -IS
import socket, sys
with socket.socket(socket.AF_UNIX) as server:
    server.connect("{socket}")
    command = " ".join(sys.argv[sys.argv.index("two") + 1:])
    socket.send_fds(server, [command.encode()], [0, 1, 2])
    sys.exit(int(server.recv(16)))
"""
SERVER = """
import socket, subprocess, sys
listener = socket.create_server(sys.argv[1], family=socket.AF_UNIX)
while True:
    with listener.accept()[0] as agent:
        command, streams, _, _ = socket.recv_fds(agent, 1 << 16, 3)
        status = subprocess.call(command, shell=True, stdin=streams[0], stdout=streams[1],
                                 stderr=streams[2])
        for stream in streams:
            socket.close(stream)
        agent.send(b"%d" % status)
"""


class Hosts:
    """Both see the test's folder. `agent` stands in for ssh, and passes no environment."""

    def __init__(self, case):
        self.folder = case.folder
        self.local = case.folder / "local"
        self.local.mkdir()
        case.write("hosts", "127.0.0.1 localhost\n"
                   + "".join(f"{address} {name}\n" for name, address in ADDRESSES.items()))
        cluster = case.start(["unshare", "--map-root-user", "--net", "sh", "-ec", CLUSTER,
                              "cluster", BOOT])
        ready = case.folder / "ready"
        case.wait_until(lambda: ready.exists() or cluster.ends_within(0), "the hosts")
        case.assertTrue(ready.exists(), "" if ready.exists() else cluster.stop())
        self.pids = {name: (case.folder / f"{name}.pid").read_text() for name in ADDRESSES}
        self.variables = {name: INTERFACE for name in machine.LOOPBACK}
        self.variables["TMPDIR"] = self.local
        socket = case.folder / "two.socket"
        case.start([*self.enter("two"), "/usr/bin/python3", "-c", SERVER, socket], self.variables)
        case.wait_until(socket.exists, "the server")
        self.agent = case.write("agent", AGENT.format(socket=socket))
        self.agent.chmod(0o755)

    def enter(self, host):
        return ["nsenter", "--target", self.pids[host], "--user", "--preserve-credentials",
                "--net", "--uts", "--pid", "--mount", f"--wdns={self.folder}"]
