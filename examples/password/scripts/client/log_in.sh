#!/usr/bin/env bash
set -euo pipefail

if [[ $(printf %s "${password:?}" | sha256sum) != "$(<"${database:?}/password.sha256")" ]]; then
  echo "the password is wrong" >&2
  exit 1
fi
echo "$SOURCE_NODE" >>"$database/sessions"
