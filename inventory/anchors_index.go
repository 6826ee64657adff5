package inventory

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// anchorIndex has the anchors of each page, those on most pages first.
type anchorIndex struct {
	uses    map[*model.Row][]*anchorUse
	locales []string
	// targets are the pages that have anchors, the best linked first.
	targets []*model.Row
	// causes has the uses behind each problem, and problems are those of the whole site.
	causes   map[anchorCause][]*anchorUse
	problems []AnchorProblem
}

// anchorID is a page and a text in lower case.
type anchorID struct {
	target *model.Row
	key    string
}

// anchorUse is the links that have one [anchorID].
type anchorUse struct {
	AnchorCount
	anchorID
	// flaw is empty for a text that names its target.
	flaw AnchorProblemKind
	// last and lastInContent are the sources that were counted last.
	last, lastInContent *model.Row
	// suspects are the sources on which it is, or may be, a problem.
	suspects []*model.Row
}

func indexAnchors(ctx context.Context, s *snapshot.Snapshot) (*anchorIndex, error) {
	t, err := s.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	x := &anchorIndex{uses: map[*model.Row][]*anchorUse{}, locales: lists.Map(s.Pages, localeOf)}
	useOf := x.addUses(t)
	namedOn := make([]*model.Row, len(s.Pages)) // For each target, the last source that names it.
	ranked := snapshot.BestLinkedFirst(s.Content)
	for _, source := range ranked {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for link := range t.On(source) {
			if use := useOf[link.Form]; use != nil {
				use.count(source, link.InContent)
				if use.flaw == "" {
					namedOn[use.target.PageID] = source
				}
			}
		}
		for link, form := range t.On(source) {
			if use := useOf[link.Form]; use != nil && source.Indexable {
				// A switch of language, such as "English", leads somewhere else on every page.
				inContent := link.InContent && x.locales[source.PageID] == x.locales[use.target.PageID]
				use.suspect(source, form, inContent, namedOn[use.target.PageID] == source)
			}
		}
	}
	for page, uses := range x.uses {
		x.uses[page] = slices.DeleteFunc(uses, func(use *anchorUse) bool { return use.Pages == 0 })
		slices.SortFunc(x.uses[page], func(a, b *anchorUse) int { return cmp.Or(b.Pages-a.Pages, strings.Compare(a.key, b.key)) })
	}
	x.targets = model.Filter(ranked, func(page *model.Row) bool { return len(x.uses[page]) > 0 })
	x.causes = x.findCauses(s)
	x.problems = x.problemsOf(nil)
	return x, nil
}

// addUses returns the use that each form is of, or nil for one that is no link to a page of content.
func (x *anchorIndex) addUses(t *model.LinkTable) []*anchorUse {
	known := map[anchorID]*anchorUse{}
	useOf := make([]*anchorUse, len(t.Forms))
	for i, form := range t.Forms {
		if !form.Target.IsContent() || form.Kind == storage.LinkRefresh {
			continue
		}
		id := anchorID{form.Target, strings.ToLower(form.Anchor)}
		if known[id] == nil {
			known[id] = &anchorUse{AnchorCount: AnchorCount{Text: form.Anchor}, anchorID: id, flaw: anchorFlaw(form.Anchor)}
			x.uses[id.target] = append(x.uses[id.target], known[id])
		}
		useOf[i] = known[id]
	}
	return useOf
}

func (u *anchorUse) count(source *model.Row, inContent bool) {
	if u.last != source {
		u.last = source
		u.Pages++
		if len(u.Sources) < maxAnchorSources {
			u.Sources = append(u.Sources, source.URL)
		}
	}
	if inContent && u.lastInContent != source {
		u.lastInContent = source
		u.InContent++
	}
}

// suspect excuses a poor text beside a link that names the same page, as a card's picture or "Read more" is.
// A good text may still be ambiguous, unless it is a menu's or names only a part of its page.
func (u *anchorUse) suspect(source *model.Row, form *model.LinkForm, inContent, named bool) {
	poor := u.flaw != "" && !named && form.Kind == storage.LinkAnchor
	mayBeAmbiguous := u.flaw == "" && inContent && !form.HasFragment
	if (poor || mayBeAmbiguous) && (len(u.suspects) == 0 || u.suspects[len(u.suspects)-1] != source) {
		u.suspects = append(u.suspects, source)
	}
}

// localeOf is equal for the pages of one language, since a name rightly leads to each translation of its page.
// A folder counts as well as the declared language, because untranslated pages keep the original's.
func localeOf(page *model.Row) string {
	locale := model.PrimaryLanguage(page.Language)
	for folder := range strings.SplitSeq(urls.Path(urls.Folder(page.URL)), "/") {
		if model.LooksLikeLanguage(folder) {
			return locale + " " + folder
		}
	}
	return locale
}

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
		if slices.ContainsFunc(uses, isWanted) {
			// An ambiguous text is about its other targets too.
			unwanted := func(use *anchorUse) bool { return !isWanted(use) && cause.kind != AnchorAmbiguous }
			problems = append(problems, newAnchorProblem(cause.kind, slices.DeleteFunc(slices.Clone(uses), unwanted)))
		}
	}
	worstFirst := AnchorProblemKinds()
	slices.SortFunc(problems, func(a, b AnchorProblem) int {
		return cmp.Or(slices.Index(worstFirst, a.Kind)-slices.Index(worstFirst, b.Kind), b.Pages-a.Pages,
			strings.Compare(a.Anchor, b.Anchor), strings.Compare(a.Examples[0].Target, b.Examples[0].Target))
	})
	return problems
}

func (x *anchorIndex) findCauses(s *snapshot.Snapshot) map[anchorCause][]*anchorUse {
	allLinksSeen := s.HiddenLinks() == ""
	causes := map[anchorCause][]*anchorUse{}
	for _, page := range s.Content {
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
	return causes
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
