package redirects

import (
	"encoding/hex"
	"fmt"
	"iter"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// addressOf is equal for URLs that one rule answers: those that differ only in scheme, "www." and the spelling of escapes.
func addressOf(url string) string {
	if !urls.IsWeb(url) {
		return url
	}
	address := []byte(urls.BareHost(url))
	for c := range requestBytes(urls.RequestURI(url)) {
		if c.spelling == onlyEscaped {
			address = fmt.Appendf(address, "%%%02X", c.value)
		} else {
			address = append(address, c.value)
		}
	}
	return string(address)
}

// byteSpelling is how a byte may be written in a request without changing what is asked for.
type byteSpelling int

const (
	onlyPlain byteSpelling = iota
	onlyEscaped
	eitherWay
	querySpace // "+" or "%20"
)

type requestByte struct {
	value    byte
	spelling byteSpelling
}

// requestBytes yields the decoded bytes of a path and query.
func requestBytes(uri string) iter.Seq[requestByte] {
	return func(yield func(requestByte) bool) {
		inQuery := false
		for i := 0; i < len(uri); i++ {
			c, escaped := uri[i], false
			if c == '%' && i+2 < len(uri) {
				if decoded, err := hex.DecodeString(uri[i+1 : i+3]); err == nil {
					c, escaped = decoded[0], true
					i += 2
				}
			}
			if !yield(spell(c, escaped, inQuery)) {
				return
			}
			inQuery = inQuery || c == '?' && !escaped
		}
	}
}

func spell(c byte, escaped, inQuery bool) requestByte {
	delimiters := "/?%;"
	if inQuery {
		delimiters = "&=+%;"
	}
	isDelimiter := strings.IndexByte(delimiters, c) >= 0
	switch {
	case inQuery && (c == ' ' || c == '+' && !escaped):
		return requestByte{' ', querySpace}
	case c <= ' ' || c > '~' || c == '#' || isDelimiter && escaped:
		return requestByte{c, onlyEscaped}
	case isDelimiter || isWordByte(c) && !escaped:
		return requestByte{c, onlyPlain}
	}
	return requestByte{c, eitherWay}
}

func isWordByte(c byte) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_' || c == '.'
}

// requestPattern returns a regular expression for a path and query as clients send them. It has no space, quote, dollar or
// brace, and no backslash that a server's configuration would read itself.
func requestPattern(uri string) string {
	var pattern []byte
	previous := onlyPlain
	for c := range requestBytes(uri) {
		switch {
		case c.spelling == onlyPlain:
			pattern = append(pattern, literalPattern(c.value)...)
		case c.spelling == querySpace:
			pattern = append(pattern, `(?:\+|%20)`...)
		case c.spelling == eitherWay:
			pattern = fmt.Appendf(pattern, "(?:%s|(?i:%%%02X))", literalPattern(c.value), c.value)
		case previous == onlyEscaped: // A run of escapes shares one group.
			pattern = fmt.Appendf(pattern[:len(pattern)-1], "%%%02X)", c.value)
		default:
			pattern = fmt.Appendf(pattern, "(?i:%%%02X)", c.value)
		}
		previous = c.spelling
	}
	if len(pattern) > maxArgument {
		return verbatimPattern(uri)
	}
	return string(pattern)
}

// verbatimPattern is shorter than [requestPattern], and matches only the given spelling.
func verbatimPattern(text string) string {
	var pattern strings.Builder
	for _, c := range []byte(text) {
		pattern.WriteString(literalPattern(c))
	}
	return pattern.String()
}

func literalPattern(c byte) string {
	switch {
	case strings.IndexByte(".?+*()[]|^", c) >= 0:
		return `\` + string(c)
	case isWordByte(c) || strings.IndexByte("/%&=,:~@!", c) >= 0:
		return string(c)
	}
	return fmt.Sprintf(`\x%02X`, c)
}
