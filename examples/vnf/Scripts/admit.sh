#!/usr/bin/env bash
set -euo pipefail

# Renamed into place, since the balancer reads the folder for each connection.
echo "${address:?}" >member
mv member "members/$TARGET"
