#!/usr/bin/env bash
set -euo pipefail

# With a hard link, what is written to one folder is in both.
ln -f "${original:?}" "${copy:?}"
