#!/usr/bin/env bash
# Greets each name on standard input, for as long as the inbox exists.
set -euo pipefail

greeting=$1
inbox=$2

while read -r name && [[ -p $inbox ]]; do
  printf '%s, %s!\n' "$greeting" "$name"
done
