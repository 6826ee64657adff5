package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// prose returns a paragraph that only its subject has.
func prose(subject string) string {
	return strings.ReplaceAll("<p>The X is made by hand in our workshop, and each X takes about a week to finish. "+
		"We shape the X over steam, leave the X to dry, and then line the X with cotton so that it lasts for years.</p>", "X", subject)
}

// articleOn returns a page in a template, with a section for each part and a link in its menu to each path.
func articleOn(subject string, parts []string, menu ...string) string {
	page := `<!doctype html><html lang="en"><title>` + subject + `</title><meta name="nonce" content="n1"><nav><a href="/">Home</a>`
	for _, path := range menu {
		page += ` <a href="` + path + `">` + path + `</a>`
	}
	page += "</nav><main><article><h1>" + subject + "</h1>" + prose(subject)
	for _, part := range parts {
		page += `<h2 id="id1-` + part + `">` + part + "</h2>" + prose(subject+" "+part)
	}
	return page + `</article></main><aside><h2>Recent posts</h2><ul><li><a href="/">Spring sale</a></ul></aside>` +
		`<footer>© 2025 Acme</footer>`
}

func hatManual() edition {
	return edition{
		"/":     articleOn("Shop", nil, "/felt", "/caps", "/help"),
		"/felt": articleOn("Felt", []string{"Brim", "Crown"}), "/caps": articleOn("Caps", []string{"Peak"}),
		"/help": articleOn("Help", nil),
	}
}

func (f *fixture) crawlOf(site edition, options sitewalk.Options) *archive.Crawl {
	f.Helper()
	options.Backoff = 1
	return f.crawlWith(options, site.routes())
}

func (f *fixture) deltas(since, crawl *archive.Crawl) (deltas []inventory.PageDelta) {
	f.Helper()
	for delta, err := range f.ContentSince(f.Context(), since, crawl) {
		f.must(err)
		deltas = append(deltas, delta)
	}
	return deltas
}

// wantDeltas takes lines such as "changed /felt: removed Brim, added Band", in which "*" is every passage.
func (f *fixture) wantDeltas(since, crawl *archive.Crawl, want ...string) {
	f.Helper()
	var got []string
	for _, page := range f.deltas(since, crawl) {
		var passages []string
		for _, passage := range page.Passages {
			names := append([]string{"*"}, passage.Headings...)
			passages = append(passages, string(passage.Change)+" "+names[len(names)-1])
		}
		got = append(got, fmt.Sprintf("%s %s: %s", page.Change, strings.TrimPrefix(page.Content.URL, origin), strings.Join(passages, ", ")))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		f.Errorf("deltas since crawl %d (-want +got):\n%s", since.ID, diff)
	}
}

func TestContentIsJudgedOnWhatTheSiteEditedInIt(t *testing.T) {
	site := hatManual()
	onFelt := func(pairs ...string) edition { return site.with(edition{"/felt": site.replacing(pairs...)["/felt"]}) }
	linked := site.replacing("We shape", `<a href="#id1-Brim">We</a> shape`)
	code := onFelt("</article>", "<pre>if wet:\n  dry()</pre>"+tableOf("Size,Price", "Small,10", "Large,20")+"</article>")
	pictured := site.replacing("We shape", `<img src="https://0.pictures.example/hat.png" alt="A hat"> We shape`)
	short := sitewalk.Options{MaxTextBytes: 400}
	crown := []string{"changed /felt: changed Crown"}
	for _, test := range []changeCase{
		{name: "nothing", after: site},
		{name: "the footer's year", after: site.replacing("2025", "2026")},
		{name: "a nonce", after: site.replacing("n1", "n2")},
		{name: "a menu item", after: site.replacing("</nav>", ` <a href="/help">Help</a></nav>`)},
		{name: "recent posts", after: site.replacing("Spring sale", "Summer sale")},
		{name: "generated ids", before: linked, after: linked.replacing("id1-", "id2-")},
		{name: "the host of a picture", before: pictured, after: pictured.replacing("//0.", "//1.")},
		{name: "a menu item that moves the cut", after: site.replacing("</nav>", " Open today</nav>"), earlier: short, later: short},
		{name: "a higher limit on text", after: site.replacing("n1", "n2"), earlier: short},
		{name: "a word", after: onFelt("each Felt Crown", "every Felt Crown"), want: crown},
		{name: "a link", after: onFelt("each Felt Crown", `<a href="/help">each</a> Felt Crown`), want: crown},
		{name: "an indent", before: code, after: code.replacing("  dry", "dry"), want: crown},
		{name: "two cells", before: code, after: code.replacing(">10", ">20", ">20", ">10"), want: crown},
		{name: "the title", after: onFelt("<title>Felt", "<title>Wool"), want: []string{"changed /felt: "}},
		{
			name: "a word before the cut", after: onFelt("each Felt takes", "every Felt takes"), earlier: short, later: short,
			want: []string{"changed /felt: changed Felt, changed Brim"},
		},
		{
			name: "a section", after: site.with(edition{"/felt": articleOn("Felt", []string{"Band", "Crown"})}),
			want: []string{"changed /felt: removed Brim, added Band"},
		},
		{
			name: "noindex", after: onFelt(`name="nonce" content="n1"`, `name="robots" content="noindex"`),
			want: []string{"changed /felt: changed Felt, changed Brim, changed Crown"},
		},
		{
			name: "a move", after: site.with(edition{"/caps": "-> /tops", "/tops": site["/caps"]}),
			want: []string{"removed /caps: removed Caps, removed Peak", "added /tops: added Caps, added Peak"},
		},
		{name: "no link", after: site.replacing(`<a href="/help">/help</a>`, ""), want: []string{"removed /help: removed Help"}},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.before == nil {
				test.before = site
			}
			f := newFixture(t, memory.New())
			f.wantDeltas(f.crawlOf(test.before, test.earlier), f.crawlOf(test.after, test.later), test.want...)
		})
	}
}

func TestAHigherLimitOnTextCallsForARefillOfThePagesThatWereCut(t *testing.T) {
	f, site, short := newFixture(t, memory.New()), hatManual(), sitewalk.Options{MaxTextBytes: 400}
	first, second, whole := f.crawlOf(site, short), f.crawlOf(site, short), f.crawlOf(site, sitewalk.Options{})
	for name, test := range map[string]struct {
		since, crawl *archive.Crawl
		want         []string
	}{
		"an empty index": {nil, whole, nil}, "the same limit": {first, second, nil},
		"a higher limit": {second, whole, []string{origin + "/caps", origin + "/felt"}},
	} {
		got, err := f.PagesToRefill(t.Context(), test.since, test.crawl)
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, test.want)
		}
	}
}

func TestAHiddenPageIsNotRemovedUntilItIsSeenToBeGone(t *testing.T) {
	site := hatManual()
	for name, test := range map[string]struct {
		site    edition
		options sitewalk.Options
	}{
		"a cap":       {site, sitewalk.Options{MaxPages: 1}},
		"a URL list":  {site, sitewalk.Options{URLs: []string{origin + "/"}}},
		"an outage":   {site: site.with(edition{"/caps": "500", "/felt": "500", "/help": "500"})},
		"a refusal":   {site: site.with(edition{"/caps": "403", "/felt": "403", "/help": "403"})},
		"maintenance": {site: site.each(func(string, string) string { return "<title>Back soon</title><p>We will be back soon." })},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, memory.New())
			first := f.crawlOf(site, sitewalk.Options{})
			second, third := f.crawlOf(test.site, test.options), f.crawlOf(test.site, test.options)
			f.wantDeltas(first, second)
			f.wantDeltas(second, third)
			last := f.crawlOf(site.with(edition{"/caps": "", "/felt": articleOn("Felt", []string{"Band"})}), sitewalk.Options{})
			want := []string{
				"removed /caps: removed *", "added /felt: removed *, added Felt, added Band", "added /help: removed *, added Help",
			}
			if name == "maintenance" {
				want = slices.Insert(want, 0, "added /: removed *, added Shop")
			}
			f.wantDeltas(third, last, want...)
		})
	}
}

func TestPagesBehindATemporaryRedirectAreNotRemoved(t *testing.T) {
	f := newFixture(t, memory.New())
	site := hatManual().with(edition{"/caps": articleOn("Caps", nil, "/caps/flat"), "/caps/flat": articleOn("Flat", nil)})
	f.wantDeltas(f.crawlOf(site, sitewalk.Options{}), f.crawlOf(site.with(edition{"/caps": "?> /"}), sitewalk.Options{}))
}

func TestAPageThatFailsAfterATemporaryRedirectIsNotRemoved(t *testing.T) {
	site := hatManual().with(edition{"/caps": articleOn("Caps", nil, "/caps/flat"), "/caps/flat": articleOn("Flat", nil)})
	diverted, failing := site.with(edition{"/caps": "?> /"}), site.with(edition{"/caps": "500"})
	for name, days := range map[string][]edition{
		"to a page with like words": {diverted, failing, failing, diverted, diverted},
		"to its content":            {site.with(edition{"/caps": "?> /tops", "/tops": site["/caps"]}), failing},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, memory.New())
			since := f.crawlOf(site, sitewalk.Options{})
			for _, day := range days {
				crawl := f.crawlOf(day, sitewalk.Options{})
				for _, page := range f.deltas(since, crawl) {
					if page.Change == inventory.DeltaRemoved && page.Content.URL != origin+"/tops" {
						t.Errorf("crawl %d removed %s", crawl.ID, page.Content.URL)
					}
				}
				since = crawl
			}
		})
	}
}

func TestAPageThatRobotsTxtKeepsDisallowingIsRemoved(t *testing.T) {
	f, closed := newFixture(t, memory.New()), hatManual().with(edition{"/robots.txt": "User-agent: *\nDisallow: /caps"})
	first, second := f.crawlOf(hatManual(), sitewalk.Options{}), f.crawlOf(closed, sitewalk.Options{})
	f.wantDeltas(first, second)
	f.wantDeltas(second, f.crawlOf(closed, sitewalk.Options{}), "removed /caps: removed *")
}

func TestAVerdictThatMovesIsNoChange(t *testing.T) {
	const note = "<p>Ask us about sizes before you order a hat, since a hat that does not fit cannot be sent back once it is worn.</p>"
	site := hatManual()
	site["/"] = strings.Replace(site["/"], "</article>", note+"</article>", 1)
	f := newFixture(t, memory.New())
	first := f.crawlOf(site.replacing(note, `<div role="navigation">`+note+"</div>"), sitewalk.Options{})
	second := f.crawlOf(site.replacing(note, "<div>"+note+"</div>"), sitewalk.Options{})
	if was, is := f.deltas(nil, first)[0].Content.Text, f.deltas(nil, second)[0].Content.Text; was == is {
		t.Fatalf("the verdict did not move:\n%s", is)
	}
	f.wantDeltas(first, second)
}

func TestAHiddenPageIsRemovedAfterItsCrawlWasPruned(t *testing.T) {
	f, site := newFixture(t, memory.New()), hatManual()
	first := f.crawlOf(site, sitewalk.Options{})
	second := f.crawlOf(site.with(edition{"/caps": "500"}), sitewalk.Options{})
	f.must(archive.New(f.store).DeleteCrawl(t.Context(), first.Site, first.ID))
	f.wantDeltas(second, f.crawlOf(site.with(edition{"/caps": ""}), sitewalk.Options{}), "removed /caps: removed *")
}

// blobCounter counts the blobs that are read from it.
type blobCounter struct {
	storage.Storage
	read int
}

func (c *blobCounter) Blobs(ctx context.Context, site string, hashes []storage.Hash) (map[storage.Hash][]byte, error) {
	c.read += len(hashes)
	return c.Storage.Blobs(ctx, site, hashes)
}

func TestPagesThatAreStoredAlikeAreNotRead(t *testing.T) {
	f, site := newFixture(t, memory.New()), hatManual()
	key := f.crawlOf(site, sitewalk.Options{}).Site
	f.crawlOf(site.replacing("n1", "n2"), sitewalk.Options{})
	counter := &blobCounter{Storage: f.store}
	first, err := archive.New(counter).Crawl(t.Context(), key, 1)
	f.must(err)
	second, err := archive.New(counter).Crawl(t.Context(), key, 2)
	f.must(err)
	newFixture(t, counter).wantDeltas(first, second)
	if counter.read > 0 {
		t.Errorf("%d blobs were read", counter.read)
	}
}

func TestContentOfCrawlsThatCannotBeCompared(t *testing.T) {
	f, site := newFixture(t, memory.New()), hatManual()
	minimal := sitewalk.Options{Keep: sitewalk.KeepMinimal}
	first, read, last := f.crawlOf(site, sitewalk.Options{}), f.crawlOf(site, minimal), f.crawlOf(site, sitewalk.Options{})
	for name, test := range map[string]struct {
		since, crawl *archive.Crawl
		want         error
	}{
		"a site read": {nil, read, storage.ErrNotFound}, "since a site read": {read, last, storage.ErrNotFound},
		"backwards": {last, first, sitewalk.ErrInvalid}, "no crawl": {first, nil, sitewalk.ErrInvalid},
	} {
		var got error
		for _, got = range f.ContentSince(t.Context(), test.since, test.crawl) {
			break
		}
		if !errors.Is(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
