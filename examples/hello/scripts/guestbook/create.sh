#!/usr/bin/env bash
set -euo pipefail

# mktemp picks a private folder, so deployments never share one. Tutti reads
# "path" when the script exits, and hands it to the other tiers.
folder=$(mktemp -d "${directory:?}/hello.XXXXXX")
path=$folder/guestbook
touch "$path"
echo "opened $path"
