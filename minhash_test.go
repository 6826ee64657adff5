package sitewalk_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

// prose returns n words that no other seed has, and so n-1 distinct pairs.
func prose(seed, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "s%dw%d ", seed, i)
	}
	return text.String()
}

// alike returns two texts whose sets of pairs have the given similarity, and a union of
// the given size.
func alike(seed int, similarity float64, union int) (a, b string) {
	shared := int(math.Round(similarity * float64(union)))
	common, own := prose(3*seed, shared+1), union-shared
	return common + prose(3*seed+1, own/2), common + prose(3*seed+2, own-own/2)
}

func signed(texts ...string) (pages []sitewalk.SignedPage) {
	for i, text := range texts {
		pages = append(pages, sitewalk.SignedPage{URL: fmt.Sprintf("%05d", i), Signature: sitewalk.Sign(text)})
	}
	return pages
}

func TestSimilarity(t *testing.T) {
	for _, test := range []struct {
		a, b string
		want float64
	}{
		{"One, two; THREE!", "one two\nthree", 1}, {"a b c d", "a b c e", 0.5}, {"a b", "b a", 0}, {"a b a b", "a b a", 1},
		{"word", "Word", 1}, {"word", "other", 0}, {"", "", 0}, {"東京の天気は晴れ", "東京の天気は曇り", 5.0 / 9},
	} {
		equal(t, test.a+" and "+test.b, sitewalk.Sign(test.a).Similarity(sitewalk.Sign(test.b)), test.want)
	}
}

// Stored signatures are compared with new ones, so these bytes must never change.
func TestSignatureFormat(t *testing.T) {
	equal(t, "a signature", fmt.Sprintf("%x", sitewalk.Sign("The quick Fox, 東京")), "01e6819902b1a240f1effc018ed6d402")
	equal(t, "no words", sitewalk.Sign(" … "), nil)
	if size := len(sitewalk.Sign(prose(1, 200_000))); size > 3*4096 {
		t.Errorf("a long text's signature has %d bytes", size)
	}
}

func TestNearDuplicatesFindPairsAboveTheThresholdAndNoneBelow(t *testing.T) {
	for union, pairs := range map[int]int{25: 200, 100: 200, 1000: 50, 4000: 20, 30_000: 10} {
		var texts []string
		var want [][]string
		for i := range 2 * pairs {
			a, b := alike(i, []float64{0.92, 0.88}[i%2], union)
			texts = append(texts, a, b)
			if i%2 == 0 {
				want = append(want, []string{fmt.Sprintf("%05d", 2*i), fmt.Sprintf("%05d", 2*i+1)})
			}
		}
		equal(t, fmt.Sprint("groups of texts with ", union, " pairs"), sitewalk.NearDuplicates(signed(texts...)), want)
	}
	a, b := alike(1, 0.9, 100)
	c, d := alike(2, 0.89, 100)
	equal(t, "groups at the threshold itself", sitewalk.NearDuplicates(signed(a, b, c, d)), [][]string{{"00000", "00001"}})
}

func TestNearDuplicateGroupsAreConnectedAndOrdered(t *testing.T) {
	words := strings.Fields(prose(1, 200))
	window := func(from int) string { return strings.Join(words[from:from+100], " ") }
	// Each window is like the next, and the first unlike the last.
	pages := signed(window(8), "", "copy", window(0), "", window(4), "alone", "copy", window(50))
	pages = append(pages, sitewalk.SignedPage{URL: "future 1", Signature: []byte{9, 1}},
		sitewalk.SignedPage{URL: "future 2", Signature: []byte{9, 1}})
	random := rand.New(rand.NewPCG(1, 2))
	for range 5 {
		equal(t, "groups", sitewalk.NearDuplicates(pages), [][]string{{"00000", "00003", "00005"}, {"00002", "00007"}})
		shuffle(random, pages)
	}
}

func TestNearDuplicatesAmongPagesJustUnderTheThreshold(t *testing.T) {
	// Any two pages are 0.877 alike, and the first hundred are 0.92 in pairs.
	template := prose(0, 201)
	var texts []string
	for i := range 600 {
		shared := i
		if i < 100 {
			shared -= i % 2
		}
		texts = append(texts, template+prose(1+shared, 6)+prose(5000+i, 8))
	}
	equal(t, "groups", len(sitewalk.NearDuplicates(signed(texts...))), 50)
}

func TestNearDuplicatesOnATemplatedSite(t *testing.T) {
	// Any two pages are 0.82 alike, which crowds every bucket; neighbours are 0.95.
	template := prose(0, 180)
	var texts []string
	for i := range 3000 {
		texts = append(texts, template+prose(1+i/2, 15)+prose(5000+i, 5))
	}
	groups := sitewalk.NearDuplicates(signed(texts...))
	equal(t, "groups", len(groups), 1500)
	for _, group := range groups {
		equal(t, "a group's size", len(group), 2)
	}

	for i := range texts {
		texts[i] = template + prose(1+i, 3)
	}
	groups = sitewalk.NearDuplicates(signed(texts...))
	equal(t, "groups of near-copies of one page, and their size", []int{len(groups), len(groups[0])}, []int{1, 3000})
}
