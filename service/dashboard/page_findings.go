package dashboard

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
)

type pageFinding struct {
	audit.Finding
	Title string
	// Elsewhere counts the findings at other URLs that the row stands for. Its ID is then their cause's.
	Elsewhere int
}

func (p *pageScreen) loadFindings(v *visit, urls ...string) error {
	result, err := v.auditOf(p.Site, p.crawl)
	if isUserError(err) {
		return nil
	} else if err != nil {
		return err
	}
	var own, others []pageFinding
	for _, cause := range result.About(urls...) {
		about := pageFinding{Title: result.Rule(cause.Rule).Title}
		ownBefore := len(own)
		for finding := range cause.Findings() {
			if slices.Contains(urls, finding.URL) {
				own = append(own, pageFinding{Finding: finding, Title: result.Rule(finding.Rule).Title})
				continue
			}
			about.Elsewhere++
			if about.Elsewhere == 1 {
				about.Finding = finding
				about.ID = cause.ID
			}
		}
		if len(own) == ownBefore {
			others = append(others, about)
		}
	}
	p.Audited = true
	p.Findings = stretchOf(append(own, others...), v.placeIn("findings", pageScreenRows), p.here())
	return nil
}
