#!/usr/bin/env bash
set -euo pipefail

# Without the link, create failed, and the folder is somebody else's.
if [[ -L database ]]; then
  rm -f database "${directory:?}/password.sha256" "$directory/sessions"
  rmdir "$directory"
fi
