package audittest_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/audittest"
	"github.com/sitewalk-go/sitewalk/internal/demo"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// recorder keeps the failures that would be a test's.
type recorder struct {
	testing.TB
	failures []string
}

func (r *recorder) Error(args ...any) { r.failures = append(r.failures, fmt.Sprint(args...)) }

func (r *recorder) Errorf(format string, args ...any) { r.Error(fmt.Sprintf(format, args...)) }

func (r *recorder) Fatalf(format string, args ...any) {
	r.Errorf(format, args...)
	runtime.Goexit()
}

func failures(t *testing.T, test func(testing.TB)) []string {
	r := &recorder{TB: t}
	var running sync.WaitGroup
	running.Go(func() { test(r) })
	running.Wait()
	return r.failures
}

func TestTheDemosPlantedFaultsAreAllFound(t *testing.T) {
	const url = "http://localhost"
	config := audittest.Config{ReportOnly: true, Crawl: sitewalk.Options{Check: []storage.Check{storage.CheckAssets}}}
	findings := slices.Collect(audittest.Handler(t, url, demo.Handler(), config).Findings())
	for _, fault := range demo.Faults {
		for _, want := range fault.Findings {
			if want.Rule == "outside.broken" {
				continue // A handler has no other site to link to.
			}
			if !slices.ContainsFunc(findings, func(f audit.Finding) bool { return f.Rule == want.Rule && f.URL == url+want.Path }) {
				t.Errorf("%s: there is no %s at %s", fault.Description, want.Rule, want.Path)
			}
		}
	}
}

func page(title string, links ...string) *fstest.MapFile {
	html := "<title>" + title + "</title>"
	for _, link := range links {
		html += `<a href="` + link + `">Another page</a>`
	}
	return &fstest.MapFile{Data: []byte(html)}
}

func TestFS(t *testing.T) {
	files := fstest.MapFS{
		"index.html":       page("The front page", "guide", "about.html", "about", "img/", "a b.html"),
		"about.html":       page("About the site"),
		"a b.html":         page("With a space"),
		"guide/index.html": page("The user's guide", "../index.html"),
		"img/logo.png":     {},
	}
	brokenPath := regexp.MustCompile(`Links to (\S+), which answers HTTP 404`)
	for cleanURLs, want := range map[bool][]string{false: {"/docs/about", "/docs/img/"}, true: {"/docs/img/"}} {
		failed := failures(t, func(t testing.TB) {
			audittest.FS(t, "https://site.example/docs/", files, audittest.Config{CleanURLs: cleanURLs})
		})
		if len(failed) != 1 || !strings.HasPrefix(failed[0], "error link.broken: ") || !strings.Contains(failed[0], "\nFix: Correct") {
			t.Fatalf("CleanURLs %t: got %q, want one cause of broken links, with its fix", cleanURLs, failed)
		}
		var got []string
		for _, match := range brokenPath.FindAllStringSubmatch(failed[0], -1) {
			got = append(got, match[1])
		}
		slices.Sort(got)
		got = slices.Compact(got)
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("CleanURLs %t (-want +got):\n%s", cleanURLs, diff)
		}
	}
}

func TestWhatFailsATest(t *testing.T) {
	fine := testsite.HTML(`<title>A page with a title</title><a href="/other">Other</a><a href="https://app.site.example/">App</a>`)
	for name, c := range map[string]struct {
		url    string
		config audittest.Config
		want   string
	}{
		"not a warning":   {url: "https://site.example"},
		"not a subdomain": {url: "https://site.example", config: audittest.Config{Crawl: sitewalk.Options{MaxPages: 2}}},
		"unless asked":    {"https://site.example", audittest.Config{FailOn: audit.Warning}, "warning html.viewport"},
		"plain HTTP":      {"http://site.example", audittest.Config{}, "error security.http"},
		"not a rule that's off": {
			url: "http://site.example", config: audittest.Config{Audit: audit.Options{Disable: []string{"security.http"}}},
		},
		"an incomplete crawl": {"https://site.example", audittest.Config{Crawl: sitewalk.Options{MaxPages: 1}}, "reached the page limit"},
		"a wrong option": {
			"https://site.example", audittest.Config{Audit: audit.Options{Disable: []string{"nothing"}}}, `"nothing" is neither`,
		},
		"a wrong severity": {"https://site.example", audittest.Config{FailOn: "fatal"}, `"fatal" is not`},
		"a wrong URL":      {"ftp://site.example", audittest.Config{}, "its scheme is ftp"},
	} {
		got := strings.Join(failures(t, func(t testing.TB) { audittest.Handler(t, c.url, fine, c.config) }), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
