package inventory_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// follower is an index. It has the Markdown of each page by URL, and that of each passage by URL and ID.
type follower map[[2]string]string

func (index follower) apply(deltas []inventory.PageDelta) follower {
	for _, page := range deltas {
		url := page.Content.URL
		for _, passage := range page.Passages {
			index[[2]string{url, passage.ID}] = passage.Markdown
			if passage.Change == inventory.DeltaRemoved {
				maps.DeleteFunc(index, func(key [2]string, _ string) bool {
					return key[0] == url && (key[1] == passage.ID || passage.ID == "")
				})
			}
		}
		index[[2]string{url}] = page.Content.Markdown
		if page.Change == inventory.DeltaRemoved {
			delete(index, [2]string{url})
		}
	}
	return index
}

// livingSite has the sections of each page. The homepage links to /a, /b and so on, and each of those to the pages under it.
type livingSite struct {
	*rand.Rand
	sections map[string][]string
	deleted  map[string]bool
}

func (s livingSite) edit() {
	path := "/" + string(rune('a'+s.IntN(5)))
	if s.IntN(3) > 0 {
		path += fmt.Sprint("/", s.IntN(3))
	}
	s.sections[path] = []string{fmt.Sprint("Brim", s.IntN(2)), fmt.Sprint("Crown", s.IntN(2))}
	if s.IntN(3) == 0 && strings.Count(path, "/") == 2 {
		delete(s.sections, path)
		s.deleted[path] = true
	}
}

func (s livingSite) edition() edition {
	menus := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(s.sections)) {
		parent := path[:max(1, strings.LastIndexByte(path, '/'))]
		menus[parent] = append(menus[parent], path)
	}
	site := edition{"/": articleOn("Shop", nil, menus["/"]...)}
	for path, sections := range s.sections {
		site[path] = articleOn("Hat"+strings.ReplaceAll(path, "/", ""), sections, menus[path]...)
	}
	return site.replacing("2025", fmt.Sprint(2025+s.IntN(2)))
}

// badDay returns the site with something that hides pages.
func (s livingSite) badDay() (site edition, options sitewalk.Options) {
	site = s.edition()
	victim := slices.Sorted(maps.Keys(s.sections))[s.IntN(len(s.sections))]
	if s.IntN(3) > 0 {
		victim = "/a" // So that one page has several troubles in a row.
	}
	switch s.IntN(10) {
	case 0:
		options.MaxPages = 1 + s.IntN(len(site))
	case 1:
		options.URLs = []string{origin + victim}
	case 2:
		site = site.each(func(string, string) string { return "<title>Back soon</title><p>We will be back soon." })
	case 3:
		site[victim] = "<title>Back soon</title><p>We will be back soon."
	default:
		site[victim] = []string{"500", "403", "?> /sign-in", "?> /"}[s.IntN(4)]
	}
	return site, options
}

func TestAnIndexThatAppliesEachDeltaEndsAsAFreshOneDoes(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			f := newFixture(t, memory.New())
			hubs := map[string][]string{"/a": nil, "/b": nil, "/c": nil, "/d": nil, "/e": nil}
			site := livingSite{rand.New(rand.NewPCG(seed, 0)), hubs, map[string]bool{}}
			// Each index starts at a crawl of its own, and misses some of those that follow.
			indexes, inStepWith := []follower{}, []*archive.Crawl{}
			for range 12 {
				site.edit()
			}
			for day := range 8 {
				for range 4 {
					site.edit()
				}
				served, options := site.edition(), sitewalk.Options{}
				isBad := day > 0 && day < 7 && site.IntN(3) > 0
				if isBad {
					served, options = site.badDay()
				}
				crawl := f.crawlOf(served, options)
				fresh := follower{}.apply(f.deltas(nil, crawl))
				for i, index := range indexes {
					if i > 0 && isBad && site.IntN(3) == 0 {
						continue
					}
					deltas := f.deltas(inStepWith[i], crawl)
					inStepWith[i] = crawl
					site.wantNoneWronglyRemoved(t, deltas)
					if diff := cmp.Diff(fresh, index.apply(deltas)); diff != "" && !isBad {
						t.Fatalf("the index from crawl %d, at crawl %d (-fresh +followed):\n%s", i+1, crawl.ID, diff)
					}
				}
				indexes, inStepWith = append(indexes, fresh), append(inStepWith, crawl)
			}
		})
	}
}

// wantNoneWronglyRemoved allows the removal of any page that has ever been off the site.
func (s livingSite) wantNoneWronglyRemoved(t *testing.T, deltas []inventory.PageDelta) {
	t.Helper()
	for _, page := range deltas {
		if page.Change == inventory.DeltaRemoved && !s.deleted[strings.TrimPrefix(page.Content.URL, origin)] {
			t.Errorf("%s was removed, and the site has always had it", page.Content.URL)
		}
	}
}
