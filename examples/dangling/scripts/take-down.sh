#!/usr/bin/env bash
set -euo pipefail

# Undeploy also runs this after a create that failed, when there is no path.
if [[ -d ${path-} ]]; then
  rmdir "$path"
fi
