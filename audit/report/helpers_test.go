package report

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const home = "https://site.example/"

// fixture is a store, and the latest crawl and audit in it.
type fixture struct {
	t      *testing.T
	store  storage.Storage
	crawl  *archive.Crawl
	result *audit.Result
	// unjoinedResult, unless nil, is reported in place of the stored audit.
	unjoinedResult *audit.Result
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
	// A crawl that fails gives an error too, and has a report all the same.
	crawl, err := crawler.With(sitewalk.Wiring{Transport: New(f.t, routes).Transport()}).Crawl(f.t.Context(), home)
	if crawl == nil {
		f.t.Fatal(err)
	}
	f.crawl = crawl
	return f
}

// audited runs the built-in rules.
func (f *fixture) audited() *fixture { return f.auditedWith(audit.Options{}) }

// auditedBy runs only the given rules, so that a test does not depend on the built-in ones' words.
func (f *fixture) auditedBy(rules ...audit.Rule) *fixture {
	var options audit.Options
	for _, rule := range audit.Rules() {
		options.Disable = append(options.Disable, rule.ID)
	}
	return f.auditedWith(options, rules...)
}

func (f *fixture) auditedWith(options audit.Options, rules ...audit.Rule) *fixture {
	f.t.Helper()
	auditor, err := audit.New(f.store, options, rules...)
	must(f.t, err)
	f.result, err = auditor.Audit(f.t.Context(), f.crawl)
	must(f.t, err)
	return f
}

// unjoined splits the audit's causes into their parts, as in the long audits that earlier releases stored.
func (f *fixture) unjoined() *fixture {
	var parts []audit.Cause
	for _, cause := range f.result.Causes {
		parts = append(parts, cause.Split()...)
	}
	f.unjoinedResult = new(*f.result)
	f.unjoinedResult.Causes = parts
	return f
}

func (f *fixture) report() document { return f.reportWithin(defaultLimits()) }

func (f *fixture) reportWithin(limits limits) document {
	f.t.Helper()
	return f.reportWith(Options{Audit: f.unjoinedResult}, limits)
}

func (f *fixture) reportWith(options Options, limits limits) document {
	f.t.Helper()
	made, err := makeWithin(f.t.Context(), f.store, f.crawl, options, limits)
	must(f.t, err)
	var out strings.Builder
	_, err = made.WriteTo(&out)
	must(f.t, err)
	// This is how a browser without JavaScript reads it.
	root, err := html.ParseWithOptions(strings.NewReader(out.String()), html.ParseOptionEnableScripting(false))
	must(f.t, err)
	return document{f.t, out.String(), root}
}

// document is a report.
type document struct {
	t      *testing.T
	source string
	root   *html.Node
}

func attribute(node *html.Node, name string) string {
	for _, a := range node.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func (d document) find(match func(*html.Node) bool) (found []*html.Node) {
	for node := range d.root.Descendants() {
		if node.Type == html.ElementNode && match(node) {
			found = append(found, node)
		}
	}
	return found
}

// named returns the elements with an ID or, failing that, a tag.
func (d document) named(name string) []*html.Node {
	return d.find(func(node *html.Node) bool { return attribute(node, "id") == name || node.Data == name })
}

// text returns an element's words, with a space wherever there is a tag.
func (d document) text(name string) string {
	var words []string
	for _, element := range first(d.named(name), 1) {
		for node := range element.Descendants() {
			if node.Type == html.TextNode {
				words = append(words, strings.Fields(node.Data)...)
			}
		}
	}
	return strings.NewReplacer(" ,", ",", " .", ".", " :", ":").Replace(strings.Join(words, " "))
}

func (d document) says(name string, phrases ...string) {
	d.t.Helper()
	for _, phrase := range phrases {
		if text := d.text(name); !strings.Contains(text, phrase) {
			d.t.Errorf("%s does not say %q:\n%.2000s", name, phrase, text)
		}
	}
}

func (d document) neverSays(name string, phrases ...string) {
	d.t.Helper()
	for _, phrase := range phrases {
		if text := d.text(name); strings.Contains(text, phrase) {
			d.t.Errorf("%s says %q:\n%.2000s", name, phrase, text)
		}
	}
}

func (d document) data() (embedded data) {
	d.t.Helper()
	must(d.t, json.Unmarshal([]byte(d.named("data")[0].FirstChild.Data), &embedded))
	return embedded
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// demoSite is the demo on https. Its robots.txt and sitemap name it on http, so they are rewritten.
func demoSite() Routes {
	site := demo.Handler()
	secure := func(w http.ResponseWriter, r *http.Request) {
		plain := httptest.NewRecorder()
		site.ServeHTTP(plain, r)
		Text(strings.ReplaceAll(plain.Body.String(), "http://"+r.Host, "https://"+r.Host))(w, r)
	}
	return Routes{"/robots.txt": secure, "/sitemap.xml": secure, "*": site.ServeHTTP}
}

// rule reports what faults returns for each page.
func rule(id string, severity audit.Severity, faults func(*audit.Page) []audit.Fault) audit.Rule {
	return audit.Rule{
		ID: id, Severity: severity, Title: "Title of " + id, Why: "Why " + id + " matters.",
		Fix: "How to fix " + id + ".", Local: true, Minimal: true,
		Check: func(pass *audit.Pass) {
			pass.EachPage(func(page *audit.Page) {
				for _, fault := range faults(page) {
					fault.URL = page.URL
					pass.Report(fault)
				}
			})
		},
	}
}

// onEveryPage has some causes, each of which is on every page.
func onEveryPage(id string, severity audit.Severity, causes int) audit.Rule {
	return rule(id, severity, func(*audit.Page) (faults []audit.Fault) {
		for i := range causes {
			key := fmt.Sprint("Fault ", i)
			faults = append(faults, audit.Fault{Message: key, Subject: key, Cause: key, Evidence: "Evidence of " + key})
		}
		return faults
	})
}

// perPage gives each page a cause of its own, which quotes its title.
func perPage(id string, severity audit.Severity) audit.Rule {
	return rule(id, severity, func(page *audit.Page) []audit.Fault {
		return []audit.Fault{{Message: "The title is " + page.Title, Evidence: page.Title, Cause: page.URL}}
	})
}

const hostile = `</script><img src=x onerror="document.title='run'"><!--<script>` + "\u202e\u2069"

// hostileSite has markup in every place from which the report quotes.
func hostileSite() Routes {
	text := html.EscapeString(hostile)
	page := HTML(`<title>` + text + `</title><h1>` + text + `</h1><meta name=description content="` + text + `">
		<link rel=canonical href="javascript:alert(1)"><img src="https://elsewhere.example/i.png">
		<a href="/twin">` + text + `</a> <a href="/gone?'><img src=x>">` + text +
		`</a> <a href="javascript:alert(1)">x</a> <a href="/%E2%80%AE/caf%C3%A9">y</a>`)
	return Routes{
		"/": page, "/twin": page, "/%E2%80%AE/caf%C3%A9": page,
		"/robots.txt": Text(
			"User-agent: GPTBot\nDisallow: /\nUser-agent: bingbot\nDisallow: /twin\nDisallow: /" + hostile + "\n" + hostile),
		"*": Status(http.StatusNotFound),
	}
}

// hostileRule reports at a URL that must never become a link.
func hostileRule() audit.Rule {
	return audit.Rule{ID: "test.hostile", Severity: audit.Error, Title: hostile, Why: hostile, Fix: hostile, Check: func(pass *audit.Pass) {
		pass.Report(audit.Fault{URL: "javascript:alert(1)", Message: hostile, Evidence: hostile})
		pass.Unknown(hostile, "javascript:alert(2)")
	}}
}
