package preview

import (
	"cmp"
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// target returns the folder at which the preview's start is published.
func (l Live) target(preview *storage.Crawl) (string, error) {
	switch {
	case l.URL == "" && l.Crawl == nil:
		return "", fmt.Errorf("%w live site: it needs a URL or a crawl", sitewalk.ErrInvalid)
	case l.URL == "" && urls.Path(preview.Home) == urls.Path(l.Crawl.Home): // The starts may differ, and still lead to one page.
		return urls.Origin(l.Crawl.Home) + urls.Path(baseOf(preview)), nil
	case l.URL == "":
		return baseOf(&l.Crawl.Crawl), nil
	}
	typed, err := urls.ParseTyped(l.URL)
	if err != nil {
		return "", fmt.Errorf("%w live URL: %w", sitewalk.ErrInvalid, err)
	}
	origin, folder := urls.Origin(typed.URL), urls.Path(typed.URL)
	if l.Crawl != nil && urls.BareHost(baseOf(&l.Crawl.Crawl)) == urls.BareHost(typed.URL) {
		if home := baseOf(&l.Crawl.Crawl); typed.Guessed || urls.IsHTTPS(home) == urls.IsHTTPS(origin) {
			origin = urls.Origin(home) // The site has said which twin it is.
		}
	}
	if path.Ext(folder) == "" {
		folder = strings.TrimSuffix(folder, "/") + "/"
	}
	return urls.Folder(origin + folder), nil
}

// baseOf returns the folder in which a crawl started, on the origin that its start led to.
func baseOf(crawl *storage.Crawl) string {
	home := cmp.Or(crawl.Home, crawl.StartURL)
	start := urls.Origin(home) + urls.Path(crawl.StartURL)
	if strings.HasPrefix(home, start+"/") {
		return start + "/"
	}
	return urls.Folder(start)
}

// move rewrites the addresses under one folder to lie under another. The rest of its host goes to the other's host, as a
// link from the root would.
type move struct {
	from, to string
	hostname string
	// fromPath and toPath have no last slash.
	fromPath, toPath string
	pattern          *regexp.Regexp
}

// The ways in which a page may spell an address's punctuation: as it is, in a query, in JSON and as an entity.
const (
	colonPattern = `(?::|%(?:25)*3a|&#x3a;|&#58;)`
	slashPattern = `(?:/|\\+/|%(?:25)*2f|\\u002f|&#x2f;|&#47;)`
)

var (
	anyColon = regexp.MustCompile(`(?i)` + colonPattern)
	anySlash = regexp.MustCompile(`(?i)` + slashPattern)
	// A name goes on after hostGoesOn and nameGoesOn, and has begun before nameBegun unless that ends an escape.
	hostGoesOn = regexp.MustCompile(`(?i)^(?:[\w-]|\.\w|` + colonPattern + `\d)`)
	nameGoesOn = regexp.MustCompile(`^(?:[\w~-]|\.\w)`)
	nameBegun  = regexp.MustCompile(`[\w.-]$`)
	escapeEnds = regexp.MustCompile(`(?i)(?:%(?:25)*[0-9a-f]{2}|\\[nrt]|\\u[0-9a-f]{4})$`)
)

// newMove takes two folders. Those that both end with, such as a language's, are no part of the move.
func newMove(from, to string) *move {
	for urls.Path(from) != "/" && urls.Path(to) != "/" && path.Base(from) == path.Base(to) {
		from, to = urls.Folder(from[:len(from)-1]), urls.Folder(to[:len(to)-1])
	}
	m := &move{from: from, to: to, hostname: strings.TrimPrefix(urls.Hostname(from), "www.")}
	m.fromPath = strings.TrimSuffix(urls.Path(from), "/")
	m.toPath = strings.TrimSuffix(urls.Path(to), "/")
	spelled := func(text string) string {
		return strings.NewReplacer(":", colonPattern, "/", slashPattern).Replace(regexp.QuoteMeta(text))
	}
	m.pattern = regexp.MustCompile(`(?i)(?:(https?)(` + colonPattern + `))?(?:(` + slashPattern + `)` + slashPattern + `)?` +
		`((?:www\.)?` + spelled(urls.BareHost(from)) + `)(` + spelled(m.fromPath) + `)?`)
	return m
}

// holds reports whether a URL is under the folder that moves, by either scheme and on either twin.
func (m *move) holds(url string) bool {
	return urls.IsWeb(url) && urls.BareHost(url) == urls.BareHost(m.from) && strings.HasPrefix(urls.Path(url)+"/", m.fromPath+"/")
}

// source returns the URL that moves to another, or "" if none does.
func (m *move) source(url string) string {
	rest, isUnder := strings.CutPrefix(urls.RequestURI(url), m.toPath+"/")
	if !isUnder || m.holds(url) || urls.BareHost(url) != urls.BareHost(m.to) {
		return ""
	}
	return m.from + rest
}

// edit puts text in place of some bytes.
type edit struct {
	storage.Span
	text string
}

// edits returns those that move the addresses in a text, in order.
func (m *move) edits(text string) (edits []edit) {
	if m.from == m.to || !strings.Contains(text, m.hostname) {
		return nil
	}
	rest, isPlain := strings.CutPrefix(text, m.from) // Most are.
	if isPlain && !strings.Contains(rest, m.hostname) && !m.hasArrived(text[len(urls.Origin(m.from)):]) {
		return []edit{{storage.Span{End: len(m.from)}, m.to}}
	}
	// The pattern is slow, so it is tried only around each mention.
	const reach = 48
	for done := 0; ; {
		next := strings.Index(text[done:], m.hostname)
		if next < 0 {
			return edits
		}
		start := max(done, done+next-reach)
		window := text[start:min(len(text), done+next+reach+8*len(m.from))]
		done += next + len(m.hostname)
		at := m.pattern.FindStringSubmatchIndex(window)
		if at == nil || start+at[8] >= done {
			continue
		}
		if e, ok := m.editAt(text, start, at); ok {
			edits = append(edits, e)
			done = max(done, e.End)
		}
	}
}

// editAt returns the edit for a match of the pattern in the text from an offset on, unless that is part of a longer name.
func (m *move) editAt(text string, offset int, at []int) (edit, bool) {
	group := func(i int) string { return text[offset+max(at[2*i], 0) : offset+max(at[2*i+1], 0)] }
	scheme, colon, slash, host, folder := group(1), group(2), group(3), group(4), group(5)
	span := storage.Span{Start: offset + at[0], End: offset + at[1]}
	before := text[max(span.Start-8, 0):span.Start]
	if slash == "" && nameBegun.MatchString(before) && !escapeEnds.MatchString(before) || hostGoesOn.MatchString(text[offset+at[9]:]) {
		return edit{}, false
	}
	if m.hasArrived(text[offset+at[9]:]) {
		return edit{}, false
	}
	newPath := m.toPath
	if m.fromPath != "" && (folder == "" || nameGoesOn.MatchString(text[span.End:])) {
		span.End, newPath = offset+at[9], ""
	}
	newHost := m.hostFor(host)
	if strings.HasSuffix(before, "@") { // It is a mailbox.
		newHost, newPath = urls.BareHost(m.to), ""
	}
	// Only the preview's own scheme changes: a link by the other is as wrong on the live site.
	if scheme != "" && strings.EqualFold(scheme, schemeOf(m.from)) {
		scheme = schemeOf(m.to)
	}
	newHost = strings.ReplaceAll(newHost, ":", cmp.Or(anyColon.FindString(host), colon, ":"))
	newPath = strings.ReplaceAll(newPath, "/", cmp.Or(slash, anySlash.FindString(folder), "/"))
	return edit{span, scheme + colon + slash + slash + newHost + newPath}, true
}

// hasArrived reports whether what follows the host is in the live folder already, where that lies deeper on the same host.
func (m *move) hasArrived(rest string) bool {
	return len(m.toPath) > len(m.fromPath) && urls.BareHost(m.from) == urls.BareHost(m.to) && strings.HasPrefix(rest, m.toPath+"/")
}

func schemeOf(url string) string { return url[:strings.IndexByte(url, ':')] }

// hostFor returns the live host for the preview's, and the twin of the one for that of the other.
func (m *move) hostFor(host string) string {
	live := urls.Host(m.to)
	_, notIP := netip.ParseAddr(urls.Hostname(m.to))
	switch isTwin := strings.HasPrefix(strings.ToLower(host), "www.") != strings.HasPrefix(urls.Host(m.from), "www."); {
	case !isTwin || notIP == nil || strings.EqualFold(host, live):
		return live
	case strings.HasPrefix(live, "www."):
		return urls.BareHost(m.to)
	}
	return "www." + live
}

// rewrite moves the addresses in a value. One that is a path from the root moves too.
func (m *move) rewrite(text string) string {
	if m.fromPath != "" && strings.HasPrefix(text, m.fromPath+"/") {
		text = m.toPath + text[len(m.fromPath):]
	}
	return apply(text, m.edits(text))
}

func apply(text string, edits []edit) string {
	if edits == nil {
		return text
	}
	var out strings.Builder
	done := 0
	for _, e := range edits {
		out.WriteString(text[done:e.Start])
		out.WriteString(e.text)
		done = e.End
	}
	out.WriteString(text[done:])
	return out.String()
}
