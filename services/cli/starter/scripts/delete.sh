#!/usr/bin/env bash
set -euo pipefail

# Undeploy also runs this after a create that failed, when there is no path.
if [[ -f ${path-} ]]; then
  rm "$path"
fi
