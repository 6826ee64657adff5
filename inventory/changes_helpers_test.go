package inventory_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// edition is a site as the HTML at each path. A value may instead be a status such as "503", "-> /path" for
// a redirect or "?> /path" for a temporary one, or for /sitemap.xml a list of paths.
type edition map[string]string

// with returns a copy with some paths replaced. An empty value answers 404.
func (e edition) with(edits edition) edition {
	edited := maps.Clone(e)
	maps.Copy(edited, edits)
	maps.DeleteFunc(edited, func(_, page string) bool { return page == "" })
	return edited
}

// each returns a copy with every page edited.
func (e edition) each(edit func(path, page string) string) edition {
	edited := maps.Clone(e)
	for path, page := range e {
		if strings.HasPrefix(page, "<") {
			edited[path] = edit(path, page)
		}
	}
	return edited
}

func (e edition) replacing(pairs ...string) edition {
	return e.each(func(_, page string) string { return strings.NewReplacer(pairs...).Replace(page) })
}

func (e edition) routes() testsite.Routes {
	routes := testsite.Routes{}
	for path, page := range e {
		status := 0
		switch _, err := fmt.Sscan(page, &status); {
		case err == nil:
			routes[path] = testsite.Status(status)
		case strings.HasPrefix(page, "-> "):
			routes[path] = testsite.Redirect(page[3:])
		case strings.HasPrefix(page, "?> "):
			routes[path] = testsite.Status(http.StatusFound, "Location: "+page[3:])
		case path == "/sitemap.xml":
			routes[path] = testsite.Sitemap(strings.Fields(strings.ReplaceAll(" "+page, " /", " "+origin+"/"))...)
		case strings.HasPrefix(page, "<"):
			routes[path] = testsite.HTML(page)
		default:
			routes[path] = testsite.Text(page)
		}
	}
	return routes
}

// pageOn returns a page with forty words that no other has, in a template, and a link to each path.
func pageOn(subject string, links ...string) string {
	var page strings.Builder
	fmt.Fprintf(&page, `<html lang="en"><head><title>%s | Acme</title></head><body><nav><a href="/">Home</a></nav><h1>%[1]s</h1><p>`,
		subject)
	for i := range 40 {
		fmt.Fprintf(&page, "%s%c%c ", subject, 'a'+i/26, 'a'+i%26)
	}
	page.WriteString("</p>")
	for _, link := range links {
		fmt.Fprintf(&page, `<li><a href="%s">See %s</a></li>`, link, link[strings.LastIndexByte(link, '/')+1:])
	}
	return page.String() + "<footer>Made by Acme in Leeds</footer></body></html>"
}

func hatShop() edition {
	return edition{
		"/": pageOn("Shop", "/hats", "/caps", "/help"), "/hats": pageOn("Hats", "/hats/felt", "/hats/straw"), "/caps": pageOn("Caps"),
		"/help": pageOn("Help"), "/hats/felt": pageOn("Felt"), "/hats/straw": pageOn("Straw"),
	}
}

// changeCase is two editions, crawled in turn, and the entries wanted as "kind: summary", in any order.
type changeCase struct {
	name          string
	before, after edition
	// earlier and later are the options of the crawls.
	earlier, later sitewalk.Options
	// ignore is the kinds that the case is not about.
	ignore string
	want   []string
}

const aboutPages = "depth link_score link_lost link_gained"

func (f *fixture) changesOf(c changeCase) *inventory.Changes {
	f.Helper()
	if c.before == nil {
		c.before = hatShop()
	}
	c.earlier.Backoff, c.later.Backoff = 1, 1
	before := f.crawlWith(c.earlier, c.before.routes())
	changes, err := f.Changes(f.Context(), before, f.crawlWith(c.later, c.after.routes()))
	f.must(err)
	return changes
}

func summariesOf(entries []inventory.Change, ignore string) (summaries []string) {
	for _, entry := range entries {
		ignored := func(kind string) bool { return kind == string(entry.Kind) || kind == string(entry.Doubted) }
		if !slices.ContainsFunc(strings.Fields(ignore), ignored) {
			summaries = append(summaries, fmt.Sprintf("%s: %s", entry.Kind, entry.Summary))
		}
	}
	return summaries
}

func runChangeCases(t *testing.T, cases []changeCase) {
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			got := summariesOf(newFixture(t, memory.New()).changesOf(c).Entries, c.ignore)
			if diff := cmp.Diff(c.want, got, cmpopts.SortSlices(strings.Compare)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
