#!/usr/bin/env bash
set -euo pipefail

touch "${shelf:?}/$INSTANCE"
echo "$INSTANCE is on $shelf"
