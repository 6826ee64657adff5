package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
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
func (s *snapshot) statedFacts(ctx context.Context, links *linkTable) (map[FactKind][]factDraft, error) {
	tally := factTally{}
	// An excerpt may end in the middle of a detail.
	needsText := !s.keptLittle() && !s.hasBusinessDetails()
	for page, err := range s.read(ctx, s.all(), parts{details: true, text: needsText}) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		graph := schema.Read(page.details.StructuredData)
		tally.note(FactPageType, string(s.pageType(page, graph, links)), "", page.index)
		tally.note(FactLanguage, languageTag(page.Language), "", page.index)
		for _, name := range page.SchemaTypes {
			tally.note(FactSchemaType, name, "", page.index)
		}
		for _, contact := range contactsOn(page, links) {
			tally.note(FactKind(contact.Kind), contact.Value, contact.Name, page.index)
		}
	}
	drafts := map[FactKind][]factDraft{}
	for kind, values := range tally {
		drafts[kind] = mergeWordings(kind, values)
	}
	return drafts, nil
}

// hasBusinessDetails reports whether an extractor read those of every page.
func (s *snapshot) hasBusinessDetails() bool {
	for i := range s.pages {
		if _, ok := business.Extracted(&s.pages[i]); !ok {
			return false
		}
	}
	return true
}

// contactsOn returns the business details that the crawl read from a page, or else those in what it kept.
func contactsOn(page *content, links *linkTable) []business.Contact {
	if details, ok := business.Extracted(page.Page); ok {
		return details.Contacts
	}
	kept := business.Page{StructuredData: page.details.StructuredData, Text: page.text, Main: page.details.Main}
	for _, row := range links.rows[page.index] {
		if form := &links.forms[row.form]; !form.internal {
			kept.Links = append(kept.Links, storage.Link{URL: form.url, Anchor: form.anchor, Region: form.region})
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
