package browsertest

import (
	"fmt"
	"html"
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const (
	shop   = "shop.example"
	origin = "http://" + shop
	home   = origin + "/"
)

// fixture is a store and the latest crawl in it.
type fixture struct {
	t     *testing.T
	store storage.Storage
	crawl *archive.Crawl
	// result, unless nil, is reported in place of the stored audit.
	result *audit.Result
}

func crawled(t *testing.T, routes Routes, options sitewalk.Options) *fixture {
	t.Helper()
	return (&fixture{t: t, store: memory.New()}).recrawled(routes, options)
}

func (f *fixture) recrawled(routes Routes, options sitewalk.Options) *fixture {
	f.t.Helper()
	options.Backoff = 1
	crawler, err := sitewalk.New(f.store, options)
	must(f.t, err)
	f.crawl, err = crawler.With(sitewalk.Wiring{Transport: New(f.t, routes).Transport()}).Crawl(f.t.Context(), home)
	if f.crawl == nil { // One that failed has a report all the same.
		f.t.Fatal(err)
	}
	return f
}

// audited runs the built-in rules and the given ones.
func (f *fixture) audited(rules ...audit.Rule) *fixture {
	return f.auditedWith(audit.Options{}, rules)
}

// auditedBy runs only the given rules.
func (f *fixture) auditedBy(rules ...audit.Rule) *fixture {
	var options audit.Options
	for _, rule := range audit.Rules() {
		options.Disable = append(options.Disable, rule.ID)
	}
	return f.auditedWith(options, rules)
}

func (f *fixture) auditedWith(options audit.Options, rules []audit.Rule) *fixture {
	f.t.Helper()
	auditor, err := audit.New(f.store, options, rules...)
	must(f.t, err)
	_, err = auditor.Audit(f.t.Context(), f.crawl)
	must(f.t, err)
	return f
}

// unjoined splits the audit's causes into their parts, as in the long audits that earlier releases stored.
func (f *fixture) unjoined() *fixture {
	f.t.Helper()
	result, err := audit.Load(f.t.Context(), f.store, f.crawl)
	must(f.t, err)
	var parts []audit.Cause
	for _, cause := range result.Causes {
		parts = append(parts, cause.Split()...)
	}
	result.Causes = parts
	f.result = result
	return f
}

// measured gives the homepage vitals of its own, and the other pages the origin's.
func (f *fixture) measured() *fixture {
	f.t.Helper()
	api := &cruxtest.Server{
		Key:     "key",
		URLs:    map[string]cruxtest.Record{home: {LCP: 2501, INP: 501}},
		Origins: map[string]cruxtest.Record{origin: {CLS: "0.10"}},
	}
	client, err := vitals.New(vitals.Config{
		Key:       api.Key,
		BaseURL:   "https://crux.example",
		Transport: New(f.t, Routes{"*": api.ServeHTTP}).Transport(),
		Options:   vitals.Options{PerMinute: sitewalk.NoLimit},
	})
	must(f.t, err)
	_, err = client.Measure(f.t.Context(), f.store, f.crawl)
	must(f.t, err)
	return f
}

func demoSite() Routes { return Routes{"*": demo.Handler().ServeHTTP} }

// onEveryPage reports so many causes on every page, each with the evidence that is given for the page and the cause.
func onEveryPage(causes int, evidence func(url, cause string) string) audit.Rule {
	return pageRule("test.many", audit.Error, func(pass *audit.Pass, page *audit.Page) {
		for i := range causes {
			key := fmt.Sprint("Fault ", i)
			pass.Report(audit.Fault{URL: page.URL, Message: key, Subject: key, Cause: key, Evidence: evidence(page.URL, key)})
		}
	})
}

func briefEvidence(_, cause string) string { return "Evidence of " + cause }

// perPage gives each page a cause of its own, which quotes its title.
func perPage() audit.Rule {
	return pageRule("test.title", audit.Warning, func(pass *audit.Pass, page *audit.Page) {
		pass.Report(audit.Fault{URL: page.URL, Message: "The title is " + page.Title, Evidence: page.Title, Cause: page.URL})
	})
}

func pageRule(id string, severity audit.Severity, check func(*audit.Pass, *audit.Page)) audit.Rule {
	return audit.Rule{
		ID: id, Severity: severity, Title: "A title", Why: "It matters.", Fix: "Fix it.", Local: true,
		Check: func(pass *audit.Pass) { pass.EachPage(func(page *audit.Page) { check(pass, page) }) },
	}
}

// hostileCrawl has markup in every place from which the report quotes, and findings at URLs that must never become links.
func hostileCrawl(t *testing.T) *fixture {
	t.Helper()
	const hostile = `</script><img src=x onerror="document.title='run'"><!--<script>` + "\u202e\u2069"
	text := html.EscapeString(hostile)
	page := HTML(`<title>` + text + `</title><h1>` + text + `</h1><meta name=description content="` + text + `">
		<link rel=canonical href="javascript:alert(1)"><img src="https://elsewhere.example/i.png">
		<a href="/twin">` + text + `</a> <a href="/gone?'><img src=x>">` + text + `</a>
		<a href="javascript:alert(1)">x</a> <a href="/%E2%80%AE/caf%C3%A9">y</a>`)
	routes := Routes{
		"/": page, "/twin": page, "/%E2%80%AE/caf%C3%A9": page, "*": Status(http.StatusNotFound),
		"/robots.txt": Text(
			"User-agent: GPTBot\nDisallow: /\nUser-agent: bingbot\nDisallow: /twin\nDisallow: /" + hostile + "\n" + hostile),
	}
	rule := audit.Rule{ID: "test.hostile", Severity: audit.Error, Title: hostile, Why: hostile, Fix: hostile}
	rule.Check = func(pass *audit.Pass) {
		pass.Report(audit.Fault{URL: "javascript:alert(1)", Message: hostile, Evidence: hostile})
		pass.Unknown(hostile, "javascript:alert(2)")
	}
	return crawled(t, routes, sitewalk.Options{}).audited(rule, perPage())
}
