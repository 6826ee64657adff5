// Package audittest audits a website inside go test, with no network.
//
//	func TestSite(t *testing.T) {
//		audittest.Handler(t, "https://shop.example", newServer(), audittest.Config{})
//	}
package audittest

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/fetch/pipes"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// Config shapes a test's crawl and audit. The zero value runs every rule and fails on errors.
type Config struct {
	// FailOn is the least severity that fails the test. Default: [audit.Error].
	FailOn audit.Severity
	// ReportOnly keeps findings from failing the test, for one that looks at the result itself. Default: false.
	ReportOnly bool
	// Audit and Rules are as for [audit.New]. The rule http.slow is always off, since it would
	// make the test depend on the machine's load. Default: the other built-in rules.
	Audit audit.Options
	Rules []audit.Rule
	// Crawl is as for [sitewalk.New], but by default keeps to the one host, and does not wait for a Crawl-delay or back off.
	// Its Check may name storage.CheckAssets: the site's own assets are then asked of the handler, and other hosts' are left
	// unasked. storage.CheckOutside fails the test, as it takes the network.
	Crawl sitewalk.Options
	// Wiring is as for [sitewalk.Crawler.With]. Its Transport is replaced. Default: none.
	Wiring sitewalk.Wiring
	// CleanURLs has [FS] serve about.html at /about too, as many static hosts do. Default: false.
	CleanURLs bool
}

// Handler crawls and audits a handler, fails the test once for each cause that is bad enough,
// and returns the result.
//
// The URL is the homepage's as it is published. The handler gets the requests for that
// host, so canonicals and sitemaps that name the live site are judged as they will be there.
// A crawl that a limit or a refusal leaves incomplete fails the test too, as it may hide a fault.
func Handler(t testing.TB, url string, handler http.Handler, config Config) *audit.Result {
	t.Helper()
	config.FailOn = cmp.Or(config.FailOn, audit.Error)
	if !config.FailOn.Valid() {
		t.Fatalf("audittest: FailOn %q is not error, warning or notice", config.FailOn)
	}
	store := memory.New()
	config.Audit.Disable = append(slices.Clip(config.Audit.Disable), "http.slow")
	auditor, err := audit.New(store, config.Audit, config.Rules...)
	must(t, err)
	options := config.Crawl
	must(t, checkConfig(config))
	options.Check = nil
	options.Scope = cmp.Or(options.Scope, sitewalk.ScopeHost)
	options.Backoff = cmp.Or(options.Backoff, time.Millisecond)
	options.MaxCrawlDelay = cmp.Or(options.MaxCrawlDelay, time.Nanosecond)
	options.LongCrawlDelay = cmp.Or(options.LongCrawlDelay, sitewalk.CrawlDelayCap)
	options.MaxRetryAfter = cmp.Or(options.MaxRetryAfter, time.Millisecond)
	crawler, err := sitewalk.New(store, options)
	must(t, err)
	config.Wiring.Transport = pipes.Serve(t, handler)
	crawl, err := crawler.With(config.Wiring).Crawl(t.Context(), url)
	must(t, err)
	if options.Check = config.Crawl.Check; len(options.Check) > 0 {
		crawl, err = checkOwnAssets(t.Context(), store, crawl, options, config.Wiring)
		must(t, err)
	}
	result, err := auditor.Audit(t.Context(), crawl)
	must(t, err)
	if config.ReportOnly {
		return result
	}
	for _, reason := range crawl.Incomplete {
		if reason != storage.ReasonURLList {
			t.Errorf("audittest: the crawl is incomplete: %s", assess.Shortfall(reason))
		}
	}
	for _, cause := range result.Causes {
		if cause.Severity.AtLeast(config.FailOn) {
			t.Error(describe(cause, result.Rule(cause.Rule)))
		}
	}
	return result
}

// FS is [Handler] for the files of a static site, served as a static host would: a folder by its
// index.html, and never as a list. Compression is the host's business, so http.uncompressed is off too.
func FS(t testing.TB, url string, files fs.FS, config Config) *audit.Result {
	t.Helper()
	config.Audit.Disable = append(slices.Clip(config.Audit.Disable), "http.uncompressed")
	return Handler(t, url, newStaticHost(url, files, config.CleanURLs), config)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("audittest: %v", err)
	}
}

func describe(cause audit.Cause, rule audit.RuleResult) string {
	const shown = 5
	lines := []string{fmt.Sprintf("%s %s: %s", cause.Severity, cause.Rule, cause.Summary)}
	for finding := range cause.Findings() {
		if len(lines) > shown {
			lines = append(lines, fmt.Sprintf("and %s more", textutil.Number(cause.Count-shown)))
			break
		}
		lines = append(lines, listing.Finding(finding, cause, ""))
	}
	if rule.Fix != "" {
		lines = append(lines, "Fix: "+rule.Fix)
	}
	for i := range lines {
		lines[i] = textutil.Printable(lines[i])
	}
	return strings.Join(lines, "\n")
}

// staticHost differs from http.FileServerFS where that would make or hide a fault: it does not
// redirect /index.html, list a folder, or declare a charset that the page lacks.
type staticHost struct {
	files fs.FS
	// root is the path at which the files are published, ending in a slash.
	root      string
	cleanURLs bool
}

func newStaticHost(url string, files fs.FS, cleanURLs bool) staticHost {
	host := staticHost{files: files, root: "/", cleanURLs: cleanURLs}
	if start, err := urls.ParseTyped(url); err == nil { // If not, the crawl says so.
		host.root = urls.Path(urls.Folder(start.URL))
	}
	return host
}

func (h staticHost) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !strings.HasPrefix(r.URL.EscapedPath(), h.root) {
		http.NotFound(w, r)
		return
	}
	name := strings.SplitN(r.URL.Path, "/", strings.Count(h.root, "/")+1)
	file := name[len(name)-1]
	if file == "" || strings.HasSuffix(file, "/") {
		file += "index.html"
	}
	content, err := fs.ReadFile(h.files, file)
	if err != nil && h.cleanURLs {
		if content, err = fs.ReadFile(h.files, file+".html"); err == nil {
			file += ".html"
		}
	}
	if err == nil {
		if kind, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(file)), ";"); kind != "" {
			w.Header().Set("Content-Type", kind)
		}
		http.ServeContent(w, r, file, time.Time{}, bytes.NewReader(content))
	} else if _, err := fs.Stat(h.files, file+"/index.html"); err == nil {
		folder := *r.URL
		folder.Path += "/"
		folder.RawPath = ""
		http.Redirect(w, r, folder.RequestURI(), http.StatusMovedPermanently)
	} else {
		http.NotFound(w, r)
	}
}
