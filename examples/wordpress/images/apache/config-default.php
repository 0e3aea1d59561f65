<?php
// Debian's WordPress reads this for every request. The settings are data, which
// connect.sh writes, so no password is ever part of a program's text.
$settings = '/etc/wordpress/database.json';
if (!is_readable($settings)) {
    http_response_code(503);
    exit("This site is being set up.\n");
}
foreach (json_decode(file_get_contents($settings), true) as $name => $value) {
    define($name, $value);
}
define('DB_CHARSET', 'utf8mb4');

// Updates come with Debian's packages. Remove this to install plugins from the dashboard.
define('WP_HTTP_BLOCK_EXTERNAL', true);
