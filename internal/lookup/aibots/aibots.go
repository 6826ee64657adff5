// Package aibots knows the crawlers of search and answer engines, and what a
// robots.txt means for each.
package aibots

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
)

// Purpose is what a crawler fetches pages for.
type Purpose string

// The purposes.
const (
	Search   Purpose = "search"   // an index that answers cite
	User     Purpose = "user"     // one page, because a user asked about it
	Training Purpose = "training" // a model's training data
)

// Bot is one crawler.
type Bot struct {
	// Token is its name in robots.txt.
	Token   string
	Vendor  string
	Purpose Purpose
	// RobotsOnly is true for a token that no request carries.
	RobotsOnly bool
	// MayIgnore is true if it is reported not to obey robots.txt always.
	MayIgnore bool
	// Grounds names the assistant whose answers cannot draw on a page that is disallowed for this training token.
	Grounds string
}

const amazonSearch = "Amzn-SearchBot"

// All returns the crawlers by purpose, the best known first.
func All() []Bot {
	return []Bot{
		{Token: "Googlebot", Vendor: "Google", Purpose: Search},
		{Token: "bingbot", Vendor: "Microsoft", Purpose: Search},
		{Token: "OAI-SearchBot", Vendor: "OpenAI", Purpose: Search},
		{Token: "Claude-SearchBot", Vendor: "Anthropic", Purpose: Search},
		{Token: "PerplexityBot", Vendor: "Perplexity", Purpose: Search},
		{Token: "Applebot", Vendor: "Apple", Purpose: Search},
		{Token: "meta-webindexer", Vendor: "Meta", Purpose: Search},
		{Token: amazonSearch, Vendor: "Amazon", Purpose: Search},
		{Token: "MistralAI-Index", Vendor: "Mistral", Purpose: Search},
		{Token: "DuckAssistBot", Vendor: "DuckDuckGo", Purpose: Search},
		{Token: "YouBot", Vendor: "You.com", Purpose: Search},

		{Token: "ChatGPT-User", Vendor: "OpenAI", Purpose: User, MayIgnore: true},
		{Token: "Claude-User", Vendor: "Anthropic", Purpose: User},
		{Token: "Perplexity-User", Vendor: "Perplexity", Purpose: User, MayIgnore: true},
		{Token: "Google-Agent", Vendor: "Google", Purpose: User, MayIgnore: true},
		{Token: "Google-NotebookLM", Vendor: "Google", Purpose: User, MayIgnore: true},
		{Token: "meta-externalfetcher", Vendor: "Meta", Purpose: User, MayIgnore: true},
		{Token: "Amzn-User", Vendor: "Amazon", Purpose: User, MayIgnore: true},
		{Token: "MistralAI-User", Vendor: "Mistral", Purpose: User},

		{Token: "GPTBot", Vendor: "OpenAI", Purpose: Training},
		{Token: "ClaudeBot", Vendor: "Anthropic", Purpose: Training},
		{Token: "Google-Extended", Vendor: "Google", Purpose: Training, RobotsOnly: true, Grounds: "Gemini"},
		{Token: "Applebot-Extended", Vendor: "Apple", Purpose: Training, RobotsOnly: true},
		{Token: "meta-externalagent", Vendor: "Meta", Purpose: Training},
		{Token: "Amazonbot", Vendor: "Amazon", Purpose: Training},
		{Token: "MistralAI-Training", Vendor: "Mistral", Purpose: Training},
		{Token: "CCBot", Vendor: "Common Crawl", Purpose: Training},
		{Token: "AI2Bot", Vendor: "Ai2", Purpose: Training},
		{Token: "Bytespider", Vendor: "ByteDance", Purpose: Training, MayIgnore: true},
	}
}

// For returns the crawlers that have a purpose.
func For(purpose Purpose) []Bot {
	return slices.DeleteFunc(All(), func(bot Bot) bool { return bot.Purpose != purpose })
}

// Find returns the crawler that has a token, in any case.
func Find(token string) (Bot, bool) {
	for _, bot := range All() {
		if strings.EqualFold(bot.Token, token) {
			return bot, true
		}
	}
	return Bot{}, false
}

// Check says whether a robots.txt lets the crawler fetch a URL. A file in UTF-16 is not known to stop any.
func (b Bot) Check(robots *sitewalk.Robots, url string) sitewalk.RobotsVerdict {
	if robots.UTF16 {
		return sitewalk.RobotsVerdict{Allowed: true}
	}
	return robots.Check(b.Group(robots), url)
}

// MayReadUTF16 reports whether the crawler may find the rules in a file that breaks the standard by being in
// UTF-16. Google is known not to, and the other vendors do not say.
func (b Bot) MayReadUTF16() bool { return b.Vendor != "Google" }

// Meant returns the verdict that a file's author meant for the crawler, whatever the file's encoding.
func (b Bot) Meant(robots *sitewalk.Robots, url string) sitewalk.RobotsVerdict {
	meant := *robots
	meant.UTF16 = false
	return b.Check(&meant, url)
}

// Group returns the token of the group that the crawler obeys in a robots.txt, which is "*" if it has none of its own.
func (b Bot) Group(robots *sitewalk.Robots) string {
	token := b.Token
	switch {
	case token == "Applebot" && !robots.HasGroup(token):
		token = "Googlebot" // As Apple documents it.
	case token == amazonSearch && !robots.HasGroup(token):
		return groupOfOtherSearchBots(robots)
	case token == "AI2Bot":
		token = "AI" // A User-agent line's token ends at a digit.
	}
	if !robots.HasGroup(token) {
		return "*"
	}
	return token
}

// groupOfOtherSearchBots returns the group of the best-known search crawler that is let in. Amazon says that its own, if not
// named, follows the rules for other search bots where those are allowed, but not which bots it means.
func groupOfOtherSearchBots(robots *sitewalk.Robots) string {
	for _, bot := range For(Search) {
		if bot.Token != amazonSearch && bot.Meant(robots, "/").Allowed {
			return bot.Group(robots)
		}
	}
	return "*"
}

// Note says what a verdict on the crawler does not show by itself, or is empty. It can follow a semicolon.
func (b Bot) Note(robots *sitewalk.Robots, allowed bool) string {
	switch group := b.Group(robots); {
	case b.Grounds != "" && !allowed:
		return "this also keeps " + b.Grounds + " from grounding its answers in the content"
	case group != "*" && !strings.HasPrefix(b.Token, group):
		return "it is not named, so it follows the rules for " + group
	}
	return ""
}
