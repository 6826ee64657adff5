package report_test

import (
	"encoding/xml"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/report"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// crawlWithDeadLinks crawls and audits a site whose homepage links to some missing pages.
func crawlWithDeadLinks(t *testing.T, store storage.Storage, anchor string, targets ...string) *archive.Crawl {
	t.Helper()
	body := "<!doctype html><title>A page with dead links</title>"
	for _, target := range targets {
		body += fmt.Sprintf(`<p><a href="%s">%s</a></p>`, target, anchor)
	}
	crawler, err := sitewalk.New(store, sitewalk.Options{})
	if err != nil {
		t.Fatal(err)
	}
	site := testsite.New(t, testsite.Routes{"/": testsite.HTML(body)})
	crawl, err := crawler.With(sitewalk.Wiring{Transport: site.Transport()}).Crawl(t.Context(), "https://example.com")
	if err == nil {
		_, err = audit.LoadOrRun(t.Context(), store, crawl)
	}
	if err != nil {
		t.Fatal(err)
	}
	return crawl
}

// junitOutcomes checks a file's counts and names, and returns the messages of its cases by how they ended.
func junitOutcomes(t *testing.T, text string) map[string][]string {
	t.Helper()
	var file struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Cases    []struct {
			Class string `xml:"classname,attr"`
			Name  string `xml:"name,attr"`
			End   struct {
				XMLName xml.Name
				Message string `xml:"message,attr"`
			} `xml:",any"`
		} `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	outcomes, names := map[string][]string{}, map[string]bool{}
	for _, c := range file.Cases {
		outcomes[c.End.XMLName.Local] = append(outcomes[c.End.XMLName.Local], c.End.Message)
		names[c.Class+c.Name] = true
	}
	if file.Tests != len(file.Cases) || len(names) != file.Tests || file.Failures != len(outcomes["failure"]) {
		t.Errorf("%d cases have %d names, and the file says %d with %d failures", len(file.Cases), len(names), file.Tests, file.Failures)
	}
	return outcomes
}

func TestJUnitFailsWhatTheGateFails(t *testing.T) {
	store := memory.New()
	crawlWithDeadLinks(t, store, "a", "/old")
	second := crawlWithDeadLinks(t, store, "]]>\x01\xff\uffff&lt;", "/old", "/new")
	third := crawlWithDeadLinks(t, store, "a", "/old")
	for _, test := range []struct {
		crawl    *archive.Crawl
		onlyNew  bool
		failures int
	}{{second, false, 1}, {second, true, 1}, {third, false, 1}, {third, true, 0}} {
		var out strings.Builder
		options := report.PipelineOptions{Gate: audit.Gate{FailOn: audit.Error, OnlyNew: test.onlyNew}}
		verdict, err := report.WriteJUnit(t.Context(), &out, store, test.crawl, options)
		if err != nil {
			t.Fatal(err)
		}
		outcomes := junitOutcomes(t, out.String())
		if len(outcomes["failure"]) != test.failures || verdict.Passed != (test.failures == 0) || outcomes[""] == nil {
			t.Errorf("crawl %d, only new %t: %+v with the failures %q", test.crawl.ID, test.onlyNew, verdict, outcomes["failure"])
		}
		if skipped := strings.Join(outcomes["skipped"], "\n"); !strings.Contains(skipped, "Unknown, because") {
			t.Errorf("nothing is unknown in %s", skipped)
		}
	}
}

func TestPipelineFormatsAreBounded(t *testing.T) {
	store := memory.New()
	crawl := crawlWithDeadLinks(t, store, strings.Repeat("long ", 200), testsite.Paths(200)...)
	var junit, markdown strings.Builder
	options := report.PipelineOptions{Gate: audit.Gate{FailOn: audit.Error}}
	if _, err := report.WriteJUnit(t.Context(), &junit, store, crawl, options); err != nil {
		t.Fatal(err)
	}
	if _, err := report.WriteMarkdown(t.Context(), &markdown, store, crawl, options); err != nil {
		t.Fatal(err)
	}
	if failures := len(junitOutcomes(t, junit.String())["failure"]); failures == 0 || failures > 26 || markdown.Len() > 5000 {
		t.Errorf("%d failures, and a summary of %d bytes", failures, markdown.Len())
	}
}

func TestMarkdownTellsWhatIsNewAndQuotesTheSite(t *testing.T) {
	store := memory.New()
	crawlWithDeadLinks(t, store, "a", "/kept", "/mended")
	crawl := crawlWithDeadLinks(t, store, "` @octocat &lt;img> | [x](y)", "/kept", "/new?`@octocat[x](y)|")
	var out strings.Builder
	options := report.PipelineOptions{Gate: audit.Gate{FailOn: audit.Error, OnlyNew: true}}
	if _, err := report.WriteMarkdown(t.Context(), &out, store, crawl, options); err != nil {
		t.Fatal(err)
	}
	text := out.String()
	order := regexp.MustCompile(`(?s): failed\n.*\| error \| 2 \| 1 \| 1 \|.*` +
		`Failing the gate.*Links to /new.*Resolved.*/mended.*Also to fix`)
	unquoted := regexp.MustCompile("`[^`\n]+`").ReplaceAllString(text, "")
	if !order.MatchString(text) || strings.ContainsAny(unquoted, "@<[`") {
		t.Error(text)
	}
}
