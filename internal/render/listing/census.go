package listing

import (
	"context"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Census counts some URLs by outcome, with the utility URLs apart.
type Census struct {
	Own, Utility storage.Counts
}

// Count takes the census of some rows.
func Count(rows []*model.Row) (c Census) {
	for _, row := range rows {
		counts := &c.Own
		if row.Utility() {
			counts = &c.Utility
		}
		storeio.Count(counts, row.Page)
	}
	return c
}

// CensusOf takes the census of a crawl. It is read only if its record cannot tell.
func CensusOf(ctx context.Context, crawl *archive.Crawl) (Census, error) {
	if s := crawl.Summary; s == nil || len(s.Families) == 0 && (s.BrokenURLs != nil || crawl.Counts.Broken == 0) {
		return Census{Own: crawl.Counts}, nil
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return Census{}, err
	}
	return Count(site.Rows), nil
}

// OwnPages returns how many of the pages that a crawl read are no utility pages, from its record alone.
func OwnPages(crawl *storage.Crawl) (pages int) {
	if crawl.Summary == nil || len(crawl.Summary.Families) == 0 {
		return crawl.Counts.OK
	}
	for _, template := range crawl.Summary.Templates {
		pages += template.Pages
	}
	return pages
}

// OwnURLs is [OwnPages] for all the URLs that the crawl found.
func OwnURLs(crawl *storage.Crawl) int {
	urls := crawl.Counts.Total()
	if crawl.Summary != nil {
		for _, family := range crawl.Summary.Families {
			urls -= family.Read + family.Skipped
		}
	}
	return urls
}

// OwnBroken is [OwnPages] for the URLs that are broken, and do not merely need a login.
func OwnBroken(crawl *storage.Crawl) int {
	if crawl.Summary == nil || crawl.Summary.BrokenURLs == nil {
		return crawl.Counts.Failed()
	}
	return *crawl.Summary.BrokenURLs
}

// PagesRead says how much a crawl read, as "269 pages and 12 utility pages".
func PagesRead(crawl *storage.Crawl) string {
	own := OwnPages(crawl)
	if utility := crawl.Counts.OK - own; utility > 0 {
		return textutil.Plural(own, "page") + " and " + textutil.Plural(utility, "utility page")
	}
	return textutil.Plural(own, "page")
}
