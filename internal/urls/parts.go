package urls

import (
	"path"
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

// IsAsset reports whether the URL names an image, script, stylesheet, font or
// media file, or one of Cloudflare's own endpoints.
func IsAsset(url string) bool {
	file := Path(url)
	if strings.HasPrefix(file, "/cdn-cgi/") {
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
