#!/usr/bin/env bash
set -euo pipefail

# Empty if the folder was never made.
if [[ -n ${path:-} ]]; then
  rm -rf -- "$path"
fi
