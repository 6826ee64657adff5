package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const maxDepthRows = 8 // The last takes the rest.

type charts struct{ Status, Depth, Score chart }

// chart is drawn as a table with a bar in each row, and so is its own text equivalent.
type chart struct {
	Title, Caption string
	// Axis and Unit head the columns.
	Axis, Unit string
	Bars       []bar
	// Unknown says why there are no bars.
	Unknown string
}

type bar struct {
	Label string
	Count int
	Tone  look.Tone
	Width string
}

func newCharts(s *site) *charts {
	if len(s.urls) == 0 {
		return nil
	}
	return &charts{statusChart(s).scaled(), depthChart(s).scaled(), scoreChart(s).scaled()}
}

func (c chart) scaled() chart {
	most := 0
	for _, b := range c.Bars {
		most = max(most, b.Count)
	}
	for i := range c.Bars {
		c.Bars[i].Width = look.Percent(c.Bars[i].Count, most)
	}
	return c
}

func statusChart(s *site) chart {
	bars := []bar{
		{Label: "2xx OK", Tone: look.Good}, {Label: "3xx redirect", Tone: look.Notice}, {Label: "4xx error", Tone: look.Error},
		{Label: "5xx error", Tone: look.Error}, {Label: "No answer", Tone: look.Error}, {Label: "Refused", Tone: look.Warning},
		{Label: "Not requested", Tone: look.Unknown},
	}
	const noAnswer, refused, notRequested = 4, 5, 6
	if assess.WentDown(&s.crawl.Crawl) {
		bars[refused].Label = "Host down"
	}
	for _, p := range s.urls {
		switch {
		case p.Outcome == storage.OutcomeRefused: // Throttling is no fault of the page's.
			bars[refused].Count++
		case p.Status >= 200 && p.Status < 600:
			bars[p.Status/100-2].Count++
		case isUnrequested(p):
			bars[notRequested].Count++
		default:
			bars[noAnswer].Count++
		}
	}
	rare := slices.DeleteFunc(bars[noAnswer:], func(b bar) bool { return b.Count == 0 })
	return chart{
		Title: "Status", Caption: "How the server answered each URL that was found.", Axis: "Answer", Unit: "URLs",
		Bars: bars[:noAnswer+len(rare)],
	}
}

// whyNoGraph says why depths and link scores mean nothing, or is empty if they do.
func whyNoGraph(s *site) string {
	switch {
	case !s.hasGraph():
		return "no page was read"
	case assess.IsList(&s.crawl.Crawl):
		return "the crawl read a list of URLs and followed no links"
	}
	return ""
}

func depthChart(s *site) chart {
	c := chart{
		Title: "Click depth", Caption: "The fewest clicks from the homepage to each page.",
		Axis: "Clicks", Unit: "Pages", Unknown: whyNoGraph(s),
	}
	if c.Unknown != "" {
		return c
	}
	limits := s.result.Options.Thresholds
	c.Caption += fmt.Sprintf(" From %d it counts as deep.", limits.DeepClicks)
	byDepth, unreachable := countDepths(s.pages)
	for depth, pages := range byDepth {
		if last := maxDepthRows - 1; depth > last {
			c.Bars[last].Label = strconv.Itoa(last) + " or more"
			c.Bars[last].Count += pages
			continue
		}
		b := bar{Label: textutil.Plural(depth, "click"), Count: pages, Tone: toneFrom(depth, limits.DeepClicks, limits.DeepErrorClicks)}
		if depth == 0 {
			b.Label = "Homepage"
		}
		c.Bars = append(c.Bars, b)
	}
	if unreachable > 0 {
		c.Bars = append(c.Bars, bar{Label: "No path found", Count: unreachable, Tone: look.Unknown})
	}
	return c
}

func countDepths(pages []*model.Row) (byDepth []int, unreachable int) {
	for _, page := range pages {
		if page.Graph.Depth == nil {
			unreachable++
			continue
		}
		for len(byDepth) <= *page.Graph.Depth {
			byDepth = append(byDepth, 0)
		}
		byDepth[*page.Graph.Depth]++
	}
	return byDepth, unreachable
}

func toneFrom(value, warnAt, errAt int) look.Tone {
	switch {
	case value >= errAt:
		return look.Error
	case value >= warnAt:
		return look.Warning
	}
	return look.Plain
}

func scoreChart(s *site) chart {
	c := chart{
		Title: "Link score", Caption: "How much the site's own links favour each page. The best-linked has 100.",
		Axis: "Score", Unit: "Pages", Unknown: whyNoGraph(s),
	}
	if c.Unknown != "" {
		return c
	}
	// The bands narrow towards nothing, where nearly every page of a large site is.
	floors := []float64{50, 20, 5, 1, 0.1, 0}
	for _, label := range []string{"50 to 100", "20 to 50", "5 to 20", "1 to 5", "0.1 to 1", "Under 0.1"} {
		c.Bars = append(c.Bars, bar{Label: label, Tone: look.Plain})
	}
	for _, p := range s.pages {
		c.Bars[max(0, slices.IndexFunc(floors, func(floor float64) bool { return p.Graph.LinkScore >= floor }))].Count++
	}
	for c.Bars[len(c.Bars)-1].Count == 0 && len(c.Bars) > 1 {
		c.Bars = c.Bars[:len(c.Bars)-1]
	}
	return c
}
