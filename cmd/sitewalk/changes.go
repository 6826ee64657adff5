package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/words"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Without --limit, text has this many entries, and JSON all. Text names a few pages of each.
const changesShown, changedPagesShown = 30, 3

func (a *app) changesCommand() *cobra.Command {
	var from crawlSelection
	var since, limit int
	var kinds []string
	var filter inventory.ChangeFilter
	command := &cobra.Command{
		Use:     "changes",
		Short:   "Tell what changed between two crawls",
		Example: "  sitewalk changes\n  sitewalk changes --since 1 --kind removed,moved\n  sitewalk changes --url /pricing",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			for _, kind := range kinds {
				filter.Kinds = append(filter.Kinds, inventory.ChangeKind(kind))
			}
			if _, err := new(inventory.Changes).Filter(inventory.ChangeFilter{Kinds: filter.Kinds}); err != nil {
				return err
			}
			return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
				before, err := crawlSince(command.Context(), archive.New(store), crawl, since)
				if err != nil {
					return err
				}
				changes, err := inventory.New(store, inventory.Config{}).Changes(command.Context(), before, crawl)
				if err == nil {
					changes.Entries, err = changes.Filter(filter)
				}
				if err != nil {
					return err
				}
				text := changesText(changes, cmp.Or(limit, changesShown))
				changes.Entries = changes.Entries[:min(len(changes.Entries), cmp.Or(limit, len(changes.Entries)))]
				return a.print(changes, text)
			})
		},
	}
	from.addFlags(command)
	command.Flags().Var(countFlag{&since}, "since", "compare with crawl `N` (default: the last before it that had the same options and ran its course)")
	command.Flags().StringSliceVar(&kinds, "kind", nil, "list only this `kind` of change: "+strings.Trim(fmt.Sprint(inventory.ChangeKinds()), "[]"))
	command.Flags().StringVar(&filter.URL, "url", "", "list only what names this `URL` or path")
	command.Flags().Var(countFlag{&limit}, "limit", fmt.Sprintf("list at most `N` changes (default: %d, or all with --json)", changesShown))
	return command
}

func crawlSince(ctx context.Context, crawls *archive.Archive, crawl *archive.Crawl, since int) (*archive.Crawl, error) {
	if since != 0 {
		before, err := crawls.Crawl(ctx, crawl.Site, int64(since))
		return before, hint(err, "crawls")
	}
	before, err := crawls.Previous(ctx, crawl)
	if errors.Is(err, storage.ErrNotFound) {
		return nil, fmt.Errorf("no crawl before crawl %d had the same options and ran its course; crawl again, or choose one with --since", crawl.ID)
	}
	return before, err
}

func changesText(changes *inventory.Changes, limit int) string {
	crawl := func(c inventory.ComparedCrawl) string {
		return fmt.Sprintf("crawl %d (%s, %s)", c.ID, c.StartedAt.Local().Format("2006-01-02 15:04"), words.Plural(c.Pages, "page"))
	}
	lines := append([]string{fmt.Sprintf("%s, from %s to %s", changes.Site, crawl(changes.Before), crawl(changes.After))}, changes.Caveats...)
	var counts []string
	for _, count := range changes.Counts {
		counts = append(counts, fmt.Sprintf("%s %s", count.Kind, words.Number(count.Pages)))
	}
	switch {
	case counts == nil:
		lines = append(lines, "No changes were found.")
	case len(changes.Entries) == 0:
		lines = append(lines, "Pages: "+strings.Join(counts, ", "), "", "No change matches.")
	default:
		lines = append(lines, "Pages: "+strings.Join(counts, ", "), "")
	}
	for _, entry := range changes.Entries[:min(limit, len(changes.Entries))] {
		lines = append(lines, fmt.Sprintf("%-12s  %s", entry.Kind, entry.Summary))
		if entry.PageCount > 1 {
			lines = append(lines, fmt.Sprintf("%-14s  %s", "", changedPagesText(changes.After.Home, entry)))
		}
	}
	if more := len(changes.Entries) - limit; more > 0 {
		lines = append(lines, "", fmt.Sprintf("There are %s more; --limit %d lists all.", words.Number(more), len(changes.Entries)))
	}
	for i, line := range lines {
		lines[i] = words.Printable(line)
	}
	return strings.Join(lines, "\n") + "\n"
}

func changedPagesText(home string, entry inventory.Change) string {
	var pages []string
	for _, page := range entry.Pages[:min(changedPagesShown, entry.PageCount)] {
		pages = append(pages, urls.Short(home, page.URL))
	}
	if more := entry.PageCount - len(pages); more > 0 {
		pages = append(pages, words.Number(more)+" more")
	}
	return words.List(pages)
}
