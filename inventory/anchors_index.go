package inventory

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/inventory/internal/snapshot"
	"github.com/sitewalk-go/sitewalk/storage"
)

// anchorIndex has the anchors of each page. There may be as many as links, so it holds numbers, and the link table the texts.
type anchorIndex struct {
	links *model.LinkTable
	// pages, locales and uses are by PageID. A page's uses have those on most pages first.
	pages   []*model.Row
	locales []string
	uses    [][]anchorUse
	// mentions has those of each use in one stretch.
	mentions []mention
	// targets are the pages that have anchors, the best linked first.
	targets []*model.Row
	// causes are in the order of their problems.
	causes []anchorCause
}

// anchorUse is the links to one page that have one text, whatever its case.
type anchorUse struct {
	// form is the first in the link table, which gives the target and the text.
	form int32
	// Its mentions begin at first, and there is one for each of its pages, the best linked first.
	first, pages int32
	flaw         anchorFlaw
}

// mention is the links of a use on one page.
type mention struct {
	source int32 // a PageID
	// suspect is true if they are, or may be, a problem there.
	inContent, suspect bool
}

// anchorFlaw is why a text does not name its target.
type anchorFlaw uint8

const (
	flawNone anchorFlaw = iota
	flawEmpty
	flawGeneric
	flawBareURL
)

func flawOf(text string) anchorFlaw {
	switch {
	case text == "":
		return flawEmpty
	case textutil.IsStockPhrase(text):
		return flawGeneric
	case !strings.Contains(text, " ") && (urls.IsWeb(strings.ToLower(text)) || strings.HasPrefix(text, "www.")):
		return flawBareURL
	}
	return flawNone
}

func indexAnchors(ctx context.Context, s *snapshot.Snapshot) (*anchorIndex, error) {
	t, err := s.LinkTable(ctx)
	if err != nil {
		return nil, err
	}
	x := &anchorIndex{links: t, pages: s.Pages, locales: lists.Map(s.Pages, localeOf), uses: make([][]anchorUse, len(s.Pages))}
	ranked := snapshot.BestLinkedFirst(s.Content)
	if err := x.addMentions(ctx, ranked, x.addUses()); err != nil {
		return nil, err
	}
	for page, uses := range x.uses {
		x.uses[page] = slices.DeleteFunc(uses, func(use anchorUse) bool { return use.pages == 0 })
		slices.SortStableFunc(x.uses[page], func(a, b anchorUse) int { return cmp.Compare(b.pages, a.pages) })
	}
	x.targets = model.Filter(ranked, func(page *model.Row) bool { return len(x.uses[page.PageID]) > 0 })
	x.causes = x.findCauses(s)
	return x, nil
}

// isAnchorOfContent reports whether a form is one that the index has.
func isAnchorOfContent(form *model.LinkForm) bool {
	return form.Target.IsContent() && form.Kind != storage.LinkRefresh
}

// addUses gives each page its uses, in order of their texts in lower case. It returns each form's place among its target's.
func (x *anchorIndex) addUses() (places []int32) {
	formsOf := make([][]int32, len(x.pages))
	for number := range int32(x.links.Len()) {
		if form := x.links.Form(number); isAnchorOfContent(&form) {
			formsOf[form.Target.PageID] = append(formsOf[form.Target.PageID], number)
		}
	}
	places = make([]int32, x.links.Len())
	type keyedForm struct {
		key    string
		number int32
	}
	var keyed []keyedForm
	for page, forms := range formsOf {
		keyed = keyed[:0]
		for _, number := range forms {
			keyed = append(keyed, keyedForm{strings.ToLower(x.links.Form(number).Anchor), number})
		}
		formsOf[page] = nil
		slices.SortFunc(keyed, func(a, b keyedForm) int {
			return cmp.Or(strings.Compare(a.key, b.key), cmp.Compare(a.number, b.number))
		})
		uses := make([]anchorUse, 0, len(keyed))
		for i, form := range keyed {
			if i == 0 || form.key != keyed[i-1].key {
				uses = append(uses, anchorUse{form: form.number, flaw: flawOf(x.links.Form(form.number).Anchor)})
			}
			places[form.number] = int32(len(uses) - 1)
		}
		x.uses[page] = uses
	}
	return places
}

// addMentions goes through the links of some pages twice: to make room for each use, and to fill it.
func (x *anchorIndex) addMentions(ctx context.Context, sources []*model.Row, places []int32) error {
	eachLink := func(source *model.Row, visit func(*anchorUse, model.LinkUse, *model.LinkForm)) {
		for link, form := range x.links.On(source) {
			if isAnchorOfContent(form) {
				visit(&x.uses[form.Target.PageID][places[link.Form]], link, form)
			}
		}
	}
	for _, source := range sources {
		eachLink(source, func(use *anchorUse, _ model.LinkUse, _ *model.LinkForm) { use.pages++ })
	}
	x.makeRoom()
	namedOn := make([]*model.Row, len(x.pages)) // For each target, the last source that names it.
	for _, source := range sources {
		if err := ctx.Err(); err != nil {
			return err
		}
		eachLink(source, func(use *anchorUse, _ model.LinkUse, form *model.LinkForm) {
			if use.flaw == flawNone {
				namedOn[form.Target.PageID] = source
			}
		})
		eachLink(source, func(use *anchorUse, link model.LinkUse, form *model.LinkForm) {
			// A switch of language, such as "English", leads somewhere else on every page.
			inContent := link.InContent && x.locales[source.PageID] == x.locales[form.Target.PageID]
			m := x.mentionOn(source, use)
			m.inContent = m.inContent || link.InContent
			m.suspect = m.suspect || source.Indexable && use.isSuspect(form, inContent, namedOn[form.Target.PageID] == source)
		})
	}
	return nil
}

// makeRoom gives each use room for as many mentions as it has pages, and then no pages.
func (x *anchorIndex) makeRoom() {
	var total int32
	for _, uses := range x.uses {
		for i := range uses {
			uses[i].first = total
			total += uses[i].pages
			uses[i].pages = 0
		}
	}
	x.mentions = make([]mention, total)
}

// mentionOn returns a use's last mention, which it adds unless that is the source's.
func (x *anchorIndex) mentionOn(source *model.Row, use *anchorUse) *mention {
	if use.pages == 0 || x.mentions[use.first+use.pages-1].source != int32(source.PageID) {
		x.mentions[use.first+use.pages].source = int32(source.PageID)
		use.pages++
	}
	return &x.mentions[use.first+use.pages-1]
}

func (x *anchorIndex) mentionsOf(use *anchorUse) []mention { return x.mentions[use.first:][:use.pages] }

// isSuspect excuses a poor text beside a link that names the same page, as a card's picture or "Read more" is.
// A good text may still be ambiguous, unless it is a menu's or names only a part of its page.
func (u *anchorUse) isSuspect(form *model.LinkForm, inContent, named bool) bool {
	if u.flaw == flawNone {
		return inContent && !form.HasFragment
	}
	return !named && form.Kind == storage.LinkAnchor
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
