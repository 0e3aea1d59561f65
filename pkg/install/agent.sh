#!/bin/sh
# Looks after one agent on a machine, as root. Whoever runs this sets these
# variables before it, and calls one of its functions after it.
: "${name?}" "${program?}" "${state?}" "${flags?}" "${unit?}" "${owner?}" "${token?}" "${enrolled?}" "${digest?}" "${door?}"
set -eu
umask 077
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
unit_file=/etc/systemd/system/$name.service

# The script of a connection that broke may still be at work.
exec 9>/run/tutti-install.lock
flock 9

fail() {
  echo "$*" >&2
  exit 1
}

has_systemd() { [ -d /run/systemd/system ]; }

has_digest() { [ -f "$1" ] && [ "$(sha256sum <"$1")" = "$digest  -" ]; }

# put FILE TEXT replaces a file, and notes whether that changed it.
changed=
put() {
  [ "$(cat "$1" 2>/dev/null)" != "$2" ] || return 0
  printf '%s\n' "$2" >"$1.new"
  mv -f "$1.new" "$1"
  changed=yes
}

# claim refuses a machine whose agent is somebody else's, and prints "upload" if it lacks the program.
claim() {
  if [ -n "$(ls -A "$state" 2>/dev/null)" ] && [ "$(cat "$state/owner" 2>/dev/null)" != "$owner" ]; then
    fail "the machine already has an agent in $state, of another server, project or name; --replace discards it"
  fi
  if [ -n "$enrolled" ] && [ ! -e "$state/owner" ]; then
    fail "another machine's agent has this name; choose another name, or revoke that agent"
  fi
  mkdir -p "$state"
  printf '%s\n' "$owner" >"$state/owner"
  (umask 022 && mkdir -p "${program%/*}")
  has_digest "$program" || echo upload
}

# download ROUNDS URL... is for a machine that nobody uploads to. The digest vouches for the program, so the certificate need not.
download() {
  rounds=$1
  shift
  for _ in $(seq "$rounds"); do
    for url; do
      if command -v curl >/dev/null; then
        curl -fsSk --connect-timeout 10 -o "$program.new" "$url" || continue
      elif command -v wget >/dev/null; then
        wget -q --no-check-certificate -T 10 -t 1 -O "$program.new" "$url" || continue
      else
        fail "the machine has neither curl nor wget"
      fi
      # Another replica may still have the program that is wanted.
      if [ $# -eq 1 ] || has_digest "$program.new"; then return 0; fi
    done
    sleep 5
  done
  fail "cannot download $*"
}

# set_up takes any new program into use, and leaves a running agent alone if nothing has changed.
set_up() {
  if [ -e "$program.new" ]; then
    has_digest "$program.new" || { rm -f "$program.new" && fail "the agent's program does not have the digest $digest"; }
    chmod 755 "$program.new"
    mv -f "$program.new" "$program"
    changed=yes
  fi
  [ -z "$token" ] || put "$state/join-token" "$token"
  if has_systemd; then
    put "$unit_file" "$unit"
    chmod 644 "$unit_file"
    systemctl daemon-reload
    systemctl enable --quiet "$name"
  else
    put "$state/supervise" "$(supervisor)"
  fi
  [ -z "$changed" ] || stop
  start
  if has_systemd; then echo systemd; else echo detached; fi
}

# supervisor prints a script that does what systemd would: it restarts the agent, and stops nothing but the agent.
supervisor() {
  cat <<SCRIPT
trap 'kill \$agent; wait \$agent; exit' TERM
umask 022
while [ -d "$state" ]; do
  [ "\$(wc -c <"$state/log")" -lt 4000000 ] || mv -f "$state/log" "$state/log.1"
  "$program" $flags >>"$state/log" 2>&1 &
  agent=\$!
  wait \$agent
  agent=
  sleep 1
done
SCRIPT
}

# supervised checks the command line too, since after a reboot the number is another process's.
supervised() { pid=$(cat "$state/pid" 2>/dev/null) && grep -qsF "$state/supervise" "/proc/$pid/cmdline"; }

start() {
  if has_systemd; then
    systemctl start "$name"
  elif ! supervised; then
    : >>"$state/log"
    cd /
    setsid sh "$state/supervise" </dev/null >/dev/null 2>&1 9>&- &
    echo $! >"$state/pid"
    # Until it has a session of its own, it could end with this one.
    while [ -d "/proc/$!" ] && ! supervised; do sleep 0.1; done
  fi
}

stop() {
  if has_systemd; then
    ! systemctl cat "$name" >/dev/null 2>&1 || systemctl stop "$name"
  elif supervised; then
    kill "$pid"
    for _ in $(seq 300); do
      supervised || return 0
      sleep 0.1
    done
    fail "the agent does not stop"
  fi
}

# open_door UID makes room for a socket of the user who logged in.
open_door() {
  mkdir -p "${door%/*}"
  chown "$1" "${door%/*}"
  rm -f "$door"
  start
}

forget_token() { rm -f "$state/join-token"; }

show_log() {
  if has_systemd; then journalctl --quiet --no-pager --output cat --lines 20 --unit "$name"; else tail -n 20 "$state/log"; fi
}

remove() {
  stop
  if has_systemd && [ -e "$unit_file" ]; then
    systemctl disable --quiet "$name"
    rm -f "$unit_file"
    systemctl daemon-reload
  fi
  rm -rf "$state" "$program" "$program.new" "${door%/*}"
}
