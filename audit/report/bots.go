package report

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// bots is which AI crawlers the homepage's robots.txt lets in.
type bots struct {
	File look.Link
	// Missing is what the server answered in place of the file, and Unknown says why there are no verdicts.
	Missing, Unknown string
	Purposes         []purpose
}

type purpose struct {
	Title, Meaning string
	Bots           []botAccess
	// LetIn counts those that may read the homepage.
	LetIn int
}

type botAccess struct {
	aibots.Bot
	access
	Note string
}

type access struct {
	Verdict string
	Tone    look.Tone
	// Line decided for the homepage. It is zero if no rule matches that.
	Line   sitewalk.RobotsLine
	Advice string
	// Except counts the pages that get the other verdict. Example is the first, and ExceptLine decided it.
	Except     string
	Example    look.Link
	ExceptLine sitewalk.RobotsLine

	allowed bool
}

func (v *view) loadBots(ctx context.Context, s *site) error {
	i := slices.IndexFunc(s.crawl.Robots, func(file storage.RobotsFile) bool {
		return urls.IsWeb(s.home) && urls.Origin(file.URL) == urls.Origin(s.home)
	})
	if i < 0 {
		v.Bots.Unknown = "the crawl did not get as far as robots.txt"
		return nil
	}
	file := s.crawl.Robots[i]
	missing := cmp.Or(fetch.PublicDetail(file.Reason, file.Detail), string(file.Reason))
	v.Bots = bots{File: look.NewLink("", file.URL), Missing: look.Quote(missing)}
	if file.Unreadable {
		v.Bots.Unknown = "robots.txt could not be read (" + v.Bots.Missing +
			"). While that lasts, crawlers that follow the standard stay away from the whole site"
		return nil
	}
	text, err := s.RobotsText(ctx, file)
	if err != nil {
		return err
	}
	v.Bots.Purposes = purposes(ctx, s, sitewalk.ParseRobots(text))
	return ctx.Err()
}

func purposes(ctx context.Context, s *site, robots *sitewalk.Robots) []purpose {
	all := []purpose{
		{
			Title:   "Search and answers",
			Meaning: "They build the indexes that answers cite. A site that blocks one is left out of its answers.",
		},
		{Title: "On a user's request", Meaning: "They fetch one page when somebody asks an assistant about it."},
		{Title: "Training", Meaning: "They gather text to train models on. Whether to let them in is the owner's choice."},
	}
	byPurpose := map[aibots.Purpose]*purpose{aibots.Search: &all[0], aibots.User: &all[1], aibots.Training: &all[2]}
	// Most crawlers have no group of their own, and one pass over the pages serves them all.
	byGroup := map[string]access{}
	for _, bot := range aibots.All() {
		group := bot.Group(robots)
		a, known := byGroup[group]
		if !known {
			a = accessOf(ctx, s, bot, robots)
			byGroup[group] = a
		}
		if robots.UTF16 && a.Tone != look.Good {
			a = accessDespiteUTF16(bot)
		} else if !a.allowed && bot.Purpose == aibots.Training {
			a.Tone = look.Off // A choice, and no fault.
		}
		p := byPurpose[bot.Purpose]
		p.Bots = append(p.Bots, botAccess{bot, a, look.Sentence(bot.Note(robots, a.allowed))})
		if a.allowed {
			p.LetIn++
		}
	}
	return all
}

// accessDespiteUTF16 is for a crawler that the file is meant to keep from some page.
func accessDespiteUTF16(bot aibots.Bot) access {
	const why = " find the rules against it, as robots.txt is saved as UTF-16."
	if bot.MayReadUTF16() {
		return access{Verdict: "Unknown", Tone: look.Off, Advice: "It may not" + why}
	}
	return access{Verdict: "Allowed", Tone: look.Warning, Advice: "It does not" + why, allowed: true}
}

// accessOf returns what the file's author meant for a crawler.
func accessOf(ctx context.Context, s *site, bot aibots.Bot, robots *sitewalk.Robots) access {
	home := bot.Meant(robots, s.home)
	a := access{Verdict: "Partly", Tone: look.Warning, allowed: home.Allowed, Line: home.Line, Advice: look.Sentence(home.Advice())}
	others, origin := 0, urls.Origin(s.home)+"/"
	for _, p := range s.Rows {
		// Rules that only this crawl obeyed kept it from pages that the others may read.
		counts := p.OK() || robots.UTF16 && p.Outcome == storage.OutcomeDisallowed
		if !counts || !strings.HasPrefix(p.URL, origin) || ctx.Err() != nil {
			continue
		}
		if verdict := bot.Meant(robots, p.URL); verdict.Allowed != home.Allowed {
			others++
			if others == 1 {
				a.Example = s.link(p.URL)
				a.ExceptLine = verdict.Line
			}
		}
	}
	switch pages := textutil.Plural(others, "crawled page"); {
	case home.Allowed && others == 0:
		a.Verdict, a.Tone = "Allowed", look.Good
	case home.Allowed:
		a.Except = "Let in at the homepage, but kept from " + pages
	case others == 0:
		a.Verdict, a.Tone = "Blocked", look.Error
	default:
		a.Except = "Kept from the homepage, but let in to " + pages
	}
	return a
}
