#!/bin/sh
set -e
[ "$1" != purge ] || rm -rf /var/lib/tutti-agent
[ ! -d /run/systemd/system ] || systemctl daemon-reload
