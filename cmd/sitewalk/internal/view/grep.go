package view

import (
	"iter"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// namedUnread is how many of the pages without HTML are named.
const namedUnread = 10

// GrepTally sorts the pages of a search of the source into those to list and the rest.
type GrepTally struct {
	// Missing lists the pages that lack the pattern, and WithUtility utility pages too.
	Missing, WithUtility bool
	// Listed counts the pages to list.
	Listed int

	searched, utility, unread int
	firstUnread               []inventory.GrepPage
}

// Add counts a page, and reports whether it is one to list.
func (t *GrepTally) Add(page inventory.GrepPage) bool {
	isAnswer := page.Verdict == inventory.GrepFound && !t.Missing || page.Verdict == inventory.GrepMissing && t.Missing
	switch {
	case page.Family != "" && !t.WithUtility:
		if isAnswer {
			t.utility++
		}
		return false
	case page.Verdict == inventory.GrepUnread:
		if t.unread++; t.unread <= namedUnread {
			t.firstUnread = append(t.firstUnread, page)
		}
		return false
	case isAnswer:
		t.Listed++
	}
	t.searched++
	return isAnswer
}

// Grep writes pages, and then the tally that they have left.
func (s *Sheet) Grep(pages iter.Seq2[inventory.GrepPage, error], tally *GrepTally) error {
	shown := 0
	for page, err := range pages {
		if err != nil {
			return err
		}
		shown++
		if tally.Missing {
			s.Row(s.short(page.URL))
			continue
		}
		if shown == 1 {
			s.Row("URL", "MATCHES", "LINE", "FIRST MATCH")
		}
		s.Row(s.short(page.URL), textutil.Number(page.Matches), strconv.Itoa(page.Line), page.Excerpt)
	}
	s.Rest(shown, tally.Listed)
	if shown > 0 {
		s.Row()
	}
	verdict := "Found on"
	if tally.Missing {
		verdict = "Missing from"
	}
	s.Line("%s %s of %s searched.", verdict, textutil.Number(tally.Listed), textutil.Plural(tally.searched, "page"))
	return nil
}

// GrepGaps writes what a search of the source left out.
func (s *Sheet) GrepGaps(tally *GrepTally) {
	if tally.utility > 0 {
		s.Line("--utility adds %s, such as login and edit forms.", textutil.Plural(tally.utility, "utility page"))
	}
	if tally.unread > 0 {
		s.Line("No HTML was kept for %s, which may have it or lack it:", textutil.Plural(tally.unread, "page"))
	}
	for _, page := range tally.firstUnread {
		s.Row("  "+s.short(page.URL), page.Reason)
	}
	if rest := tally.unread - len(tally.firstUnread); rest > 0 {
		s.Line("  and %s more", textutil.Number(rest))
	}
}
