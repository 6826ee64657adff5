package sitewalk_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func indexOf(t *testing.T, threshold float64, pages []sitewalk.SignedPage) *sitewalk.DuplicateIndex {
	t.Helper()
	index, err := sitewalk.NewDuplicateIndex(threshold)
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range pages {
		if err := index.Add(page.URL, page.Signature); err != nil {
			t.Fatal(err)
		}
	}
	return index
}

func urlsNear(t *testing.T, index *sitewalk.DuplicateIndex, signature sitewalk.Signature) (urls []string) {
	t.Helper()
	near, err := index.Near(signature)
	if err != nil {
		t.Error(err)
	}
	for _, page := range near {
		urls = append(urls, page.URL)
	}
	return urls
}

func TestTheIndexFindsPairsAboveAnyThresholdAndNoneBelow(t *testing.T) {
	for _, threshold := range []float64{0.1, 0.3, 0.5, 0.7, 0.8, 0.9, 0.96} {
		for union, pairs := range map[int]int{50: 100, 1000: 20, 12_000: 2} {
			margin := 0.02
			if union > 4096 {
				margin = 0.03 // These are sampled.
			}
			var texts []string
			var want [][]string
			for i := range 2 * pairs {
				a, b := alike(i, threshold+[]float64{margin, -margin}[i%2], union)
				texts = append(texts, a, b)
				if i%2 == 0 {
					want = append(want, []string{fmt.Sprintf("%05d", 2*i), fmt.Sprintf("%05d", 2*i+1)})
				}
			}
			pages := signed(texts...)
			index, name := indexOf(t, threshold, pages), fmt.Sprint(" at ", threshold, " with ", union, " pairs")
			equal(t, "groups"+name, index.Groups(), want)
			for i, pair := range want {
				equal(t, "near"+name, urlsNear(t, index, pages[4*i].Signature), pair)
				equal(t, "near"+name, urlsNear(t, index, pages[4*i+2].Signature), []string{pages[4*i+2].URL})
			}
		}
	}
}

// The texts are edits of a few originals, so their similarities spread over the whole range.
func TestTheIndexAgreesWithExactJaccard(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var texts []string
	var sets []map[string]bool
	for i := range 240 {
		words := strings.Fields(prose(i%4, []int{8, 30, 100, 300}[i%4]))
		for edit := range int(random.Float64() * random.Float64() * float64(len(words)) / 3) {
			words[random.IntN(len(words))] = fmt.Sprintf("e%dx%d", i, edit)
		}
		set := map[string]bool{}
		for j := range len(words) - 1 {
			set[words[j]+" "+words[j+1]] = true
		}
		texts, sets = append(texts, strings.Join(words, " ")), append(sets, set)
	}
	exact := func(a, b int) float64 {
		shared := 0
		for pair := range sets[a] {
			if sets[b][pair] {
				shared++
			}
		}
		return float64(shared) / float64(len(sets[a])+len(sets[b])-shared)
	}
	pages := signed(texts...)
	for _, threshold := range []float64{0.3, 0.5, 0.7, 0.9, 1} {
		index, pairs, wrong := indexOf(t, threshold, pages), 0, 0
		for a := range pages {
			found := urlsNear(t, index, pages[a].Signature)
			for b := a % 4; b < a; b += 4 {
				isNear := exact(a, b) >= threshold
				if isNear {
					pairs++
				}
				if isNear != slices.Contains(found, pages[b].URL) {
					wrong++
				}
			}
		}
		t.Logf("at %v: %d wrong, of %d pairs", threshold, wrong, pairs)
		if pairs == 0 || wrong > pairs/1000 { // Two pairs of words may have one hash.
			t.Errorf("at %v: %d wrong, of %d pairs", threshold, wrong, pairs)
		}
	}
	equal(t, "groups at 0.9", indexOf(t, 0.9, pages).Groups(), sitewalk.NearDuplicates(pages))
}

func TestTheIndexFindsPairsAtItsThresholdUnderATemplate(t *testing.T) {
	// Any two pages are a third alike, which crowds the buckets; neighbours are a half.
	var texts []string
	for i := range 600 {
		texts = append(texts, prose(0, 61)+prose(1+i/2, 20)+prose(5000+i, 40))
	}
	equal(t, "groups", len(indexOf(t, 0.5, signed(texts...)).Groups()), 300)
}

func TestTheIndexReplacesAndRemoves(t *testing.T) {
	one, other := prose(1, 50), prose(2, 50)
	pages := signed(one, one, one, one, one, other)
	index := indexOf(t, 0.9, pages)
	clear(pages[1].Signature) // The index has its own.
	equal(t, "replacing", index.Add("00002", sitewalk.Sign(other)), nil)
	equal(t, "replacing with no words", index.Add("00004", sitewalk.Sign("")), nil)
	index.Remove("00000")
	index.Remove("never added")
	equal(t, "groups", index.Groups(), [][]string{{"00001", "00003"}, {"00002", "00005"}})
	equal(t, "near the first text", urlsNear(t, index, sitewalk.Sign(one)), []string{"00001", "00003"})
	equal(t, "near no words", urlsNear(t, index, nil), nil)
}

func TestTheIndexRefusesBadInput(t *testing.T) {
	for _, threshold := range []float64{0, 0.09, -1, 1.01, 90, math.NaN()} {
		_, err := sitewalk.NewDuplicateIndex(threshold)
		wantError(t, err, "must be from 0.1 to 1")
		equal(t, "the error matches", errors.Is(err, sitewalk.ErrInvalid), true)
	}
	pages := signed("some words")
	index := indexOf(t, 0.9, pages)
	for _, signature := range []sitewalk.Signature{[]byte("plain text"), {1}, {1, 0x80}, {1, 5, 0}, {1, 0x80, 0x80, 0x80, 0x08}} {
		_, err := index.Near(signature)
		equal(t, "Near's error matches", errors.Is(err, sitewalk.ErrInvalid), true)
		wantError(t, index.Add("00000", signature), "00000: invalid signature")
	}
	equal(t, "what it had", urlsNear(t, index, pages[0].Signature), []string{"00000"})
}

func TestTheIndexIsSafeForConcurrentUse(t *testing.T) {
	index, signature := indexOf(t, 0.7, nil), sitewalk.Sign(prose(1, 50))
	var users sync.WaitGroup
	for _, url := range []string{"a", "b", "c"} {
		users.Go(func() {
			for range 50 {
				index.Remove(url)
				index.Groups()
				equal(t, "adding", index.Add(url, signature), nil)
				equal(t, "it is found", slices.Contains(urlsNear(t, index, signature), url), true)
			}
		})
	}
	users.Wait()
	equal(t, "groups", index.Groups(), [][]string{{"a", "b", "c"}})
}
