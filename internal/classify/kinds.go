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
		_, address, _ := strings.Cut(p.URL, "//")
		texts := []string{address, p.Title, strings.Join(p.SchemaTypes, " ")}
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

func (s *Survey) addPageFeatures(kinds Kinds) {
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
	values := []uint8{
		logarithm(s.whole.text), logarithm(s.whole.prose), share(s.whole.prose, s.whole.text), logarithm(s.whole.prices),
		share(inMain, s.whole.text), share(inArticles, s.whole.text), share(inCode, int32(len(s.Blocks))),
		has("Article", "BlogPosting", "NewsArticle", "TechArticle"), has("Product", "ProductGroup"), has("ItemList", "CollectionPage"),
		has("DiscussionForumPosting", "QAPage"),
	}
	values = append(values, s.likenesses(kinds)...)
	s.add(func(row *rows, _ int) { row.put(values...) })
}

// likenesses returns how much the page is like each kind.
func (s *Survey) likenesses(kinds Kinds) []uint8 {
	const stretch, fewestWords = 8, 20
	var sums [KindCount]int32
	count := int32(fewestWords)
	for word := range s.KindWords() {
		count++
		for k, cue := range kinds[string(word)] {
			sums[k] += int32(cue)
		}
	}
	values := make([]uint8, KindCount)
	for k, sum := range sums {
		values[k] = signed(stretch * sum / count)
	}
	return values
}
