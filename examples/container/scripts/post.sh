#!/usr/bin/env bash
# shellcheck disable=SC2154,SC2034 # Tutti sets the inputs and reads the outputs.
set -euo pipefail

posted=/srv/notices/$INSTANCE
echo "$text" >"$posted"
echo "$NODE posted on $HOSTNAME" | tee -a /srv/journal
