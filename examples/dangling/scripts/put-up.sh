#!/usr/bin/env bash
set -euo pipefail

path=$(mktemp -d "${directory:?}/$NODE.XXXXXX")
echo "put up $path"
