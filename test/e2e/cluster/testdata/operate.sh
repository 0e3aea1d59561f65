#!/usr/bin/env bash
# Stands for an operation of shop.txtar, and records when it begins and ends.
set -euo pipefail

operation=${PART:?}.$1
record() { echo "${EPOCHREALTIME/./} $1 ${DEPLOYMENT:?} $operation" >>/records/records; }

record began
echo "$operation is at work"
sleep 0.1
while [[ -e /records/$DEPLOYMENT.hold ]]; do
  sleep 0.02
done
record ended
