#!/bin/sh
# Starts and stops a unit's ExecStart, and records each call.
echo "$*" >>/systemctl.log
for name; do :; done
unit=$(ls "/etc/systemd/system/$name.service" "/usr/lib/systemd/system/$name.service" 2>/dev/null | head -n 1)
case $* in
cat*) [ -n "$unit" ] ;;
start* | 'enable --now'*)
  [ ! -e "/run/$name.pid" ] || exit 0
  settings=$(sed -n 's/^EnvironmentFile=-//p' "$unit")
  [ -z "$settings" ] || . "$settings"
  eval "setsid $(sed -n 's/^ExecStart=//p' "$unit") </dev/null >/journal.log 2>&1 9>&- &"
  echo $! >"/run/$name.pid"
  ;;
stop* | 'disable --now'*)
  pid=$(cat "/run/$name.pid" 2>/dev/null) || exit 0
  kill "$pid"
  while [ -d "/proc/$pid" ]; do sleep 0.1; done
  rm "/run/$name.pid"
  ;;
esac
