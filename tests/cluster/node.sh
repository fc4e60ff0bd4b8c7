#!/bin/sh
# One SLURM node, with its files in $1. It lives until its standard input closes.
# Run it as the first process of new network, mount, host name and process namespaces, as conftest.py does.
set -eu
state=$1
[ $$ = 1 ] || { echo "This must run in namespaces of its own." >&2; exit 1; }

# SLURM wants an address besides the loopback. Both ends of the cable stay in here.
hostname node
ip link set lo up
ip link add inner type veth peer name outer
ip address add 192.0.2.1/24 dev inner
ip link set inner up
ip link set outer up
printf '127.0.0.1 localhost\n192.0.2.1 node\n' >"$state/hosts"
mount --bind "$state/hosts" /etc/hosts
mount -t tmpfs -o mode=755 none /run
mount -t tmpfs -o mode=755 none /etc/slurm
mkdir /run/munge "$state/controller" "$state/node"

cat >/etc/slurm/slurm.conf <<CONF
ClusterName=test
SlurmctldHost=node
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MinJobAge=3600
ReturnToService=2
NodeName=node CPUs=8 RealMemory=16000
PartitionName=main Nodes=node Default=YES
PartitionName=other Nodes=node
CONF

mungekey --create --keyfile /run/munge/key
munged --force --key-file /run/munge/key --log-file "$state/munged.log" --seed-file /run/munge/seed
slurmctld
slurmd
for _ in $(seq 60); do
  if [ "$(sinfo --noheader --partition=main --format=%T)" = idle ]; then
    echo ready
    read -r _ || exit 0
  fi
  sleep 1
done
cat "$state"/*.log >&2
exit 1
