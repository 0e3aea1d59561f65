#!/usr/bin/env bash
set -euo pipefail

echo "$NODE is up"
