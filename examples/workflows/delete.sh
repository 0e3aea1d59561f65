#!/bin/bash
set -eu
rm -f "$DIRECTORY/$NODE.txt"
echo "delete on $HOSTNAME" >>"$DIRECTORY/$NODE.log"
