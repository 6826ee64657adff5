package report

import (
	"cmp"
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// The section shows changesOpen entries and folds more, up to changesListed. Apart from those it has up to
// changesOpen that are unknown. Each names changeExamples pages and as many links.
const changesOpen, changesListed, changeExamples = 10, 60, 8

// siteChanges compares the site itself with the baseline crawl.
type siteChanges struct {
	*inventory.Changes
	Totals               []changeTotal
	Top, Folded, Unknown []siteChange
	// Unlisted is how many entries are left out.
	Unlisted int
}

type changeTotal struct {
	Label string
	Pages int
}

type siteChange struct {
	Label, Summary       string
	Pages                []changedPage
	Links                []changedLink
	MorePages, MoreLinks int
}

type changedPage struct {
	URL, MovedFrom look.Link
	Before, After  string
}

type changedLink struct {
	Source, Target look.Link
	Anchor, Note   string
}

func loadSiteChanges(ctx context.Context, store storage.Storage, s *site, baseline *archive.Crawl) (*siteChanges, error) {
	if baseline == nil || baseline.State != storage.CrawlFinished || s.crawl.State != storage.CrawlFinished {
		return nil, nil
	}
	found, err := inventory.New(store, inventory.Config{}).Changes(ctx, baseline, s.crawl)
	if err != nil {
		return nil, err
	}
	c := &siteChanges{Changes: found}
	for _, count := range found.Counts {
		c.Totals = append(c.Totals, changeTotal{changeLabel(count.Kind), count.Pages})
	}
	for _, entry := range found.Entries {
		list, room := &c.Folded, changesListed-changesOpen
		if entry.Kind == inventory.ChangeUnknown {
			list, room = &c.Unknown, changesOpen
		} else if len(c.Top) < changesOpen {
			list = &c.Top
		}
		if len(*list) < room {
			*list = append(*list, newSiteChange(s, entry))
		} else {
			c.Unlisted++
		}
	}
	return c, nil
}

func changeLabel(kind inventory.ChangeKind) string {
	return strings.TrimSuffix(look.Sentence(strings.ReplaceAll(string(kind), "_", " ")), ".")
}

func newSiteChange(s *site, entry inventory.Change) siteChange {
	entry.Pages, entry.Links = entry.Pages[:min(changeExamples, entry.PageCount)], entry.Links[:min(changeExamples, entry.LinkCount)]
	change := siteChange{
		Label: changeLabel(entry.Kind), Summary: entry.Summary,
		MorePages: entry.PageCount - len(entry.Pages), MoreLinks: entry.LinkCount - len(entry.Links),
	}
	for _, page := range entry.Pages {
		shown := changedPage{URL: s.link(page.URL), Before: page.Before, After: page.After}
		if entry.Kind == inventory.ChangeMoved {
			shown.MovedFrom = s.link(page.MovedFrom)
		}
		change.Pages = append(change.Pages, shown)
	}
	losses := map[inventory.LinkLoss]string{
		inventory.LossLinkRemoved: "the link was removed", inventory.LossSourceRemoved: "the page with the link is gone",
		inventory.LossLinkStale: "the link no longer leads to the page",
	}
	for _, l := range entry.Links {
		shown := changedLink{Source: s.link(l.Source), Target: s.link(l.Target), Anchor: l.Anchor}
		if l.Sources > 0 {
			shown.Note = "on " + textutil.Plural(l.Sources, "page")
		}
		shown.Note = cmp.Or(losses[l.Loss], shown.Note)
		change.Links = append(change.Links, shown)
	}
	return change
}
