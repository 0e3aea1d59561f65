#!/usr/bin/env bash
set -euo pipefail

mkdir -p /srv/notices
echo "$NODE configured on $HOSTNAME" | tee -a /srv/journal
