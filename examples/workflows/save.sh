#!/bin/bash
set -eu
cp "$DIRECTORY/$NODE.txt" "$TO/"
echo "save on $HOSTNAME" >>"$DIRECTORY/$NODE.log"
