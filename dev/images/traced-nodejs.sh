# shellcheck shell=bash
# A stock file server, and apart from it the OpenTelemetry Node.js agent for an init container to copy.
busybox
micromamba create -q -y -p "$ROOT/opt/node" -c conda-forge nodejs=20
npm_install() { PATH=$ROOT/opt/node/bin:$PATH npm install --silent --ignore-scripts --no-audit --no-fund --prefix "$@"; }
npm_install "$ROOT/opt/server" http-server@14.1.1
npm_install "$ROOT/autoinstrumentation" @opentelemetry/api@1.9.1 @opentelemetry/auto-instrumentations-node@0.78.0
# Two thirds of the files, which each pod would copy.
find "$ROOT/autoinstrumentation" \( -name '*.map' -o -name '*.d.ts' \) -type f -delete
libraries "$ROOT/opt/node/bin/node"
rm -rf "$ROOT"/opt/node/{include,share,lib/node_modules}
variable PATH /opt/node/bin:/bin
# The other detectors ask the clouds' metadata addresses.
variable OTEL_NODE_RESOURCE_DETECTORS env,process
