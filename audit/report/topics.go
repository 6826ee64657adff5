package report

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	shownTerms    = 5
	shownUnlinked = 2
)

type topics struct {
	*inventory.TopicMap
	Rows []topicRow
	// Wide and Narrow are the same map, for a desk and for a phone.
	Wide, Narrow drawing
	// Weak counts the topics that are weakly interlinked.
	Weak int
	// Command lists the pages of one.
	Command string
}

type topicRow struct {
	ID, Pages    int
	Label, Terms string
	Hub          look.Link
	// Linked and FromHub are percentages.
	Linked, FromHub string
	Grade           string
	Tone            look.Tone
	// Unlinked has the first few that are, and MoreUnlinked counts the rest.
	Unlinked     []look.Link
	MoreUnlinked int
}

// loadTopics uses the built-in embedder, so that writing a report sends no text anywhere.
func (v *view) loadTopics(ctx context.Context, s *site) error {
	if s.crawl.State != storage.CrawlFinished || s.isMinimal() || s.isPart() {
		return nil
	}
	if !v.Coverage.hasRoomFor("topics", s.commands.onCrawl("topics"), s.crawl.Counts.OK, maxMappedPages) {
		return nil
	}
	found, err := inventory.New(s.store, inventory.Config{}).Topics(ctx, s.crawl, inventory.TopicOptions{})
	if err != nil || len(found.Topics) < 2 {
		return err
	}
	t := &topics{TopicMap: found, Command: s.commands.onCrawl("topics --topic N")}
	for _, topic := range found.Topics {
		t.Rows = append(t.Rows, newTopicRow(s, topic))
		if topic.Linking.Grade == inventory.TopicWeak {
			t.Weak++
		}
	}
	t.Wide = wideSheet(len(t.Rows)).draw(t.Rows, found.Ties)
	t.Narrow = narrowSheet(len(t.Rows)).draw(t.Rows, found.Ties)
	v.Topics = t
	return nil
}

func newTopicRow(s *site, topic inventory.Topic) topicRow {
	tones := map[inventory.TopicGrade]look.Tone{
		inventory.TopicStrong: look.Good, inventory.TopicFair: look.Notice,
		inventory.TopicWeak: look.Warning, inventory.TopicUnknown: look.Unknown,
	}
	row := topicRow{
		ID: topic.ID, Pages: len(topic.Pages), Label: look.Quote(topic.Label),
		Terms:   look.Quote(strings.Join(first(topic.Terms, shownTerms), ", ")),
		Hub:     s.link(topic.Hub.URL),
		Linked:  fmt.Sprintf("%.0f", 100*topic.Linking.LinkedShare),
		FromHub: fmt.Sprintf("%.0f", 100*topic.Linking.HubShare),
		Grade:   string(topic.Linking.Grade), Tone: tones[topic.Linking.Grade],
	}
	unlinked := slices.DeleteFunc(slices.Clone(topic.Pages), func(page inventory.TopicPage) bool { return !page.Unlinked })
	for _, page := range first(unlinked, shownUnlinked) {
		row.Unlinked = append(row.Unlinked, s.link(page.URL))
	}
	row.MoreUnlinked = len(unlinked) - len(row.Unlinked)
	return row
}

// A topic's disc takes the top of its cell, and its label the rest.
const (
	discRoom  = 72
	maxRadius = 32
	minRadius = 10
)

// drawing is a map of topics, in SVG's units.
type drawing struct {
	Width, Height int
	Discs         []disc
	Ties          []curve
}

type disc struct {
	topicRow
	X, Y, Radius int
	Box          box
}

// box is where a label is wrapped and, should it not fit, unlinked.
type box struct{ X, Y, Width, Height int }

type curve struct {
	Path, Width string
	// Unlinked is true for topics that are alike, but have no link between them.
	Unlinked bool
}

// sheet is a grid whose every other row is shifted by half a cell, and is one cell shorter. A topic has a cell
// to itself, so no two labels can overlap.
type sheet struct{ columns, cellWidth, cellHeight, cells int }

// wideSheet has a few cells to spare, which leaves gaps between topics that are not related.
func wideSheet(topics int) sheet {
	return sheet{columns: min(topics, 6, 3+topics/5), cellWidth: 164, cellHeight: 140, cells: topics + topics/10}
}

func narrowSheet(topics int) sheet {
	return sheet{columns: min(topics, 3), cellWidth: 120, cellHeight: 156, cells: topics}
}

type point struct{ x, y float64 }

// centres returns where the disc of each cell lies, for as many whole rows as it takes.
func (s sheet) centres() (centres []point) {
	for row := 0; len(centres) < s.cells; row++ {
		for column := range s.columns - row%2 {
			centres = append(centres, point{float64((2*column + 1 + row%2) * s.cellWidth / 2), float64(row*s.cellHeight + discRoom/2)})
		}
	}
	return centres
}

func (s sheet) draw(rows []topicRow, ties []inventory.TopicTie) drawing {
	places := arrange(s.centres(), ties)
	d, mostPages, mostLinks := drawing{Width: s.columns * s.cellWidth}, 1, 1
	top := places[0].y
	for i, row := range rows {
		mostPages = max(mostPages, row.Pages)
		top = min(top, places[i].y)
	}
	for i, row := range rows {
		places[i].y -= top - discRoom/2
		x, y := int(places[i].x), int(places[i].y)
		radius := max(minRadius, int(maxRadius*math.Sqrt(float64(row.Pages)/float64(mostPages))))
		labelTop, bottom := y+radius+4, y-discRoom/2+s.cellHeight
		d.Discs = append(d.Discs, disc{row, x, y, radius, box{x - s.cellWidth/2 + 2, labelTop, s.cellWidth - 4, bottom - labelTop}})
		d.Height = max(d.Height, bottom)
	}
	for _, tie := range ties {
		mostLinks = max(mostLinks, tie.Links)
	}
	for _, tie := range ties {
		width := 1 + 4*math.Sqrt(float64(tie.Links)/float64(mostLinks+10))
		d.Ties = append(d.Ties, curve{s.path(places[tie.Topics[0]-1], places[tie.Topics[1]-1]), fmt.Sprintf("%.1f", width), tie.Links == 0})
	}
	return d
}

// path joins two discs. It bows between those that are not neighbours, or it would seem to touch the ones between.
func (s sheet) path(a, b point) string {
	const bow = 90
	via := point{(a.x + b.x) / 2, (a.y + b.y) / 2}
	if length := math.Hypot(b.x-a.x, b.y-a.y); length > 1.1*math.Hypot(float64(s.cellWidth), float64(s.cellHeight)) {
		across := point{bow * (a.y - b.y) / length, bow * (b.x - a.x) / length}
		// Towards the middle, and never over the top.
		if middle := float64(s.columns*s.cellWidth) / 2; across.x*(middle-via.x) < 0 ||
			across.x == 0 && across.y < 0 == (via.y < discRoom) {
			across = point{-across.x, -across.y}
		}
		via = point{via.x + across.x, via.y + across.y}
	}
	return fmt.Sprintf("M%.0f %.0fQ%.0f %.0f %.0f %.0f", a.x, a.y, via.x, via.y, b.x, b.y)
}

// arrange reorders places so that the ties are short, if each topic takes the one at its index. It anneals from
// a fixed seed, so the same ties give the same order.
func arrange(places []point, ties []inventory.TopicTie) []point {
	const steps, hottest, coldest = 50_000, 1e5, 1e3
	strain := func() (total float64) {
		for _, tie := range ties {
			a, b := places[tie.Topics[0]-1], places[tie.Topics[1]-1]
			total += (a.x-b.x)*(a.x-b.x) + (a.y-b.y)*(a.y-b.y)
		}
		return total
	}
	if len(ties) == 0 {
		return places
	}
	random, current := rand.New(rand.NewPCG(1, 1)), strain()
	for step := range steps {
		i, j := random.IntN(len(places)), random.IntN(len(places))
		places[i], places[j] = places[j], places[i]
		heat := hottest * math.Pow(coldest/hottest, float64(step)/steps)
		if tried := strain(); tried < current+heat*random.ExpFloat64() {
			current = tried
		} else {
			places[i], places[j] = places[j], places[i]
		}
	}
	return places
}
