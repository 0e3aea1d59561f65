#!/usr/bin/env bash
set -euo pipefail

mkdir -m 700 "${directory:?}"
ln -sfn "$directory" database
