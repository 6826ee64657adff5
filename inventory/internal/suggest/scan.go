package suggest

import (
	"context"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// scanner reads a site's sentences for the names of its pages.
type scanner struct {
	*Finder
	names *nameIndex
	// wordings counts the pages that have each sentence with a name in it.
	wordings map[uint64]wordingTally
	// found are in order of source. Those of page, which is being read, begin at pageStart.
	found     []Candidate
	page      *Page
	pageStart int
}

type wordingTally struct {
	pages int
	last  *Page
}

func (f *Finder) scan(ctx context.Context) (*scanner, error) {
	boilerplate, err := f.Boilerplate(ctx)
	if err != nil {
		return nil, err
	}
	s := &scanner{Finder: f, names: f.indexNames(), wordings: map[uint64]wordingTally{}}
	for c, err := range f.Read(ctx, f.Pages, model.Text|model.Links|model.Details) {
		if err != nil {
			return nil, err
		}
		s.readPage(c, boilerplate)
	}
	return s, nil
}

func (s *scanner) readPage(c *model.Content, boilerplate *model.Boilerplate) {
	s.page = s.Page(c.Row)
	s.pageStart = len(s.found)
	for _, form := range s.links.On(c.Row) {
		if target := s.likelyTarget(form); target != nil {
			target.leader.lastSource = s.page
		}
	}
	headings := s.readHeadings(c)
	for name := range s.names.within(s.page.language, c.Description) {
		if name.page == s.page {
			name.own++
		}
	}
	for block, text := range boilerplate.OwnBlocks(c) {
		if !headings[text] {
			for span := range proseSentences(text) {
				s.readSentence(c, offset(span, block.Start))
			}
		}
	}
}

func offset(span storage.Span, by int) storage.Span {
	return storage.Span{Start: span.Start + by, End: span.End + by}
}

func (s *scanner) readSentence(c *model.Content, span storage.Span) {
	sentence := c.Text[span.Start:span.End]
	for name, at := range s.names.within(s.page.language, sentence) {
		if name.ambiguous || !name.isWrittenAs(sentence[at.Start:at.End]) || !isWholeName(sentence, at) {
			continue
		}
		wording := xxhash.Sum64String(sentence)
		s.count(name, wording)
		if !s.mayLink(name.page) || endsWithDeterminer(sentence[:at.Start]) {
			continue
		}
		around := contextOf(sentence, at, s.page.language)
		s.add(c, Candidate{
			Source: s.page, Target: name.page, Sentence: span, Anchor: offset(at, span.Start),
			wording: wording, template: xxhash.Sum64String(sentence[:at.Start] + sentence[at.End:]),
			name: name, anchorContext: around, score: around.clarity(name.shape),
		})
	}
}

// readHeadings returns a page's headings. A name that heads a part of another page could as well mean that.
func (s *scanner) readHeadings(c *model.Content) map[string]bool {
	headings := make(map[string]bool, len(c.Details.Headings))
	for _, heading := range c.Details.Headings {
		headings[heading.Text] = true
		text := s.names.nameIn(heading.Text)
		name := s.names.find(s.page.language, text)
		if name != nil && !name.page.sameAs(s.page) && !s.linksTo(name.page) && name.isWrittenAs(text) {
			name.addRival(s.page.leader, mostHeadingRivals)
		}
	}
	return headings
}

func (s *scanner) count(name *pageName, wording uint64) {
	page := s.page
	if tally := s.wordings[wording]; page.leader == page && tally.last != page {
		s.wordings[wording] = wordingTally{tally.pages + 1, page}
	}
	switch {
	case name.page == page:
		name.own++
	case !name.page.sameAs(page) && name.lastMention != page && page.isOriginal:
		name.mentions++
		name.lastMention = page
		if s.linksTo(name.page) {
			name.linked++
			name.page.namedAndLinked = true
		}
	}
}

func (s *scanner) linksTo(target *Page) bool { return target.leader.lastSource == s.page }

func (s *scanner) mayLink(target *Page) bool {
	return !s.page.sameAs(target) && !s.linksTo(target) && s.page.NotSource == "" && target.NotTarget == "" &&
		!s.IsHome(target.Row) && s.page.sharesLanguage(target)
}

// add keeps a candidate if it is the best of its name on its page.
func (s *scanner) add(page *model.Content, c Candidate) {
	onPage := s.found[s.pageStart:]
	earlier := slices.IndexFunc(onPage, func(other Candidate) bool { return other.name == c.name })
	if earlier >= 0 && onPage[earlier].score >= c.score {
		return
	}
	// Words that the page links elsewhere have their meaning there.
	anchor := page.Text[c.Anchor.Start:c.Anchor.End]
	for _, link := range page.Links {
		if link.Text.Start < c.Anchor.End && c.Anchor.Start < link.Text.End || strings.EqualFold(link.Anchor, anchor) {
			return
		}
	}
	if earlier >= 0 {
		onPage[earlier] = c
	} else {
		s.found = append(s.found, c)
	}
}
