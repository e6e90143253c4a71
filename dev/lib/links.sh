# shellcheck shell=bash
# Links that take time: between nodes, and between two labs.

# Like a veth pair, with one end in the hub.
add_delayed_pair() { # NAME NAMESPACE NAME_THERE MILLISECONDS
  spawn "link-$1" "${IN_HUB[@]}" "$CHECKOUT/dev/lib/delay-link" "$1" "to-$1" "$4"
  await 30 "the link $1" ip -n "$HUB" link set "to-$1" netns "$2" name "$3"
  await 30 "the link $1" ip -n "$HUB" link show "$1"
}

# Each hub stands in for a load balancer: the other lab reaches its Services there, and nothing else.
join_lab() { # LAB MILLISECONDS
  local other=${LAB_DIR%/*}/${1:-}
  [[ -f $other/started && ${2:-} =~ ^[0-9]+$ ]] || die "join needs the name of a lab that is up, and a round trip in milliseconds"
  halt link-wan
  halt relay-joined
  add_delayed_pair wan "$1-hub" wan $(($2 / 2))
  route_over_link "$HUB" 0 1
  route_over_link "$1-hub" 1 0
  # So that the other lab's kubeconfig works under `exec` too, whatever happens to the link.
  spawn relay-joined "${IN_HUB[@]}" socat \
    "TCP-LISTEN:$(sed -n 's/.*127\.0\.0\.1:\([0-9]*\).*/\1/p' "$other/kubeconfig"),bind=127.0.0.1,reuseaddr,nodelay,fork,backlog=64" \
    "UNIX:$other/api.sock"
}

route_over_link() { # NAMESPACE SITE OTHER_SITE
  ip -n "$1" addr add "172.29.0.$((1 + $2))/30" dev wan
  ip -n "$1" link set wan up
  ip -n "$1" route add "$(services_of "$3")" via "172.29.0.$((1 + $3))"
  ip netns exec "$1" sysctl -qw net.ipv4.ip_forward=1
  ip netns exec "$1" nft -f - <<END
table ip wan { chain out { type nat hook postrouting priority 100; oifname "wan" masquerade; }; }
END
}

cut_link() {
  hub nft -f - <<END
table ip wancut {
  chain in { type filter hook prerouting priority -300; iifname "wan" drop; }
  chain out { type filter hook postrouting priority 0; oifname "wan" drop; }
}
END
}

heal_link() { hub nft "add table ip wancut; delete table ip wancut"; }
