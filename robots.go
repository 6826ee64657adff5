package sitewalk

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/sitewalk-go/sitewalk/internal/parse/robotsline"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Google's limits.
const (
	maxRobotsBytes     = 500 << 10
	maxRobotsLine      = 2083*8 - 1
	maxRobotsRedirects = 5
)

// Robots is a robots.txt file, read and matched as Google does it (RFC 9309). It is
// safe for concurrent use.
type Robots struct {
	// Sitemaps are the values of its Sitemap lines, as written.
	Sitemaps []string
	// Ignored are the lines that are neither blank, comments nor understood.
	Ignored []RobotsLine
	// ContentSignals are its Content-Signal lines. They state wishes, and decide no verdict.
	ContentSignals []RobotsSignal
	// UTF16 is true for a file saved as UTF-16, where RFC 9309 asks for UTF-8. Google finds no rules in
	// one, so an agent with "google" in its name is allowed everything. Any other gets the rules as their
	// author meant them, which is what a crawl obeys under any name.
	UTF16 bool

	groups      []*robotsGroup
	disallowAll bool
}

// RobotsLine is a line of a robots.txt, without its comment.
type RobotsLine struct {
	// Number counts from 1.
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// RobotsSignal is a Content-Signal line.
type RobotsSignal struct {
	RobotsLine
	group *robotsGroup
}

// Addresses reports whether the line is meant for an agent: it stands in a group that
// names the agent or "*", or before any group.
func (s RobotsSignal) Addresses(agent string) bool {
	return s.group == nil || s.group.names(agent) || s.group.names("*")
}

// RobotsVerdict is whether a crawler may fetch a URL.
type RobotsVerdict struct {
	Allowed bool `json:"allowed"`
	// Line is the rule that decided, or zero if none matched.
	Line RobotsLine `json:"line,omitzero"`
	// RunsOnFrom is the agent's User-agent line, if that seems to head a group of its own and the
	// rule to be another's. Neither Crawl-delay nor a blank line ends a group.
	RunsOnFrom RobotsLine `json:"runs_on_from,omitzero"`
}

// Advice explains a verdict that the file's author is unlikely to have meant, or is empty.
func (v RobotsVerdict) Advice() string {
	if v.Allowed || v.RunsOnFrom.Number == 0 {
		return ""
	}
	return fmt.Sprintf(`line %d (%s) has no Allow or Disallow of its own, so it shares the next group's; add "Allow: /" under it`,
		v.RunsOnFrom.Number, v.RunsOnFrom.Text)
}

type robotsGroup struct {
	agents []robotsAgent
	rules  []robotsRule
	// runOn is how many of the agents are set off from the last by some other line.
	runOn int
}

type robotsAgent struct {
	line  RobotsLine
	name  string
	delay time.Duration
}

type robotsRule struct {
	line    RobotsLine
	allow   bool
	pattern string
	pieces  []string // between its wildcards
	matcher func() *robotstxt.Group
}

// ParseRobots reads the first 500 KiB of a robots.txt. It cannot fail: a line that
// makes no sense is passed over.
func ParseRobots(body []byte) *Robots {
	decoded, charset := textutil.DecodeBOM(body[:min(len(body), maxRobotsBytes)])
	text := string(decoded)
	if len(body) > maxRobotsBytes { // Half a rule would match more than the whole.
		text = text[:strings.LastIndexAny(text, "\r\n")+1]
	}
	if charset == "" { // Google passes over part of a byte order mark too.
		text = strings.TrimPrefix(strings.TrimPrefix(text, textutil.BOM[:2]), textutil.BOM[:1])
	}
	robots := &Robots{UTF16: strings.HasPrefix(charset, "utf-16")}
	var group *robotsGroup
	// Only a rule ends a run of User-agent lines, but a Crawl-delay covers just the agents since the last one.
	hasRules, delayFrom, hadDelay, setOff := false, 0, false, false
	for i, text := range robotsline.Lines(text) {
		text, _, commented := strings.Cut(text[:min(len(text), maxRobotsLine)], "#")
		text = strings.Trim(text, robotsline.Space)
		line := RobotsLine{Number: i + 1, Text: textutil.Storable(text)}
		field, value := robotsline.Split(text)
		switch delay, isDelay := robotsline.Delay(value); {
		case field == robotsline.UserAgent:
			if group == nil || hasRules {
				group = new(robotsGroup)
				hasRules = false
				robots.groups = append(robots.groups, group)
			}
			if hadDelay || len(group.agents) == 0 {
				delayFrom = len(group.agents)
				hadDelay = false
			}
			if setOff {
				group.runOn = len(group.agents)
			}
			group.agents = append(group.agents, robotsAgent{line: line, name: value})
		case group != nil && (field == robotsline.Allow || field == robotsline.Disallow):
			hasRules = true
			group.addRule(line, field == robotsline.Allow, value)
		case group != nil && field == robotsline.CrawlDelay && isDelay:
			hadDelay = true
			for i := delayFrom; i < len(group.agents); i++ {
				group.agents[i].delay = delay
			}
		case field == robotsline.Sitemap && value != "":
			robots.Sitemaps = append(robots.Sitemaps, value)
		case field == robotsline.ContentSignal:
			robots.ContentSignals = append(robots.ContentSignals, RobotsSignal{RobotsLine: line, group: group})
		case text != "" && field != robotsline.Other:
			robots.Ignored = append(robots.Ignored, line)
		}
		if text != "" || !commented {
			setOff = field != robotsline.UserAgent
		}
	}
	return robots
}

// temoto/robotstxt looks for a wildcard pattern anywhere in the path, ends one at a
// space, and takes any "$" for the end. So both sides start with an anchor, and have
// those characters swapped, all for ones that a normalised URL cannot hold.
const temotoAnchor = "/\uE000"

var temotoEscapes = strings.NewReplacer(" ", "\uE001", "\t", "\uE002", "\v", "\uE003", "$", "\uE004")

func (g *robotsGroup) addRule(line RobotsLine, allow bool, pattern string) {
	if pattern == "" {
		return
	}
	pattern = upperEscapes(urls.Escape(pattern, func(c byte) bool { return c >= 0x80 }))
	rest, toEnd := strings.CutSuffix(pattern, "$")
	g.rules = append(g.rules, robotsRule{line: line, allow: allow, pattern: pattern, pieces: strings.Split(rest, "*"),
		matcher: sync.OnceValue(func() *robotstxt.Group {
			rule := temotoAnchor + temotoEscapes.Replace(rest)
			if toEnd {
				rule += "$"
			}
			file, err := robotstxt.FromString("User-agent: *\nDisallow: " + rule + "\n")
			if err != nil {
				return new(robotstxt.Group) // Too complex to compile; it matches nothing.
			}
			return file.FindGroup("*")
		})})
	// To Google, allowing a directory's index page allows the directory's own URL.
	if slash := strings.LastIndexByte(pattern, '/'); allow && slash >= 0 && strings.HasPrefix(pattern[slash:], "/index.htm") {
		g.addRule(line, true, pattern[:slash+1]+"$")
	}
}

// mayMatch rules most paths out: temoto compiles a regular expression for each rule, and a file can have 30,000.
func (r *robotsRule) mayMatch(path string) bool {
	rest, ok := strings.CutPrefix(path, r.pieces[0])
	for i := 1; ok && i < len(r.pieces); i++ {
		_, rest, ok = strings.Cut(rest, r.pieces[i])
	}
	return ok
}

var percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)

func upperEscapes(s string) string { return percentEscape.ReplaceAllStringFunc(s, strings.ToUpper) }

func agentToken(name string) string {
	return name[:len(name)-len(strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ-_"))]
}

func (a robotsAgent) addresses(agent string) bool {
	if agent == "*" {
		rest, ok := strings.CutPrefix(a.name, "*")
		return ok && (rest == "" || strings.ContainsAny(rest[:1], robotsline.Space))
	}
	return agent != "" && strings.EqualFold(agentToken(a.name), agent)
}

func (g *robotsGroup) names(agent string) bool {
	return slices.ContainsFunc(g.agents, func(line robotsAgent) bool { return line.addresses(agent) })
}

// HasGroup reports whether an agent has a group of its own, so that those for "*" do not apply.
func (r *Robots) HasGroup(agent string) bool {
	return slices.ContainsFunc(r.groups, func(group *robotsGroup) bool { return group.names(agent) })
}

// addressedGroup is a group that applies to an agent; see [RobotsVerdict.RunsOnFrom].
type addressedGroup struct {
	rules []robotsRule
	runOn RobotsLine
}

// groupsFor returns the groups that name an agent, or else "*", and their longest Crawl-delay for it.
func (r *Robots) groupsFor(agent string) (groups []addressedGroup, delay time.Duration) {
	if r.UTF16 && strings.Contains(strings.ToLower(agent), "google") {
		return nil, 0
	}
	for _, group := range r.groups {
		last := -1
		for i, line := range group.agents {
			if line.addresses(agent) {
				last = i
				delay = max(delay, line.delay)
			}
		}
		if last >= group.runOn {
			groups = append(groups, addressedGroup{rules: group.rules})
		} else if last >= 0 {
			groups = append(groups, addressedGroup{group.rules, group.agents[last].line})
		}
	}
	if groups == nil && agent != "*" {
		return r.groupsFor("*")
	}
	return groups, delay
}

func (r *Robots) ignoringEncoding() *Robots {
	copied := *r
	copied.UTF16 = false
	return &copied
}

// CrawlDelay returns the time that an agent is asked to leave between requests.
func (r *Robots) CrawlDelay(agent string) time.Duration {
	_, delay := r.groupsFor(agent)
	return delay
}

// Check says whether an agent, given by its token such as "Googlebot", may fetch a
// URL or a path. The longest rule that matches decides, and Allow wins a tie. The
// URL is matched as it is given, so pass it as it would be requested; see
// [NormalizeURL].
//
// A token ends at the first character that is not a letter, "-" or "_". So the line
// "User-agent: AI2Bot" addresses "AI", and no line addresses "AI2Bot".
func (r *Robots) Check(agent, url string) RobotsVerdict {
	path, _, _ := strings.Cut(url, "#")
	if start := strings.IndexAny(path, "/?"); start > 0 && strings.HasPrefix(path[start-1:], "://") {
		path = path[start+len("//"):]
	}
	if start := strings.IndexAny(path, "/?"); start >= 0 {
		path = "/" + upperEscapes(strings.TrimPrefix(path[start:], "/"))
	} else {
		path = "/"
	}
	anchored := temotoAnchor + temotoEscapes.Replace(path)

	verdict, longest := RobotsVerdict{Allowed: !r.disallowAll}, 0
	groups, _ := r.groupsFor(agent)
	for _, group := range groups {
		for i := range group.rules {
			rule := &group.rules[i]
			outranks := len(rule.pattern) > longest || len(rule.pattern) == longest && rule.allow && !verdict.Allowed
			if outranks && rule.mayMatch(path) && !rule.matcher().Test(anchored) {
				verdict = RobotsVerdict{Allowed: rule.allow, Line: rule.line, RunsOnFrom: group.runOn}
				longest = len(rule.pattern)
			}
		}
	}
	return verdict
}
