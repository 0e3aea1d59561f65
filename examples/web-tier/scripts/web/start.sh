#!/usr/bin/env bash
set -euo pipefail

mkdir -p run
exec 3< <(exec python3 app/server.py "$INSTANCE" "${release:?}" 2>"run/$INSTANCE.log")
echo "$!" >"run/$INSTANCE.pid"

# The server prints its port once it listens.
if ! read -r port <&3; then
  cat "run/$INSTANCE.log"
  exit 1
fi
echo "serving $release on port $port"
