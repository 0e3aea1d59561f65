#!/usr/bin/env bash
set -euo pipefail

echo "  server $TARGET 127.0.0.1:${member_port:?}" >"run/members/$TARGET"
bash scripts/balancer/start.sh
