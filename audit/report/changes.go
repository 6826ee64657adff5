package report

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// changes compares the findings with the baseline crawl's.
type changes struct {
	Baseline string
	// CrawledAt is zero if the baseline has since been deleted.
	CrawledAt                                  time.Time
	New, Resolved, Unconfirmed                 int
	MaybeNew, NotJudged, WaivedResolved        int
	NewCauses, ResolvedCauses, NotJudgedCauses causeList
	// Uncompared counts the rules whose findings are neither new nor resolved, as only their own program can run them.
	Uncompared int
}

func (v *view) loadChanges(ctx context.Context, s *site) error {
	if s.result.Baseline == 0 {
		return nil
	}
	v.Changes = newChanges(s)
	baseline, err := archive.New(s.store).Crawl(ctx, s.crawl.Site, s.result.Baseline)
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	v.Changes.CrawledAt = baseline.StartedAt
	if baseline.State != storage.CrawlFinished || s.crawl.State != storage.CrawlFinished || s.isPart() {
		return nil
	}
	if !v.Coverage.hasRoomFor("changes", s.changesCommand("changes"), max(baseline.Counts.OK, s.crawl.Counts.OK), maxComparedPages) {
		return nil
	}
	found, err := inventory.New(s.store, inventory.Config{}).Changes(ctx, baseline, s.crawl)
	if err == nil {
		v.SiteChanges = newSiteChanges(s, found)
	}
	return err
}

func newChanges(s *site) *changes {
	c := &changes{Baseline: listing.BaselineName(s.result), Unconfirmed: s.result.Unconfirmed}
	if s.ownAudit != nil {
		c.Uncompared = len(s.result.CustomRules())
	}
	var grown []audit.Cause
	for _, cause := range s.result.Causes {
		c.New += cause.New
		c.MaybeNew += cause.MaybeNew
		if cause.New > 0 {
			grown = append(grown, cause)
		}
	}
	c.Resolved = audit.CountFindings(s.result.Resolved)
	c.NotJudged = audit.CountFindings(s.result.NotJudged)
	c.WaivedResolved = audit.CountFindings(s.result.WaivedResolved)
	c.NewCauses = s.addList(listNew, "", grown)
	c.ResolvedCauses = s.addList(listResolved, "", s.result.Resolved)
	if c.NotJudged > 0 {
		c.NotJudgedCauses = s.addList(listNotJudged, "", s.result.NotJudged)
	}
	return c
}

// The section shows changesOpen entries and folds more, up to changesListed. Apart from those it has up to
// changesOpen that are unknown. Each names changeExamples pages and as many links.
const changesOpen, changesListed, changeExamples = 10, 60, 8

// siteChanges compares the site itself with the baseline crawl.
type siteChanges struct {
	*inventory.Changes
	Totals               []count
	Top, Folded, Unknown []siteChange
	Unlisted             int
	// Baseline names the earlier crawl, and Command lists all the changes.
	Baseline, Command string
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

func newSiteChanges(s *site, found *inventory.Changes) *siteChanges {
	c := &siteChanges{Changes: found, Baseline: listing.BaselineName(s.result), Command: s.changesCommand("changes --json")}
	for _, total := range found.Counts {
		c.Totals = append(c.Totals, count{changeLabel(total.Kind), total.Pages})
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
	return c
}

// changesCommand adds the flags that choose both crawls to a command's words.
func (s *site) changesCommand(words string) string {
	words += fmt.Sprintf(" --baseline %d", s.result.Baseline)
	if preview := s.crawl.Preview; preview != nil {
		words += " --against " + listing.ShellWord(preview.Against)
	}
	return s.commands.onCrawl(words)
}

func changeLabel(kind inventory.ChangeKind) string {
	return look.Heading(strings.ReplaceAll(string(kind), "_", " "))
}

func newSiteChange(s *site, entry inventory.Change) siteChange {
	change := siteChange{
		Label: changeLabel(entry.Kind), Summary: entry.Summary,
		MorePages: max(entry.PageCount-changeExamples, 0), MoreLinks: max(entry.LinkCount-changeExamples, 0),
	}
	for _, page := range entry.Pages[:entry.PageCount-change.MorePages] {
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
	for _, l := range entry.Links[:entry.LinkCount-change.MoreLinks] {
		shown := changedLink{Source: s.link(l.Source), Target: s.link(l.Target), Anchor: l.Anchor, Note: losses[l.Loss]}
		if shown.Note == "" && l.Sources > 0 {
			shown.Note = "on " + textutil.Plural(l.Sources, "page")
		}
		change.Links = append(change.Links, shown)
	}
	return change
}
