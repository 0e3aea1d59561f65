#!/usr/bin/env bash
set -euo pipefail

inbox=$(dirname "${guestbook:?}")/inbox
mkfifo "$inbox"

# Opened for writing too, the pipe does not end when a visitor closes it. The
# operation ends with this script, and the greeter goes on.
bash app/greeter.sh "${greeting?}" "$inbox" <>"$inbox" >>"$guestbook" 2>&1 &
echo "listening on $inbox"
