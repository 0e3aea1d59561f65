#!/usr/bin/env bash
set -euo pipefail

# Inputs arrive as variables. Tutti reads the outputs, "message" and "path", when the script exits.
message="Hello, ${name?}!"
path=$(mktemp /tmp/greeting.XXXXXX)
echo "$message" | tee "$path"
