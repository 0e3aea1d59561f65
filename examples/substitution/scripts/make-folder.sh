#!/usr/bin/env bash
set -euo pipefail

folder=$(mktemp -d "${directory:?}/${label:?}.XXXXXX")
note=$folder/note
touch "$note"
echo "made $folder"
