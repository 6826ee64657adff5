package audit

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const googlebot = "Googlebot"

// robotsFile is one origin's robots.txt. One that was not read has no rules.
type robotsFile struct {
	storage.RobotsFile
	*sitewalk.Robots
	text []byte
	// ban is the verdict by which it keeps the agent banned from the whole site, if it does; see [site.shutOutOfSite].
	ban    sitewalk.RobotsVerdict
	banned string
}

func (f *robotsFile) blocksAll() bool { return f.banned != "" }

func (s *site) readRobots() error {
	s.robots = map[string]*robotsFile{"": {Robots: new(sitewalk.Robots)}}
	for _, file := range s.crawl.Robots {
		text, err := s.model.RobotsText(s.ctx, file)
		if err != nil {
			return err
		}
		f := &robotsFile{RobotsFile: file, Robots: sitewalk.ParseRobots(text), text: text}
		if f.UTF16 {
			f.ContentSignals = nil // They are lost with the rules that they would be compared with.
		}
		f.ban, f.banned = s.shutOutOfSite(f)
		s.robots[urls.Origin(file.URL)] = f
	}
	return nil
}

// robotsFor returns the robots.txt that governs a web URL.
func (s *site) robotsFor(url string) *robotsFile {
	return cmp.Or(s.robots[urls.Origin(url)], s.robots[""])
}

// keptFromUsAlone reports whether robots.txt disallows a URL for this crawler, but not for Googlebot.
func (s *site) keptFromUsAlone(r *Record) bool {
	return r.disallowed() && s.robotsFor(r.URL).Check(googlebot, r.URL).Allowed
}

// doubtIfKeptOut makes the rule unknown for a URL that search engines may read and the crawl could not.
func (p *Pass) doubtIfKeptOut(r *Record) {
	if p.keptFromUsAlone(r) {
		p.Unknown("robots.txt keeps this crawler from pages that search engines may read", r.URL)
	}
}

// isRobotsFile reports whether any string is the URL of a robots.txt that the crawl asked for.
func (s *site) isRobotsFile(url string) bool { return urls.IsWeb(url) && s.robotsFor(url).URL == url }

// needsRobots makes the rule unknown where a robots.txt could not be read: for the site, if it is the homepage's.
func (p *Pass) needsRobots() {
	for _, file := range p.crawl.Robots {
		if file.Unreadable && urls.Origin(file.URL) == urls.Origin(p.home) {
			p.Unknown("robots.txt could not be read")
		} else if file.Unreadable {
			p.Unknown("the robots.txt of another host could not be read", file.URL)
		}
	}
}

// distinctRobots returns the files that have text, the homepage's first. Twins that serve the same text count once.
func (s *site) distinctRobots() (files []*robotsFile) {
	seen := map[storage.Hash]bool{"": true}
	for _, record := range append([]storage.RobotsFile{s.robotsFor(s.home).RobotsFile}, s.crawl.Robots...) {
		if !seen[record.Body] {
			seen[record.Body], files = true, append(files, s.robotsFor(record.URL))
		}
	}
	return files
}

// cite names a line of the file.
func (f *robotsFile) cite(s *site, line sitewalk.RobotsLine) string {
	return fmt.Sprintf("line %d of %s (%s)", line.Number, s.short(f.URL), clip(line.Text, 120))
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
func (s *site) shutOutOfSite(f *robotsFile) (verdict sitewalk.RobotsVerdict, agent string) {
	if urls.BareHost(f.URL) != urls.BareHost(s.home) {
		return verdict, ""
	}
	verdict, everyone := f.shutOut("*")
	if _, google := f.shutOut(googlebot); everyone && google && !f.Check(googlebot, s.home).Allowed {
		return verdict, "*"
	}
	if verdict, ours := f.shutOut(s.options.UserAgent.Name); ours && !f.Check(s.options.UserAgent.Name, s.home).Allowed {
		return verdict, s.options.UserAgent.Name
	}
	return verdict, ""
}
