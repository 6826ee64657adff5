package sitewalk

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/temoto/robotstxt"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/robotsline"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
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

// FetchRobots fetches the robots.txt that governs a URL, as a crawl would. If it is
// missing the result allows everything, and if it is unreadable nothing; the file's
// record says which. The error is an [ErrInvalid], the context's or the wiring's.
func (c *Crawler) FetchRobots(ctx context.Context, url string) (*Robots, storage.RobotsFile, error) {
	start, err := parseStart(url)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	client, err := c.newSiteClient(ctx, urls.BareHost(start.URL), start)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	defer client.close()
	return client.robots.file(ctx, start.URL)
}

type robotsPolicy struct {
	loaded chan struct{} // closed once the other fields are set
	err    error

	robots *Robots
	file   storage.RobotsFile
	body   []byte
	// failure is why there is no body, and ban why nothing there may be fetched.
	failure, ban *fetch.Failure
}

// robotsCache fetches each origin's robots.txt once in a crawl.
type robotsCache struct {
	*siteClient
	// before are the files that a resumed crawl had. It fetches them again.
	before []storage.RobotsFile

	mu       sync.Mutex
	policies map[string]*robotsPolicy // by origin
	// fetched are the policies by the URL that they were last fetched from.
	fetched map[string]*robotsPolicy
	unsaved []*robotsPolicy
}

func (c *robotsCache) file(ctx context.Context, url string) (*Robots, storage.RobotsFile, error) {
	policy, err := c.policy(ctx, url)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	return policy.robots, policy.file, nil
}

func (c *robotsCache) check(ctx context.Context, url string) (*fetch.Failure, error) {
	policy, err := c.policy(ctx, url)
	if err != nil {
		return nil, err
	}
	if policy.ban != nil || c.options.IgnoreRobots {
		return policy.ban, nil
	}
	if verdict := policy.robots.ignoringEncoding().Check(c.options.UserAgent.Name, url); !verdict.Allowed {
		why := strings.TrimSuffix(fmt.Sprintf("line %d (%s): %s", verdict.Line.Number, verdict.Line.Text, verdict.Advice()), ": ")
		return fetch.Failf(storage.ReasonRobots, "robots.txt forbids it at %s", c.secrets.Masked(why)), nil
	}
	return nil, nil
}

func (c *robotsCache) policy(ctx context.Context, url string) (*robotsPolicy, error) {
	origin := urls.Origin(url)
	c.mu.Lock()
	policy, known := c.policies[origin]
	if !known {
		policy = &robotsPolicy{file: storage.RobotsFile{URL: origin + "/robots.txt"}, loaded: make(chan struct{}), err: fetch.ErrPanicked}
		c.policies[origin] = policy
	}
	c.mu.Unlock()
	if known {
		<-policy.loaded // The load ends with the same context.
	} else {
		defer close(policy.loaded)
		policy.err = c.load(ctx, policy)
	}
	return policy, policy.err
}

func (c *robotsCache) load(ctx context.Context, policy *robotsPolicy) error {
	url := policy.file.URL
	read := func(resp *fetch.Response, body io.Reader) error {
		file, err := io.ReadAll(io.LimitReader(body, maxRobotsBytes+1))
		// The file is kept, and a site that answers every URL with a page may repeat its cookies in this one.
		file = resp.Secrets.MaskCookies(file)
		policy.body = file[:min(len(file), maxRobotsBytes+1)]
		return err
	}
	request := fetch.Request{URL: url, Accept: "text/plain,*/*;q=0.1", Cookies: c.cookies, Read: read}
	get := func(ctx context.Context, hop fetch.Request) (*fetch.Response, error) {
		c.mu.Lock()
		known := c.fetched[hop.URL] // Twins often redirect to one file.
		c.mu.Unlock()
		if known != nil {
			policy.body = known.body
			return &fetch.Response{Status: known.file.Status, Failure: known.failure}, nil
		}
		if c.isSiteRead() && !c.scope.HasHost(hop.URL) {
			return &fetch.Response{Failure: fetch.Failf(storage.ReasonOutOfScope, "it redirects outside the site")}, nil
		}
		if forbidden, err := c.unauthorized(ctx, hop.URL); forbidden != nil || err != nil {
			return &fetch.Response{Failure: forbidden}, err
		}
		return c.send(ctx, hop, false)
	}
	final, status, failure, err := fetch.Follow(ctx, request, maxRobotsRedirects, get)
	if err != nil {
		return err
	}
	policy.file.Status, policy.failure = status, failure
	if final != url {
		policy.file.FinalURL = final
	}
	if failure != nil {
		policy.body = nil
		policy.file.Reason = failure.Reason
		policy.file.Detail = c.detail(failure)
		missing := status/100 == 4 && failure.Outcome() != storage.OutcomeRefused || failure.Reason == storage.ReasonTooManyRedirects
		if c.isSiteRead() {
			missing = status == http.StatusNotFound || status == http.StatusGone
		}
		policy.file.Unreadable = !missing
	}
	policy.robots = ParseRobots(policy.body)
	policy.robots.disallowAll = policy.file.Unreadable
	policy.ban = c.apply(policy)
	wasRead := func(file storage.RobotsFile) bool { return file.URL == url && !file.Unreadable }
	if policy.ban != nil && policy.file.Unreadable && slices.ContainsFunc(c.before, wasRead) {
		// Going on would give up on the rest of the queue for what may be a moment's fault.
		return fmt.Errorf("cannot resume while %s cannot be read: %s", url, policy.file.Detail)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetched[final] = policy
	c.unsaved = append(c.unsaved, policy)
	return nil
}

// apply applies a policy's Crawl-delay, and returns why it bans its origin, or nil.
func (c *robotsCache) apply(policy *robotsPolicy) *fetch.Failure {
	delay := policy.robots.ignoringEncoding().CrawlDelay(c.options.UserAgent.Name)
	switch {
	case policy.failure != nil && policy.failure.Unreachable && policy.file.FinalURL == "":
		return policy.failure // Its pages are not forbidden but broken.
	case c.options.IgnoreRobots:
		return nil
	case policy.file.Unreadable:
		return fetch.Failf(storage.ReasonRobotsUnreadable, "robots.txt could not be read, which forbids everything: %s", policy.file.Detail)
	case over(delay, c.options.MaxCrawlDelay) && c.options.LongCrawlDelay == CrawlDelayStop:
		return fetch.Failf(storage.ReasonCrawlDelay,
			"robots.txt asks for %s between requests, over the limit of %s", delay, c.options.MaxCrawlDelay)
	case over(delay, c.options.MaxCrawlDelay):
		delay = c.options.MaxCrawlDelay
	}
	c.host(policy.file.URL).gate.slow(delay)
	return nil
}

// save adds the files fetched since the last call to a crawl, and returns their blobs.
func (c *robotsCache) save(crawl *storage.Crawl) (blobs []storage.Blob) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, policy := range c.unsaved {
		file := policy.file
		if len(policy.body) > 0 {
			blob := codec.Blob(storage.BlobRobots, c.storable(policy.body))
			file.Body = blob.Hash
			blobs = append(blobs, blob)
		}
		crawl.Robots = slices.DeleteFunc(slices.Clone(crawl.Robots), func(old storage.RobotsFile) bool { return old.URL == file.URL })
		crawl.Robots = append(crawl.Robots, file)
		slices.SortFunc(crawl.Robots, func(a, b storage.RobotsFile) int { return strings.Compare(a.URL, b.URL) })
	}
	c.unsaved = nil
	return blobs
}

// storable returns what a crawl keeps of a file. One in UTF-16 stays so, for the audit to report.
func (c *robotsCache) storable(body []byte) []byte {
	text, charset := textutil.DecodeBOM(body)
	kept := text
	if c.options.Keep == KeepMinimal {
		kept = record.ReduceRobots(text)
	}
	kept = c.secrets.MaskRules(kept)
	switch {
	case strings.HasPrefix(charset, "utf-16"):
		return textutil.ToUTF16(kept)
	case bytes.Equal(kept, text):
		return body
	}
	return kept
}
