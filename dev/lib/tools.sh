# shellcheck shell=bash
# What a lab needs on the machine, and how it gets there.

KUBERNETES=1.34.3
# shellcheck disable=SC2034
OLDEST_KUBERNETES=1.30.3
HELM=4.2.0
ARGO_CD=3.4.3
PYTHON_LINTERS=(ruff=0.16.9 mypy=2.3.0)
DEBIAN_PACKAGES=(conntrack gcc git iproute2 iptables jq libc6-dev mmdebstrap nftables openssl procps
  python3-psycopg2 shellcheck socat)
# These are unpacked into the cache: installing them would register and start system services.
UNPACKED_PACKAGES=(busybox catatonit containerd containernetworking-plugins etcd-server runc)

missing_prerequisites() {
  ((EUID == 0)) || echo "root, because the lab's nodes are Linux namespaces: use sudo"
  command -v apt-get >/dev/null || echo "Debian 12, whose packages the lab is made of"
  [[ -x $LAB_TOOLS/conda/bin/helm ]] || command -v micromamba >/dev/null ||
    echo "micromamba on PATH, which installs Kubernetes and Helm from conda-forge"
}

require() { # MISSING, one a line
  [[ -z $1 ]] || die "this machine lacks"$'\n  - '"${1//$'\n'/$'\n  - '}"
}

install_debian_packages() { # PACKAGE...
  local package missing=()
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  say "Installing ${missing[*]}"
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

unpack_debian_packages() { # DIRECTORY PACKAGE...
  local downloads deb
  downloads=$(mktemp -d)
  (cd "$downloads" && apt-get -qq -o APT::Sandbox::User=root download "${@:2}")
  for deb in "$downloads"/*.deb; do dpkg-deb -x "$deb" "$1"; done
  rm -r "$downloads"
}

download_kubernetes() {
  [[ ! -f $LAB_TOOLS/complete ]] || return 0
  say "Downloading Kubernetes $KUBERNETES into $LAB_TOOLS"
  rm -rf "$LAB_TOOLS/deb" "$LAB_TOOLS/conda"
  apt-get update -qq
  unpack_debian_packages "$LAB_TOOLS/deb" "${UNPACKED_PACKAGES[@]}"
  micromamba create -q -y -p "$LAB_TOOLS/conda" -c conda-forge coredns \
    kubernetes-{server,node,client}=$KUBERNETES >/dev/null
  touch "$LAB_TOOLS/complete"
}

download_from_conda() { # DIRECTORY PACKAGE...
  local prefix=$LAB_TOOLS/$1
  [[ ! -f $prefix/complete ]] || return 0
  say "Downloading ${*:2}"
  rm -rf "$prefix"
  micromamba create -q -y -p "$prefix" -c conda-forge "${@:2}" >/dev/null
  touch "$prefix/complete"
}

# Another version, which then comes first on the PATH.
download_other_kubernetes() {
  [[ -n ${LAB_KUBERNETES:-} ]] || return 0
  download_from_conda "kubernetes-$LAB_KUBERNETES" kubernetes-{server,node}="$LAB_KUBERNETES"
}

# In a prefix of its own, since labs that are running use the other.
download_helm() {
  [[ ! -x $LAB_TOOLS/conda/bin/helm ]] || return 0
  download_from_conda helm kubernetes-helm=$HELM
  ln -sf ../../helm/bin/helm "$LAB_TOOLS/conda/bin/helm"
}

# Its one program is also its controllers and its repo server.
download_argo_cd() {
  download_from_conda argocd argocd-cli=$ARGO_CD valkey-server
}

# For the unit tests that start real servers.
download_postgresql() {
  local major
  for major in 15 17 18; do download_from_conda "postgresql/$major" postgresql=$major; done
}

# Likewise. The libraries are those that a minimal Debian lacks.
download_servers() {
  [[ ! -f $LAB_TOOLS/servers/complete ]] || return 0
  say "Downloading PgBouncer and OpenLDAP"
  apt-get update -qq
  unpack_debian_packages "$LAB_TOOLS/servers" pgbouncer libc-ares2 libevent-2.1-7 \
    slapd libldap-2.5-0 libltdl7 libsasl2-2 libwrap0 libnsl2
  touch "$LAB_TOOLS/servers/complete"
}

download_python_linters() {
  download_from_conda python-linters "${PYTHON_LINTERS[@]}"
}

install_build_tools() {
  command -v mvn >/dev/null || install_debian_packages maven
  "$CHECKOUT/dev/java-home" >/dev/null 2>&1 || download_from_conda jdk openjdk=25
}

install_tools() {
  require "$(missing_prerequisites)"
  locked tools install_debian_packages "${DEBIAN_PACKAGES[@]}"
  locked tools install_build_tools
  locked tools download_kubernetes
  locked tools download_other_kubernetes
  locked tools download_helm
  locked tools download_argo_cd
  locked tools download_postgresql
  locked tools download_servers
  locked tools download_python_linters
}
