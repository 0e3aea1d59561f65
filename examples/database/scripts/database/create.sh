#!/usr/bin/env bash
set -euo pipefail

test -e "${data:?}/running"
touch "$data/${name:?}.db"
echo "created $name"
