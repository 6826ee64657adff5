package classify

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/net/html/atom"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/storage"
)

func randomText(random *rand.Rand) string {
	pieces := strings.Split("nav|header|Post|META|a|z|A|Z|@|[|`|{|0|9|/|:| | |-|\x00|\xc1|\xff|é|subscribe|footnote|abcdefgh", "|")
	var text strings.Builder
	for range random.IntN(24) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func isCapital(c byte) bool { return c-'A' < 26 }

// plainWords is [words], a byte at a time.
func plainWords(text string, most int, splitsAtCapitals bool) (all []string) {
	for i := 0; i < len(text) && most > 0; most-- {
		for i < len(text) && !isLetter(text[i]) {
			i++
		}
		var word []byte
		for ; i < len(text) && isLetter(text[i]); i++ {
			if splitsAtCapitals && len(word) > 0 && isCapital(text[i]) && !isCapital(text[i-1]) {
				break
			}
			word = append(word, text[i]|0x20*flag(isCapital(text[i])))
		}
		if len(word) > 1 {
			all = append(all, string(word[:min(len(word), longestWord)]))
		}
	}
	return all
}

func TestEightBytesAtOnceReadAsOneAtATime(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text, most, splits := randomText(random), random.IntN(12), random.IntN(2) == 0
		var got []string
		for word := range spelled(text, most, splits) {
			got = append(got, string(word))
		}
		if want := plainWords(text, most, splits); !slices.Equal(got, want) {
			t.Fatalf("the first %d words of %q are %q, want %q", most, text, got, want)
		}

		var w wording
		w.readText(text, "")
		sample := []byte(text[:min(len(text), 64)])
		shareOf := func(first, last byte) uint8 {
			return share(len(slices.DeleteFunc(slices.Clone(sample), func(c byte) bool { return c < first || c > last })), len(sample))
		}
		if w.digits != shareOf('0', '9') || w.capitals != shareOf('A', 'Z') || w.spaces != shareOf(' ', ' ') {
			t.Fatalf("%q is read as %+v", text, w)
		}
	}
}

func TestCompiledTreesAddTheLeavesThatTheirSplitsLeadTo(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, blocks := range []int{1, lanes, batchBlocks, 2*batchBlocks + 3} {
		value := func(block, feature int) uint8 { return uint8(mix(uint32(block), uint32(feature)<<16) % Levels) }
		s := &Survey{Page: new(Page)}
		s.Blocks = make([]layout.Block, blocks)
		for _, count := range []int{3, 21, 70} {
			first := s.featureCount
			s.add(func(r row, block int) row {
				for k := range count {
					r = append(r, value(block, first+k))
				}
				return r
			})
			s.keepColumns()
		}
		forest := make(Forest, 2*groveTrees+1)
		want := make([]int32, blocks)
		for k := range forest {
			tree := &forest[k]
			for depth := range tree.Splits {
				tree.Splits[depth] = Split{random.IntN(len(s.Features)), uint8(random.IntN(Levels))}
			}
			for leaf := range tree.Leaves {
				tree.Leaves[leaf] = int16(random.Uint32())
			}
			for block := range want {
				var leaf uint8
				for depth, split := range tree.Splits {
					leaf |= flag(value(block, split.Feature) >= split.Least) << depth
				}
				want[block] += int32(tree.Leaves[leaf])
			}
		}
		odds := make([]int32, Padded(blocks))
		forest.Add(odds, s.Features)
		if !slices.Equal(odds[:blocks], want) {
			t.Errorf("%d blocks have the odds %v, want %v", blocks, odds[:blocks], want)
		}
	}
}

func randomPage(random *rand.Rand) *Page {
	tags := []atom.Atom{0, atom.Body, atom.Div, atom.Nav, atom.P, atom.H1}
	page := &Page{Title: randomText(random), SchemaTypes: []string{"NewsArticle"}, Boxes: []Box{{}}}
	page.URL = "https://example.test/" + randomText(random)
	for range 1 + random.IntN(60) {
		parent := BoxID(len(page.Boxes) - 1)
		for random.IntN(2) == 0 {
			parent = page.Boxes[parent].Parent
		}
		page.Leads = append(page.Leads, BoxID(len(page.Boxes)))
		page.Boxes = append(page.Boxes, Box{Parent: parent, Tag: tags[random.IntN(len(tags))], Names: randomText(random)})
		start := len(page.Text)
		page.Text += randomText(random)
		page.Blocks = append(page.Blocks, layout.Block{Text: storage.Span{Start: start, End: len(page.Text)}})
	}
	return page
}

func TestAPageIsReadByTheWordsThatTrainingSeesWhateverCameBefore(t *testing.T) {
	classifier := builtIn()
	model := classifier.lexicons.New().(*lexicon).model
	random := rand.New(rand.NewPCG(1, 2))
	s := new(Survey)
	for range 200 {
		page := randomPage(random)
		classifier.survey(page, s)
		var kinds kindCues
		for word := range page.KindWords() {
			kinds.words++
			for k, cue := range model.Kinds[string(word)] {
				kinds.sums[k] += int32(cue)
			}
		}
		if s.kinds != kinds {
			t.Fatalf("the kinds are %v, want %v", s.kinds, kinds)
		}
		for i, lead := range page.Leads {
			var ofNames, ofText cue
			for word := range page.Boxes[lead].Words() {
				ofNames = ofNames.and(model.Names.compoundCue(word))
			}
			for word := range TextWords(page.TextOf(&page.Blocks[i])) {
				ofText = ofText.and(model.Words.cue(word))
			}
			if s.lead(i).own != ofNames || s.wording(i).cue != ofText {
				t.Fatalf("block %d has the cues %v and %v, want %v and %v", i, s.lead(i).own, s.wording(i).cue, ofNames, ofText)
			}
		}
		fresh := new(Survey)
		New(Model{Names: model.Names, Words: model.Words, Kinds: model.Kinds}).survey(page, fresh)
		if diff := cmp.Diff(classifier.odds(fresh), classifier.odds(s)); diff != "" {
			t.Fatalf("the odds depend on earlier pages (-alone +after them):\n%s", diff)
		}
	}
}
