package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// crawlSelection is the flags that pick out a crawl.
type crawlSelection struct {
	selection
	id      int
	command *cobra.Command
	// audits lets the newest failed crawl stand in where none has finished. Its audit may say why it failed.
	audits bool
	// texts prefers a crawl that has the text of the whole site.
	texts bool
	// doubtedToo chooses the newest crawl though it is not sound, and anyNewest whatever became of it.
	doubtedToo, anyNewest bool
}

func (s *crawlSelection) addFlags(command *cobra.Command) {
	s.command = command
	s.selection.addFlags(command)
	command.Flags().Var(countFlag{&s.id}, "crawl", "the crawl's number `N` (default: the latest that finished)")
}

func (s *crawlSelection) withCrawl(ctx context.Context, use func(storage.Storage, *archive.Crawl) error) error {
	return s.withSite(ctx, func(store storage.Storage, site string) error {
		if err := assessed.Site(ctx, store, site); err != nil {
			return err
		}
		crawl, err := s.choose(ctx, archive.New(store), site)
		if err != nil {
			return hint(err, "crawls")
		}
		return use(store, crawl)
	})
}

// choose returns the crawl to use, and says so if it passes over a newer one.
func (s *crawlSelection) choose(ctx context.Context, crawls *archive.Archive, site string) (*archive.Crawl, error) {
	if s.id != 0 {
		return crawls.Crawl(ctx, site, int64(s.id))
	}
	latest := crawls.Latest
	if s.texts {
		latest = crawls.LatestWithText
	}
	chosen, missing := latest(ctx, site)
	if missing != nil && !errors.Is(missing, storage.ErrNotFound) {
		return nil, missing
	}
	newest, err := newestEnded(ctx, crawls, site)
	var why string
	switch {
	case err != nil:
		return nil, err
	case chosen == nil && newest != nil && s.audits:
		return newest, nil
	case chosen == nil || chosen.ID == newest.ID:
		return chosen, missing
	case s.anyNewest, s.doubtedToo && isDoubted(newest, chosen):
		return newest, nil
	case newest.State == storage.CrawlFailed:
		why = "failed"
	case assess.IsSuspect(&newest.Crawl):
		why = "is not taken for the site, as " + textutil.Printable(newest.Assessment.Reason)
	case !assess.IsSound(&newest.Crawl):
		why = "is partial, as " + textutil.Printable(assess.Of(&newest.Crawl).Reason)
	case assess.IsList(&newest.Crawl):
		why = "read only a list of URLs"
	default:
		why = "kept almost no text"
	}
	fmt.Fprintf(s.command.ErrOrStderr(), "This is crawl %d. Crawl %d is newer, but %s; --crawl %[2]d chooses it.\n", chosen.ID, newest.ID, why)
	return chosen, nil
}

// isDoubted reports whether a crawl ran to its end, and was passed over for another only because it is not sound.
func isDoubted(crawl, chosen *archive.Crawl) bool {
	keptAsMuch := storeio.IsMinimal(&crawl.Crawl) == storeio.IsMinimal(&chosen.Crawl)
	return !assess.IsSound(&crawl.Crawl) && assess.CheckAcceptable(&crawl.Crawl) == nil && keptAsMuch
}

// newestEnded returns the crawl that finished or failed last, or nil.
func newestEnded(ctx context.Context, crawls *archive.Archive, site string) (newest *archive.Crawl, err error) {
	for crawl, err := range crawls.Crawls(ctx, site) {
		if err != nil {
			return nil, err
		}
		if crawl.State.Ended() && (newest == nil || crawl.FinishedAt.After(newest.FinishedAt)) {
			newest = crawl
		}
	}
	return newest, nil
}
