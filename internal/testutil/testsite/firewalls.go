package testsite

import (
	"net/http"
	"strings"
)

// Interstitials returns stand-ins for the bot challenges that answer 200 and set no header, by vendor.
func Interstitials() map[string]string {
	// As in the real page, the mark comes after 12 KB of styles and script.
	imunify := `<style>` + strings.Repeat(".spinner{margin:0 auto}\n", 250) + `</style>
		<div id="text">Please wait while your request is being verified...</div>
		<script>` + strings.Repeat("var a=+((+!+[])+(+[]));\n", 250) + `field.name='wsidchk';</script>`
	return map[string]string{
		"Imunify360":            `<!DOCTYPE html><html><title>One moment, please...</title>` + imunify,
		"Imunify360 in Chinese": `<!DOCTYPE html><html><title>请稍候…</title>` + imunify,
		"Imunify360 with a form": `<!doctype html><html><title>One moment, please...</title><link rel=icon href="data:,">
			<form id="wsidchk-form" action="/z0f"><input type="hidden" id="wsidchk" name="wsidchk"/></form>`,
		"Fastly": `<!DOCTYPE html><html><link href="/_fs-ch-1T1w/assets/styles.css" rel="stylesheet" />
			<title>Client Challenge</title><noscript><p>Please enable JavaScript to proceed.</p></noscript>
			<div id="loading-error">A required part of this site couldn’t load.</div>
			<script>loadScript('/_fs-ch-1T1w/errors.js')</script>`,
		"Akamai": `<!DOCTYPE html><html><body><script src="/Wjv3/a?v=1"></script>
			<div id="sec-if-cpt-container" role="main" style="display: none"><p>Powered and protected by</p>
			<a href="https://akamai.example/privacy">Privacy</a></div>`,
	}
}

// CloudflareBlock answers with a stand-in for Cloudflare's block page, which has no header of its own.
func CloudflareBlock() http.HandlerFunc {
	const page = `<!DOCTYPE html><title>Attention Required! | Cloudflare</title><div id="cf-error-details">
		<h1 data-translate="block_headline">Sorry, you have been blocked</h1></div>`
	return Respond(http.StatusForbidden, page, "Content-Type: text/html", "Server: cloudflare")
}
