package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Without --limit, text has changesShown entries. It names changedPagesShown pages of each.
const changesShown, changedPagesShown = 30, 3

func (a *app) changesCommand() *cobra.Command {
	from := crawlSelection{audits: true, texts: true, doubtedToo: true}
	var baseline int
	var limit sheetLimit
	var kinds []string
	var filter inventory.ChangeFilter
	command := &cobra.Command{
		Use:     "changes",
		Short:   "Tell what changed between two crawls",
		Example: "  sitewalk changes\n  sitewalk changes --baseline 1 --kind removed,moved\n  sitewalk changes --url /pricing",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, kind := range kinds {
				filter.Kinds = append(filter.Kinds, inventory.ChangeKind(kind))
			}
			if _, err := new(inventory.Changes).Filter(inventory.ChangeFilter{Kinds: filter.Kinds}); err != nil {
				return err
			}
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				before, err := earlierCrawl(command.Context(), archive.New(store), crawl, baseline)
				if err != nil {
					return err
				}
				changes, err := inventory.New(store, inventory.Config{}).Changes(command.Context(), before, crawl)
				if err != nil {
					return err
				}
				matched, err := changes.Filter(filter)
				if err != nil {
					return err
				}
				changes.Entries = matched[:limit.of(a, len(matched))]
				out := newSheet(crawl.Home)
				out.changes(changes, filter.URL != "")
				out.rest(len(changes.Entries), len(matched))
				return a.print(changes, out.String())
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(countFlag{&baseline}, "baseline", "compare with crawl `N` (default: the last sound one of the same pages)")
	command.Flags().StringSliceVar(&kinds, "kind", nil, kindsHelp("changes", inventory.ChangeKinds()))
	command.Flags().StringVar(&filter.URL, "url", "", "list only what names this `URL` or path")
	limit.add(command, "changes", changesShown)
	return command
}

func earlierCrawl(ctx context.Context, crawls *archive.Archive, crawl *archive.Crawl, baseline int) (*archive.Crawl, error) {
	switch {
	case crawl.State == storage.CrawlFailed:
		return nil, fmt.Errorf("crawl %d failed, so it has no pages to compare: %s", crawl.ID, textutil.Printable(crawl.Error))
	case int64(baseline) == crawl.ID:
		return nil, usagef("--baseline %d would compare crawl %[1]d with itself; give an earlier crawl", baseline)
	case baseline != 0:
		before, err := crawls.Crawl(ctx, crawl.Site, int64(baseline))
		return before, hint(err, "crawls")
	}
	before, err := crawls.Previous(ctx, crawl)
	if !errors.Is(err, storage.ErrNotFound) {
		return before, err
	}
	for other, err := range crawls.Crawls(ctx, crawl.Site) {
		if err != nil {
			return nil, err
		}
		if other.ID != crawl.ID && other.State == storage.CrawlFinished {
			return nil, fmt.Errorf("no crawl before crawl %d is sound and was asked for the same pages; crawl again, or choose one with --baseline", crawl.ID)
		}
	}
	return nil, fmt.Errorf("%s has only one finished crawl; another is needed to compare it with", textutil.Printable(crawl.Site))
}

// changes writes the entries. With focused, the first page of each is the one that was asked about.
func (s *sheet) changes(changes *inventory.Changes, focused bool) {
	crawl := func(c inventory.ComparedCrawl) string {
		return fmt.Sprintf("crawl %d (%s, %s)", c.ID, timeCell(c.StartedAt), textutil.Plural(c.Pages, "page"))
	}
	s.line("%s, from %s to %s", changes.Site, crawl(changes.Before), crawl(changes.After))
	for _, caveat := range changes.Caveats {
		s.row(caveat)
	}
	var counts []string
	for _, count := range changes.Counts {
		counts = append(counts, fmt.Sprintf("%s %s", count.Kind, textutil.Number(count.Pages)))
	}
	if counts == nil {
		s.line("No changes were found.")
		return
	}
	s.line("Pages: %s", strings.Join(counts, ", "))
	if s.row(); len(changes.Entries) == 0 {
		s.line("No change matches.")
	}
	for _, entry := range changes.Entries {
		if s.row(string(entry.Kind), entry.Summary); entry.PageCount == 1 {
			continue
		}
		s.row("", "  "+s.changedPages(entry))
		if page := entry.Pages[0]; focused && page.Before+page.After != "" {
			s.row("", fmt.Sprintf("  on %s: “%s”, now “%s”", s.short(page.URL), page.Before, page.After))
		}
	}
}

func (s *sheet) changedPages(entry inventory.Change) string {
	var pages []string
	for _, page := range entry.Pages[:min(changedPagesShown, entry.PageCount)] {
		pages = append(pages, s.short(page.URL))
	}
	if more := entry.PageCount - len(pages); more > 0 {
		pages = append(pages, textutil.Number(more)+" more")
	}
	return textutil.List(pages)
}
