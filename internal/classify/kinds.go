package classify

import (
	"iter"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Kinds is like a [Vocabulary] for each kind of page.
type Kinds map[string][KindCount]int8

// KindCount is how many kinds of page the model tells apart.
const KindCount = 6

// KindWords yields the words that tell what kind of page it is: those of its path and its title, and the names of
// one box of each look. A comment is main content in a forum, and is not under an article.
func (p *Page) KindWords() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		texts := p.head()
		seen := map[uint32]bool{}
		for id := range p.Boxes {
			if look := p.Boxes[id].look(); !seen[look] {
				seen[look] = true
				texts = append(texts, p.Boxes[id].Names)
			}
		}
		NameWords(strings.Join(texts, " "))(yield)
	}
}

// head returns what tells the kind of a page, apart from its boxes.
func (p *Page) head() []string {
	_, address, _ := strings.Cut(p.URL, "//")
	return append([]string{address, p.Title}, p.SchemaTypes...)
}

// kindCues sums up how much some words point to each kind of page.
type kindCues struct {
	sums  [KindCount]int32
	words int32
}

func (c *kindCues) add(other *kindCues) {
	c.words += other.words
	for k, sum := range &other.sums {
		c.sums[k] += sum
	}
}

func (p *Page) kindsOfHead(l *lexicon) (all kindCues) {
	for _, text := range p.head() {
		_, kinds := l.readNames(text, cue{})
		all.add(&kinds)
	}
	return all
}

// pageFeatures are the same for every block. The last are how much the page is like each kind.
func (s *Survey) pageFeatures() row {
	const stretch, fewestWords = 8, 20
	var inMain, inArticles, inCode int32
	for i := range s.Blocks {
		inMain += s.measures[i].text * int32(flag(s.Blocks[i].Region == storage.RegionMain))
		inArticles += s.measures[i].text * int32(flag(s.lead(i).within&inArticle != 0))
	}
	for _, style := range s.Styles {
		inCode += int32(flag(style.Kind == layout.InlineCode))
	}
	has := func(types ...string) uint8 {
		return flag(slices.ContainsFunc(s.SchemaTypes, func(name string) bool { return slices.Contains(types, name) }))
	}
	values := row{
		logarithm(s.whole.text), logarithm(s.whole.prose), share(s.whole.prose, s.whole.text), logarithm(s.whole.prices),
		share(inMain, s.whole.text), share(inArticles, s.whole.text), share(inCode, int32(len(s.Blocks))),
		has("Article", "BlogPosting", "NewsArticle", "TechArticle"), has("Product", "ProductGroup"), has("ItemList", "CollectionPage"),
		has("DiscussionForumPosting", "QAPage"),
	}
	for _, sum := range s.kinds.sums {
		values = append(values, signed(stretch*sum/(fewestWords+s.kinds.words)))
	}
	return values
}
