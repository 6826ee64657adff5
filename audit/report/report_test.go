package report

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

func TestTheDemoReadsWithoutJavaScript(t *testing.T) {
	f := crawled(t, demoSite(), sitewalk.Options{}).audited()
	d := f.report()
	d.says("header", "site.example", "Pages read 20", "to fix first")
	for _, group := range f.result.Groups() {
		d.says("fix", group.Rule.Title, group.Rule.Why, group.Rule.Fix, group.Causes[0].ID)
	}
	d.says("charts", "4xx error 2", "Homepage 1", "5 clicks 1", "No path found 1")
	d.says("duplicates", "2 pages in 1 group")
	d.says("redirects", "1 URL redirects more than once", "never arrives")
	d.says("coverage", "Complete", "that robots.txt disallows")
	d.neverSays("coverage", "Left out")
}

func TestTheSameAuditGivesTheSameFile(t *testing.T) {
	f := crawled(t, demoSite(), sitewalk.Options{}).audited()
	if once, again := f.report(), f.report(); once.source != again.source {
		t.Error("two reports differ")
	}
}

func TestACrawlThatWasNeverAuditedIsNotFound(t *testing.T) {
	f := crawled(t, Tree(2, 1), sitewalk.Options{})
	var out strings.Builder
	if err := Write(t.Context(), &out, f.store, f.crawl, Options{}); !errors.Is(err, storage.ErrNotFound) || out.Len() > 0 {
		t.Errorf("got %v and %d bytes", err, out.Len())
	}
}

func TestAFailedWriteIsReturned(t *testing.T) {
	f := crawled(t, Tree(2, 1), sitewalk.Options{}).auditedBy()
	reader, writer := io.Pipe()
	must(t, reader.Close())
	if err := Write(t.Context(), writer, f.store, f.crawl, Options{}); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}

func TestThePolicyAllowsOnlyTheFilesOwnStyleAndScript(t *testing.T) {
	d := crawled(t, demoSite(), sitewalk.Options{}).audited().report()
	policy := attribute(d.find(func(n *html.Node) bool { return attribute(n, "http-equiv") == "Content-Security-Policy" })[0], "content")
	style, script := d.named("style")[0].FirstChild.Data, d.named("script")[1].FirstChild.Data
	for _, want := range []string{
		"default-src 'none';", "style-src " + look.HashSource(style) + ";", "script-src " + look.HashSource(script) + ";",
	} {
		if !strings.Contains(policy, want) {
			t.Errorf("%q lacks %q", policy, want)
		}
	}
	for _, sink := range []string{"innerHTML", "outerHTML", "insertAdjacentHTML", "document.write"} {
		if strings.Contains(script, sink) {
			t.Errorf("the script uses %s", sink)
		}
	}
}

func TestTextFromTheSiteStaysText(t *testing.T) {
	d := crawled(t, hostileSite(), sitewalk.Options{}).
		auditedWith(audit.Options{}, hostileRule(), perPage("test.title", audit.Warning)).report()
	d.says("fix", `The title is </script><img src=x`, "javascript:alert(1)", "/%E2%80%AE/café")
	if images, scripts := len(d.named("img")), len(d.named("script")); images != 0 || scripts != 2 {
		t.Errorf("got %d images and %d scripts", images, scripts)
	}
	for _, a := range d.named("a") {
		if href := attribute(a, "href"); !strings.HasPrefix(href, "#") &&
			(!strings.HasPrefix(href, "http") || attribute(a, "rel") != "noreferrer") {
			t.Errorf("a link has %v", a.Attr)
		}
	}
	for _, text := range d.data().Texts {
		if strings.ContainsAny(text, "\u202e\u2069") {
			t.Errorf("%q has a direction control", text)
		}
	}
}

func TestEveryLinkWithinTheFileHasItsTarget(t *testing.T) {
	for _, routes := range []Routes{demoSite(), {}} {
		d := crawled(t, routes, sitewalk.Options{}).audited().report()
		for _, a := range d.named("a") {
			if id, ok := strings.CutPrefix(attribute(a, "href"), "#"); ok && len(d.named(id)) != 1 {
				t.Errorf("#%s has %d targets", id, len(d.named(id)))
			}
		}
	}
}

func TestAHealthySiteHasNothingToFix(t *testing.T) {
	d := crawled(t, Tree(3, 2), sitewalk.Options{}).auditedBy(onEveryPage("test.none", audit.Error, 0)).report()
	d.says("header", "Nothing to fix in the 3 pages read.")
	d.says("rules", "1 rule passed", "Title of test.none", "switched off")
}

func TestAFailedCrawlIsNotCalledHealthy(t *testing.T) {
	d := crawled(t, Routes{"/": Status(http.StatusNotFound)}, sitewalk.Options{}).audited().report()
	d.says("header", "No page could be read", "The crawl failed", "404")
	d.says("charts", "Unknown, because no page was read")
	d.says("coverage", "Failed")
	d.neverSays("main", "Nothing to fix", "No errors", "No two pages")
}

func TestAnIncompleteCrawlSaysWhy(t *testing.T) {
	d := crawled(t, Tree(20, 5), sitewalk.Options{MaxPages: 3}).audited().report()
	why := assess.Shortfall(storage.ReasonMaxPages)
	d.says("header", "The crawl is incomplete, because "+why)
	d.says("coverage", "Incomplete", look.Sentence(why), "Skipped")
}

func TestAListOfURLsHasNoDepthsOrScores(t *testing.T) {
	d := crawled(t, Tree(5, 2), sitewalk.Options{URLs: []string{"/p1", "/p2"}}).audited().report()
	d.says("charts", "2xx OK 2", "Unknown, because the crawl read a list of URLs")
	if d.data().HasGraph {
		t.Error("the table would show depths and scores")
	}
}

func TestMinimalRetentionLeavesDuplicatesUnknown(t *testing.T) {
	d := crawled(t, demoSite(), sitewalk.Options{Keep: sitewalk.KeepMinimal}).audited().report()
	d.says("duplicates", "Unknown, because")
	d.says("coverage", "It kept very little")
	if d.data().HasContent {
		t.Error("the table would show word counts of 0")
	}
}

func TestRulesThatShareAReasonAreGrouped(t *testing.T) {
	unsure := func(id string) audit.Rule {
		return audit.Rule{ID: id, Severity: audit.Notice, Title: id, Check: func(pass *audit.Pass) { pass.Unknown("it was dark") }}
	}
	d := crawled(t, Tree(2, 1), sitewalk.Options{}).auditedBy(unsure("test.a"), unsure("test.b")).report()
	d.says("rules", "2 rules unknown, because it was dark")
}

func TestChangesAreSinceTheBaseline(t *testing.T) {
	bad := rule("test.bad", audit.Error, func(page *audit.Page) []audit.Fault {
		if page.Title != "bad" {
			return nil
		}
		return []audit.Fault{{Message: "It is bad"}}
	})
	site := func(fixed, broken string) Routes {
		return Routes{
			"/": Links("/fixed", "/broken", "/same"), "/same": HTML("<title>bad</title>"),
			"/fixed": HTML(fixed), "/broken": HTML(broken),
		}
	}
	f := crawled(t, site("<title>bad</title>", "<title>good</title>"), sitewalk.Options{}).auditedBy(bad)
	if len(f.report().named("changes")) > 0 {
		t.Error("a first crawl has changes")
	}
	d := f.recrawled(site("<title>good</title>", "<title>bad</title>"), sitewalk.Options{}).auditedBy(bad).report()
	d.says("changes", "Compared with crawl 1", "1 new finding error: It is bad At /broken",
		"1 finding resolved error: It is bad At /fixed")
	d.neverSays("changes", "/same")
	d.says("fix", "1 new")
}

func TestFixesAndWaiversAreListed(t *testing.T) {
	f := crawled(t, Tree(2, 1), sitewalk.Options{}).
		auditedBy(onEveryPage("test.a", audit.Error, 1), onEveryPage("test.b", audit.Warning, 1))
	_, err := audit.OpenFix(t.Context(), f.store, f.result, f.result.Causes[0].ID, "With the agency")
	must(t, err)
	_, err = audit.Waive(t.Context(), f.store, f.result, f.result.Causes[1].ID,
		"By design", time.Date(2200, time.May, 1, 0, 0, 0, 0, time.UTC))
	must(t, err)
	d := f.report()
	d.says("tracking", "Not yet checked", "Note: With the agency", "Reason: By design", "Until 1 May 2200", "1 cause with waived findings")
	d.neverSays("fix", "test.b")
}
