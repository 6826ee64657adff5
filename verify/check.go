package verify

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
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
