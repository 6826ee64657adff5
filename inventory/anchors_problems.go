package inventory

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
)

// AnchorProblemKind is what is wrong with the text of some links.
type AnchorProblemKind string

// The kinds, worst first.
const (
	AnchorOnlyGeneric AnchorProblemKind = "only_generic" // every link to a page is generic or empty
	AnchorEmpty       AnchorProblemKind = "empty"        // no text, alt, aria-label or title
	AnchorGeneric     AnchorProblemKind = "generic"      // such as "click here"
	AnchorBareURL     AnchorProblemKind = "bare_url"     // an address in place of words
	AnchorAmbiguous   AnchorProblemKind = "ambiguous"    // one text leads to several pages
)

// AnchorProblemKinds returns the kinds, worst first.
func AnchorProblemKinds() []AnchorProblemKind {
	return []AnchorProblemKind{AnchorOnlyGeneric, AnchorEmpty, AnchorGeneric, AnchorBareURL, AnchorAmbiguous}
}

// AnchorProblem is one fault, however many pages repeat it: a page that has only generic anchors, all empty
// anchors, a generic phrase, all bare URLs, or an ambiguous text.
type AnchorProblem struct {
	Kind AnchorProblemKind `json:"kind"`
	// Anchor is the generic or ambiguous text.
	Anchor string `json:"anchor,omitempty"`
	// Target is set if all the links lead to one page.
	Target string `json:"target,omitempty"`
	// Pages is how many pages have such links, and Targets how many pages those lead to.
	Pages   int `json:"pages"`
	Targets int `json:"targets"`
	// Examples are at most five of the links, to different targets where there are several.
	Examples []AnchorExample `json:"examples"`
}

// AnchorExample is a link that has a problem.
type AnchorExample struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Anchor string `json:"anchor"`
}

const maxAnchorExamples = 5

// anchorFlaw returns what is wrong with a text by itself, if anything.
func anchorFlaw(text string) AnchorProblemKind {
	switch {
	case text == "":
		return AnchorEmpty
	case textutil.IsStockPhrase(text):
		return AnchorGeneric
	case !strings.Contains(text, " ") && (urls.IsWeb(strings.ToLower(text)) || strings.HasPrefix(text, "www.")):
		return AnchorBareURL
	}
	return ""
}

// anchorCause is what the links of one problem have in common.
type anchorCause struct {
	kind       AnchorProblemKind
	key, scope string
}

// problemsOf returns those of the links to one page, or to all if that is nil.
func (x *anchorIndex) problemsOf(only *model.Row) []AnchorProblem {
	problems := []AnchorProblem{}
	isWanted := func(use *anchorUse) bool { return only == nil || use.target == only }
	for cause, uses := range x.causes {
		if !slices.ContainsFunc(uses, isWanted) {
			continue
		}
		uses = slices.Clone(uses)
		if cause.kind != AnchorAmbiguous { // That one is about the other targets too.
			uses = slices.DeleteFunc(uses, func(use *anchorUse) bool { return !isWanted(use) })
		}
		problems = append(problems, newAnchorProblem(cause.kind, uses))
	}
	worstFirst := AnchorProblemKinds()
	slices.SortFunc(problems, func(a, b AnchorProblem) int {
		return cmp.Or(slices.Index(worstFirst, a.Kind)-slices.Index(worstFirst, b.Kind), b.Pages-a.Pages,
			strings.Compare(a.Anchor, b.Anchor), strings.Compare(a.Examples[0].Target, b.Examples[0].Target))
	})
	return problems
}

func (x *anchorIndex) findCauses(s *snapshot.Snapshot) {
	allLinksSeen := s.HiddenLinks() == ""
	causes := map[anchorCause][]*anchorUse{}
	for _, page := range s.Pages {
		uses := x.uses[page]
		unnamed := allLinksSeen && page.Indexable && !s.IsHome(page) &&
			!slices.ContainsFunc(uses, func(use *anchorUse) bool { return use.flaw != AnchorEmpty && use.flaw != AnchorGeneric })
		for _, use := range uses {
			cause := anchorCause{kind: use.flaw}
			switch {
			case len(use.suspects) == 0 || use.flaw == "" && !page.Indexable:
				continue
			case use.flaw == "":
				cause = anchorCause{AnchorAmbiguous, use.key, x.locales[page.PageID]}
			case use.flaw == AnchorGeneric:
				cause.key = strings.TrimFunc(use.key, func(r rune) bool { return !unicode.IsLetter(r) })
			}
			causes[cause] = append(causes[cause], use)
			if unnamed {
				cause = anchorCause{kind: AnchorOnlyGeneric, key: page.URL}
				causes[cause] = append(causes[cause], use)
			}
		}
	}
	maps.DeleteFunc(causes, func(cause anchorCause, uses []*anchorUse) bool { return cause.kind == AnchorAmbiguous && len(uses) < 2 })
	x.causes = causes
}

func newAnchorProblem(kind AnchorProblemKind, uses []*anchorUse) AnchorProblem {
	slices.SortStableFunc(uses, func(a, b *anchorUse) int { return len(b.suspects) - len(a.suspects) })
	sources, targets := map[*model.Row]bool{}, map[*model.Row]bool{}
	for _, use := range uses {
		targets[use.target] = true
		for _, source := range use.suspects {
			sources[source] = true
		}
	}
	problem := AnchorProblem{Kind: kind, Pages: len(sources), Targets: len(targets)}
	if kind == AnchorGeneric || kind == AnchorAmbiguous {
		problem.Anchor = uses[0].Text
	}
	if len(targets) == 1 {
		problem.Target = uses[0].target.URL
	}
	for round := range maxAnchorExamples {
		for _, use := range uses {
			if round < len(use.suspects) && len(problem.Examples) < maxAnchorExamples {
				problem.Examples = append(problem.Examples, AnchorExample{use.suspects[round].URL, use.target.URL, use.Text})
			}
		}
	}
	return problem
}
