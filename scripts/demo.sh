#!/usr/bin/env bash
# Deploys examples/hello, shows its result and removes it again. Everything that
# it makes is in one temporary folder.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
export TUTTI_HOME=$scratch/home
unset TUTTI_SERVER

# After a failure or Ctrl-C there may be a run to end and a greeter to stop.
clean_up() {
  if bin/tutti status hello &>/dev/null; then
    bin/tutti cancel hello &>/dev/null || true
    bin/tutti undeploy hello --yes || true
  fi
  rm -rf "$scratch"
}
trap clean_up EXIT

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

show bin/tutti deploy examples/hello --name hello --compute local -i "directory=$scratch"
show bin/tutti status hello
show cat "$scratch"/hello.*/guestbook
show bin/tutti undeploy hello --yes
