#!/usr/bin/env bash
set -euo pipefail

touch "${webapps:?}/$NODE.war"
