package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/cmd/sitewalk/internal/database"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/memory"
	"github.com/sitewalk-go/sitewalk/verify"
)

type robotsAnswer struct {
	URL   string `json:"url"`
	Agent string `json:"agent"`
	sitewalk.RobotsVerdict
	Why               string  `json:"why"`
	CrawlDelaySeconds float64 `json:"crawl_delay_seconds,omitempty"`
	UTF16             bool    `json:"utf16,omitempty"`
}

// judge fills in the verdict, which for a known AI crawler is the one that audits and probes give, and returns notes on it.
func (a *robotsAnswer) judge(robots *sitewalk.Robots, url string) (notes []string) {
	group := a.Agent
	a.RobotsVerdict = robots.Check(group, url)
	if bot, isKnown := aibots.Find(a.Agent); isKnown {
		group = bot.Group(robots)
		if bot.MayReadUTF16() || !robots.UTF16 {
			a.RobotsVerdict = bot.Meant(robots, url)
		}
		if note := bot.Note(robots, a.Allowed); note != "" {
			notes = append(notes, note)
		}
		if bot.MayIgnore && !a.Allowed {
			notes = append(notes, "it may ignore robots.txt")
		}
	}
	a.CrawlDelaySeconds = robots.CrawlDelay(group).Seconds()
	a.UTF16 = robots.UTF16
	if robots.UTF16 {
		notes = append(notes, "the file is in UTF-16, in which Google finds no rules, so save it as UTF-8")
	}
	return notes
}

func (a *app) robotsCommand() *cobra.Command {
	var agent, file string
	var visit visitFlags
	command := newCommand("robots URL", "Say whether robots.txt allows a crawler to fetch a URL, and by which line",
		"robots example.com/private/ --agent Googlebot", "robots /search?q=x --agent GPTBot --file robots.txt")
	command.RunE = func(command *cobra.Command, args []string) error {
		if agent == "" || strings.ContainsAny(agent, "(;") {
			return usagef("--agent takes a crawler's name, such as Googlebot, not a whole User-Agent")
		}
		url, isPath := args[0], file != "" && strings.HasPrefix(args[0], "/")
		if isPath {
			url = "http://localhost" + url
		}
		typed, err := urls.ParseTyped(url)
		if err != nil {
			return usageError{err}
		}
		answer := robotsAnswer{URL: typed.Exact}
		answer.Agent, _, _ = strings.Cut(agent, "/") // A version is no part of a token.
		if isPath {
			answer.URL = urls.RequestURI(typed.Exact)
		}
		_, isKnown := aibots.Find(answer.Agent)
		if _, err := (sitewalk.Options{UserAgent: sitewalk.UserAgent{Name: answer.Agent}}).Resolve(); err != nil && !isKnown {
			fmt.Fprintf(a.stderr,
				"By Google's rules no line can address %q, since a name ends at anything but a letter, \"-\" or \"_\".\n", answer.Agent)
		}
		robots, source, err := a.loadRobots(command.Context(), &visit, url, file)
		if err != nil {
			return err
		}
		notes := answer.judge(robots, typed.Exact)
		answer.URL = secret.Redact(answer.URL)
		answer.Why = strings.Join(append([]string{explainVerdict(answer, source)}, notes...), "; ")
		if len(robots.Ignored) > 0 {
			fmt.Fprintf(a.stderr, "Passed over %s that crawlers do not understand, from line %d.\n",
				textutil.Plural(len(robots.Ignored), "line"), robots.Ignored[0].Number)
		}
		verdict := "disallowed"
		if answer.Allowed {
			verdict = "allowed"
		}
		return a.print(answer, verdict+" "+textutil.Printable(answer.Why)+"\n")
	}
	command.Flags().StringVar(&agent, "agent", sitewalk.AuditOptions().UserAgent.Name, "the crawler's `name`, such as Googlebot")
	command.Flags().StringVar(&file, "file", "", "read this `file` instead of fetching the site's; - is standard input")
	addDatabase(command, &visit.db)
	visit.addProxy(command)
	return command
}

func (a *app) loadRobots(ctx context.Context, f *visitFlags, url, file string) (_ *sitewalk.Robots, source storage.RobotsFile, _ error) {
	if file != "" {
		body, err := a.readFile(file)
		return sitewalk.ParseRobots(body), source, err
	}
	f.url = url
	config, err := f.config()
	if err != nil {
		return nil, source, err
	}
	store, err := a.admit(ctx, f, database.Optional(noOptOuts), &config)
	if err != nil {
		return nil, source, err
	}
	crawler, err := sitewalk.New(memory.New(), config.Options) // Nothing is written to the database.
	if err != nil {
		return nil, source, err
	}
	robots, source, err := crawler.With(sitewalk.Wiring{Authorize: verify.HonorOptOuts(store)}).FetchRobots(ctx, url)
	if err == nil && source.Status == 0 {
		err = fmt.Errorf("cannot fetch %s: %s", source.URL, source.Detail)
	}
	return robots, source, err
}

func explainVerdict(answer robotsAnswer, source storage.RobotsFile) string {
	switch {
	case answer.Line.Number > 0:
		why := fmt.Sprintf("for %s by line %d: %s", answer.Agent, answer.Line.Number, answer.Line.Text)
		if advice := answer.Advice(); advice != "" {
			why += ", as " + advice
		}
		return why
	case source.Unreadable:
		return fmt.Sprintf("for every crawler, as %s cannot be read: %s", source.URL, source.Detail)
	case source.Reason != "":
		return fmt.Sprintf("for every crawler, as there is no %s: %s", source.URL, source.Detail)
	default:
		return fmt.Sprintf("for %s, as no rule matches", answer.Agent)
	}
}
