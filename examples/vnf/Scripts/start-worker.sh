#!/usr/bin/env bash
set -euo pipefail

bash Scripts/stop.sh
perl Scripts/serve.pl worker "${greeting:?} from $INSTANCE"
read -r address _ < <(hostname -I)
echo "address: $address" >"$TUTTI_OUTPUTS"
