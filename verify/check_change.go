package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// baseline is a page's hashes from before, and where they are from. The visible hash is empty if it is not known.
type baseline struct{ contentHash, visibleHash, source string }

// ifCurrent returns a visible hash unless another reading made it, when it could differ for the very same page.
func ifCurrent(visibleHash string, reading int) string {
	if reading != record.Reading {
		return ""
	}
	return visibleHash
}

func (v *Verifier) baseline(ctx context.Context, site string, now *Check, givenHash string) (baseline, error) {
	kept, err := storeio.Value[[]Check](ctx, v.store, site, storeio.HashedKey(checkPrefix, now.URL))
	if err != nil {
		return baseline{}, err
	}
	history := *cmp.Or(kept, new([]Check))
	if givenHash != "" {
		return v.givenBaseline(ctx, site, now.FinalURL, strings.ToLower(givenHash), history)
	}
	var before baseline
	var at time.Time
	for _, check := range history {
		if check.ContentHash != "" && check.CheckedAt.After(at) {
			at = check.CheckedAt
			source := "at the check of " + at.Format(time.DateTime) + " UTC"
			before = baseline{check.ContentHash, ifCurrent(check.VisibleHash, check.Reading), source}
		}
	}
	crawl, err := archive.New(v.store).Latest(ctx, site)
	if errors.Is(err, storage.ErrNotFound) {
		return before, nil
	}
	if err != nil || !crawl.StartedAt.After(at) {
		return before, err
	}
	crawled, err := crawledBaseline(ctx, crawl, now.FinalURL)
	return cmp.Or(crawled, before), err
}

// givenBaseline looks for the visible hash that the page had when it had a given content hash.
func (v *Verifier) givenBaseline(ctx context.Context, site, url, hash string, history []Check) (baseline, error) {
	given := baseline{contentHash: hash, source: "the one given"}
	for _, check := range history {
		if check.ContentHash == hash && ifCurrent(check.VisibleHash, check.Reading) != "" {
			given.visibleHash = check.VisibleHash
			return given, nil
		}
	}
	for crawl, err := range archive.New(v.store).Crawls(ctx, site) {
		if err != nil {
			return given, err
		}
		crawled, err := crawledBaseline(ctx, crawl, url)
		if err != nil {
			return given, err
		}
		if crawled.contentHash == hash && crawled.visibleHash != "" {
			given.visibleHash = crawled.visibleHash
			break
		}
	}
	return given, nil
}

// crawledBaseline is zero if a crawl has no page at the URL.
func crawledBaseline(ctx context.Context, crawl *archive.Crawl, url string) (baseline, error) {
	page, err := crawl.Page(ctx, url)
	if errors.Is(err, storage.ErrNotFound) {
		return baseline{}, nil
	}
	if err != nil || page.ContentHash == "" {
		return baseline{}, err
	}
	before := baseline{page.ContentHash, ifCurrent(page.VisibleHash, page.Reading), fmt.Sprint("in crawl ", crawl.ID)}
	if storeio.IsMinimal(&crawl.Crawl) {
		return before, nil
	}
	if page.Reading != record.Reading {
		before.visibleHash, err = aligned.VisibleHash(ctx, crawl, page)
		return before, err
	}
	text, err := crawl.Text(ctx, page)
	if err != nil || storeio.TextLimitOf(&crawl.Crawl).Cuts(text) {
		return before, err
	}
	links, err := crawl.Links(ctx, page)
	if err != nil {
		return before, err
	}
	details, err := crawl.Details(ctx, page)
	before.visibleHash = excerpt.VisibleHash(&page, text, links, &details)
	return before, err
}

func judgeChange(page storage.Page, before baseline) CheckResult {
	switch same := "the same as " + before.source; {
	case page.ContentHash == "":
		return unknown(noPage + whyNoPage(page))
	case before.contentHash == "":
		return unknown("no earlier check, nor the latest crawl, has the page to compare with")
	case before.contentHash == page.ContentHash:
		return failed("the content hash is "+same, "")
	case before.visibleHash == "":
		return unknown("the content hash is not " + same + ", but too little is kept of that page to tell an edit from a nonce")
	case before.visibleHash == page.VisibleHash:
		return unknown("only markup, times, dates or tokens are not " + same + ", and those can differ with every request")
	}
	return passed()
}
