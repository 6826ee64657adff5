package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// perReference makes a Check that visits the references which a check covers. A page that uses one URL in several ways has
// one finding, and that is the worst. Its evidence names the others.
func perReference(check storage.Check, judge func(*Pass, *Page, Reference) (Fault, bool)) func(*Pass) {
	return perPage(func(p *Pass, page *Page) {
		var faults []Fault
		named := map[string]bool{}
		for _, ref := range p.References(page) {
			if ref.Role.Check() != check {
				continue
			}
			if fault, found := judge(p, page, ref); found {
				fault.Target = ref.URL
				fault.Subject = textcheck.ReferenceKey(ref.URL)
				fault.Cause = cmp.Or(fault.Cause, fault.Subject)
				fault.Region = ref.Region
				fault.Use = nameUse(p, ref)
				if named[fault.Use] && !isLink(ref) { // One image can name a file in src, srcset and data-src.
					continue
				}
				named[fault.Use] = true
				if !p.OnSite(ref.URL) { // Whatever is wrong on a staging copy, the edit is to name the live site.
					fault.PartOf = cmp.Or(fault.PartOf, engine.CauseID("link.staging", urls.Host(ref.URL)))
				}
				faults = append(faults, fault)
			}
		}
		for _, severity := range []Severity{Error, Warning, Notice, ""} {
			for _, fault := range faults {
				if fault.Severity == severity {
					p.Report(fault)
				}
			}
		}
	})
}

func isAlive(result *storage.CheckResult) bool {
	return result != nil && result.Verdict == storage.VerdictAlive
}

func isDead(result *storage.CheckResult) bool {
	return result != nil && result.Verdict == storage.VerdictDead
}

// unknownIfUntold makes the rule unknown for a URL that the check did not ask about, or could not judge.
func unknownIfUntold(p *Pass, url string) {
	if result := p.CheckResult(url); !isAlive(result) && !isDead(result) {
		p.Unknown(phrase.Untold(result), url)
	}
}

// hasLasted reports whether a dead URL is so only for having failed over several days.
func hasLasted(result *storage.CheckResult) bool {
	return result.Reason != storage.ReasonClientError && result.Reason != storage.ReasonDNS
}

// describeDeath says how a URL is dead, to follow "which" or its name.
func describeDeath(p *Pass, result *storage.CheckResult) string {
	how := "answers " + phrase.Answer(result)
	if hasLasted(result) {
		how = fmt.Sprintf("has failed since %s (%s)", result.FailingSince.UTC().Format(time.DateOnly), phrase.Answer(result))
	} else if result.Reason == storage.ReasonDNS {
		how = "has a host name that does not exist"
	}
	if result.FinalURL != "" {
		return fmt.Sprintf("redirects to %s, which %s", short(p, result.FinalURL), how)
	}
	return how
}

func isLink(ref Reference) bool { return ref.Role == storage.RoleLink || ref.Role == storage.RoleFile }

// nameUse tells a reference from the page's other uses of its file.
func nameUse(p *Pass, ref Reference) string {
	if isLink(ref) {
		return describeAnchor(ref.Text, ref.Region)
	}
	name := "the " + strings.ReplaceAll(string(ref.Role), "_", " ") + " " + short(p, ref.URL)
	if ref.Text != "" {
		name += " with the alt " + phrase.Quote(ref.Text)
	}
	return name + inRegion(ref.Region)
}

// describeReference says where on its page a reference can be found.
func describeReference(ref Reference) string {
	switch {
	case isLink(ref):
		return describeAnchor(ref.Text, ref.Region)
	case ref.Role == storage.RoleFrame:
		return "a frame"
	case ref.Role == storage.RoleRedirect:
		return "the page's refresh"
	case ref.Text != "":
		return "its alt is " + phrase.Quote(ref.Text)
	}
	return ""
}

// permanentMove returns how far the permanent redirects of a live URL lead, before any temporary one.
func permanentMove(result *storage.CheckResult) (textcheck.Move, bool) {
	if !isAlive(result) || len(result.Redirects) == 0 {
		return textcheck.Move{}, false
	}
	move := textcheck.Move{From: result.URL, To: result.FinalURL}
	temporary := slices.IndexFunc(result.Redirects, func(hop storage.Hop) bool { return fetch.IsTemporaryRedirect(hop.Status) })
	if temporary >= 0 {
		move.To = result.Redirects[temporary].URL
	}
	return move, temporary != 0 && move.To != move.From
}

// outsideFlaw is [flawOf] for a URL on another site. A temporary redirect is none, as it may be for this visitor alone.
func outsideFlaw(p *Pass, url string) (flaw, string) {
	if p.Crawl().Checked(storage.CheckOutside) == nil || p.OnSite(url) {
		return "", ""
	}
	result := p.CheckResult(url)
	if isDead(result) {
		return flawFails, describeDeath(p, result)
	}
	if move, moved := permanentMove(result); moved && !move.IsMeant() {
		return flawRedirects, "redirects to " + short(p, move.To)
	}
	return "", ""
}

// unknownIfUnjudged makes the rule unknown for a canonical's or an hreflang's target, unless the crawl or its check saw how that answers.
func unknownIfUnjudged(p *Pass, url string) {
	if !p.OnSite(url) && p.Crawl().Checked(storage.CheckOutside) != nil {
		unknownIfUntold(p, url)
	} else {
		unknownIfKeptOut(p, knownTarget(p, url))
	}
}
