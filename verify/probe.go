package verify

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/lookup/aibots"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const probeNote = "A firewall may tell the real crawler by its IP addresses, which a probe does not have. " +
	"It may let that in though it turned the probe away, or the other way round."

// Compatibility is how one page answers to the names of AI crawlers.
type Compatibility struct {
	// URL is the page that was probed: where a plain request for the URL given led, within the site.
	URL string `json:"url"`
	// Status and Size are the answer to that plain request.
	Status int   `json:"status,omitempty"`
	Size   int64 `json:"size,omitempty"`
	// Problem is why no probe was sent, if that request got nothing to compare with.
	Problem  string        `json:"problem,omitempty"`
	Crawlers []ProbeResult `json:"crawlers"`
	// Note says what a probe cannot show. Pass it on with the results.
	Note string `json:"note"`
}

// ProbeResult is what robots.txt says to one crawler and, apart from that, what the server does.
type ProbeResult struct {
	// Crawler is its token in robots.txt.
	Crawler string         `json:"crawler"`
	Vendor  string         `json:"vendor"`
	Purpose CrawlerPurpose `json:"purpose"`
	Robots  RobotsResult   `json:"robots"`
	Server  ServerResult   `json:"server"`
}

// CrawlerPurpose is what an AI crawler fetches pages for.
type CrawlerPurpose string

// The purposes.
const (
	CrawlerSearch   CrawlerPurpose = "search"   // an index that answers cite
	CrawlerUser     CrawlerPurpose = "user"     // one page, because a user asked about it
	CrawlerTraining CrawlerPurpose = "training" // a model's training data
)

// RobotsResult is whether robots.txt lets a crawler fetch the page.
type RobotsResult struct {
	Allowed Answer `json:"allowed"`
	// Line is the rule that decided, or zero if none matched.
	Line sitewalk.RobotsLine `json:"line,omitzero"`
	// Why is the reason that it is unknown, or that a rule against the crawler has no effect.
	Why string `json:"why,omitempty"`
	// MayIgnore is true for a crawler that is reported not to obey robots.txt always.
	MayIgnore bool `json:"may_ignore,omitempty"`
	// Note says whose rules the crawler follows if not its own, or what else is lost by disallowing it.
	Note string `json:"note,omitempty"`
}

// ServerResult is how the answer to a crawler's name compares with that to a plain request.
type ServerResult struct {
	Reception Reception `json:"reception"`
	// Why explains any reception but [ReceptionServed].
	Why string `json:"why,omitempty"`
	// UserAgent is what was sent, and Status what came back. Both are empty if nothing was.
	UserAgent string `json:"user_agent,omitempty"`
	Status    int    `json:"status,omitempty"`
}

// Reception is how a server receives a crawler.
type Reception string

// The receptions.
const (
	ReceptionServed       Reception = "served"       // the same page as a plain request gets
	ReceptionBlocked      Reception = "blocked"      // an error, a block page, or twice a dropped connection or no answer
	ReceptionChallenged   Reception = "challenged"   // a firewall's bot challenge
	ReceptionThrottled    Reception = "throttled"    // asked to slow down, which may be for the name or for the pace
	ReceptionDiverted     Reception = "diverted"     // a redirect, or some other content
	ReceptionInconclusive Reception = "inconclusive" // turned away, but by then so was a plain request
	ReceptionNotProbed    Reception = "not_probed"
)

// ProbeCrawlers returns the names that [Verifier.Probe] takes.
func ProbeCrawlers() (names []string) {
	for _, bot := range aibots.All() {
		names = append(names, bot.Token)
	}
	return names
}

// Probe says whether a page is kept from the named AI crawlers, or with none named from all of [ProbeCrawlers]. It needs
// no proof. It requests the page once plainly and then once for each crawler, under that crawler's name followed by
// its own, and plainly again if that ends in several refusals. After a 5xx or no answer it asks plainly, and then in
// that name once more.
//
// It obeys robots.txt for its own name, and sends no probe unless the plain request is served. It stores
// nothing of the site. For a domain that has opted out, the error matches [ErrOptedOut].
func (v *Verifier) Probe(ctx context.Context, url string, crawlers ...string) (*Compatibility, error) {
	bots, err := chooseBots(crawlers)
	if err != nil {
		return nil, err
	}
	typed, err := urls.ParseTyped(url)
	if err == nil && typed.User != nil {
		return nil, invalid("URL: a probe sends no credentials, as no crawler has them")
	}
	site, err := sitewalk.SiteKey(url)
	if err != nil {
		return nil, err
	}
	p := prober{agent: v.userAgent(purposeProbe)}
	extractor := sitewalk.NewExtractor("fingerprint", func(_ context.Context, page *sitewalk.PageContent) (*struct{}, error) {
		p.seen = fingerprint{page.Page.Title, page.Page.WordCount}
		return nil, nil
	})
	authorize := func(ctx context.Context, _, url string) error { return unlessOptedOut(ctx, v.store, url) }
	if p.fetcher, err = v.crawler(purposeProbe, authorize, extractor).Fetcher(ctx, site, url); err != nil {
		return nil, err
	}
	defer p.fetcher.Close()
	return p.run(ctx, bots)
}

func chooseBots(names []string) (chosen []aibots.Bot, err error) {
	if len(names) == 0 {
		return aibots.All(), nil
	}
	for _, name := range names {
		bot, known := aibots.Find(name)
		if !known {
			return nil, invalid("crawler %q: the names are %s", name, strings.Join(ProbeCrawlers(), ", "))
		}
		if !slices.Contains(chosen, bot) {
			chosen = append(chosen, bot)
		}
	}
	return chosen, nil
}

// fingerprint is enough of a page to tell it from another, though its bytes differ on every request.
type fingerprint struct {
	title string
	words int
}

type prober struct {
	fetcher *sitewalk.Fetcher
	agent   sitewalk.UserAgent
	// seen is the fingerprint of the last page that was fetched.
	seen fingerprint

	plain     storage.Page
	plainSeen fingerprint
	// throttled ends the probes. Each pause holds up the site's owner's checks too.
	throttled bool
}

func (p *prober) run(ctx context.Context, bots []aibots.Bot) (*Compatibility, error) {
	pages, err := p.fetcher.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	p.plain, p.plainSeen = pages[len(pages)-1], p.seen
	robots, file, err := p.fetcher.Robots(ctx)
	if err != nil {
		return nil, err
	}
	result := &Compatibility{URL: p.plain.URL, Status: p.plain.Status, Size: p.plain.Size, Note: probeNote}
	// Trying other names after our own was refused would be evading the block.
	if !wasServed(p.plain) {
		result.Problem = "the page cannot be had under our own name: " + whyNoPage(p.plain)
	}
	for _, bot := range bots {
		result.Crawlers = append(result.Crawlers, ProbeResult{
			Crawler: bot.Token, Vendor: bot.Vendor, Purpose: CrawlerPurpose(bot.Purpose),
			Robots: robotsResult(bot, robots, file, result.URL),
			Server: ServerResult{Reception: ReceptionNotProbed, Why: result.Problem},
		})
	}
	// Some firewalls ban whoever claims to be one of the two big search engines, which would spoil the probes after.
	var refused []*ServerResult // since the last one that was served or diverted
	for _, last := range []bool{false, true} {
		for i, bot := range bots {
			if result.Problem != "" || last != (bot.Token == "Googlebot" || bot.Token == "bingbot") {
				continue
			}
			server := &result.Crawlers[i].Server
			if *server, err = p.probe(ctx, bot); err != nil {
				return nil, err
			}
			if server.Reception == ReceptionServed || server.Reception == ReceptionDiverted {
				refused = nil
			} else if server.Reception != ReceptionNotProbed {
				refused = append(refused, server)
			}
		}
	}
	if len(refused) < 2 || p.throttled {
		return result, nil
	}
	// If the first of the last refusals got our address banned, the rest are inconclusive.
	plain, err := p.fetcher.Probe(ctx, "")
	if err != nil {
		return nil, err
	}
	if !wasServed(plain) {
		for _, server := range refused[1:] {
			server.Reception = ReceptionInconclusive
			server.Why = "it was turned away, but afterwards so was a plain request"
		}
	}
	return result, nil
}

func robotsResult(bot aibots.Bot, robots *sitewalk.Robots, file storage.RobotsFile, url string) RobotsResult {
	if file.Unreadable {
		return RobotsResult{Allowed: AnswerUnknown, Why: "robots.txt could not be read: " + file.Detail, MayIgnore: bot.MayIgnore}
	}
	verdict := bot.Check(robots, url)
	result := RobotsResult{Allowed: AnswerYes, Line: verdict.Line, MayIgnore: bot.MayIgnore, Note: bot.Note(robots, verdict.Allowed)}
	if !verdict.Allowed {
		result.Allowed = AnswerNo
	}
	if meant := bot.Meant(robots, url); robots.UTF16 && !meant.Allowed {
		result.Why = fmt.Sprintf("line %d disallows it, but robots.txt is saved as UTF-16, in which Google finds no rules",
			meant.Line.Number)
		if bot.MayReadUTF16() {
			result.Allowed = AnswerUnknown
		}
	}
	return result
}

func (p *prober) probe(ctx context.Context, bot aibots.Bot) (ServerResult, error) {
	if bot.RobotsOnly {
		return ServerResult{Reception: ReceptionNotProbed, Why: "the name is only for robots.txt, and no request carries it"}, nil
	}
	if p.throttled {
		return ServerResult{Reception: ReceptionNotProbed, Why: "the server had asked for fewer requests"}, nil
	}
	page, err := p.request(ctx, bot.Token)
	result := p.judge(bot, page)
	isDecision := page.Status/100 == 4 && page.Status != http.StatusRequestTimeout // Any other failure may be temporary.
	if err != nil || result.Reception != ReceptionBlocked || isDecision {
		return result, err
	}
	if plain, err := p.request(ctx, ""); err != nil || !wasServed(plain) {
		result.Reception = ReceptionInconclusive
		result.Why = "it failed, but afterwards so did a plain request"
		return result, err
	}
	page, err = p.request(ctx, bot.Token)
	return p.judge(bot, page), err
}

// request asks for the page in a crawler's name, or with "" in our own.
func (p *prober) request(ctx context.Context, name string) (storage.Page, error) {
	p.seen = fingerprint{}
	page, err := p.fetcher.Probe(ctx, name)
	p.throttled = page.Reason == storage.ReasonThrottled
	return page, err
}

func (p *prober) judge(bot aibots.Bot, page storage.Page) ServerResult {
	result := ServerResult{Status: page.Status}
	result.Reception, result.Why = p.compare(page)
	if result.Reception != ReceptionNotProbed {
		result.UserAgent = p.agent.Probing(bot.Token)
	}
	return result
}

func wasServed(page storage.Page) bool {
	return page.Outcome == storage.OutcomeOK || page.Outcome == storage.OutcomeNotHTML || page.Outcome == storage.OutcomeTooLarge
}

func (p *prober) compare(page storage.Page) (Reception, string) {
	switch seen, usual := p.seen.words, p.plainSeen.words; {
	case page.Outcome == storage.OutcomeDisallowed || page.Reason == storage.ReasonDNS:
		return ReceptionNotProbed, page.Detail
	case page.Reason == storage.ReasonChallenge && page.Detail != fetch.BlockedDetail:
		return ReceptionChallenged, page.Detail
	case page.Reason == storage.ReasonThrottled:
		return ReceptionThrottled, page.Detail
	case page.Outcome == storage.OutcomeRedirect:
		return ReceptionDiverted, "it is redirected to " + page.FinalURL
	case !wasServed(page):
		return ReceptionBlocked, page.Detail
	case page.Outcome != p.plain.Outcome:
		return ReceptionDiverted, "it gets another type or size of content"
	case 2*seen < usual || seen > 2*usual:
		return ReceptionDiverted, fmt.Sprintf("it gets a page of %s, and a plain request one of %d", textutil.Plural(seen, "word"), usual)
	case p.seen.title != p.plainSeen.title:
		return ReceptionDiverted, "it gets a page with another title"
	}
	return ReceptionServed, ""
}
