package release

import (
	"context"
	"crypto/rand"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// A reading's sample has a crawl of the orchard in each of these profiles, under its name, by the command of a release.
var upgradedProfiles = []sitewalk.Profile{sitewalk.ProfileAudit, sitewalk.ProfileInventory}

func paragraphs(subject string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "<p>Tree %d of the %s row gave %d baskets of %[2]s in its best year.</p>", i, subject, i*7%31)
	}
	return text.String()
}

func streamed(subject string) string {
	return `<!--$?--><template id="B:0"></template><p>Loading</p><!--/$--><div hidden id="S:0"><h1>` + subject + `</h1>` +
		paragraphs(subject, 30) + `<a href="/code">Pruning</a></div><script>$RC("B:0","S:0")</script>`
}

// orchard has what readings differ in. The samples were crawled from it, so it never changes.
var orchard = map[string]string{
	"/": `<h1>Orchard</h1><a href="/long">Ledger</a><a href="/ruby">Loquat</a><a href="/pears">Pears</a><a href="/plums">Plums</a>` +
		`<a href="/code">Pruning</a>` + paragraphs("apples", 20),
	"/code": `<h1 id="top">Pruning<a href="#top">¶</a></h1><p>Cut in winter.</p><pre>for tree in row:` + "\n\n    tree.prune()\n\t" +
		`rest()</pre><p>rest()</p><h2 id="saws"><a href="#saws">#</a> Saws</h2><p>Ask <a href="/ruby">the grower</a> first.</p>` +
		paragraphs("cherries", 20),
	"/long":  `<h1>Ledger</h1><p>Kept by hand.</p><pre>a` + "\n  " + `b</pre>` + paragraphs("quinces", 900) + `<p>Lorem ipsum dolor.</p>`,
	"/ruby":  `<h1><ruby>枇<rt>び</rt>杷<rp>(</rp><rt>わ</rt><rp>)</rp></ruby></h1><p>Ripe in June.</p>` + paragraphs("loquats", 20),
	"/pears": streamed("pears"),
	"/plums": streamed("plums"),
}

// serveOrchard makes some replacements in every page, and gives each response a nonce.
func serveOrchard(replacements ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/sitemap.xml" {
			fmt.Fprint(w, `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
			for _, path := range slices.Sorted(maps.Keys(orchard)) {
				fmt.Fprintf(w, "<url><loc>http://%s%s</loc><lastmod>2025-03-03</lastmod></url>", r.Host, path)
			}
			fmt.Fprint(w, "</urlset>")
			return
		}
		main, found := orchard[r.URL.Path]
		if !found {
			http.NotFound(w, r)
			return
		}
		page := `<!doctype html><html lang="en"><title>The orchard: ` + r.URL.Path + `</title><script nonce="` + rand.Text() +
			`"></script><nav><a href="/">Home</a><a href="/long">Ledger</a></nav><main>` + main + `</main><footer>Since 1902</footer>`
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, strings.NewReplacer(replacements...).Replace(page))
	}
}

var releasedCommand = flag.String("released", "", "write the sample of the reading of this sitewalk command, which has none yet")

func TestWriteReadingSample(t *testing.T) {
	if *releasedCommand == "" {
		t.Skip("-released names no command to crawl with")
	}
	server, path := httptest.NewServer(serveOrchard()), filepath.Join(t.TempDir(), "sample.db")
	defer server.Close()
	for _, profile := range upgradedProfiles {
		must(exec.CommandContext(t.Context(), *releasedCommand,
			"crawl", server.URL, "--db", path, "--allow-private", "--site", string(profile), "--profile", string(profile)).Output())(t)
	}
	written := must(os.ReadFile(path))(t)
	crawl := must(archive.New(openSQLite(t, written)).Latest(t.Context(), "audit"))(t)
	folder := fmt.Sprint("testdata/reading", must(crawl.Page(t.Context(), "/"))(t).Reading)
	must(0, os.Mkdir(folder, 0o755))(t)
	writeZipped(t, folder+"/sqlite.db.gz", written)
}

// upgrade is a crawl by an earlier release, and the next by this one.
type upgrade struct {
	*testing.T
	store         storage.Storage
	before, after *archive.Crawl
}

// wasFlat reports whether the earlier release kept flat, cut text, and had other words for ruby and streamed parts.
func (u upgrade) wasFlat() bool { return must(u.before.Page(u.Context(), "/"))(u.T).Reading < 3 }

// staysFlat reports whether it also kept no HTML to read again.
func (u upgrade) staysFlat() bool {
	return u.wasFlat() && u.before.Site == string(sitewalk.ProfileInventory)
}

func afterEachUpgrade(t *testing.T, replacements []string, test func(upgrade)) {
	folders := must(filepath.Glob("testdata/reading*"))(t)
	if len(folders) == 0 {
		t.Fatal("there are no samples")
	}
	for _, folder := range folders {
		for _, profile := range upgradedProfiles {
			t.Run(filepath.Base(folder)+"/"+string(profile), func(t *testing.T) {
				u := upgrade{T: t, store: adapters["sqlite"](t, folder)}
				u.before = must(archive.New(u.store).Latest(t.Context(), string(profile)))(t)
				u.after = u.recrawl(replacements...)
				test(u)
			})
		}
	}
}

func (u upgrade) recrawl(replacements ...string) *archive.Crawl {
	options := sitewalk.Options{Profile: sitewalk.Profile(u.before.Site), AllowPrivate: true, Gap: sitewalk.NoLimit}
	crawler := must(sitewalk.New(u.store, options))(u.T).With(sitewalk.Wiring{Transport: pipes.Serve(u.T, serveOrchard(replacements...))})
	return must(crawler.CrawlAs(u.Context(), u.before.Site, u.before.StartURL))(u.T)
}

func (u upgrade) want(what string, got []string, want ...string) {
	u.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if diff := cmp.Diff(want, got); diff != "" {
		u.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// wantChanges takes those that are certain. Without HTML, the words of the pages with ruby or streamed parts are unknown.
func (u upgrade) wantChanges(before, after *archive.Crawl, want ...string) {
	u.Helper()
	if u.staysFlat() {
		want = append(want, "unknown /pears", "unknown /plums", "unknown /ruby")
	}
	var got []string
	for _, entry := range must(inventory.New(u.store, inventory.Config{}).Changes(u.Context(), before, after))(u.T).Entries {
		for _, page := range entry.Pages {
			line := fmt.Sprint(entry.Kind, " ", urls.RequestURI(page.URL))
			if entry.Kind == inventory.ChangeText {
				line += " " + entry.Summary[strings.LastIndex(entry.Summary, "changed text: "):]
			}
			got = append(got, line)
		}
	}
	u.want("changes", got, want...)
}

func (u upgrade) wantAudit(want ...string) {
	u.Helper()
	gate := audit.Gate{FailOn: audit.Notice, OnlyNew: true}
	result, verdict, err := must(audit.New(u.store, audit.Options{}))(u.T).AuditAtGate(u.Context(), u.after, nil, gate)
	must(0, err)(u.T)
	var got []string
	for finding := range result.Findings() {
		if finding.New || finding.MaybeNew {
			got = append(got, "new "+finding.Rule+" "+urls.RequestURI(finding.URL))
		}
	}
	for _, cause := range result.Resolved {
		got = append(got, "resolved "+cause.Rule)
	}
	u.want("findings", got, want...)
	if verdict.Passed != (want == nil) || result.Baseline != u.before.ID {
		u.Errorf("against crawl %d the gate says %+v", result.Baseline, verdict)
	}
}

func TestTheFirstRecrawlAfterAnUpgradeShowsNoChanges(t *testing.T) {
	afterEachUpgrade(t, nil, func(u upgrade) {
		var resent, misread []string
		for _, page := range all(u.T, inventory.New(u.store, inventory.Config{}).ContentSince(u.Context(), u.before, u.after)) {
			resent = append(resent, urls.RequestURI(page.Content.URL))
		}
		if u.staysFlat() { // An index of that crawl has other words for them.
			misread = []string{"/pears", "/plums", "/ruby"}
		}
		u.want("content for an index", resent, misread...)
		u.wantChanges(u.before, u.after)
		u.wantChanges(u.after, u.before)
		u.wantAudit()
		if u.after.Assessment.Standing != storage.StandingSound || u.after.Fingerprint != u.before.Fingerprint {
			u.Errorf("the crawl is %s, with the fingerprint %s", u.after.Assessment.Standing, u.after.Fingerprint)
		}
	})
}

// resumedStore gives the later crawl a page that the earlier release read, as if that had begun it.
type resumedStore struct {
	storage.Storage
	crawl int64
	page  storage.Page
}

func (s resumedStore) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	pages, err := s.Storage.Pages(ctx, site, crawl, span)
	for i, page := range pages {
		if crawl == s.crawl && page.URL == s.page.URL {
			pages[i] = s.page
			pages[i].Graph = page.Graph
		}
	}
	return pages, err
}

func TestACrawlResumedAfterAnUpgradeShowsNoChanges(t *testing.T) {
	afterEachUpgrade(t, nil, func(u upgrade) {
		u.store = resumedStore{u.store, u.after.ID, must(u.before.Page(u.Context(), "/code"))(u.T)}
		u.wantChanges(u.before, must(archive.New(u.store).Crawl(u.Context(), u.after.Site, u.after.ID))(u.T))
	})
}

func TestTheFirstRecrawlAfterAnUpgradeShowsEdits(t *testing.T) {
	edits := []string{
		"The orchard: /code", "The orchard: how to prune", "Cut in winter.", "Cut in spring.", "Kept by hand.", "Kept by Ann.",
		`<a href="/ruby">the grower</a>`, "the grower", "/plums</title>", `/plums</title><meta name="robots" content="noindex">`,
		"Ripe in June.", "Ripe in July.",
	}
	afterEachUpgrade(t, edits, func(u upgrade) {
		changes := []string{
			"title /code", "link_lost /code", "link_score /ruby", "indexability /plums",
			"text /code changed text: “Cut in winter.” became “Cut in spring.”",
			"text /long changed text: “Kept by hand.” became “Kept by Ann.”",
		}
		findings := []string{
			"new change.indexability /plums", "new index.noindex /plums", "new sitemap.bad-url /plums", "resolved content.near-duplicate",
			"new graph.one-inlink /ruby", "new sitemap.lastmod-stale /code", "new sitemap.lastmod-stale /long",
		}
		if !u.staysFlat() {
			changes = append(changes, "text /ruby changed text: “Ripe in June.” became “Ripe in July.”")
			findings = append(findings, "new sitemap.lastmod-stale /ruby")
		}
		u.wantChanges(u.before, u.after, changes...)
		u.wantAudit(findings...)
	})
}

func TestAnUpgradeFixesNothing(t *testing.T) {
	afterEachUpgrade(t, nil, func(u upgrade) {
		if !u.wasFlat() {
			u.Skip("it read the same words, so none of its findings is one that an upgrade ends")
		}
		ctx, auditor := u.Context(), must(audit.New(u.store, audit.Options{}))(u.T)
		must(audit.OpenFix(ctx, u.store, must(audit.LoadOrRun(ctx, u.store, u.before))(u.T), "content.thin", ""))(u.T)
		for _, crawl := range []*archive.Crawl{u.after, u.recrawl()} {
			must(auditor.Audit(ctx, crawl))(u.T)
			if fix := must(auditor.CheckFixes(ctx, crawl))(u.T)[0]; fix.State != audit.FixNotJudged {
				u.Errorf("after crawl %d the fix is %s: %s", crawl.ID, fix.State, fix.Detail)
			}
		}
	})
}

func TestARecheckAfterAnUpgradeFindsOnlyTheSitesOwnFixes(t *testing.T) {
	described := []string{"</title>", `</title><meta name="description" content="What grows in the orchard, and when it is ripe.">`}
	afterEachUpgrade(t, nil, func(u upgrade) {
		if !u.wasFlat() {
			u.Skip("it read the same words, so none of its findings is one that an upgrade ends")
		}
		ctx, auditor := u.Context(), must(audit.New(u.store, audit.Options{}))(u.T)
		for _, rule := range []string{"content.thin", "description.missing"} {
			must(audit.OpenFix(ctx, u.store, must(audit.LoadOrRun(ctx, u.store, u.before))(u.T), rule, ""))(u.T)
		}
		must(auditor.Audit(ctx, u.after))(u.T)
		options := audit.RecheckOptions{Wiring: sitewalk.Wiring{Transport: pipes.Serve(u.T, serveOrchard(described...))}}
		for _, crawl := range []*archive.Crawl{u.before, u.after} {
			var got []string
			for _, fix := range must(auditor.Recheck(ctx, crawl, options))(u.T) {
				got = append(got, fix.ID+" "+string(fix.State))
			}
			u.want(fmt.Sprint("fixes by crawl ", crawl.ID), got, "content.thin not_judged", "description.missing fixed")
		}
	})
}
