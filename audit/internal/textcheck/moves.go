package textcheck

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Move is a URL, and the one that it redirects to.
type Move struct{ From, To string }

// address is a URL less what makes no difference to a visitor: its scheme, www, case, index file, last slash and query.
type address struct {
	host     string
	segments []string
	query    string
}

var (
	indexFile = regexp.MustCompile(`^(?:index|default)\.(?:s?html?|php|aspx?|jsp|cfm)$`)
	locale    = regexp.MustCompile(`^(?:[a-z]{2}(?:[-_](?:[a-z]{2}|hans|hant|\d{3}))?|intl|global|international)$`)
	homeName  = regexp.MustCompile(`^(?:home|homepage|index|main|start|welcome)(?:\.\w+)?$`)
	// alias matches a segment that stands for whatever is newest.
	alias = regexp.MustCompile(`(?:^|[-_.@])(?:latest|stable|current|lts|nightly|newest)(?:$|[-_.])`)
	// wall matches a segment or a subdomain that asks a visitor to sign in or agree, and private one that leads there.
	wall = regexp.MustCompile(
		`^(?:log-?[io]n|sign[-_]?(?:in|on|up)|auth(?:orize|enticate|wall)?|oauth2?|sso|accounts?|consent|captcha|checkpoint)(?:\.\w+)?$`)
	private = regexp.MustCompile(`^(?:log-?out|dashboard|admin|settings|profile|my|my-?account|cart|checkout|members?)$`)
	// forwarding matches a first segment, and forwarder a subdomain, that is there to send visitors on.
	forwarding = regexp.MustCompile(
		`^(?:go|goto|out|r|l|redir\w*|fwlink|click|track|aff|affiliates?|ref|refer|referrals?|invite|share(?:r|article)?|intent|doi)(?:\.\w+)?$`)
	forwarder = regexp.MustCompile(`^(?:go|links?|click|track\w*|redirect|aff\w*|partners?|doi|dx|purl|hdl|resolver)$`)
	// tracking matches a parameter of an affiliate or share link, signing one of a URL that expires, and back the way back from a wall.
	tracking = regexp.MustCompile(`(?:^|&)(?:aff\w*|a_aid|ref|referr?al\w*|partner\w*|tag|via|clickid|\w+=https?(?::|%3a)[^&]*)(?:=|&|$)`)
	signing  = regexp.MustCompile(`(?:^|&)(?:x-amz-[\w-]+|x-goog-[\w-]+|sig|signature|expires|token|jwt|hmac|policy)=`)
	back     = regexp.MustCompile(`(?:^|&)(?:next|continue|return\w*|redirect\w*|dest\w*)=`)
	// generalEnding matches the countries' endings that sites anywhere use.
	generalEnding = regexp.MustCompile(`^(?:ai|cc|co|fm|gg|io|ly|me|sh|so|to|tv)$`)
	// code matches a shortener's path.
	code = regexp.MustCompile(`^/[\w-]*(?:\d[\w-]*[A-Za-z]|[A-Za-z][\w-]*\d|[a-z][\w-]*[A-Z])[\w-]*$`)
)

// resolvers are the shorteners, permanent identifiers and affiliate networks that the shape of a URL does not give away.
var resolvers = strings.Fields(`
	a.co aka.ms amzn.eu amzn.to anrdoezrs.net apple.co awin1.com bit.ly buff.ly cutt.ly discord.gg doi.org dpbolvw.net eepurl.com
	fb.me fb.watch flic.kr forms.gle g.co g.page geni.us git.io goo.gl handle.net identifiers.org is.gd jdoqocy.com kqzyfj.com
	linksynergy.com lnkd.in m.me n2t.net nbn-resolving.de nbn-resolving.org ow.ly paypal.me pin.it purl.org rb.gy rebrand.ly redd.it
	shareasale.com spoti.fi t.co t.ly t.me tiny.cc tinyurl.com tkqlhce.com w.wiki w3id.org wa.me wp.me youtu.be`)

func addressOf(url string) address {
	url = strings.ToLower(url)
	url, _, _ = strings.Cut(url, "#")
	_, query, _ := strings.Cut(url, "?")
	segments := strings.FieldsFunc(urls.Path(url), func(r rune) bool { return r == '/' })
	if last := len(segments) - 1; last >= 0 && indexFile.MatchString(segments[last]) {
		segments = segments[:last]
	}
	return address{strings.TrimPrefix(urls.Hostname(url), "www."), segments, query}
}

// domain returns the name that the host's owner registered.
func (a address) domain() string {
	domain, err := publicsuffix.EffectiveTLDPlusOne(a.host)
	if err != nil || strings.Trim(a.host, "0123456789.") == "" {
		return a.host
	}
	return domain
}

func (a address) subdomains() []string {
	return strings.FieldsFunc(strings.TrimSuffix(a.host, a.domain()), func(r rune) bool { return r == '.' })
}

// place is the address without its country and language, in the host or the path.
func (a address) place() []string {
	name := a.host
	if strings.Trim(a.host, "0123456789.") != "" {
		name, _, _ = strings.Cut(a.domain(), ".")
	}
	host := append(slices.DeleteFunc(a.subdomains(), locale.MatchString), name)
	return append([]string{strings.Join(host, ".")}, slices.DeleteFunc(slices.Clone(a.segments), locale.MatchString)...)
}

func (a address) isHome() bool {
	path := a.place()[1:]
	return len(path) == 0 || len(path) == 1 && homeName.MatchString(path[0])
}

func (a address) has(pattern *regexp.Regexp) bool {
	return slices.ContainsFunc(a.segments, pattern.MatchString) || slices.ContainsFunc(a.subdomains(), pattern.MatchString)
}

// IsMeant reports whether a URL is there to redirect, or leads to what is only for this visitor or for now.
func (m Move) IsMeant() bool {
	from, to := addressOf(m.From), addressOf(m.To)
	isWall := to.has(wall) || back.MatchString(to.query) || to.isHome() && (from.has(wall) || from.has(private))
	isSigned := signing.MatchString(to.query) || strings.Contains(m.To, "***") // A secret's placeholder has these.
	isAlias := slices.ContainsFunc(from.segments, alias.MatchString) && !slices.ContainsFunc(to.segments, alias.MatchString) && !to.isHome()
	return isWall || isSigned || isAlias || m.isForwarder(from, to)
}

func (m Move) isForwarder(from, to address) bool {
	switch {
	case slices.Contains(resolvers, from.domain()) || slices.Contains(resolvers, from.host) || tracking.MatchString(from.query):
		return true
	case slices.ContainsFunc(from.subdomains(), forwarder.MatchString):
		return true
	case len(from.segments) > 0 && forwarding.MatchString(from.segments[0]):
		return true
	}
	path := urls.Path(m.From)
	return from.domain() != to.domain() && code.MatchString(path) && len(path) <= 12 && !strings.Contains(m.To, path)
}

// IsSlight reports whether the two are one address to a visitor: they differ in scheme, www, case, a last slash, an index
// file, the query, a country or a language, or the second only adds to the first, as a title does to a post's number.
func (m Move) IsSlight() bool {
	if !m.IsUpgrade() && portOf(m.From) != portOf(m.To) {
		return false
	}
	from, to := addressOf(m.From).place(), addressOf(m.To).place()
	return len(to) >= len(from) && slices.Equal(from, to[:len(from)]) && (len(to) > len(from) || !m.changesEnding())
}

// IsUpgrade reports whether it leads from HTTP to HTTPS.
func (m Move) IsUpgrade() bool { return !urls.IsHTTPS(m.From) && urls.IsHTTPS(m.To) }

// portOf returns a URL's port, or "" if that is its scheme's own.
func portOf(url string) string {
	host := urls.Host(url)
	_, port, _ := strings.Cut(host[strings.LastIndex(host, "]")+1:], ":")
	return port
}

// changesEnding reports whether a site has left its country's domain for a general one, or a general one for another.
// Visitors are sent the other way by where they are.
func (m Move) changesEnding() bool {
	from, to := addressOf(m.From).domain(), addressOf(m.To).domain()
	_, ending, _ := strings.Cut(to, ".")
	return from != to && (generalEnding.MatchString(ending) || !locale.MatchString(to[strings.LastIndex(to, ".")+1:]))
}

// EndsAtHomepage reports whether a deep link leads to a homepage that does not stand for what it named.
func (m Move) EndsAtHomepage() bool {
	from, to := addressOf(m.From), addressOf(m.To)
	if from.isHome() || !to.isHome() || to.query != "" && from.host == to.host || m.IsMeant() {
		return false
	}
	if from.host == to.host {
		return true
	}
	// A section or a project may have been given a host of its own, and one word on another domain is often a vanity link.
	path := from.place()[1:]
	hasOwnHost := strings.Contains(strings.ReplaceAll(to.host, "-", ""), strings.ReplaceAll(path[len(path)-1], "-", ""))
	return !hasOwnHost && len(path) > 1
}

// Rewrite returns the move less the end that its URLs share, which is what one redirect rule does to many URLs.
func (m Move) Rewrite() Move {
	from, to := strings.Split(m.From, "/"), strings.Split(m.To, "/")
	const originParts = 3
	shared := 0
	for min(len(from), len(to))-shared > originParts && from[len(from)-1-shared] == to[len(to)-1-shared] {
		shared++
	}
	if shared == 0 {
		return m
	}
	return Move{strings.Join(from[:len(from)-shared], "/") + "/", strings.Join(to[:len(to)-shared], "/") + "/"}
}
