package report

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/audit/vitals"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// How many rows of figures are in view at first, and how many are in the file.
const (
	topVitalsRows = 10
	maxVitalsRows = 100
)

type vitalsView struct {
	// Unknown says why there are none.
	Unknown         string
	Devices, Period string
	Top, Rest       vitalsTable
	// More counts the pages that are in neither.
	More int
	// Gaps count the pages that have no data, by reason.
	Gaps []count
}

type vitalsTable struct {
	Metrics []metric
	Rows    []vitalsRow
}

type metric struct {
	Name, Title string
	good, poor  float64
	show        func(float64) string
}

// Good is the worst value that is still good.
func (m metric) Good() string { return m.show(m.good) }

type vitalsRow struct {
	URL look.Link
	// StandsFor counts the pages that fell back on an origin's figures. It is 0 for a page's own.
	StandsFor int
	Readings  []reading
}

type reading struct {
	Name, Value, Rating string
	Tone                look.Tone
}

func (v *view) loadVitals(ctx context.Context, s *site) error {
	survey, err := vitals.Load(ctx, s.store, s.crawl)
	if errors.Is(err, storage.ErrNotFound) {
		v.Vitals.Unknown = "they were not measured. They come from the Chrome UX Report, which needs an API key"
		return nil
	}
	if err == nil {
		v.Vitals = newVitals(s, survey)
	}
	return err
}

func newVitals(s *site, survey *vitals.Survey) vitalsView {
	v, metrics := vitalsView{Devices: string(survey.FormFactor) + "s"}, newMetrics(s.result.Options.Thresholds)
	if survey.FormFactor == vitals.AllDevices {
		v.Devices = "all devices"
	}
	var origins, own []vitalsRow
	for _, page := range survey.Pages {
		switch page.Level {
		case vitals.LevelPage:
			own = append(own, newVitalsRow(metrics, s.link(page.URL), page))
		case vitals.LevelOrigin: // The same figures on every row would pass for each page's own.
			origin := look.NewLink("", urls.Origin(page.URL))
			i := slices.IndexFunc(origins, func(row vitalsRow) bool { return row.URL == origin })
			if i < 0 {
				i, origins = len(origins), append(origins, newVitalsRow(metrics, origin, page))
			}
			origins[i].StandsFor++
		default:
			v.addGap(look.Quote(page.Unknown))
		}
		v.Period = cmp.Or(v.Period, period(page))
	}
	if len(origins)+len(own) == 0 {
		return vitalsView{Unknown: look.Quote(cmp.Or(survey.Unknown, "Chrome has no data for these pages"))}
	}
	rows := first(slices.Concat(origins, own), maxVitalsRows)
	v.Top = vitalsTable{metrics, first(rows, topVitalsRows)}
	v.Rest = vitalsTable{metrics, rows[len(v.Top.Rows):]}
	v.More = len(origins) + len(own) - len(rows)
	return v
}

func (v *vitalsView) addGap(reason string) {
	i := slices.IndexFunc(v.Gaps, func(gap count) bool { return gap.Label == reason })
	if i < 0 {
		i = len(v.Gaps)
		v.Gaps = append(v.Gaps, count{Label: reason})
	}
	v.Gaps[i].Count++
}

func newVitalsRow(metrics []metric, url look.Link, page vitals.Page) vitalsRow {
	widen := func(ms *int) *float64 {
		if ms == nil {
			return nil
		}
		return new(float64(*ms))
	}
	row := vitalsRow{URL: url}
	for i, value := range []*float64{widen(page.LCP), widen(page.INP), page.CLS} { // as in newMetrics
		row.Readings = append(row.Readings, metrics[i].rate(value))
	}
	return row
}

func (m metric) rate(value *float64) reading {
	switch {
	case value == nil:
		return reading{m.Name, "–", "Unknown", look.Unknown}
	case *value > m.poor:
		return reading{m.Name, m.show(*value), "Poor", look.Error}
	case *value > m.good:
		return reading{m.Name, m.show(*value), "Needs work", look.Warning}
	}
	return reading{m.Name, m.show(*value), "Good", look.Good}
}

func newMetrics(t audit.Thresholds) []metric {
	// Nothing is rounded, or a value just over a threshold would look as if it met it.
	exact := func(value float64) string { return strconv.FormatFloat(value, 'f', -1, 64) }
	return []metric{
		{"LCP", "Loading", float64(t.LCPMS), float64(t.LCPErrorMS), func(ms float64) string { return exact(ms/1000) + " s" }},
		{"INP", "Responding", float64(t.INPMS), float64(t.INPErrorMS), func(ms float64) string { return exact(ms) + " ms" }},
		{"CLS", "Layout shift", t.CLS, t.CLSError, exact},
	}
}

func period(page vitals.Page) string {
	from, fromErr := time.Parse(time.DateOnly, page.From)
	to, toErr := time.Parse(time.DateOnly, page.To)
	if fromErr != nil || toErr != nil {
		return ""
	}
	return "from " + look.Date(from) + " to " + look.Date(to)
}
