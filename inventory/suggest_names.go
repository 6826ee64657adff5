package inventory

import (
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// nameOrigin is where a name was found. A lower one is the better claim to it.
type nameOrigin uint8

const (
	namedByTitle  nameOrigin = iota // the first part of a title or an H1
	namedByGloss                    // a later part
	namedByAnchor                   // links to the page
)

// pageName is words that stand for a page.
type pageName struct {
	text   string
	page   int
	origin nameOrigin
	shape  nameShape
	// disputed is true if they stand for something else as well.
	disputed bool
	// rivals are the pages that have them as a heading, or as most of a title.
	rivals []int
	// votes and strays count the pages on which they link to the page, and to somewhere else.
	votes, strays int
	// mentions counts the other pages whose sentences have them, and linked those of them that link to the page.
	mentions, linked int
	// own is how often the page itself has them.
	own      int
	lastPage int
}

type nameInLanguage struct{ language, key string }

// nameBook is the names of a site's pages.
type nameBook struct {
	twins pageTwins
	site  titles.Site
	names map[nameInLanguage]*pageName
	// met has the name, or nil, of each run of words that looked like one. A look-up costs far less than a key.
	met map[nameInLanguage]*pageName
	// openings has a hash of each run of terms that begins a name, and true for one that completes it.
	openings map[uint64]bool
}

func newNameBook(s *cachedCrawl, links *model.LinkTable, twins pageTwins, tongues []pageTongue) *nameBook {
	b := &nameBook{
		twins: twins, site: model.TitlePatterns(s.Pages),
		names: map[nameInLanguage]*pageName{}, met: map[nameInLanguage]*pageName{}, openings: map[uint64]bool{},
	}
	var headlines []pageTitle
	for i := range s.Pages {
		if s.Original[i] == i {
			for _, title := range []string{s.Pages[i].H1, s.Pages[i].Title} {
				headlines = append(headlines, pageTitle{twins.address[i], tongues[i].language, s.Pages[i].URL, b.titleParts(title)})
			}
		}
	}
	b.addTitles(headlines)
	b.addAnchors(s, links, tongues)
	for _, name := range b.names {
		var run uint64
		for token := range stemming.Tokens(name.text) {
			run = extendRun(run, token.Term)
			if _, begun := b.openings[run]; !begun {
				b.openings[run] = false
			}
		}
		b.openings[run] = true
	}
	b.findRivals(headlines)
	return b
}

// pageTitle is a title or an H1.
type pageTitle struct {
	page          int
	language, url string
	parts         []string
}

func (b *nameBook) addTitles(headlines []pageTitle) {
	for _, title := range headlines {
		for _, part := range title.parts {
			b.claim(title.language, part, title.page, namedByGloss)
		}
	}
	for _, title := range headlines {
		// What comes before the first part that is the page's alone names its site or its section.
		for _, part := range title.parts {
			if name := b.find(title.language, part); name != nil && !name.disputed {
				name.origin = namedByTitle
				break
			}
		}
		for _, part := range title.parts {
			if phrase := slugPhrase(part, title.url); shapeOf(title.language, phrase) == shapePhrase {
				b.claim(title.language, phrase, title.page, namedByTitle)
			}
		}
	}
}

func extendRun(run uint64, term string) uint64 { return run*1099511628211 + xxhash.Sum64String(term) }

// claim gives a name to a page. The site's own name is in many titles, and so is disputed like any other.
func (b *nameBook) claim(language, text string, page int, origin nameOrigin) {
	key := nameInLanguage{language, nameKey(text)}
	if name := b.names[key]; name != nil {
		name.disputed = name.disputed || !b.twins.alike(name.page, page)
		if name.origin = min(name.origin, origin); name.page != page {
			name.page = b.twins.leader[name.page]
		}
	} else if shape := shapeOf(language, text); shape != shapeNone {
		b.names[key] = &pageName{text: text, page: page, origin: origin, shape: shape}
	}
}

// addAnchors names pages by the words of links to them, and counts where each name leads when it is a link.
func (b *nameBook) addAnchors(s *cachedCrawl, links *model.LinkTable, tongues []pageTongue) {
	type use struct {
		form     int32
		language string
	}
	counts := map[use]int{}
	var uses []use
	for page, rows := range links.ByPage {
		for _, row := range rows {
			if u := (use{row.Form, tongues[page].language}); row.InContent && s.Original[page] == page {
				if counts[u]++; counts[u] == 1 {
					uses = append(uses, u)
				}
			}
		}
	}
	for _, u := range uses {
		form := &links.Forms[u.form]
		if form.Target >= 0 && !form.HasFragment && tongues[form.Target].language == u.language && !textutil.IsStockPhrase(form.Anchor) {
			if text := b.nameIn(form.Anchor); b.find(u.language, text) == nil {
				b.claim(u.language, text, b.twins.address[form.Target], namedByAnchor)
			}
		}
	}
	for _, u := range uses {
		form := &links.Forms[u.form]
		switch name := b.find(u.language, b.nameIn(form.Anchor)); {
		case name == nil:
		case form.Target >= 0 && b.twins.alike(form.Target, name.page):
			name.votes += counts[u]
		default:
			name.strays += counts[u]
		}
	}
}

func (b *nameBook) find(language, text string) *pageName {
	return b.names[nameInLanguage{language, nameKey(text)}]
}

// recall is find for a book that is complete.
func (b *nameBook) recall(language, text string) *pageName {
	name, met := b.met[nameInLanguage{language, text}]
	if !met {
		name = b.find(language, text)
		b.met[nameInLanguage{language, strings.Clone(text)}] = name
	}
	return name
}

// within yields the names in a sentence and where they lie. Of two that overlap, the one that begins first counts,
// and then the longer.
func (b *nameBook) within(language, sentence string) iter.Seq2[*pageName, storage.Span] {
	return func(yield func(*pageName, storage.Span) bool) {
		tokens := slices.AppendSeq(make([]stemming.Token, 0, 64), stemming.Tokens(sentence))
		for len(tokens) > 0 {
			var name *pageName
			var length int
			for name, length = range b.startingAt(language, sentence, tokens) {
				continue // The last is the longest.
			}
			if name != nil && !yield(name, storage.Span{Start: tokens[0].Start, End: tokens[length-1].End}) {
				return
			}
			tokens = tokens[max(length, 1):]
		}
	}
}

// startingAt yields the names that begin with the first of a text's tokens, each with its number of tokens.
func (b *nameBook) startingAt(language, text string, tokens []stemming.Token) iter.Seq2[*pageName, int] {
	return func(yield func(*pageName, int) bool) {
		var run uint64
		for i, token := range tokens {
			run = extendRun(run, token.Term)
			complete, begun := b.openings[run]
			if !begun {
				return
			}
			if !complete {
				continue
			}
			if name := b.recall(language, text[tokens[0].Start:token.End]); name != nil && !yield(name, i+1) {
				return
			}
		}
	}
}
