package extract

import (
	"context"
	"iter"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// keptCrawl is a crawl that has its HTML, and what it missed.
type keptCrawl struct {
	*archive.Crawl
	gaps assess.Gaps
}

// version is a page as one crawl read it.
type version struct {
	crawl *archive.Crawl
	page  storage.Page
}

// body is the same for versions that must have the same values.
type body struct {
	html    storage.Hash
	charset string
}

func (v *version) body() body { return body{v.page.Blobs.HTML, v.page.Charset} }

// cursor is a place among the pages of a crawl that have HTML and are no stand-ins.
type cursor struct {
	crawl keptCrawl
	next  func() (storage.Page, error, bool)
	page  storage.Page
	valid bool
}

func (c *cursor) advance() (err error) {
	for {
		c.page, err, c.valid = c.next()
		if err != nil || !c.valid {
			return err
		}
		if c.page.Outcome == storage.OutcomeOK && c.page.Blobs.HTML != "" && !c.crawl.gaps.IsStandIn(c.page.URL) {
			return nil
		}
	}
}

// versionsByURL merges the pages of some crawls, and yields each URL's versions in the order of the crawls.
func versionsByURL(ctx context.Context, crawls []keptCrawl) iter.Seq2[[]version, error] {
	return func(yield func([]version, error) bool) {
		cursors := make([]*cursor, len(crawls))
		for i, crawl := range crawls {
			next, stop := iter.Pull2(crawl.Pages(ctx))
			defer stop()
			cursors[i] = &cursor{crawl: crawl, next: next}
			if err := cursors[i].advance(); err != nil {
				yield(nil, err)
				return
			}
		}
		for {
			versions, err := takeFirstURL(cursors)
			if versions == nil && err == nil || !yield(versions, err) || err != nil {
				return
			}
		}
	}
}

func takeFirstURL(cursors []*cursor) (versions []version, err error) {
	var url string
	for _, c := range cursors {
		if c.valid && (url == "" || c.page.URL < url) {
			url = c.page.URL
		}
	}
	for _, c := range cursors {
		if !c.valid || c.page.URL != url {
			continue
		}
		versions = append(versions, version{c.crawl.Crawl, c.page})
		if err := c.advance(); err != nil {
			return nil, err
		}
	}
	return versions, nil
}
