package segment

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

// globStar finds a star that is first, or that would repeat one plain character, which nobody means in a URL.
var globStar = regexp.MustCompile(`^\*|(^|[^\\])[^.)\]\\]\*`)

// CheckPattern returns why a segment cannot have a pattern, or nil: it is no regular expression, or one only by accident.
func CheckPattern(pattern string) error {
	const kind = "patterns are regular expressions, sought anywhere in a whole URL"
	switch _, err := regexp.Compile(pattern); {
	case strings.TrimSpace(pattern) == "":
		return errors.New("it is empty")
	case len(pattern) > storage.MaxKeyBytes:
		return fmt.Errorf("it is longer than %d bytes", storage.MaxKeyBytes)
	case globStar.MatchString(pattern):
		return fmt.Errorf("it looks like a glob, but %s; try '%s'", kind, fromGlob(pattern))
	case err != nil:
		return fmt.Errorf("%w; %s, so for this very text write '%s'", err, kind, regexp.QuoteMeta(pattern))
	case strings.HasPrefix(pattern, "^/"):
		return fmt.Errorf("no URL starts with a slash, as %s; try '^https?://[^/]+%s'", kind, pattern[1:])
	}
	return nil
}

func fromGlob(glob string) string {
	parts := strings.FieldsFunc(glob, func(r rune) bool { return r == '*' })
	if len(parts) == 0 {
		return "."
	}
	for i, part := range parts {
		parts[i] = regexp.QuoteMeta(part)
	}
	return strings.Join(parts, ".*")
}

// matcher is a segment's patterns, compiled.
type matcher []*regexp.Regexp

func (s Segment) compile() (matcher, error) {
	m := make(matcher, len(s.Patterns))
	for i, pattern := range s.Patterns {
		var err error
		if m[i], err = regexp.Compile(pattern); err != nil {
			return nil, fmt.Errorf("the segment %q is damaged: %w", s.Name, err)
		}
	}
	return m, nil
}

func (m matcher) matches(address string) bool {
	readable, err := url.PathUnescape(address)
	return slices.ContainsFunc(m, func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(address) || err == nil && readable != address && pattern.MatchString(readable)
	})
}
