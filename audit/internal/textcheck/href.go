package textcheck

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
)

var (
	// typo matches the start of a URL whose scheme is a slip for http, https or mailto, or is a host before a port.
	typo = regexp.MustCompile(`^(?:(?:h{1,2}t{1,3}p{1,2}s{0,2}|ttps?|htts?|https?[a-z]|[a-z]https?|htpt?s?|htsp|httsp|thtps?|` +
		`mail|mailt|maito|malto|mialto|mailot|e-?mail|emailto|mail-to):|[a-z0-9-]+(?:\.[a-z0-9-]+)+:\d+(?:/|$))`)
	emailAddress = regexp.MustCompile(`^(?:[^<>,]*<)?[^\s@<>:]+@[^\s@<>:/.]+(?:\.[^\s@<>:/.]+)+>?$`)
	// phoneNumber allows the usual separators, a vanity number's letters and an extension.
	phoneNumber = regexp.MustCompile(`^(?://)?[ (]*[+*#]?[\d ().\x{a0}\x{2010}-\x{2015}/*#-]*\d` +
		`[\dA-Za-z ().\x{a0}\x{2010}-\x{2015}/*#-]*(?:(?:[,;pwx]|ext).*)?$`)
	// threeDigits are the least of a number: an emergency one.
	threeDigits = regexp.MustCompile(`(?:\d\D*){3}`)
)

// HasTypo reports whether a URL's scheme looks like a typing error.
func HasTypo(url string) bool { return !strings.HasPrefix(url, "shttp:") && typo.MatchString(url) }

// IsDialable reports whether what follows "tel:" is a phone number.
func IsDialable(tel string) bool {
	number := strings.TrimSpace(urls.Unescape(tel))
	return threeDigits.MatchString(number) && phoneNumber.MatchString(number)
}

// IsMailable reports whether what follows "mailto:" has only valid addresses.
func IsMailable(mailto string) bool {
	addresses, query, _ := strings.Cut(mailto, "?")
	addresses = strings.TrimSpace(urls.Unescape(addresses))
	if addresses == "" {
		return query != "" // A link for sharing leaves the address to the visitor.
	}
	for address := range strings.FieldsFuncSeq(addresses, func(r rune) bool { return r == ',' || r == ';' }) {
		if !emailAddress.MatchString(strings.TrimSpace(address)) {
			return false
		}
	}
	return true
}

// NamedPart returns what of a fragment names an element, or "" if it is for the browser or a script.
func NamedPart(fragment string) string {
	fragment, _, _ = strings.Cut(fragment, ":~:")
	plain := fragment
	if strings.Contains(plain, "%") {
		plain = urls.Unescape(plain)
	}
	isRoute := strings.HasPrefix(fragment, "!") || strings.HasPrefix(fragment, "/") ||
		strings.Contains(plain, "=") || strings.Contains(plain, "?")
	if isRoute || fragment == "0" || strings.EqualFold(fragment, "top") {
		return ""
	}
	return fragment
}

// WithoutTokens returns a URL without the parameters that hold a new token on every visit.
func WithoutTokens(url string) string {
	path, query, _ := strings.Cut(url, "?")
	pairs := strings.Split(query, "&")
	kept := slices.DeleteFunc(pairs, func(pair string) bool {
		name, _, _ := strings.Cut(strings.ToLower(pair), "=")
		return strings.Contains(name, "nonce") || strings.Contains(name, "csrf") || name == "_token"
	})
	if len(kept) == len(pairs) {
		return url
	}
	return strings.TrimSuffix(path+"?"+strings.Join(kept, "&"), "?")
}

// IsSearch reports whether a page is the results of a site's search, by its URL and the words of its title and heading.
func IsSearch(url, headings string) bool {
	path := strings.ToLower(urls.Path(url))
	return slices.ContainsFunc(shape.Parse(url).Params, func(param shape.Param) bool {
		terms := strings.ToLower(urls.UnescapeQuery(param.Value))
		switch strings.ToLower(param.Name) {
		case "search", "query", "keyword", "keywords", "search_query", "searchterm":
			return terms != ""
		case "q", "s": // These also hold a page's path, a session or a sort key. Results repeat what was asked for.
			isEchoed := path == "/" && param.Name == "s" && strings.Contains(strings.ToLower(headings), terms)
			return terms != "" && (strings.Contains(path, "search") || isEchoed)
		}
		return false
	})
}

// VariantKey is equal for URLs that differ only in scheme, "www.", case, slashes, an index file's name or the query.
func VariantKey(url string) string {
	file := path.Clean(strings.ToLower(urls.Path(url)))
	if name := strings.TrimSuffix(path.Base(file), path.Ext(file)); (name == "index" || name == "default") && path.Ext(file) != "" {
		file = path.Dir(file)
	}
	return urls.BareHost(url) + file
}
