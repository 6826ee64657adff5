// Package browsertest tests the report and the dashboard in a headless Chromium. Without one the tests skip, unless
// SITEWALK_REQUIRE_BROWSER is set. It is a module of its own so that chromedp stays out of the library's dependencies.
package browsertest
