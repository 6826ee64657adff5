package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service"
	"github.com/sitewalk-go/sitewalk/service/alert"
	"github.com/sitewalk-go/sitewalk/service/dashboard/internal/when"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

const alertsPerPage = 20

type alertsPage struct {
	frame
	Kinds      []checkbox
	Was, Error string
	// Raised is false if this server has nowhere to send alerts. Operator is true if the user can change that.
	Raised, Operator bool
	Alerts           []alertRow
	Pager            pager
	// Undelivered counts the alerts that have failed or are still being tried.
	Undelivered int
}

type alertRow struct {
	alert.Delivery
	Status status
	// Kept is true if the alert's crawl is still stored.
	Kept bool
}

func alertCheckbox(kind alert.Kind, on bool) checkbox {
	words := map[alert.Kind][2]string{
		alert.Failed:         {"A crawl fails", "The site is down, no page can be read, or the crawl cannot be audited."},
		alert.Suspect:        {"A crawl cannot be believed", "It is too unlike the site's history, as behind a maintenance page."},
		alert.NewErrors:      {"There are new errors", "The crawl before did not have them. Warnings and waived findings do not count."},
		alert.LostPages:      {"Pages are lost", "They were removed, or moved and left a dead address behind."},
		alert.RegressedFixes: {"A fixed fault is back", "It is one that you track under Fixes."},
	}[kind]
	return checkbox{input: tickInput(string(kind), on), Label: words[0], Hint: words[1]}
}

func chosenAlerts(settings *service.Settings) []alert.Kind {
	if settings.Alerts == nil {
		return alert.Kinds()
	}
	return settings.Alerts
}

func showAlerts(v *visit, s *site) error {
	return v.renderAlerts(s, http.StatusOK, chosenAlerts(&s.Added.Settings), "")
}

func (v *visit) renderAlerts(s *site, code int, ticked []alert.Kind, problem string) error {
	p := &alertsPage{
		frame: s.frame("Alerts", "settings"), Error: problem, Raised: v.service.RaisesAlerts(), Operator: !s.scoped,
		Was: url.Values{"kinds": {fingerprints(chosenAlerts(&s.Added.Settings))}}.Encode(),
	}
	for _, kind := range alert.Kinds() {
		p.Kinds = append(p.Kinds, alertCheckbox(kind, slices.Contains(ticked, kind)))
	}
	if err := p.listAlerts(v); err != nil {
		return err
	}
	return v.render(code, "alerts", p)
}

func (p *alertsPage) listAlerts(v *visit) error {
	deliveries, err := v.service.Alerts(v.ctx, p.Site.Key)
	if err != nil {
		return err
	}
	for _, delivery := range deliveries {
		if delivery.State != alert.StateDelivered {
			p.Undelivered++
		}
	}
	shown := stretchOf(deliveries, v.place(alertsPerPage), address("alerts", p.Site.Key))
	p.Pager = shown.Pager
	for _, delivery := range shown.Items {
		_, err := archive.New(v.store).Crawl(v.ctx, p.Site.Key, delivery.Alert.Crawl)
		if err != nil && !errors.Is(err, storage.ErrNotFound) {
			return err
		}
		p.Alerts = append(p.Alerts, alertRow{delivery, p.deliveryStatus(delivery), err == nil})
	}
	return nil
}

// deliveryStatus quotes the receiver's error only to the operator, whose receiver it is.
func (p *alertsPage) deliveryStatus(d alert.Delivery) status {
	tried := textutil.Plural(d.Attempts, "attempt") + " failed"
	if p.Operator {
		tried += " (" + look.Quote(d.Problem) + ")"
	}
	switch {
	case d.State == alert.StateDelivered:
		return status{Label: "Delivered", Tone: look.Good}
	case d.State == alert.StateFailed:
		return status{Label: "Not delivered", Tone: look.Error, Detail: tried + ", and it was given up."}
	case d.Problem == "":
		return status{Label: "Waiting", Tone: look.Notice}
	}
	return status{Label: "Retrying", Tone: look.Warning, Detail: fmt.Sprintf("%s. It is tried until %s.", tried, when.Moment(d.GiveUpAt))}
}

// Summary says what the alert is about. Its own text has the site's key, which a customer is not shown.
func (r alertRow) Summary() string {
	summaries := make([]string, len(r.Alert.Reasons))
	for i, reason := range r.Alert.Reasons {
		summaries[i] = reason.Summary
	}
	return look.Sentence(textutil.List(summaries))
}

// Details has a line for each reason that has more to say, and for each example.
func (r alertRow) Details() (lines []string) {
	for _, reason := range r.Alert.Reasons {
		if reason.Detail != "" {
			lines = append(lines, quotedSentence(reason.Detail))
		}
		for _, example := range reason.Examples {
			line := look.Quote(example.Message)
			if page := look.NewLink(r.Alert.URL, example.URL); page.Href != "" && !strings.HasPrefix(line, page.Text+" ") {
				line = page.Text + ": " + line
			}
			lines = append(lines, line)
		}
	}
	return lines
}

func changeAlerts(v *visit, s *site) error {
	if v.field("action") == "retry" {
		if _, err := v.service.RetryAlerts(v.ctx, s.Key); err != nil {
			return err
		}
		return v.redirect(s.after("alerts", alertsRetried))
	}
	ticked := slices.DeleteFunc(alert.Kinds(), func(kind alert.Kind) bool { return v.field(string(kind)) == "" })
	change := func(settings *service.Settings) error {
		kinds := mergeList(chosenAlerts(settings), ticked, v.shown(), "kinds")
		settings.Alerts = slices.DeleteFunc(alert.Kinds(), func(kind alert.Kind) bool { return !slices.Contains(kinds, kind) })
		if len(settings.Alerts) == len(alert.Kinds()) {
			settings.Alerts = nil // That covers the kinds of later releases too.
		}
		return nil
	}
	return v.adjust(s, "alerts", change, func(problem string) error {
		return v.renderAlerts(s, http.StatusUnprocessableEntity, ticked, problem)
	})
}
