#!/bin/bash
set -eu
rm -f "$DIRECTORY/$NODE.lock"
echo "unlock on $HOSTNAME" >>"$DIRECTORY/$NODE.log"
