#!/usr/bin/env bash
# Rewrites the digests in the manifest of examples/vnf, or of the copy of it that is given.
set -euo pipefail
cd "${1:-$(dirname "$0")/../examples/vnf}"

manifest=$(
  sed '/^$/,$d' greeter.mf
  find . -type f -not -name greeter.mf -not -name README.md -printf '%P\0' | LC_ALL=C sort -z | xargs -0 sha256sum |
    while read -r hash file; do
      printf '\nSource: %s\nAlgorithm: SHA-256\nHash: %s\n' "$file" "$hash"
    done
)
echo "$manifest" >greeter.mf
