package rules

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// duplicates is which of a site's judged pages repeat each other. Each repeat is reported by the
// narrowest rule that fits: URL variants, exact copies, near-duplicates, and then shared titles.
type duplicates struct {
	copies []copySet
	// original maps each page that has copies to the best linked of them.
	original map[*Record]*Record
	// near has the groups of near-duplicates that are neither copies nor translations, by their numbers.
	near       map[int][]*Record
	nearCauses map[int]string
}

// copySet is pages with the same content, the best linked first.
type copySet struct {
	pages []*Record
	// rule is the content rule that reports it.
	rule string
}

// explain returns the key of the set's cause, and the message for it. Where a rule of the server
// or the site makes the copies, all the sets that it makes have the same.
func (c copySet) explain() (key, message string) {
	if c.rule == "content.url-variant" {
		difference := variantDifference(c.pages)
		return difference, "The same page is served " + difference
	}
	if best := c.pages[0].URL; c.rule == "content.exact-duplicate" {
		if c.share(urls.RequestURI) {
			return urls.Host(best), "Pages of " + urls.Host(best) + " are served on other hosts too"
		}
		if folder := topFolder(best); folder != best && c.share(func(url string) string { return url[len(topFolder(url)):] }) {
			return folder, "Pages under " + urls.RequestURI(folder) + " are served under other top-level folders too"
		}
	}
	// The first URL outlasts changes to the content and to link scores.
	return slices.MinFunc(c.pages, func(a, b *Record) int { return strings.Compare(a.URL, b.URL) }).URL, ""
}

func (c copySet) share(part func(url string) string) bool {
	return !slices.ContainsFunc(c.pages, func(r *Record) bool { return part(r.URL) != part(c.pages[0].URL) })
}

// topFolder returns a URL up to the first folder of its path, or all of it if there is none.
func topFolder(url string) string {
	if name, _, isFolder := strings.Cut(urls.Path(url)[1:], "/"); isFolder {
		return urls.Origin(url) + "/" + name + "/"
	}
	return url
}

// variantDifference names the first way in which the URLs of one page differ.
func variantDifference(pages []*Record) string {
	set := copySet{pages: pages}
	switch {
	case !set.share(scheme):
		return "over both HTTP and HTTPS"
	case !set.share(urls.Host):
		return "with and without www"
	case set.share(urls.Path):
		return "under different queries"
	case set.share(func(url string) string { return strings.ToLower(urls.Path(url)) }):
		return "in upper and lower case"
	case set.share(func(url string) string { return path.Clean(strings.ToLower(urls.Path(url))) }):
		return "with more and fewer slashes"
	}
	return "with and without the name of an index file"
}

func (c copySet) cause() string {
	key, _ := c.explain()
	return engine.CauseID(c.rule, key)
}

// groupBy returns the judged pages that share a key other than "", each group's best linked first.
func groupBy(p *Pass, key func(*Record) string) (groups [][]*Record) {
	indexes := map[string]int{}
	for r := range p.Records() {
		if !r.Judged() {
			continue
		}
		if k := key(r); k != "" {
			i, known := indexes[k]
			if !known {
				i = len(groups)
				groups = append(groups, nil)
				indexes[k] = i
			}
			groups[i] = append(groups[i], r)
		}
	}
	groups = slices.DeleteFunc(groups, func(group []*Record) bool { return len(group) < 2 })
	for _, group := range groups {
		bestFirst(group)
	}
	return groups
}

// twin returns the URL of the best linked of some pages other than one.
func twin(pages []*Record, r *Record) string {
	if pages[0] == r {
		return pages[1].URL
	}
	return pages[0].URL
}

// withDuplicates has use called once every page has been read.
func withDuplicates(p *Pass, use func(*duplicates)) {
	p.EachIndexable(func(*Page) {}) // This makes the rule unknown if no page is indexable.
	p.Finally(func() { use(engine.Shared(p, findDuplicates)) })
}

func findDuplicates(p *Pass) *duplicates {
	d := &duplicates{original: map[*Record]*Record{}, near: map[int][]*Record{}, nearCauses: map[int]string{}}
	for _, pages := range groupBy(p, func(r *Record) string { return r.ContentHash }) {
		if slices.ContainsFunc(pages, func(r *Record) bool { return textcheck.VariantKey(r.URL) != textcheck.VariantKey(pages[0].URL) }) {
			d.add(copySet{pages, "content.exact-duplicate"})
		} else {
			d.add(copySet{pages, "content.url-variant"})
		}
	}
	// Markup can hold a token or the page's own URL, so variants may agree in their text alone.
	sameText := func(r *Record) string {
		key := d.uncopiedVariant(r)
		if key == "" || r.Blobs.Text == "" || isMinimal(p) {
			return ""
		}
		return key + " " + string(r.Blobs.Text)
	}
	for _, pages := range groupBy(p, sameText) {
		d.add(copySet{pages, "content.url-variant"})
	}
	for _, pages := range groupBy(p, func(r *Record) string { return strings.TrimPrefix(strconv.Itoa(r.Graph.DuplicateGroup), "0") }) {
		if d.compete(p, pages) {
			group := pages[0].Graph.DuplicateGroup
			d.near[group] = pages
			d.nearCauses[group] = copySet{pages, "content.near-duplicate"}.cause()
		}
	}
	return d
}

// uncopiedVariant is equal for variants with the same parameters, and empty for a page that is known to have a copy.
func (d *duplicates) uncopiedVariant(r *Record) string {
	if d.original[r] != nil {
		return ""
	}
	_, query, _ := strings.Cut(r.URL, "?")
	return strings.Join(append(slices.Sorted(strings.SplitSeq(query, "&")), textcheck.VariantKey(r.URL)), " ")
}

func (d *duplicates) add(set copySet) {
	d.copies = append(d.copies, set)
	for _, r := range set.pages {
		d.original[r] = set.pages[0]
	}
}

// compete reports whether any of some pages is neither a copy nor a translation of the first.
func (d *duplicates) compete(p *Pass, pages []*Record) bool {
	same := func(r *Record) *Record { return cmp.Or(d.original[r], r) }
	first := pages[0]
	return slices.ContainsFunc(pages, func(r *Record) bool { return same(r) != same(first) && !translates(p, r, first) })
}

// translates reports whether either page's hreflang names the other. A missing return link is another rule's.
func translates(p *Pass, a, b *Record) bool {
	_, aNamesB := slices.BinarySearch(usageOf(p, a).translations, b.URL)
	_, bNamesA := slices.BinarySearch(usageOf(p, b).translations, a.URL)
	return aNamesB || bNamesA
}

// nearCause returns the cause of the near-duplicates that some pages are all among, or "".
func (d *duplicates) nearCause(pages []*Record) string {
	group := pages[0].Graph.DuplicateGroup
	if slices.ContainsFunc(pages, func(r *Record) bool { return r.Graph.DuplicateGroup != group }) {
		return ""
	}
	return d.nearCauses[group]
}
