#!/usr/bin/env bash
# Lays out an installation, from the repository's root: install.sh PREFIX TUTTI AGENT...
set -euo pipefail
prefix=$1 tutti=$2
shift 2
umask 022

# Tutti looks for agents beside its real file. They stay out of bin/, where
# this machine's own agent may be.
mkdir -p "$prefix"/{bin,lib/tutti}
install -m 755 "$tutti" "$prefix/lib/tutti/tutti"
rm -f "$prefix"/lib/tutti/tutti-agent-linux-*
install -m 755 "$@" "$prefix/lib/tutti/"
ln -sf ../lib/tutti/tutti "$prefix/bin/tutti"

(cd bin/share && find . -type f) | while read -r file; do
  mkdir -p "$prefix/share/${file%/*}"
  install -m 644 "bin/share/$file" "$prefix/share/$file"
done

rm -rf "$prefix/share/tutti"
mkdir -p "$prefix/share/tutti"
cp -R examples docs deploy proto CHANGELOG.md LICENSE "$prefix/share/tutti/"
chmod -R u=rwX,go=rX "$prefix/share/tutti"
