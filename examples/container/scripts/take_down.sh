#!/usr/bin/env bash
set -euo pipefail

rm -f "/srv/notices/$INSTANCE"
echo "$NODE taken down on $HOSTNAME" | tee -a /srv/journal
