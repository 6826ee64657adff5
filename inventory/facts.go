package inventory

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/inventory/internal/facts"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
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
	// Pages is how many ok pages the crawl has.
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
	if err := cmp.Or(checkFactKinds(options.Kinds), checkFinished(crawl)); err != nil {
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

func checkFactKinds(kinds []FactKind) error {
	for _, kind := range kinds {
		if !slices.Contains(FactKinds(), kind) {
			return fmt.Errorf("%w kind of fact %q: it must be one of %v", sitewalk.ErrInvalid, kind, FactKinds())
		}
	}
	return nil
}

// computeFacts remembers its result, so that a store that cannot be written does not make every query a pass.
func (inv *Inventory) computeFacts(ctx context.Context, crawl *archive.Crawl) (*factsDocument, error) {
	s, err := inv.open(ctx, crawl)
	if err != nil {
		return nil, err
	}
	return s.facts.Get(ctx, func() (*factsDocument, error) { return s.gatherFacts(ctx) })
}

func (s *cachedCrawl) gatherFacts(ctx context.Context) (*factsDocument, error) {
	crawl := s.Crawl
	extracted := facts.AllExtracted(s.Pages)
	drafts, err := s.draftFacts(ctx, !s.Minimal && !extracted) // The excerpt of a minimal crawl may end within a detail.
	if err != nil {
		return nil, err
	}
	sheet := FactSheet{
		Site: crawl.Site, Crawl: crawl.ID, Pages: len(s.Pages), Complete: crawl.Complete,
		Unknown: assess.MissingPages(&crawl.Crawl), Facts: []Fact{},
	}
	switch {
	case s.Minimal && extracted:
		sheet.Unknown = assess.JoinReasons(sheet.Unknown, "the crawl kept no titles or languages")
	case s.Minimal:
		sheet.Unknown = assess.JoinReasons(sheet.Unknown, "the crawl kept no titles, languages, text, or tel: and mailto: links")
	case !extracted:
		cut, err := s.CutText(ctx)
		if err != nil {
			return nil, err
		}
		sheet.Unknown = assess.JoinReasons(sheet.Unknown, cut)
	}
	for _, kind := range FactKinds() {
		sheet.add(kind, drafts[kind])
	}
	return &factsDocument{factsRevision, sheet}, nil
}

func (s *cachedCrawl) draftFacts(ctx context.Context, needsText bool) (map[FactKind][]facts.Draft, error) {
	links, err := s.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	stated := map[FactKind]facts.Tally{}
	for _, kind := range FactKinds() {
		stated[kind] = facts.Tally{}
	}
	parts := model.Details
	if needsText {
		parts |= model.Text
	}
	for page, err := range s.Read(ctx, s.Pages, parts) {
		if err != nil {
			return nil, err
		}
		stated[FactPageType].Add(string(s.pageType(page, links)), "", page.Row)
		stated[FactLanguage].Add(model.LanguageTag(page.Language), "", page.Row)
		for _, name := range page.SchemaTypes {
			stated[FactSchemaType].Add(name, "", page.Row)
		}
		for _, contact := range facts.Contacts(page, links) {
			if tally, ok := stated[FactKind(contact.Kind)]; ok {
				tally.Add(contact.Value, contact.Name, page.Row)
			}
		}
	}
	sections := facts.FindSections(s.Snapshot)
	drafts := map[FactKind][]facts.Draft{FactSection: sections.Drafts, FactHub: sections.Hubs(links)}
	for kind, tally := range stated {
		drafts[kind] = append(drafts[kind], tally.Drafts(business.Kind(kind))...)
	}
	return drafts, nil
}

func (sheet *FactSheet) add(kind FactKind, drafts []facts.Draft) {
	slices.SortFunc(drafts, func(a, b facts.Draft) int {
		return cmp.Or(len(b.Pages)-len(a.Pages), strings.Compare(a.Value, b.Value))
	})
	if len(drafts) > maxFactsOfKind {
		if sheet.Omitted == nil {
			sheet.Omitted = map[FactKind]int{}
		}
		sheet.Omitted[kind] = len(drafts) - maxFactsOfKind
		drafts = drafts[:maxFactsOfKind]
	}
	for _, draft := range drafts {
		fact := Fact{Kind: kind, Value: draft.Value, Label: draft.Label, Pages: len(draft.Pages), Crawl: sheet.Crawl}
		for _, page := range snapshot.BestLinkedFirst(draft.Pages)[:min(len(draft.Pages), maxFactSources)] {
			fact.Sources = append(fact.Sources, page.URL)
		}
		sheet.Facts = append(sheet.Facts, fact)
	}
}
