package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/schema"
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
	for page, err := range s.read(ctx, s.all(), parts{details: true}) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		graph := schema.Read(page.details.StructuredData)
		tally.note(FactPageType, string(s.pageType(page, graph, links)), "", page.index)
		tally.note(FactLanguage, languageTag(page.Language), "", page.index)
		for _, name := range page.SchemaTypes {
			tally.note(FactSchemaType, name, "", page.index)
		}
		for _, contact := range contactsOn(page.index, graph, links) {
			tally.note(FactKind(contact.Kind), contact.Value, contact.Name, page.index)
		}
	}
	drafts := map[FactKind][]factDraft{}
	for kind, values := range tally {
		drafts[kind] = mergeWordings(kind, values)
	}
	return drafts, nil
}

// contactsOn is the one place where a page's business details are read.
func contactsOn(page int, graph *schema.Graph, links *linkTable) []business.Contact {
	var outside []storage.Link
	for _, row := range links.rows[page] {
		if form := &links.forms[row.form]; !form.internal {
			outside = append(outside, storage.Link{URL: form.url})
		}
	}
	return business.Contacts(graph, outside)
}

// mergeWordings makes one fact of a contact detail that is written in several ways. It prefers the wording
// of structured data, which is meant to be read, to that of a link, and then the one on most pages.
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
