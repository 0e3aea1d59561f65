#!/usr/bin/env bash
set -euo pipefail

export URL=http://$DOMAIN
((PORT == 80)) || URL+=:$PORT

# As the web server's user, who must own whatever files WordPress makes.
setpriv --reuid www-data --regid www-data --init-groups php <scripts/wordpress/install.php
