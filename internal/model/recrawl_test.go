package model_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func loadLinkedSite(t *testing.T) (*model.Site, storeio.Crawl) {
	t.Helper()
	const page = `<title>A</title><meta name=robots content=noarchive><link rel=canonical href=/>
		<a href=/b rel=nofollow>b</a> <a href=https://other.example/>other</a> <a href=/gone>gone</a>`
	store := memory.New()
	crawled := crawl(t, store, Routes{"/": Links("/a", "/b"), "/a": HTML(page), "/b": HTML(page)}, sitewalk.Options{})
	contents := storeio.Crawl{Store: store, Site: crawled.Site, ID: crawled.ID}
	site, err := model.Load(t.Context(), contents)
	must(t, err)
	return site, contents
}

func TestARecordEqualsTheStoredOneAndIsTheCallersOwn(t *testing.T) {
	site, contents := loadLinkedSite(t)
	changed := site.Record(site.Row(origin + "/a"))
	changed.Robots[0] = "noindex"
	changed.Header["Content-Type"][0] = "text/plain"
	for _, row := range site.Pages {
		want, err := contents.Page(t.Context(), row.URL)
		must(t, err)
		want.Graph = nil
		if diff := cmp.Diff(want, site.Record(row)); diff != "" {
			t.Errorf("%s (-stored +model):\n%s", row.URL, diff)
		}
	}
}

func TestARecrawlsModelHasThePreviousOneReady(t *testing.T) {
	previous, contents := loadLinkedSite(t)
	site, err := model.LoadAfter(t.Context(), contents, previous)
	must(t, err)
	if earlier, err := site.Earlier(t.Context(), contents.ID); earlier != previous {
		t.Errorf("the previous crawl was loaded again (%v)", err)
	}
}

func TestMentionsAreTheOutlinesURLsThatHaveRows(t *testing.T) {
	site, _ := loadLinkedSite(t)
	mentions, err := site.Mentions(t.Context())
	must(t, err)
	for _, page := range site.Pages {
		blobs, err := site.LinksBlob(t.Context(), page)
		must(t, err)
		outline, err := storeio.Read(blobs, page.Blobs.Links, codec.ReadOutline)
		must(t, err)
		var want, got []string
		for _, target := range outline.Targets {
			if site.Row(target.URL) != nil {
				want = append(want, fmt.Sprintln(target.URL, target.Internal, target.Nofollow, false))
			}
		}
		for _, url := range outline.References {
			want = append(want, fmt.Sprintln(url, false, false, true))
		}
		for _, m := range mentions[page.PageID] {
			got = append(got, fmt.Sprintln(site.Rows[m.ID()].URL, m.IsInternalLink(), m.Nofollow(), m.IsReference()))
		}
		if diff := cmp.Diff(want, got); diff != "" || len(got) < 2 {
			t.Errorf("%s has %d (-outline +mentions):\n%s", page.URL, len(got), diff)
		}
	}
}

func TestContentOutlastsTheReadingOfOtherPages(t *testing.T) {
	routes := Routes{"/": Links("/0", "/1", "/2")}
	for i := range 3 {
		part := fmt.Sprintf(`<h2 id=i%d>Part %[1]d</h2><img src=/%[1]d.png alt=a%[1]d><a href=/%[1]d#i%[1]d>link %[1]d</a>`, i)
		routes[fmt.Sprint("/", i)] = HTML(strings.Repeat(part, 50) + fmt.Sprintf(`<script type=application/ld+json>{"name":%d}</script>`, i))
	}
	site, err := model.Of(t.Context(), crawl(t, memory.New(), routes, sitewalk.Options{}))
	must(t, err)
	describe := func(c *model.Content) string {
		described, err := json.Marshal([]any{c.Text, c.Links, c.Details, c.Layout})
		must(t, err)
		return string(described)
	}
	const parts = model.Text | model.Links | model.Details | model.Layout
	kept := map[*model.Content]string{}
	for _, page := range site.Pages {
		for content, err := range site.Read(t.Context(), []*model.Row{page}, parts) {
			must(t, err)
			kept[content] = describe(content)
		}
	}
	for content, was := range kept {
		if now := describe(content); now != was {
			t.Errorf("%s changed from %s to %s", content.URL, was, now)
		}
	}
}
