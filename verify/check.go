package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aligned"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const (
	checkPrefix = "sitewalk/checks/"
	// checksKept is how many checks of one URL are stored.
	checksKept = 20
)

// Check is what came of fetching one URL to see whether it is as its owner expects.
type Check struct {
	// URL is normalised. FinalURL is where its redirects lead, else the same; off the site it was not requested.
	URL       string    `json:"url"`
	FinalURL  string    `json:"final_url"`
	CheckedAt time.Time `json:"checked_at"`
	// Verdict is failed if any result is, or else unknown if any is. With no expectations, it is whether there was a page.
	Verdict Verdict `json:"verdict"`
	// Outcome, Reason and Detail are what became of the last URL that was reached; see [storage.Page].
	Outcome storage.Outcome `json:"outcome"`
	Reason  storage.Reason  `json:"reason,omitempty"`
	Detail  string          `json:"detail,omitempty"`
	// Status is what that URL answered, or 0. Size and ContentHash are its body's, if it is an HTML page.
	Status      int    `json:"status,omitempty"`
	Size        int64  `json:"size,omitempty"`
	ContentHash string `json:"content_hash,omitempty"`
	// VisibleHash is [storage.Page.VisibleHash], and Reading the [storage.Page.Reading] that it was made by.
	VisibleHash string `json:"visible_hash,omitempty"`
	Reading     int    `json:"reading,omitempty"`
	// Results has one for each expectation, in the order of the fields of [Expectations].
	Results []CheckResult `json:"results,omitempty"`
}

// Verdict is whether an expectation was met.
type Verdict string

// The verdicts.
const (
	VerdictPassed  Verdict = "passed"
	VerdictFailed  Verdict = "failed"
	VerdictUnknown Verdict = "unknown" // there was nothing to judge by
)

// CheckResult is the verdict on one expectation.
type CheckResult struct {
	// Kind is the JSON name of its field in [Expectations].
	Kind ExpectationKind `json:"kind"`
	// Expected repeats it. That is often the page's own words, so it is not stored.
	Expected string  `json:"expected,omitempty"`
	Verdict  Verdict `json:"verdict"`
	// Why explains a verdict other than passed, without quoting the page.
	Why string `json:"why,omitempty"`
	// Context is at most 200 characters of what the page has instead, if it did not pass. That of a title or
	// a description is not stored.
	Context string `json:"context,omitempty"`
}

// Check requests one URL once, follows no link, and judges it. It stores the result, and nothing else of the page.
// A page that fails to load, or that robots.txt forbids, is a result too. Without a proof no request is sent, and the
// error matches [ErrUnverified] or [ErrOptedOut]. If only storing fails, the check is returned with that error.
func (v *Verifier) Check(ctx context.Context, site, url string, expected Expectations) (*Check, error) {
	if err := expected.Validate(); err != nil {
		return nil, err
	}
	var results []CheckResult
	// The extractor sees the page before minimal retention reduces it, and adds nothing to its record.
	judge := sitewalk.NewExtractor("expectations", func(_ context.Context, page *sitewalk.PageContent) (*struct{}, error) {
		results = expected.judgeContent(page)
		return nil, nil
	})
	fetcher, err := v.crawler(purposeCheck, v.Authorize, judge).Fetcher(ctx, site, url)
	if err != nil {
		return nil, err
	}
	defer fetcher.Close()
	pages, err := fetcher.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	first, last := pages[0], pages[len(pages)-1]
	check := &Check{
		URL: first.URL, FinalURL: first.FinalURL, CheckedAt: journal.Now(),
		Outcome: last.Outcome, Reason: last.Reason, Detail: detailOf(last), Status: last.Status,
		ContentHash: last.ContentHash, VisibleHash: last.VisibleHash, Reading: last.Reading,
	}
	if last.Outcome == storage.OutcomeOK {
		check.Size = last.Size
	} else {
		results = expected.unjudged(whyNoPage(last))
	}
	if expected.Status != 0 {
		results = append(results, judgeStatus(expected.Status, first, last).of(ExpectStatus, strconv.Itoa(expected.Status)))
	}
	if expected.Changed || expected.ChangedFrom != "" {
		before, err := v.baseline(ctx, site, check, expected.ChangedFrom)
		if err != nil {
			return nil, err
		}
		results = append(results, judgeChange(last, before).of(ExpectChanged, expected.ChangedFrom))
	}
	check.Results = results
	check.Verdict = overall(check)
	v.config.Wiring.Logger.InfoContext(ctx, "check ended", "site", site, "url", check.URL, "status", check.Status, "verdict", check.Verdict)
	if first.Outcome == storage.OutcomeDisallowed || first.Outcome == storage.OutcomeSkipped {
		return check, nil // Nothing is kept of a URL that may not be requested.
	}
	return check, v.save(ctx, site, *check)
}

func whyNoPage(last storage.Page) string {
	if last.Outcome == storage.OutcomeRedirect {
		return fmt.Sprintf("it redirects to %s: %s", last.FinalURL, last.Detail)
	}
	return detailOf(last)
}

func detailOf(page storage.Page) string {
	if page.Outcome == storage.OutcomeNotHTML {
		return "it is not HTML" // Minimal retention has left nothing of its type.
	}
	return page.Detail
}

func overall(check *Check) Verdict {
	has := func(verdict Verdict) bool {
		return slices.ContainsFunc(check.Results, func(r CheckResult) bool { return r.Verdict == verdict })
	}
	switch {
	case has(VerdictFailed):
		return VerdictFailed
	case has(VerdictUnknown) || len(check.Results) == 0 && check.Outcome != storage.OutcomeOK:
		return VerdictUnknown
	}
	return VerdictPassed
}

// save stores a check without the texts that minimal retention forbids.
func (v *Verifier) save(ctx context.Context, site string, check Check) error {
	check.Results = slices.Clone(check.Results)
	for i, result := range check.Results {
		check.Results[i].Expected = ""
		if result.Kind == ExpectTitle || result.Kind == ExpectDescription { // A description often repeats the title.
			check.Results[i].Context = ""
		}
	}
	return storeio.Update(ctx, v.store, site, storeio.HashedKey(checkPrefix, check.URL), func(history *[]Check) (*[]Check, error) {
		older := *cmp.Or(history, new([]Check))
		return new(append([]Check{check}, older[:min(len(older), checksKept-1)]...)), nil
	})
}

// Checks yields a site's stored checks: the last twenty of each URL, together and newest first.
func (v *Verifier) Checks(ctx context.Context, site string) iter.Seq2[*Check, error] {
	return func(yield func(*Check, error) bool) {
		if err := checkSite(site); err != nil {
			yield(nil, err)
			return
		}
		for history, err := range storeio.Values[[]Check](ctx, v.store, site, checkPrefix) {
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range *history {
				if !yield(&(*history)[i], nil) {
					return
				}
			}
		}
	}
}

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
			before = baseline{check.ContentHash, ifCurrent(check.VisibleHash, check.Reading), "at the check of " + at.Format(time.DateTime) + " UTC"}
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
