#!/usr/bin/env bash
set -euo pipefail

touch "${data:?}/running"
