//go:build unix

package main

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// cms is a live site, and what is known of it without crawling.
type cms struct {
	home string
	// pages are its articles, by its own API, and orphan is the one of them that no other links to.
	pages  []string
	orphan string
	// lists matches its other pages that are for readers, and actions what must not be requested.
	lists, actions *regexp.Regexp
}

func TestWordPress(t *testing.T) {
	home := testsite.RealSite(t, "SITEWALK_WORDPRESS")
	site := cms{
		home: home, orphan: home + "spring-offer/",
		lists:   regexp.MustCompile(`(?i)^(?:(?:category|tag|author)/[\w-]+/|\d{4}/(?:\d\d/){0,2}|\d{4}/\d\d/[\w-]+/img_\d+/)?(?:page/\d+/)?$`),
		actions: regexp.MustCompile(`action=logout|_wpnonce=`),
	}
	for _, kind := range []string{"posts", "pages"} {
		for _, entry := range getJSON[[]struct{ Link string }](t, home+"wp-json/wp/v2/"+kind+"?per_page=100&_fields=link") {
			site.pages = append(site.pages, entry.Link)
		}
	}
	site.check(t)
}

func TestMediaWiki(t *testing.T) {
	home := testsite.RealSite(t, "SITEWALK_MEDIAWIKI")
	site := cms{
		home:    home,
		lists:   regexp.MustCompile(`^wiki/Category:`),
		actions: regexp.MustCompile(`action=(?:edit|submit|delete|purge|watch|rollback)|UserLogout`),
	}
	type answer struct {
		Query struct {
			Pages []struct {
				FullURL string
				// Categories is empty for the main page and the orphan.
				Categories []struct{}
			}
		}
	}
	const query = "api.php?action=query&generator=allpages&gaplimit=max&gapfilterredir=nonredirects" +
		"&prop=info|categories&cllimit=max&inprop=url&format=json&formatversion=2"
	for _, page := range getJSON[answer](t, home+query).Query.Pages {
		site.pages = append(site.pages, page.FullURL)
		if len(page.Categories) == 0 && !strings.HasSuffix(page.FullURL, "/Main_Page") {
			site.orphan = page.FullURL
		}
	}
	site.check(t)
}

func getJSON[T any](t *testing.T, url string) (value T) {
	t.Helper()
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil))(t)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if err := json.NewDecoder(response.Body).Decode(&value); err != nil {
		t.Fatalf("%s: %v", url, err)
	}
	return value
}

// requestLog is a transport that notes each URL.
type requestLog struct {
	mu   sync.Mutex
	urls []string
}

func (l *requestLog) RoundTrip(request *http.Request) (*http.Response, error) {
	l.mu.Lock()
	l.urls = append(l.urls, request.URL.String())
	l.mu.Unlock()
	return http.DefaultTransport.RoundTrip(request)
}

// check crawls and audits the site twice, under the defaults.
func (c cms) check(t *testing.T) {
	if len(c.pages) < 40 || !slices.Contains(c.pages, c.orphan) {
		t.Fatalf("the site lists %d pages, and the orphan %q", len(c.pages), c.orphan)
	}
	store, log := memory.New(), new(requestLog)
	crawler := must(sitewalk.New(store, sitewalk.Options{AllowPrivate: true}))(t).With(sitewalk.Wiring{Transport: log})
	auditor := must(audit.New(store, audit.Options{}))(t)
	questions := inventory.New(store, inventory.Config{})

	crawl := must(crawler.Crawl(t.Context(), c.home))(t)
	result := must(auditor.Audit(t.Context(), crawl))(t)
	t.Logf("%d requests", len(log.urls))
	c.checkPages(t, crawl)
	c.checkAudit(t, result)
	checkTopics(t, must(questions.Topics(t.Context(), crawl, inventory.TopicOptions{}))(t))

	again := must(crawler.Crawl(t.Context(), c.home))(t)
	if changes := must(questions.Changes(t.Context(), crawl, again))(t); len(changes.Entries) > 0 {
		t.Errorf("a recrawl has %d changes, such as %+v", len(changes.Entries), changes.Entries[0])
	}
	for finding := range must(auditor.Audit(t.Context(), again))(t).Findings() {
		if finding.New && finding.Rule != "http.slow" { // That depends on the machine.
			t.Errorf("a recrawl has a new finding: %s at %s", finding.Rule, finding.URL)
		}
	}
	if i := slices.IndexFunc(log.urls, c.actions.MatchString); i >= 0 {
		t.Errorf("an action was requested: %s", log.urls[i])
	}
}

func (c cms) checkPages(t *testing.T, crawl *archive.Crawl) {
	if !crawl.Complete {
		t.Errorf("the crawl is incomplete: %v", crawl.Incomplete)
	}
	unread, utility := slices.Clone(c.pages), 0
	for page, err := range crawl.Pages(t.Context()) {
		if err != nil {
			t.Fatal(err)
		}
		if page.Outcome != storage.OutcomeOK {
			continue
		}
		if i := slices.Index(unread, page.URL); i >= 0 {
			unread = slices.Delete(unread, i, i+1)
		} else if !c.lists.MatchString(strings.TrimPrefix(page.URL, c.home)) {
			utility++
		}
	}
	t.Logf("%d pages read: %d articles and %d utility pages", crawl.Counts.OK, len(c.pages)-len(unread), utility)
	if len(unread) > 0 || utility > 120 {
		t.Errorf("%d utility pages were read, and these articles were not: %v", utility, unread)
	}
}

func (c cms) checkAudit(t *testing.T, result *audit.Result) {
	errors, foundOrphan := 0, false
	for _, cause := range result.Causes {
		if cause.Severity == audit.Error {
			errors++
		}
	}
	for finding := range result.Findings() {
		foundOrphan = foundOrphan || finding.Rule == "graph.orphan" && finding.URL == c.orphan
	}
	t.Logf("%d causes, of which %d are errors", len(result.Causes), errors)
	if errors > 10 || len(result.Causes) > 40 {
		t.Errorf("there are %d errors and %d causes, want at most 10 and 40", errors, len(result.Causes))
	}
	if !foundOrphan {
		t.Errorf("%s is not reported as an orphan; the rule is %+v", c.orphan, result.Rule("graph.orphan"))
	}
}

var month = regexp.MustCompile(`(?i)\b(?:january|february|march|april|may|june|july|august|september|october|november|december)\b`)

func checkTopics(t *testing.T, topics *inventory.TopicMap) {
	if len(topics.Topics) == 0 {
		t.Error("there are no topics")
	}
	for _, topic := range topics.Topics {
		if month.MatchString(topic.Label) {
			t.Errorf("a topic is named %q", topic.Label)
		}
	}
}
