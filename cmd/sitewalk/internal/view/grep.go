package view

import (
	"iter"
	"strconv"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory"
)

// Grep writes pages, and then the tally that they have left.
func (s *Sheet) Grep(pages iter.Seq2[inventory.GrepPage, error], tally *inventory.GrepTally) error {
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
	s.Line("%s %s of %s searched.", verdict, textutil.Number(tally.Listed), textutil.Plural(tally.Searched, "page"))
	return nil
}

// GrepGaps writes what a search of the source left out.
func (s *Sheet) GrepGaps(tally *inventory.GrepTally) {
	if tally.Utility > 0 {
		s.Line("--utility adds %s, such as login and edit forms.", textutil.Plural(tally.Utility, "utility page"))
	}
	if tally.Unread > 0 {
		s.Line("No HTML was kept for %s, which may have it or lack it:", textutil.Plural(tally.Unread, "page"))
	}
	for _, page := range tally.FirstUnread {
		s.Row("  "+s.short(page.URL), page.Reason)
	}
	if rest := tally.Unread - len(tally.FirstUnread); rest > 0 {
		s.Line("  and %s more", textutil.Number(rest))
	}
}
