package templates_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const origin = "https://example.com"

// verdict is what a page should be given. First is a path.
type verdict struct {
	Template string
	Archive  bool
	First    string
}

// site is some pages by path, and what each should be given.
type site struct {
	html map[string]string
	want map[string]verdict
}

func newSite() *site { return &site{map[string]string{}, map[string]verdict{}} }

// add takes the attributes of the body, and what is in the main element.
func (s *site) add(path string, want verdict, title, body, main string) {
	s.html[path] = fmt.Sprintf(`<!doctype html><title>%s | Example</title><body %s><header><a href="/">Example</a></header>`+
		`<main>%s</main><footer>All rights are reserved, and some of them more firmly than the others are.</footer>`, title, body, main)
	s.want[path] = want
}

// crawl finds every page by a sitemap.
func (s *site) crawl(t *testing.T, options sitewalk.Options) (map[string]*storage.Graph, []storage.Template) {
	t.Helper()
	routes := testsite.Routes{}
	var listed []string
	for _, path := range slices.Sorted(maps.Keys(s.html)) {
		routes[path] = testsite.HTML(s.html[path])
		listed = append(listed, origin+strings.ReplaceAll(path, "&", "&amp;"))
	}
	routes["/sitemap.xml"] = testsite.Sitemap(listed...)
	options.AllowPrivate = true
	crawler, err := sitewalk.New(memory.New(), options)
	if err != nil {
		t.Fatal(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}).Crawl(t.Context(), origin+"/")
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := model.Of(t.Context(), crawl)
	if err != nil {
		t.Fatal(err)
	}
	graphs := map[string]*storage.Graph{}
	for _, page := range loaded.Pages {
		graphs[urls.RequestURI(page.URL)] = page.Graph
	}
	return graphs, crawl.Summary.Templates
}

func (s *site) check(t *testing.T, options sitewalk.Options) (map[string]*storage.Graph, []storage.Template) {
	t.Helper()
	graphs, templates := s.crawl(t, options)
	for _, path := range slices.Sorted(maps.Keys(s.want)) {
		graph := graphs[path]
		if graph == nil {
			t.Errorf("%s was not read", path)
			continue
		}
		got := verdict{graph.Template, graph.Archive, strings.TrimPrefix(graph.FirstPage, origin)}
		if !cmp.Equal(got, s.want[path]) {
			t.Errorf("%s is %+v, want %+v", path, got, s.want[path])
		}
	}
	return graphs, templates
}

func prose(subject string, paragraphs int) string {
	var text strings.Builder
	for i := range paragraphs {
		fmt.Fprintf(&text, "<p>Part %d of %s explains, at some length, what %[2]s is for and how one should look after it. "+
			"Nobody who has read about %[2]s will need to ask again.</p>", i, subject)
	}
	return text.String()
}

func link(path, anchor string) string { return fmt.Sprintf(`<a href="%s">%s</a>`, path, anchor) }

// each joins what a function makes of the numbers from first up to end.
func each(first, end int, write func(int) string) string {
	var all strings.Builder
	for i := first; i < end; i++ {
		all.WriteString(write(i))
	}
	return all.String()
}

func declare(schemaType string) string {
	return `<script type="application/ld+json">{"@context":"https://schema.org","@type":"` + schemaType + `"}</script>`
}

// word returns a different word for each number.
func word(i int) string { return "oak" + string(rune('a'+i/26)) + string(rune('a'+i%26)) }
