#!/usr/bin/env bash
set -euo pipefail

file=$(mktemp)
echo "the zone is $file"
