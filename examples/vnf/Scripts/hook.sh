#!/usr/bin/env bash
set -euo pipefail

# Keeps a journal of the VNF's life, on the agent of the orchestrator pool.
echo "${event:?}" | tee -a "$HOME/$DEPLOYMENT_ID.journal"
