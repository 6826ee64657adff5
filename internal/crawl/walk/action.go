package walk

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// certainty is how surely a URL is an action and no page.
type certainty int

const (
	unlikely certainty = iota
	possible           // pages have such URLs too, but links to those are not nofollow
	likely             // only a sitemap or the user can say that it is a page
	certain
)

// sign is a part of a URL that marks an action.
type sign struct {
	certainty certainty
	part      string
}

func (s *sign) note(c certainty, part string) {
	if c > s.certainty {
		*s = sign{c, part}
	}
}

// CheckAction returns why a request for a URL would plainly change something on its site, or nil.
func CheckAction(url string) *fetch.Failure { return checkAction(url, certain) }

// CheckLink is CheckAction for a URL that only a page has named, and also refuses one that is probably an action.
// A sitemap, or a link that is not nofollow, may yet show that to be a page.
func CheckLink(url string, nofollow bool) *fetch.Failure {
	if nofollow {
		return checkAction(url, possible)
	}
	return checkAction(url, likely)
}

func checkAction(url string, enough certainty) *fetch.Failure {
	path, query, _ := strings.Cut(urls.RequestURI(url), "?")
	found := pathSign(path, query)
	if subdomain, _, _ := strings.Cut(urls.BareHost(url), "."); manuals[subdomain] {
		found.certainty = min(found.certainty, likely)
	}
	for pair := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
		name, value, _ := strings.Cut(pair, "=")
		if isForgeryToken(name, value) {
			return fetch.Failf(storage.ReasonAction, "it has a token against forgery (%s), so requesting it might change the site", name)
		}
		if value != "false" {
			found.note(nameCertainty(parsePhrase(name)), name)
		}
		found.note(valueCertainty(name, urls.Unescape(value)), pair)
	}
	if asksForHelp.MatchString(path + "?" + query) {
		found.certainty = min(found.certainty, possible)
	}
	if found.certainty < enough {
		return nil
	}
	return fetch.Failf(storage.ReasonAction, "it names an action (%s), so requesting it might change the site", found.part)
}

// asksForHelp matches the help page of a command, as in /help?cmd=delete, which has nothing to act on.
var asksForHelp = regexp.MustCompile(`/(?:help|man)(?:\.\w+)?\?(?:cmd|command|func|function|method)=[^&;]*$`)

// isForgeryToken reports whether a parameter is one with which a site protects what changes it.
func isForgeryToken(name, value string) bool {
	if value == "1" && len(name) == 32 && isID(name) { // The token is the name.
		return true
	}
	p := parsePhrase(name)
	return value != "" && (forgeryTokens[p.joined] || p.has(forgeryTokens))
}

// nameCertainty judges the name of a parameter, as in ?add-to-cart=7 and ?delete_comment=7.
func nameCertainty(name phrase) certainty {
	switch {
	case name.isDeed(), name.isOrder(firmVerbs):
		return certain
	case name.isOrder(reactions) && len(name.words) == 1, name.joined == "add":
		return likely
	case name.isOrder(reactions), name.isOrder(looseVerbs):
		return possible
	}
	return unlikely
}

// valueCertainty judges the value of a parameter. Only some parameters say what to do: others hold a search or a title.
func valueCertainty(name, value string) certainty {
	name = strings.ToLower(name)
	isCommand := commandNames[name] || strings.HasSuffix(name, "action") && !strings.HasSuffix(name, "raction") && name != "transaction"
	if !isCommand && !modeNames[name] && !routeNames[name] {
		return unlikely
	}
	p := parsePhrase(value)
	switch {
	case strings.Contains(value, "/"):
		return pathSign(value, "").certainty
	case isCommand && (p.hasDeed() || p.hasOrder(firmVerbs) || p.hasOrder(reactions) || p.hasOrder(looseVerbs)):
		return certain
	case modeNames[name] && (p.hasDeed() || p.hasOrder(firmVerbs) || p.hasOrder(reactions)):
		return likely
	case modeNames[name] && p.hasOrder(looseVerbs):
		return possible
	case name != "q" && p.isDeed() && value == strings.ToLower(value): // With a capital it is a title.
		return likely
	}
	return unlikely
}
