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
	tokenName = regexp.MustCompile(`token$|secret|passw(?:or)?d|passcode|signature|credential|jwt|(?:api|access|auth)_?key|bypass$|hmac|` +
		`(?:^|_)(?:pwd?|sig|authorization)$`)
	likelyName = regexp.MustCompile(`(?:^|_)(?:auth|key|pass|sess|session|sid|access|preview|token)(?:_|$)`)
	publicName = regexp.MustCompile(`(?:^|_)(?:(?:uu|gu)?id|slug|sku)$|^(?:q|s|query|search)$`)
	wordBreak  = regexp.MustCompile(`([a-z])([A-Z])|[^A-Za-z0-9]+`)

	switchValue = regexp.MustCompile(`(?i)^(?:[01]|true|false|yes|no|on|off)?$`)
	tokenValue  = regexp.MustCompile(`^[\w.~+/=-]+$`)
	parameter   = regexp.MustCompile(`[?&][^?&=\s"]+=[^&#\s"]+`)
)

// certainty is how sure it is that a parameter of a query is a credential.
type certainty int

const (
	notToken      certainty = iota
	possibleToken           // only its name, or only its value, looks like a credential's
	namedToken              // it has a credential's name, or both name and value look like one's
)

func classify(name, text string) certainty {
	name = strings.ToLower(wordBreak.ReplaceAllString(urls.Unescape(name), "${1}_$2"))
	value := urls.Unescape(text)
	switch {
	case switchValue.MatchString(value) || anyPlaceholder.MatchString(value):
		return notToken
	case tokenName.MatchString(name):
		return namedToken
	case isAddress(value):
		return notToken
	case likelyName.MatchString(name) && len(value) >= minGenerated && looksGenerated(value) && !wordPair.MatchString(value):
		return namedToken
	case likelyName.MatchString(name) && len(value) >= minMasked:
		return possibleToken
	}
	hasBothCases := value != strings.ToLower(value) && value != strings.ToUpper(value)
	isLong := len(value) >= minUnnamed || len(value) >= minMasked && hasBothCases && randomRun.MatchString(value)
	if isLong && tokenValue.MatchString(value) && looksGenerated(value) && !wordPair.MatchString(value) && !publicName.MatchString(name) {
		return possibleToken
	}
	return notToken
}

// AddURL adds a normalised start URL's tokens, before the set is used, and returns it with placeholders.
func (s *Set) AddURL(url string) string { return s.add(url, possibleToken) }

// AddListed is [Set.AddURL] for one of a list. What tells its URLs apart, such as a product's code, can look like
// a token, so only a parameter with a credential's name counts.
func (s *Set) AddListed(url string) string { return s.add(url, namedToken) }

func (s *Set) add(url string, least certainty) string {
	_, query, _ := strings.Cut(url, "?")
	var own []Value
	for pair := range strings.SplitSeq(query, "&") {
		name, text, hasName := strings.Cut(pair, "=")
		if !hasName {
			name, text = "", pair
		}
		known := func(value Value) bool { return value.inURL == text && (value.label == "" || value.label == name+"=") }
		if classify(name, text) < least || slices.ContainsFunc(s.tokens, known) {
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
	mayBeWords := classify(name, text) == possibleToken && isPlainWords(text)
	if !isDistinct || mayBeWords || strings.Contains(urls.Host(url), text) {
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
func HasToken(url string) bool { return anyPlaceholder.MatchString(Conceal(queryOf(url))) }

// HasListedToken is [HasToken] for one of a list.
func HasListedToken(url string) bool {
	return anyPlaceholder.MatchString(new(Set).AddListed(queryOf(url)))
}

func queryOf(url string) string {
	_, query, _ := strings.Cut(url, "?")
	query, _, _ = strings.Cut(query, "#")
	return "https://host/?" + query
}

// Redact masks the tokens of any URLs in a message.
func Redact(message string) string {
	return parameter.ReplaceAllStringFunc(message, func(pair string) string {
		name, text, _ := strings.Cut(pair, "=")
		if classify(name[1:], text) != notToken {
			return name + "=" + placeholder(maskedToken, name[1:])
		}
		return pair
	})
}
