package rules

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const googlebot = "Googlebot"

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

// distinctRobots returns the files that have text, the homepage's first. Hosts that serve the same text count once.
func distinctRobots(p *Pass) (files []*robotsFile) {
	seen := map[storage.Hash]bool{"": true}
	for _, record := range append([]storage.RobotsFile{robotsFor(p, p.Home).RobotsFile}, p.Crawl().Robots...) {
		if !seen[record.Body] {
			seen[record.Body], files = true, append(files, robotsFor(p, record.URL))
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

// shutOutOfSite returns the verdict and the agent by which a file is the homepage's, and keeps this crawler, or search
// engines along with all that it does not name, from the whole site. A subdomain's is likely meant to.
func shutOutOfSite(p *Pass, f *robotsFile) (verdict sitewalk.RobotsVerdict, agent string) {
	if urls.BareHost(f.URL) != urls.BareHost(p.Home) {
		return verdict, ""
	}
	verdict, everyone := f.shutOut("*")
	if _, google := f.shutOut(googlebot); everyone && google && !f.Check(googlebot, p.Home).Allowed {
		return verdict, "*"
	}
	if verdict, ours := f.shutOut(p.Options.UserAgent.Name); ours && !f.Check(p.Options.UserAgent.Name, p.Home).Allowed {
		return verdict, p.Options.UserAgent.Name
	}
	return verdict, ""
}
