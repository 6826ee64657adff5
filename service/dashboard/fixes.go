package dashboard

import (
	"errors"
	"net/http"
	"slices"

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
		return slices.ContainsFunc(fixes, func(fix audit.Fix) bool {
			hasGrown := fix.Reach == audit.ReachShown && cause.Count > fix.Shown
			return (fix.ID == cause.ID || fix.ID == cause.Rule) && !hasGrown
		})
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
