#!/usr/bin/env bash
set -euo pipefail

serving=$(ls "${webapps:?}")
echo "serving $serving"
