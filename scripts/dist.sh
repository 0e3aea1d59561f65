#!/usr/bin/env bash
# Packs what the Makefile has built into dist/: dist.sh VERSION 'TUTTI ARCHITECTURES' 'AGENT ARCHITECTURES'
set -euo pipefail
version=$1
read -ra tuttis <<<"$2"
read -ra agents <<<"$3"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
umask 022
rm -rf dist
mkdir dist

archive() { tar -c -C "$stage" --owner 0 --group 0 --numeric-owner --sort name "$1" | gzip -1 >"dist/$1.tar.gz"; }

for architecture in "${tuttis[@]}"; do
  name=tutti_${version}_linux_$architecture
  bash scripts/install.sh "$stage/$name" "bin/tutti-linux-$architecture" "${agents[@]/#/bin/tutti-agent-linux-}"
  archive "$name"
  bash scripts/deb.sh tutti "$stage/$name" "$architecture" "$version" "dist/tutti_${version}_$architecture.deb"
done

for architecture in "${agents[@]}"; do
  name=tutti-agent_${version}_linux_$architecture program=bin/tutti-agent-linux-$architecture
  install -D -m 755 "$program" "$stage/$name/tutti-agent"
  install -m 644 LICENSE "$stage/$name/"
  archive "$name"
  bash scripts/deb.sh tutti-agent "$program" "$architecture" "$version" "dist/tutti-agent_${version}_$architecture.deb"
done

cd dist
sha256sum tutti* >SHA256SUMS
