// Package facts finds a site's sections, hubs and contact details.
package facts

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Draft is a fact with all the pages that it covers, each once.
type Draft struct {
	Value, Label string
	Pages        []*model.Row
}

// Tally has the pages that state each value of one kind.
type Tally map[string]*Draft

// Add notes that a page states a value, unless that is empty.
func (t Tally) Add(value, label string, page *model.Row) {
	if value == "" {
		return
	}
	draft := t[value]
	if draft == nil {
		draft = &Draft{Value: strings.Clone(value)}
		t[draft.Value] = draft
	}
	draft.Label = cmp.Or(draft.Label, label)
	if len(draft.Pages) == 0 || draft.Pages[len(draft.Pages)-1] != page {
		draft.Pages = append(draft.Pages, page)
	}
}

// Drafts makes one fact of a contact detail that is written in several ways. It prefers the wording of
// structured data, which has a label, to that of a link or text, and then the one on most pages.
func (t Tally) Drafts(kind business.Kind) (merged []Draft) {
	values := slices.SortedFunc(maps.Keys(t), func(a, b string) int {
		return cmp.Or(min(len(t[b].Label), 1)-min(len(t[a].Label), 1), len(t[b].Pages)-len(t[a].Pages), strings.Compare(a, b))
	})
	for _, wordings := range business.Wordings(kind, values) {
		draft := Draft{Value: wordings[0]}
		for _, wording := range wordings {
			draft.Label = cmp.Or(draft.Label, t[wording].Label)
			draft.Pages = append(draft.Pages, t[wording].Pages...)
		}
		draft.Pages = model.Unique(draft.Pages)
		merged = append(merged, draft)
	}
	return merged
}

// AllExtracted reports whether an extractor read the business details of every page.
func AllExtracted(pages []*model.Row) bool {
	for _, page := range pages {
		if _, ok := business.Extracted(page.Page); !ok {
			return false
		}
	}
	return true
}

// Contacts returns the business details that the crawl read from a page, or else those in what it kept.
func Contacts(page *model.Content, links *model.LinkTable) []business.Contact {
	if details, ok := business.Extracted(page.Page); ok {
		return details.Contacts
	}
	kept := business.Page{StructuredData: page.Details.StructuredData, Text: page.Text, Main: page.Details.Main}
	for _, form := range links.On(page.Row) {
		if !form.Internal {
			kept.Links = append(kept.Links, storage.Link{URL: form.URL, Anchor: form.Anchor, Region: form.Region})
		}
	}
	return business.Read(kept, nil).Contacts
}
