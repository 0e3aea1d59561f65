#!/usr/bin/env bash
set -euo pipefail

echo "stopped"
