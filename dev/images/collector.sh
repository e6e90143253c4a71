# shellcheck shell=bash
# Like the published image, it holds the program and no shell or /tmp.
install -D "$("$CHECKOUT/dev/collector")" "$ROOT/otelcol"
user 10001:10001
entrypoint /otelcol
