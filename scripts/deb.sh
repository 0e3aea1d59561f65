#!/usr/bin/env bash
# Makes a Debian package of the agent: deb.sh PROGRAM ARCHITECTURE VERSION OUTPUT
set -euo pipefail
program=$1 architecture=$2 version=$3 output=$4
source=$(dirname "$0")/..
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
umask 022
chmod 755 "$root"

install -D -m 755 "$program" "$root/usr/bin/tutti-agent"
install -D -m 644 "$source/pkg/install/tutti-agent.service" "$root/usr/lib/systemd/system/tutti-agent.service"
install -D -m 644 "$source/deploy/debian/default" "$root/etc/default/tutti-agent"
for hook in postinst prerm postrm; do
  install -D -m 755 "$source/deploy/debian/$hook.sh" "$root/DEBIAN/$hook"
done
echo /etc/default/tutti-agent >"$root/DEBIAN/conffiles"
cat >"$root/DEBIAN/control" <<CONTROL
Package: tutti-agent
Version: $version
Architecture: $architecture
Maintainer: The Tutti project
Section: admin
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Description: agent of the Tutti TOSCA orchestrator
 Runs the operations that an orchestrator addresses to this machine.
CONTROL
# Every dpkg that is still in use reads gzip.
dpkg-deb --root-owner-group -Zgzip --build "$root" "$output"
