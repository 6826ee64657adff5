package urls

import (
	"errors"
	"net/url"
	"slices"
	"strings"
)

// Ignored is the names of query parameters that a crawl drops. One that ends in "*" stands for all that begin so.
type Ignored []string

// CheckIgnored returns why a name cannot be in an [Ignored], or nil.
func CheckIgnored(name string) error {
	stem := strings.TrimSuffix(name, "*")
	switch {
	case name == "":
		return errors.New("it is empty")
	case strings.Contains(stem, "*"):
		return errors.New(`"*" may only come last`)
	case strings.ContainsAny(name, "?&=#, \t\r\n"):
		return errors.New(`give one name alone, such as "sort", without "?", "&", "=" or a value`)
	}
	return nil
}

// Drop returns a normalised web URL without the parameters. Names match with or without percent-encoding.
func (ignored Ignored) Drop(url string) string {
	if len(ignored) == 0 || IsCut(url) {
		return url
	}
	return dropParameters(url, func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.ContainsFunc(ignored, func(pattern string) bool {
			stem, isPrefix := strings.CutSuffix(pattern, "*")
			name, stem := UnescapeQuery(name), UnescapeQuery(stem)
			return name == stem || isPrefix && strings.HasPrefix(name, stem)
		})
	})
}

// UnescapeQuery decodes a part of a query, or returns it as it is if it is not well encoded.
func UnescapeQuery(s string) string {
	if plain, err := url.QueryUnescape(s); err == nil {
		return plain
	}
	return s
}
