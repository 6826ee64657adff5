package textcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// buildHash matches what a bundler puts into a file's name, and changes at each build.
var buildHash = regexp.MustCompile(`\.[0-9a-f]{6,}(\.\w+)$`)

// WithoutBuildHash returns a file's name as it is in every build.
func WithoutBuildHash(file string) string { return buildHash.ReplaceAllString(file, "$1") }

// ReferenceKey is equal for the URLs that one reference has from crawl to crawl, as its version, build or nonce changes.
func ReferenceKey(url string) string {
	if !urls.IsWeb(url) || !urls.IsAsset(url) {
		return WithoutTokens(url)
	}
	file, _, _ := strings.Cut(url, "?")
	return WithoutBuildHash(file)
}

var (
	// sizeSuffix matches the end of a name such as cat-300x200, cat_640w or cat@2x, and sizePrefix the start of 320px-cat.
	sizeSuffix = regexp.MustCompile(
		`(?i)(?:[-_.](?:\d{2,4}x\d{0,4}|\d{2,4}w|w\d{2,4}|\dx|scaled|thumb|small|medium|large)|(?:@|%40)[\d.]+x)+$`)
	sizePrefix = regexp.MustCompile(`^\d{2,4}px-`)
	// sizeParameter matches what asks a server to scale or convert an image.
	sizeParameter = regexp.MustCompile(`(?i)^(?:(?:w|h|width|height|q|quality|dpr)=[\d.]+|(?:fm|format|auto|fit)=[\w,%]+)$`)
)

// UploadKey is equal for the sizes and formats of one image, which one upload makes.
func UploadKey(url string) string {
	key := ReferenceKey(url)
	if resizer, query, found := strings.Cut(key, "?"); found {
		return resizer + "?" + strings.Join(slices.DeleteFunc(strings.Split(query, "&"), sizeParameter.MatchString), "&")
	}
	switch extension := path.Ext(key); strings.ToLower(extension) {
	case ".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif":
		folder, name := path.Split(strings.TrimSuffix(key, extension))
		return folder + sizePrefix.ReplaceAllString(sizeSuffix.ReplaceAllString(name, ""), "") + ".*"
	}
	return key
}
