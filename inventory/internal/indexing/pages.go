package indexing

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/internal/search/textindex"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Text is a page as a search divides it.
type Text struct {
	*model.LaidOut
	Sections []content.Section
}

// TextOf divides a page.
func TextOf(page *model.LaidOut) *Text { return &Text{page, content.Sections(&page.Page)} }

// Asides returns the blocks that are not main content.
func (t *Text) Asides() (blocks []string) {
	for i := range t.Blocks {
		if block := &t.Blocks[i]; !block.Main && block.Text.End > block.Text.Start {
			blocks = append(blocks, t.TextOf(block))
		}
	}
	return blocks
}

// checksum changes if the page is divided in another way.
func (t *Text) checksum() uint32 {
	var sum uint64
	for _, section := range t.Sections {
		sum = 31*sum + xxhash.Sum64String(section.Text)
	}
	return uint32(sum)
}

// blocksIn returns those that start within a span.
func (t *Text) blocksIn(span storage.Span) []layout.Block {
	from := func(at int) int {
		return sort.Search(len(t.Blocks), func(i int) bool { return t.Blocks[i].Text.Start >= at })
	}
	return t.Blocks[from(span.Start):from(span.End)]
}

// describe returns what is indexed of a page.
func (s *Source) describe(laidOut *model.LaidOut, patterns titles.Site) *textindex.Page {
	text, row := TextOf(laidOut), laidOut.Row
	links := s.linksOf(text)
	page := &textindex.Page{
		Language: s.languageOf(row),
		Names:    namesOf(row, patterns),
		Asides:   append(text.Asides(), row.Title, row.H1),
		Links:    make([]textindex.Link, 0, len(links)),
		Checksum: text.checksum(),
	}
	borrowed := borrowedIn(text, links)
	for _, section := range text.Sections {
		passage := text.passageOf(section)
		passage.Borrowed = borrowed.shareOf(section.Span)
		page.Passages = append(page.Passages, passage)
	}
	for _, link := range links {
		if link.target != row && link.describes() {
			fragment := urls.Unescape(link.Fragment)
			page.Links = append(page.Links, textindex.Link{Page: s.numbers[link.target], Fragment: fragment, Text: link.Anchor})
		}
	}
	return page
}

func (s *Source) languageOf(page *model.Row) stemming.Language {
	return stemming.LanguageOf(model.PrimaryLanguage(cmp.Or(page.Language, s.HomeLanguage())))
}

// namesOf leaves out the site's name, which only the title as a whole has, among the asides.
func namesOf(page *model.Row, patterns titles.Site) []string {
	return slices.Collect(titles.Parts(cmp.Or(patterns.Own(page.Title), page.H1, page.Title)))
}

// passageOf leaves the page's H1 out of the context, as its title says the same.
func (t *Text) passageOf(section content.Section) textindex.Passage {
	passage := textindex.Passage{Body: section.Text}
	if last := len(section.Headings) - 1; last >= 0 {
		passage.Heading, passage.Context = section.Headings[last], section.Headings[:last]
	}
	if len(passage.Context) > 0 && strings.Contains(t.Row.Title, passage.Context[0]) {
		passage.Context = passage.Context[1:]
	}
	for _, block := range t.blocksIn(section.Span) {
		if block.Anchor != "" {
			passage.Fragments = append(passage.Fragments, block.Anchor)
		}
	}
	return passage
}

// link is one that leads to another page of content, or to a place on its own.
type link struct {
	*storage.Link
	target *model.Row
}

func (s *Source) linksOf(page *Text) []link {
	links := make([]link, 0, len(page.Links))
	var target *model.Row
	for i := range page.Links {
		if i == 0 || page.Links[i].URL != page.Links[i-1].URL { // A table of contents has many to one page.
			target = s.Landing(page.Links[i].URL)
		}
		if target.IsContent() && (s.Original(target) != page.Row || page.Links[i].Fragment != "") {
			links = append(links, link{&page.Links[i], s.Original(target)})
		}
	}
	return links
}

// describes reports whether its text says something of its target, as "Next" and "click here" do not.
func (l link) describes() bool {
	key := model.LinkKey{Anchor: l.Anchor, Rel: l.Rel, HasFragment: l.Fragment != ""}
	return l.Anchor != "" && !key.IsStep() && !textutil.IsStockPhrase(l.Anchor)
}
