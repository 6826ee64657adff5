package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func (a *app) segmentCommand() *cobra.Command {
	command := newCommand("segment add|list|remove", "Name a part of a site by URL pattern, to filter by it",
		"segment add blog /blog/ /news/", "findings --segment blog")
	command.Long = "Name a part of a site by URL pattern. A segment applies to every crawl of the site, old ones\n" +
		"too. \"sitewalk templates\" shows its health, and --segment filters by it."
	command.Aliases = []string{"segments"}
	return withSubcommands(command, a.segmentAddCommand(), a.segmentListCommand(), a.segmentRemoveCommand())
}

func (a *app) segmentAddCommand() *cobra.Command {
	command := newCommand("add NAME PATTERN...", "Make a segment, or add patterns to one",
		"segment add blog /blog/ /news/", `segment add 'Old shop' '/shop/.*\.php$'`)
	command.Long = "Make a segment, or add patterns to one. Like those of --include, patterns are regular\n" +
		"expressions, sought anywhere in a whole URL: write /blog/, not /blog/*."
	command.Args = func(_ *cobra.Command, args []string) error {
		if len(args) < 2 {
			return errors.New("add needs a name and a pattern, such as: blog /blog/")
		}
		return nil
	}
	return a.onSite(command, func(ctx context.Context, on subject) error {
		stored, err := segment.Add(ctx, on.store, on.site, segment.Segment{Name: on.arg, Patterns: command.Flags().Args()[1:]})
		if err != nil {
			return err
		}
		extent, err := describeExtent(ctx, on, stored)
		if err != nil {
			return err
		}
		return a.print(stored, textutil.Printable(fmt.Sprintf(`The segment "%s" is %s.%s`, stored.Name, view.Patterns(stored), extent))+"\n")
	})
}

// describeExtent says how many pages of the latest crawl are in a segment, so that a pattern that misses shows at once.
func describeExtent(ctx context.Context, on subject, s segment.Segment) (string, error) {
	crawl, err := archive.New(on.store).Latest(ctx, on.site)
	if errors.Is(err, storage.ErrNotFound) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	site, err := model.Of(ctx, crawl)
	if err != nil {
		return "", err
	}
	selection, err := s.Selection()
	pages := model.Filter(site.Pages, func(page *model.Row) bool { return !page.Utility() && selection.Has(page.URL) })
	if len(pages) == 0 {
		return fmt.Sprintf(" No page of crawl %d matches; patterns are regular expressions, so write \\? for a question mark.", crawl.ID), err
	}
	return fmt.Sprintf(" It has %s of crawl %d.", textutil.Plural(len(pages), "page"), crawl.ID), err
}

func (a *app) segmentListCommand() *cobra.Command {
	return a.onSite(newCommand("list", "List a site's segments"), func(ctx context.Context, on subject) error {
		segments, err := segment.List(ctx, on.store, on.site)
		if err != nil {
			return err
		}
		return a.print(segments, view.Segments(segments))
	})
}

func (a *app) segmentRemoveCommand() *cobra.Command {
	command := newCommand("remove NAME", "Remove a segment, and none of its pages")
	command.Args = oneArgument("a segment's name")
	return a.onSite(command, func(ctx context.Context, on subject) error {
		if err := segment.Remove(ctx, on.store, on.site, on.arg); err != nil {
			return err
		}
		removed := struct {
			Removed string `json:"removed"`
		}{on.arg}
		return a.print(removed, fmt.Sprintf("Removed the segment \"%s\".\n", textutil.Printable(on.arg)))
	})
}
