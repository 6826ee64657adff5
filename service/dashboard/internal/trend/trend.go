// Package trend lays out the charts of a site's figures from crawl to crawl.
package trend

import (
	"fmt"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/render/listing"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// Trend is some crawls' figures, oldest first, and a chart of each measure.
type Trend struct {
	Points []listing.TrendPoint
	Charts []Chart
	// HasOmitted and HasOtherTerms say which marks the charts need explained.
	HasOmitted, HasOtherTerms bool
}

// measure is what one chart shows.
type measure struct {
	label string
	tone  look.Tone
	of    func(*listing.TrendFigures) int
	// isChange is true for a count since the baseline, which a crawl without one lacks.
	isChange bool
}

var measures = []measure{
	{"Pages read", look.Plain, func(f *listing.TrendFigures) int { return f.Pages }, false},
	{"Findings under errors", look.Error, func(f *listing.TrendFigures) int { return f.Errors }, false},
	{"Findings under warnings", look.Warning, func(f *listing.TrendFigures) int { return f.Warnings }, false},
	{"Broken URLs", look.Error, func(f *listing.TrendFigures) int { return f.Broken }, false},
	{"New findings", look.Notice, func(f *listing.TrendFigures) int { return f.New }, true},
	{"Resolved findings", look.Good, func(f *listing.TrendFigures) int { return f.Resolved }, true},
}

// Chart shows one measure.
type Chart struct {
	Label string
	Tone  look.Tone
	// Latest is the last figure, and Remark what it is beside the one before.
	Latest, Remark string
	Columns        []Column
}

// Column is one crawl's place in a chart. Its lengths are SVG percentages, and it has no Height without a figure.
type Column struct {
	Left, Middle, X, Width, Y, Height string
	Title                             string
	Omitted, OtherTerms               bool
}

// New returns the trend of some points, or nil unless two of them have figures.
func New(points []listing.TrendPoint) *Trend {
	counted := slices.DeleteFunc(slices.Clone(points), func(p listing.TrendPoint) bool { return p.TrendFigures == nil })
	if len(counted) < 2 {
		return nil
	}
	t := &Trend{Points: points, HasOmitted: len(counted) < len(points)}
	t.HasOtherTerms = slices.ContainsFunc(counted, func(p listing.TrendPoint) bool { return p.OtherTerms })
	for _, m := range measures {
		c := Chart{Label: m.label, Tone: m.tone, Columns: m.columns(points)}
		c.Latest, c.Remark = m.latest(counted[len(counted)-2], counted[len(counted)-1])
		t.Charts = append(t.Charts, c)
	}
	return t
}

func (m measure) value(p listing.TrendPoint) (value int, known bool) {
	if p.TrendFigures == nil || m.isChange && p.Baseline == 0 {
		return 0, false
	}
	return m.of(p.TrendFigures), true
}

func (m measure) latest(before, last listing.TrendPoint) (figure, remark string) {
	value, known := m.value(last)
	was, _ := m.value(before)
	switch {
	case !known:
		return "–", fmt.Sprintf("crawl %d has no baseline", last.Crawl)
	case m.isChange:
		remark = fmt.Sprint("since crawl ", last.Baseline)
	case last.OtherTerms:
		remark = "with other settings"
	case value > was:
		remark = fmt.Sprintf("%s more than in crawl %d", textutil.Number(value-was), before.Crawl)
	case value < was:
		remark = fmt.Sprintf("%s fewer than in crawl %d", textutil.Number(was-value), before.Crawl)
	default:
		remark = fmt.Sprint("the same as in crawl ", before.Crawl)
	}
	return textutil.Number(value), remark
}

func (m measure) columns(points []listing.TrendPoint) []Column {
	// A bar takes this share of its place, and one of nothing is still this high, so that it differs from a missing one.
	const barShare, leastHeight = 0.7, 0.02
	most := 1
	for _, p := range points {
		value, _ := m.value(p)
		most = max(most, value)
	}
	place := 1 / float64(len(points))
	columns := make([]Column, len(points))
	for i, p := range points {
		left := float64(i) * place
		c := Column{Left: percent(left), Middle: percent(left + place/2), Omitted: p.Omitted != "", OtherTerms: p.OtherTerms}
		c.Title = fmt.Sprintf("Crawl %d is left out: %s", p.Crawl, p.Omitted)
		if value, known := m.value(p); known {
			height := max(leastHeight, float64(value)/float64(most))
			c.X, c.Width = percent(left+place*(1-barShare)/2), percent(place*barShare)
			c.Y, c.Height = percent(1-height), percent(height)
			c.Title = fmt.Sprintf("Crawl %d, %s: %s", p.Crawl, look.Date(p.StartedAt), textutil.Number(value))
		}
		columns[i] = c
	}
	return columns
}

func percent(share float64) string { return fmt.Sprintf("%.2f%%", 100*share) }

// First returns the oldest point.
func (t *Trend) First() listing.TrendPoint { return t.Points[0] }

// Last returns the newest point.
func (t *Trend) Last() listing.TrendPoint { return t.Points[len(t.Points)-1] }
