#!/usr/bin/env bash
set -euo pipefail

printf '%s\n' "${name:?}" >"${inbox:?}"
until read -r reply <"${guestbook:?}"; do
  sleep 0.05
done
printf '%s\n' "$reply"
