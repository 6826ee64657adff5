package dashboard

import (
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// pageBots is which AI crawlers a robots.txt lets in to one URL.
type pageBots struct {
	File look.Link
	// Unknown says why there are no verdicts.
	Unknown  string
	Purposes []botPurpose
}

type botPurpose struct {
	Title string
	Tone  look.Tone
	Bots  []botVerdict
	LetIn int
}

type botVerdict struct {
	aibots.Bot
	Verdict status
	// Line is the rule that decided, or zero.
	Line sitewalk.RobotsLine
}

func botsAt(ctx context.Context, crawl *archive.Crawl, url string) (pageBots, error) {
	i := slices.IndexFunc(crawl.Robots, func(file storage.RobotsFile) bool { return strings.HasPrefix(url, urls.Origin(file.URL)+"/") })
	if i < 0 {
		return pageBots{Unknown: "The crawl did not ask for this host's robots.txt."}, nil
	}
	file := crawl.Robots[i]
	bots := pageBots{File: look.NewLink(crawl.Home, file.URL)}
	if file.Unreadable {
		bots.Unknown = "It could not be read. While that lasts, crawlers that follow the standard stay away from the whole site."
		return bots, nil
	}
	text, err := crawl.RobotsText(ctx, file)
	if err != nil {
		return bots, err
	}
	robots := sitewalk.ParseRobots(text)
	bots.Purposes = []botPurpose{
		judgeBots("Search and answers", aibots.Search, robots, url),
		judgeBots("On a user's request", aibots.User, robots, url),
		judgeBots("Training", aibots.Training, robots, url),
	}
	return bots, nil
}

func judgeBots(title string, purpose aibots.Purpose, robots *sitewalk.Robots, url string) botPurpose {
	p := botPurpose{Title: title, Tone: look.Good}
	for _, bot := range aibots.For(purpose) {
		verdict, allowed := judgeBot(bot, robots, url)
		p.Bots = append(p.Bots, verdict)
		if allowed {
			p.LetIn++
		} else if p.Tone != look.Error {
			p.Tone = verdict.Verdict.Tone
		}
	}
	return p
}

func judgeBot(bot aibots.Bot, robots *sitewalk.Robots, url string) (_ botVerdict, allowed bool) {
	const utf16 = " find the rule against it, as robots.txt is saved as UTF-16."
	meant := bot.Meant(robots, url)
	verdict := status{Label: "Kept out", Tone: look.Error, Detail: look.Sentence(bot.Note(robots, meant.Allowed))}
	switch {
	case meant.Allowed:
		verdict.Label, verdict.Tone = "Let in", look.Good
		allowed = true
	case robots.UTF16 && bot.MayReadUTF16():
		verdict = status{Label: "Unknown", Tone: look.Unknown, Detail: "It may not" + utf16}
	case robots.UTF16:
		verdict = status{Label: "Let in", Tone: look.Warning, Detail: "It does not" + utf16}
		allowed = true
	case bot.Purpose == aibots.Training:
		verdict.Tone = look.Off // A choice, and no fault.
	case bot.MayIgnore:
		verdict.Detail = "It is reported not to obey always."
	}
	return botVerdict{bot, verdict, meant.Line}, allowed
}
