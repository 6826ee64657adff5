package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const lossesShown = 5

// doubt is a crawl that is not taken for its site, and the evidence.
type doubt struct {
	crawlRow
	Owner   *site
	Suspect bool
	// Reason is a sentence.
	Reason string
	// Shown is the crawl that the dashboard shows, or 0.
	Shown int64
	// Losses are some pages of the crawl that it was measured against.
	Losses []loss
}

// loss is a page that one crawl had and a later one did not get.
type loss struct {
	look.Link
	Was, Now string
}

// newestDoubt returns the newest of some crawls that read pages, and still did not take the place of the one shown, or nil.
// That one was cancelled needs no telling.
func (v *visit) newestDoubt(s *site, crawls []crawlRow, shown int64) (*doubt, error) {
	for _, row := range crawls {
		read := row.State == storage.CrawlFinished && row.Counts.OK > 0 && !slices.Contains(row.Incomplete, storage.ReasonCancelled)
		if row.ID > shown && read && !row.Status.Busy && !assess.IsSound(row.Crawl) {
			return v.doubtOf(s, row, shown)
		}
	}
	return nil, nil
}

func (v *visit) doubtOf(s *site, row crawlRow, shown int64) (*doubt, error) {
	reason := quotedSentence(assess.Of(row.Crawl).Reason)
	d := &doubt{crawlRow: row, Owner: s, Suspect: assess.IsSuspect(row.Crawl), Reason: reason, Shown: shown}
	losses, err := v.losses(row.Crawl)
	if err != nil && !errors.Is(err, storage.ErrNotFound) { // It may have been measured against no crawl, or one since pruned.
		return nil, err
	}
	d.Losses = losses
	return d, nil
}

// losses returns the first pages that a crawl lost. One that is not sound has lost many, so the search is short.
func (v *visit) losses(record *storage.Crawl) (found []loss, err error) {
	const maxExamined = 500
	crawls := archive.New(v.store)
	before, err := crawls.Crawl(v.ctx, record.Site, record.Assessment.Reference)
	if err != nil {
		return nil, err
	}
	crawl, err := crawls.Crawl(v.ctx, record.Site, record.ID)
	if err != nil {
		return nil, err
	}
	gaps, err := assess.LoadGaps(v.ctx, v.store, record)
	if err != nil {
		return nil, err
	}
	examined := 0
	for was, err := range before.Pages(v.ctx) {
		if err != nil || len(found) == lossesShown || examined == maxExamined {
			return found, err
		}
		if was.Outcome != storage.OutcomeOK || was.Graph != nil && was.Graph.Family != "" {
			continue
		}
		examined++
		now, err := crawl.Page(v.ctx, was.URL)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return nil, err
		}
		if now.Outcome != storage.OutcomeOK || gaps.IsStandIn(was.URL) {
			found = append(found, loss{look.NewLink(before.Home, was.URL), describeAnswer(before.Home, was), describeAnswer(before.Home, now)})
		}
	}
	return found, nil
}

func describeAnswer(home string, page storage.Page) string {
	switch {
	case page.Outcome == "":
		return "Nothing led to it"
	case page.Outcome == storage.OutcomeOK && page.Title == "":
		return "No title, " + textutil.Plural(page.WordCount, "word")
	case page.Outcome == storage.OutcomeOK:
		return fmt.Sprintf("“%s”, %s", look.Quote(page.Title), textutil.Plural(page.WordCount, "word"))
	case page.Outcome == storage.OutcomeRedirect:
		return "Redirects to " + look.NewLink(home, page.FinalURL).Text
	case page.Detail != "":
		return look.Quote(fetch.PublicDetail(page.Reason, page.Detail))
	}
	return "Not read, as " + assess.Shortfall(page.Reason)
}

type doubtPage struct {
	frame
	// Doubt is nil for a crawl that is sound.
	Doubt *doubt
}

// showDoubt says why a crawl is not sound, and what accepting it would do.
func showDoubt(v *visit, s *site) error {
	crawl, err := v.requiredCrawl(s)
	if err != nil {
		return err
	}
	p := &doubtPage{frame: s.frame(fmt.Sprint("Crawl ", crawl.ID), "crawls")}
	if assess.IsSound(&crawl.Crawl) {
		return v.render(http.StatusOK, "doubt-page", p)
	}
	current, err := v.current(s)
	if err != nil {
		return err
	}
	if p.Doubt, err = v.doubtOf(s, s.row(&crawl.Crawl), idOf(current)); err != nil {
		return err
	}
	return v.render(http.StatusOK, "doubt-page", p)
}

func idOf(crawl *archive.Crawl) int64 {
	if crawl == nil {
		return 0
	}
	return crawl.ID
}
