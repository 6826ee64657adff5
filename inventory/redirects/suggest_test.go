package redirects_test

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory/redirects"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

const shop = "https://shop.example"

// prose returns the same words for the same seed. Some are far commoner than others, as in a language.
func prose(seed, words int) string {
	zipf := rand.NewZipf(rand.New(rand.NewPCG(uint64(seed), 1)), 1.1, 2, 3000)
	text := make([]string, words)
	for i := range text {
		text[i] = fmt.Sprintf("w%x", zipf.Uint64())
	}
	return strings.Join(text, " ") + "."
}

// lightlyEdited changes one word in twelve, and adds a sentence.
func lightlyEdited(text string) string {
	words := strings.Fields(text)
	for i := 5; i < len(words); i += 12 {
		words[i] = "revised"
	}
	return strings.Join(words, " ") + " We have checked all of this again."
}

func article(title, text string, headers ...string) http.HandlerFunc {
	return testsite.HTML(fmt.Sprintf(`<title>%s | Shop</title><nav><a href="/">Home</a></nav><main><h1>%[1]s</h1><p>%s</p></main>
		<footer><p>%s</p></footer>`, title, text, prose(0, 200)), headers...)
}

// withHome adds pages that never change, and a homepage that links to every route.
func withHome(routes testsite.Routes) testsite.Routes {
	site := maps.Clone(routes)
	for i := range 12 {
		site[fmt.Sprint("/lasting-", i)] = article(fmt.Sprint("Lasting ", i), prose(9000+i, 80))
	}
	var links strings.Builder
	for _, path := range slices.Sorted(maps.Keys(site)) {
		fmt.Fprintf(&links, `<a href="%s">Read</a> `, path)
	}
	site["/"] = article("Welcome", prose(8000, 100)+"</p><p>"+links.String())
	return site
}

func crawlSite(t *testing.T, store storage.Storage, origin string, routes testsite.Routes, options sitewalk.Options) *archive.Crawl {
	t.Helper()
	options.AllowPrivate, options.Gap = true, sitewalk.NoLimit
	crawler, err := sitewalk.New(store, options)
	if err != nil {
		t.Fatal(err)
	}
	crawl, err := crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}).Crawl(t.Context(), origin+"/")
	if err != nil {
		t.Fatal(err)
	}
	return crawl
}

func planOf(t *testing.T, store storage.Storage, crawl *archive.Crawl, options redirects.SuggestOptions) *redirects.Plan {
	t.Helper()
	plan, err := redirects.Suggest(t.Context(), store, crawl, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// planAfter crawls each version of a site in turn.
func planAfter(t *testing.T, versions ...testsite.Routes) (plan *redirects.Plan) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		store := memory.New()
		var last *archive.Crawl
		for _, routes := range versions {
			last = crawlSite(t, store, shop, withHome(routes), sitewalk.Options{})
			time.Sleep(time.Hour)
		}
		plan = planOf(t, store, last, redirects.SuggestOptions{})
	})
	return plan
}

// wantTargets takes the shop's URLs as paths, and has "?" before a target that is too doubtful for a rule.
func wantTargets(t *testing.T, plan *redirects.Plan, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, s := range plan.Suggestions {
		to := strings.TrimPrefix(s.To, shop)
		if to != "" && s.Confidence < redirects.DefaultMinConfidence {
			to = "?" + to
		}
		got[strings.TrimPrefix(s.From, shop)] = to
	}
	if !maps.Equal(got, want) {
		t.Errorf("got %v, want %v\n%+v", got, want, plan)
	}
}

func TestSuggestFindsPostsWithNewSlugsTitlesAndEdits(t *testing.T) {
	before, after, want := testsite.Routes{}, testsite.Routes{}, map[string]string{}
	for i := range 60 {
		from, to, text := fmt.Sprintf("/2024/post-%d/", i), fmt.Sprintf("/kb/entry-%d/", 500+i), prose(i+1, 40+10*i)
		before[from] = article(prose(100+i, 4), text)
		after[to] = article(prose(200+i, 5), lightlyEdited(text))
		want[from] = to
	}
	wantTargets(t, planAfter(t, before, after), want)
}

func TestSuggestTellsASuccessorFromALookalike(t *testing.T) {
	text := prose(1, 200)
	variant := func(colour string) http.HandlerFunc { return article(colour+" kettle", text) }
	post := article("Descaling", text)
	for name, test := range map[string]struct {
		before, after testsite.Routes
		want          map[string]string
	}{
		"nothing like it": {testsite.Routes{"/a": post}, testsite.Routes{"/b": article("Other", prose(2, 200))}, map[string]string{"/a": ""}},
		"variants move, and one is dropped": {
			testsite.Routes{"/p/1": variant("Red"), "/p/2": variant("Blue"), "/p/3": variant("Green")},
			testsite.Routes{"/item/x": variant("Blue"), "/item/y": variant("Red")},
			map[string]string{"/p/1": "/item/y", "/p/2": "/item/x", "/p/3": ""},
		},
		"a variant stays": {
			testsite.Routes{"/red": variant("Red"), "/blue": variant("Blue")}, testsite.Routes{"/blue": variant("Blue")},
			map[string]string{"/red": ""},
		},
		"a longer page quotes it": {
			testsite.Routes{"/a": post},
			testsite.Routes{"/b": article("Limescale", lightlyEdited(text)), "/digest": article("Digest", text+prose(2, 400))},
			map[string]string{"/a": "/b"},
		},
		"a tag's archive has all of it": {
			testsite.Routes{"/a": post},
			testsite.Routes{
				"/b":           article("Limescale", lightlyEdited(text)),
				"/tag/kettle/": article("Tag: kettle", `</p><article><h2><a href="/b">Limescale</a></h2><p>`+text+"</p></article><p>"),
			},
			map[string]string{"/a": "/b"},
		},
		"merged": {
			testsite.Routes{"/a": post, "/care": article("Care", prose(2, 400))}, testsite.Routes{"/care": article("Care", text+prose(2, 400))},
			map[string]string{"/a": "?/care"},
		},
		"rewritten under its name": {
			testsite.Routes{"/old/descaling.html": post}, testsite.Routes{"/new/descaling/": article("Descaling", prose(2, 200))},
			map[string]string{"/old/descaling.html": "/new/descaling/"},
		},
		"only pages that cannot be indexed": {
			testsite.Routes{"/a": post},
			testsite.Routes{
				"/b": article("Descaling", text, "X-Robots-Tag: noindex"),
				"/c": article("Descaling", text, `Link: </lasting-1>; rel="canonical"`),
			},
			map[string]string{"/a": ""},
		},
	} {
		t.Run(name, func(t *testing.T) { wantTargets(t, planAfter(t, test.before, test.after), test.want) })
	}
}

func TestSuggestGoesByWhatTheOldURLAnswers(t *testing.T) {
	post := article("Descaling", prose(1, 200))
	redirect := func(status int, to string) http.HandlerFunc { return testsite.Status(status, "Location: "+to) }
	moved, settled := map[string]string{"/a": "/b"}, map[string]string{}
	for name, test := range map[string]struct {
		after   testsite.Routes
		want    map[string]string
		unknown int
	}{
		"410":           {testsite.Routes{"/a": testsite.Status(410)}, moved, 0},
		"soft 404":      {testsite.Routes{"/a": article("Page not found", "Sorry.")}, moved, 0},
		"rightly":       {testsite.Routes{"/a": redirect(301, "/b")}, settled, 0},
		"another site":  {testsite.Routes{"/a": redirect(301, "https://other.example/")}, settled, 0},
		"for now":       {testsite.Routes{"/a": redirect(302, "/b")}, moved, 0},
		"in a chain":    {testsite.Routes{"/a": redirect(301, "/hop"), "/hop": redirect(301, "/b")}, moved, 0},
		"to home":       {testsite.Routes{"/a": redirect(301, "/")}, moved, 0},
		"to a dead end": {testsite.Routes{"/a": redirect(301, "/nothing")}, moved, 0},
		"wrongly":       {testsite.Routes{"/a": redirect(301, "/lasting-1")}, moved, 0},
		"to sign in":    {testsite.Routes{"/a": redirect(302, "/lasting-1")}, settled, 1},
		"an outage":     {testsite.Routes{"/a": testsite.Status(500)}, settled, 1},
		"disallowed":    {testsite.Routes{"/a": post, "/robots.txt": testsite.Text("User-agent: *\nDisallow: /a")}, settled, 1},
	} {
		t.Run(name, func(t *testing.T) {
			test.after["/b"] = post
			plan := planAfter(t, testsite.Routes{"/a": post}, test.after)
			wantTargets(t, plan, test.want)
			if len(plan.Unknown) != test.unknown {
				t.Errorf("unknown: %v", plan.Unknown)
			}
		})
	}
}

func TestSuggestLooksThroughEveryCrawlAndMakesNoChain(t *testing.T) {
	text, back := prose(1, 200), article("Back", prose(2, 200))
	plan := planAfter(t,
		testsite.Routes{"/v1": article("First", text), "/back": back},
		testsite.Routes{"/v2": article("Second", text), "/short": testsite.Status(301, "Location: /v2")},
		testsite.Routes{"/v3": article("Third", text), "/back": back},
		testsite.Routes{"/v3": article("Third", text), "/back": back})
	wantTargets(t, plan, map[string]string{"/v1": "/v3", "/v2": "/v3", "/short": "/v3"})
}

func TestAListSettlesWhatALimitHid(t *testing.T) {
	store, post := memory.New(), article("Descaling", prose(1, 200))
	crawlSite(t, store, shop, withHome(testsite.Routes{"/z": post}), sitewalk.Options{})
	after := withHome(testsite.Routes{"/b": post})
	limited := crawlSite(t, store, shop, after, sitewalk.Options{MaxPages: 12})
	plan := planOf(t, store, limited, redirects.SuggestOptions{})
	wantTargets(t, plan, map[string]string{})

	var list sitewalk.Options
	for _, page := range plan.Unknown {
		list.URLs = append(list.URLs, page.URL)
	}
	crawlSite(t, store, shop, after, list)
	plan = planOf(t, store, limited, redirects.SuggestOptions{})
	wantTargets(t, plan, map[string]string{"/z": "/b"})
	if len(plan.Unknown) != 0 {
		t.Errorf("unknown: %v", plan.Unknown)
	}
}

func TestSuggestAgainstAnotherSite(t *testing.T) {
	const other = "https://new.example"
	store, text := memory.New(), prose(1, 200)
	old := crawlSite(t, store, shop, withHome(testsite.Routes{"/a": article("Descaling", text)}), sitewalk.Options{})
	routes := withHome(testsite.Routes{"/b": article("Limescale", text)})

	want := map[string]string{"/": other + "/", "/a": other + "/b"}
	for i := range 12 {
		want[fmt.Sprint("/lasting-", i)] = fmt.Sprint(other, "/lasting-", i)
	}
	moved := crawlSite(t, store, other, routes, sitewalk.Options{})
	wantTargets(t, planOf(t, store, moved, redirects.SuggestOptions{Against: old.Site}), want)

	for path, handler := range routes {
		routes[path] = func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("X-Robots-Tag", "noindex")
			handler(w, r)
		}
	}
	preview := crawlSite(t, store, "https://preview.example", routes, sitewalk.Options{})
	wantTargets(t, planOf(t, store, preview, redirects.SuggestOptions{Against: old.Site, AsLive: shop}), map[string]string{"/a": "/b"})

	if _, err := redirects.Suggest(t.Context(), store, old, redirects.SuggestOptions{}); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("a first crawl gave %v", err)
	}
}

func TestCrawlsWithoutTextAreMatchedByHash(t *testing.T) {
	store, post, minimal := memory.New(), article("Descaling", prose(1, 200)), sitewalk.Options{Keep: sitewalk.KeepMinimal}
	crawlSite(t, store, shop, withHome(testsite.Routes{"/a": post, "/dropped": article("Dropped", prose(2, 200))}), minimal)
	plan := planOf(t, store, crawlSite(t, store, shop, withHome(testsite.Routes{"/b": post}), minimal), redirects.SuggestOptions{})
	wantTargets(t, plan, map[string]string{"/a": "/b", "/dropped": ""})
	if len(plan.Caveats) == 0 {
		t.Error("nothing says that the crawls kept no text")
	}
}
