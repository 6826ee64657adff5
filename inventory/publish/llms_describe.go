package publish

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/layout"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/search/titles"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

const (
	maxTitleBytes = 150
	maxNoteBytes  = 200
	// minNoteWords is the fewest of a paragraph that says what its page is about, and is no byline or label.
	minNoteWords = 8
)

// describer finds the words for a site and its pages.
type describer struct {
	*selection
	titles titles.Site
	// front is the homepage, or under another base the page that stands for it.
	front *model.Row
	// described counts the pages that have each description.
	described map[string]int
}

func newDescriber(s *selection) *describer {
	d := &describer{selection: s, titles: model.TitlePatterns(s.Content), described: map[string]int{}}
	for _, page := range s.pages {
		if page.Graph.FirstPage == "" {
			d.described[page.Description]++
		}
	}
	d.front = slices.MinFunc(s.pages, func(a, b *model.Row) int {
		return cmp.Or(snapshot.ByDepth(a, b), len(a.URL)-len(b.URL))
	})
	if page := s.Landing(s.source.Base); slices.Contains(s.pages, page) {
		d.front = page
	}
	return d
}

// site returns the site's name and description.
func (d *describer) site(ctx context.Context) (name, description string, err error) {
	err = d.VisitOwn(ctx, []*model.Row{d.front}, model.Details, func(page *model.LaidOut, template *model.Boilerplate) {
		name = cmp.Or(meta(page, "og:site_name"), d.sharedName(), d.front.Title, d.front.H1, urls.Host(d.front.URL))
		description = cmp.Or(d.front.Description, meta(page, "og:description"), d.tagline(name))
		if description == "" && !listsOthers(d.front) {
			description = opening(page, template)
		}
	})
	return shorten(name, maxTitleBytes), shorten(description, 2*maxNoteBytes), err
}

// sharedName returns what most titles begin or end with, and for choice what the front page's has too.
func (d *describer) sharedName() string {
	names := d.titles.Names()
	slices.SortStableFunc(names, func(a, b string) int { return len(a) - len(b) })
	if i := slices.IndexFunc(names, func(name string) bool { return strings.Contains(d.front.Title, name) }); i >= 0 {
		return names[i]
	}
	return cmp.Or(names...)
}

// listsOthers reports whether a page's text is mostly that of other pages, as is a blog's front page's.
func listsOthers(page *model.Row) bool {
	return page.IsListPage() || page.Skeleton != nil && page.Skeleton.Teasers > 1 && page.Skeleton.Listed > page.Skeleton.Prose
}

// tagline returns what the front page's title says beside the site's name, if that is more than a label such as "Home".
func (d *describer) tagline(name string) string {
	const minWords = 3
	if own := d.titles.Own(d.front.Title); own != name && textutil.Count(own) >= minWords {
		return own
	}
	return ""
}

func (d *describer) links(ctx context.Context, pages []*model.Row) (links []Link, err error) {
	err = d.VisitOwn(ctx, pages, model.Details, func(page *model.LaidOut, template *model.Boilerplate) {
		links = append(links, Link{URL: page.Row.URL, Title: d.title(page.Row), Note: d.note(page, template)})
	})
	return links, err
}

// title calls the homepage by the site's name, as the rest of its title is a tagline.
func (d *describer) title(page *model.Row) string {
	if d.IsHome(page) {
		return shorten(cmp.Or(d.sharedName(), page.Title, page.H1, urls.Host(page.URL)), maxTitleBytes)
	}
	return shorten(cmp.Or(d.titles.Own(page.Title), page.H1, page.Title, urls.Unescape(urls.RequestURI(page.URL))), maxTitleBytes)
}

// note passes over a description that is only a label or that many pages have, and over the text of a listing.
func (d *describer) note(page *model.LaidOut, template *model.Boilerplate) string {
	const manyPages, minWords = 3, 3
	switch row := page.Row; {
	case textutil.Count(row.Description) >= minWords && d.described[row.Description] < manyPages && row.Description != row.Title:
		return shorten(row.Description, maxNoteBytes)
	case listsOthers(row):
		return ""
	}
	return shorten(opening(page, template), maxNoteBytes)
}

func meta(page *model.LaidOut, name string) string {
	for _, tag := range page.Details.Meta {
		if tag.Name == name {
			return strings.TrimSpace(tag.Content)
		}
	}
	return ""
}

// opening returns the first paragraph of a page's own text. Sentences are preferred to other lines.
func opening(page *model.LaidOut, template *model.Boilerplate) (first string) {
	for block, line := range template.OwnLines(&page.Page) {
		if block.Kind != layout.Paragraph || block.Linked {
			continue
		}
		if textutil.Count(line) >= minNoteWords && strings.ContainsAny(line, ".!?。！？") {
			return line
		}
		first = cmp.Or(first, line)
	}
	return first
}

// shorten puts a text on one line, and cuts it after a sentence or else a word. The result does not hold on to the text.
func shorten(text string, limit int) string {
	text = oneLine(text)
	if len(text) <= limit {
		return strings.Clone(text)
	}
	text = textutil.Truncate(text, limit)
	for _, stop := range []string{". ", "。"} {
		if end := strings.LastIndex(text, stop); end > limit/3 {
			return text[:end] + strings.TrimSpace(stop)
		}
	}
	if end := strings.LastIndexByte(text, ' '); end > limit/2 {
		text = text[:end]
	}
	return strings.TrimRight(text, ",;: ") + "…"
}
