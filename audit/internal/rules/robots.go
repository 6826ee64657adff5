package rules

import (
	"bytes"
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func robotsRules() []Rule {
	return []Rule{{
		ID: "robots.unreachable", Severity: Error, Title: "robots.txt cannot be read", Local: true, Minimal: true, NeedsLive: LiveRobots,
		When: "The request for a robots.txt fails or redirects endlessly. A 404 is fine.",
		Why:  "Search engines stop crawling a host whose rules they cannot read.",
		Fix:  "Have /robots.txt answer 200, or 404 if there are no rules.",
		Check: func(p *Pass) {
			// Where nothing on an origin answers, that is the fault, and other rules report it.
			isUp := func(origin string) bool {
				for r := range p.Records() {
					if r.Outcome != storage.OutcomeBroken && urls.Origin(r.URL) == origin {
						return true
					}
				}
				return false
			}
			for _, file := range p.Crawl().Robots {
				switch {
				case file.Reason == storage.ReasonPrivateAddress ||
					file.Reason == storage.ReasonUnauthorized || file.Reason == storage.ReasonOutOfScope:
					p.Unknown("the crawl was not allowed to request a robots.txt", file.URL)
				case isUnreachable(file) && isUp(urls.Origin(file.URL)):
					p.Report(Fault{URL: file.URL, Message: short(p, file.URL) + " could not be read: " + file.Detail, Cause: file.URL})
				}
			}
		},
	}, {
		ID: "robots.syntax", Severity: Warning, Title: "Lines in robots.txt that crawlers ignore", Local: true, Minimal: true,
		NeedsLive: LiveRobots,
		When: "A robots.txt is an HTML page or in UTF-16, a line of it is not understood, " +
			"or a group without a rule takes on the next one's Disallow.",
		Why: "What the file does is not what its author meant.",
		Fix: "Serve a plain text file in UTF-8, not a web page, and correct or delete the line. " +
			"A rule must follow a User-agent line, and every group needs an Allow or a Disallow.",
		Check: func(p *Pass) {
			const mostLines = 20
			needsRobots(p)
			for _, file := range distinctRobots(p) {
				if problem := file.formatProblem(); problem != "" {
					p.Report(Fault{URL: file.URL, Message: short(p, file.URL) + " " + problem, Cause: file.URL})
					continue
				}
				for _, line := range file.Ignored[:min(len(file.Ignored), mostLines)] {
					p.Report(Fault{URL: file.URL, Message: "Crawlers ignore " + file.cite(p, line), Subject: line.Text, Cause: file.URL})
				}
				if advice, url := file.runOnAdvice(p); advice != "" && !file.blocksAll() {
					p.Report(Fault{
						URL: file.URL, Message: fmt.Sprintf("In %s, %s", short(p, file.URL), advice),
						Target: url, Subject: "run-on", Cause: file.URL + " run-on",
					})
				}
			}
		},
	}, {
		ID: "robots.blocks-all", Severity: Error, Title: "robots.txt shuts crawlers out", Local: true, Minimal: true, NeedsLive: LiveRobots,
		When: "robots.txt disallows the whole site, or one of its further hosts, for every crawler, or for this one. " +
			"If Googlebot may still read it, that is a warning, and a notice if bingbot may too.",
		Why: "A search engine that is shut out drops the site, which often means that a staging file went live. " +
			"Shutting out only this crawler prevents an audit, and has no effect on search.",
		Fix: "Remove or narrow the line, or give the crawler that you want a group of its own that allows the site.",
		Check: func(p *Pass) {
			needsRobots(p)
			for _, file := range distinctRobots(p) {
				if file.blocksAll() {
					severity, effect := file.effectOnSearch(p)
					message := fmt.Sprintf("%s is disallowed for %s by %s%s", file.extent(p), file.banned, file.cite(p, file.ban.Line), effect)
					p.Report(Fault{URL: file.URL, Message: message, Evidence: file.ban.Advice(), Cause: file.URL, Severity: severity})
				}
			}
		},
	}}
}

func isUnreachable(file storage.RobotsFile) bool {
	return file.Unreadable || file.Reason == storage.ReasonTooManyRedirects || file.Reason == storage.ReasonRedirectLoop
}

// formatProblem says why the whole file is lost on search engines, or is empty.
func (f *robotsFile) formatProblem() string {
	text, _ := textutil.DecodeBOM(f.text)
	text = bytes.TrimLeft(text, " \t\r\n")
	switch {
	case len(f.Ignored) > 0 && bytes.HasPrefix(text, []byte("<")):
		return "is an HTML page, not plain text"
	case f.UTF16:
		return "is saved as UTF-16, so Google finds no rules in it and will not obey them"
	case len(f.Ignored) > 0 && bytes.Contains(text, []byte("\x00\n")):
		return "has lines in UTF-16, which crawlers pass over"
	}
	return ""
}

// runOnAdvice explains a rule that reaches this crawler or Googlebot only because their group runs on into the next,
// and returns a URL that it keeps them from.
func (f *robotsFile) runOnAdvice(p *Pass) (advice, url string) {
	for r := range p.Records() {
		if (isDisallowed(r) || r.OK()) && robotsFor(p, r.URL) == f {
			for _, agent := range [...]string{p.Options.UserAgent.Name, googlebot} {
				if advice := f.Check(agent, r.URL).Advice(); advice != "" {
					return advice, r.URL
				}
			}
		}
	}
	return "", ""
}

const (
	googlebot    = "Googlebot"
	everyCrawler = "every crawler"
)

// robotsFile is one origin's robots.txt. One that was not read has no rules.
type robotsFile struct {
	storage.RobotsFile
	*sitewalk.Robots
	text []byte
	// banned is the agent that it keeps from the whole site, if any, and ban the verdict that does so.
	ban    sitewalk.RobotsVerdict
	banned string
}

func (f *robotsFile) blocksAll() bool { return f.banned != "" }

// extent names what a ban on everything covers.
func (f *robotsFile) extent(p *Pass) string {
	if homeFor(p, f.URL) == p.Home {
		return "The whole site"
	}
	return "All of " + urls.Host(f.URL)
}

// effectOnSearch returns how bad a ban on the whole site is, and a clause that says why if it is not for every crawler.
func (f *robotsFile) effectOnSearch(p *Pass) (Severity, string) {
	home := homeFor(p, f.URL)
	switch {
	case f.banned == everyCrawler:
		return Error, ""
	case !f.Check(googlebot, home).Allowed:
		return Error, ", and Googlebot is kept out too"
	case !f.Check("bingbot", home).Allowed:
		return Warning, ", and bingbot is kept out too, though Googlebot is not"
	}
	return Notice, ", but Googlebot and bingbot may read it"
}

// robotsFiles has each origin's robots.txt, and an empty one under "".
type robotsFiles map[string]*robotsFile

func readRobots(p *Pass) robotsFiles {
	files := robotsFiles{"": {Robots: new(sitewalk.Robots)}}
	for _, file := range p.Crawl().Robots {
		text := p.RobotsText(file)
		f := &robotsFile{RobotsFile: file, Robots: sitewalk.ParseRobots(text), text: text}
		if f.UTF16 {
			f.ContentSignals = nil // They are lost with the rules that they would be compared with.
		}
		f.ban, f.banned = shutOutOfSite(p, f)
		files[urls.Origin(file.URL)] = f
	}
	return files
}

// robotsFor returns the robots.txt that governs a web URL.
func robotsFor(p *Pass, url string) *robotsFile {
	files := engine.Shared(p, readRobots)
	return cmp.Or(files[urls.Origin(url)], files[""])
}

// keptFromUsAlone reports whether robots.txt disallows a URL for this crawler, but not for Googlebot.
func keptFromUsAlone(p *Pass, r *Record) bool {
	return isDisallowed(r) && robotsFor(p, r.URL).Check(googlebot, r.URL).Allowed
}

// unknownIfKeptOut makes the rule unknown for a URL that search engines may read and the crawl could not.
func unknownIfKeptOut(p *Pass, r *Record) {
	if keptFromUsAlone(p, r) {
		p.Unknown("robots.txt keeps this crawler from pages that search engines may read", r.URL)
	}
}

// needsRobots makes the rule unknown where a robots.txt could not be read: for the site, if it is the homepage's.
func needsRobots(p *Pass) {
	for _, file := range p.Crawl().Robots {
		if file.Unreadable && urls.Origin(file.URL) == urls.Origin(p.Home) {
			p.Unknown("robots.txt could not be read")
		} else if file.Unreadable {
			p.Unknown("the robots.txt of another host could not be read", file.URL)
		}
	}
}

// distinctRobots returns the files that have text, the homepage's first. Hosts that serve the same text count once,
// unless it shuts crawlers out of them.
func distinctRobots(p *Pass) (files []*robotsFile) {
	type identity struct {
		body   storage.Hash
		closed string
	}
	seen := map[identity]bool{{}: true}
	all := []*robotsFile{robotsFor(p, p.Home)} // It is an empty one if the crawl has none.
	for _, record := range p.Crawl().Robots {
		all = append(all, robotsFor(p, record.URL))
	}
	for _, file := range all {
		key := identity{body: file.Body}
		if file.blocksAll() {
			key.closed = urls.BareHost(file.URL)
		}
		if !seen[key] {
			seen[key] = true
			files = append(files, file)
		}
	}
	return files
}

// cite names a line of the file.
func (f *robotsFile) cite(p *Pass, line sitewalk.RobotsLine) string {
	return fmt.Sprintf("line %d of %s (%s)", line.Number, short(p, f.URL), phrase.Clip(line.Text, 120))
}

// key is the cause of what a line brings about, wherever in the file it moves.
func (f *robotsFile) key(line sitewalk.RobotsLine) string { return f.URL + " " + line.Text }

// shutOut returns the verdict that keeps an agent from the whole origin, if one does.
func (f *robotsFile) shutOut(agent string) (sitewalk.RobotsVerdict, bool) {
	verdict := f.Check(agent, "/")
	return verdict, !verdict.Allowed && !f.Check(agent, "/any-page").Allowed
}

// shutOutOfSite returns the verdict and the agent by which a file keeps this crawler, or search engines along with all that
// it does not name, from the whole of the homepage's host or a further one. Any other subdomain's is likely meant to.
func shutOutOfSite(p *Pass, f *robotsFile) (verdict sitewalk.RobotsVerdict, agent string) {
	home := homeFor(p, f.URL)
	if home == "" {
		return verdict, ""
	}
	verdict, everyone := f.shutOut("*")
	if _, google := f.shutOut(googlebot); everyone && google && !f.Check(googlebot, home).Allowed {
		return verdict, everyCrawler
	}
	if verdict, ours := f.shutOut(p.Options.UserAgent.Name); ours && !f.Check(p.Options.UserAgent.Name, home).Allowed {
		return verdict, p.Options.UserAgent.Name
	}
	return verdict, ""
}
