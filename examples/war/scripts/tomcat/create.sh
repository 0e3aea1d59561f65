#!/usr/bin/env bash
set -euo pipefail

webapps=$(mktemp -d)
echo "applications go in $webapps"
