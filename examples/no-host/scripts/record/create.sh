#!/usr/bin/env bash
set -euo pipefail

echo "$NODE A 192.0.2.1" >"${file:?}"
