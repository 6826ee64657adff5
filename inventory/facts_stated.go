package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// factTally has the pages that state each value of each kind. Pages are noted in order.
type factTally map[FactKind]map[string]*factDraft

func (t factTally) note(kind FactKind, value, label string, page int) {
	if value == "" {
		return
	}
	if t[kind] == nil {
		t[kind] = map[string]*factDraft{}
	}
	draft := t[kind][value]
	if draft == nil {
		draft = &factDraft{value: strings.Clone(value)}
		t[kind][draft.value] = draft
	}
	if draft.label = cmp.Or(draft.label, label); len(draft.pages) == 0 || draft.pages[len(draft.pages)-1] != page {
		draft.pages = append(draft.pages, page)
	}
}

// statedFacts returns the facts that each page gives by itself.
func (s *cachedCrawl) statedFacts(ctx context.Context, links *model.LinkTable) (map[FactKind][]factDraft, error) {
	tally := factTally{}
	// An excerpt may end in the middle of a detail.
	parts := model.Details
	if !s.Minimal && !s.hasBusinessDetails() {
		parts |= model.Text
	}
	for page, err := range s.Read(ctx, s.Pages, parts) {
		if err != nil {
			return nil, err
		}
		graph := schema.Read(page.Details.StructuredData)
		tally.note(FactPageType, string(s.pageType(page, graph, links)), "", page.PageID)
		tally.note(FactLanguage, model.LanguageTag(page.Language), "", page.PageID)
		for _, name := range page.SchemaTypes {
			tally.note(FactSchemaType, name, "", page.PageID)
		}
		for _, contact := range contactsOn(page, links) {
			tally.note(FactKind(contact.Kind), contact.Value, contact.Name, page.PageID)
		}
	}
	drafts := map[FactKind][]factDraft{}
	for kind, values := range tally {
		drafts[kind] = mergeWordings(kind, values)
	}
	return drafts, nil
}

// hasBusinessDetails reports whether an extractor read those of every page.
func (s *cachedCrawl) hasBusinessDetails() bool {
	for _, page := range s.Pages {
		if _, ok := business.Extracted(page.Page); !ok {
			return false
		}
	}
	return true
}

// contactsOn returns the business details that the crawl read from a page, or else those in what it kept.
func contactsOn(page *model.Content, links *model.LinkTable) []business.Contact {
	if details, ok := business.Extracted(page.Page); ok {
		return details.Contacts
	}
	kept := business.Page{StructuredData: page.Details.StructuredData, Text: page.Text, Main: page.Details.Main}
	for _, row := range links.ByPage[page.PageID] {
		if form := &links.Forms[row.Form]; !form.Internal {
			kept.Links = append(kept.Links, storage.Link{URL: form.URL, Anchor: form.Anchor, Region: form.Region})
		}
	}
	return business.Read(kept, nil).Contacts
}

// mergeWordings makes one fact of a contact detail that is written in several ways. It prefers the wording
// of structured data, which is meant to be read, to that of a link or text, and then the one on most pages.
func mergeWordings(kind FactKind, drafts map[string]*factDraft) (merged []factDraft) {
	values := slices.SortedFunc(maps.Keys(drafts), func(a, b string) int {
		return cmp.Or(min(len(drafts[b].label), 1)-min(len(drafts[a].label), 1), len(drafts[b].pages)-len(drafts[a].pages), strings.Compare(a, b))
	})
	for _, wordings := range business.Wordings(business.Kind(kind), values) {
		draft := factDraft{value: wordings[0], label: drafts[wordings[0]].label}
		for _, wording := range wordings {
			draft.label, draft.pages = cmp.Or(draft.label, drafts[wording].label), append(draft.pages, drafts[wording].pages...)
		}
		slices.Sort(draft.pages)
		draft.pages = slices.Compact(draft.pages)
		merged = append(merged, draft)
	}
	return merged
}
