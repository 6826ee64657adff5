package main

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// sheetQuestion asks the inventory about a crawl. It writes the answer for people, and returns it for --json.
type sheetQuestion[T any] func(ctx context.Context, inv *inventory.Inventory, crawl *archive.Crawl, out *sheet) (T, error)

// answerOnSheet has a command choose a crawl and print the answer to a question about it.
func answerOnSheet[T any](a *app, command *cobra.Command, ask sheetQuestion[T]) *cobra.Command {
	return answerWith(a, command, &embedderFlags{}, ask)
}

// answerWithVectors is answerOnSheet for a question that may need an embedder.
func answerWithVectors[T any](a *app, command *cobra.Command, ask sheetQuestion[T]) *cobra.Command {
	model := &embedderFlags{}
	model.add(command)
	return answerWith(a, command, model, ask)
}

func answerWith[T any](a *app, command *cobra.Command, model *embedderFlags, ask sheetQuestion[T]) *cobra.Command {
	from := crawlSelection{texts: true}
	from.addFlags(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		embedder, err := model.embedder()
		if err != nil {
			return err
		}
		return from.withCrawl(command.Context(), func(store storage.Storage, crawl *archive.Crawl) error {
			out := newSheet(crawl.Home)
			answer, err := ask(command.Context(), inventory.New(store, inventory.Config{Embedder: embedder, Logger: a.warnings()}), crawl, out)
			if err != nil {
				return err
			}
			return a.print(answer, out.String())
		})
	}
	return command
}

// sheet is text with columns, in which nothing that a site wrote can control a terminal.
type sheet struct {
	home  string
	text  strings.Builder
	table *tabwriter.Writer
}

func newSheet(home string) *sheet {
	s := &sheet{home: home}
	s.table = tabwriter.NewWriter(&s.text, 0, 0, 2, ' ', 0)
	return s
}

// String returns all that was written.
func (s *sheet) String() string {
	_ = s.table.Flush() // A strings.Builder does not fail.
	return s.text.String()
}

// row writes a line whose cells line up with those of the rows next to it.
func (s *sheet) row(cells ...string) {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	for i := range cells {
		cells[i] = textutil.Printable(cells[i])
	}
	fmt.Fprintln(s.table, strings.Join(cells, "\t"))
}

// line writes a line that has no part in any columns.
func (s *sheet) line(format string, args ...any) { s.row(fmt.Sprintf(format, args...)) }

// short writes a URL on the homepage's origin as a path.
func (s *sheet) short(url string) string { return urls.Short(s.home, url) }

// rest owns up to what a limit left out.
func (s *sheet) rest(shown, total int) {
	if shown < total {
		s.line("  and %s more; --limit shows them", textutil.Number(total-shown))
	}
}

func (s *sheet) doubt(lead, reason string) {
	if reason != "" {
		s.row()
		s.line("%s: %s.", lead, reason)
	}
}

// sheetLimit is a --limit that has a default only for people, so that JSON is whole unless it is given.
type sheetLimit struct{ given, usual int }

func (l *sheetLimit) add(command *cobra.Command, what string, usual int) {
	l.usual = usual
	command.Flags().Var(limitFlag{&l.given}, "limit", fmt.Sprintf(`list at most `+"`N`"+` %s, or "unlimited" (default: %d, or all with --json)`, what, usual))
}

// window is the part of a list to print.
func (l *sheetLimit) window(a *app) inventory.Window {
	if l.given == 0 && a.json {
		return inventory.Window{Limit: sitewalk.NoLimit}
	}
	return inventory.Window{Limit: cmp.Or(l.given, l.usual)}
}

// of returns how many of a list's items to print.
func (l *sheetLimit) of(a *app, total int) int {
	if limit := l.window(a).Limit; limit != sitewalk.NoLimit {
		return min(total, limit)
	}
	return total
}

// shortCell keeps a long title or anchor from pushing the other columns off the screen.
func shortCell(text string) string {
	const widest = 60
	if letters := []rune(text); len(letters) > widest {
		return string(letters[:widest-1]) + "…"
	}
	return text
}

func anchorCell(text string) string {
	if text == "" {
		return "(no text)"
	}
	return "“" + shortCell(text) + "”"
}

func depthCell(depth *int) string {
	if depth == nil {
		return "-"
	}
	return strconv.Itoa(*depth)
}

func timeCell(at time.Time) string {
	if at.IsZero() {
		return "-"
	}
	return at.Local().Format("2006-01-02 15:04")
}

// printTable prints a list under its column heads, or a sentence if it is empty.
func printTable[T any](a *app, items iter.Seq2[T, error], none string, heads []string, cells func(T) []string) error {
	all, out := []T{}, newSheet("")
	out.row(heads...)
	for item, err := range items {
		if err != nil {
			return err
		}
		all = append(all, item)
		out.row(cells(item)...)
	}
	if len(all) == 0 {
		return a.print(all, none+"\n")
	}
	return a.print(all, out.String())
}
