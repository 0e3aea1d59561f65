#!/usr/bin/env bash
# Makes the account, or gives it its new password.
set -euo pipefail

# As hexadecimal, no password can be taken for SQL. Through pipes, it is in no process's arguments.
hex=$(printf %s "$DB_PASSWORD" | basenc --base16 --wrap=0)
hash=$(printf "SELECT PASSWORD(X'%s')" "$hex" | mariadb --skip-column-names)

mariadb <<<"GRANT ALL ON \`$DB_NAME\`.* TO '$DB_USER'@'%' IDENTIFIED BY PASSWORD '$hash'"
