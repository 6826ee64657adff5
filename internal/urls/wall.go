package urls

import "regexp"

var (
	wallHost = regexp.MustCompile(`^(?:login|signin|accounts?|auth|sso|idp|consent|guce)\.[^.]+\.`)
	wallPath = regexp.MustCompile(`(?i)/(?:\w+[-_:])?` +
		`(?:(?:user|service)?log[-_]?[io]n|sign[-_]?in|authwall|(?:collect)?consent|sso)(?:\.\w+)?/?$` +
		`|/oauth2?/(?:[\w.]+/)?authorize|/cdn-cgi/access/login/|/i/flow/login`)
)

// IsWall reports whether a URL is named like a page for signing in or consenting.
func IsWall(url string) bool {
	return wallHost.MatchString(Hostname(url)) || wallPath.MatchString(Path(url))
}
