#!/bin/bash
set -eu
touch "$DIRECTORY/$NODE.lock"
echo "lock on $HOSTNAME" >>"$DIRECTORY/$NODE.log"
