#!/usr/bin/env bash
set -euo pipefail

# Ends the process in a pid file, if that is still the given program.
file=$1 program=$2
if [[ -s $file ]]; then
  pid=$(<"$file")
  while grep -qsF "$program" "/proc/$pid/cmdline"; do
    kill "$pid" 2>/dev/null || true
    sleep 0.05
  done
fi
rm -f "$file"
