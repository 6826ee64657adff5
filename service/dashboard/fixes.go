package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
)

const causesPerPage = 20

type fixesPage struct {
	frame
	Fixes   []look.Fix
	Waivers []audit.Waiver
	// Untracked are some of the causes that have no fix, in the crawl with the ID Crawl. That is 0 if there is none.
	Crawl     int64
	Untracked []untracked
	Pager     pager
}

type untracked struct {
	audit.Cause
	// Title is its rule's.
	Title string
	// First is the first of its URLs, and Others counts the rest.
	First  look.Link
	Others int
}

func showFixes(v *visit, s *site) error {
	fixes, err := audit.Fixes(v.ctx, v.store, s.Key)
	if err != nil {
		return err
	}
	p := &fixesPage{frame: s.frame("Fixes", "fixes"), Fixes: look.Fixes(fixes)}
	if p.Waivers, err = audit.Waivers(v.ctx, v.store, s.Key); err != nil {
		return err
	}
	crawl, err := v.current(s)
	if err != nil {
		return err
	}
	if crawl == nil {
		return v.render(http.StatusOK, "fixes", p)
	}
	result, err := v.auditOf(s, crawl)
	if err != nil {
		return err
	}
	causes := slices.DeleteFunc(result.Causes, func(cause audit.Cause) bool {
		isUntracked := func(part audit.Cause) bool { return !hasFix(fixes, part) }
		return hasFix(fixes, cause) || cause.Parts > 0 && !slices.ContainsFunc(cause.Split(), isUntracked)
	})
	offset := min(v.count("offset"), len(causes))
	end := min(offset+causesPerPage, len(causes))
	p.Crawl, p.Pager = crawl.ID, pagerAt(address("fixes", s.Key), offset, causesPerPage, end < len(causes))
	for _, cause := range causes[offset:end] {
		first := look.NewLink(crawl.Home, listing.First(cause).URL)
		p.Untracked = append(p.Untracked, untracked{cause, result.Rule(cause.Rule).Title, first, cause.URLs - 1})
	}
	return v.render(http.StatusOK, "fixes", p)
}

// hasFix reports whether one of some fixes covers all of a cause.
func hasFix(fixes []audit.Fix, cause audit.Cause) bool {
	return slices.ContainsFunc(fixes, func(fix audit.Fix) bool {
		hasGrown := fix.Reach == audit.ReachShown && cause.Count > fix.Shown
		return (fix.ID == cause.ID || fix.ID == cause.Rule) && !hasGrown
	})
}

// closeFix forgets a fix or a waiver. One that is gone already is no error, as a form may be sent twice.
func closeFix(v *visit, s *site) error {
	forget := audit.CloseFix
	if v.query.Has("waiver") {
		forget = audit.Unwaive
	}
	if err := forget(v.ctx, v.store, s.Key, v.query.Get("id")); err != nil && !errors.Is(err, storage.ErrNotFound) {
		return err
	}
	return v.redirect(s.after("fixes", closed))
}

const (
	findingsShown = 10
	usualWaiver   = 90 * day
)

// faultPage is about a finding, a cause or a rule, on which it opens a fix or a waiver.
type faultPage struct {
	frame
	ID    string
	Crawl int64
	Rule  audit.RuleResult
	// Findings are the first of Count.
	Findings []findingRow
	Count    int

	Note, Reason, Until input
	// Future is true if the box for findings to come is ticked.
	Future bool
	result *audit.Result
}

type findingRow struct {
	audit.Finding
	Link look.Link
}

func onFault(handle func(*visit, *faultPage) error) handler {
	return func(v *visit, s *site) error {
		crawl, err := v.namedCrawl(s)
		if err != nil {
			return err
		}
		p := &faultPage{
			frame: s.frame("Track a fix", "fixes"), ID: strings.TrimSpace(v.query.Get("id")), Crawl: crawl.ID,
			Note:   v.input("note"),
			Reason: v.input("reason"),
			Until:  input{Name: "until", Value: time.Now().UTC().Add(usualWaiver).Format(time.DateOnly)},
		}
		if p.result, err = v.auditOf(s, crawl); err != nil {
			return err
		}
		p.Future = v.field("future") != ""
		var causes []audit.Cause
		p.Rule, causes = listing.Select(p.result, p.ID)
		for _, cause := range causes {
			p.Count += cause.Count
			for finding := range cause.Findings() {
				if len(p.Findings) == findingsShown {
					break
				}
				p.Findings = append(p.Findings, findingRow{finding, look.NewLink(crawl.Home, finding.URL)})
			}
		}
		if p.Count == 0 {
			return userError{http.StatusNotFound, fmt.Sprintf("Crawl %d has no finding, cause or failed rule with that ID.", crawl.ID)}
		}
		return handle(v, p)
	}
}

func (p *faultPage) reach() audit.Reach {
	if p.Future {
		return audit.ReachFuture
	}
	return audit.ReachShown
}

func showFault(v *visit, p *faultPage) error { return v.render(http.StatusOK, "fault", p) }

func openFix(v *visit, p *faultPage) error {
	if _, err := audit.OpenFixWithReach(v.ctx, v.store, p.result, p.ID, p.Note.Value, p.reach()); err != nil {
		return err
	}
	return v.redirect(p.Site.after("fixes", opened))
}

func waiveFault(v *visit, p *faultPage) error {
	if p.Reason.Value == "" {
		p.Reason.Error = "Say why it can stay as it is."
	}
	p.Until = v.input(p.Until.Name)
	lastDay, err := time.Parse(time.DateOnly, p.Until.Value)
	expires := lastDay.Add(day - time.Second)
	if err != nil || !expires.After(time.Now()) {
		p.Until.Error = "Enter today's date or a later one."
	}
	if p.Reason.Error+p.Until.Error != "" {
		return v.render(http.StatusUnprocessableEntity, "fault", p)
	}
	if _, err := audit.WaiveWithReach(v.ctx, v.store, p.result, p.ID, p.Reason.Value, expires, p.reach()); err != nil {
		return err
	}
	return v.redirect(p.Site.after("fixes", waived))
}
