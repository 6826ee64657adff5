package main

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/bench/wcxb"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
)

// tally compares answers with labels.
type tally struct {
	labelled, right, wrong int
	// unlabelled counts the answers for pages that have no label.
	unlabelled int
}

func (c *tally) add(hasLabel, hasAnswer, agree bool) {
	if hasLabel {
		c.labelled++
	}
	switch {
	case !hasAnswer:
	case !hasLabel:
		c.unlabelled++
	case agree:
		c.right++
	default:
		c.wrong++
	}
}

func (c *tally) check(t *testing.T, what string, leastPrecision, leastRecall float64) {
	t.Helper()
	right := float64(c.right)
	precision, recall := right/float64(c.right+c.wrong), right/float64(c.labelled)
	t.Logf("%s: precision %.3f and recall %.3f on %d labelled pages; precision %.3f if the %d answers on other pages are all wrong",
		what, precision, recall, c.labelled, right/float64(c.right+c.wrong+c.unlabelled), c.unlabelled)
	if !(precision >= leastPrecision && recall >= leastRecall) {
		t.Errorf("%s: want a precision of %.2f and a recall of %.2f", what, leastPrecision, leastRecall)
	}
}

// sameAuthor lets either name have a title, or co-authors, that the other lacks.
func sameAuthor(a, b string) bool {
	words := func(name string) string {
		return strings.ReplaceAll(" "+strings.Join(wcxb.Words(name), " ")+" ", " and ", " ")
	}
	return strings.Contains(words(a), words(b)) || strings.Contains(words(b), words(a))
}

// The rules were written on the pages with even IDs, so those with odd ones measure them.
func TestBylinesAgreeWithWCXB(t *testing.T) {
	folder := os.Getenv("SITEWALK_WCXB")
	if folder == "" {
		t.Skip("SITEWALK_WCXB does not name the benchmark's folder")
	}
	pages, err := wcxb.Load(folder)
	if err != nil {
		t.Fatal(err)
	}
	var authors, dates, eitherDate tally
	for _, page := range pages {
		if id, _ := strconv.Atoi(page.ID); id%2 == 0 {
			continue
		}
		body, err := page.HTML()
		if err != nil {
			t.Fatal(err)
		}
		doc := parse.Read(parse.Input{URL: page.URL, HTML: []byte(strings.ToValidUTF8(string(body), "")), MaxLinks: -1})
		found := byline.Read(doc.Layout(), &doc.Details)
		doc.Release()
		authors.add(page.Author != "", found.Author != "", sameAuthor(page.Author, found.Author))
		isLabel := func(date time.Time) bool { return strings.HasPrefix(page.Published, date.Format(time.DateOnly)) }
		dates.add(page.Published != "", !found.Published.IsZero(), isLabel(found.Published))
		// The label is often the date that the page shows as that of its last update.
		isDated := !found.Published.IsZero() || !found.Modified.IsZero()
		eitherDate.add(page.Published != "", isDated, isLabel(found.Published) || isLabel(found.Modified))
	}
	authors.check(t, "author", 0.9, 0.65)
	dates.check(t, "published", 0.8, 0.7)
	eitherDate.check(t, "published or modified", 0.85, 0.75)
}
