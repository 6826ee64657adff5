package dashboard

import (
	"errors"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
	"github.com/sitewalk-go/sitewalk/storage"
)

const usualWaiver = 90 * when.Day

// caseForms are what the forms of a [casePage] show.
type caseForms struct {
	// Shown is what a fix or a waiver would cover, or nil if the crawl has nothing to make one of. WithFuture is that with
	// future findings too, or nil for a single finding.
	Shown, WithFuture *audit.Extent

	Note, Reason, Until input
	// Future is true if findings to come were chosen.
	Future bool
}

func (p *casePage) fillForms() {
	p.Note = input{Name: "note"}
	p.Reason = input{Name: "reason"}
	p.Until = input{Name: "until", Value: time.Now().UTC().Add(usualWaiver).Format(time.DateOnly)}
	if p.Fix != nil {
		p.Note.Value = p.Fix.Note
	}
	if p.Waiver != nil {
		p.Reason.Value = p.Waiver.Reason
	}
	if p.isWaived() {
		p.Until.Value = p.Waiver.Expires.UTC().Format(time.DateOnly)
	}
	if p.result == nil {
		return
	}
	p.Shown, _ = p.result.Extent(p.ID, audit.ReachShown) // The only error is that there is none.
	if p.Shown != nil && p.Findings(0, 1)[0].ID != p.ID {
		p.WithFuture, _ = p.result.Extent(p.ID, audit.ReachFuture)
	}
}

func (p *casePage) isWaived() bool { return p.Waiver != nil && p.Waiver.InForce() }

// CanTrack reports whether a new fix is on offer. It is not beside a closed one that has all the findings, which can be reopened.
func (p *casePage) CanTrack() bool {
	return p.Shown != nil && (p.Fix == nil || !p.Fix.ClosedAt.IsZero() && p.BeyondFix > 0)
}

// CanWaive reports whether a new waiver is on offer.
func (p *casePage) CanWaive() bool {
	return p.Shown != nil && (p.Waiver == nil || !p.Waiver.ClosedAt.IsZero())
}

// CanWiden reports whether a fix or a waiver with some reach could cover more.
func (p *casePage) CanWiden(reach audit.Reach) bool {
	return reach == audit.ReachShown && p.WithFuture != nil
}

// cover opens a fix or a waiver with the reach that was chosen, unless the count that the form gave no longer holds.
func (p *casePage) cover(v *visit, done outcome, open func(audit.Reach) error) error {
	if p.Shown == nil {
		return p.missing()
	}
	if p.Pruned {
		return p.render(v, http.StatusConflict)
	}
	reach := audit.ReachShown
	if p.Future {
		reach = audit.ReachFuture
	}
	return p.finish(v, done, open(reach))
}

func (p *casePage) finish(v *visit, done outcome, err error) error {
	if errors.Is(err, storage.ErrNotFound) {
		return userError{http.StatusConflict, "It has been closed or taken back meanwhile. The site's Fixes tab shows where things stand."}
	}
	if err != nil {
		return err
	}
	return v.redirect(withOutcome(p.At("fix", p.ID), done))
}

func openFix(v *visit, p *casePage) error {
	p.Note = v.input(p.Note.Name)
	p.Future = v.field("future") != ""
	return p.cover(v, opened, func(reach audit.Reach) error {
		_, err := audit.OpenFixWithReach(v.ctx, v.store, p.result, p.ID, p.Note.Value, reach)
		return err
	})
}

func noteFix(v *visit, p *casePage) error {
	_, err := audit.NoteFix(v.ctx, v.store, p.Site.Key, p.ID, v.field(p.Note.Name))
	return p.finish(v, noted, err)
}

// readTerms takes a waiver's reason and expiry from the form, and says on the page what is wrong with them.
func (p *casePage) readTerms(v *visit) (expires time.Time, ok bool) {
	p.Reason = v.input(p.Reason.Name)
	p.Until = v.input(p.Until.Name)
	if p.Reason.Value == "" {
		p.Reason.Error = "Say why it can stay as it is."
	}
	lastDay, err := time.Parse(time.DateOnly, p.Until.Value)
	expires = lastDay.Add(when.Day - time.Second)
	if err != nil || !expires.After(time.Now()) {
		p.Until.Error = "Enter today's date or a later one."
	}
	return expires, p.Reason.Error+p.Until.Error == ""
}

// waiveFindings makes a waiver, or widens the one in force, whose terms stay unless the form has others.
func waiveFindings(v *visit, p *casePage) error {
	p.Future = v.field("future") != ""
	var expires time.Time
	var ok bool
	if p.isWaived() && !v.r.PostForm.Has(p.Reason.Name) {
		expires = p.Waiver.Expires
	} else if expires, ok = p.readTerms(v); !ok {
		return p.render(v, http.StatusUnprocessableEntity)
	}
	return p.cover(v, waived, func(reach audit.Reach) error {
		_, err := audit.AddToWaiver(v.ctx, v.store, p.result, p.ID, p.Reason.Value, expires, reach)
		return err
	})
}

func extendWaiver(v *visit, p *casePage) error {
	expires, ok := p.readTerms(v)
	if !ok {
		return p.render(v, http.StatusUnprocessableEntity)
	}
	_, err := audit.ExtendWaiver(v.ctx, v.store, p.Site.Key, p.ID, p.Reason.Value, expires)
	return p.finish(v, waived, err)
}
