package main

import (
	"encoding/csv"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/cruxtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// editable serves a homepage whose HTML a test can change, and counts the requests.
type editable struct {
	html     atomic.Pointer[string]
	requests atomic.Int64
}

func (e *editable) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.requests.Add(1)
	if r.URL.Path == "/" {
		testsite.HTML(*e.html.Load())(w, r)
	} else {
		http.NotFound(w, r)
	}
}

func (e *editable) set(html string) *editable {
	e.html.Store(&html)
	return e
}

func wantExit(t *testing.T, line string, want int, message string) {
	t.Helper()
	if code, _, stderr := command(t, "", strings.Fields(line)...); code != want || !strings.Contains(stderr, message) {
		t.Errorf("sitewalk %s: got exit code %d and %q, want %d and %q", line, code, stderr, want, message)
	}
}

func TestFailOn(t *testing.T) {
	const titled = "<title>A page with a title</title>"
	site := new(editable).set(titled)
	url := serve(t, site)
	wantExit(t, "crawl --fail-on error "+url, 0, "")
	wantExit(t, "crawl --fail-on warning --report audit.html "+url, exitFound, "--fail-on warning matched")
	if report, err := os.ReadFile("audit.html"); err != nil || !strings.Contains(string(report), "Pages without a mobile viewport") {
		t.Errorf("a crawl that matched --fail-on wrote no report: %v", err)
	}
	wantExit(t, "crawl --fail-on warning --only-new "+url, 0, "")
	wantExit(t, "crawl --fail-on warning --only-new --db :memory: "+url, exitFound, "no earlier crawl")

	site.set(titled + `<a href="/gone">A link</a>`)
	wantExit(t, "crawl --fail-on error --only-new "+url, exitFound, "matched 1 new finding since crawl 3\n")
	wantExit(t, "crawl --fail-on error --only-new --baseline 4 "+url, 0, "")
	wantExit(t, "crawl --fail-on error --only-new --baseline 1 "+url, exitFound, "matched 1 new finding since crawl 1\n")

	before := site.requests.Load()
	wantExit(t, "audit --fail-on error", exitFound, "matched 1 finding\n")
	wantExit(t, "audit --fail-on error --disable social.*,link.broken", 0, "")
	wantText(t, succeed(t, "audit --threshold title_max_columns=5"), "Long titles (title.long)")
	succeed(t, "fix waive link.broken --reason known --until 30d")
	wantExit(t, "audit --fail-on error", 0, "")
	wantExit(t, "fix waive link.broken --reason known --until 2020-01-01", exitUsage, "needs an expiry")
	wantText(t, succeed(t, "export findings"), `"waived":true`)
	if site.requests.Load() != before {
		t.Error("auditing again requested the site")
	}
}

func TestFixAndRecheck(t *testing.T) {
	site := new(editable).set(`<a href="/gone">A link</a>`)
	url := serve(t, site)
	succeed(t, "crawl "+url)
	cause := decode[[]audit.Finding](t, succeed(t, "findings link.broken --json"))[0][0].Cause
	wantText(t, succeed(t, "findings"), "Links to /gone, which answers HTTP 404 Not Found (/) ["+cause+"]")
	wantText(t, succeed(t, "findings "+cause), "/: the link “A link”", "Fix: Correct or remove the link")
	wantText(t, succeed(t, "findings vitals.lcp"), "vitals.lcp: unknown", "were not measured")
	wantText(t, succeed(t, "fix open --note mine "+cause), "open         "+cause)
	succeed(t, "fix open title.missing")
	wantExit(t, "fix open title.long", exitFailed, `"sitewalk findings" lists`)
	wantExit(t, "recheck title.long", exitFailed, `"sitewalk fix list" lists`)

	site.set("No link")
	wantText(t, succeed(t, "recheck"), "fixed        "+cause, "still there  title.missing")
	site.set(`<title>A page with a title</title><a href="/gone">A link</a>`)
	wantText(t, succeed(t, "crawl "+url), "Fixes: 1 fixed and 1 regressed.", "Since crawl 1: 0 new findings, 1 resolved.")
	succeed(t, "fix close title.missing")
	wantExit(t, "fix close title.missing", exitFailed, "no fix or waiver")
	if list := decode[fixList](t, succeed(t, "fix list --json"))[0]; len(list.Fixes) != 1 || list.Fixes[0].Note != "mine" {
		t.Errorf("got %+v", list)
	}
}

func TestExportFindings(t *testing.T) {
	succeed(t, "crawl "+serve(t, demo.Handler()))
	findings := decode[audit.Finding](t, succeed(t, "export findings"))
	table, err := csv.NewReader(strings.NewReader(succeed(t, "export findings --format csv"))).ReadAll()
	if err != nil || len(table) != len(findings)+1 || strings.Join(table[0][:5], " ") != "rule severity url message cause" ||
		findings[0].Rule != "link.broken" {
		t.Errorf("CSV has %d rows against %d, error %v", len(table), len(findings), err)
	}
	if workbook := succeed(t, "export findings --format xlsx"); !strings.HasPrefix(workbook, "PK") {
		t.Error("the workbook is no zip file")
	}
	if rules := decode[[]audit.Rule](t, succeed(t, "rules --json"))[0]; len(rules) != len(audit.Rules()) {
		t.Errorf("there are %d rules", len(rules))
	}
	wantText(t, succeed(t, "rules title.long"), "wider than 60 columns", "title_max_columns")
}

func TestACrawlThatRobotsTxtStopsHasAFinding(t *testing.T) {
	url := serve(t, testsite.Text("User-agent: *\nDisallow: /"))
	wantExit(t, "crawl --report audit.html "+url, exitFailed, "robots.txt forbids it")
	if findings := decode[audit.Finding](t, succeed(t, "export findings")); len(findings) != 1 || findings[0].Rule != "robots.blocks-all" {
		t.Errorf("got %+v", findings)
	}
	if report, _ := os.ReadFile("audit.html"); !strings.Contains(string(report), "robots.txt shuts crawlers out") {
		t.Error("the report lacks the finding")
	}
}

func TestANewerCrawlThatFailedIsMentioned(t *testing.T) {
	url := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.UserAgent() == "Later" {
			http.NotFound(w, r)
		} else {
			testsite.HTML("Hello")(w, r)
		}
	}))
	succeed(t, "crawl "+url)
	wantExit(t, "crawl --agent Later "+url, exitFailed, "404")
	wantExit(t, "export findings", 0, "Crawl 2 is newer, but failed")
}

func TestFindingsCannotControlTheTerminal(t *testing.T) {
	url := serve(t, testsite.HTML("<html lang=\"&#27;[2J\u202e\u009b\"><a href=\"tel:%1b[2J%0aerror\">Call\u202e</a>"))
	for _, line := range []string{
		"crawl " + url, "findings", "findings html.lang", "findings link.tel-mailto", "fix open html.lang", "fix open link.tel-mailto",
	} {
		if out := succeed(t, line); strings.ContainsAny(out, "\x1b\u202e\u009b") || strings.Contains(out, "\nerror”") {
			t.Errorf("sitewalk %s printed %q", line, out)
		}
	}
}

func TestCoreWebVitals(t *testing.T) {
	const key = "a-secret-key"
	url := serve(t, testsite.HTML("<title>A page with a title</title>"))
	api := httptest.NewServer(&cruxtest.Server{Key: key, Origins: map[string]cruxtest.Record{url: {LCP: 4100}}})
	defer api.Close()
	t.Setenv(cruxURLVariable, api.URL)
	wantText(t, succeed(t, "crawl "+url), "because Core Web Vitals were not measured")

	t.Setenv(cruxKeyVariable, "not-"+key)
	if code, stdout, stderr := command(t, "", "audit", "--vitals"); code != 0 ||
		!strings.Contains(stderr, "warning: Core Web Vitals") || strings.Contains(stdout+stderr, key) {
		t.Errorf("a wrong key gave exit code %d: %s%s", code, stdout, stderr)
	}
	t.Setenv(cruxKeyVariable, key)
	wantText(t, succeed(t, "crawl "+url), "as a whole is 4,100 ms")
	api.Close()
	wantText(t, succeed(t, "audit"), "as a whole is 4,100 ms")
}
