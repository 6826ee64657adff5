package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// baseline is a page's hashes from before, and where they are from. The visible hash is empty if it is not known.
type baseline struct{ contentHash, visibleHash, source string }

func (v *Verifier) baseline(ctx context.Context, site string, now *Check, expected Expectations) (baseline, error) {
	if expected.ChangedFrom == "" && !expected.Changed {
		return baseline{}, nil
	}
	kept, err := storeio.Value[[]Check](ctx, v.store, site, storeio.HashedKey(checkPrefix, now.URL))
	if err != nil {
		return baseline{}, err
	}
	history := *cmp.Or(kept, new([]Check))
	if expected.ChangedFrom != "" {
		return v.givenBaseline(ctx, site, now.FinalURL, strings.ToLower(expected.ChangedFrom), history)
	}
	var before baseline
	var at time.Time
	for _, check := range history {
		if check.ContentHash != "" && check.CheckedAt.After(at) {
			at = check.CheckedAt
			before = baseline{check.ContentHash, check.VisibleHash, "at the check of " + at.Format(time.DateTime) + " UTC"}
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
		if check.ContentHash == hash && check.VisibleHash != "" {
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
	before := baseline{page.ContentHash, page.VisibleHash, fmt.Sprint("in crawl ", crawl.ID)}
	if storeio.IsMinimal(&crawl.Crawl) {
		return before, nil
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

func (e Expectations) judgeChange(page storage.Page, before baseline) []CheckResult {
	if !e.Changed && e.ChangedFrom == "" {
		return nil
	}
	result := CheckResult{Kind: ExpectChanged, Expected: e.ChangedFrom, Verdict: VerdictUnknown}
	switch {
	case page.ContentHash == "":
		result.Why = noPage + whyNoPage(page)
	case before.contentHash == "":
		result.Why = "no earlier check, nor the latest crawl, has the page to compare with"
	case before.contentHash == page.ContentHash:
		result.Verdict = VerdictFailed
		result.Why = "the content hash is the same as " + before.source
	case before.visibleHash == "":
		result.Why = "the content hash is not the same as " + before.source +
			", but too little is kept of that page to tell an edit from a nonce"
	case before.visibleHash == page.VisibleHash:
		result.Why = "only markup, times, dates or tokens are not the same as " + before.source +
			", and those can differ with every request"
	default:
		result.Verdict = VerdictPassed
	}
	return []CheckResult{result}
}
