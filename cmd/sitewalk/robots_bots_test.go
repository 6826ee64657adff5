package main

import (
	"slices"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestRobotsAllowsForWhatVendorsDocument(t *testing.T) {
	robots := sitewalk.ParseRobots([]byte("User-agent: *\nDisallow: /\nUser-agent: Googlebot\nAllow: /"))
	const follows = "it is not named, so it follows the rules for Googlebot"
	for _, test := range []struct {
		agent   string
		allowed bool
		notes   []string
	}{
		{"Applebot", true, []string{follows}},
		{"amzn-searchbot", true, []string{follows}},
		{"Amzn-User", false, []string{"it may ignore robots.txt"}},
		{"Google-Extended", false, []string{"this also keeps Gemini from grounding its answers in the content"}},
		{"OtherBot", false, nil},
	} {
		answer := robotsAnswer{Agent: test.agent}
		if notes := answer.judge(robots, "/a"); answer.Allowed != test.allowed || !slices.Equal(notes, test.notes) {
			t.Errorf("%s: allowed is %t with the notes %q; want %t with %q", test.agent, answer.Allowed, notes, test.allowed, test.notes)
		}
	}
}
