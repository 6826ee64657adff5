//go:build unix

package main

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// templated is a site whose template is known. The classifier has not been trained on its pages.
type templated struct {
	variable string
	// menus selects its menus and footers, and content what it has between them, less what aside selects.
	menus, content, aside string
}

var templatedSites = map[string]templated{
	"python": {
		"SITEWALK_PYTHON_MANUAL", "div.related, div.sphinxsidebar, div.footer, div.mobile-nav", "div.body", "nav",
	},
	"postgres": {"SITEWALK_POSTGRES_MANUAL", "div.navheader, div.navfooter", "body", "div.toc"},
	"apache": {
		"SITEWALK_BENCH_SITE", "#page-header, #path, div.up, #footer, div.toplang, div.bottomlang", "#page-content", "#quickview, div.top",
	},
	"jdk":       {"SITEWALK_JDK_MANUAL", "header.flex-header, footer", "main", "nav"},
	"wordpress": {"SITEWALK_WORDPRESS", "#masthead, #colophon, aside.widget-area, nav.navigation, .skip-link", ".entry-content", "nav"},
	"mediawiki": {"SITEWALK_MEDIAWIKI", "#mw-navigation, #footer, .mw-jump-link", ".mw-parser-output", "#toc, .mw-editsection"},
}

// linesOf returns the lines of the text of the elements that a selector finds, squeezed.
func linesOf(t *testing.T, tree *html.Node, selector string) (lines []string) {
	for _, node := range cascadia.MustCompile(selector).MatchAll(tree) {
		source := bytes.NewBufferString("<table><tr><td>") // Or a cell's tag would be ignored.
		if err := html.Render(source, node); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, squeezedLines(parse.Read(parse.Input{URL: "http://a.test/", HTML: source.Bytes(), MaxLinks: -1}).Text)...)
	}
	return lines
}

// squeezedLines returns each line or cell of a text, without white space or the marks of superscripts and subscripts.
func squeezedLines(text string) (lines []string) {
	marks := strings.NewReplacer("^", "", "_", "", "(", "", ")", "")
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\t' }) {
		if line = marks.Replace(strings.Join(strings.Fields(line), "")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

func remove(tree *html.Node, selector string) {
	for _, node := range cascadia.MustCompile(selector).MatchAll(tree) {
		node.Parent.RemoveChild(node)
	}
}

// contentScore compares main content with what a site's selectors find.
type contentScore struct {
	// menuLines and lostData have a URL and a line for each fault. Data is the lines of code and of cells.
	menuLines, lostData           []string
	pages, data, bytes, lostBytes int
}

func (s *contentScore) add(t *testing.T, site templated, body []byte, got storage.MainContent) {
	s.pages++
	tree := must(html.ParseWithOptions(bytes.NewReader(parse.Decode(body, "").HTML), html.ParseOptionEnableScripting(false)))(t)
	menus := linesOf(t, tree, site.menus)
	remove(tree, site.menus)
	rest := strings.Join(linesOf(t, tree, "body"), "\n")
	lines := squeezedLines(got.Text)
	for _, line := range lines {
		if slices.Contains(menus, line) && !strings.Contains(rest, line) {
			s.menuLines = append(s.menuLines, got.URL+" "+line)
		}
	}
	remove(tree, site.aside)
	written := strings.Join(lines, "")
	for _, line := range linesOf(t, tree, fmt.Sprintf("%[1]s pre, %[1]s td, %[1]s th", site.content)) {
		s.data++
		if !strings.Contains(written, line) {
			s.lostData = append(s.lostData, got.URL+" "+line)
		}
	}
	for _, line := range linesOf(t, tree, site.content) {
		s.bytes += len(line)
		if !strings.Contains(written, line) {
			s.lostBytes += len(line)
		}
	}
}

func (s *contentScore) percentKept() float64 {
	return 100 * float64(s.bytes-s.lostBytes) / float64(s.bytes)
}

func (s *contentScore) String() string {
	return fmt.Sprintf("%d pages, %d menu lines, %d of %d lines of code and cells lost, %.1f%% of the text kept",
		s.pages, len(s.menuLines), len(s.lostData), s.data, s.percentKept())
}

func TestMainContentOfRealSites(t *testing.T) {
	for name, site := range templatedSites {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			crawler := must(sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 1200, AllowPrivate: true}))(t)
			crawl := must(crawler.Crawl(t.Context(), testsite.RealSite(t, site.variable)))(t)
			var inSite, alone contentScore
			for content, err := range crawl.AllMainContent(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
				page := must(crawl.Page(t.Context(), content.URL))(t)
				if page.Indexable && page.Size < 1<<20 { // The check takes quadratic time.
					body := must(crawl.HTML(t.Context(), page))(t)
					inSite.add(t, site, body, content)
					alone.add(t, site, body, must(sitewalk.MainContent(page.URL, body))(t))
				}
			}
			t.Logf("in the crawl: %v; each page alone: %v", &inSite, &alone)
			if faults := slices.Concat(inSite.menuLines, inSite.lostData); len(faults) > 0 || !(inSite.percentKept() >= 97) {
				t.Errorf("want no menu line, all code and cells, and 97%% of the text; the first faults are\n%s",
					strings.Join(faults[:min(len(faults), 10)], "\n"))
			}
		})
	}
}
