package dashboard

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// userError is an error whose words are for the user.
type userError struct {
	status  int
	message string
}

func (e userError) Error() string { return e.message }

// isUserError reports whether an error's words are for the user.
func isUserError(err error) bool {
	_, ok := errors.AsType[userError](err)
	return ok
}

// unlessGone forgives the removal of what is gone already, as a form may be sent twice.
func unlessGone(err error) error {
	if errors.Is(err, storage.ErrNotFound) {
		return nil
	}
	return err
}

type failurePage struct {
	frame
	Message string
	// SiteKey is empty unless there is a site to go back to.
	SiteKey string
}

func (v *visit) fail(err error) {
	answer, refused := errors.AsType[userError](err)
	switch {
	case refused:
	case errors.Is(err, storage.ErrNotFound):
		answer = userError{http.StatusNotFound, "There is no such site or crawl. It may have been removed."}
	case errors.Is(err, service.ErrDamaged):
		answer = userError{http.StatusConflict, "The site's settings cannot be read. Add it again from its page, or remove it."}
	default:
		answer = userError{http.StatusInternalServerError, "Something went wrong on the server. Try again in a moment."}
		if v.ctx.Err() == nil {
			v.config.Logger.ErrorContext(v.ctx, "dashboard request failed", "path", v.r.URL.Path, "site", v.query.Get("key"), "error", err)
		}
	}
	title := http.StatusText(answer.status)
	page := &failurePage{frame{Title: title[:1] + strings.ToLower(title[1:])}, answer.message, v.siteKey}
	if v.render(answer.status, "failure", page) != nil {
		http.Error(v.w, answer.message, answer.status)
	}
}

// explain puts a job's problem in words for the user. Its text may name a database, a model's server or a file,
// so a customer is told only the causes that are about the site.
func (s *site) explain(reason service.Reason, problem string) string {
	switch {
	case !s.scoped:
		return quotedSentence(problem)
	case reason == service.ReasonOptedOut:
		return "The domain has opted out of being crawled."
	case reason == service.ReasonUnverified:
		return "A site read needs the domain to be verified first."
	}
	return "The server could not do all of the work, and has logged why."
}

// cause puts an error's text in brackets, for the operator alone.
func (s *site) cause(problem string) string {
	if s.scoped {
		return ""
	}
	return " (" + look.Quote(problem) + ")"
}

// describeFailure puts in words why a request failed or was not made. A customer is not shown the errors of the server's own code or proxy.
func (s *site) describeFailure(reason storage.Reason, detail string) string {
	if s.scoped {
		detail = fetch.PublicDetail(reason, detail)
	}
	return quotedSentence(cmp.Or(detail, strings.ReplaceAll(string(reason), "_", " ")))
}

// quotedSentence makes a sentence of a phrase that may have a site's or an error's own text in it.
func quotedSentence(phrase string) string { return look.Sentence(look.Quote(phrase)) }
