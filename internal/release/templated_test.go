package release

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// From format 4 on, a sample also has a site with enough pages of one template to get dictionaries.
const (
	templated      = "journal.example"
	templatedPages = 56
	// The homepage links to these redirects, as only a crawl that knows so many URLs makes dictionaries.
	movedURLs = 200
)

func madeUpWords(seed any, count int) (text string) {
	for i := range count {
		text += fmt.Sprintf("%.4x ", sha256.Sum256(fmt.Append(nil, seed, "/", i)))
	}
	return text
}

// crawlTemplated crawls a chain of pages, so that the last ones are read after the dictionaries are made.
func crawlTemplated(t *testing.T, store storage.Storage, nonce string) *archive.Crawl {
	routes, paths := testsite.Routes{}, append([]string{"/"}, testsite.Paths(templatedPages-1)...)
	for i, path := range paths {
		words := 30
		if i == 0 {
			words = 1000 // Enough for a brief signature.
		}
		body := fmt.Sprintf(`<title>Entry %d</title><script nonce="%s"></script><nav><a href="/">The journal's front page</a></nav>
			<main><h1>Entry %[1]d</h1><p>%[3]s<a href="%s">Next</a></main><footer>%s</footer>`,
			i, nonce, madeUpWords(path, words), paths[(i+1)%len(paths)], madeUpWords("footer", 30))
		for n := 0; i == 0 && n < movedURLs; n++ {
			moved := fmt.Sprint("/moved", n)
			routes[moved] = testsite.Redirect("/")
			body += `<a href="` + moved + `">Old entry</a>`
		}
		routes[path] = testsite.Respond(http.StatusOK, body, "Content-Type: text/html")
	}
	crawler := must(sitewalk.New(store, sitewalk.Options{MaxDepth: templatedPages}))(t)
	return must(crawler.With(sitewalk.Wiring{Transport: testsite.New(t, routes).Transport()}).Crawl(t.Context(), "https://"+templated))(t)
}

// fillTemplated stores blobs that rest on dictionaries, deltas on those, page records that crawls share, and an audit in parts.
func fillTemplated(t *testing.T, store storage.Storage) {
	ctx := t.Context()
	crawlTemplated(t, store, "one")
	crawlTemplated(t, store, "two")
	crawl := crawlTemplated(t, store, "two")
	must(must(audit.New(store, audit.Options{}))(t).Audit(ctx, crawl))(t)

	named := must(crawl.Page(ctx, fmt.Sprint("https://", templated, "/p", templatedPages-1)))(t).Blobs
	blobs := must(storeio.Crawl{Store: store, Site: templated}.Blobs(ctx, named.HTML, named.Text, named.Links, named.Details))(t)
	for _, hash := range []storage.Hash{codec.WholeCopy(blobs[named.HTML]), named.Text, named.Links, named.Details} {
		if codec.BaseOf(blobs[hash]) == "" {
			t.Errorf("of %+v, %q rests on no dictionary", named, hash)
		}
	}
	if front := must(crawl.Page(ctx, crawl.Home))(t); !codec.IsBrief(front.Blobs.Signature) {
		t.Error("no signature is brief")
	}
	if parts := must(storeio.Parts(ctx, store, templated, storeio.CrawlKey("audit", crawl.ID)))(t); len(parts) == 0 {
		t.Error("the audit has no parts")
	}
}

// outliveTemplated checks that a new crawl keeps what it needs of a sample's, once those are deleted.
func outliveTemplated(t *testing.T, store storage.Storage) {
	ctx, crawls := t.Context(), archive.New(store)
	if !slices.Contains(all(t, crawls.Sites(ctx)), templated) {
		return
	}
	crawl := crawlTemplated(t, store, "two")
	if pruned := must(crawls.Prune(ctx, templated, archive.Policy{KeepCrawls: 1}))(t); len(pruned.Deleted) != 3 {
		t.Errorf("pruning gave %+v, want three crawls deleted", pruned)
	}
	for _, page := range all(t, crawl.Pages(ctx)) {
		if page.Outcome != storage.OutcomeOK {
			continue
		}
		must(crawl.HTML(ctx, page))(t)
		must(crawl.Text(ctx, page))(t)
		must(crawl.Links(ctx, page))(t)
		must(crawl.Details(ctx, page))(t)
	}
}
