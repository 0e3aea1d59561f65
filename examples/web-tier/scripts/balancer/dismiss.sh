#!/usr/bin/env bash
set -euo pipefail

rm -f "run/members/$TARGET"
bash scripts/balancer/start.sh
