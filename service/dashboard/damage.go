package dashboard

import "github.com/sitewalk-go/sitewalk/internal/render/look"

// damagedStatus is that of a site whose own record cannot be read.
func (s *site) damagedStatus(damage string) status {
	detail := "Its settings cannot be read" + s.cause(damage) + ", so it is not being crawled. " +
		"Add it again to keep its crawls and fixes, or remove it."
	return status{Label: "Damaged", Tone: look.Error, Detail: detail}
}

// markUnreadable notes that a site's crawls could not be read, so that it can still be listed, set up and removed.
func (v *visit) markUnreadable(s *site, err error) {
	if v.ctx.Err() == nil {
		v.config.Logger.ErrorContext(v.ctx, "reading a site's crawls failed", "site", s.Key, "error", err)
	}
	s.Unreadable = true
	if s.Damaged {
		return
	}
	s.Status.Label = "Unreadable"
	s.Status.Tone = look.Error
	s.Status.Detail = "What is stored of its crawls could not be read" + s.cause(err.Error()) + "."
}

// cause puts an error's text in brackets, for the operator alone.
func (s *site) cause(problem string) string {
	if s.confined {
		return ""
	}
	return " (" + look.Quote(problem) + ")"
}
