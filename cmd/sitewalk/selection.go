package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/lookup/assessed"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

func addDatabase(command *cobra.Command, db *string) {
	command.Flags().StringVar(db, "db", database.Default, databaseHelp)
}

const databaseHelp = "the database: a `file` or a postgres:// URL"

// subject is what a command works on. onStore sets the first three fields, and onSite, onCrawl and onAudit one more each.
type subject struct {
	arg   string // the first, if any
	store storage.Storage
	// db is store, even once that has become the view of a preview.
	db     storage.Storage
	site   string
	crawl  *archive.Crawl
	result *audit.Result
}

type action func(context.Context, subject) error

// onStore has a command run on a database that is there already.
func (a *app) onStore(command *cobra.Command, run action) *cobra.Command {
	var name string
	addDatabase(command, &name)
	command.Flags().String("site", "", "the site's `key` or URL (default: the only site, or the one that a full URL is on)")
	command.RunE = func(*cobra.Command, []string) error {
		if name == database.InMemory {
			return usagef("--db %s keeps nothing, so there is nothing to read", name)
		}
		db, err := a.open(command.Context(), name, database.Options{MustExist: true, Advice: `; "sitewalk crawl URL" makes one`})
		if err != nil {
			return err
		}
		return run(command.Context(), subject{arg: command.Flags().Arg(0), store: db.Store, db: db.Store})
	}
	return command
}

func (a *app) onSite(command *cobra.Command, run action) *cobra.Command {
	return a.onStore(command, func(ctx context.Context, on subject) (err error) {
		if on.site, err = findSite(ctx, command, on); err != nil {
			return err
		}
		return run(ctx, on)
	})
}

// flagText returns a flag's value, or "" if the command lacks the flag.
func flagText(command *cobra.Command, name string) string {
	if flag := command.Flag(name); flag != nil {
		return flag.Value.String()
	}
	return ""
}

// findSite returns the site that --site names, or that the pages on the command line are on.
func findSite(ctx context.Context, command *cobra.Command, on subject) (string, error) {
	query := archive.SiteQuery{Name: flagText(command, "site")}
	if query.Name != "" {
		query.Name = keyAfterMove(ctx, on.store, query.Name)
	}
	if strings.Contains(command.Use, "URL") {
		query.Pages = append(query.Pages, on.arg)
	}
	for _, name := range []string{"url", "to", "from", "prefix"} {
		query.Pages = append(query.Pages, flagText(command, name))
	}
	site, err := archive.New(on.store).FindSite(ctx, query)
	unclear, ok := errors.AsType[*archive.SiteError](err)
	switch db := database.Name(flagText(command, "db")); {
	case !ok:
		return site, err
	case query.Name != "":
		return "", fmt.Errorf(`%s has no site %s; "sitewalk crawls" lists what it has`, db, urls.Redact(query.Name))
	case unclear.Unmatched != "":
		return "", fmt.Errorf(`%s has no site that %s is on; "sitewalk crawls" lists what it has`, db, urls.Redact(unclear.Unmatched))
	case len(unclear.Sites) == 0:
		return "", fmt.Errorf(`%s has no crawls; "sitewalk crawl URL" makes one`, db)
	default:
		sites := unclear.Usable
		if sites == nil {
			sites = unclear.Sites
		}
		examples := strings.Join(sites[:min(len(sites), 5)], " or ")
		return "", usagef("%s has %d sites; choose one with --site, such as %s", db, len(sites), examples)
	}
}

// onCrawl has a command run on the crawl that --crawl or else a query means, and say so if that passes over a newer one.
func (a *app) onCrawl(command *cobra.Command, query *archive.CrawlQuery, run action) *cobra.Command {
	a.onSite(command, func(ctx context.Context, on subject) error {
		if err := assessed.Site(ctx, on.store, on.site); err != nil {
			return err
		}
		choice, err := archive.New(on.store).Choose(ctx, on.site, *query)
		if err != nil {
			return hint(err, "crawls")
		}
		if choice.Newer != 0 {
			command.PrintErrf("This is crawl %d. Crawl %d is newer, but %s; --crawl %[2]d chooses it.\n",
				choice.Crawl.ID, choice.Newer, textutil.Printable(choice.Why))
		}
		on.crawl = choice.Crawl
		return run(ctx, on)
	})
	command.Flags().Func("crawl", "the crawl's number `N` (default: the latest that finished)", setCount(&query.ID))
	return command
}

// onAudit has a command run on a crawl's audit, which is made if there is none.
func (a *app) onAudit(command *cobra.Command, run action) *cobra.Command {
	return a.onCrawl(command, &archive.CrawlQuery{OrFailed: true}, func(ctx context.Context, on subject) (err error) {
		if on, err = on.withAudit(ctx); err != nil {
			return err
		}
		return run(ctx, on)
	})
}

// hint adds the command that lists what there is to an error for something that is not.
func hint(err error, command string) error {
	if errors.Is(err, storage.ErrNotFound) {
		return fmt.Errorf("%w; \"sitewalk %s\" lists what there is", err, command)
	}
	return err
}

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
		var wait time.Duration
		model.add(command)
		addEmbedWait(command, &wait)
		command.PreRunE = func(*cobra.Command, []string) error {
			embedder, err := model.embedder()
			config.Embedder = watch(embedder, wait)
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
