package preview

import (
	"cmp"
	"context"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

// crawlCopy is a stored crawl on its way into a view.
type crawlCopy struct {
	store  *overlay
	source *archive.Crawl
	// own is the one of the store's moves that starts at this crawl's address.
	own *move

	record storage.Crawl
	scope  urls.Scope
	pages  map[string]*storage.Page
	// named has the site's URLs that its pages or sitemaps name only at an address that the crawl did not cover.
	named map[string]bool

	// The rest is set only for the preview, and all but blanket only if there is a live crawl.
	blanket   blanket
	against   string
	live      *archive.Crawl
	livePages *model.Site
}

func newCopy(ctx context.Context, store storage.Storage, crawl *archive.Crawl, target string) (*crawlCopy, error) {
	crawl, err := assessed.Crawl(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	own := newMove(baseOf(&crawl.Crawl), target)
	view := &overlay{Storage: memory.New(), real: store, sites: []string{crawl.Site}, moves: moves{own}}
	view.blobs, view.html = map[storage.Hash][]byte{}, map[storage.Hash]bool{}
	return &crawlCopy{store: view, source: crawl, own: own}, nil
}

func (c *crawlCopy) contents() storeio.Crawl {
	return storeio.Crawl{Store: c.store.real, Site: c.source.Site, ID: c.source.ID}
}

// read fills in the record and the pages, at their new addresses.
func (c *crawlCopy) read(ctx context.Context) (err error) {
	if c.record, err = storeio.Get(ctx, c.store.real, c.source.Site, c.source.ID); err != nil {
		return err
	}
	c.store.moves.walk(&c.record)
	c.record.Site = c.store.sites[0]
	c.scope = storeio.Scope(&c.record)
	c.pages = map[string]*storage.Page{}
	c.named = map[string]bool{}
	for pages, err := range c.contents().Pages(ctx) {
		if err == nil {
			err = c.readPages(ctx, slices.DeleteFunc(pages, c.isForeign))
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(c.readRobots(ctx), c.readSitemaps(ctx))
}

// isForeign reports whether a page shares the host of a site in a folder, and is no part of it.
func (c *crawlCopy) isForeign(page storage.Page) bool {
	return urls.BareHost(page.URL) == urls.BareHost(c.own.from) && !c.own.holds(page.URL)
}

func (c *crawlCopy) readPages(ctx context.Context, pages []storage.Page) error {
	var hashes []storage.Hash
	for i := range pages {
		stored := pages[i].Blobs
		hashes = append(hashes, stored.Text, stored.Links, stored.Details, stored.Layout)
	}
	blobs, err := c.contents().Blobs(ctx, hashes...)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	named := make([][]string, len(pages))
	for i := range pages {
		group.Go(func() (err error) {
			named[i], err = c.movePage(&pages[i], blobs)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i := range pages {
		// Two schemes can become one, and the redirect between them is then none.
		if other := c.pages[pages[i].URL]; other == nil || other.Outcome == storage.OutcomeRedirect {
			c.pages[pages[i].URL] = &pages[i]
		}
		for _, url := range named[i] {
			c.named[url] = true
		}
	}
	return nil
}

// movePage rewrites a page and its blobs, and returns the URLs that it names which have only now become the site's.
func (c *crawlCopy) movePage(page *storage.Page, blobs storeio.Blobs) (named []string, _ error) {
	wasUtility := page.Graph != nil && page.Graph.Family != ""
	page.Graph = nil
	c.store.moves.walk(page)
	if page.Outcome != storage.OutcomeOK {
		return nil, nil
	}
	body, err := readContent(page.Blobs, blobs)
	if err != nil {
		return nil, err
	}
	text := body.text
	c.store.moves.rewriteContent(body)
	for i := range body.links {
		link := &body.links[i]
		if !link.Internal && c.isOnSite(link.URL) {
			named = append(named, link.URL)
		}
		link.Internal = c.isOnSite(link.URL)
	}
	for _, relation := range body.details.Relations {
		if relation.URL != page.URL && c.isOnSite(relation.URL) && !slices.Contains(body.references, relation.URL) {
			named = append(named, relation.URL)
			body.references = append(body.references, relation.URL)
		}
	}
	slices.Sort(body.references)
	c.lift(page, &body.details, wasUtility)
	record.SetIndexable(page)
	if c.blanket.directives != nil && page.Reading < record.Reading {
		page.Blobs.HTML = "" // It would be read again, blanket and all.
	}
	c.store.moveOnRead(page.Blobs.HTML)
	c.keepContent(&page.Blobs, body, body.text != text)
	return named, nil
}

func (c *crawlCopy) isOnSite(url string) bool { return urls.IsWeb(url) && c.scope.HasHost(url) }

func readContent(hashes storage.PageBlobs, blobs storeio.Blobs) (*content, error) {
	text, errText := storeio.Read(blobs, hashes.Text, storeio.Bytes)
	links, errLinks := storeio.Read(blobs, hashes.Links, codec.ReadLinks)
	outline, errOutline := storeio.Read(blobs, hashes.Links, codec.ReadOutline)
	details, errDetails := storeio.Read(blobs, hashes.Details, codec.ReadDetails)
	laidOut, errLayout := storeio.Read(blobs, hashes.Layout, func(data []byte) (layout.Layout, error) {
		return codec.ReadLayout(data, len(text))
	})
	return &content{string(text), links, outline.References, details, laidOut}, cmp.Or(errText, errLinks, errOutline, errDetails, errLayout)
}

func (c *crawlCopy) keepContent(hashes *storage.PageBlobs, body *content, textMoved bool) {
	links, _ := codec.Links(body.links, body.references)
	hashes.Links = c.store.keep(hashes.Links, links)
	hashes.Details = c.store.keep(hashes.Details, codec.Details(body.details))
	if hashes.Layout != "" && (textMoved || len(body.layout.Images) > 0) {
		hashes.Layout = c.store.keep(hashes.Layout, codec.Layout(&body.layout))
	}
	if !textMoved {
		return
	}
	hashes.Text = c.store.keep(hashes.Text, codec.Blob(storage.BlobText, []byte(body.text)))
	if signature := sitewalk.Sign(body.text); signature != nil && hashes.Signature != "" {
		hashes.Signature = c.store.keep(hashes.Signature, codec.Blob(storage.BlobSignature, signature))
	}
}

func (c *crawlCopy) readRobots(ctx context.Context) error {
	var files []storage.RobotsFile
	for _, file := range c.record.Robots {
		text, err := c.source.RobotsText(ctx, file)
		if err != nil {
			return err
		}
		if file.Body != "" {
			file.Body = c.store.keep(file.Body, codec.Blob(storage.BlobRobots, []byte(c.store.moves.rewriteRobots(string(text)))))
		}
		if !slices.ContainsFunc(files, func(other storage.RobotsFile) bool { return other.URL == file.URL }) {
			files = append(files, file)
		}
	}
	c.record.Robots = files
	return nil
}

func (c *crawlCopy) readSitemaps(ctx context.Context) error {
	covered := storeio.Scope(&c.source.Crawl)
	for i := range c.record.Sitemaps {
		file := &c.record.Sitemaps[i]
		file.Origin = urls.Origin(file.Origin)
		entries, err := storeio.Fetch(ctx, c.contents(), file.Entries, codec.ReadSitemap)
		if err != nil {
			return err
		}
		var moved codec.Sitemap
		for entry := range entries.All() {
			wasCovered := urls.IsWeb(entry.URL) && covered.HasHost(entry.URL)
			c.store.moves.walk(&entry)
			moved.Add(entry)
			if !entry.IsSitemap && !wasCovered && c.isOnSite(entry.URL) {
				c.named[entry.URL] = true
			}
		}
		if moved != nil {
			file.Entries = c.store.keep(file.Entries, moved.Blob())
		}
	}
	// A wrong guess at the root of a preview's host moves to the same URL as the sitemap in its folder.
	found := map[string]bool{}
	for _, file := range c.record.Sitemaps {
		found[file.URL] = found[file.URL] || file.Entries != ""
	}
	c.record.Sitemaps = slices.DeleteFunc(c.record.Sitemaps, func(file storage.SitemapFile) bool {
		return file.Entries == "" && found[file.URL]
	})
	return nil
}

// write stores the copy in the view with the results of its checks, and works out its link graph there.
func (c *crawlCopy) write(ctx context.Context, gaps *assess.Gaps) (*archive.Crawl, error) {
	err := journal.Try(ctx, c.store, c.record.Site, func(j *journal.Journal) error {
		j.Crawl = c.record
		j.Crawl.Counts = storage.Counts{}
		var batch storage.Batch
		for _, url := range slices.Sorted(maps.Keys(c.pages)) {
			batch.Pages = append(batch.Pages, *c.pages[url])
		}
		return j.Commit(batch)
	})
	c.pages = nil
	if err == nil {
		err = cmp.Or(assess.SaveGaps(ctx, c.store, &c.record, gaps), c.copyChecks(ctx))
	}
	if err != nil {
		return nil, err
	}
	return sitewalk.Reanalyze(ctx, c.store, c.record.Site, c.record.ID)
}

func (c *crawlCopy) copyChecks(ctx context.Context) error {
	for _, summary := range c.record.Checks {
		var all storeio.CheckBatch
		err := c.contents().CheckLog(summary.Check).Replay(ctx, func(batch *storeio.CheckBatch) {
			all.Results = append(all.Results, batch.Results...)
		})
		if err != nil {
			return err
		}
		// The refusal to ask the live host must not hide the preview's answer for the same file.
		all.Results = slices.DeleteFunc(all.Results, func(result storage.CheckResult) bool {
			return result.Reason == storage.ReasonUnauthorized && c.isOnSite(result.URL) && c.own.from != c.own.to
		})
		c.store.moves.walk(&all)
		if err := (storeio.Crawl{Store: c.store, Site: c.record.Site, ID: c.record.ID}).CheckLog(summary.Check).Add(ctx, all); err != nil {
			return err
		}
	}
	return nil
}
