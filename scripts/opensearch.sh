#!/usr/bin/env bash
# An OpenSearch cluster on loopback, for trials and tests. It has no login. See docs/cluster.md.
set -euo pipefail

usage="usage: $0 install | start [NODES] | kill NODE | stop"
home=${QTOD_OPENSEARCH_HOME:-/var/tmp/qtod-opensearch-$UID}
port=${QTOD_OPENSEARCH_PORT:-9200}
heap=${QTOD_OPENSEARCH_HEAP:-384m}
[[ $home == /* ]] || home=$PWD/$home
program=$home/env/libexec/opensearch
cluster=$home/cluster-$port

fail() { echo "$*" >&2; exit 1; }

install() {
    mkdir -p "$home"
    [[ -O $home ]] || fail "$home belongs to another user; set QTOD_OPENSEARCH_HOME"
    if [[ ! -x $program/bin/opensearch ]]; then
        command -v micromamba >/dev/null || fail "micromamba is needed to install OpenSearch"
        micromamba create -y -q -p "$home/env" --override-channels -c conda-forge opensearch=3.5 >&2
    fi
    mkdir -p "$program/plugins"
}

# The process in a node's folder, unless it has ended and its number has passed to another.
pid_in() {
    local pid
    pid=$(cat "$1/pid" 2>/dev/null) && [[ $(ps -ww -o args= -p "$pid") == *"$1/"* ]] && echo "$pid"
}

configure() {
    local node=$1 nodes=$2 folder=$cluster/node-$1
    mkdir -p "$folder"/{config,data,logs,tmp}
    cp "$program/config/log4j2.properties" "$folder/config"
    # A small heap, a simple collector and the quick compiler: several nodes must share a laptop.
    printf '%s\n' "-Xms$heap" "-Xmx$heap" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 "-Djava.io.tmpdir=$folder/tmp" \
        -javaagent:agent/opensearch-agent.jar >"$folder/config/jvm.options"
    cat >"$folder/config/opensearch.yml" <<END
cluster.name: qtod-$port
node.name: node-$node
path.data: $folder/data
path.logs: $folder/logs
network.host: 127.0.0.1
http.port: $((port + node - 1))
transport.port: $((port + 100 + node - 1))
discovery.seed_hosts: [$(seq -f '"127.0.0.1:%.0f"' $((port + 100)) $((port + 99 + nodes)) | paste -sd, -)]
cluster.initial_cluster_manager_nodes: [$(seq -f node-%.0f "$nodes" | paste -sd, -)]
cluster.routing.allocation.disk.threshold_enabled: false
END
}

launch() {
    local folder=$cluster/node-$1 as=()
    if ((EUID == 0)); then # OpenSearch will not run as root
        chown -R nobody "$folder"
        as=(setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups)
    fi
    cd "$folder"
    OPENSEARCH_JAVA_HOME=$home/env/lib/jvm OPENSEARCH_PATH_CONF=$folder/config OPENSEARCH_TMPDIR=$folder/tmp \
        nohup ${as[@]+"${as[@]}"} "$program/bin/opensearch" -Epath.logs="$folder/logs" </dev/null >output 2>&1 &
    echo $! >pid
}

ready() {
    grep -q '] started' "$cluster/node-$1/output" &&
        curl -sf --noproxy '*' -o /dev/null \
            "http://127.0.0.1:$((port + $1 - 1))/_cluster/health?wait_for_nodes=$2&timeout=1s&cluster_manager_timeout=1s"
}

start() {
    local nodes=$1 node
    [[ $nodes =~ ^[1-9]$ ]] || fail "NODES is a number from 1 to 9"
    [[ ! -e $cluster ]] || fail "a cluster was started on port $port; run $0 stop"
    install
    trap stop EXIT
    for node in $(seq "$nodes"); do
        configure "$node" "$nodes"
        launch "$node"
    done
    SECONDS=0
    for node in $(seq "$nodes"); do
        until ready "$node" "$nodes"; do
            if ! kill -0 "$(cat "$cluster/node-$node/pid")" 2>/dev/null || ((SECONDS > 300)); then
                fail "node $node did not start: $(tail -n 20 "$cluster/node-$node/output")"
            fi
            sleep 1
        done
    done
    trap - EXIT
    seq -f http://127.0.0.1:%.0f "$port" $((port + nodes - 1)) | paste -sd, -
}

# With no warning, as in a crash.
kill_in() {
    local pid
    pid=$(pid_in "$1") || return 1
    kill -9 "$pid"
    while pid_in "$1" >/dev/null; do sleep 0.1; done
}

stop() {
    for folder in "$cluster"/node-*; do kill_in "$folder" || true; done
    rm -rf "$cluster"
}

[[ $port =~ ^[1-9][0-9]*$ ]] || fail "QTOD_OPENSEARCH_PORT is a number"
case ${1:-} in
install) install ;;
start) start "${2:-1}" ;;
kill) kill_in "$cluster/node-${2:?$usage}" || fail "node $2 is not running" ;;
stop) stop ;;
*) fail "$usage" ;;
esac
