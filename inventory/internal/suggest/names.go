package suggest

import (
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/storage"
)

// nameOrigin is where a name was found. A lower one is the better claim to it.
type nameOrigin uint8

const (
	namedByTitle    nameOrigin = iota // the first part of a title or an H1
	namedBySubtitle                   // a later part
	namedByAnchor                     // links to the page
)

// pageName is words that stand for a page.
type pageName struct {
	text   string
	page   *Page
	origin nameOrigin
	shape  nameShape
	// ambiguous is true if they stand for something else as well.
	ambiguous bool
	// rivals are the pages that have them as a heading, or as most of a title.
	rivals []*Page
	// votes and otherVotes count the pages on which they link to the page, and to somewhere else.
	votes, otherVotes int
	// mentions counts the other pages whose sentences have them, and linked those of them that link to the page.
	mentions, linked int
	// own is how often the page itself has them.
	own         int
	lastMention *Page
}

type nameInLanguage struct{ language, key string }

// nameIndex is the names of a site's pages.
type nameIndex struct {
	site titles.Site
	// names has those of titles, and the name or nil that anchors gave for each key that was asked for.
	names   map[nameInLanguage]*pageName
	anchors *anchorNames
	// cache has the name, or nil, of each run of words that looked like one. A look-up costs far less than a key.
	cache map[nameInLanguage]*pageName
	runs  *runSet
}

func (f *Finder) indexNames() *nameIndex {
	x := &nameIndex{
		site:  model.TitlePatterns(f.Content),
		names: map[nameInLanguage]*pageName{}, cache: map[nameInLanguage]*pageName{}, anchors: &anchorNames{},
	}
	var all []pageTitle
	for _, page := range f.pages {
		if page.isOriginal {
			all = append(all, pageTitle{page, x.titleParts(page.H1)}, pageTitle{page, x.titleParts(page.Title)})
		}
	}
	x.addTitles(all)
	x.addAnchors(f)
	x.findRivals(all)
	return x
}

// pageTitle is a title or an H1.
type pageTitle struct {
	*Page
	parts []string
}

func (x *nameIndex) addTitles(all []pageTitle) {
	for _, title := range all {
		for _, part := range title.parts {
			x.claim(title.language, part, title.preferred, namedBySubtitle)
		}
	}
	for _, title := range all {
		// What comes before the first part that is the page's alone names its site or its section.
		for _, part := range title.parts {
			if name := x.find(title.language, part); name != nil && !name.ambiguous {
				name.origin = namedByTitle
				break
			}
		}
		for _, part := range title.parts {
			if phrase := slugPhrase(part, title.URL); shapeOf(title.language, phrase) == shapePhrase {
				x.claim(title.language, phrase, title.preferred, namedByTitle)
			}
		}
	}
}

// claim gives a name to a page. The site's own name is in many titles, and so is ambiguous like any other.
func (x *nameIndex) claim(language, text string, page *Page, origin nameOrigin) {
	key := nameInLanguage{language, nameKey(text)}
	if name := x.names[key]; name != nil {
		name.ambiguous = name.ambiguous || !name.page.sameAs(page)
		name.origin = min(name.origin, origin)
		if name.page != page {
			name.page = name.page.leader
		}
	} else if shape := shapeOf(language, text); shape != shapeNone {
		x.names[key] = &pageName{text: text, page: page, origin: origin, shape: shape}
	}
}

// addAnchors follows the titles, whose names come first. It completes the runs.
func (x *nameIndex) addAnchors(f *Finder) {
	x.anchors = newAnchorNames(f, x.nameIn)
	x.runs = newRunSet(len(x.names) + f.links.Len())
	for key, name := range x.names {
		x.anchors.vote(name, x.anchors.usesOf(key))
		x.runs.add(name.text)
	}
	x.anchors.eachBeside(x.names, func(name *pageName) { x.runs.add(name.text) })
	x.runs.finish()
}

func (x *nameIndex) find(language, text string) *pageName {
	key := nameInLanguage{language, nameKey(text)}
	name, known := x.names[key]
	if known {
		return name
	}
	if uses := x.anchors.usesOf(key); len(uses) > 0 {
		name = x.anchors.name(language, uses)
		key.key = strings.Clone(key.key) // Or it could keep a page's text in memory.
		x.names[key] = name
	}
	return name
}

// findCached is find for an index that is complete.
func (x *nameIndex) findCached(language, text string) *pageName {
	name, ok := x.cache[nameInLanguage{language, text}]
	if !ok {
		name = x.find(language, text)
		x.cache[nameInLanguage{language, strings.Clone(text)}] = name
	}
	return name
}

// within yields the names in a sentence and where they lie. Of two that overlap, the one that begins first counts,
// and then the longer.
func (x *nameIndex) within(language, sentence string) iter.Seq2[*pageName, storage.Span] {
	return func(yield func(*pageName, storage.Span) bool) {
		tokens := slices.AppendSeq(make([]stemming.Token, 0, 64), stemming.Tokens(sentence))
		for len(tokens) > 0 {
			var name *pageName
			var length int
			for name, length = range x.startingAt(language, sentence, tokens) {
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
func (x *nameIndex) startingAt(language, text string, tokens []stemming.Token) iter.Seq2[*pageName, int] {
	return func(yield func(*pageName, int) bool) {
		var run uint64
		for i, token := range tokens {
			run = extendRun(run, token.Term)
			if !x.runs.mayBegin(run) {
				return
			}
			if !x.runs.mayBeName(run) {
				continue
			}
			if name := x.findCached(language, text[tokens[0].Start:token.End]); name != nil && !yield(name, i+1) {
				return
			}
		}
	}
}

// isWrittenAs reports whether words with a name's key are that name. Case tells COPY from copy.
func (n *pageName) isWrittenAs(text string) bool {
	switch {
	case n.shape == shapeIdentifier || n.shape == shapeLabel:
		return text == n.text
	case n.shape == shapeWord && text != n.text:
		return text != strings.ToUpper(text)
	}
	return true
}

// A name with more rivals than these is ambiguous. A heading is the very name, so fewer of those are allowed.
const (
	mostTitleRivals   = 50
	mostHeadingRivals = 2
)

// addRival notes another page that a name could mean to those who read about it.
func (n *pageName) addRival(page *Page, most int) {
	if !n.ambiguous && !slices.Contains(n.rivals, page) {
		n.rivals = append(n.rivals, page)
		n.ambiguous = len(n.rivals) > most
	}
}

// findRivals notes the pages whose titles another's name could be short for.
func (x *nameIndex) findRivals(titles []pageTitle) {
	for _, title := range titles {
		for _, part := range title.parts {
			tokens := slices.Collect(stemming.Tokens(part))
			for i := range tokens {
				for name, length := range x.startingAt(title.language, part, tokens[i:]) {
					written := part[tokens[i].Start:tokens[i+length-1].End]
					if !name.page.sameAs(title.preferred) && name.isWrittenAs(written) && isShortFor(tokens[:i], tokens[i+length:]) {
						name.addRival(title.preferred, mostTitleRivals)
					}
				}
			}
		}
	}
}

// isShortFor reports whether the rest of a title only says which one is meant, as around the name in "Error Message
// Style Guide" or "Transactions in PL/Tcl". "Why boiler servicing matters" is about the thing, and is no other.
func isShortFor(before, after []stemming.Token) bool {
	const mostWords = 3
	if len(after) == 0 {
		return len(before) <= mostWords && !slices.ContainsFunc(before, func(t stemming.Token) bool { return t.Common })
	}
	return len(before) == 0 && len(after) <= mostWords && after[0].Common
}
