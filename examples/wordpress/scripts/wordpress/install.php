<?php
// Installs the site if its database is empty, then makes its address, its name
// and the password of "admin" what the template says.

define('WP_INSTALLING', true);
define('WP_SITEURL', getenv('URL'));
$_SERVER['HTTP_HOST'] = getenv('DOMAIN');

// WordPress would print a page of HTML, and exit with status 0.
function fail($error)
{
    fwrite(fopen('php://stderr', 'w'), strip_tags(is_wp_error($error) ? $error->get_error_message() : $error) . "\n");
    exit(1);
}
require '/usr/share/wordpress/wp-includes/plugin.php';
add_filter('wp_die_handler', fn () => 'fail');

// The container has no mail server, and the domain may not lead here yet.
add_filter('pre_wp_mail', fn () => false);
add_filter('pre_http_request', fn () => new WP_Error('installing'));

require '/usr/share/wordpress/wp-load.php';
require ABSPATH . 'wp-admin/includes/upgrade.php';

// WordPress keeps the name as HTML, and compares a password as its login form escapes it.
$title = htmlspecialchars(getenv('TITLE'));
$password = wp_slash(getenv('ADMIN_PASSWORD'));

if (!is_blog_installed() || !username_exists('admin')) {
    wp_install($title, 'admin', 'admin@' . getenv('DOMAIN'), true, '', $password);
}
update_option('blogname', $title);

// WP_SITEURL stands in for the stored value, which update_option would then take to be right.
remove_filter('option_siteurl', '_config_wp_siteurl');
update_option('siteurl', WP_SITEURL);
update_option('home', WP_SITEURL);

$admin = get_user_by('login', 'admin');
if (!wp_check_password(trim($password), $admin->user_pass)) {
    wp_set_password($password, $admin->ID);
}
echo 'WordPress serves ', WP_SITEURL, "\n";
