# shellcheck shell=bash
busybox
program "$("$CHECKOUT/dev/victoria-metrics")"
user 65534
entrypoint /bin/victoria-metrics
