package sitewalk_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// siteOfFiles has more files than pages, some of them alike.
func siteOfFiles() testsite.Routes {
	routes := testsite.Routes{
		"/about":       testsite.Links("/", "/moved", "/gone.txt"),
		"/moved":       testsite.Redirect("/files/0.txt"),
		"/plan.svg":    typedFile("image/svg+xml", "<svg>ground floor</svg>"),
		"/empty.txt":   typedFile("text/plain", ""),
		"/missing.txt": typedFile("text/plain", "The page you requested was not found"),
	}
	links := []string{"/about", "/plan.svg", "/empty.txt", "/missing.txt"}
	for i := range 14 {
		path := fmt.Sprintf("/files/%d.txt", i)
		routes[path] = typedFile("text/plain", strings.Repeat(fmt.Sprint("Oil the chain of bike ", i/2, " every month. "), 300))
		links = append(links, path)
	}
	routes["/"] = testsite.Links(links...)
	return routes
}

func (w *world) auditLines(crawl *archive.Crawl) (lines []string) {
	w.Helper()
	auditor, err := audit.New(w.store, audit.Options{})
	w.must(err)
	result, err := auditor.Audit(w.Context(), crawl)
	w.must(err)
	equal(w.T, "resolved causes", len(result.Resolved), 0)
	for finding := range result.Findings() {
		lines = append(lines, fmt.Sprint(finding.Rule, " ", short(finding.URL), " ", finding.Message))
	}
	return lines
}

func (w *world) changesBetween(before, after *archive.Crawl) []inventory.Change {
	w.Helper()
	changes, err := inventory.New(w.store, inventory.Config{}).Changes(w.Context(), before, after)
	w.must(err)
	return changes.Entries
}

func TestReadersComeAndGoWithoutATrace(t *testing.T) {
	otherWords := func(_ context.Context, url string, _ []byte) (sitewalk.Document, error) {
		return sitewalk.Document{Title: "Scan", Text: "scanned from " + url}, nil
	}
	scenario(t, "added, kept, changed and removed", func(w *world) {
		w.serve(siteOfFiles())
		w.options.Check = []storage.Check{storage.CheckAssets}
		last := w.crawl()
		findings := w.auditLines(last)
		next := func(step string, pages int) *archive.Crawl {
			crawl := w.crawl()
			equal(w.T, step+": pages", crawl.Counts.OK, pages)
			equal(w.T, step+": fingerprint", crawl.Fingerprint, last.Fingerprint)
			equal(w.T, step+": standing", crawl.Assessment.Standing, storage.StandingSound)
			equal(w.T, step+": doubt", crawl.Assessment.Missed, "")
			equal(w.T, step+": templates", crawl.Summary.Templates, last.Summary.Templates)
			equal(w.T, step+": checked files", crawl.Checked(storage.CheckAssets).Alive, last.Checked(storage.CheckAssets).Alive)
			equal(w.T, step+": findings", w.auditLines(crawl), findings, anyOrder)
			equal(w.T, step+": changes", w.changesBetween(last, crawl), nil)
			last = crawl
			return crawl
		}
		w.readWith(readVerbatim, 0, "text/plain", "image/svg+xml")
		added := next("added", 19)
		if group := w.page(added, "/files/0.txt").Graph.DuplicateGroup; group == 0 {
			w.Error("a file and its copy are no near-duplicates")
		}
		if kept := next("kept", 19); kept.Counts.NotModified < 16 {
			w.Errorf("only %d pages were reused", kept.Counts.NotModified)
		}
		w.readWith(otherWords, 1, "text/plain", "image/svg+xml")
		equal(w.T, "the new reader's text", w.storedText(next("changed", 19), "/files/3.txt"), "scanned from "+origin+"/files/3.txt")
		w.wiring.Readers = nil
		next("removed", 2)
	})
	scenario(t, "OnPage is given a file that answers 304", func(w *world) {
		routes := testsite.Routes{"/": testsite.Links("/a.txt", "/b.txt")}
		for _, path := range []string{"/a.txt", "/b.txt"} { // One is in the sample that is read in full.
			routes[path] = typedFile("text/plain", "Home\n<b>Menu</b>\n\nContact")
		}
		w.serve(routes).readWith(readVerbatim, 0, "text/plain")
		var given []string
		w.wiring.OnPage = func(_ context.Context, page *sitewalk.PageContent) error {
			if page.Page.ReadAs != "" {
				given = append(given, fmt.Sprint(page.Changed, " ", page.Markdown()))
			}
			return nil
		}
		w.crawl()
		equal(w.T, "reused", w.crawl().Counts.NotModified, 1)
		const markdown = "Home  \n\\<b>Menu\\</b>\n\nContact"
		equal(w.T, "pages", given, []string{"true " + markdown, "true " + markdown, "false " + markdown, "false " + markdown})
	})
	scenario(t, "no link is suggested from a file", func(w *world) {
		w.serve(siteOfFiles()).readWith(readVerbatim, 0, "text/plain")
		options := inventory.SuggestOptions{Source: origin + "/files/0.txt"}
		report, err := inventory.New(w.store, inventory.Config{}).SuggestLinks(w.Context(), w.crawl(), options)
		if got := fmt.Sprint(report, err); !strings.Contains(got, "is a file") {
			w.Errorf("got %s, want the reason", got)
		}
	})
	scenario(t, "an edit is a change", func(w *world) {
		w.serve(testsite.Routes{
			"/":      testsite.Links("/a.txt"),
			"/a.txt": testsite.InTurn(testsite.Text("We open at nine on Monday."), testsite.Text("We open at eleven on Monday.")),
		})
		w.readWith(readVerbatim, 0, "text/plain")
		before := w.crawl()
		equal(w.T, "changes", len(w.changesBetween(before, w.crawl())), 1)
	})
}

func TestTheAuditJudgesFiles(t *testing.T) {
	about := func(lines []string, text string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, text) })
	}
	atFiles := func(lines []string) []string {
		return slices.DeleteFunc(lines, func(line string) bool { return !strings.HasPrefix(strings.Fields(line)[1], "/files/") })
	}
	scenario(t, "an orphan and a noindex", func(w *world) {
		w.serve(testsite.Routes{
			"/": testsite.Links("/files/hidden"), "/sitemap.xml": testsite.Sitemap(origin+"/", origin+"/files/alone"),
			"/files/alone": testsite.Text("alone"), "/files/hidden": typedFile("text/plain", "hidden", "X-Robots-Tag: noindex"),
		})
		w.readWith(readVerbatim, 0, "text/plain")
		equal(w.T, "findings", atFiles(w.auditLines(w.crawl())), []string{
			"graph.orphan /files/alone No crawlable page links to it", "index.noindex /files/hidden Is marked noindex",
		}, anyOrder)
		w.wiring.Readers = nil
		equal(w.T, "findings without the reader", atFiles(w.auditLines(w.crawl())), nil)
	})
	scenario(t, "an app's shell in a file's place", func(w *world) {
		shell := testsite.HTML(`<title>App</title><div id="root"></div><script src="/app.js"></script>`)
		w.serve(testsite.Routes{"/": testsite.Links("/terms.pdf", "/route"), "/terms.pdf": shell, "/route": shell})
		lines := w.auditLines(w.crawl())
		equal(w.T, "shells", about(slices.Clone(lines), "ai.empty-shell"), []string{
			"ai.empty-shell /route Has almost no text until JavaScript runs",
		})
		equal(w.T, "missing files", about(lines, "soft-404"), []string{
			"http.soft-404 /terms.pdf Is a missing file, but answers 200", "link.soft-404 / Links to /terms.pdf, which is a missing file",
		}, anyOrder)
	})
}
