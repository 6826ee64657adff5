package suggest

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/vectors"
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

func (f *Finder) scan(ctx context.Context, space *vectors.Space) ([]Candidate, error) {
	s := &scanner{Finder: f, names: f.indexNames(), wordings: map[uint64]wordingTally{}}
	if err := f.VisitOwn(ctx, f.Content, model.Links|model.Details, s.readPage); err != nil {
		return nil, err
	}
	return s.plausible(ctx, space)
}

func (s *scanner) readPage(c *model.LaidOut, boilerplate *model.Boilerplate) {
	s.page = s.Page(c.Row)
	s.pageStart = len(s.found)
	for _, form := range s.links.On(c.Row) {
		if target := s.likelyTarget(form); target != nil {
			target.leader.lastSource = s.page
		}
	}
	headings := s.readHeadings(c)
	for name := range s.names.within(s.page.language, c.Row.Description) {
		if name.page == s.page {
			name.own++
		}
	}
	for line, text := range boilerplate.OwnLines(&c.Page) {
		if !headings[text] && line.Kind != layout.Code {
			for span := range proseSentences(text) {
				s.readSentence(c, offset(span, line.Text.Start))
			}
		}
	}
}

func offset(span storage.Span, by int) storage.Span {
	return storage.Span{Start: span.Start + by, End: span.End + by}
}

func (s *scanner) readSentence(c *model.LaidOut, span storage.Span) {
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
		s.add(&c.Page, span, Candidate{
			Source: s.page, Target: name.page, Sentence: sentence, Anchor: at,
			wording: wording, template: xxhash.Sum64String(sentence[:at.Start] + sentence[at.End:]),
			name: name, anchorContext: around, score: around.clarity(name.shape),
		})
	}
}

// readHeadings returns a page's headings. A name that heads a part of another page could as well mean that.
func (s *scanner) readHeadings(c *model.LaidOut) map[string]bool {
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

// isLinked reports whether a page links some of its words, there or elsewhere. They then have their meaning at that link's target.
func isLinked(page *layout.Page, words storage.Span) bool {
	anchor := page.Text[words.Start:words.End]
	return slices.ContainsFunc(page.Links, func(link storage.Link) bool {
		return link.Text.Start < words.End && words.Start < link.Text.End || strings.EqualFold(link.Anchor, anchor)
	})
}

// add keeps a candidate if it is the best of its name on its page.
func (s *scanner) add(page *layout.Page, sentence storage.Span, c Candidate) {
	onPage := s.found[s.pageStart:]
	earlier := slices.IndexFunc(onPage, func(other Candidate) bool { return other.name == c.name })
	if earlier >= 0 && onPage[earlier].score >= c.score || isLinked(page, offset(c.Anchor, sentence.Start)) {
		return
	}
	c.Sentence = strings.Clone(c.Sentence) // Or it would keep the whole text in memory.
	if earlier >= 0 {
		onPage[earlier] = c
	} else {
		s.found = append(s.found, c)
	}
}

// plausible returns the candidates that an editor would follow, one for each pair of pages.
func (s *scanner) plausible(ctx context.Context, space *vectors.Space) (kept []Candidate, err error) {
	related := newRelatedness(s.pages, space)
	places := map[[2]*Page]int{}
	for _, c := range s.found {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		sure := confidenceIn(&c)
		if sure.trust == 0 {
			continue
		}
		nearer := related.nearer(c.Source, c.Target)
		if s.IsHome(c.Source.Row) && c.name.shape != shapeWord {
			nearer = 0 // A homepage is about everything.
		}
		reach := max(sure.pages, sure.share*related.sizes[c.Target.language])
		if nearer >= reach && !c.name.isTitleOfUnreachable() || related.prefersRival(&c) {
			continue
		}
		c.score *= sure.trust * (1 - min(nearer/reach, 1)/2)
		// A sentence on several pages is a template's or a summary's, and may not be the editor's to change.
		if s.wordings[c.wording].pages > 1 {
			c.score /= 2
		}
		pair := [2]*Page{c.Source, c.Target.leader}
		if place, ok := places[pair]; !ok {
			places[pair] = len(kept)
			kept = append(kept, c)
		} else if c.score > kept[place].score {
			kept[place] = c
		}
	}
	return kept, nil
}

// samplePages is how many pages of a language show what similarity to a target is usual.
const samplePages = 400

// relatedness tells how related two pages are by rank, since each model has its own scale of similarity.
type relatedness struct {
	*vectors.Space
	// Of each language, sizes has the number of distinct pages and samples some of them.
	sizes   map[string]float64
	samples map[string][]*model.Row
	// usual has the similarity of each target to the sample, in rising order.
	usual map[*Page][]float32
}

func newRelatedness(pages []*Page, space *vectors.Space) *relatedness {
	r := &relatedness{space, map[string]float64{}, map[string][]*model.Row{}, map[*Page][]float32{}}
	for _, page := range pages {
		if page.leader == page {
			r.sizes[page.language]++
			r.samples[page.language] = append(r.samples[page.language], page.Row)
		}
	}
	for language, all := range r.samples {
		r.samples[language] = model.Sample(all, samplePages)
	}
	return r
}

// nearer returns about how many pages are more like the target than the source is.
func (r *relatedness) nearer(source, target *Page) float64 {
	similarity := r.Similarity(source.Row, target.Row)
	if similarity <= vectors.MinSimilarity {
		return math.Inf(1)
	}
	sample := r.samples[target.language]
	usual, known := r.usual[target]
	if !known {
		for _, page := range sample {
			if page != target.Row {
				usual = append(usual, float32(r.Similarity(page, target.Row)))
			}
		}
		slices.Sort(usual)
		r.usual[target] = usual
	}
	noNearer, _ := slices.BinarySearch(usual, math.Nextafter32(float32(similarity), 2))
	return float64(len(usual)-noNearer) * r.sizes[target.language] / float64(len(sample))
}

// prefersRival reports whether the source is more like another page that has the name in a heading or title.
func (r *relatedness) prefersRival(c *Candidate) bool {
	similarity := r.Similarity(c.Source.Row, c.Target.Row)
	return slices.ContainsFunc(c.name.rivals, func(rival *Page) bool { return r.Similarity(c.Source.Row, rival.Row) > similarity })
}

// confidence is how far the words of a candidate can be relied on. The zero value is not at all.
type confidence struct {
	// trust is from 0 to 1 for how surely they mean the target.
	trust float64
	// The source must be among the pages most like the target: so many, or this share of them if that is more.
	pages, share float64
}

func certain() confidence { return confidence{trust: 1, pages: 20, share: 0.1} }

// confidenceIn weighs the evidence that the words of a candidate mean its target. A title is often clear only in its own
// part of a site, as "Library Functions" is, so the less a name looks like one, the closer the source has to be.
func confidenceIn(c *Candidate) confidence {
	switch n := c.name; {
	case n.ambiguous, 4*n.otherVotes > n.votes,
		n.origin == namedBySubtitle && n.votes < 2, n.origin == namedByAnchor && (n.votes < 2 || n.own < 2 || c.wordAfter):
		return confidence{}
	case n.shape == shapeIdentifier:
		return certain()
	case n.shape == shapePhrase:
		return phraseConfidence(c)
	case n.shape == shapeLabel:
		return labelConfidence(c)
	}
	return wordConfidence(c)
}

// isUsuallyLinked reports whether the site's authors link to the page at least so often when they use its name.
func (n *pageName) isUsuallyLinked(share float64) bool {
	return n.linked >= 2 && float64(n.linked) >= share*float64(n.mentions)
}

// isTitleOfUnreachable reports whether the name is several words that are the title of a page with no path from the
// homepage. Nobody links to such a page, so existing links are no guide, and a link that is missed costs most.
func (n *pageName) isTitleOfUnreachable() bool {
	return n.page.Graph.Depth == nil && n.origin == namedByTitle && n.shape == shapePhrase
}

func phraseConfidence(c *Candidate) confidence {
	const (
		// A page of so many words that is about something says its name, and one of the second length says it often.
		longPage, veryLongPage = 200, 1000
		// A phrase of so many words is not met by chance.
		longName = 5
		// A phrase that so many times more pages use than link or define it is only the site's vocabulary.
		everyday = 5
	)
	n := c.name
	switch {
	case n.origin == namedByTitle && (n.isUsuallyLinked(0.5) && n.own >= 2 || len(strings.Fields(n.text)) >= longName):
		return certain()
	case n.isTitleOfUnreachable():
	case n.own == 0 && (c.Target.WordCount >= longPage || n.mentions > everyday), n.mentions > everyday*(n.own+n.linked+1):
		return confidence{}
	case n.own < 3 && c.Target.WordCount >= veryLongPage && n.mentions > 3 && (c.wordAfter || c.wordBefore):
		return confidence{} // "floating point exception handling" is not about the page "Exception Handling".
	}
	return confidence{trust: 0.5 + 0.1*float64(min(n.own, 5)-int(n.origin)), pages: 10, share: 0.025}
}

// labelConfidence is for a name that may as well be an ordinary word or acronym: "the mailbox module" is the page,
// and "the mailbox" is not.
func labelConfidence(c *Candidate) confidence {
	switch n := c.name; {
	case c.introduced && (n.linked > 0 || n.mentions <= max(3, n.own)):
		return certain()
	case c.wordAfter:
	case n.isUsuallyLinked(0.75) && n.own >= 2, hasCapital(n.text) && (n.isUsuallyLinked(0.33) || n.own >= max(3, n.mentions)):
		return confidence{trust: 0.8, pages: 20, share: 0.1}
	}
	return confidence{}
}

func wordConfidence(c *Candidate) confidence {
	switch n := c.name; {
	case n.origin != namedByTitle:
	case c.proper && n.own >= 1, !c.wordAfter && n.own >= 2 && n.isUsuallyLinked(0.5):
		return confidence{trust: 0.7, pages: 10, share: 0.05}
	case !c.wordAfter && n.own >= max(3, n.mentions):
		return confidence{trust: 0.5, pages: 4, share: 0.005}
	}
	return confidence{}
}
