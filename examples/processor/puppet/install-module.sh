#!/usr/bin/env bash
# Gives the processor a module that no other machine has.
set -euo pipefail

files=/etc/puppet/code/modules/house/files
mkdir -p "$files"
printf '%s' "$HOUSE" >"$files/name"
echo "installed the module on $HOSTNAME"
