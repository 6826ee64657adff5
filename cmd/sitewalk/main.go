// Command sitewalk crawls and audits websites, and reads the crawls that it has kept.
//
// Data goes to standard output, progress and errors to standard error. It exits with
// 0 when done, 1 if it could not do the job, 2 for bad usage and 3 if --fail-on matched
// or a check failed.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/collector"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/view"
	"github.com/sitewalk-go/sitewalk/internal/release/build"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

const (
	exitFailed = 1
	exitUsage  = 2
	exitFound  = 3
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second Ctrl-C ends the process at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// app is what all commands share.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	json           bool
	// started is true once the arguments have been accepted.
	started bool
	// closers are closed when the command has ended.
	closers []io.Closer
}

// usageError is a mistake in the arguments that only a command itself can find.
type usageError struct{ error }

// foundError means that the job was done, and that its findings should fail a CI pipeline.
type foundError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := a.rootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)

	command, err := root.ExecuteContextC(ctx)
	for _, closer := range slices.Backward(a.closers) {
		err = cmp.Or(err, closer.Close())
	}
	if err == nil {
		return 0
	}
	message := textutil.Printable(secret.Redact(database.HidePasswords(err.Error(), args)))
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		message = "interrupted"
	}
	if !a.started {
		fmt.Fprintf(stderr, "sitewalk: %s (see %s --help)\n", message, command.CommandPath())
		return exitUsage
	}
	fmt.Fprintln(stderr, "sitewalk:", message)
	if _, found := errors.AsType[foundError](err); found {
		return exitFound
	}
	if _, usage := errors.AsType[usageError](err); usage || errors.Is(err, sitewalk.ErrInvalid) {
		return exitUsage
	}
	return exitFailed
}

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     "sitewalk",
		Version: build.Version(),
		Short:   "Crawl and audit a website politely, as search engines see it, and keep every crawl",
		Example: "  sitewalk demo\n" +
			"  sitewalk crawl example.com --report audit.html\n" +
			"  sitewalk export pages --format csv > pages.csv",
		SilenceErrors: true, SilenceUsage: true, DisableSuggestions: true,
		PersistentPreRun: a.start,
	}
	root.PersistentFlags().BoolVar(&a.json, "json", false, "print JSON")
	root.Flags().Bool("version", false, "print the version")
	a.addCommands(root)
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error {
			if _, _, err := root.Find(topic); err != nil {
				return fmt.Errorf("there is no command %q", topic[0])
			}
			return nil
		}
	}
	return root
}

// start runs once a command's arguments have been accepted.
func (a *app) start(command *cobra.Command, _ []string) {
	a.started = true
	switch command.Name() {
	case "serve", "worker", "mcp": // A server's heap is its work in flight, for which the default pace is right.
	case "crawl", "audit", "report":
		collector.Pace(collector.Tight)
	default:
		collector.Pace(collector.Ample)
	}
}

func (a *app) addCommands(root *cobra.Command) {
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Crawling:", a.crawlCommand(), a.demoCommand(), a.cancelCommand(), a.robotsCommand())
	group("Auditing:", a.auditCommand(), a.findingsCommand(), a.templatesCommand(), a.segmentCommand(), a.reportCommand(),
		a.brandCommand(), a.rulesCommand(), a.fixCommand(), a.recheckCommand())
	group("Asking about a site:", a.searchCommand(), a.similarCommand(),
		a.embedCommand(), a.changesCommand(), a.suggestCommand(), a.topicsCommand(),
		a.factsCommand(), a.pagesCommand(), a.pageCommand(), a.linksCommand(), a.orphansCommand(), a.anchorsCommand(),
		a.markdownCommand(), a.mcpCommand())
	group("Working from stored crawls:", a.extractCommand(), a.fieldCommand(), a.grepCommand(), a.redirectsCommand(),
		a.sitemapCommand(), a.llmsCommand())
	group("Reading for a site's owner:", a.domainCommand(), a.checkCommand(), a.checksCommand(), a.readCommand(), a.summaryCommand(),
		a.probeCommand(), a.optOutCommand(), a.policyCommand())
	group("Running a service:", a.serveCommand(), a.siteCommand(), a.workerCommand(), a.alertsCommand())
	group("Keeping crawls:", a.crawlsCommand(), a.exportCommand(), a.acceptCommand(), a.deleteCommand(), a.pruneCommand())
}

// newCommand returns a command that accepts the argument which follows its name in use, if any does.
// Each example is what follows "sitewalk".
func newCommand(use, short string, examples ...string) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: cobra.NoArgs}
	if examples != nil {
		command.Example = "  sitewalk " + strings.Join(examples, "\n  sitewalk ")
	}
	required := map[string]string{
		"URL": "a URL", "DOMAIN": "a domain", "SITE": "a site's key or URL", "FILE.html": "the name of a file to write",
		"ID": "the ID of a finding, a cause or a rule",
	}
	switch words := strings.Fields(use); {
	case strings.HasSuffix(use, "...]"):
		command.Args = cobra.ArbitraryArgs
	case strings.HasSuffix(use, "]"):
		command.Args = cobra.MaximumNArgs(1)
	case len(words) > 1 && required[words[1]] != "":
		command.Args = oneArgument(required[words[1]])
	}
	return command
}

// oneArgument accepts exactly one argument, and names it if it is missing.
func oneArgument(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("%s needs %s", command.Name(), what)
		}
		if len(args) > 1 {
			return fmt.Errorf("%s takes one argument, not %d", command.Name(), len(args))
		}
		return nil
	}
}

// withSubcommands makes a command of nothing but others. Its Use ends in their names, as "fix open|close".
func withSubcommands(command *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	_, names, _ := strings.Cut(command.Use, " ")
	last := strings.LastIndexByte(names, '|')
	names = strings.ReplaceAll(names[:last], "|", ", ") + " or " + names[last+1:]
	command.Args = oneArgument(names)
	command.RunE = func(_ *cobra.Command, args []string) error {
		return usagef("%s takes %s, not %q", command.Name(), names, args[0])
	}
	command.AddCommand(subcommands...)
	return command
}

// open opens a database until the command has ended.
func (a *app) open(ctx context.Context, name string, options database.Options) (database.DB, error) {
	db, err := database.Open(ctx, name, options)
	a.closers = append(a.closers, db)
	return db, err
}

// warnings returns a logger for what a library has to say beside its result.
func (a *app) warnings() *slog.Logger {
	return slog.New(slog.NewTextHandler(a.stderr,
		&slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
			if attr.Key == slog.TimeKey {
				return slog.Attr{}
			}
			return attr
		}}))
}

// print writes a command's result: the value with --json, and otherwise the text.
func (a *app) print(value any, text string) error {
	if !a.json {
		_, err := io.WriteString(a.stdout, textutil.WithoutControls(text))
		return err
	}
	encoder := json.NewEncoder(textutil.EscapeJSON(a.stdout))
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// printTable prints a list under its column heads, or a sentence if it is empty. A row is an item for JSON, and its cells.
func printTable[T any](a *app, items iter.Seq2[T, error], none string, heads []string, row func(T) (any, []string)) error {
	all, out := []any{}, view.NewSheet("")
	out.Row(heads...)
	for item, err := range items {
		if err != nil {
			return err
		}
		value, cells := row(item)
		all = append(all, value)
		out.Row(cells...)
	}
	if len(all) == 0 {
		return a.print(all, none+"\n")
	}
	return a.print(all, out.String())
}
