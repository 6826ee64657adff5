package sitewalk_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
)

// linking makes a page. A target that ends in "!" is nofollow.
func linking(url string, targets ...string) sitewalk.GraphPage {
	page := sitewalk.GraphPage{URL: url}
	for _, target := range targets {
		target, nofollow := strings.CutSuffix(target, "!")
		page.Links = append(page.Links, sitewalk.GraphLink{URL: target, Nofollow: nofollow})
	}
	return page
}

func TestLinkGraphMeasures(t *testing.T) {
	got := sitewalk.LinkGraph("start", slices.Values([]sitewalk.GraphPage{
		{URL: "start", RedirectsTo: "home"}, {URL: "older", RedirectsTo: "old"},
		{URL: "old", RedirectsTo: "b"}, {URL: "away", RedirectsTo: "outside"},
		{URL: "gone", Broken: true}, {URL: "to-gone", RedirectsTo: "gone"},
		{URL: "loop", RedirectsTo: "pool"}, {URL: "pool", RedirectsTo: "loop"},
		linking("home", "a", "a", "home", "start", "outside", "away"),
		linking("a", "older", "b", "to-gone", "loop", "gone", "gone"),
		linking("b", "c!", "old"),
		linking("c"),
		linking("orphan", "orphan", "island"),
		linking("island", "home"),
	}))
	equal(t, "nodes", got, []sitewalk.GraphNode{
		{URL: "a", Depth: new(1), Inbound: 1, Outbound: 1, BrokenLinks: []string{"gone", "loop", "to-gone"}},
		{URL: "b", Depth: new(2), Inbound: 1, Outbound: 1},
		{URL: "c", Depth: new(3), Inbound: 1},
		{URL: "home", Depth: new(0), Inbound: 1, Outbound: 1},
		{URL: "island", Inbound: 1, Outbound: 1},
		{URL: "orphan", Outbound: 1},
	}, cmpopts.IgnoreFields(sitewalk.GraphNode{}, "LinkScore"))
	equal(t, "no pages", sitewalk.LinkGraph("home", slices.Values([]sitewalk.GraphPage{})), nil)
}

func TestLinkScores(t *testing.T) {
	// Solved exactly. With x for what every page gets from jumps and dead ends, a page
	// has x plus 0.85 of the shares of those that link to it.
	for name, test := range map[string]struct {
		pages []sitewalk.GraphPage
		want  []float64
	}{
		"a ring is level": {
			[]sitewalk.GraphPage{linking("a", "b"), linking("b", "c"), linking("c", "a")}, []float64{100, 100, 100},
		},
		"a chain gathers": {
			[]sitewalk.GraphPage{linking("a", "b"), linking("b", "c"), linking("c")}, []float64{100 / 2.5725, 185 / 2.5725, 100},
		},
		"repeats count once": {
			[]sitewalk.GraphPage{linking("a", "b", "b", "b!", "c"), linking("b"), linking("c")}, []float64{100 / 1.425, 100, 100},
		},
		"nofollow and self do not": {
			[]sitewalk.GraphPage{linking("a", "a", "b", "c!"), linking("b", "b"), linking("c")}, []float64{100 / 1.85, 100, 100 / 1.85},
		},
	} {
		var got []float64
		for _, node := range sitewalk.LinkGraph("a", slices.Values(test.pages)) {
			got = append(got, node.LinkScore)
		}
		equal(t, name, got, test.want, cmpopts.EquateApprox(0, 1e-6))
	}
}

func TestLinkGraphIgnoresInputOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pages := make([]sitewalk.GraphPage, 500)
	target := func() string { return fmt.Sprint(random.IntN(520)) }
	for i := range pages {
		pages[i] = sitewalk.GraphPage{URL: fmt.Sprint(i), Broken: i%50 == 49}
		if i%10 == 1 {
			pages[i].RedirectsTo = target()
		}
		for range random.IntN(12) {
			pages[i].Links = append(pages[i].Links, sitewalk.GraphLink{URL: target(), Nofollow: random.IntN(8) == 0})
		}
	}
	want := sitewalk.LinkGraph("0", slices.Values(pages))
	for range 5 {
		shuffle(random, pages)
		for _, page := range pages {
			shuffle(random, page.Links)
		}
		equal(t, "nodes", sitewalk.LinkGraph("0", slices.Values(pages)), want)
	}
}

func shuffle[T any](random *rand.Rand, items []T) {
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
}

func TestACrawlsGraphUsesItsLinksAndTheirRel(t *testing.T) {
	scenario(t, "from a and area elements", func(w *world) {
		crawl := w.serve(Routes{"*": HTML(""),
			"/": HTML(`<map><area href=/area></map><a href=/ugc rel="UGC noopener"></a><a href=/ad rel=sponsored></a>
			<a href=/both rel=nofollow></a><a href=/both></a><link rel=next href=/next>`)}).crawl()
		var got []string
		for _, path := range []string{"/area", "/both", "/ugc", "/ad", "/next"} {
			graph := w.page(crawl, path).Graph
			got = append(got, fmt.Sprintf("%s %d %.0f", path, graph.Inbound, graph.LinkScore))
		}
		equal(w.T, "inbound links and scores", got, []string{"/area 1 100", "/both 1 100", "/ugc 1 70", "/ad 1 70", "/next 0 70"})
	})
}

// lacking is a store that gives an error in place of one blob, or with none leaves the blob out.
type lacking struct {
	storage.Storage
	hash storage.Hash
	err  error
}

func (l lacking) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	if l.err != nil && slices.Contains(hashes, l.hash) {
		return nil, l.err
	}
	blobs, err := l.Storage.Blobs(ctx, site, hashes)
	delete(blobs, l.hash)
	return blobs, err
}

func TestASignatureThatCannotBeReadFailsTheAnalysis(t *testing.T) {
	text, down := strings.Join(Paths(200), " "), errors.New("the store is down")
	scenario(t, "and the graph stays", func(w *world) {
		crawl := w.serve(Routes{"/": Links("/a", "/b"), "/a": HTML(text), "/b": HTML(text + " and more")}).crawl()
		want := w.lasting(crawl)
		equal(w.T, "pages in a group", crawl.Summary.DuplicatePages, 2)
		for answer, wantErr := range map[error]error{down: down, nil: storage.ErrNotFound} {
			store := lacking{Storage: w.store, hash: w.page(crawl, "/a").Blobs.Signature, err: answer}
			if _, err := sitewalk.Reanalyze(w.Context(), store, siteKey, crawl.ID); !errors.Is(err, wantErr) {
				w.Errorf("got error %v, want %v", err, wantErr)
			}
			equal(w.T, "pages", w.lasting(crawl), want)
		}
	})
}
