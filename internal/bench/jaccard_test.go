//go:build unix

package main

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"github.com/sitewalk-go/sitewalk/storage"
)

// This reads pages with none of sitewalk's code: from a parsed tree, with a regular
// expression for words, and with every pair of pages compared exactly.

var (
	word     = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}ー]|(?:[^\P{L}\p{Han}\p{Hiragana}\p{Katakana}ー]|[\p{N}\p{M}_])+`)
	unshown  = strings.Fields("head script style template select textarea iframe rt rp")
	runsInto = strings.Fields("a abbr acronym b big cite code dfn em font i kbd label mark q s samp small span strong sub sup tt u var wbr")
)

func visibleText(text *strings.Builder, node *html.Node) {
	hidden := slices.ContainsFunc(node.Attr, func(attr html.Attribute) bool { return attr.Key == "hidden" })
	if node.Type == html.TextNode {
		text.WriteString(node.Data)
		return
	}
	if node.Type == html.CommentNode || hidden || slices.Contains(unshown, node.Data) {
		return
	}
	if !slices.Contains(runsInto, node.Data) {
		text.WriteByte(' ')
		defer text.WriteByte(' ')
	}
	for child := range node.ChildNodes() {
		visibleText(text, child)
	}
}

// wordPairs returns a page's set of word pairs, as sorted numbers from ids.
func wordPairs(t *testing.T, page []byte, ids map[[2]string]int32) (pairs []int32) {
	t.Helper()
	decoded, err := charset.NewReader(bytes.NewReader(page), "text/html")
	if err != nil {
		t.Fatal(err)
	}
	tree, err := html.ParseWithOptions(decoded, html.ParseOptionEnableScripting(false))
	if err != nil {
		t.Fatal(err)
	}
	var text strings.Builder
	asSeen(tree)
	visibleText(&text, tree)
	words := word.FindAllString(strings.ToLower(text.String()), -1)
	for i := 1; i < len(words); i++ {
		pair := [2]string(words[i-1:])
		if ids[pair] == 0 {
			ids[pair] = int32(len(ids) + 1)
		}
		pairs = append(pairs, ids[pair])
	}
	slices.Sort(pairs)
	return slices.Compact(pairs)
}

func TestNearDuplicatesAgreeWithExactJaccard(t *testing.T) {
	crawl, pages := crawlRealSite(t)
	pages = slices.DeleteFunc(pages, func(page storage.Page) bool { return page.Outcome != storage.OutcomeOK })
	sets, ids := make([][]int32, len(pages)), map[[2]string]int32{}
	for i, page := range pages {
		body, err := crawl.HTML(t.Context(), page)
		if err != nil {
			t.Fatal(err)
		}
		sets[i] = wordPairs(t, body, ids)
	}

	best, holder := make([]float64, len(pages)), make([]int, len(ids)+1)
	alike, missed, closestMiss := 0, 0, 0.0
	for i, a := range sets {
		for _, pair := range a {
			holder[pair] = i + 1
		}
		for j, b := range sets[:i] {
			if 100*min(len(a), len(b)) <= 80*max(len(a), len(b)) {
				continue // Their sizes alone keep them at 0.8 or under.
			}
			shared := 0
			for _, pair := range b {
				if holder[pair] == i+1 {
					shared++
				}
			}
			similarity := float64(shared) / float64(len(a)+len(b)-shared)
			best[i], best[j] = max(best[i], similarity), max(best[j], similarity)
			if similarity < 0.9 {
				continue
			}
			alike++
			if group := pages[i].Graph.DuplicateGroup; group == 0 || group != pages[j].Graph.DuplicateGroup {
				missed++
				closestMiss = max(closestMiss, similarity)
				if similarity >= 0.92 {
					t.Errorf("%s and %s are %.3f alike and not in one group", pages[i].URL, pages[j].URL, similarity)
				}
			}
		}
	}
	grouped, weakest := 0, 1.0
	for i, page := range pages {
		if page.Graph.DuplicateGroup != 0 {
			grouped++
			weakest = min(weakest, best[i])
			if best[i] < 0.88 {
				t.Errorf("%s is in a group, and its best match is %.3f", page.URL, best[i])
			}
		}
	}
	t.Logf("%d pages; %d pairs at 0.9 or more, of which %d are missed, the closest at %.4f; %d pages grouped, the weakest at %.4f",
		len(pages), alike, missed, closestMiss, grouped, weakest)
	if alike == 0 {
		t.Error("the site has no near-duplicates to find")
	}
}
