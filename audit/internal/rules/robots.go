package rules

import (
	"bytes"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func robotsRules() []Rule {
	return []Rule{{
		ID: "robots.unreachable", Severity: Error, Title: "robots.txt cannot be read", Local: true, Minimal: true,
		When:  "The request for a robots.txt fails or redirects endlessly. A 404 is fine.",
		Why:   "Search engines stop crawling a host whose rules they cannot read.",
		Fix:   "Have /robots.txt answer 200, or 404 if there are no rules.",
		Check: checkRobotsReachable,
	}, {
		ID: "robots.syntax", Severity: Warning, Title: "Lines in robots.txt that crawlers ignore", Local: true, Minimal: true,
		When: "A robots.txt is in UTF-16, a line of it is not understood, or a group without a rule takes on the next one's Disallow.",
		Why:  "What the file does is not what its author meant.",
		Fix: "Save the file as UTF-8, and correct or delete the line. " +
			"A rule must follow a User-agent line, and every group needs an Allow or a Disallow.",
		Check: checkRobotsSyntax,
	}, {
		ID: "robots.blocks-all", Severity: Error, Title: "robots.txt shuts crawlers out", Local: true, Minimal: true,
		When:  "robots.txt disallows the whole site for every crawler, or for this one.",
		Why:   "No page can be read, so the site fades from search. It is often a staging file that went live.",
		Fix:   "Remove or narrow the line.",
		Check: checkBlocksAll,
	}}
}

func isUnreachable(file storage.RobotsFile) bool {
	return file.Unreadable || file.Reason == storage.ReasonTooManyRedirects || file.Reason == storage.ReasonRedirectLoop
}

func checkRobotsReachable(p *Pass) {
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
}

func checkRobotsSyntax(p *Pass) {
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

func checkBlocksAll(p *Pass) {
	needsRobots(p)
	for _, file := range distinctRobots(p) {
		verdict, agent := file.ban, file.banned
		if agent == "*" {
			agent = "every crawler"
		}
		if agent != "" {
			message := fmt.Sprintf("The whole site is disallowed for %s by %s", agent, file.cite(p, verdict.Line))
			p.Report(Fault{URL: file.URL, Message: message, Evidence: verdict.Advice(), Cause: file.URL})
		}
	}
}
