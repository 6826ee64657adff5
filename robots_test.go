package sitewalk_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

func TestRobotsAgreeWithGoogle(t *testing.T) {
	for name, count := range map[string]int{"robots-cases.json": 545, "robots-extra-cases.json": 30} {
		t.Run(name, func(t *testing.T) {
			file := testsite.PublicData[struct {
				Cases []struct {
					Test, Robots, Agent, URL, Expected string
					Base64                             []byte `json:"robots_base64"`
				}
			}](t, name)
			equal(t, "cases", len(file.Cases), count)
			for _, c := range file.Cases {
				body := cmp.Or(c.Robots, string(c.Base64))
				if got := sitewalk.ParseRobots([]byte(body)).Check(c.Agent, c.URL); got.Allowed != (c.Expected == "ALLOWED") {
					t.Errorf("%s: %s for %q is %+v, want %s, under\n%.300s", c.Test, c.URL, c.Agent, got, c.Expected, body)
				}
			}
		})
	}
}

func TestRobotsVerdictsNameTheirLine(t *testing.T) {
	robots := sitewalk.ParseRobots([]byte(strings.Join([]string{
		1: "\uFEFFDisallow: /before-any-group", 2: "User-agent: *", 3: "Disallow: /shop/ # the shop", 4: "Allow: /shop/sale",
		5: "Disallow: /admin/*.php", 6: "Disallow: /*.pdf$", 7: "Disallow: /tie",
		8: "Allow: /tie", 9: "Disallow: /*s=", 10: "Disallow: /a$b",
		11: "Disallow: /café", 12: "nonsense", 13: "User-agent: MyBot/2.0", 14: "User-agent: AI2Bot", 15: "Disallow: /", 16: "Allow: /$",
		17: "User-agent: mybot", 18: "Allow: /docs/index.html", 19: "Content-Signal: ai-train=no", 20: "sitemap: /Maps/Index.xml",
	}[1:], "\r\n")))
	for _, test := range []struct {
		agent, url string
		allowed    bool
		line       int
	}{
		{"any", "/before-any-group", true, 0}, {"any", origin + "/shop/hat#x", false, 3},
		{"any", "/shop/sale/hat", true, 4}, {"any", "/Shop/", true, 0},
		{"any", "/admin/a/b.php?x", false, 5}, {"any", "/blog/admin/b.php", true, 0},
		{"any", "/a.pdf", false, 6}, {"any", "/a.pdf?x", true, 0},
		{"any", "/tie", true, 8}, {"any", origin + "?s=x", false, 9}, {"any", "/a$b", false, 10},
		{"any", "/a", true, 0}, {"any", "/caf%c3%a9", false, 11},
		{"MYBOT", "/shop/sale", false, 15}, {"mybot", origin, true, 16}, {"mybot", "/x/", false, 15}, {"mybot", "/docs/", true, 18},
		{"mybot-images", "/x", true, 0}, {"my", "/x", true, 0}, {"ai2bot", "/x", true, 0}, {"ai", "/x", false, 15},
	} {
		if got := robots.Check(test.agent, test.url); got.Allowed != test.allowed || got.Line.Number != test.line {
			t.Errorf("%s for %s: got %+v, want %t by line %d", test.url, test.agent, got, test.allowed, test.line)
		}
	}
	equal(t, "a line's text", robots.Check("any", "/shop/").Line.Text, "Disallow: /shop/")
	equal(t, "ignored lines", robots.Ignored,
		[]sitewalk.RobotsLine{{Number: 1, Text: "Disallow: /before-any-group"}, {Number: 12, Text: "nonsense"}})
	equal(t, "sitemaps", robots.Sitemaps, []string{"/Maps/Index.xml"})
}

func TestRobotsRulesSeeTheQuery(t *testing.T) {
	robots := sitewalk.ParseRobots([]byte("User-agent: *\nDisallow: /*s=\nDisallow: /?print"))
	for path, want := range map[string]bool{"/?s=x": false, "/?print=1": false, "/": true, "/print": true} {
		equal(t, path, robots.Check("mybot", path).Allowed, want)
	}
}

func TestCrawlDelayBelongsToTheAgentsAboveIt(t *testing.T) {
	robots := sitewalk.ParseRobots(
		[]byte("Crawl-delay: 9\nUser-agent: a\nUser-agent: b\nCrawl-delay: 30\nUser-agent: *\nCrawl-delay: 0.5\nDisallow: /x\n" +
			"User-agent: c\nCrawl-delay: soon\nCrawl-delay: -1\nCrawl-delay: NaN\nAllow: /\nUser-agent: d\nCrawl-delay: 1e99"))
	for agent, want := range map[string]time.Duration{
		"a": 30 * time.Second, "b": 30 * time.Second, "other": 500 * ms, "c": 0, "d": 365 * 24 * time.Hour,
	} {
		equal(t, "the delay of "+agent, robots.CrawlDelay(agent), want)
	}
	equal(t, "a Crawl-delay does not end a group", robots.Check("a", "/x").Allowed, false)
}

func TestAGroupThatRunsOnIsExplained(t *testing.T) {
	robots := sitewalk.ParseRobots([]byte(strings.Join([]string{
		1: "User-agent: *", 2: "Crawl-delay: 10", 3: "", 4: "User-agent: spaced",
		5: "", 6: "User-agent: badbot", 7: "# and", 8: "User-agent: worsebot",
		9: "", 10: "Disallow: /", 11: "", 12: "User-agent: next", 13: "Disallow: /",
	}[1:], "\n")))
	for agent, want := range map[string]int{"any": 1, "spaced": 4, "badbot": 0, "worsebot": 0, "next": 0} {
		verdict := robots.Check(agent, "/")
		if verdict.Allowed || verdict.RunsOnFrom.Number != want || (verdict.Advice() == "") != (want == 0) {
			t.Errorf("%s: got %+v and the advice %q, want a ban that runs on from line %d", agent, verdict, verdict.Advice(), want)
		}
	}
}

// Whatever the file, a verdict names one of its lines, and a rule added for another
// crawler changes nothing.
func FuzzRobots(f *testing.F) {
	f.Add("\xef\xbb\xbfUser-agent: *\nDisallow: /", "/")
	f.Add("Crawl-delay: 1\ruser agent mybot\r\nCrawl-delay: soon\nallow: /a*$b$\ndisallow:*\xff\x00 #c\nSitemap: /s", "/a$b?\xff")
	f.Add("User-agent: *\nAllow: /index.htm\nDisallow: /**/(%c3[\\*$", "https://example.test/x/(%C3[\\")
	f.Fuzz(func(t *testing.T, file, url string) {
		robots := sitewalk.ParseRobots([]byte(file))
		verdict := robots.Check("mybot", url)
		if line := verdict.Line; !verdict.Allowed && line.Number == 0 ||
			line.Number > 1+strings.Count(file, "\n")+strings.Count(file, "\r") ||
			line.Text != textutil.Storable(line.Text) || robots.CrawlDelay("mybot") < 0 {
			t.Fatalf("got %+v and a delay of %s", verdict, robots.CrawlDelay("mybot"))
		}
		if !strings.HasPrefix(file, "\xef") && len(file) < 400<<10 {
			other := "User-agent: another\nDisallow: /\n"
			equal(t, "allowed below another's group", sitewalk.ParseRobots([]byte(other+file)).Check("mybot", url).Allowed, verdict.Allowed)
		}
	})
}
