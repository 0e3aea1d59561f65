#!/usr/bin/env bash
set -euo pipefail

# Undeploy also runs this after a create that failed, when there is no note.
if [[ -f ${note-} ]]; then
  rm "$note"
  rmdir "${note%/*}"
fi
