package inventory

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/storage"
)

// furnitureSample is how many pages are read to tell what a site repeats.
const furnitureSample = 1000

// furniture is what many of a site's pages share: blocks of text such as its menu and its footer, and its name in titles.
type furniture struct {
	repeated map[uint64]bool
	titles   titles.Site
}

func (s *snapshot) readFurniture(ctx context.Context) (*furniture, error) {
	return s.furniture.get(ctx, func() (*furniture, error) {
		type worded struct {
			language string
			hash     uint64
		}
		type tally struct {
			pages, last int
			isLabel     bool
		}
		sample, blocks, speaking := s.sample(s.unlikePages(), furnitureSample), map[worded]tally{}, map[string]int{}
		for c, err := range s.read(ctx, sample, parts{text: true}) {
			if err != nil {
				return nil, err
			}
			language := primaryLanguage(c.Language)
			speaking[language]++
			for block := range strings.SplitSeq(c.text, "\n") {
				if key := (worded{language, xxhash.Sum64String(block)}); blocks[key].last != c.index+1 {
					blocks[key] = tally{blocks[key].pages + 1, c.index + 1, isLabel(block)}
				}
			}
		}
		f := &furniture{repeated: map[uint64]bool{}, titles: s.readTitles(sample)}
		for key, block := range blocks {
			// It takes most pages of a small site. On a large one a section's menu is on few, but so is a
			// sentence that tells something of each, such as a warning about nuts.
			pages, oneIn := speaking[key.language], 3
			if block.isLabel {
				oneIn = 20
			}
			if block.pages >= max(3, min(pages/2+1, 10), pages/oneIn) {
				f.repeated[key.hash] = true
			}
		}
		return f, nil
	})
}

// isLabel reports whether a block could be an item of a menu.
func isLabel(block string) bool {
	const longest = 40
	return len(block) <= longest && !strings.HasSuffix(block, ".") && !strings.HasSuffix(block, "。")
}

// unlikePages returns every page but the second and later of each group of near-duplicates.
func (s *snapshot) unlikePages() []int {
	met := map[int]bool{}
	return slices.DeleteFunc(s.all(), func(page int) bool {
		group := s.pages[page].Graph.DuplicateGroup
		repeated := met[group]
		met[group] = group != 0
		return repeated
	})
}

// sample returns up to n of some pages, in order. They are chosen by URL, so a recrawl chooses the same.
func (s *snapshot) sample(pages []int, n int) []int {
	if len(pages) <= n {
		return pages
	}
	lot := func(page int) uint64 { return xxhash.Sum64String(s.pages[page].URL) }
	lots := make([]uint64, len(pages))
	for i, page := range pages {
		lots[i] = lot(page)
	}
	slices.Sort(lots)
	return slices.DeleteFunc(slices.Clone(pages), func(page int) bool { return lot(page) >= lots[n] })
}

// ownBlocks yields the blocks of a page's main content that are not furniture, each with where it lies in the
// page's text. The content needs its text and details.
func (f *furniture) ownBlocks(c *content) iter.Seq2[storage.Span, string] {
	within := c.main()
	return func(yield func(storage.Span, string) bool) {
		at := within.Start
		for block := range strings.SplitSeq(c.text[within.Start:within.End], "\n") {
			span := storage.Span{Start: at, End: at + len(block)}
			if at = span.End + 1; block != "" && !f.repeated[xxhash.Sum64String(block)] && !yield(span, block) {
				return
			}
		}
	}
}

// main returns where a page's main content lies in its text. That is all of it if none is marked, or if what is
// marked has a small part of its words, as the first article of a list does.
func (c *content) main() storage.Span {
	const bytesPerWord = 6
	marked := c.details.Main
	if marked == nil || marked.End > len(c.text) || 4*(marked.End-marked.Start) <= min(bytesPerWord*c.WordCount, len(c.text)) {
		return storage.Span{End: len(c.text)}
	}
	return *marked
}

// ownText returns the blocks of [furniture.ownBlocks], a line each.
func (f *furniture) ownText(c *content) string {
	var text strings.Builder
	text.Grow(len(c.text) + 1)
	for _, block := range f.ownBlocks(c) {
		text.WriteString(block)
		text.WriteByte('\n')
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// ownTitle returns a page's title without the site's name, unless that is all of it, and then its H1 if that says more.
func (f *furniture) ownTitle(c *content) string {
	title := cmp.Or(f.titles.Own(c.Title), c.Title)
	if !strings.Contains(c.Title, c.H1) {
		title += " " + c.H1
	}
	return title
}

// passage returns what a page's vector is made from: its title and H1 on one line, and then its description
// and own text. It is empty if the page has none of these.
func (f *furniture) passage(c *content) string {
	if passage := f.ownTitle(c) + "\n" + c.Description + "\n" + f.ownText(c); strings.TrimSpace(passage) != "" {
		return passage
	}
	return ""
}

// passage is the text that stands for a page.
type passage struct {
	page int
	text string
}

// passages yields those of some pages, passing over the pages that have none.
func (s *snapshot) passages(ctx context.Context, pages []int) iter.Seq2[passage, error] {
	return func(yield func(passage, error) bool) {
		furniture, err := s.readFurniture(ctx)
		if err != nil {
			yield(passage{}, err)
			return
		}
		for c, err := range s.read(ctx, pages, parts{text: true, details: true}) {
			if err != nil {
				yield(passage{}, err)
				return
			}
			if text := furniture.passage(c); text != "" && !yield(passage{c.index, text}, nil) {
				return
			}
		}
	}
}
