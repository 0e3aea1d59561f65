#!/bin/bash
set -eu
echo "Notes of $NODE" >"$DIRECTORY/$NODE.txt"
echo "create on $HOSTNAME" >>"$DIRECTORY/$NODE.log"
