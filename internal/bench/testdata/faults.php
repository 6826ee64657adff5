<?php
// A must-use plugin that plants faults in WordPress's pages while it is there. The test puts its stand-in's URL for OUTSIDE.

add_filter('the_content', function ($content) {
	$picture = fn($name) => "<figure><img src=\"/wp-content/uploads/planted/$name\" alt=\"A server room\" width=\"600\" height=\"400\"></figure>";
	$link = fn($url, $text) => "<p><a href=\"$url\">$text</a></p>";
	return $content . ([
		'about' => $picture('html.jpg') . $picture('old.jpg'),
		'migration' => $picture('heavy.jpg'),
		'support-plan' => implode('', array_map(fn($n) => $picture("gallery-$n.jpg"), range(1, 40))),
		'server-audit' => $link('/wp-content/uploads/planted/gone.png', 'A sample audit') . $link('/wp-content/uploads/planted/terms.jpg', 'Our terms'),
		'services' => $link('OUTSIDE/gone', 'A report') . $link('OUTSIDE/old-guide', 'A guide') . $link('OUTSIDE/products/2019/router', 'A router') .
			$link('OUTSIDE/blocked', 'A profile') . $link('OUTSIDE/fine', 'A partner'),
	][is_page() ? get_post()->post_name : ''] ?? '');
});

add_action('init', function () {
	switch ($_SERVER['REQUEST_URI'] ?? '') {
	case '/wp-content/uploads/planted/html.jpg':
		exit('<!doctype html><html><title>Nothing here</title><p>Try our search.</p></html>');
	case '/wp-content/uploads/planted/old.jpg':
		wp_redirect('/wp-content/uploads/planted/new.jpg', 301);
		exit;
	}
});
