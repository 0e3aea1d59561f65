#!/usr/bin/env bash
set -euo pipefail

touch -- "${path:?}/${table:?}"
