package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func duplicateRules() []Rule {
	return []Rule{{
		ID: "content.exact-duplicate", Severity: Warning, Title: "Exact duplicates", Minimal: true,
		When:  "Indexable pages have the same content, byte for byte.",
		Why:   "Engines index one of them, perhaps not the one you would choose, and links are split between them.",
		Fix:   "Redirect the copies to one URL, or have them name it as their canonical.",
		Check: withDuplicates(checkCopies), Pairwise: true,
	}, {
		ID: "content.near-duplicate", Severity: Warning, Title: "Near-duplicates",
		When: "Indexable pages have at least 90% of their text in common, and are not each other's translations by hreflang, " +
			"thin archives or later pages of a list.",
		Why:   "They compete for the same searches, and engines may index just one.",
		Fix:   "Merge them, name one as the canonical, or give each more that is its own.",
		Check: withDuplicates(checkNearDuplicates), Pairwise: true,
	}, {
		ID: "content.url-variant", Severity: Warning, Title: "One page under several URLs", Minimal: true,
		When:  "The same page is indexable under URLs that differ only in scheme, www, case, slashes, an index file's name or the query.",
		Why:   "Engines see separate pages, and links are split between them.",
		Fix:   "Link to one form, and redirect the others to it.",
		Check: withDuplicates(checkCopies), Pairwise: true,
	}}
}

func checkCopies(p *Pass, d *duplicates) {
	if isMinimal(p) && p.RuleID == "content.url-variant" {
		for _, pages := range groupBy(p, d.uncopiedVariant) {
			for _, r := range pages {
				p.Unknown("the crawl did not keep the pages' text", r.URL)
			}
		}
	}
	for _, set := range d.copies {
		if set.rule == p.RuleID {
			message := fmt.Sprintf("The page at %s is served under %s", short(p, set.pages[0].URL), textutil.Plural(len(set.pages), "URL"))
			reportSet(p, set, message, "the same as ")
		}
	}
}

func checkNearDuplicates(p *Pass, d *duplicates) {
	for _, pages := range d.near {
		message := fmt.Sprintf("%s and %s have nearly the same text", short(p, pages[0].URL), textutil.Plural(len(pages)-1, "other page"))
		reportSet(p, copySet{pages, p.RuleID}, message, "nearly the same as ")
	}
}

func reportSet(p *Pass, set copySet, message, likeness string) {
	key, pattern := set.explain()
	message = cmp.Or(pattern, message)
	for _, r := range set.pages {
		p.Report(Fault{
			URL: r.URL, Message: message, Evidence: likeness + nameOthers(p, set.pages, r),
			Target: twin(set.pages, r), Subject: "shared", Cause: key,
		})
	}
}

// duplicates is which of a site's judged pages repeat each other. Each repeat is reported by the
// narrowest rule that fits: URL variants, exact copies, near-duplicates, and then shared titles.
type duplicates struct {
	copies []copySet
	// original maps each page that has copies to the best linked of them.
	original map[*Record]*Record
	// near has the groups of near-duplicates that are neither copies nor translations, and nearCauses their causes, by their numbers.
	near       [][]*Record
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
		difference := c.variantDifference()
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
func (c copySet) variantDifference() string {
	switch {
	case !c.share(scheme):
		return "over both HTTP and HTTPS"
	case !c.share(urls.Host):
		return "with and without www"
	case c.share(urls.Path):
		return "under different queries"
	case c.share(func(url string) string { return strings.ToLower(urls.Path(url)) }):
		return "in upper and lower case"
	case c.share(func(url string) string { return path.Clean(strings.ToLower(urls.Path(url))) }):
		return "with more and fewer slashes"
	}
	return "with and without the name of an index file"
}

func (c copySet) cause() string {
	key, _ := c.explain()
	return engine.CauseID(c.rule, key)
}

// groupBy returns the judged pages that share a key other than "". The groups are in no order, and each has its best linked first.
func groupBy(p *Pass, key func(*Record) string) (groups [][]*Record) {
	// Most keys are unique, so only those whose hashes are not get a place in the map.
	pages, hashes := make([]*Record, 0, p.Crawl().Counts.OK), make([]uint64, 0, p.Crawl().Counts.OK)
	for r := range p.Records() {
		if !r.Judged() {
			continue
		}
		if k := key(r); k != "" {
			pages = append(pages, r)
			hashes = append(hashes, xxhash.Sum64String(k))
		}
	}
	byKey, isRepeated := map[string][]*Record{}, repeated(hashes)
	for i, r := range pages {
		if isRepeated[hashes[i]] {
			k := key(r)
			byKey[k] = append(byKey[k], r)
		}
	}
	for _, group := range byKey {
		if len(group) > 1 {
			slices.SortStableFunc(group, func(a, b *Record) int { return cmp.Compare(b.Graph.LinkScore, a.Graph.LinkScore) })
			groups = append(groups, group)
		}
	}
	return groups
}

// repeated returns the numbers that a list has more than once.
func repeated(numbers []uint64) map[uint64]bool {
	sorted, found := slices.Clone(numbers), map[uint64]bool{}
	slices.Sort(sorted)
	for i := 1; i < len(sorted); i++ {
		if sorted[i] == sorted[i-1] {
			found[sorted[i]] = true
		}
	}
	return found
}

// twin returns the URL of the best linked of some pages other than one.
func twin(pages []*Record, r *Record) string {
	if pages[0] == r {
		return pages[1].URL
	}
	return pages[0].URL
}

// withDuplicates makes a Check of a function that is called once every page has been read.
func withDuplicates(check func(*Pass, *duplicates)) func(*Pass) {
	return func(p *Pass) {
		p.EachIndexable(func(*Page) {}) // This makes the rule unknown if no page is indexable.
		p.Finally(func() { check(p, engine.Shared(p, findDuplicates)) })
	}
}

func findDuplicates(p *Pass) *duplicates {
	d := &duplicates{original: map[*Record]*Record{}, nearCauses: map[int]string{}}
	for _, pages := range groupBy(p, func(r *Record) string { return r.ContentHash }) {
		set := copySet{pages, "content.exact-duplicate"}
		if set.share(textcheck.VariantKey) {
			set.rule = "content.url-variant"
		}
		d.add(set)
	}
	// Markup can hold a token or the page's own URL, so variants may agree in their text alone.
	sharesText := map[*Record]bool{}
	for _, pages := range groupBy(p, func(r *Record) string { return string(r.Blobs.Text) }) {
		for _, r := range pages {
			sharesText[r] = true
		}
	}
	sameText := func(r *Record) string {
		if !sharesText[r] || d.original[r] != nil || isMinimal(p) {
			return ""
		}
		return d.uncopiedVariant(r) + " " + string(r.Blobs.Text)
	}
	for _, pages := range groupBy(p, sameText) {
		d.add(copySet{pages, "content.url-variant"})
	}
	for _, pages := range groupBy(p, nearDuplicateKey) {
		if d.compete(p, pages) {
			d.near = append(d.near, pages)
			d.nearCauses[pages[0].Graph.DuplicateGroup] = copySet{pages, "content.near-duplicate"}.cause()
		}
	}
	return d
}

func nearDuplicateKey(r *Record) string {
	if r.Graph.DuplicateGroup == 0 || !pagekind.Competes(r.Page) {
		return ""
	}
	return strconv.Itoa(r.Graph.DuplicateGroup)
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
	_, aNamesB := slices.BinarySearch(translationsOf(p, a), b.URL)
	_, bNamesA := slices.BinarySearch(translationsOf(p, b), a.URL)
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

func (l label) checkShared(p *Pass, d *duplicates) {
	shared := func(r *Record) string {
		if isLaterPage(r) {
			return ""
		}
		return strings.TrimSpace(l.first(r))
	}
	for _, pages := range groupBy(p, shared) {
		if !d.compete(p, pages) {
			continue
		}
		text, nearCause := strings.TrimSpace(l.first(pages[0])), d.nearCause(pages)
		for _, r := range pages {
			p.Report(Fault{
				URL: r.URL, Message: fmt.Sprintf("The %s %s is on %s", l.name, phrase.Quote(text), textutil.Plural(len(pages), "page")),
				Evidence: "also on " + nameOthers(p, pages, r), Target: twin(pages, r),
				Subject: "shared", Cause: text, PartOf: nearCause,
			})
		}
	}
}
