#!/usr/bin/env bash
# Runs a command beside a three-node Slurm cluster on loopback, and stops the cluster afterwards.
# Needs root, and Debian's slurm-wlm and munge. The command gets SLURM_CONF, and in LINKLAB_SLURM a
# folder that holds each node's process id as n1.pid, n2.pid and n3.pid.
set -euo pipefail

dir=$(mktemp -d /tmp/linklab-slurm.XXXXXX)
chmod 755 "$dir"
daemons=()
stop() {
  scancel --quiet --user="$(id -un)" 2>/dev/null || true
  for _ in $(seq 20); do
    [ -n "$(squeue --noheader --states=running,completing 2>/dev/null)" ] || break
    sleep 0.25
  done
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$dir"
}

host=$(hostname -s)
port=${LINKLAB_SLURM_PORT:-17000}
export SLURM_CONF=$dir/slurm.conf LINKLAB_SLURM=$dir
cat >"$SLURM_CONF" <<CONF
ClusterName=linklab
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
SlurmUser=root
AuthInfo=socket=$dir/munge.socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
SlurmdTimeout=10
KillWait=2
StateSaveLocation=$dir/state
SlurmctldPidFile=$dir/controller.pid
SlurmctldLogFile=$dir/controller.log
SlurmdSpoolDir=$dir/spool-%n
SlurmdPidFile=$dir/%n.pid
SlurmdLogFile=$dir/%n.log
GresTypes=gpu
NodeName=n[1-3] Gres=gpu:2 NodeHostname=$host NodeAddr=127.0.0.1 Port=[$((port + 1))-$((port + 3))] CPUs=2 RealMemory=4000
PartitionName=main Nodes=n[1-3] Default=YES State=UP
CONF
# Each node has two stand-ins for GPUs, which Slurm numbers 0 and 1.
printf 'Name=gpu File=%s\n' /dev/null /dev/zero >"$dir/gres.conf"
trap stop EXIT

mungekey --create --keyfile="$dir/munge.key"
munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
  --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed" 2>"$dir/munge.log" &
daemons+=($!)
for _ in $(seq 100); do [ -S "$dir/munge.socket" ] || sleep 0.1; done
slurmctld -D -c >/dev/null 2>&1 &
daemons+=($!)
for node in n1 n2 n3; do
  slurmd -D -N "$node" >/dev/null 2>&1 &
  daemons+=($!)
done
idle() { [ "$(sinfo --noheader --states=idle --responding --format=%D 2>/dev/null)" = 3 ]; }
for _ in $(seq 100); do idle || sleep 0.3; done
idle || { echo "the cluster did not come up:" >&2; tail -n 20 "$dir"/*.log >&2; exit 1; }

"$@"
