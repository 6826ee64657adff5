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
	milliseconds := func(value *int) *float64 {
		if value == nil {
			return nil
		}
		return new(float64(*value))
	}
	inMilliseconds := func(value float64) string { return textutil.Number(int(value)) + " ms" }
	return []Rule{{
		ID: "vitals.lcp", Severity: Warning, Title: "Slow loading (LCP)", Minimal: true, NeedsVitals: true,
		When: "Chrome's 75th percentile of Largest Contentful Paint is over {lcp_ms} ms; an error over {lcp_error_ms} ms.",
		Why:  "Visitors wait to see the main content, and Google counts it in ranking.",
		Fix:  "Speed up the first byte, and make the largest image small and early to load.",
		Check: func(p *Pass) {
			checkVital(p, vital{"LCP", func(page vitals.Page) *float64 { return milliseconds(page.LCP) }, inMilliseconds, float64(p.Thresholds.LCPMS), float64(p.Thresholds.LCPErrorMS)})
		},
	}, {
		ID: "vitals.inp", Severity: Warning, Title: "Slow reactions (INP)", Minimal: true, NeedsVitals: true,
		When: "Chrome's 75th percentile of Interaction to Next Paint is over {inp_ms} ms; an error over {inp_error_ms} ms.",
		Why:  "The page lags behind taps and keys, and Google counts it in ranking.",
		Fix:  "Run less JavaScript, and break long tasks up.",
		Check: func(p *Pass) {
			checkVital(p, vital{"INP", func(page vitals.Page) *float64 { return milliseconds(page.INP) }, inMilliseconds, float64(p.Thresholds.INPMS), float64(p.Thresholds.INPErrorMS)})
		},
	}, {
		ID: "vitals.cls", Severity: Warning, Title: "Shifting layout (CLS)", Minimal: true, NeedsVitals: true,
		When: "Chrome's 75th percentile of Cumulative Layout Shift is over {cls}; an error over {cls_error}.",
		Why:  "Content jumps while it is being read, and Google counts it in ranking.",
		Fix:  "Keep room for images, adverts and banners before they load.",
		Check: func(p *Pass) {
			checkVital(p, vital{"CLS", func(page vitals.Page) *float64 { return page.CLS }, phrase.Decimal, p.Thresholds.CLS, p.Thresholds.CLSError})
		},
	}}
}

// vital is one metric and its limits.
type vital struct {
	name       string
	of         func(vitals.Page) *float64
	format     func(float64) string
	good, poor float64
}

func checkVital(p *Pass, metric vital) {
	survey := cmp.Or(p.Vitals(), &vitals.Survey{Unknown: "Core Web Vitals were not measured"})
	if survey.Unknown != "" {
		p.Unknown(survey.Unknown)
		return
	}
	asked := map[string]bool{}
	for _, page := range survey.Pages {
		asked[page.URL] = true
		value, origin := metric.of(page), urls.Origin(page.URL)
		switch {
		case page.Level == "":
			p.Unknown(page.Unknown, page.URL, origin)
		case value == nil:
			p.Unknown("Chrome has no "+metric.name+" for some pages", page.URL, origin)
		case page.Level == vitals.LevelOrigin:
			p.Unknown("some pages have no data of their own, only their origin's", page.URL)
		}
		if value == nil || *value <= min(metric.good, metric.poor) {
			continue
		}
		fault := Fault{
			URL: page.URL, Message: fmt.Sprintf("Its %s is %s; up to %s is good", metric.name, metric.format(*value), metric.format(metric.good)),
			Evidence: fmt.Sprintf("75th percentile (%s), %s to %s", survey.FormFactor, page.From, page.To), Cause: "pages", Severity: errorIf(*value > metric.poor),
		}
		if page.Level == vitals.LevelOrigin {
			fault.URL, fault.Subject, fault.Cause = origin, "origin", origin
			fault.Message = fmt.Sprintf("The %s of %s as a whole is %s; up to %s is good", metric.name, origin, metric.format(*value), metric.format(metric.good))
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
