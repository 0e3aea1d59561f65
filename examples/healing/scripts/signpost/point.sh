#!/usr/bin/env bash
set -euo pipefail

echo "${place:?}" >"${sign:?}"
