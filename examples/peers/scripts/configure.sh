#!/usr/bin/env bash
set -euo pipefail

test -e "${other:?}"
echo "$NODE will write to $other"
