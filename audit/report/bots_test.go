package report

import (
	"net/http"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestAICrawlersGetTheVerdictOfRobotsTxt(t *testing.T) {
	for name, test := range map[string]struct {
		robots     http.HandlerFunc
		says, nots []string
	}{
		"no file": {
			robots: Status(http.StatusNotFound),
			says:   []string{"has no robots.txt", "404", "GPTBot OpenAI Allowed"},
			nots:   []string{"Blocked"},
		},
		"unreadable": {
			robots: Status(http.StatusServiceUnavailable),
			says:   []string{"Unknown, because robots.txt could not be read"},
			nots:   []string{"Allowed"},
		},
		"blocked by name": {
			robots: Text("User-agent: GPTBot\nDisallow: /"),
			says:   []string{"GPTBot OpenAI Blocked Line 2: Disallow: /", "ClaudeBot Anthropic Allowed"},
		},
		"kept from some pages": {
			robots: Text("User-agent: bingbot\nDisallow: /p"),
			says: []string{
				"bingbot Microsoft Partly Let in at the homepage, but kept from 2 crawled pages, such as /p1. Line 2: Disallow: /p",
			},
		},
		"let in to some pages": {
			robots: Text("User-agent: bingbot\nDisallow: /\nAllow: /p2"),
			says:   []string{"Kept from the homepage, but let in to 1 crawled page, such as /p2. Line 3: Allow: /p2"},
		},
		"in UTF-16": {
			robots: Text(string(textutil.ToUTF16([]byte("User-agent: *\nDisallow: /p\nUser-agent: GPTBot\nAllow: /")))),
			says: []string{
				"Googlebot Google Allowed It does not find the rules", "bingbot Microsoft Unknown It may not", "GPTBot OpenAI Allowed",
			},
			nots: []string{"Blocked", "Partly"},
		},
		"all but the named": {
			robots: Text("User-agent: SitewalkBot\nUser-agent: Googlebot\nAllow: /\nUser-agent: *\nDisallow: /"),
			says:   []string{"Googlebot Google Allowed Line 3", "Applebot Apple Allowed", "bingbot Microsoft Blocked Line 5"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			routes := Tree(3, 2)
			routes["/robots.txt"] = test.robots
			d := crawled(t, routes, sitewalk.Options{}).auditedBy().report()
			d.says("bots", test.says...)
			d.neverSays("bots", test.nots...)
		})
	}
}
