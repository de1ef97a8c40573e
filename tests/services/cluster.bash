# A Slurm cluster of two nodes, n1 and n2, run from a scratch folder by the current user. It listens
# on loopback only, in a network namespace of its own where one can be made. Load ../cli/helpers, or
# a file that does, before this one.

# Runs a command where it can reach the cluster.
on_cluster() {
    if [[ -n ${CLUSTER_NAMESPACE:-} ]]; then nsenter --net="$CLUSTER_NAMESPACE" "$@"; else "$@"; fi
}

# await WHAT COMMAND...: until the command succeeds.
await() {
    local deadline=$((SECONDS + 120))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "gave up waiting for $1" || return
        sleep 0.1
    done
}

# Starts a program that stop_cluster ends. It must not hold bats's streams open.
start_daemon() {
    local enter=()
    [[ -z ${CLUSTER_NAMESPACE:-} ]] || enter=(nsenter --net="$CLUSTER_NAMESPACE")
    "${enter[@]}" "$@" </dev/null >>"$CLUSTER/daemons.log" 2>&1 3>&- 4>&- &
    echo $! >>"$CLUSTER/pids"
}

is_in_other_namespace() {
    [[ $(readlink "/proc/$1/ns/net") != "$(readlink /proc/self/ns/net)" ]]
}

make_namespace() {
    unshare --net true 2>/dev/null || return 0
    start_daemon unshare --net sleep 3600
    local holder=$!
    await "the namespace" is_in_other_namespace "$holder"
    export CLUSTER_NAMESPACE=/proc/$holder/ns/net
    on_cluster ip link set lo up
    # getaddrinfo finds no address family while 127.0.0.1 is the only address.
    on_cluster ip address add 127.0.0.2/8 dev lo
}

write_slurm_conf() {
    local host port=$((20000 + RANDOM % 10000))
    host=$(hostname -s)
    cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthType=auth/munge
AuthInfo=socket=$CLUSTER/munge.sock
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerType=sched/builtin
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
MessageTimeout=60
ReturnToService=2
SlurmdParameters=config_overrides
StateSaveLocation=$CLUSTER/state
SlurmdSpoolDir=$CLUSTER/%n
SlurmctldPidFile=$CLUSTER/slurmctld.pid
SlurmdPidFile=$CLUSTER/%n.pid
GresTypes=card
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 1)) CPUs=2 Features=old
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=$((port + 2)) CPUs=2 Features=new Gres=card:1
PartitionName=both Nodes=n1,n2 Default=YES State=UP
PartitionName=first Nodes=n1 State=UP
PartitionName=shared Nodes=n1 OverSubscribe=FORCE:2 State=UP
END
    echo 'NodeName=n2 Name=card Count=1 Flags=CountOnly' >"$CLUSTER/gres.conf"
}

nodes_are_idle() {
    [[ $(on_cluster sinfo --noheader --partition=both --format='%t %D' 2>/dev/null) == "idle 2" ]]
}

queue_is_empty() {
    local jobs
    jobs=$(on_cluster squeue --noheader) && [[ -z $jobs ]]
}

# A database and slurmdbd, which quotas and the names of clusters need.
with_accounting() {
    local port=$((30000 + RANDOM % 2000))
    [[ -n ${CLUSTER_NAMESPACE:-} ]] || skip "only a network namespace keeps slurmdbd to loopback"
    local options=(--no-defaults --user="$(id -un)" --datadir="$CLUSTER/db" --innodb-log-file-size=8M
        --innodb-flush-log-at-trx-commit=0 --innodb-flush-method=nosync --debug-no-sync)
    mariadb-install-db "${options[@]}" --skip-name-resolve --skip-test-db
    start_daemon mariadbd "${options[@]}" --skip-grant-tables --socket="$CLUSTER/db.sock" \
        --bind-address=127.0.0.1 --port=$port
    install -m 600 /dev/stdin "$CLUSTER/slurmdbd.conf" <<END
AuthInfo=socket=$CLUSTER/munge.sock
CommunicationParameters=NoInAddrAny
DbdHost=localhost
DbdAddr=127.0.0.1
DbdPort=$((port + 1))
SlurmUser=$(id -un)
PidFile=$CLUSTER/slurmdbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$port
END
    cat >>"$SLURM_CONF" <<END
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePort=$((port + 1))
AccountingStoragePass=$CLUSTER/munge.sock
AccountingStorageEnforce=limits
END
    await "the database" test -S "$CLUSTER/db.sock"
    start_daemon slurmdbd -D
    await slurmdbd on_cluster sacctmgr -i add cluster test
    on_cluster sacctmgr -i add account team
    on_cluster sacctmgr -i add user "$(id -un)" account=team
    export SBATCH_ACCOUNT=team
}

# start_cluster [with_accounting]
start_cluster() {
    # A socket's path must be short.
    CLUSTER=$(mktemp -d /tmp/slurm.XXXXXX)
    export CLUSTER SLURM_CONF=$CLUSTER/slurm.conf PATH=$PATH:/usr/sbin
    chmod 755 "$CLUSTER"
    mkdir "$CLUSTER"/{state,n1,n2}
    make_namespace
    # Without a namespace, a name that is not loopback's would have the daemons listen in the open.
    [[ -n ${CLUSTER_NAMESPACE:-} || $(getent ahostsv4 "$(hostname)") == 127.* ]] ||
        skip "no network namespace can be made, and the host's name is not on loopback"
    write_slurm_conf
    mungekey --create --keyfile="$CLUSTER/munge.key"
    start_daemon munged --foreground --key-file="$CLUSTER/munge.key" --socket="$CLUSTER/munge.sock" \
        --pid-file="$CLUSTER/munged.pid" --seed-file="$CLUSTER/munge.seed"
    await munged test -S "$CLUSTER/munge.sock"
    "$@"
    start_daemon slurmctld -D -c
    start_daemon slurmd -D -N n1
    start_daemon slurmd -D -N n2
    await "the nodes" nodes_are_idle || { cat "$CLUSTER/daemons.log" && false; }
}

cancel_jobs() {
    on_cluster scancel --user="$(id -un)"
    await "the jobs to end" queue_is_empty
}

stop_cluster() {
    local pid
    [[ -n ${CLUSTER:-} ]] || return 0
    for pid in $(tac "$CLUSTER/pids" 2>/dev/null); do
        kill "$pid" 2>/dev/null || continue
        wait "$pid" || true
    done
    rm -rf "$CLUSTER"
}
