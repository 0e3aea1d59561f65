#!/usr/bin/env bash
set -euo pipefail

touch wound
while [[ -e wound ]]; do
  date +%T.%N >clock.txt
  sleep 0.1
done >/dev/null 2>&1 &

place=$HOSTNAME:$PWD/clock.txt
echo "ticking in $place"
