package report

import (
	"cmp"
	"context"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// priorities is the ranked list of what to fix. Notices are set apart, to be quieter.
type priorities struct {
	Urgent, Notices []group
	// Audited is false if there were no pages, when an empty list is no good news.
	Audited bool
	// HasParts is true if there are templates or segments to filter by.
	HasParts bool
}

// group is the causes of one rule at one severity.
type group struct {
	Rank     int
	Rule     audit.RuleResult
	Severity audit.Severity
	// Reach counts its URLs in words, and Share is their part of the site, as a width.
	Reach, Share string
	// Example is its first cause or finding in a line, to be read while the group is folded.
	Example string
	New     int
	Causes  causeList
}

func newPriorities(s *site) priorities {
	p := priorities{Audited: len(s.pages) > 0}
	for i, found := range s.result.Groups() {
		g := group{Rank: i + 1, Rule: found.Rule, Severity: found.Severity, Causes: s.addList(listOpen, found.Rule.Title, found.Causes)}
		g.Reach, g.Share = s.reachOf(found)
		for _, cause := range found.Causes {
			g.New += cause.New
		}
		if findings := audit.CountFindings(found.Causes); listing.IsHomeNotice(found, s.home) {
			g.Reach, g.Share = textutil.Plural(findings, "finding"), "0"
			if findings == 1 {
				g.Example = look.Quote(listing.First(found.Causes[0]).Message)
			}
		}
		if g.Severity == audit.Notice {
			p.Notices = append(p.Notices, g)
		} else {
			g.Example = example(found.Causes[0], g.Causes.Top[0])
			p.Urgent = append(p.Urgent, g)
		}
	}
	return p
}

func example(cause audit.Cause, view causeView) string {
	if len(view.Examples) == 0 {
		return ""
	}
	url, message := view.Where.Text, cmp.Or(view.Examples[0].Message, view.Summary)
	switch {
	case cause.Parts > 1 || cause.Message != "" && cause.Message != cause.Summary: // The summary says where.
		return view.Summary
	case url == "/":
		return "Homepage: " + message
	case strings.Contains(message, url):
		return message
	}
	return url + ": " + message
}

func (s *site) reachOf(group audit.Group) (reach, share string) {
	noun := "page"
	for _, cause := range group.Causes {
		for finding := range cause.Findings() {
			switch p := s.Row(finding.URL); {
			case p == nil && group.URLs == 1: // A robots.txt or a sitemap.
				return "Whole site", "100%"
			case p == nil || !p.OK():
				noun = "URL"
			}
		}
	}
	return textutil.Plural(group.URLs, noun), look.Percent(group.URLs, len(s.pages))
}

const maxTracked = 100

type tracking struct {
	Fixes                  []look.Fix
	Waivers                []audit.Waiver
	MoreFixes, MoreWaivers int
	Waived                 causeList
}

func (v *view) loadTracking(ctx context.Context, s *site) error {
	fixes, err := audit.Fixes(ctx, s.store, s.crawl.Site)
	if err != nil {
		return err
	}
	waivers, err := audit.Waivers(ctx, s.store, s.crawl.Site)
	if err != nil || len(fixes)+len(waivers) == 0 {
		return err
	}
	v.Tracking = &tracking{
		Fixes: first(look.Fixes(fixes), maxTracked), MoreFixes: max(len(fixes)-maxTracked, 0),
		Waivers: first(waivers, maxTracked), MoreWaivers: max(len(waivers)-maxTracked, 0),
		Waived: s.addList(listWaived, "", s.result.Waived),
	}
	return nil
}
