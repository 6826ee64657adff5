package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestATemplateChangeIsOneEntry(t *testing.T) {
	shop := hatShop()
	dated := func(format string) edition {
		return shop.each(func(path, page string) string { return page + fmt.Sprintf(format, len(page)%28+len(path)) })
	}
	framed := func(format string) edition {
		return shop.each(func(path, page string) string { return fmt.Sprintf("<title>"+format+"</title>", "Page "+path) + page })
	}
	inventoryProfile := sitewalk.Options{Profile: sitewalk.ProfileInventory, Gap: sitewalk.NoLimit}
	long := shop.each(func(_, page string) string {
		return page + strings.ReplaceAll(pageOn("More"), " More", "<p>Yet another line of More")
	})
	short := sitewalk.Options{MaxTextBytes: 700}
	runChangeCases(t, []changeCase{
		{
			name:   "menu links",
			after:  shop.replacing("</nav>", ` | <a href="/help">Help</a> | <a href="/caps">Caps</a></nav>`),
			ignore: "link_score",
			want:   []string{"link_gained: 6 pages gained links to /help and /caps"},
		},
		{
			name: "a link with a target for each page",
			after: shop.each(func(path, page string) string {
				return page + `<a href="https://social.example/?u=` + path + `">Share</a>`
			}),
			want: []string{"link_gained: 6 pages gained a link “Share”, each to a URL of its own"},
		},
		{
			name:  "a title suffix",
			after: shop.replacing("| Acme", "| Bolt Ltd"),
			want:  []string{"title: 6 pages changed title: “…| Acme” became “…| Bolt Ltd”"},
		},
		{
			name: "a prefix becomes a suffix", before: framed("Acme: %s"), after: framed("%s - Acme"), want: []string{
				"title: 6 pages changed title: “Acme: …” became “… - Acme”",
			},
		},
		{
			name:  "descriptions",
			after: shop.each(func(path, page string) string { return `<meta name=description content="On ` + path + `">` + page }),
			want:  []string{"description: 6 pages gained the missing description"},
		},
		{
			name: "a footer, without HTML", after: shop.replacing("Leeds", "York"), earlier: inventoryProfile, later: inventoryProfile,
			want: []string{"text: 6 pages changed text: “…by Acme in Leeds” became “…by Acme in York”"},
		},
		{
			name:  "a footer, and one page's own edit",
			after: shop.replacing("Leeds</footer>", "York<p>Call us</p></footer>", "Capsaa", "wool"),
			want: []string{
				"text: 6 pages changed text: “…by Acme in Leeds” became “…by Acme in York” (and 1 other edit)",
				"text: /caps changed text: “Capsaa Capsab Capsac Capsad…” became “wool Capsab Capsac Capsad…”",
			},
		},
		{
			name: "dates", before: dated("<p>Updated March %d, 2025</p>"), after: dated("<p>Updated April %d, 2026</p>"),
			want: []string{"text: 6 pages changed text: each has other figures or dates in “Updated #”"},
		},
		{
			name: "a banner on text that is cut short", before: long,
			after: long.replacing("<nav>", "<p>Sale now on</p><nav>"), earlier: short, later: short,
			want: []string{"text: 6 pages changed text: “Sale now on” was added"},
		},
		{
			name: "noindex", after: shop.replacing("<head>", "<head><meta name=robots content=noindex,nofollow>"),
			want: []string{"indexability: 6 pages stopped being indexable: nofollow, noindex"},
		},
		{
			name: "canonicals on another host", after: shop.each(func(path, page string) string {
				return `<link rel=canonical href="https://staging.example` + path + `">` + page
			}),
			want: []string{"indexability: 6 pages stopped being indexable: canonicalized"},
		},
		{
			name:   "depths",
			after:  shop.with(edition{"/": pageOn("Shop", "/caps", "/help"), "/caps": pageOn("Caps", "/hats")}),
			ignore: "link_score link_lost link_gained",
			want:   []string{"depth: 3 pages went deeper"},
		},
	})
}

func TestFieldsOfOnePage(t *testing.T) {
	shop := hatShop()
	caps := func(pairs ...string) edition {
		return shop.with(edition{"/caps": strings.NewReplacer(pairs...).Replace(shop["/caps"])})
	}
	long := strings.Repeat("<p>Filler</p>", 100)
	short := sitewalk.Options{MaxTextBytes: 500}
	runChangeCases(t, []changeCase{
		{name: "H1", after: caps("<h1>Caps", "<h1>Berets"), want: []string{"h1: /caps changed H1: “Caps” became “Berets”"}},
		{name: "language", after: caps(`"en"`, `"en-GB"`), want: []string{"language: /caps changed language: “en” became “en-GB”"}},
		{
			name:  "robots",
			after: caps("<head>", "<head><meta name=robots content=nosnippet>"),
			want:  []string{"robots: /caps changed robots directives: “nosnippet” was added"},
		},
		{
			name:  "canonical",
			after: caps("<head>", "<head><link rel=canonical href=/caps>"),
			want:  []string{"canonical: /caps gained the canonical “https://example.com/caps”"},
		},
		{
			name:  "schema types",
			after: caps("<head>", `<head><script type="application/ld+json">{"@context":"https://schema.org","@type":"Product"}</script>`),
			want:  []string{"schema_types: /caps changed schema types: “Product” was added"},
		},
		{
			name: "sitemap", before: shop.with(edition{"/sitemap.xml": "/caps"}), after: shop.with(edition{"/sitemap.xml": "/help"}),
			want: []string{"sitemap: /caps left the sitemap", "sitemap: /help joined the sitemap"},
		},
		{name: "an anchor", after: caps(">Home<", ">Start<"), want: []string{"text: /caps changed text: “Home” became “Start”"}},
		{
			name:   "Japanese",
			before: caps("</h1>", "</h1><p>私たちは自転車の修理を東京の店で毎日しています</p>"),
			after:  caps("</h1>", "</h1><p>私たちは自転車の修理を大阪の店で毎日しています</p>"),
			want:   []string{"text: /caps changed text: “…は自転車の修理を東京の店で毎日してい…” became “…は自転車の修理を大阪の店で毎日してい…”"},
		},
		{
			name: "text past what is kept", before: caps("</body>", long+"one"),
			after: caps("</body>", long+"two"), earlier: short, later: short,
			want: []string{"text: /caps changed text: the edit lies near or past the end of the text that is kept"},
		},
		{
			name: "only large shifts in score", after: shop.with(edition{"/caps": pageOn("Caps", "/help")}), ignore: "link_gained",
			want: []string{"link_score: /help rose in link score, from 34.2 to 49.3"},
		},
	})
}

func TestChangesAreRankedCountedAndFiltered(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		shop := hatShop().with(edition{"/sitemap.xml": "/hats/felt"})
		changes := f.changesOf(changeCase{
			before: shop,
			after:  shop.with(edition{"/hats": pageOn("Hats", "/hats/straw")}).replacing("Leeds", "York", "Caps |", "Berets |"),
		})
		entries, err := changes.Filter(inventory.ChangeFilter{URL: "/hats/felt"})
		f.must(err)
		felt, hats := origin+"/hats/felt", origin+"/hats"
		for i := range entries {
			entries[i].Pages, entries[i].Summary = entries[i].Pages[:1], ""
		}
		want := []inventory.Change{
			{
				Kind:      inventory.ChangeOrphaned,
				PageCount: 1,
				Pages:     []inventory.ChangedPage{{URL: felt, Before: "1 inbound link", After: "0 inbound links"}},
				LinkCount: 1,
				Links:     []inventory.ChangedLink{{Source: hats, Target: felt, Anchor: "See felt", Loss: inventory.LossLinkRemoved}},
			},
			{
				Kind: inventory.ChangeLinkLost, PageCount: 1, Pages: []inventory.ChangedPage{{URL: hats}},
				LinkCount: 1, Links: []inventory.ChangedLink{{Source: hats, Target: felt, Anchor: "See felt"}},
			},
			{
				Kind:      inventory.ChangeText,
				PageCount: 6,
				Pages:     []inventory.ChangedPage{{URL: felt, Before: "Made by Acme in Leeds", After: "Made by Acme in York"}},
			},
		}
		if diff := cmp.Diff(want, entries); diff != "" {
			f.Errorf("(-want +got):\n%s", diff)
		}
		wantCounts := []inventory.ChangeCount{
			{"orphaned", 1, 1}, {"title", 1, 1}, {"text", 1, 6}, {"link_lost", 1, 1}, {"link_score", 1, 1},
		}
		if diff := cmp.Diff(wantCounts, changes.Counts); diff != "" {
			f.Errorf("counts (-want +got):\n%s", diff)
		}
		if titles, err := changes.Filter(inventory.ChangeFilter{Kinds: []inventory.ChangeKind{inventory.ChangeTitle}}); err != nil ||
			len(titles) != 1 {
			f.Errorf("titles: got %v, %v", titles, err)
		}
		if _, err := changes.Filter(inventory.ChangeFilter{Kinds: []inventory.ChangeKind{"colour"}}); !errors.Is(err, sitewalk.ErrInvalid) {
			f.Errorf("a wrong kind: got %v", err)
		}
	})
}

func TestWhichCrawlsAreCompared(t *testing.T) {
	f := newFixture(t, memory.New())
	first, capped := f.crawl(hatShop().routes()), f.crawlWith(sitewalk.Options{MaxPages: 2}, hatShop().routes())
	last := f.crawl(hatShop().routes())
	changes, err := f.Changes(t.Context(), nil, last)
	if err != nil || changes.Before.ID != first.ID || len(changes.Caveats) > 0 {
		t.Errorf("by default: got %+v, %v", changes, err)
	}
	changes, err = f.Changes(t.Context(), last, capped)
	f.must(err)
	want := []string{
		"This reads backwards, as crawl 3 is the newer: what it calls added was removed, and the other way round.",
		"The crawls had different options (max_pages and max_urls). What that could explain is unknown, not a change.",
		"Crawl 2 is incomplete: it reached the page limit.",
	}
	if diff := cmp.Diff(want, changes.Caveats); diff != "" {
		t.Errorf("caveats (-want +got):\n%s", diff)
	}
	if _, err := f.Changes(t.Context(), nil, first); !errors.Is(err, storage.ErrNotFound) {
		t.Errorf("a first crawl: got %v", err)
	}
	other := *first
	other.Site = "other.example"
	if _, err := f.Changes(t.Context(), &other, last); !errors.Is(err, sitewalk.ErrInvalid) {
		t.Errorf("two sites: got %v", err)
	}
}

type blobCountingStore struct {
	storage.Storage
	read atomic.Int64
}

func (s *blobCountingStore) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	s.read.Add(int64(len(hashes)))
	return s.Storage.Blobs(ctx, site, hashes)
}

func TestOnlyEditedPagesAreRead(t *testing.T) {
	store := &blobCountingStore{Storage: memory.New()}
	f := newFixture(t, store)
	before, after := f.crawl(hatShop().routes()), f.crawl(hatShop().replacing("Capsad", "wool").routes())
	store.read.Store(0)
	changes, err := f.Changes(t.Context(), before, after)
	f.must(err)
	if got := store.read.Load(); got != 6 {
		t.Errorf("it read %d blobs, want the text, layout and details of one page in each crawl, whose model has its links", got)
	}
	changes.Entries[0].Pages[0].After = "overwritten"
	again, err := f.Changes(t.Context(), before, after)
	f.must(err)
	if store.read.Load() != 6 || !strings.Contains(again.Entries[0].Pages[0].After, "wool") {
		t.Errorf("asked again, it has read %d blobs and gives %+v", store.read.Load(), again.Entries)
	}
	if same, err := f.Changes(t.Context(), after, after); err != nil || len(same.Entries) > 0 {
		t.Errorf("a crawl against itself: got %+v, %v", same, err)
	}
}
