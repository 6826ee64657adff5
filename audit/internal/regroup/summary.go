package regroup

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Spread is the whole site, or the templates, on nearly every page of which a cause lies. It is zero for any other cause.
type Spread struct {
	// Pages counts those of the site, and Templates those of each template. Only one is set.
	Pages     int            `json:"pages,omitempty"`
	Templates map[string]int `json:"templates,omitempty"`
	// Indexable is true if the counts leave out some pages that are not.
	Indexable bool `json:"indexable,omitempty"`
}

// Template returns the name of its template, if it has just one.
func (s Spread) Template() string {
	if names := slices.Collect(maps.Keys(s.Templates)); len(names) == 1 {
		return names[0]
	}
	return ""
}

// Setting is what it takes to sum up a cause, or any share of it such as the findings that are not waived. It is stored.
type Setting struct {
	// Title is that of the cause's rule.
	Title string `json:"title"`
	Home  string `json:"home"`
	Spread
}

// Setting returns that of a cause, given its own rule's title and hits.
func (s *Site) Setting(title string, hits []engine.Hit) *Setting {
	return &Setting{title, s.Home, s.spread(s.pagesOf(hits), nearlyAll)}
}

// CommonMessage returns the message that some hits all have, or "".
func CommonMessage(hits []engine.Hit) string {
	if len(hits) == 0 || slices.ContainsFunc(hits, func(h engine.Hit) bool { return h.Note.Message != hits[0].Note.Message }) {
		return ""
	}
	return hits[0].Note.Message
}

// Summary says what is wrong and where, given a cause's hits of its own rule. If a filter chose them, siteWide also has those
// that it left out, since a fault of the footer is one of every page whichever pages are shown.
func (s *Setting) Summary(hits, siteWide []engine.Hit) string {
	message := CommonMessage(hits)
	names, parts := partNames(hits)
	wide := ""
	if s.Pages > 0 || s.Templates != nil {
		wide = s.widePlace(pagesByTemplate(siteWide))
	}
	switch {
	case parts > 1 && message == "" && commonElement(hits) != "":
		return strings.TrimSuffix(s.Title+": "+commonElement(hits)+", "+wide, ", ")
	case parts > 1 && message == "":
		place := inRegion(hits, cmp.Or(wide, s.narrowPlace(hits, parts)))
		return strings.TrimSpace(s.Title+" "+place) + ": " + preposition(hits[0].Note.Message) + some(names, parts)
	case wide == "" || s.Pages > 0 && strings.Contains(message, " pages"): // It has said how far it goes.
		return cmp.Or(message, s.Title)
	case strings.Contains(message, " pages"):
		return message + " (" + strings.TrimPrefix(wide, "on ") + ")"
	case message == "":
		return s.Title + " " + inRegion(hits, wide)
	}
	return message + ", " + inRegion(hits, wide)
}

// pagesByTemplate counts the pages that some hits are on.
func pagesByTemplate(hits []engine.Hit) map[string]int {
	seen, pages := map[string]bool{}, map[string]int{}
	mayRepeat := !engine.OnePerURL(hits)
	for _, h := range hits {
		if !h.Note.OnPage || seen[h.URL] {
			continue
		}
		pages[h.Note.Template]++
		if mayRepeat {
			seen[h.URL] = true
		}
	}
	return pages
}

// widePlace words how much of the spread some pages are, given how many each template has.
func (s Spread) widePlace(found map[string]int) string {
	noun := "page"
	if s.Indexable {
		noun = "indexable page"
	}
	var pages, inside, total int
	for _, count := range found {
		pages += count
	}
	for name, count := range s.Templates {
		inside += found[name]
		total += count
	}
	switch {
	case s.Pages > 0 && pages > 1:
		return share(pages, s.Pages, noun)
	case inside < 2:
		return ""
	}
	names := slices.Sorted(maps.Keys(s.Templates))
	which := "the template " + phrase.Quote(names[0])
	if len(names) > mostNamed {
		which = textutil.Plural(len(names), "template")
	} else if len(names) > 1 {
		for i, name := range names {
			names[i] = phrase.Quote(name)
		}
		which = "the templates " + textutil.List(names)
	}
	return share(inside, total, noun) + " of " + which + andOthers(pages-inside)
}

func share(some, all int, noun string) string {
	if some >= all {
		return "on every " + noun
	}
	return fmt.Sprintf("on %s of %s", textutil.Number(some), textutil.Plural(all, noun))
}

func andOthers(pages int) string {
	if pages == 0 {
		return ""
	}
	return " and " + textutil.Plural(pages, "other page")
}

// narrowPlace words where the hits of several parts are, if that is on a page that has them all or in one folder.
func (s *Setting) narrowPlace(hits []engine.Hit, parts int) string {
	perURL := map[string]int{}
	for _, h := range hits {
		perURL[h.URL]++
	}
	busiest := slices.MaxFunc(hits, func(a, b engine.Hit) int { return perURL[a.URL] - perURL[b.URL] })
	folder := folderOf(busiest.URL)
	switch {
	case busiest.Note.OnPage && perURL[busiest.URL] >= parts:
		page := urls.Readable(phrase.URL(s.Home, busiest.URL))
		if busiest.URL == s.Home {
			page = "the homepage"
		}
		return "on " + page + andOthers(len(perURL)-1)
	case busiest.Note.OnPage || folder == "":
	case !slices.ContainsFunc(hits, func(h engine.Hit) bool { return !strings.HasPrefix(h.URL, folder) }):
		return "under " + urls.Readable(phrase.URL(s.Home, folder))
	}
	return ""
}

// inRegion narrows a place that starts with "on" to the region of the page that all the hits are in.
func inRegion(hits []engine.Hit, place string) string {
	region := hits[0].Note.Region
	name := regionName(region)
	pages, isOn := strings.CutPrefix(place, "on ")
	if name == "" || !isOn || slices.ContainsFunc(hits, func(h engine.Hit) bool { return h.Note.Region != region }) {
		return place
	}
	return "in the " + name + " of " + pages
}

// regionName returns a client's word for a region of the layout, and "" for a page's own content.
func regionName(region storage.Region) string {
	switch region {
	case storage.RegionNav:
		return "menu"
	case storage.RegionAside:
		return "sidebar"
	case storage.RegionHeader, storage.RegionFooter:
		return string(region)
	default:
		return ""
	}
}

// thing matches what a message is about: a quotation, a URL, a path or a fragment.
var thing = regexp.MustCompile(`(?:^| )(“[^”]*”|(?:https?://|[/#])(?:\S*[^\s,;:])?)`)

// namesThing reports whether a finding is about one thing among others of its kind, such as a link's target or an image.
func namesThing(note *engine.Note) bool { return note.Target != "" || thing.MatchString(note.Message) }

const mostNamed = 3

// partNames counts the parts that some hits belong to, and names the first few.
func partNames(hits []engine.Hit) (names []string, parts int) {
	seen := map[string]bool{}
	for i, h := range hits {
		if i > 0 && h.Note.Part == hits[i-1].Note.Part || seen[h.Note.Part] {
			continue
		}
		seen[h.Note.Part] = true
		if len(names) == mostNamed {
			continue
		}
		name := phrase.Quote(h.Note.Message)
		if match := thing.FindStringSubmatch(h.Note.Message); match != nil {
			name = match[1]
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, len(seen)
}

// preposition returns "to " if that comes before the thing in a message, so that links' targets are not taken for their pages.
func preposition(message string) string {
	if at := thing.FindStringIndex(message); at != nil && strings.HasSuffix(message[:at[0]], " to") {
		return "to "
	}
	return ""
}

// some lists the first of several names, as far as they fit on a line.
func some(names []string, total int) string {
	const line = 100
	for len(names) > 1 && len(strings.Join(names, ", ")) > line {
		names = names[:len(names)-1]
	}
	if total > len(names) {
		names = append(names, textutil.Number(total-len(names))+" more")
	}
	return textutil.List(names)
}
