package dashboard

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/storage"
)

// visit is one request and its answer.
type visit struct {
	*dashboard
	w     http.ResponseWriter
	r     *http.Request
	ctx   context.Context
	query url.Values
	scope Scope
}

// field returns what was typed in a form.
func (v *visit) field(name string) string {
	return strings.TrimSpace(textutil.Storable(v.r.PostForm.Get(name)))
}

// count returns a number in the query, or 0 if it is missing or no count.
func (v *visit) count(name string) int {
	n, err := strconv.ParseUint(v.query.Get(name), 10, 30)
	if err != nil {
		return 0
	}
	return int(n)
}

// frame is what surrounds every page's content.
type frame struct {
	Title string
	// Site is set on the pages about one, and Tab is then the route that its menu marks.
	Site *site
	Tab  string
	// Refresh is true while what the page shows is changing. A browser without JavaScript then reloads a site's page again and again.
	Refresh bool
	// Still keeps a page that is dear to make from being fetched again as its site changes. The others get a Watch.
	Still  bool
	Watch  *watch
	Notice string
}

// page is a frame with the content that one template takes.
type page interface{ framed() *frame }

func (f *frame) framed() *frame { return f }

func (*frame) Assets() look.Assets { return assets() }

// outcome is what a change did. The next page gets its name and not its text, so that a link cannot inject a notice.
type outcome string

const (
	saved       outcome = "saved"
	branded     outcome = "branded"
	readdressed outcome = "readdressed"
	removed     outcome = "removed"
	removing    outcome = "removing"
	opened      outcome = "opened"
	waived      outcome = "waived"
	closed      outcome = "closed"
	noted       outcome = "noted"
	unwaived    outcome = "unwaived"

	segmentSaved   outcome = "segment-saved"
	segmentRemoved outcome = "segment-removed"
	fieldSaved     outcome = "field-saved"
	fieldRemoved   outcome = "field-removed"
	alertsRetried  outcome = "retried"
	proved         outcome = "proved"
	revoked        outcome = "revoked"
)

func (o outcome) notice() string {
	return map[outcome]string{
		saved:       "The settings are saved. They apply from the next crawl.",
		branded:     "The name and logo are saved.",
		readdressed: "The address is saved.",
		removed:     "The site and all its crawls were removed.",
		removing:    "The site will be gone as soon as its crawl has stopped.",
		opened:      "The fix is open. Every crawl from now on checks it.",
		waived:      "The waiver is in force.",
		closed:      "The fix is closed. It keeps its history under “Closed fixes”, where it can be reopened.",
		noted:       "The note is saved.",
		unwaived:    "The waiver is taken back. Its findings count again, unless another waiver covers them.",

		segmentSaved:   "The segment is saved. It applies to all of the site's crawls.",
		segmentRemoved: "The segment is removed. No crawl has changed.",
		fieldSaved:     "The field is saved. It applies to every crawl that kept its HTML.",
		fieldRemoved:   "The field is removed. No crawl has changed.",
		alertsRetried:  "The alerts are being tried again.",
		proved:         "The domain is proved to be yours. The site is read once a week from now on.",
		revoked:        "The proof is taken back.",
	}[o]
}

func (v *visit) render(status int, template string, p page) error {
	p.framed().Notice = outcome(v.query.Get("done")).notice()
	p.framed().Watch = v.watchOf(p, status)
	var html bytes.Buffer
	if err := templates().ExecuteTemplate(&html, template, p); err != nil {
		return err
	}
	v.send(status, &html)
	return nil
}

func (v *visit) send(status int, html *bytes.Buffer) {
	v.w.Header().Set("Content-Type", "text/html; charset=utf-8")
	v.w.WriteHeader(status)
	_, _ = html.WriteTo(v.w) // If the browser has left, there is nobody to tell.
}

// redirect keeps the address relative, where [http.Redirect] would resolve it against a path without its prefix.
func (v *visit) redirect(address string) error {
	v.w.Header().Set("Location", address)
	v.w.WriteHeader(http.StatusSeeOther)
	return nil
}

// userError is an error whose words are for the user.
type userError struct {
	status  int
	message string
}

func (r userError) Error() string { return r.message }

type failurePage struct {
	frame
	Message string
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
	if v.render(answer.status, "failure", &failurePage{frame{Title: title[:1] + strings.ToLower(title[1:])}, answer.message}) != nil {
		http.Error(v.w, answer.message, answer.status)
	}
}

// pager links to other parts of a list. An empty address is no link.
type pager struct {
	BackLabel, Back string
	NextLabel, Next string
}

// pagerAt returns the pager of a list that is shown from an offset, at an address that has a query.
func pagerAt(address string, offset, size int, more bool) pager {
	p := pager{BackLabel: "Previous", NextLabel: "Next"}
	if offset > 0 {
		p.Back = address + "&offset=" + strconv.Itoa(max(0, offset-size))
	}
	if more {
		p.Next = address + "&offset=" + strconv.Itoa(offset+size)
	}
	return p
}

// frameAncestors lets a host show the dashboard in a frame of its own, and nobody else.
const frameAncestors = "frame-ancestors 'self'"

//go:embed templates styles scripts
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(look.Templates().Funcs(template.FuncMap{
		"moment": moment, "relative": relative, "due": due,
	}).ParseFS(files, "templates/*.html"))
})

var assets = sync.OnceValue(func() look.Assets {
	style := look.Join(files, "styles", "frame", "forms", "lists", "explore", "crawls", "settings")
	script := look.Join(files, "scripts", "merge", "live")
	return look.NewAssets(style, script, "connect-src 'self'; form-action 'self'; "+frameAncestors)
})

const day = 24 * time.Hour

func moment(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04 UTC") }

func due(t time.Time) bool { return !t.After(time.Now()) }

// relative writes a time as "3 hours ago" or "in 7 days".
func relative(t time.Time) string {
	until := time.Until(t)
	span, unit, noun := until.Abs(), day, "day"
	switch {
	case span < time.Minute && until > 0:
		return "in a moment"
	case span < time.Minute:
		return "just now"
	case span.Round(time.Minute) < time.Hour:
		unit, noun = time.Minute, "minute"
	case span.Round(time.Hour) < day:
		unit, noun = time.Hour, "hour"
	}
	amount := textutil.Plural(int(span.Round(unit)/unit), noun)
	if until > 0 {
		return "in " + amount
	}
	return amount + " ago"
}

// duration writes how long something took, in two units at most.
func duration(d time.Duration) string {
	switch seconds := int(d.Round(time.Second).Seconds()); {
	case seconds < 1:
		return "under 1 s"
	case seconds < 60:
		return fmt.Sprintf("%d s", seconds)
	case seconds < 3600:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	default:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds/60%60)
	}
}
