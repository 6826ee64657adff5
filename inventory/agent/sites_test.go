package agent_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/agenttest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/embedtest"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/inventory/agent"
	"github.com/sitewalk-go/sitewalk/inventory/embed"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const rival = "http://rival.example"

func TestWithoutACrawlEveryToolSaysHowToStartOne(t *testing.T) {
	for state, want := range map[storage.CrawlState]string{
		"":                       "There is no crawl yet",
		storage.CrawlRunning:     "crawl 1 is under way",
		storage.CrawlInterrupted: "crawl 1 was interrupted",
		storage.CrawlFailed:      "crawl 1 failed (no such host)",
	} {
		store, lease := memory.New(), storage.Lease{Site: "kitchen.example", Token: "token"}
		if state != "" {
			must(t, store.Acquire(t.Context(), lease, time.Now()))
			must(t, store.Commit(t.Context(),
				storage.Batch{Lease: lease, Crawl: &storage.Crawl{Site: lease.Site, ID: 1, State: state, Error: "no such host"}}))
		}
		everyToolRefuses(t, connect(t, store, agent.Config{}), want, `run "sitewalk crawl URL"`)
		session := connect(t, store, agent.Config{HowToCrawl: "Press Crawl."})
		everyToolRefuses(t, session, want+"*Press Crawl.")
		with(agenttest.Calls[0], `"crawl":1`, "Press Crawl.").Check(t, session, origin, true)
	}
}

func TestEachCallSeesTheLatestCrawl(t *testing.T) {
	store := memory.New()
	session := connect(t, store, agent.Config{})
	everyToolRefuses(t, session, "no crawl yet")
	for i, later := range []bool{false, true} {
		must(t, tryCrawl(t, store, "kitchen.example", origin, sitewalk.Options{}, agenttest.Site(later)))
		call{Tool: "find_orphan_pages", Arguments: `{}`, Want: []string{fmt.Sprintf(`"crawl":%d,*"orphans":%d,`, i+1, i)}}.Check(t,
			session, origin, false)
	}
}

func TestOneOfSeveralSitesIsChosen(t *testing.T) {
	store := kitchen(t)
	if tryCrawl(t, store, "typo.example", "http://typo.example", sitewalk.Options{}, nil) == nil {
		t.Fatal("a site without a homepage was crawled")
	}
	session := connect(t, store, agent.Config{})
	agenttest.Exercise(t, session, origin)

	routes := testsite.Routes{"/": testsite.Links("http://blog.rival.example/post"), "/post": testsite.Links("/")}
	must(t, tryCrawl(t, store, "customer-7", rival, sitewalk.Options{}, routes))
	for _, c := range agenttest.Calls[1:] {
		with(c, `"site":"kitchen.example"`, c.Want...).Check(t, session, origin, false)
		c.Want = []string{"customer-7, kitchen.example and typo.example. Choose one"}
		c.Check(t, session, origin, true)
	}
	for _, row := range [][]string{
		{
			"get_site_inventory", `{}`,
			`{"total":3,"sites":[{"site":"customer-7","home":"http://rival.example/"*"site":"kitchen.example"*"crawl":2,*"state":"failed"`,
		},
		{"get_site_inventory", `{"offset":1,"limit":1}`, `"next_offset":2,"sites":[{"site":"kitchen.example","home":"/","crawl":2`},
		{"get_site_inventory", `{"site":"rival.example"}`, `{"site":"customer-7"`},
		{"get_page_detail", `{"url":"http://kitchen.example/contact"}`, `{"site":"kitchen.example"`},
		{"get_page_detail", `{"url":"kitchen.example/contact"}`, `{"site":"kitchen.example"`},
		{"get_page_detail", `{"url":"http://blog.rival.example/post"}`, `{"site":"customer-7"`},
		{"suggest_internal_links", `{"from":"http://kitchen.example/contact"}`, `{"site":"kitchen.example"`},
	} {
		call{Tool: row[0], Arguments: row[1], Want: row[2:]}.Check(t, session, origin, false)
	}
}

// A scoped server must say the very same whether or not the store has another site.
func TestAScopeRevealsNoOtherSite(t *testing.T) {
	store := kitchen(t)
	crawlTwice(t, store, "http://second.example")
	transcript := func() (answers []string) {
		for _, scope := range [][]string{{"kitchen.example"}, {"kitchen.example", "second.example"}, {"uncrawled.example"}, {""}, nil} {
			session := connect(t, store, agent.Config{Scope: agent.Sites(scope...)})
			for _, c := range agenttest.Calls {
				byURL := call{Tool: c.Tool, Arguments: `{"url":"` + rival + `/"}`}
				for _, c := range []call{
					c, byURL, with(c, `"site":"rival.example"`), with(c, `"site":"`+rival+`","crawl":1`), with(c, `"site":"x"`),
				} {
					text, _ := agenttest.Ask(t, session, c.Tool, c.Arguments)
					answers = append(answers, fmt.Sprint(scope, c.Tool, c.Arguments, text))
				}
			}
		}
		return answers
	}
	without := transcript()
	crawlTwice(t, store, rival)
	for i, answer := range transcript() {
		if answer != without[i] {
			t.Errorf("another site changed\n%s\nto\n%s", without[i], answer)
		}
	}
	agenttest.Exercise(t, connect(t, store, agent.Config{Scope: agent.Sites("rival.example", "rival.example", "uncrawled.example")}), rival)
}

func TestAnEmptyOrFailingScopeSeesNothing(t *testing.T) {
	store := kitchen(t)
	everyToolRefuses(t, connect(t, store, agent.Config{Scope: agent.Sites()}), "There is no crawl yet")
	failing := func(context.Context) ([]string, error) { return []string{"kitchen.example"}, errors.New("no accounts") }
	everyToolRefuses(t, connect(t, store, agent.Config{Scope: failing}), "Its log has the cause")
	panicking := func(context.Context) ([]string, error) { panic("no accounts") }
	everyToolRefuses(t, connect(t, store, agent.Config{Scope: panicking}), "Its log has the cause")
}

// watchedStore counts the times that a crawl's pages are listed, and can fail to.
type watchedStore struct {
	storage.Storage
	listings atomic.Int32
	failure  error
}

func (s *watchedStore) Pages(ctx context.Context, site string, crawl int64, span storage.Range) ([]storage.Page, error) {
	s.listings.Add(1)
	if s.failure != nil {
		return nil, s.failure
	}
	return s.Storage.Pages(ctx, site, crawl, span)
}

func TestEachRequestHasItsOwnScopeAndAllShareTheCache(t *testing.T) {
	type customer struct{}
	store := &watchedStore{Storage: kitchen(t)}
	crawlTwice(t, store, rival)
	handler := agent.New(store, agent.Config{Scope: func(ctx context.Context) ([]string, error) {
		site, _ := ctx.Value(customer{}).(string)
		return []string{site}, nil
	}}).Handler()
	as := func(site string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			handler.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), customer{}, site)))
		}
	}
	agenttest.Exercise(t, connectTo(t, as("kitchen.example")), origin)
	agenttest.Exercise(t, connectTo(t, as("rival.example")), rival)
	everyToolRefuses(t, connectTo(t, handler), "There is no crawl yet")

	store.listings.Store(0)
	agenttest.Calls[0].Check(t, connectTo(t, as("kitchen.example")), origin, false)
	if n := store.listings.Load(); n > 0 {
		t.Errorf("a later request listed the crawl's pages %d times", n)
	}
}

func TestAStoresErrorsStayInTheLog(t *testing.T) {
	const secret = "a row of rival.example"
	for _, failure := range []error{
		errors.New(secret), fmt.Errorf("%s: %w", secret, storage.ErrNotFound), fmt.Errorf("%s: %w", secret, sitewalk.ErrInvalid),
	} {
		var log bytes.Buffer
		store := &watchedStore{Storage: kitchen(t), failure: failure}
		session := connect(t, store, agent.Config{Scope: agent.Sites("kitchen.example"), Logger: slog.New(slog.NewTextHandler(&log, nil))})
		for _, c := range agenttest.Calls {
			if text, result := agenttest.Ask(t, session, c.Tool, c.Arguments); !result.IsError || strings.Contains(text, "rival") {
				t.Errorf("%s answered %s", c.Tool, text)
			}
		}
		if !strings.Contains(log.String(), secret) {
			t.Errorf("the log has only %q", log.String())
		}
	}
}

func TestAnEmbeddersErrorIsToldOnlyWithoutAScope(t *testing.T) {
	store, server := kitchen(t), &embedtest.Server{}
	server.FailAll(embedtest.Failure{Status: http.StatusForbidden, Message: "rival.example used the quota"})
	shared := inventory.New(store, inventory.Config{Embedder: server.Client(t, embed.Config{})})
	for _, scope := range []agent.Scope{nil, agent.Sites("kitchen.example")} {
		found, err := agent.New(store, agent.Config{Inventory: shared, Scope: scope}).
			SemanticSearch(t.Context(), agent.SemanticInput{Query: "bread"})
		must(t, err)
		if found.Complete || strings.Contains(found.Shortfall, "rival") != (scope == nil) {
			t.Errorf("with a scope: %t; shortfall: %s", scope != nil, found.Shortfall)
		}
	}
}
