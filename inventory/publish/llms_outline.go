package publish

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

const (
	mainSection  = "Pages"
	datedSection = "Posts"
	otherSection = "Other pages"
	// optionalSection has a meaning in the format.
	optionalSection = "Optional"

	maxSections = 30
	// optionalShare is the part of a limit that optional pages may take from the others.
	optionalShare = 10
)

// group is the pages under one heading, the best linked first.
type group struct {
	name  string
	pages []*model.Row
}

// outline chooses up to limit pages, and their headings.
func (d *describer) outline(ctx context.Context, limit int) ([]*group, error) {
	sheet, err := inventory.New(d.Store, inventory.Config{}).Facts(ctx, d.Crawl,
		inventory.FactOptions{Kinds: []inventory.FactKind{inventory.FactSection}})
	if err != nil {
		return nil, err
	}
	pages, optional := d.rank()
	groups := d.divide(pages, sheet.Facts)
	taken := share(groups, limit-min(len(optional), limit/optionalShare))
	groups = append(groups, &group{optionalSection, optional[:min(len(optional), limit-taken)]})
	return slices.DeleteFunc(groups, func(g *group) bool { return len(g.pages) == 0 }), nil
}

// rank returns the pages that are worth listing, the front page and then the best linked first. Listings by subject and
// translations are optional.
func (d *describer) rank() (pages, optional []*model.Row) {
	pages = []*model.Row{d.front}
	language := model.PrimaryLanguage(d.front.Language)
	represented := map[int]bool{d.front.Graph.DuplicateGroup: true}
	for _, page := range snapshot.BestLinkedFirst(d.pages) {
		duplicates := page.Graph.DuplicateGroup
		if page == d.front || duplicates != 0 && represented[duplicates] || addsNothing(page) {
			continue
		}
		represented[duplicates] = true
		isTranslation := language != "" && page.Language != "" && model.PrimaryLanguage(page.Language) != language
		if page.Graph.Archive || isTranslation {
			optional = append(optional, page)
		} else {
			pages = append(pages, page)
		}
	}
	return pages, optional
}

// addsNothing is true of a later page of a list, an archive that is thin or whose entries share no subject, and a file's frame.
func addsNothing(page *model.Row) bool {
	return !pagekind.Competes(page.Page) || slices.Contains([]string{"date-archive", "author-archive", "attachment"}, page.Graph.Template)
}

// divide puts each page in the innermost section around it. The groups are in the order of their best pages.
func (d *describer) divide(pages []*model.Row, sections []inventory.Fact) (groups []*group) {
	sections = slices.DeleteFunc(sections, func(section inventory.Fact) bool {
		return len(section.Value) <= len(d.source.Base) || isWithin(d.front.URL, section)
	})
	slices.SortStableFunc(sections, func(a, b inventory.Fact) int { return len(b.Value) - len(a.Value) })
	names := make([]string, len(sections))
	for i, section := range sections {
		names[i] = d.sectionName(section)
	}
	named := map[string]*group{}
	for _, page := range pages {
		name := mainSection
		if i := slices.IndexFunc(sections, func(section inventory.Fact) bool { return isWithin(page.URL, section) }); i >= 0 {
			name = names[i]
		}
		if named[name] == nil && len(groups) >= maxSections-1 {
			name = otherSection
		}
		if named[name] == nil {
			named[name] = &group{name: name}
			groups = append(groups, named[name])
		}
		named[name].pages = append(named[name].pages, page)
	}
	return groups
}

// isWithin takes /blog for a page of /blog/.
func isWithin(url string, section inventory.Fact) bool {
	return strings.HasPrefix(url+"/", strings.TrimSuffix(section.Value, "*"))
}

// sectionName is the title of a section's front page, or else its folder's name. Folders that are years make one section.
func (d *describer) sectionName(section inventory.Fact) string {
	folder := strings.TrimRight(section.Value, "/*-_")
	name := strings.NewReplacer("-", " ", "_", " ").Replace(urls.Unescape(path.Base(folder)))
	if isYear(name) {
		return datedSection
	}
	if first, size := utf8.DecodeRuneInString(name); !strings.Contains(name, ".") { // One with a dot is an identifier.
		name = string(unicode.ToTitle(first)) + name[size:]
	}
	name = shorten(cmp.Or(d.titles.Own(section.Label), name), maxTitleBytes)
	if strings.EqualFold(name, optionalSection) {
		return name + " pages"
	}
	return name
}

func isYear(name string) bool {
	return len(name) == len("2006") && strings.Trim(name, "0123456789") == "" && name >= "1900" && name < "2100"
}

// share cuts groups to limit pages in all, which they take in turn, and returns how many are left.
func share(groups []*group, limit int) (taken int) {
	counts := make([]int, len(groups))
	for before := -1; taken > before; {
		before = taken
		for i, g := range groups {
			if taken < limit && counts[i] < len(g.pages) {
				counts[i]++
				taken++
			}
		}
	}
	for i, g := range groups {
		g.pages = g.pages[:counts[i]]
	}
	return taken
}
