package aibots

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestAmazonsSearchBotFollowsTheRulesForOthersThatAreLetIn(t *testing.T) {
	const closed = "User-agent: *\nDisallow: /\n"
	bot, _ := Find("amzn-searchbot")
	for text, want := range map[string]string{
		closed: "*",
		closed + "User-agent: Googlebot\nDisallow: /cart":                            "Googlebot",
		closed + "User-agent: bingbot\nAllow: /":                                     "bingbot",
		closed + "User-agent: GPTBot\nAllow: /":                                      "*",
		closed + "User-agent: bingbot\nAllow: /\nUser-agent: Amzn-SearchBot\nAllow:": "Amzn-SearchBot",
		"User-agent: Googlebot\nDisallow: /":                                         "*",
		"User-agent: OAI-SearchBot\nDisallow: /cart":                                 "*",
	} {
		if got := bot.Group(sitewalk.ParseRobots([]byte(text))); got != want {
			t.Errorf("in %q it follows %s, want %s", text, got, want)
		}
	}
}
