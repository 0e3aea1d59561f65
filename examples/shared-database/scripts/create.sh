#!/usr/bin/env bash
set -euo pipefail

path=$(mktemp -d "${directory:?}/database.XXXXXX")
echo "made $path"
