#!/usr/bin/env bash
set -euo pipefail

mailbox=$(mktemp)
echo "$NODE reads $mailbox"
