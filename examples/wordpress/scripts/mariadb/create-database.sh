#!/usr/bin/env bash
set -euo pipefail

mariadb <<<"CREATE DATABASE IF NOT EXISTS \`$DB_NAME\` CHARACTER SET utf8mb4"
