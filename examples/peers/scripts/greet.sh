#!/usr/bin/env bash
set -euo pipefail

echo "hello from $SOURCE_NODE" >>"${mailbox:?}"
