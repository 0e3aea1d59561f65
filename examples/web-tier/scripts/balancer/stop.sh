#!/usr/bin/env bash
set -euo pipefail

bash scripts/end.sh run/haproxy.pid haproxy
