package release

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math"
	"testing"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/verify"
)

func all[T any](t *testing.T, list iter.Seq2[T, error]) (items []T) {
	t.Helper()
	for item, err := range list {
		items = append(items, must(item, err)(t))
	}
	return items
}

// contents is all that the library reads from a store, as JSON, by what it is.
type contents map[string]json.RawMessage

// note adds an answer, unless that is that there is none.
func note[T any](t *testing.T, c contents, name string) func(T, error) {
	return func(value T, err error) {
		t.Helper()
		if !errors.Is(err, storage.ErrNotFound) {
			c[name] = must(json.Marshal(must(value, err)(t)))(t)
		}
	}
}

func noteAll[T any](t *testing.T, c contents, name string, list iter.Seq2[T, error]) {
	t.Helper()
	note[[]T](t, c, name)(all(t, list), nil)
}

func contentsOf(t *testing.T, store storage.Storage) contents {
	ctx, c, crawls := t.Context(), contents{}, archive.New(store)
	// Or a sample's proof would lapse a month after it was made.
	svc := must(service.New(store, service.Config{Verify: verify.Config{MaxProofAge: math.MaxInt64}}))(t)
	noteAll(t, c, "sites", svc.Sites(ctx, ""))
	noteAll(t, c, "proofs", svc.Verifier().AllProofs(ctx))
	noteAll(t, c, "opt-outs", svc.Verifier().OptOuts(ctx))
	for _, site := range all(t, crawls.Sites(ctx)) {
		note[[]audit.Fix](t, c, site+" fixes")(audit.Fixes(ctx, store, site))
		note[[]audit.Waiver](t, c, site+" waivers")(audit.Waivers(ctx, store, site))
		noteAll(t, c, site+" checks", svc.Verifier().Checks(ctx, site))
		c.addWork(t, svc, site)
		for _, crawl := range all(t, crawls.Crawls(ctx, site)) {
			c.addCrawl(t, store, crawl)
		}
	}
	return c
}

func (c contents) addCrawl(t *testing.T, store storage.Storage, crawl *archive.Crawl) {
	ctx, name := t.Context(), fmt.Sprint(crawl.Site, " ", crawl.ID, " ")
	note[storage.Crawl](t, c, name+"record")(crawl.Crawl, nil)
	note[[]storage.QueuedURL](t, c, name+"queue")(store.Queue(ctx, crawl.Site, crawl.ID, storage.Range{Limit: 100}))
	note[*vitals.Survey](t, c, name+"vitals")(vitals.Load(ctx, store, crawl))
	result, err := audit.Load(ctx, store, crawl)
	note[*audit.Result](t, c, name+"audit")(result, err)
	if err == nil {
		for finding := range result.Findings() {
			note[audit.Finding](t, c, name+"finding "+finding.ID)(finding, nil)
		}
	}
	for _, file := range crawl.Robots {
		note[[]byte](t, c, name+file.URL)(crawl.RobotsText(ctx, file))
	}
	for _, file := range crawl.Sitemaps {
		note[[]storage.SitemapEntry](t, c, name+file.URL)(crawl.SitemapEntries(ctx, file))
	}
	for _, page := range all(t, crawl.Pages(ctx)) {
		if crawl.Site == templated && page.Outcome == storage.OutcomeRedirect {
			continue // They are many, and only make up its size.
		}
		name := name + page.URL + " "
		note[storage.Page](t, c, name+"record")(page, nil)
		note[[]byte](t, c, name+"HTML")(crawl.HTML(ctx, page))
		note[string](t, c, name+"text")(crawl.Text(ctx, page))
		note[[]storage.Link](t, c, name+"links")(crawl.Links(ctx, page))
		note[storage.Details](t, c, name+"details")(crawl.Details(ctx, page))
		noteAll(t, c, name+"inbound links", crawl.InboundLinks(ctx, page))
	}
}

// lacking returns the path of the first part of some decoded JSON that a later form has lost or changed, or "".
// An object may have gained fields.
func lacking(was, now any) string {
	switch was := was.(type) {
	case map[string]any:
		now, _ := now.(map[string]any)
		for name, value := range was {
			if path := lacking(value, now[name]); path != "" {
				return "." + name + path
			}
		}
	case []any:
		now, _ := now.([]any)
		if len(now) != len(was) {
			return fmt.Sprintf(" had %d items, and has %d", len(was), len(now))
		}
		for i := range was {
			if path := lacking(was[i], now[i]); path != "" {
				return fmt.Sprintf("[%d]%s", i, path)
			}
		}
	default:
		if was != now {
			return fmt.Sprintf(" was %v, and is %v", was, now)
		}
	}
	return ""
}

func TestLackingAllowsOnlyAddedFields(t *testing.T) {
	decode := func(text string) (value any) {
		must(0, json.Unmarshal([]byte(text), &value))(t)
		return value
	}
	for now, want := range map[string]string{
		`{"a":[{"b":1,"c":2}],"d":3}`: "",
		`{"a":[{"b":2}]}`:             ".a[0].b was 1, and is 2",
		`{"a":[{"B":1}]}`:             ".a[0].b was 1, and is <nil>",
		`{}`:                          ".a had 1 items, and has 0",
	} {
		if got := lacking(decode(`{"a":[{"b":1}]}`), decode(now)); got != want {
			t.Errorf("%s: got %q, want %q", now, got, want)
		}
	}
}
