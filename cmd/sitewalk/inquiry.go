package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// inquiry is a crawl to ask the inventory about, and the text of the answer.
type inquiry struct {
	subject
	inv *inventory.Inventory
	out *view.Sheet
}

// inquire has a command choose a crawl and print the answer to a question about it. The question writes the answer
// for people, and returns it for --json. One that may need vectors is given embedder flags, and any other nil.
func (a *app) inquire(command *cobra.Command, model *embedderFlags, ask func(context.Context, inquiry) (any, error)) *cobra.Command {
	var config inventory.Config
	if model != nil {
		model.add(command)
		command.PreRunE = func(*cobra.Command, []string) (err error) {
			config.Embedder, err = model.embedder()
			return err
		}
	}
	return a.onCrawl(command, &archive.CrawlQuery{WithText: true}, func(ctx context.Context, on subject) error {
		config.Logger = a.warnings()
		out := view.NewSheet(on.crawl.Home)
		answer, err := ask(ctx, inquiry{on, inventory.New(on.store, config), out})
		if err != nil {
			return err
		}
		return a.print(answer, out.String())
	})
}

// listLimit is a --limit that has a default only for people, so that JSON is whole unless it is given.
type listLimit struct {
	given, usual int
	json         *bool
}

func (a *app) addLimit(command *cobra.Command, what string, usual int) *listLimit {
	l := &listLimit{usual: usual, json: &a.json}
	usage := fmt.Sprintf("list at most `N` %s, or \"unlimited\" (default: %d, or all with --json)", what, usual)
	command.Flags().Func("limit", usage, setLimit(&l.given))
	return l
}

// window is the part of a list to print.
func (l *listLimit) window() inventory.Window {
	if l.given == 0 && *l.json {
		return inventory.Window{Limit: sitewalk.NoLimit}
	}
	return inventory.Window{Limit: cmp.Or(l.given, l.usual)}
}

// of returns how many of a list's items to print.
func (l *listLimit) of(total int) int { return view.Limit(total, l.window().Limit) }

func addWindowFlags(command *cobra.Command, window *inventory.Window) {
	command.Flags().Func("limit", "list at most `N` pages, or \"unlimited\" (default 10)", setLimit(&window.Limit))
	command.Flags().IntVar(&window.Offset, "offset", 0, "pass over the first `N`")
}

// addKinds adds --kind, and returns a function that gives its values.
func addKinds[Kind ~string](command *cobra.Command, things string, all []Kind) func() []Kind {
	usage := "list only the " + things + " of these `kinds`; may be repeated: " + strings.Trim(fmt.Sprint(all), "[]")
	names := command.Flags().StringSlice("kind", nil, usage)
	return func() (kinds []Kind) {
		for _, name := range *names {
			kinds = append(kinds, Kind(name))
		}
		return kinds
	}
}
