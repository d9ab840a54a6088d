"""A Slurm cluster whose nodes are the two hosts of hosts.py. Its daemons end with them."""

from . import machine
from .hosts import ADDRESSES, Hosts

# A slurmd that is root sets each task's groups, which a user namespace forbids.
AS_NOBODY = ["unshare", "--map-user=nobody", "--map-group=nogroup"]
CONFIG = """
ClusterName=test
SlurmctldHost=one
SlurmUser=nobody
SlurmdUser=nobody
AuthType=auth/none
CredType=cred/none
PluginDir={plugins}
StateSaveLocation={local}/state
SlurmdSpoolDir={local}/spool
SlurmctldPidFile={local}/slurmctld.pid
SlurmdPidFile={local}/slurmd.pid
TmpFS={local}
MailProg=/bin/true
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=pmix
MessageTimeout=60
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=one,two CPUs=2
PartitionName=all Nodes=ALL Default=YES
"""


class Slurm(Hosts):
    def __init__(self, case):
        super().__init__(case)
        (plugins,) = machine.SLURM.glob("usr/lib/*/slurm-wlm")
        daemons = machine.SLURM / "usr/sbin"
        self.variables.update(
            SLURM_CONF=case.write("slurm.conf", CONFIG.format(plugins=plugins, local=self.local)),
            PATH=f"{machine.SLURM}/usr/bin:{machine.environment()['PATH']}",
            LD_LIBRARY_PATH=f"{plugins}:{plugins.parent}")
        started = [case.start(self.on("one", [daemons / "slurmctld-wlm", "-D"]), self.variables)]
        for host in ADDRESSES:
            node = [daemons / "slurmd-wlm", "-D", "-d", daemons / "slurmstepd-wlm"]
            started.append(case.start(self.on(host, node), self.variables))

        def nodes_are_idle():
            for daemon in started:
                if daemon.ends_within(0):
                    case.fail(daemon.stop())
            states = self.on("one", ["sinfo", "--noheader", "--format=%D %T"])
            return case.bare(states, self.variables, status=None).stdout == "2 idle\n"

        case.wait_until(nodes_are_idle, "the nodes")

    def on(self, host, command):
        return [*self.enter(host), *AS_NOBODY, *command]
