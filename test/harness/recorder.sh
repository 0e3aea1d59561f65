#!/usr/bin/env bash
# An instrumented script calls this with "begin" or "end", and its own name.
set -euo pipefail

event=$1
name=$2
files=$(dirname "$0")/${name//\//.}

if [[ $event == begin ]]; then
  env -0 >"$files.env"
fi
echo "$event $name" >>"$(dirname "$0")/journal"
echo "$name: $event"

if [[ $event == begin ]]; then
  while [[ -e $files.hold ]]; do
    sleep 0.02
  done
  if [[ -e $files.fail ]]; then
    echo "$name: failing on request" >&2
    exit 3
  fi
fi
