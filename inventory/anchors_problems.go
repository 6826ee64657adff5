package inventory

import (
	"cmp"
	"hash/maphash"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// anchorCause is the uses behind one problem.
type anchorCause struct {
	kind AnchorProblemKind
	// uses has those with most suspects first, and pages counts the sources of all the suspects.
	uses  []*anchorUse
	pages int
}

// causeKey is what the links of one problem have in common.
type causeKey struct {
	kind        AnchorProblemKind
	text, scope string
}

// suspects yields the sources on which a use is, or may be, a problem.
func (x *anchorIndex) suspects(use *anchorUse) iter.Seq[*model.Row] {
	return func(yield func(*model.Row) bool) {
		for _, m := range x.mentionsOf(use) {
			if m.suspect && !yield(x.pages[m.source]) {
				return
			}
		}
	}
}

// suspectUses yields the uses of a page that are or may be a problem, each with its cause.
func (x *anchorIndex) suspectUses(page *model.Row) iter.Seq2[*anchorUse, causeKey] {
	return func(yield func(*anchorUse, causeKey) bool) {
		for i := range x.uses[page.PageID] {
			use := &x.uses[page.PageID][i]
			isSuspect := slices.ContainsFunc(x.mentionsOf(use), func(m mention) bool { return m.suspect })
			if isSuspect && (use.flaw != flawNone || page.Indexable) && !yield(use, x.keyOf(use)) {
				return
			}
		}
	}
}

func (x *anchorIndex) keyOf(use *anchorUse) causeKey {
	form := x.links.Form(use.form)
	text := strings.ToLower(form.Anchor)
	switch use.flaw {
	case flawEmpty:
		return causeKey{kind: AnchorEmpty}
	case flawGeneric:
		return causeKey{kind: AnchorGeneric, text: strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })}
	case flawBareURL:
		return causeKey{kind: AnchorBareURL}
	default:
		return causeKey{AnchorAmbiguous, text, x.locales[form.Target.PageID]}
	}
}

// repeatedKeys returns a test that passes every key that two uses have, and few others. Most texts lead to one page,
// and it spares them a place in a map.
func (x *anchorIndex) repeatedKeys(pages []*model.Row) func(causeKey) bool {
	const bucketsPerForm = 8
	seed, counts := maphash.MakeSeed(), make([]uint8, 1+bucketsPerForm*x.links.Len())
	countOf := func(key causeKey) *uint8 { return &counts[maphash.Comparable(seed, key)%uint64(len(counts))] }
	for _, page := range pages {
		for _, key := range x.suspectUses(page) {
			count := countOf(key)
			*count = min(*count+1, 2)
		}
	}
	return func(key causeKey) bool { return *countOf(key) == 2 }
}

func (x *anchorIndex) findCauses(s *snapshot.Snapshot) []anchorCause {
	allLinksSeen, isRepeated := s.HiddenLinks() == "", x.repeatedKeys(s.Content)
	usesOf := map[causeKey][]*anchorUse{}
	for _, page := range s.Content {
		unnamed := allLinksSeen && page.Indexable && !s.IsHome(page) &&
			!slices.ContainsFunc(x.uses[page.PageID], func(use anchorUse) bool { return use.flaw != flawEmpty && use.flaw != flawGeneric })
		for use, key := range x.suspectUses(page) {
			if key.kind != AnchorAmbiguous || isRepeated(key) {
				usesOf[key] = append(usesOf[key], use)
			}
			if unnamed {
				key = causeKey{kind: AnchorOnlyGeneric, text: page.URL}
				usesOf[key] = append(usesOf[key], use)
			}
		}
	}
	var causes []anchorCause
	for key, uses := range usesOf {
		if key.kind != AnchorAmbiguous || len(uses) > 1 {
			causes = append(causes, x.newCause(key.kind, uses))
		}
	}
	x.sortCauses(causes)
	return causes
}

func (x *anchorIndex) newCause(kind AnchorProblemKind, uses []*anchorUse) anchorCause {
	sources, counts := map[*model.Row]bool{}, make(map[*anchorUse]int, len(uses))
	for _, use := range uses {
		for source := range x.suspects(use) {
			sources[source] = true
			counts[use]++
		}
	}
	slices.SortStableFunc(uses, func(a, b *anchorUse) int { return counts[b] - counts[a] })
	return anchorCause{kind, uses, len(sources)}
}

func (x *anchorIndex) sortCauses(causes []anchorCause) {
	worstFirst := AnchorProblemKinds()
	slices.SortFunc(causes, func(a, b anchorCause) int {
		return cmp.Or(slices.Index(worstFirst, a.kind)-slices.Index(worstFirst, b.kind), b.pages-a.pages,
			strings.Compare(x.anchorOf(a), x.anchorOf(b)), strings.Compare(x.targetOf(a.uses[0]).URL, x.targetOf(b.uses[0]).URL))
	})
}

func (x *anchorIndex) targetOf(use *anchorUse) *model.Row { return x.links.Form(use.form).Target }

func (x *anchorIndex) textOf(use *anchorUse) string { return x.links.Form(use.form).Anchor }

// anchorOf returns [AnchorProblem.Anchor].
func (x *anchorIndex) anchorOf(cause anchorCause) string {
	if cause.kind == AnchorGeneric || cause.kind == AnchorAmbiguous {
		return x.textOf(cause.uses[0])
	}
	return ""
}

// causesOf returns those of the links to one page.
func (x *anchorIndex) causesOf(page *model.Row) (causes []anchorCause) {
	leadsThere := func(use *anchorUse) bool { return x.targetOf(use) == page }
	for _, cause := range x.causes {
		switch {
		case !slices.ContainsFunc(cause.uses, leadsThere):
		case cause.kind == AnchorAmbiguous: // It is about its other targets too.
			causes = append(causes, cause)
		default:
			elsewhere := func(use *anchorUse) bool { return !leadsThere(use) }
			causes = append(causes, x.newCause(cause.kind, slices.DeleteFunc(slices.Clone(cause.uses), elsewhere)))
		}
	}
	x.sortCauses(causes)
	return causes
}

func (x *anchorIndex) problemOf(cause anchorCause) AnchorProblem {
	targets := map[*model.Row]bool{}
	for _, use := range cause.uses {
		targets[x.targetOf(use)] = true
	}
	problem := AnchorProblem{Kind: cause.kind, Anchor: x.anchorOf(cause), Pages: cause.pages, Targets: len(targets)}
	if len(targets) == 1 {
		problem.Target = x.targetOf(cause.uses[0]).URL
	}
	shown := cause.uses[:min(len(cause.uses), maxAnchorExamples)]
	suspects := make([][]*model.Row, len(shown))
	for i, use := range shown {
		suspects[i] = slices.Collect(x.suspects(use))
	}
	for round := range maxAnchorExamples {
		for i, use := range shown {
			if round < len(suspects[i]) && len(problem.Examples) < maxAnchorExamples {
				problem.Examples = append(problem.Examples, AnchorExample{suspects[i][round].URL, x.targetOf(use).URL, x.textOf(use)})
			}
		}
	}
	return problem
}
