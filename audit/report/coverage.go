package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// coverage is how much of the site the crawl saw, and how much of that is in the file.
type coverage struct {
	Verdict string
	Tone    look.Tone
	// Notes say why it is incomplete, and what it left out by design.
	Notes   []string
	Counts  []count
	LeftOut []omission
	// Accept is the command that takes a suspect crawl for the site, if it can be.
	Accept string
}

type count struct {
	Label string
	Count int
}

// omission is something of which the file has only a part, and the command that lists it all.
type omission struct{ What, Command string }

// Two sections are left out of the report of a crawl with more pages than these. Topics take a vector and a millisecond for
// each page, and the changes a second model.
const (
	maxMappedPages   = 50_000
	maxComparedPages = 200_000
)

// hasRoomFor reports whether a crawl is small enough for a section that a command also gives. If not, the coverage says so.
func (c *coverage) hasRoomFor(section, command string, pages, most int) bool {
	if pages > most {
		what := fmt.Sprintf("It lists the site's %s only for crawls of up to %s.", section, textutil.Plural(most, "page"))
		c.LeftOut = append(c.LeftOut, omission{What: what, Command: command})
	}
	return pages <= most
}

func newCoverage(s *site) coverage {
	var c coverage
	sentence := func(text string) []string { return []string{look.Sentence(look.Quote(text))} }
	switch assessment := assess.Of(&s.crawl.Crawl); {
	case s.failure != nil:
		c = coverage{Verdict: "Failed", Tone: look.Error, Notes: append(sentence(s.failure.Problem), nextStep(s.failure))}
	case assessment.Standing == storage.StandingSuspect:
		c = coverage{Verdict: "Suspect", Tone: look.Error, Notes: sentence(assessment.Reason)}
		if assess.CheckAcceptable(&s.crawl.Crawl) == nil && s.crawl.Preview == nil {
			c.Accept = s.commands.onCrawl("accept")
		}
	case !s.crawl.Complete:
		c = coverage{Verdict: "Incomplete", Tone: look.Warning}
	case assessment.Missed != "":
		c = coverage{Verdict: "Incomplete", Tone: look.Warning, Notes: sentence(assessment.Missed)}
	default:
		c = coverage{Verdict: "Complete", Tone: look.Good}
		c.Notes = []string{"The crawl read every page that it found and was allowed to read."}
	}
	for _, phrase := range assess.ShortfallsOf(&s.crawl.Crawl) {
		c.Notes = append(c.Notes, look.Sentence(phrase))
	}
	for _, reason := range s.crawl.Hidden {
		c.Notes = append(c.Notes, "It did not request URLs "+hiddenBy(reason)+", so what they link to is unknown.")
	}
	if s.isMinimal() {
		c.Notes = append(c.Notes, "It kept very little of each page: no titles, headings or link text.")
	}
	refused := "Refused by the server"
	if assess.WentDown(&s.crawl.Crawl) {
		refused = "Not read, as the host went down"
	}
	n := s.census.Own
	utilityUnread := s.census.Utility.Skipped + s.census.Utility.Disallowed
	c.Counts = slices.DeleteFunc([]count{
		{"Redirects", n.Redirect}, {"Broken URLs", n.Failed()}, {"Behind a login", n.NeedLogin},
		{"Files that are not HTML", n.NotHTML}, {"Disallowed", n.Disallowed},
		{refused, n.Refused}, {"Too large to read", n.TooLarge}, {"Skipped", n.Skipped},
		{"Utility URLs read", s.census.Utility.Total() - utilityUnread}, {"Utility URLs left alone", utilityUnread},
	}, func(row count) bool { return row.Count == 0 })
	c.Counts = slices.Insert(c.Counts, 0, count{"Pages read", n.OK})
	return c
}

func nextStep(failure *diagnosis.Diagnosis) string {
	if failure.URL == "" {
		return failure.Advice
	}
	return failure.Advice + " Try " + look.NewLink("", failure.URL).Text + " instead."
}

func hiddenBy(reason storage.Reason) string {
	return cmp.Or(map[storage.Reason]string{
		storage.ReasonRobots:       "that robots.txt disallows",
		storage.ReasonExcluded:     "that its settings exclude",
		storage.ReasonTrap:         "that look like an endless series",
		storage.ReasonURLTooLong:   "that are too long",
		storage.ReasonAction:       "that might change something on the site",
		storage.ReasonUnauthorized: "that it was not authorised to read",
	}[reason], fmt.Sprintf("of some kinds (%s)", reason))
}

func leftOut(s *site, d data) (omissions []omission) {
	note := func(kept, all int, noun, how, export string) {
		if kept < all {
			omissions = append(omissions, omission{
				What:    fmt.Sprintf("It lists %s of %s, %s.", textutil.Number(kept), textutil.Plural(all, noun), how),
				Command: s.commands.onPart("export " + export),
			})
		}
	}
	var keptFindings, keptCauses int
	for _, list := range d.Lists {
		if list.Kind != listOpen {
			continue
		}
		for _, cause := range list.Causes {
			keptCauses++
			keptFindings += len(cause.Hits) / 2
		}
	}
	note(keptCauses, len(s.result.Causes), "cause", "the weightiest of each kind", "findings")
	note(keptFindings, audit.CountFindings(s.result.Causes), "finding", "those on the best-linked pages of each cause", "findings")
	note(len(d.Pages.Outcome), len(s.listed), "URL", "the best-linked pages first", "pages")
	note(len(d.Chains), len(s.chains), "redirect chain", "the longest first", "pages")
	return omissions
}

// overview is the header, and the figures under it.
type overview struct {
	Name      string
	Home      look.Link
	Crawl     int64
	CrawledAt time.Time
	// Part names the template or segment that the report is about, if it is not about the whole site.
	Part string
	// Caveat says why the crawl does not show the whole site.
	Caveat string
	// Preview says where a preview is shown, and what was set aside.
	Preview string
	look.Totals
}

func newOverview(s *site) overview {
	o := overview{
		Home: look.NewLink("", s.home), Crawl: s.crawl.ID, CrawledAt: s.crawl.StartedAt,
		Totals: look.NewTotals(len(s.pages), len(s.urls), s.result),
	}
	if preview := s.crawl.Preview; preview != nil {
		o.Crawl = preview.Crawl
		o.Preview = strings.Join(listing.Preview(preview), " ")
	}
	if s.isPart() {
		o.Part = s.selection.Filter.Describe()
	}
	if s.isPart() && len(s.pages) == 0 {
		o.Headline = "The crawl read no page there."
	}
	switch assessment := assess.Of(&s.crawl.Crawl); {
	case s.failure != nil:
		o.Caveat = "The crawl failed: " + look.Quote(s.failure.Problem) + ". " + nextStep(s.failure)
	case assessment.Standing == storage.StandingSuspect:
		o.Caveat = look.Sentence(look.Quote(assessment.Reason)) + " What follows is about what the server sent at the time."
	case len(s.crawl.Incomplete) > 0:
		o.Caveat = "The crawl is incomplete, because " + textutil.List(assess.ShortfallsOf(&s.crawl.Crawl)) +
			". There may be faults that it did not see."
	case assessment.Missed != "":
		o.Caveat = "The crawl missed part of the site: " + look.Quote(assessment.Missed) + ". There may be faults that it did not see."
	}
	return o
}
