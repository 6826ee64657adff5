//go:build unix

package main

import (
	"bytes"
	"fmt"
	"os"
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

// linesOf returns the lines of the text of the elements that a selector finds, without white space.
func linesOf(t *testing.T, tree *html.Node, selector string) (lines []string) {
	for _, node := range cascadia.MustCompile(selector).MatchAll(tree) {
		var source bytes.Buffer
		if err := html.Render(&source, node); err != nil {
			t.Fatal(err)
		}
		lines = append(lines, squeezedLines(parse.Read(parse.Input{URL: "http://a.test/", MaxLinks: -1, HTML: append([]byte("<table><tr><td>"), source.Bytes()...)}).Text)...)
	}
	return lines
}

func squeezedLines(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if line = squeeze(line); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

var superscripts = strings.NewReplacer("^", "", "_", "", "(", "", ")", "")

func squeeze(text string) string { return superscripts.Replace(strings.Join(strings.Fields(text), "")) }

func remove(tree *html.Node, selector string) {
	for _, node := range cascadia.MustCompile(selector).MatchAll(tree) {
		node.Parent.RemoveChild(node)
	}
}

// contentFaults counts what some main contents have wrong.
type contentFaults struct {
	menuLines, lostData, lostLines map[string]int
	data, bytes, lostBytes         int
}

func newFaults() *contentFaults {
	return &contentFaults{menuLines: map[string]int{}, lostData: map[string]int{}, lostLines: map[string]int{}}
}

func (f *contentFaults) add(t *testing.T, site templated, body []byte, got storage.MainContent) {
	tree := must(html.ParseWithOptions(bytes.NewReader(parse.Decode(body, "").HTML), html.ParseOptionEnableScripting(false)))(t)
	menus := linesOf(t, tree, site.menus)
	remove(tree, site.menus)
	rest := strings.Join(linesOf(t, tree, "body"), "\n")
	for _, line := range squeezedLines(strings.ReplaceAll(got.Text, "\t", "\n")) {
		if slices.Contains(menus, line) && !strings.Contains(rest, line) {
			f.menuLines[line]++
			f.menuLines["@"+got.URL]++
		}
	}
	remove(tree, site.aside)
	written := squeeze(got.Text)
	for _, line := range linesOf(t, tree, fmt.Sprintf("%[1]s pre, %[1]s td, %[1]s th", site.content)) {
		f.data++
		if !strings.Contains(written, line) {
			f.lostData[got.URL]++
		}
	}
	for _, line := range linesOf(t, tree, site.content) {
		f.bytes += len(line)
		if !strings.Contains(written, line) {
			f.lostBytes += len(line)
			f.lostLines[line]++
			f.lostLines["@"+got.URL]++
		}
	}
}

func top(counts map[string]int) (s string) {
	var keys []string
	total := 0
	for k, n := range counts {
		keys = append(keys, k)
		total += n
	}
	slices.SortFunc(keys, func(a, b string) int { return counts[b] - counts[a] })
	s = fmt.Sprint(total, " in ", len(keys))
	for _, k := range keys[:min(len(keys), 9)] {
		s += fmt.Sprintf("\n      %d %.90s", counts[k], k)
	}
	return s
}

func (f *contentFaults) String() string {
	return fmt.Sprintf("lost %.2f%%\n  menu %s\n  data of %d: %s\n  lines %s", 100*float64(f.lostBytes)/float64(f.bytes), top(f.menuLines), f.data, top(f.lostData), top(f.lostLines))
}

func TestMainContentOfRealSites(t *testing.T) {
	for name, site := range templatedSites {
		t.Run(name, func(t *testing.T) {
			start := testsite.RealSite(t, site.variable)
			if name == "apache" {
				start += "en/"
			}
			crawler := must(sitewalk.New(memory.New(), sitewalk.Options{MaxPages: 400, AllowPrivate: true}))(t)
			crawl := must(crawler.Crawl(t.Context(), start))(t)
			inSite, alone := newFaults(), newFaults()
			for page, err := range crawl.Pages(t.Context()) {
				if err != nil {
					t.Fatal(err)
				}
				if page.Outcome != storage.OutcomeOK || page.Size > 300_000 {
					continue
				}
				body := must(crawl.HTML(t.Context(), page))(t)
				inSite.add(t, site, body, must(crawl.MainContent(t.Context(), page))(t))
				if os.Getenv("ALONE") != "" {
					alone.add(t, site, body, must(sitewalk.MainContent(page.URL, body))(t))
				}
			}
			t.Log("site", inSite, "\nalone", alone)
		})
	}
}
