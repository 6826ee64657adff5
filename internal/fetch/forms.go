package fetch

import (
	"net/http"
	"net/url"
	"strings"
)

// net/http sends an odd path unchanged only from an opaque URL; see [verbatimURL]. That prints, and reaches a proxy, properly
// only with the host in it, while a server is to get the path alone.

// absoluteForm returns a URL that is sent, and printed, with its scheme and host.
func absoluteForm(u *url.URL) *url.URL {
	absolute := *u
	absolute.Opaque = "//" + u.Host + sentPath(u)
	return &absolute
}

// originForm returns a URL that is sent as its path, if net/url can do that.
func originForm(u *url.URL) *url.URL {
	origin := *u
	if path := sentPath(u); u.Opaque != "" && !strings.HasPrefix(path, "//") {
		origin.Opaque = path
	}
	return &origin
}

func sentPath(u *url.URL) string {
	path := u.Opaque
	if path == "" {
		path = u.EscapedPath()
	} else if rest, hasHost := strings.CutPrefix(path, "//"); hasHost {
		path = rest[strings.Index(rest+"/", "/"):]
	}
	return "/" + strings.TrimPrefix(path, "/")
}

func withURL(req *http.Request, u *url.URL) *http.Request {
	changed := *req
	changed.URL = u
	return &changed
}

// unsent closes the body of a request that is not sent, as a RoundTripper must, and returns the reason.
func unsent(req *http.Request, reason error) error {
	if req.Body != nil {
		_ = req.Body.Close()
	}
	return reason
}
