#!/usr/bin/env bash
set -euo pipefail

bash Scripts/stop.sh
mkdir -p members
perl Scripts/serve.pl balancer
