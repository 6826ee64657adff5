package inventory_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// grep returns a line for each page.
func (f *fixture) grep(crawl *archive.Crawl, query inventory.GrepQuery) (lines []string, err error) {
	for page, err := range f.Grep(f.Context(), crawl, query) {
		if err != nil {
			return lines, err
		}
		line := fmt.Sprintln(strings.TrimPrefix(page.URL, origin), page.Verdict, page.Matches, page.Line, page.Excerpt+page.Reason)
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines, nil
}

func TestGrepGivesEachPageAVerdict(t *testing.T) {
	onEachStore(t, func(f *fixture) {
		filler := strings.Repeat("字", 100)
		crawl := f.crawlWith(sitewalk.Options{MaxPageBytes: 2000}, testsite.Routes{
			"/":         testsite.Links("/lines", "/minified", "/latin", "/wide", "/large", "/moved", "/gone"),
			"/lines":    testsite.HTML("<p>One\r\n\t<p>Café\x1b[2J\r\n<p>CAFÉ"),
			"/minified": testsite.HTML(filler + "café" + filler),
			"/latin":    testsite.Respond(200, "<p>caf\xe9", "Content-Type: text/html; charset=iso-8859-1"),
			"/wide":     testsite.Respond(200, string(textutil.ToUTF16([]byte("<p>café"))), "Content-Type: text/html"),
			"/large":    testsite.HTML(strings.Repeat(filler, 10)),
			"/moved":    testsite.Redirect("/latin"),
		})
		got, err := f.grep(crawl, inventory.GrepQuery{Pattern: "café", IgnoreCase: true})
		f.must(err)
		want := []string{
			"/ missing 0 0", "/large unread 0 0 it is over the size limit", "/latin found 1 1 <p>café", "/lines found 2 2 <p>Café [2J",
			"/minified found 1 1 …" + filler[:39] + "café" + filler[:39] + "…", "/wide found 1 1 <p>café",
		}
		if diff := cmp.Diff(want, got); diff != "" {
			f.Errorf("(-want +got):\n%s", diff)
		}
		page, err := f.HTML(f.Context(), crawl, "/moved")
		f.must(err)
		if page.URL != origin+"/latin" || page.HTML != "<p>café" || string(page.Body) != "<p>caf\xe9" {
			f.Errorf("got %+v", page)
		}
		for path, why := range map[string]string{"/large": "size limit", "/gone": "broken", "/never": "did not meet"} {
			if _, err := f.HTML(f.Context(), crawl, path); !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), why) {
				f.Errorf("the HTML of %s: %v", path, err)
			}
		}
	})
}

func TestGrepPatterns(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(testsite.Routes{"/": testsite.HTML("<p>a.c abc\n<script\n  src=x>gtag('js')</script>")})
	for query, want := range map[inventory.GrepQuery]string{
		{Pattern: "a.c"}:                                  "found 2 1",
		{Pattern: "a.c", Fixed: true}:                     "found 1 1",
		{Pattern: "GTAG(", Fixed: true}:                   "missing",
		{Pattern: "GTAG(", Fixed: true, IgnoreCase: true}: "found 1 3",
		{Pattern: "^<script$"}:                            "found 1 2",
		{Pattern: "<script[^>]*src"}:                      "found 1 2 <script src=x>gtag",
		{Pattern: "gtag("}:                                "invalid pattern: missing closing ) at `gtag(`",
		{Pattern: "a(?=b)"}:                               "at `(?=`",
		{Pattern: "gtag|"}:                                "matches empty text",
		{}:                                                "matches empty text",
	} {
		lines, err := f.grep(crawl, query)
		if got := fmt.Sprint(lines, err); !strings.Contains(got, want) || err != nil && !errors.Is(err, sitewalk.ErrInvalid) {
			t.Errorf("%+v: got %s, want %s", query, got, want)
		}
	}
}

func TestGrepKeepsItsOrderAndMayBeLeft(t *testing.T) {
	f := newFixture(t, memory.New())
	crawl := f.crawl(testsite.Tree(600, 10))
	lines, err := f.grep(crawl, inventory.GrepQuery{Pattern: "href"})
	if err != nil || len(lines) != crawl.Counts.OK || !slices.IsSorted(lines) {
		t.Errorf("%d lines for %d pages, or out of order: %v", len(lines), crawl.Counts.OK, err)
	}
	for page, err := range f.Grep(t.Context(), crawl, inventory.GrepQuery{Pattern: "href"}) {
		if err != nil || page.URL != origin+"/" {
			t.Errorf("the first is %+v, %v", page, err)
		}
		break
	}
}

func TestHTMLThatWasNotKeptIsNeitherFoundNorMissing(t *testing.T) {
	for why, keep := range map[string]sitewalk.Retention{
		"inventory profile": sitewalk.KeepContent, "site read": sitewalk.KeepMinimal, "pruned": sitewalk.KeepHTML,
	} {
		f := newFixture(t, memory.New())
		crawl := f.crawlWith(sitewalk.Options{Keep: keep}, testsite.Routes{"/": testsite.HTML("<p>tag")})
		if keep == sitewalk.KeepHTML {
			f.must(archive.New(f.store).DropHTML(t.Context(), crawl.Site, crawl.ID))
			// The record in hand is from before the pruning.
			lines, err := f.grep(crawl, inventory.GrepQuery{Pattern: "tag"})
			if !slices.Equal(lines, []string{"/ unread 0 0 its HTML has been deleted"}) {
				t.Errorf("got %q, %v", lines, err)
			}
			crawl, err = archive.New(f.store).Crawl(t.Context(), crawl.Site, crawl.ID)
			f.must(err)
		}
		_, ofGrep := f.grep(crawl, inventory.GrepQuery{Pattern: "tag"})
		_, ofPage := f.HTML(t.Context(), crawl, "/")
		for _, err := range []error{ofGrep, ofPage} {
			if !errors.Is(err, storage.ErrNotFound) || !strings.Contains(err.Error(), why) || !strings.Contains(err.Error(), "crawl again") {
				t.Errorf("%s: %v", why, err)
			}
		}
	}
}
