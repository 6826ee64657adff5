package dashboard

import (
	"errors"
	"net/http"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/storage"
)

const causesPerPage = 20

type fixesPage struct {
	crawlScreen
	Fixes, Closed      stretch[look.Fix]
	Waivers, TakenBack stretch[audit.Waiver]
	// Untracked has the current crawl's findings that no fix covers, by cause.
	Untracked stretch[audit.Cause]

	result *audit.Result
}

// caseHeading names a fix, a waiver or a cause by its rule's title, and leads to its page.
type caseHeading struct{ Href, Title, Summary string }

// Heading returns that of a row.
func (p *fixesPage) Heading(id, rule, summary string) caseHeading {
	return caseHeading{address("fix", p.Site.Key, "id", id), aboutRule(p.result, rule).Title, summary}
}

// FirstOf returns where a cause matters most.
func (p *fixesPage) FirstOf(cause audit.Cause) look.Link { return p.Inside(listing.First(cause).URL) }

func showFixes(v *visit, s *site) error {
	fixes, fixErr := audit.Fixes(v.ctx, v.store, s.Key)
	closed, closedErr := audit.ClosedFixes(v.ctx, v.store, s.Key)
	waivers, waiverErr := audit.Waivers(v.ctx, v.store, s.Key)
	takenBack, takenBackErr := audit.ClosedWaivers(v.ctx, v.store, s.Key)
	if err := errors.Join(fixErr, closedErr, waiverErr, takenBackErr); err != nil {
		return err
	}
	here := address("fixes", s.Key)
	p := &fixesPage{
		crawlScreen: crawlScreen{frame: s.frame("Fixes", "fixes")},
		Fixes:       stretchOf(look.Fixes(fixes), v.placeIn("fixes", causesPerPage), here),
		Closed:      stretchOf(look.Fixes(closed), v.placeIn("closed", causesPerPage), here),
		Waivers:     stretchOf(waivers, v.placeIn("waivers", causesPerPage), here),
		TakenBack:   stretchOf(takenBack, v.placeIn("taken-back", causesPerPage), here),
	}
	if err := p.loadUntracked(v, here); err != nil {
		return err
	}
	return v.render(http.StatusOK, "fixes", p)
}

func (p *fixesPage) loadUntracked(v *visit, here string) error {
	crawl, err := v.current(p.Site)
	if crawl == nil || err != nil {
		return err
	}
	p.show(crawl)
	if p.result, err = v.auditOf(p.Site, crawl); err != nil {
		return err
	}
	causes, err := audit.Untracked(v.ctx, v.store, p.result)
	p.Untracked = stretchOf(causes, v.placeIn("untracked", causesPerPage), here)
	return err
}

// closeFix closes a fix, or takes back a waiver.
func closeFix(v *visit, s *site) error {
	end, done := audit.CloseFix, closed
	if v.query.Has("waiver") {
		end, done = audit.Unwaive, unwaived
	}
	if err := unlessGone(end(v.ctx, v.store, s.Key, v.query.Get("id"))); err != nil {
		return err
	}
	return v.redirect(s.after("fixes", done))
}

func reopenFix(v *visit, s *site) error {
	fix, err := audit.ReopenFix(v.ctx, v.store, s.Key, v.query.Get("id"))
	if errors.Is(err, storage.ErrNotFound) {
		return userError{http.StatusNotFound, "The site has no such fix. Its Fixes tab lists those that it has."}
	}
	if err != nil {
		return err
	}
	return v.redirect(s.after("fix", opened, "id", fix.ID))
}
