#!/usr/bin/env bash
# Serves the example catalog on localhost, and prints requests to try.
#
#   run.sh COMMAND...    COMMAND is how to run rolegate
set -euo pipefail
cd "$(dirname "$0")/.."

port=${PORT:-9443}
metrics_port=${METRICS_PORT:-9090}
ca=${CA_FILE:-certs/ca.pem}

# Build first, so that the compiler's output does not push the text below off the screen.
"$@" --version

cat << END

From this folder, in another terminal, ask for a role that must be refused:

  curl -s --cacert $ca -H 'Content-Type: application/json' -d @examples/review.json https://localhost:$port/validate

Then see it counted:

  curl -s http://127.0.0.1:$metrics_port/metrics | grep '^rolegate_rejections_total.* [1-9]'

END

exec "$@" serve --catalog examples/catalog --tls-ca-out "$ca" --shutdown-delay 0s \
  --listen "127.0.0.1:$port" --metrics-listen "127.0.0.1:$metrics_port"
