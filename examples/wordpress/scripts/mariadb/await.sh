#!/usr/bin/env bash
# Waits until the engine answers, and says where its clients find it.
set -euo pipefail

until PORT=$(mariadb --skip-column-names --execute 'SELECT @@port' 2>/dev/null); do
  sleep 0.2
done

# The container's name on its network lasts through a reboot. Its IP address may not.
ADDRESS=$INSTANCE
echo "MariaDB listens at $ADDRESS:$PORT"
