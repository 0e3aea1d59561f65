#!/usr/bin/env bash
set -euo pipefail

# The greeter leaves once its inbox is gone. An empty line wakes it to notice.
if [[ -p ${inbox-} ]]; then
  exec 3<>"$inbox"
  rm "$inbox"
  echo >&3
  echo "closed $inbox"
fi
