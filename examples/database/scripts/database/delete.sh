#!/usr/bin/env bash
set -euo pipefail

test -e "${data:?}/running"
rm -f "$data/${name:?}.db"
