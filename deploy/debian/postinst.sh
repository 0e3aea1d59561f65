#!/bin/sh
# A new agent has no server yet, so only one that is running is restarted.
set -e
[ "$1" = configure ] || exit 0
install -d -m 700 /var/lib/tutti-agent
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart tutti-agent
fi
