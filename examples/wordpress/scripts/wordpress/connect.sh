#!/usr/bin/env bash
# Writes the settings that config-default.php reads. The next request uses them.
set -euo pipefail

settings=/etc/wordpress/database.json
install --mode 640 --group www-data /dev/null "$settings.new"
php >"$settings.new" <<'PHP'
<?php
echo json_encode([
    'DB_HOST' => getenv('DB_ADDRESS') . ':' . getenv('DB_PORT'),
    'DB_NAME' => getenv('DB_NAME'),
    'DB_USER' => getenv('DB_USER'),
    'DB_PASSWORD' => getenv('DB_PASSWORD'),
], JSON_THROW_ON_ERROR);
PHP
mv "$settings.new" "$settings"
