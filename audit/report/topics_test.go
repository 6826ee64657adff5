package report

import (
	"fmt"
	"image"
	"math"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	. "github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// twoTopics has a hub that links to all of its pages, and one that links to none.
func twoTopics() Routes {
	routes := Routes{}
	for i, links := range []string{`<a href="1">one</a> <a href="2">two</a>`, "", ""} {
		routes[fmt.Sprint("/tents/", i)] = HTML(fmt.Sprintf("<title>Tents %d</title><p>canvas poles pegs %[1]d %s", i, links))
		routes[fmt.Sprint("/stoves/", i)] = HTML(fmt.Sprintf("<title>Stoves %d</title><p>burner fuel flame %[1]d", i))
	}
	routes["/"] = HTML(`<nav><a href="/tents/0">a</a><a href="/stoves/0">b</a><a href="/stoves/1">c</a><a href="/stoves/2">d</a></nav>`)
	return routes
}

func TestTopicsSayInWordsWhichAreWeak(t *testing.T) {
	crawled(t, twoTopics(), sitewalk.Options{}).audited().report().says("topics",
		"fall into 2 topics, with 1 in none", "1 topic is weakly interlinked", "Stoves 3 pages weak",
		"/tents/0 links to 100% of the rest 100% strong None", "merely the most central: no page links to the rest 0% weak /stoves/")
}

func TestOneTopicMakesNoMap(t *testing.T) {
	routes := twoTopics()
	routes["/"] = Links("/tents/0")
	if found := crawled(t, routes, sitewalk.Options{}).audited().report().named("topics"); len(found) > 0 {
		t.Error("the report has a map of topics")
	}
}

// chainOfTopics ties each topic to the one that is half the list away, and that to the next.
func chainOfTopics(n int) (rows []topicRow, ties []inventory.TopicTie) {
	id := func(i int) int { return 1 + i/2 + i%2*((n+1)/2) }
	for i := range n {
		rows = append(rows, topicRow{ID: i + 1, Pages: 1000 / (i + 1)})
		if i > 0 {
			ties = append(ties, inventory.TopicTie{Topics: [2]int{id(i - 1), id(i)}, Links: i})
		}
	}
	return rows, ties
}

func TestNothingOnTheMapOverlaps(t *testing.T) {
	for _, n := range []int{2, 3, 4, 7, 16, 30} {
		for _, sheet := range []sheet{wideSheet(n), narrowSheet(n)} {
			d := sheet.draw(chainOfTopics(n))
			var taken []image.Rectangle
			for _, c := range d.Discs {
				taken = append(taken, image.Rect(c.X-c.Radius, c.Y-c.Radius, c.X+c.Radius, c.Y+c.Radius),
					image.Rect(c.Box.X, c.Box.Y, c.Box.X+c.Box.Width, c.Box.Y+c.Box.Height))
			}
			for i, a := range taken {
				if !a.In(image.Rect(0, 0, d.Width, d.Height)) {
					t.Errorf("%d topics: %v is off the sheet", n, a)
				}
				for _, b := range taken[:i] {
					if a.Overlaps(b) {
						t.Errorf("%d topics: %v overlaps %v", n, a, b)
					}
				}
			}
		}
	}
}

func TestTiedTopicsLieNearEachOther(t *testing.T) {
	rows, ties := chainOfTopics(30)
	sheet := wideSheet(len(rows))
	discs := sheet.draw(rows, ties).Discs
	for _, tie := range ties {
		if a, b := discs[tie.Topics[0]-1], discs[tie.Topics[1]-1]; math.Hypot(float64(a.X-b.X),
			float64(a.Y-b.Y)) > 2*float64(sheet.cellWidth) {
			t.Errorf("topics %d and %d are more than two cells apart", tie.Topics[0], tie.Topics[1])
		}
	}
}
