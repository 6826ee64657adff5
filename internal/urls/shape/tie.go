package shape

import (
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Tie is how a link ties a URL to the site. The greater it is, the likelier the URL is content.
type Tie int

// The ties.
const (
	// Action is for a URL that might change the site. [Source.Group] never gives it.
	Action Tie = iota + 1
	// Indirect is a link on a page that may itself be a utility page.
	Indirect
	// Tool is a nofollow link to what would otherwise be a Satellite or a Variant.
	Tool
	// Nofollow is any other nofollow link.
	Nofollow
	// Satellite is a link to something about the linking page, such as its history, its feed or a login that returns to it.
	Satellite
	// Variant is a link that adds parameters to its own page, goes on through its list, or has a verb or several parameters.
	Variant
	// Address is a link whose one parameter names a page, as "?id=7" does.
	Address
	// Unproven is a link to a plain URL that would otherwise be Indirect.
	Unproven
	// Direct is a plain link from the site's content to a clean URL.
	Direct
)

// IsAbout reports whether the link is to something about its own page.
func (t Tie) IsAbout() bool { return t == Satellite || t == Tool }

var tieNames = []string{Action: "action", "indirect", "tool", "nofollow", "satellite", "variant", "address"}

// Group is the URLs of one pattern that are tied to the site in one way. Those that are Unproven or Direct have no pattern.
type Group struct {
	Tie     Tie
	Pattern string
}

// Name returns the name by which a group is stored, or "" if it has no pattern.
func (g Group) Name() string {
	if g.Pattern == "" {
		return ""
	}
	return tieNames[g.Tie] + " " + g.Pattern
}

// GroupNamed is the reverse of [Group.Name]. What it cannot read is Direct.
func GroupNamed(name string) Group {
	tie, pattern, _ := strings.Cut(name, " ")
	if i := slices.Index(tieNames, tie); i > 0 {
		return Group{Tie(i), pattern}
	}
	return Group{Tie: Direct}
}

// Source is a page whose links are being read.
type Source struct {
	url URL
	// names are those by which other URLs may refer to it.
	names []string
	// paths are its own, its canonical's and that of its list's first page, less a final slash.
	paths []string
	// Doubtful is true if it may be a utility page.
	Doubtful bool
}

// NewSource prepares to read the links of an ok page. With noindexSite, the homepage is noindex.
func NewSource(page *storage.Page, noindexSite bool) *Source {
	s := &Source{url: Parse(page.URL)}
	s.Doubtful = !s.url.IsPlain() && !IsContent(page, noindexSite)
	s.names = []string{s.url.name()}
	firstPage, _ := urls.Paged(page.URL)
	s.paths = []string{barePath(page.URL), barePath(firstPage)}
	if page.NotIndexable == storage.ReasonCanonicalized {
		s.names = append(s.names, Parse(page.Canonical).name())
	}
	if IsCanonicalized(page) {
		s.paths = append(s.paths, barePath(page.Canonical))
	}
	return s
}

func barePath(url string) string { return strings.TrimSuffix(urls.Path(url), "/") }

// IsContent reports whether a page is certainly one of the site's own. Where the homepage is noindex, that says nothing about the rest.
func IsContent(page *storage.Page, noindexSite bool) bool {
	if page.ReadAs != "" { // The caller has asked for such files.
		return true
	}
	if page.Indexable || page.Outcome != storage.OutcomeOK || !noindexSite || IsCanonicalized(page) {
		return page.Indexable
	}
	u := Parse(page.URL)
	return len(u.Params) <= 2 && !u.HasVerb() && !slices.ContainsFunc(u.Params, Param.holdsURL)
}

// IsNoindex reports whether there is a page, and it is noindex.
func IsNoindex(page *storage.Page) bool {
	return page != nil && page.NotIndexable == storage.ReasonNoindex
}

// IsCanonicalized reports whether a page's canonical is another URL, whether or not it is also noindex.
func IsCanonicalized(page *storage.Page) bool {
	return page.Canonical != "" && page.Canonical != page.URL
}

// name returns the part of a URL that tells its page from its neighbours.
func (u URL) name() string {
	if i := slices.IndexFunc(u.Params, func(p Param) bool { return !p.IsVerb() }); i >= 0 && u.isScript() {
		return PlainName(u.Params[i].Value)
	}
	_, segment := u.Last()
	return PlainName(segment)
}

// PlainName undoes the ways in which one name is spelled in a path and in a query.
func PlainName(name string) string {
	return strings.ReplaceAll(urls.UnescapeQuery(strings.TrimSuffix(name, ".html")), "_", " ")
}

// isNamedBy reports whether a segment or a value is the page's name, perhaps in a namespace or a folder.
func (s *Source) isNamedBy(part string) bool {
	part = PlainName(part)
	return slices.ContainsFunc(s.names, func(name string) bool {
		prefix, found := strings.CutSuffix(part, name)
		return found && name != "" && (prefix == "" || strings.HasSuffix(prefix, ":") || strings.HasSuffix(prefix, "/"))
	})
}

// Group returns the group in which a link on the page puts its target, a normalised web URL.
func (s *Source) Group(target string, nofollow bool) Group {
	u := Parse(target)
	group := s.followed(u)
	switch {
	case s.Doubtful && u.IsPlain() && group.Tie == Direct && !nofollow:
		return Group{Tie: Unproven}
	case s.Doubtful && !nofollow && s.IsContinuedBy(u):
		return Group{Variant, u.Pattern()}
	case s.Doubtful:
		return Group{Indirect, u.Pattern()}
	case !nofollow:
		return group
	case group.Tie == Satellite || group.Tie == Variant:
		return Group{Tool, group.Pattern}
	default:
		return Group{Nofollow, u.Pattern()}
	}
}

// followed is Group for a plain link on a page of the site's content.
func (s *Source) followed(u URL) Group {
	if u.isClean() {
		if pattern := s.satellitePath(u); pattern != "" && len(u.Params) == 0 {
			return Group{Satellite, u.Origin + pattern}
		}
		if u.IsReplyForm() {
			return Group{Satellite, u.Pattern()}
		}
		return Group{Tie: Direct}
	}
	ownPath := slices.Contains(s.paths, strings.TrimSuffix(u.Path, "/")) && !u.isScript()
	pattern := u.Pattern()
	if ownPath {
		pattern = u.Origin + "*" + u.queryPattern()
	} else if satellite := s.satellitePath(u); satellite != "" {
		return Group{Satellite, u.Origin + satellite + u.queryPattern()}
	}
	switch {
	case s.isSubjectOf(u):
		return Group{Satellite, pattern}
	case len(u.Params) > 1 || u.HasVerb() || ownPath && s.url.isClean():
		return Group{Variant, pattern}
	default:
		return Group{Address, u.Pattern()}
	}
}

// IsContinuedBy reports whether a URL is another page of the page's list.
func (s *Source) IsContinuedBy(u URL) bool {
	others := func(u URL) []Param { return slices.DeleteFunc(slices.Clone(u.Params), Param.turnsPage) }
	return u.Path == s.url.Path && slices.ContainsFunc(u.Params, Param.turnsPage) && slices.Equal(others(u), others(s.url))
}

// isSubjectOf reports whether a URL's query is about the page. One that goes on through the page's list is not.
func (s *Source) isSubjectOf(u URL) bool {
	if u.Path == s.url.Path && !u.HasVerb() && slices.ContainsFunc(u.Params, Param.turnsPage) {
		return false
	}
	return slices.ContainsFunc(u.Params, func(p Param) bool {
		// Another script may well use the same number for something else, as /forum.php?f=7 and /topic.php?t=7 do, and so
		// may an option of the page, as /product/7?size=7 does.
		byChance := isNumber(p.Value) && (len(s.url.Params) > 0 || u.Path == s.url.Path) && !slices.Contains(s.url.Params, p)
		return p.holdsURL() || s.isNamedBy(p.Value) && !byChance
	})
}

// satellitePath returns the pattern of a path that is the page's with a word added, or has the page's name in a deeper folder.
func (s *Source) satellitePath(u URL) string {
	depth := func(u URL) int { return strings.Count(strings.Trim(u.Path, "/"), "/") }
	// The name in a script's query may simply be that of the same page under a clean URL.
	if depth(u) <= depth(s.url) || len(s.url.Params) > 0 && s.url.isScript() && u.Namespace() == "" {
		return ""
	}
	folder, last := u.Last()
	if folder == strings.TrimSuffix(s.url.Path, "/")+"/" && IsWord(last) && path.Ext(last) != ".html" {
		return "*/" + last
	}
	if s.isNamedBy(last) && !strings.HasPrefix(last, "index.") {
		return withoutNumbers(folder) + Namespace(last) + "*"
	}
	return ""
}
