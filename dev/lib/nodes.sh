# shellcheck shell=bash
# Nodes: a kubelet, containerd and kube-proxy each, in namespaces of their own. Functions take a node's number.

node_numbers() { seq "$(cat "$LAB_DIR/nodes")"; }

node_number() { # NAME
  [[ ${1:-} =~ ^node[0-9]+$ && -d $LAB_DIR/$1 ]] ||
    die "no node '${1:-}'; this lab has: $(node_numbers | sed 's/^/node/' | xargs)"
  echo "${1#node}"
}

on_node() { # NUMBER COMMAND...
  is_running "node$1" || die "node$1 is powered off"
  nsenter -t "$(pgrep -P "$(pid_of "node$1")")" -m -n -p -u -i "${@:2}"
}

# Prints the machine's ids for a container's processes, oldest first.
container_processes() { # NUMBER CONTAINER_ID [NAME]
  local first namespace
  first=$(on_node "$1" cat "/run/containerd/io.containerd.runtime.v2.task/k8s.io/$2/init.pid")
  # Every container has a mount namespace of its own, even in a pod that shares its process ids.
  namespace=$(on_node "$1" readlink "/proc/$first/ns/mnt")
  ps -e -o mntns=,pid=,comm= --sort=start_time |
    awk -v namespace="${namespace//[^0-9]/}" -v name="${3:-}" '$1 == namespace && (name == "" || $3 == name) { print $2 }'
}

run_proxy() { # NODE_NAME IP
  local gates=()
  [[ ${LAB_KUBERNETES:-} != 1.30.* ]] || gates=(--feature-gates=NFTablesProxyMode=true)
  # Despite its name, the flag for the period applies to nftables too.
  exec kube-proxy --kubeconfig="$KUBECONFIG" --proxy-mode=nftables "${gates[@]}" --hostname-override="$1" \
    --bind-address="$2" --cluster-cidr="$PODS" --oom-score-adj=0 --conntrack-max-per-core=0 \
    --iptables-min-sync-period="${LAB_PROXY_SYNC_PERIOD:-1s}"
}

# A round trip between nodes passes four delays.
add_slow_link() { # NUMBER NAMESPACE
  add_delayed_pair "node$1" "$2" eth0 $((LAB_ROUND_TRIP_MS / 4))
}

connect_node() {
  local n=$1 ns=$LAB_NAME-node$1 peer
  add_network "$ns"
  if [[ -n ${LAB_ROUND_TRIP_MS:-} ]]; then
    add_slow_link "$n" "$ns"
  else
    ip -n "$HUB" link add "node$n" type veth peer name eth0 netns "$ns"
  fi
  ip -n "$HUB" link set "node$n" master br0 up
  ip -n "$HUB" route add "$(pods_of "$n")" via "$(node_ip "$n")"
  ip -n "$ns" addr add "$(node_ip "$n")/$PREFIX_LENGTH" dev eth0
  ip -n "$ns" link set eth0 up
  ip -n "$ns" route add default via "$HUB_IP"
  for peer in $(node_numbers); do
    ((peer == n)) || ip -n "$ns" route add "$(pods_of "$peer")" via "$(node_ip "$peer")"
  done
  ip netns exec "$ns" sysctl -qw "$FORWARDING=1"
}

configure_node() {
  local n=$1 home=$LAB_DIR/node$1
  mkdir -p "$home"/{cni,lib,log,volumes}
  issue_identity "node$n" "/O=system:nodes/CN=system:node:node$n"
  # Rootless mode makes runc carry on without the cgroups that it cannot create.
  printf '#!/bin/sh\nexec runc --rootless=true "$@"\n' >"$home/runc"
  chmod +x "$home/runc"
  cat >"$home/cni/10-lab.conflist" <<END
{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "bridge": "cni0",
  "isDefaultGateway": true, "hairpinMode": true,
  "ipam": {"type": "host-local", "subnet": "$(pods_of "$n")", "dataDir": "/run/cni-ipam"}}]}
END
  cat >"$home/containerd.toml" <<END
version = 2
[plugins."io.containerd.grpc.v1.cri"]
  sandbox_image = "lab.test/pause:1"
  restrict_oom_score_adj = true
  disable_apparmor = true
  disable_cgroup = true
  stats_collect_period = 3600
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.runc]
  runtime_type = "io.containerd.runc.v2"
  options = {BinaryName = "$home/runc"}
[plugins."io.containerd.grpc.v1.cri".cni]
  bin_dir = "$LAB_TOOLS/deb/usr/lib/cni"
  conf_dir = "$home/cni"
END
  cat >"$home/kubelet.yaml" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {x509: {clientCAFile: $PKI/ca.crt}}
cgroupDriver: cgroupfs
cgroupsPerQOS: false
enforceNodeAllocatable: []
address: "$ANY_IP"
clusterDNS: ["$HUB_IP"]
clusterDomain: cluster.local
resolvConf: ""
failSwapOn: false
oomScoreAdj: 0
evictionHard: {memory.available: 100Mi}
imageGCHighThresholdPercent: 100
volumePluginDir: /var/lib/kubelet/flex
makeIPTablesUtilChains: false
volumeStatsAggPeriod: 1h
END
}

boot_node() {
  local n=$1 home=$LAB_DIR/node$1 target setting key
  hostname "node$n"
  # Nodes may read the machine's cgroups and devices but never change them.
  for target in $(findmnt -Rrno TARGET /sys); do mount -o remount,bind,ro "$target"; done
  mount -t tmpfs tmpfs /run
  mount --bind "$home/lib" /var/lib
  mount --bind "$home/log" /var/log
  mount --bind "$home/volumes" /mnt
  # The kubelet rewrites these machine-wide settings unless it reads the values that it wants.
  for setting in vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1 \
    kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000; do
    key=${setting%=*}
    echo "${setting#*=}" >"/run/${key//\//.}"
    [[ ! -e /proc/sys/$key ]] || mount --bind "/run/${key//\//.}" "/proc/sys/$key"
  done
  mount --make-rshared /

  supervise "node$n-containerd" containerd --config "$home/containerd.toml" &
  await 120 containerd ctr version
  supervise "node$n-proxy" run_proxy "node$n" "$(node_ip "$n")" &
  supervise "node$n-kubelet" kubelet --config="$home/kubelet.yaml" --kubeconfig="$LAB_DIR/node$n.conf" \
    --housekeeping-interval=5m --node-ip="$(node_ip "$n")" --node-labels="topology.kubernetes.io/zone=zone$n"
}

power_on() {
  ip -n "$HUB" link set "node$1" up
  is_running "node$1" || spawn "node$1" nsenter --net="/run/netns/$LAB_NAME-node$1" \
    unshare --mount --pid --uts --ipc --fork --kill-child --mount-proc catatonit -- "$CHECKOUT/dev/lab" _boot "$1"
}

# The link goes first, so that no peer learns of the end from a closed connection.
power_off() {
  local pod
  ip -n "$HUB" link set "node$1" down
  halt "node$1"
  # Unfinished connections keep a dead pod's network alive, and it would claim an address that the next boot hands out again.
  for pod in $(ip -n "$LAB_NAME-node$1" -o link show type veth | grep -Po '^\d+: \Kveth[0-9a-f]+'); do
    ip -n "$LAB_NAME-node$1" link delete "$pod" 2>/dev/null || true
  done
}

cut_node() { # NUMBER NFT_MATCH...
  local n=$1
  shift
  hub nft -f - <<END
table bridge cut$n {
  chain input { type filter hook input priority 0; iifname "node$n" $* drop; }
  chain output { type filter hook output priority 0; oifname "node$n" $* drop; }
  chain forward { type filter hook forward priority 0; iifname "node$n" $* drop; oifname "node$n" $* drop; }
}
END
}

heal_node() { hub nft "add table bridge cut$1; delete table bridge cut$1"; }
