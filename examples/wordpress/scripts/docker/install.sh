#!/usr/bin/env bash
# Installs the Docker engine, unless the machine has one.
set -euo pipefail

if [[ -S /var/run/docker.sock ]]; then
  echo "this machine has a Docker engine"
  exit 0
fi

# A machine that has just booted may still be installing packages of its own.
export DEBIAN_FRONTEND=noninteractive
for attempt in {1..30}; do
  apt-get update && break
  ((attempt < 30)) || exit 1
  sleep 10
done
apt-get install --yes --no-install-recommends --option DPkg::Lock::Timeout=300 docker.io apparmor ca-certificates
systemctl enable --now docker
