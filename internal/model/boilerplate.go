package model

import (
	"cmp"
	"context"
	"iter"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/classify"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
)

// Prevalence is how widely some pages repeat a block of text or a link.
type Prevalence uint8

// The levels. Each meets the conditions of those before it.
const (
	Rare       Prevalence = iota
	Repeated              // on three pages, and one in twenty: it does not identify a page
	Common                // on ten pages, or most if that is fewer: a short label is boilerplate
	Widespread            // on a third: any text is boilerplate, which a warning on one section's pages is not
	Dominant              // on four pages, and most: a link is boilerplate, which one to a much-cited page is not
)

// PrevalenceOf is the rule that tells a template from content, for what is on count of some pages.
func PrevalenceOf(count, pages int) Prevalence {
	switch most := pages/2 + 1; {
	case count < max(3, pages/20):
		return Rare
	case count < min(10, most):
		return Repeated
	case count < pages/3:
		return Common
	case count < max(4, most):
		return Widespread
	}
	return Dominant
}

// boilerplateSample is how many pages are read to find what a site repeats.
const boilerplateSample = 1000

// Boilerplate is the text of a site's templates: blocks such as its menu and its footer, and its name in titles.
// Stored vectors are keyed by the text that it leaves, so a change to it has every page embedded again.
type Boilerplate struct {
	// blocks has true for the hash of each block that is boilerplate in some language, and false for one that is only [Repeated].
	blocks map[uint64]bool
	titles titles.Site
	// templates are by primary language.
	templates map[string]*template
}

// Boilerplate returns the site's, which is found once. The site must have its link graph.
func (s *Site) Boilerplate(ctx context.Context) (*Boilerplate, error) {
	return s.boilerplate.Get(ctx, func() (*Boilerplate, error) { return s.findBoilerplate(ctx) })
}

func (s *Site) findBoilerplate(ctx context.Context) (*Boilerplate, error) {
	type blockKey struct {
		language string
		hash     uint64
	}
	type tally struct {
		pages   int
		last    *Row
		isLabel bool
	}
	sample := Sample(s.distinctPages(), boilerplateSample)
	blocks, templates := map[blockKey]tally{}, map[string]*template{}
	chooseAlone := func(page *LaidOut) *LaidOut {
		classify.Choose(&page.Page, nil)
		return page
	}
	for page, err := range scanLayouts(ctx, s, sample, 0, chooseAlone) {
		if err != nil {
			return nil, err
		}
		language := PrimaryLanguage(page.Row.Language)
		if templates[language] == nil {
			templates[language] = &template{blocks: map[uint64]pageCount{}, places: map[uint16]placeCount{}}
		}
		templates[language].add(&page.Page, page.Row.Graph.Depth != nil && *page.Row.Graph.Depth == 0)
		for block := range strings.SplitSeq(ends(page.Text), "\n") {
			if key := (blockKey{language, xxhash.Sum64String(block)}); blocks[key].last != page.Row {
				blocks[key] = tally{blocks[key].pages + 1, page.Row, isLabel(block)}
			}
		}
	}
	b := &Boilerplate{blocks: map[uint64]bool{}, titles: TitlePatterns(sample), templates: templates}
	for _, template := range templates {
		template.finish()
	}
	inAnyLanguage := make(map[uint64]int, len(blocks))
	for key, block := range blocks {
		inAnyLanguage[key.hash] += block.pages
		if level := PrevalenceOf(block.pages, templates[key.language].pages); level >= Widespread || level == Common && block.isLabel {
			b.blocks[key.hash] = true
		} else if !b.blocks[key.hash] && PrevalenceOf(inAnyLanguage[key.hash], len(sample)) >= Repeated {
			b.blocks[key.hash] = false
		}
	}
	return b, nil
}

// ends leaves out the middle of a long text. A template lies around the content, and counting every line would take much memory.
func ends(text string) string {
	const kept = 32 << 10
	if len(text) <= 2*kept {
		return text
	}
	return text[:kept] + "\n" + text[len(text)-kept:]
}

// isLabel reports whether a block could be an item of a menu.
func isLabel(block string) bool {
	const longest = 40
	return len(block) <= longest && !strings.HasSuffix(block, ".") && !strings.HasSuffix(block, "。")
}

// distinctPages returns every HTML page of content but the second and later of each group of near-duplicates.
func (s *Site) distinctPages() []*Row {
	seen := map[int]bool{}
	return Filter(Filter(s.ContentPages(), (*Row).IsHTML), func(page *Row) bool {
		group := page.Graph.DuplicateGroup
		isFirst := !seen[group]
		seen[group] = group != 0
		return isFirst
	})
}

// IsRepeated reports whether a block is at least [Repeated], whether or not it is boilerplate.
func (b *Boilerplate) IsRepeated(block string) bool {
	_, ok := b.blocks[xxhash.Sum64String(block)]
	return ok
}

// OwnLines yields each line of a page's main content that is not boilerplate, as a block of its own, with its text.
func (b *Boilerplate) OwnLines(page *layout.Page) iter.Seq2[layout.Block, string] {
	return func(yield func(layout.Block, string) bool) {
		for _, block := range page.Blocks {
			if !block.Main {
				continue
			}
			for line := range strings.SplitSeq(page.TextOf(&block), "\n") {
				block.Text.End = block.Text.Start + len(line)
				if line != "" && !b.blocks[xxhash.Sum64String(line)] && !yield(block, line) {
					return
				}
				block.Text.Start = block.Text.End + 1
			}
		}
	}
}

// OwnText joins the lines of [Boilerplate.OwnLines].
func (b *Boilerplate) OwnText(page *layout.Page) string {
	var lines []string
	for _, line := range b.OwnLines(page) {
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

// OwnTitle returns a page's title without the site's name, unless that is all of it, and then its H1 if that says more.
func (b *Boilerplate) OwnTitle(page *Row) string {
	title := cmp.Or(b.titles.Own(page.Title), page.Title)
	if !strings.Contains(page.Title, page.H1) {
		title += " " + page.H1
	}
	return title
}
