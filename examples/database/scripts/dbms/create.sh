#!/usr/bin/env bash
set -euo pipefail

data=$(mktemp -d)
echo "installed on $HOST, in $data"
