package rules

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func vitalsRules() []Rule {
	return []Rule{{
		ID: "vitals.lcp", Severity: Warning, Title: "Slow loading (LCP)", Minimal: true, NeedsVitals: true, NeedsLive: LiveServer,
		When: "Chrome's 75th percentile of Largest Contentful Paint is over {lcp_ms} ms; an error over {lcp_error_ms} ms.",
		Why:  "Visitors wait to see the main content, and Google counts it in ranking.",
		Fix:  "Speed up the first byte, and make the largest image small and early to load.",
		Check: func(p *Pass) {
			checkVital(p, "LCP", p.Thresholds.LCPMS, p.Thresholds.LCPErrorMS, func(page vitals.Page) *int { return page.LCP })
		},
	}, {
		ID: "vitals.inp", Severity: Warning, Title: "Slow reactions (INP)", Minimal: true, NeedsVitals: true, NeedsLive: LiveServer,
		When: "Chrome's 75th percentile of Interaction to Next Paint is over {inp_ms} ms; an error over {inp_error_ms} ms.",
		Why:  "The page lags behind taps and keys, and Google counts it in ranking.",
		Fix:  "Run less JavaScript, and break long tasks up.",
		Check: func(p *Pass) {
			checkVital(p, "INP", p.Thresholds.INPMS, p.Thresholds.INPErrorMS, func(page vitals.Page) *int { return page.INP })
		},
	}, {
		ID: "vitals.cls", Severity: Warning, Title: "Shifting layout (CLS)", Minimal: true, NeedsVitals: true, NeedsLive: LiveServer,
		When: "Chrome's 75th percentile of Cumulative Layout Shift is over {cls}; an error over {cls_error}.",
		Why:  "Content jumps while it is being read, and Google counts it in ranking.",
		Fix:  "Keep room for images, adverts and banners before they load.",
		Check: func(p *Pass) {
			checkVital(p, "CLS", p.Thresholds.CLS, p.Thresholds.CLSError, func(page vitals.Page) *float64 { return page.CLS })
		},
	}}
}

// checkVital judges one metric. An int is in milliseconds.
func checkVital[T int | float64](p *Pass, name string, good, poor T, metric func(vitals.Page) *T) {
	format := func(value T) string {
		if ms, isTime := any(value).(int); isTime {
			return textutil.Number(ms) + " ms"
		}
		return phrase.Decimal(float64(value))
	}
	survey := cmp.Or(p.Vitals(), &vitals.Survey{Unknown: "Core Web Vitals were not measured"})
	if survey.Unknown != "" {
		p.Unknown(survey.Unknown)
		return
	}
	asked := map[string]bool{}
	for _, page := range survey.Pages {
		asked[page.URL] = true
		value, origin := metric(page), urls.Origin(page.URL)
		switch {
		case page.Level == "":
			p.Unknown(page.Unknown, page.URL, origin)
		case value == nil:
			p.Unknown("Chrome has no "+name+" for some pages", page.URL, origin)
		case page.Level == vitals.LevelOrigin:
			p.Unknown("some pages have no data of their own, only their origin's", page.URL)
		}
		if value == nil || *value <= min(good, poor) {
			continue
		}
		reading := fmt.Sprintf(" is %s; up to %s is good", format(*value), format(good))
		fault := Fault{
			URL: page.URL, Message: "Its " + name + reading, Cause: "pages", Severity: errorIf(*value > poor),
			Evidence: fmt.Sprintf("75th percentile (%s), %s to %s", survey.FormFactor, page.From, page.To),
		}
		if page.Level == vitals.LevelOrigin {
			fault.URL = origin
			fault.Subject = "origin"
			fault.Cause = origin
			fault.Message = "The " + name + " of " + origin + " as a whole" + reading
			fault.Evidence = "origin-level data, for pages that have none of their own; " + fault.Evidence
		}
		p.Report(fault)
	}
	eachRecord(p, func(r *Record) {
		if r.OK() && r.Indexable && !asked[r.URL] {
			p.Unknown("only the best-linked pages are measured", r.URL)
		}
	})
}
