package fetch

import (
	"bytes"
	"net/http"
	"strings"
)

// maxInterstitial is how much of a body is searched for the marks of a challenge.
const maxInterstitial = 16 << 10

// challengeHeader reports whether a firewall says in the header that it answered itself.
func challengeHeader(status int, header http.Header) bool {
	says := func(name, value string) bool { return strings.EqualFold(header.Get(name), value) }
	return says("Cf-Mitigated", "challenge") || // Cloudflare
		says("X-Vercel-Mitigated", "challenge") || says("X-Vercel-Mitigated", "deny") ||
		says("X-Amzn-Waf-Action", "challenge") || says("X-Amzn-Waf-Action", "captcha") ||
		says("Sg-Captcha", "challenge") || // SiteGround
		status >= 400 && header.Get("X-Dd-B") != "" // DataDome
}

// mayHideChallenge reports whether a response that is not wanted for its body has to be
// read all the same, to tell a firewall's answer from the site's.
func mayHideChallenge(status int, header http.Header) bool {
	return status == http.StatusForbidden || status == http.StatusServiceUnavailable ||
		status == http.StatusTemporaryRedirect && header.Get("Location") == ""
}

// challengeBody reports whether a body starts like the page of a firewall that sets no
// header. A page that has a captcha widget, or that writes about firewalls, must not
// match: so a 200 needs markup that only the firewall's own page has.
func challengeBody(status int, head []byte) bool {
	has := func(mark string) bool { return bytes.Contains(head, []byte(mark)) }
	const imperva = `src="/_Incapsula_Resource?` // It adds this to real pages too.
	switch {
	case has(`<script id="anubis_challenge"`):
		return true
	case status/100 != 2:
		return has(imperva) && has("Incapsula incident ID") || has("sucuri_cloudproxy_js") || has("_cf_chl_opt") ||
			has(`id="px-captcha"`) || has("/.well-known/ddos-guard/")
	case len(head) >= 2048:
		return false
	case has(imperva):
		lower := bytes.ToLower(head)
		return bytes.Contains(lower, []byte("noindex")) && !bytes.Contains(lower, []byte("<title"))
	default:
		return has(",sucuri_cloudproxy_js=''")
	}
}
