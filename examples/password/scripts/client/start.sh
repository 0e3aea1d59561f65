#!/usr/bin/env bash
set -euo pipefail

echo "$NODE has started"
