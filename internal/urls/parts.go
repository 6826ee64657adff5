package urls

import (
	"net/netip"
	"path"
	"regexp"
	"strings"
)

// The functions in this file take a normalised web URL.

// IsWeb reports whether a serialised URL is http or https.
func IsWeb(url string) bool { return IsHTTPS(url) || strings.HasPrefix(url, "http://") }

// IsHTTPS reports whether a serialised URL is https.
func IsHTTPS(url string) bool { return strings.HasPrefix(url, "https://") }

// Origin returns the scheme, host and port.
func Origin(url string) string {
	start := strings.IndexByte(url, ':') + len("://")
	if end := strings.IndexByte(url[start:], '/'); end >= 0 {
		return url[:start+end]
	}
	return url
}

// Host returns the host, with its port if that is not the default.
func Host(url string) string {
	_, host, _ := strings.Cut(Origin(url), "://")
	return host
}

// Hostname returns the host without its port, or the brackets of an IPv6 address.
func Hostname(url string) string {
	host := Host(url)
	if i := strings.LastIndexByte(host, ':'); i > strings.LastIndexByte(host, ']') {
		host = host[:i]
	}
	return strings.Trim(host, "[]")
}

// BareHost returns Host less "www.", which a host and its twin have in common.
func BareHost(url string) string { return strings.TrimPrefix(Host(url), "www.") }

// RequestURI returns the path and query.
func RequestURI(url string) string { return url[len(Origin(url)):] }

// Path returns the path.
func Path(url string) string {
	path, _, _ := strings.Cut(RequestURI(url), "?")
	return path
}

// Folder returns the URL up to the last slash of its path.
func Folder(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return url[:strings.LastIndexByte(url, '/')+1]
}

// Folders returns the folders that a URL lies in, from its root inwards.
func Folders(url string) (folders []string) {
	folder := Folder(url)
	for end := len(Origin(url)); end < len(folder); end++ {
		if folder[end] == '/' {
			folders = append(folders, folder[:end+1])
		}
	}
	return folders
}

// IsEndpoint reports whether the URL is one that Cloudflare answers in a site's place.
func IsEndpoint(url string) bool { return strings.HasPrefix(RequestURI(url), "/cdn-cgi/") }

// IsAsset reports whether the URL is named like an image, script, stylesheet, font or media file, or [IsEndpoint].
// It may be a page all the same, as /wiki/Node.js is; then a crawl has a record of it.
func IsAsset(url string) bool {
	file := Path(url)
	if IsEndpoint(url) {
		return true
	}
	switch strings.ToLower(path.Ext(file)) {
	case ".apng", ".avif", ".bmp", ".gif", ".heic", ".ico", ".jfif", ".jpeg", ".jpg", ".jxl", ".png",
		".svg", ".svgz", ".tif", ".tiff", ".webp",
		".cjs", ".js", ".mjs", ".wasm", ".css",
		".eot", ".otf", ".ttf", ".woff", ".woff2",
		".aac", ".flac", ".m4a", ".mp3", ".oga", ".ogg", ".opus", ".wav", ".wma",
		".3gp", ".avi", ".flv", ".m3u8", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".ogv", ".webm", ".wmv":
		return true
	}
	return false
}

// IsFile reports whether the URL [IsAsset], or is named like a document or another download.
func IsFile(url string) bool {
	switch strings.ToLower(path.Ext(Path(url))) {
	case ".pdf", ".doc", ".docx", ".xls", ".xlsx", ".ppt", ".pptx", ".odt", ".ods", ".odp", ".rtf", ".epub",
		".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar", ".7z", ".rar", ".dmg", ".exe", ".msi", ".apk",
		".csv", ".ics", ".txt", ".xml", ".rss", ".atom":
		return true
	}
	return IsAsset(url)
}

// IsLoopback reports whether a URL names the local machine.
func IsLoopback(url string) bool {
	host := strings.TrimSuffix(Hostname(url), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return address.Unmap().IsLoopback() || address.IsUnspecified()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

// IsLocal reports whether a URL's host, by its name alone, is not on the public internet.
func IsLocal(url string) bool {
	host := strings.TrimSuffix(Hostname(url), ".")
	if address, err := netip.ParseAddr(host); err == nil {
		return IsLoopback(url) || address.Unmap().IsPrivate() || address.IsLinkLocalUnicast()
	}
	switch path.Ext(host) {
	case "", ".localhost", ".local", ".internal", ".lan":
		return true
	}
	return strings.HasSuffix(host, ".home.arpa")
}

// Short returns a URL without its origin if that is home's too, and something is left. It takes any strings.
func Short(home, url string) string {
	if IsWeb(home) && IsWeb(url) && Origin(url) == Origin(home) && RequestURI(url) != "" && !strings.HasPrefix(RequestURI(url), "//") {
		return RequestURI(url)
	}
	return url
}

// pageNumber is the part of a URL that may number a page of a listing. The number is in one of its groups.
var pageNumber = regexp.MustCompile(`(?i)/page[/-]?(\d+)(?:/|\.html?)?$|[?&](?:paged?|pg)=(\d+)(?:&|$)`)

// Paged reads a URL such as "/blog/page/7" or "/blog?page=7" as a page of a listing. It returns the URL without its
// number, and that of the listing's second page. Only if the site has that one is it a listing, since a number may
// as well name a page. A URL without a number is returned as it is, with no second.
func Paged(url string) (unnumbered, second string) {
	if !strings.ContainsAny(url, "0123456789") {
		return url, ""
	}
	at := pageNumber.FindStringSubmatchIndex(url)
	if at == nil {
		return url, ""
	}
	unnumbered = url[:at[0]]
	if at[1] < len(url) { // Other parameters follow.
		unnumbered = url[:at[0]+1] + url[at[1]:]
	}
	return unnumbered, url[:max(at[2], at[4])] + "2" + url[max(at[3], at[5]):]
}
