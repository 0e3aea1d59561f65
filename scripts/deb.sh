#!/usr/bin/env bash
# Makes a Debian package of an installation's prefix, or of the agent's program:
#   deb.sh tutti PREFIX ARCHITECTURE VERSION OUTPUT
#   deb.sh tutti-agent PROGRAM ARCHITECTURE VERSION OUTPUT
set -euo pipefail
package=$1 content=$2 architecture=$3 version=$4 output=$5
source=$(dirname "$0")/..
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
umask 022
chmod 755 "$root"

mkdir "$root/DEBIAN"

if [[ $package == tutti ]]; then
  cp -a "$content" "$root/usr"
  mv "$root"/usr/share/zsh/{site-functions,vendor-completions}
  description=$'TOSCA orchestrator\n Validates, plans and deploys TOSCA service templates.'
else
  install -D -m 755 "$content" "$root/usr/bin/tutti-agent"
  install -D -m 644 "$source/pkg/install/tutti-agent.service" "$root/usr/lib/systemd/system/tutti-agent.service"
  install -D -m 644 "$source/deploy/debian/default" "$root/etc/default/tutti-agent"
  install -D -m 644 "$source/deploy/debian/tutti-agent.8" "$root/usr/share/man/man8/tutti-agent.8"
  for hook in postinst prerm postrm; do
    install -m 755 "$source/deploy/debian/$hook.sh" "$root/DEBIAN/$hook"
  done
  echo /etc/default/tutti-agent >"$root/DEBIAN/conffiles"
  description=$'agent of the Tutti TOSCA orchestrator\n Runs the operations that an orchestrator addresses to this machine.'
fi
gzip -n "$root"/usr/share/man/*/*

cat >"$root/DEBIAN/control" <<CONTROL
Package: $package
Version: $version
Architecture: $architecture
Maintainer: The Tutti project
Section: admin
Priority: optional
Installed-Size: $(du -sk "$root" | cut -f1)
Description: $description
CONTROL
# Every dpkg that is still in use reads gzip.
dpkg-deb --root-owner-group -Zgzip -z1 --build "$root" "$output"
