# shellcheck shell=bash
# Django's empty project under Gunicorn, and apart from it the OpenTelemetry Python agent for an init container to copy.
busybox
micromamba create -q -y -p "$ROOT/opt/python" -c conda-forge python=3.12 pip
python=$ROOT/opt/python/bin/python
"$python" -m pip install -q --root-user-action=ignore django==5.2.7 gunicorn==23.0.0
"$python" -m pip install -q --root-user-action=ignore --target "$ROOT/autoinstrumentation" \
  opentelemetry-{distro,instrumentation-django}==0.65b0 opentelemetry-exporter-otlp-proto-http==1.44.0
mkdir "$ROOT/opt/site"
"$python" -m django startproject catalog "$ROOT/opt/site"
libraries "$python" "$ROOT"/opt/python/lib/{*.so,python3.12/lib-dynload/*.so}
rm -rf "$ROOT/opt/python/include"
variable PYTHONTZPATH /opt/python/share/zoneinfo
variable PATH /opt/python/bin:/bin
variable DJANGO_SETTINGS_MODULE catalog.settings
