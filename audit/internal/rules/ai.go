package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func aiRules() []Rule {
	return []Rule{{
		ID: "ai.search-bot-blocked", Severity: Warning, Title: "Pages kept from answer engines", Local: true, Minimal: true,
		NeedsLive: LiveRobots,
		When:      "robots.txt disallows an indexable page for the search crawler of a search or answer engine.",
		Why:       "That engine cannot cite the page. Its search crawler is not the one that gathers training data.",
		Fix:       "Allow the search crawler, and disallow the training one by its own name if you wish.",
		Check:     checkSearchBots,
	}, {
		ID: "ai.training-policy", Severity: Notice, Title: "An uneven policy on AI training", Local: true, Minimal: true,
		NeedsLive: LiveRobots,
		When:      "robots.txt shuts some of the known training crawlers out of the site, and lets others in.",
		Why:       "A list that was written once falls behind as new crawlers appear.",
		Fix: "Name the rest too, or none, unless the difference is meant. " +
			"Disallowing Google-Extended also keeps pages out of Gemini's answers.",
		Check: func(p *Pass) {
			needsRobots(p)
			file := robotsFor(p, p.Home)
			if allowed, blocked := admission(file, aibots.For(aibots.Training), urls.RequestURI(p.Home)); allowed != nil && blocked != nil {
				p.Report(Fault{
					URL:      file.URL,
					Message:  fmt.Sprintf("robots.txt shuts out %d of %d known training crawlers", len(blocked), len(allowed)+len(blocked)),
					Evidence: fmt.Sprintf("disallowed: %s; allowed: %s", textutil.List(blocked), textutil.List(allowed)),
				})
			}
		},
	}, {
		ID: "ai.content-signal", Severity: Notice, Title: "Content-Signal that contradicts the rules", Local: true, Minimal: true,
		NeedsLive: LiveRobots,
		When: "A Content-Signal says yes to a use whose crawlers are disallowed, " +
			"or no to one whose crawlers are all let in or allowed by name.",
		Why: "The signal only states a wish. Crawlers go by Allow and Disallow.",
		Fix: "Make the signal and the rules agree.",
		Check: func(p *Pass) {
			needsRobots(p)
			for _, file := range distinctRobots(p) {
				for _, signal := range file.ContentSignals {
					_, value, _ := strings.Cut(signal.Text, ":")
					path := "/"
					value = strings.NewReplacer(" =", "=", "= ", "=").Replace(value)
					for field := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' }) {
						if strings.HasPrefix(field, "/") {
							path = field
						} else if clash := contradicts(file, signal, path, strings.ToLower(field)); clash != "" && file.banned != everyCrawler {
							p.Report(Fault{
								URL: file.URL, Message: fmt.Sprintf("Content-Signal says %s, but %s", field, clash),
								Evidence: file.cite(p, signal.RobotsLine), Subject: path + " " + field, Cause: file.key(signal.RobotsLine),
							})
						}
					}
				}
			}
		},
	}, {
		ID: "ai.no-main", Severity: Notice, Title: "Long pages without a main landmark", Local: true,
		When: "A page has {main_words} words or more, and no main or article element or role.",
		Why:  "Answer engines and reader modes have to guess where the content is among the menus.",
		Fix:  "Wrap the content in <main>.",
		Check: perIndexable(func(p *Pass, page *Page) {
			if page.WordCount >= p.Thresholds.MainWords && page.Details.Main == nil {
				p.Report(Fault{Message: "Has no main or article landmark", Evidence: textutil.Plural(page.WordCount, "word")})
			}
		}),
	}, {
		ID: "ai.author-date", Severity: Notice, Title: "Articles without an author or a date", Local: true,
		When: "A page that presents itself as an article states no author or no date, in structured data, in tags or in a byline. " +
			"The homepage, lists, and pages in sections such as /docs/ or /products/ do not count.",
		Why:   "Answer engines favour sources that they can attribute and date.",
		Fix:   "Add author and datePublished to the article's structured data. If it is no article, give it the og:type website.",
		Check: perIndexable(checkBylines),
	}, {
		ID: "ai.empty-shell", Severity: Error, Title: "Pages that are empty without JavaScript", Local: true,
		When: "An indexable page has under {shell_words} words as served, beside scripts and an empty mount point or nothing else.",
		Why:  "Most AI crawlers run no JavaScript, and see nothing.",
		Fix:  "Render the content on the server, or when the site is built.",
		Check: perPage(func(p *Pass, page *Page) {
			if kindOf(p, page) == pagekind.EmptyShell && page.Indexable {
				mount := "nothing else"
				if page.Details.EmptyMount != "" {
					mount = "an empty " + phrase.Quote(page.Details.EmptyMount)
				}
				evidence := fmt.Sprintf("%s, %s and %s", textutil.Plural(page.WordCount, "word"),
					textutil.Plural(page.Details.Scripts, "script"), mount)
				p.Report(Fault{Message: "Has almost no text until JavaScript runs", Evidence: evidence})
			}
		}), NoContent: true,
	}}
}

// botsForUse returns the crawlers whose rules decide on a use that a Content-Signal names.
func botsForUse(use string) []aibots.Bot {
	purpose := map[string]aibots.Purpose{"search": aibots.Search, "ai-input": aibots.User, "ai-train": aibots.Training}[use]
	return slices.DeleteFunc(aibots.All(), func(bot aibots.Bot) bool {
		return bot.Purpose != purpose && (use != "ai-input" || bot.Grounds == "")
	})
}

func checkSearchBots(p *Pass) {
	needsRobots(p)
	bots := aibots.For(aibots.Search)
	p.EachPage(func(page *Page) {
		file := robotsFor(p, page.URL)
		if len(file.text) == 0 || !page.Indexable || file.banned == everyCrawler {
			return
		}
		// A finding goes by the text of the line, so that it stays the same while any crawler is kept out by it.
		blocked, cited := map[string][]string{}, map[string][]sitewalk.RobotsVerdict{}
		for _, bot := range bots {
			verdict := bot.Check(file.Robots, page.URL)
			// What is disallowed for this crawler too was read against robots.txt, and is index.blocked's.
			if verdict.Allowed || p.Options.IgnoreRobots && verdict.Line == file.Check(p.Options.UserAgent.Name, page.URL).Line {
				continue
			}
			rule := verdict.Line.Text
			blocked[rule] = append(blocked[rule], bot.Token)
			if !slices.ContainsFunc(cited[rule], func(v sitewalk.RobotsVerdict) bool { return v.Line == verdict.Line }) {
				cited[rule] = append(cited[rule], verdict)
			}
		}
		for rule, verdicts := range cited {
			lines := []string{file.cite(p, verdicts[0].Line)}
			for _, verdict := range verdicts[1:] {
				lines = append(lines, fmt.Sprint("line ", verdict.Line.Number))
			}
			message := fmt.Sprintf("Is disallowed for %s by %s", textutil.List(blocked[rule]), textutil.List(lines))
			p.Report(Fault{Message: message, Evidence: verdicts[0].Advice(), Subject: rule, Cause: file.key(verdicts[0].Line)})
		}
	})
}

// admission sorts crawlers by whether a robots.txt lets them fetch a path.
func admission(file *robotsFile, bots []aibots.Bot, path string) (allowed, blocked []string) {
	for _, bot := range bots {
		if bot.Check(file.Robots, path).Allowed {
			allowed = append(allowed, bot.Token)
		} else {
			blocked = append(blocked, bot.Token)
		}
	}
	return allowed, blocked
}

// contradicts says how a file's rules go against one of a signal's wishes, such as "ai-train=no", or is empty.
func contradicts(file *robotsFile, signal sitewalk.RobotsSignal, path, wish string) string {
	use, answer, _ := strings.Cut(wish, "=")
	bots := slices.DeleteFunc(botsForUse(use), func(bot aibots.Bot) bool { return !signal.Addresses(bot.Token) })
	allowed, blocked := admission(file, bots, path)
	invited, _ := admission(file, slices.DeleteFunc(bots, func(bot aibots.Bot) bool { return bot.Group(file.Robots) == "*" }), path)
	switch {
	case answer == "yes" && blocked != nil:
		return "the rules disallow " + textutil.List(blocked)
	case answer == "no" && invited != nil:
		return "the rules let in " + textutil.List(invited) + " by name"
	case answer == "no" && allowed != nil && blocked == nil:
		return "the rules disallow none of the crawlers for that use"
	}
	return ""
}
