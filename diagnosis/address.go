package diagnosis

import (
	"net"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// proposal returns another address that is likely to work, or "".
func (e *evidence) proposal() string {
	var url string
	switch {
	case e.cause == RedirectsAway:
		url = e.end.URL
	case slices.Contains([]Cause{NotFound, NotHTML, TooLarge, Rejected}, e.cause):
		url = urls.Origin(e.start) + "/"
	case e.redirected(): // The address is sound, and the redirect is at fault.
	case e.cause == PlainHTTP:
		url = withScheme(e.start, "http")
	case e.cause == ExpectsTLS:
		url = withScheme(e.start, "https")
	case e.cause == CertificateWrongName:
		url = e.certifiedTwin()
	}
	if url == "" {
		return ""
	}
	if secret.HasToken(url) {
		url, _, _ = strings.Cut(url, "?")
	}
	url, err := urls.Normalize(url)
	if err != nil || url == e.start || urls.TooLong(url) {
		return ""
	}
	return url
}

// withScheme keeps a URL's port, even if that is the default of the scheme that it had.
func withScheme(url, scheme string) string {
	return scheme + "://" + net.JoinHostPort(urls.Hostname(url), port(url)) + urls.RequestURI(url)
}

func port(url string) string {
	if _, port, err := net.SplitHostPort(urls.Host(url)); err == nil {
		return port
	}
	if urls.IsHTTPS(url) {
		return "443"
	}
	return "80"
}

// certifiedTwin returns the start URL with or without "www.", if the certificate is for that name, or else "".
func (e *evidence) certifiedTwin() string {
	name := urls.Hostname(e.start)
	twin, hadWWW := strings.CutPrefix(name, "www.")
	covering := []string{twin}
	if !hadWWW {
		twin = "www." + name
		covering = []string{twin, "*." + name}
	}
	_, list, _ := strings.Cut(e.end.Detail, "is valid for ")
	for certified := range strings.SplitSeq(list, ", ") {
		if slices.Contains(covering, certified) {
			return strings.Replace(e.start, "://"+name, "://"+twin, 1)
		}
	}
	return ""
}
