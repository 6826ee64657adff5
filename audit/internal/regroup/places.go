package regroup

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Site is an audited site, with its pages counted.
type Site struct {
	*engine.Site
	// all counts its pages other than utility pages, and judged those of them that content rules look at.
	all, judged tally
}

// tally counts pages, in all and by template.
type tally struct {
	pages     int
	templates map[string]int
}

func (t *tally) add(page *engine.Record) {
	if t.templates == nil {
		t.templates = map[string]int{}
	}
	t.pages++
	if page.Graph.Template != "" {
		t.templates[page.Graph.Template]++
	}
}

// NewSite counts the pages of a site whose rules have run.
func NewSite(site *engine.Site) *Site {
	s := &Site{Site: site}
	for _, record := range site.Records {
		if record.OK() && !record.Utility() {
			s.all.add(record)
		}
		if record.Judged() {
			s.judged.add(record)
		}
	}
	return s
}

// pagesOf returns the indexes of the records of the pages that some hits are on, sorted.
func (s *Site) pagesOf(hits []engine.Hit) (pages []int) {
	for _, h := range hits {
		if record := s.RecordOf(h); record.OK() && !record.Utility() {
			pages = append(pages, record.Index)
		}
	}
	slices.Sort(pages)
	return slices.Compact(pages)
}

// A fault is on nearly every page of a set of at least leastPages if it is on nearlyAll percent of them. Once its cause is
// named after the set, stillMost percent are enough.
const leastPages, nearlyAll, stillMost = 5, 90, 50

// spread returns the site or the templates that some pages are at least a percentage of.
func (s *Site) spread(pages []int, percent int) Spread {
	if s.IsList() { // The pages of a list say nothing of the rest.
		return Spread{}
	}
	var found tally
	total := s.judged
	for _, index := range pages {
		found.add(s.Records[index])
		if !s.Records[index].Judged() {
			total = s.all
		}
	}
	covers := func(some, all int) bool { return all >= leastPages && 100*some >= percent*all }
	if covers(found.pages, total.pages) {
		return Spread{Pages: total.pages, Indexable: total.pages < s.all.pages}
	}
	spread := Spread{Templates: map[string]int{}}
	inside := 0
	for name, count := range found.templates {
		if covers(count, total.templates[name]) {
			spread.Templates[name] = total.templates[name]
			spread.Indexable = spread.Indexable || total.templates[name] < s.all.templates[name]
			inside += count
		}
	}
	if inside == 0 || 2*inside < found.pages { // The templates are not what it is about.
		return Spread{}
	}
	return spread
}

const sitePlace, poolPlace = "site", "scattered"

// place returns the key of the site or the templates, or "".
func (s Spread) place() string {
	switch {
	case s.Pages > 0:
		return sitePlace
	case s.Templates != nil:
		return "templates " + strings.Join(slices.Sorted(maps.Keys(s.Templates)), "\x00")
	}
	return ""
}

func (s *Site) pagePlace(index int) string  { return "page " + s.Records[index].URL }
func (s *Site) blockPlace(index int) string { return "pages from " + s.Records[index].URL }

// placeWide joins the parts that are on nearly every page of the site, or of the same templates.
func (l list) placeWide() {
	places := map[*Part]string{}
	for _, part := range l.parts {
		place := l.spread(part.pages, nearlyAll).place()
		if part.Was != "" && part.Was != part.ID {
			for _, former := range []string{place, l.spread(part.pages, stillMost).place()} {
				if former != "" && l.id(former) == part.Was {
					place, part.place = former, former
				}
			}
		}
		places[part] = place
		part.wide = place != ""
	}
	l.join(2, func(part *Part) string { return places[part] })
}

// placeAsBefore leaves a part at the page, element or folder that it was joined at, if it is still there.
func (l list) placeAsBefore() {
	ids := map[int][2]string{} // of the causes at each page, and at the pages from it
	for _, part := range l.parts {
		if part.wide || part.Was == "" || part.Was == part.ID || part.Was == l.id(poolPlace) {
			continue
		}
		for _, place := range []string{folderPlace(part), elementPlace(part)} {
			if l.id(place) == part.Was {
				part.place = place
			}
		}
		for _, page := range part.pages {
			if _, known := ids[page]; !known {
				ids[page] = [2]string{l.id(l.pagePlace(page)), l.id(l.blockPlace(page))}
			}
			switch part.Was {
			case ids[page][0]:
				part.place = l.pagePlace(page)
			case ids[page][1]:
				part.place = l.blockPlace(page)
			}
		}
	}
}

// busiestPage proposes for a part the page that has most parts, if that has more parts than the part has pages. It is then
// less work to edit the pages than to mend what they name.
func (l list) busiestPage() func(*Part) string {
	load := map[int]int{}
	for _, part := range l.parts {
		if part.wide {
			continue
		}
		for _, page := range part.pages {
			load[page]++
		}
	}
	return func(part *Part) string {
		if part.wide || part.pages == nil {
			return ""
		}
		busiest := slices.MaxFunc(part.pages, func(a, b int) int { return load[a] - load[b] })
		if load[busiest] <= len(part.pages) {
			return ""
		}
		return l.pagePlace(busiest)
	}
}

// samePages proposes one place for the parts that are on just the same pages, as those of a section's sidebar are.
func (l list) samePages() func(*Part) string {
	hashes, shared := map[*Part]uint64{}, map[uint64]int{}
	for _, part := range l.parts {
		if part.wide || len(part.pages) < 2 {
			continue
		}
		var packed []byte
		for _, page := range part.pages {
			packed = binary.AppendUvarint(packed, uint64(page))
		}
		hashes[part] = xxhash.Sum64(packed)
		shared[hashes[part]]++
	}
	return func(part *Part) string {
		if hash, known := hashes[part]; !known || shared[hash] < 2 {
			return ""
		}
		return l.blockPlace(part.pages[0])
	}
}

// elementPlace proposes an element of the layout, such as an "Edit this page" link, which has another target on each page.
func elementPlace(part *Part) string {
	if element := commonElement(part.Hits); element != "" && !part.wide {
		return "element " + element
	}
	return ""
}

// commonElement returns the evidence that some hits all have, if they are outside their pages' own content.
func commonElement(hits []engine.Hit) string {
	first := hits[0].Note
	element := phrase.FirstUse(first.Evidence)
	differs := func(h engine.Hit) bool {
		return h.Note.Evidence != first.Evidence && phrase.FirstUse(h.Note.Evidence) != element
	}
	if regionName(first.Region) == "" || slices.ContainsFunc(hits, differs) {
		return ""
	}
	return element
}

// folderPlace proposes its folder for a part that is at no page, such as a redirect. One rule of the server makes them all.
func folderPlace(part *Part) string {
	if folder := folderOf(part.Hits[0].URL); part.pages == nil && folder != "" {
		return "folder " + folder
	}
	return ""
}

// folderOf returns the top folder of a URL, or else the script that takes its query, or else "".
func folderOf(url string) string {
	if !urls.IsWeb(url) {
		return ""
	}
	request := urls.RequestURI(url)
	if end := strings.IndexAny(request[1:], "/?"); end >= 0 {
		return urls.Origin(url) + request[:end+2]
	}
	return ""
}
