package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// FactKind is what a fact is about. Later releases may add kinds.
type FactKind string

// The kinds, and what a fact's Value is for each.
const (
	FactSection    FactKind = "section"     // how its URLs start: a folder, or a name and "*"
	FactHub        FactKind = "hub"         // the URL of a page whose own links lead to a part of the site
	FactPageType   FactKind = "page_type"   // a [PageType]
	FactSchemaType FactKind = "schema_type" // a type in structured data, such as "Product"
	FactLanguage   FactKind = "language"    // a declared language, such as "pt-BR"
	FactPhone      FactKind = "phone"       // this and the rest as the site writes them
	FactEmail      FactKind = "email"
	FactAddress    FactKind = "address"
	FactHours      FactKind = "hours"
)

// FactKinds returns the kinds, in the order in which facts are listed.
func FactKinds() []FactKind {
	return []FactKind{FactSection, FactHub, FactPageType, FactSchemaType, FactLanguage, FactPhone, FactEmail, FactAddress, FactHours}
}

// Fact is something that a crawl shows of its site.
type Fact struct {
	Kind  FactKind `json:"kind"`
	Value string   `json:"value"`
	// Label is the title of a hub or of a section's front page, or the business that a contact detail is of.
	Label string `json:"label,omitempty"`
	// Pages is how many pages it covers: those in a section, those that a hub leads to, and otherwise those
	// that state it. Sources are at most five of them, the best linked first.
	Pages   int      `json:"pages"`
	Sources []string `json:"sources"`
	Crawl   int64    `json:"crawl"`
}

// FactSheet is the facts of one crawl.
type FactSheet struct {
	Site  string `json:"site"`
	Crawl int64  `json:"crawl"`
	// Pages is how many ok pages the crawl has, not counting utility pages.
	Pages int `json:"pages"`
	// Complete is the crawl's. Unknown says why counts may be too low and facts missing: the crawl is
	// incomplete, left URLs out by pattern, or kept too little. It is empty otherwise.
	Complete bool   `json:"complete"`
	Unknown  string `json:"unknown,omitempty"`
	// Facts are in the order of [FactKinds], and then those that cover most pages come first.
	Facts []Fact `json:"facts"`
	// Omitted counts the facts left out of each kind that has more than 200.
	Omitted map[FactKind]int `json:"omitted,omitempty"`
}

const (
	maxFactSources = 5
	maxFactsOfKind = 200
	// factsRevision goes up when facts are worked out differently, so that stored ones are gathered again.
	factsRevision = 4
)

type factsDocument struct {
	Revision int       `json:"revision"`
	Sheet    FactSheet `json:"sheet"`
}

func factsKey(crawl *archive.Crawl) string { return storeio.CrawlKey("facts", crawl.ID) }

// GatherFacts works out a crawl's facts and stores them in place of any that it had. They are deleted with the crawl.
func (inv *Inventory) GatherFacts(ctx context.Context, crawl *archive.Crawl) (*FactSheet, error) {
	document, err := inv.computeFacts(ctx, crawl)
	if err != nil {
		return nil, err
	}
	if err := storeio.Put(ctx, inv.store, crawl.Site, factsKey(crawl), crawl.ID, document); err != nil {
		return nil, fmt.Errorf("storing the facts of crawl %d: %w", crawl.ID, err)
	}
	return document.Sheet.only(nil), nil
}

// FactOptions choose among a crawl's facts.
type FactOptions struct {
	// Kinds are those that are wanted. Default: all.
	Kinds []FactKind `json:"kinds,omitempty"`
}

// Facts returns a crawl's facts. It gathers them if they are not stored, and answers even if it then cannot store them.
func (inv *Inventory) Facts(ctx context.Context, crawl *archive.Crawl, options FactOptions) (*FactSheet, error) {
	if err := cmp.Or(checkKinds("fact", FactKinds(), options.Kinds...), checkFinished(crawl)); err != nil {
		return nil, err
	}
	document, err := storeio.Value[factsDocument](ctx, inv.store, crawl.Site, factsKey(crawl))
	if err != nil {
		return nil, err
	}
	if document == nil || document.Revision < factsRevision {
		if document, err = inv.computeFacts(ctx, crawl); err != nil {
			return nil, err
		}
		if err := storeio.Put(ctx, inv.store, crawl.Site, factsKey(crawl), crawl.ID, document); err != nil {
			inv.config.Logger.WarnContext(ctx, "the facts could not be stored", "site", crawl.Site, "crawl", crawl.ID, "error", err)
		}
	}
	return document.Sheet.only(options.Kinds), nil
}

// only returns a copy with the facts of some kinds, or of all.
func (sheet *FactSheet) only(kinds []FactKind) *FactSheet {
	unwanted := func(kind FactKind, _ int) bool { return len(kinds) > 0 && !slices.Contains(kinds, kind) }
	part := *sheet
	part.Facts = []Fact{}
	part.Omitted = maps.Clone(sheet.Omitted)
	maps.DeleteFunc(part.Omitted, unwanted)
	for _, fact := range sheet.Facts {
		if !unwanted(fact.Kind, 0) {
			fact.Sources = slices.Clone(fact.Sources)
			part.Facts = append(part.Facts, fact)
		}
	}
	return &part
}

// computeFacts remembers its result, so that a store that cannot be written does not make every query a pass.
func (inv *Inventory) computeFacts(ctx context.Context, crawl *archive.Crawl) (*factsDocument, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	return s.facts.Get(ctx, func() (*factsDocument, error) { return s.gatherFacts(ctx) })
}

func (s *cachedCrawl) gatherFacts(ctx context.Context) (_ *factsDocument, err error) {
	extracted := !slices.ContainsFunc(s.Content, func(page *model.Row) bool {
		_, ok := business.Extracted(page.Page)
		return !ok
	})
	parts := model.Details
	var notKept string
	switch {
	case s.Minimal && extracted:
		notKept = "the crawl kept no titles or languages"
	case s.Minimal: // Its excerpts are not read, as one may end within a detail.
		notKept = "the crawl kept no titles, languages, text, or tel: and mailto: links"
	case !extracted:
		parts |= model.Text
		if notKept, err = s.CutText(ctx); err != nil {
			return nil, err
		}
	}
	document := &factsDocument{factsRevision, FactSheet{
		Site: s.Crawl.Site, Crawl: s.Crawl.ID, Pages: len(s.Content), Complete: s.Crawl.Complete,
		Unknown: assess.JoinReasons(assess.MissingPages(&s.Crawl.Crawl), notKept), Facts: []Fact{},
	}}
	return document, s.addFacts(ctx, &document.Sheet, parts)
}

func (s *cachedCrawl) addFacts(ctx context.Context, sheet *FactSheet, parts model.Parts) error {
	links, err := s.LinkTable(ctx)
	if err != nil {
		return err
	}
	stated := factTally{}
	err = s.Visit(ctx, s.Content, parts, func(_ int, page *model.Content) {
		stated.add(FactPageType, string(s.pageType(page, links)), "", page.Row)
		stated.add(FactLanguage, model.LanguageTag(page.Language), "", page.Row)
		for _, name := range page.SchemaTypes {
			stated.add(FactSchemaType, name, "", page.Row)
		}
		for _, contact := range contactsOf(page, links) {
			stated.add(FactKind(contact.Kind), contact.Value, contact.Name, page.Row)
		}
	})
	sections := findSections(s.Snapshot)
	found := map[FactKind][]factDraft{FactSection: sections.drafts, FactHub: sections.hubs(links)}
	for _, kind := range FactKinds() {
		sheet.add(kind, append(found[kind], stated.drafts(kind)...))
	}
	return err
}

func (sheet *FactSheet) add(kind FactKind, drafts []factDraft) {
	slices.SortFunc(drafts, func(a, b factDraft) int {
		return cmp.Or(len(b.pages)-len(a.pages), strings.Compare(a.value, b.value))
	})
	if len(drafts) > maxFactsOfKind {
		if sheet.Omitted == nil {
			sheet.Omitted = map[FactKind]int{}
		}
		sheet.Omitted[kind] = len(drafts) - maxFactsOfKind
		drafts = drafts[:maxFactsOfKind]
	}
	for _, draft := range drafts {
		best := snapshot.BestLinkedFirst(draft.pages)[:min(len(draft.pages), maxFactSources)]
		sources := lists.Map(best, func(page *model.Row) string { return page.URL })
		sheet.Facts = append(sheet.Facts, Fact{kind, draft.value, draft.label, len(draft.pages), sources, sheet.Crawl})
	}
}

// factDraft is a fact with all the pages that it covers, each once.
type factDraft struct {
	value, label string
	pages        []*model.Row
}

// factTally has the pages that state each value of each kind.
type factTally map[FactKind]map[string]*factDraft

func (t factTally) add(kind FactKind, value, label string, page *model.Row) {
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
	draft.label = cmp.Or(draft.label, label)
	if len(draft.pages) == 0 || draft.pages[len(draft.pages)-1] != page {
		draft.pages = append(draft.pages, page)
	}
}

// drafts makes one fact of a contact detail that is written in several ways. It prefers the wording of
// structured data, which has a label, to that of a link or text, and then the one on most pages.
func (t factTally) drafts(kind FactKind) (merged []factDraft) {
	values := slices.SortedFunc(maps.Keys(t[kind]), func(a, b string) int {
		x, y := t[kind][a], t[kind][b]
		return cmp.Or(min(len(y.label), 1)-min(len(x.label), 1), len(y.pages)-len(x.pages), strings.Compare(a, b))
	})
	for _, wordings := range business.Wordings(business.Kind(kind), values) {
		draft := factDraft{value: wordings[0]}
		for _, wording := range wordings {
			draft.label = cmp.Or(draft.label, t[kind][wording].label)
			draft.pages = append(draft.pages, t[kind][wording].pages...)
		}
		draft.pages = model.Unique(draft.pages)
		merged = append(merged, draft)
	}
	return merged
}

// contactsOf returns the business details that the crawl read from a page, or else those in what it kept.
func contactsOf(page *model.Content, links *model.LinkTable) []business.Contact {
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
