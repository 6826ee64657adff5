package secret

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

const (
	maskedToken = "***secret_"
	// maxSharedTokens is how many tokens are looked for in every response. A list of
	// signed URLs has one for each, and the rest are looked for in their own URL's.
	maxSharedTokens = 32
)

var (
	// These match a parameter's name, in lower case and with "_" between its words.
	tokenName  = regexp.MustCompile(`token$|secret|passw(?:or)?d|passcode|signature|credential|jwt|(?:api|access|auth)_?key|bypass$|hmac|(?:^|_)(?:pwd?|sig|authorization)$`)
	likelyName = regexp.MustCompile(`(?:^|_)(?:auth|key|pass|sess|session|sid|access|preview|token)(?:_|$)`)
	publicName = regexp.MustCompile(`(?:^|_)(?:(?:uu|gu)?id|slug|sku)$|^(?:q|s|query|search)$`)
	wordBreak  = regexp.MustCompile(`([a-z])([A-Z])|[^A-Za-z0-9]+`)

	switchValue = regexp.MustCompile(`(?i)^(?:[01]|true|false|yes|no|on|off)?$`)
	tokenValue  = regexp.MustCompile(`^[\w.~+/=-]+$`)
	// slugValue has two words in a row, as "galaxy-s24fe5g-leather-case" does.
	slugValue = regexp.MustCompile(`(?:^|-)[a-z]{3,}-[a-z]{3,}(?:-|$)`)
	parameter = regexp.MustCompile(`[?&][^?&=\s"]+=[^&#\s"]+`)
)

// isToken reports whether a parameter of a query is a credential, by its name, its value or both.
func isToken(name, text string) bool {
	name = strings.ToLower(wordBreak.ReplaceAllString(percentDecoded(name), "${1}_$2"))
	value := percentDecoded(text)
	switch {
	case switchValue.MatchString(value) || anyPlaceholder.MatchString(value):
		return false
	case tokenName.MatchString(name):
		return true
	case isAddress(value):
		return false
	case likelyName.MatchString(name):
		return len(value) >= minMasked || len(value) >= minGenerated && looksGenerated(value)
	}
	isOpaque := len(value) >= minUnnamed && tokenValue.MatchString(value) && looksGenerated(value)
	return isOpaque && !slugValue.MatchString(value) && !publicName.MatchString(name)
}

// AddURL takes in the tokens in the query of a normalised URL that the user gave, and returns it
// with their placeholders. It must be called before the set is used.
func (s *Set) AddURL(url string) string {
	_, query, _ := strings.Cut(url, "?")
	var own []Value
	for pair := range strings.SplitSeq(query, "&") {
		name, text, hasName := strings.Cut(pair, "=")
		if !hasName {
			name, text = "", pair
		}
		known := func(value Value) bool { return value.inURL == text && (value.label == "" || value.label == name+"=") }
		if !isToken(name, text) || slices.ContainsFunc(s.tokens, known) {
			continue
		}
		if token := s.newToken(url, name, text); len(s.tokens) < maxSharedTokens {
			s.tokens = append(s.tokens, token)
		} else {
			own = append(own, token)
		}
	}
	if len(s.tokens) == 0 {
		return url
	}
	masked, _ := replace([]byte(urls.RequestURI(url)), slices.Concat(s.tokens, own), '*')
	url = urls.Origin(url) + string(masked)
	if own != nil {
		s.ownTokens[url] = own
	}
	return url
}

func (s *Set) newToken(url, name, text string) Value {
	label := ""
	isDistinct := len(text) >= minMasked || len(text) >= minGenerated && looksGenerated(text)
	if !isDistinct || strings.Contains(urls.Host(url), text) {
		label = name + "="
	}
	token := newValue(label, text)
	token.inURL = text
	token.from = url
	token.placeholder = placeholder(maskedToken, name)
	if s.named == nil {
		s.named = map[string]int{}
		s.ownTokens = map[string][]Value{}
	}
	s.named[token.placeholder]++
	if count := s.named[token.placeholder]; count > 1 {
		token.placeholder = placeholder(maskedToken, name+"_"+strconv.Itoa(count))
	}
	return token
}

// Conceal returns a normalised URL with placeholders for the tokens in its query.
func Conceal(url string) string { return new(Set).AddURL(url) }

// HasToken reports whether what may not be a valid URL has a token in its query, or the placeholder of one.
func HasToken(url string) bool {
	_, query, _ := strings.Cut(url, "?")
	query, _, _ = strings.Cut(query, "#")
	return anyPlaceholder.MatchString(Conceal("https://host/?" + query))
}

// Redact masks the tokens of any URLs in a message.
func Redact(message string) string {
	return parameter.ReplaceAllStringFunc(message, func(pair string) string {
		name, text, _ := strings.Cut(pair, "=")
		if isToken(name[1:], text) {
			return name + "=" + placeholder(maskedToken, name[1:])
		}
		return pair
	})
}
