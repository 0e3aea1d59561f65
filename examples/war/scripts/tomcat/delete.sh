#!/usr/bin/env bash
set -euo pipefail

# Undeploy also runs this after a create that failed, when there is no folder.
if [[ -d ${webapps-} ]]; then
  rmdir "$webapps"
fi
