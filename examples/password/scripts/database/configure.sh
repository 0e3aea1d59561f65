#!/usr/bin/env bash
set -euo pipefail

# The link is from create: what a script makes in the working directory outlasts an update.
printf %s "${password:?}" | sha256sum >database/password.sha256
: >database/sessions
echo "set the password, and ended every session"
