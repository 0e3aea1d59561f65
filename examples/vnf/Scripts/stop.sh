#!/usr/bin/env bash
set -euo pipefail

if [[ -s serve.pid ]]; then
  pid=$(<serve.pid)
  while grep -qsF serve.pl "/proc/$pid/cmdline"; do
    kill "$pid" 2>/dev/null || true
    sleep 0.05
  done
fi
rm -f serve.pid
