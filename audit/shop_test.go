package audit_test

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const shopURL = "https://shop.example"

// shop is a site that changes between crawls, for the tests of what follows findings over time.
type shop struct {
	*testing.T
	store   storage.Storage
	site    *testsite.Site
	options sitewalk.Options
	auditor *audit.Auditor
	crawl   *archive.Crawl
	result  *audit.Result

	mu     sync.Mutex
	routes testsite.Routes
}

// shopPage is a page with a title, unless that is empty, and links.
func shopPage(title string, links ...string) http.HandlerFunc {
	body := "<title>" + title + "</title><h1>About " + title + "</h1>"
	for _, link := range links {
		body += fmt.Sprintf(`<a href="%s">To %[1]s</a>`, link)
	}
	return testsite.HTML(body)
}

// shopScenario starts from a site whose two inner pages link to a missing one, and of which one has no title.
func shopScenario(t *testing.T, name string, test func(*shop)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &shop{T: t, store: memory.New(), routes: testsite.Routes{
				"/":  shopPage("The shop's front", "/a", "/b"),
				"/a": shopPage("All about apples", "/", "/gone"),
				"/b": shopPage("", "/", "/gone"),
			}}
			s.site = testsite.New(t, testsite.Routes{"*": func(w http.ResponseWriter, r *http.Request) {
				s.mu.Lock()
				handler := s.routes[r.URL.Path]
				s.mu.Unlock()
				if handler == nil {
					handler = http.NotFound
				}
				handler(w, r)
			}})
			s.use(audit.Options{})
			test(s)
		})
	})
}

func shopMust[T any](value T, err error) func(*shop) T {
	return func(s *shop) T {
		s.Helper()
		if err != nil {
			s.Fatal(err)
		}
		return value
	}
}

func (s *shop) use(options audit.Options, rules ...audit.Rule) {
	s.auditor = shopMust(audit.New(s.store, options, rules...))(s)
}

func (s *shop) change(routes testsite.Routes) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.routes, routes)
}

func (s *shop) wiring() sitewalk.Wiring { return sitewalk.Wiring{Transport: s.site.Transport()} }

func (s *shop) crawlOnly() {
	s.Helper()
	time.Sleep(time.Minute)
	s.crawl = shopMust(shopMust(sitewalk.New(s.store, s.options))(s).With(s.wiring()).Crawl(s.Context(), shopURL))(s)
}

// visit crawls, audits and checks the fixes.
func (s *shop) visit() []audit.Fix {
	s.Helper()
	s.crawlOnly()
	s.result = shopMust(s.auditor.Audit(s.Context(), s.crawl))(s)
	return shopMust(s.auditor.CheckFixes(s.Context(), s.crawl))(s)
}

// finding returns the one finding of a rule at a path.
func (s *shop) finding(rule, path string) audit.Finding {
	s.Helper()
	found := slices.DeleteFunc(slices.Collect(s.result.Findings()),
		func(f audit.Finding) bool { return f.Rule != rule || f.URL != shopURL+path })
	if len(found) != 1 {
		s.Fatalf("%s has %d findings at %s", rule, len(found), path)
	}
	return found[0]
}

func (s *shop) open(id string) { shopMust(audit.OpenFix(s.Context(), s.store, s.result, id, ""))(s) }

func (s *shop) wantFix(fixes []audit.Fix, state audit.FixState, detail string) {
	s.Helper()
	if len(fixes) != 1 || fixes[0].State != state || !strings.Contains(fixes[0].Detail, detail) {
		s.Errorf("want one fix that is %s, with %q in its detail; got %+v", state, detail, fixes)
	}
}

// shopErrors lists the errors among some causes' findings that a filter keeps, as "rule path".
func shopErrors(causes []audit.Cause, keep func(audit.Finding) bool) (list []string) {
	for _, cause := range causes {
		for finding := range cause.Findings() {
			if finding.Severity == audit.Error && (keep == nil || keep(finding)) {
				list = append(list, finding.Rule+" "+strings.TrimPrefix(finding.URL, shopURL))
			}
		}
	}
	slices.Sort(list)
	return list
}

func (s *shop) wantList(what string, got []string, want ...string) {
	s.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		s.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
