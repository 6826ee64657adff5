package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/changes"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
)

// changeTier is the first key of the order of entries, and their reach the second.
type changeTier int

const (
	tierHarm      changeTier = iota // visitors or search engines lose a page
	tierStructure                   // which pages there are, and at which URLs
	tierSignal                      // how a page shows or ranks
	tierDetail
	tierChurn
	tierUnknown
)

// A detail that wideChangeFrom pages share ranks as a signal.
const wideChangeFrom = 10

// changeSubject is a page that something happened to.
type changeSubject struct {
	ChangedPage
	score float64
}

func subjectAt(record *model.Row, before, after string) changeSubject {
	return changeSubject{ChangedPage{URL: record.URL, Before: before, After: after}, record.Graph.LinkScore}
}

// subject takes the later row of a page that is in both crawls.
func (c *comparison) subject(is *model.Row, before, after string) changeSubject {
	was := c.After.Partner[is]
	subject := subjectAt(is, before, after)
	subject.score = max(subject.score, was.Graph.LinkScore)
	if was.URL != is.URL {
		subject.MovedFrom = was.URL
	}
	return subject
}

// changeHead is what the pages of an entry have in common.
type changeHead struct {
	kind, doubted ChangeKind
	tier          changeTier
	// says is a sentence without its subject, such as "lost a link", and reason is as in [Change].
	says, reason string
	// noun is what its subjects are counted as, if not as pages.
	noun string
	// field is as in [Change].
	field string
}

// changeNote is one change to one page.
type changeNote struct {
	changeHead
	subject changeSubject
	links   []ChangedLink
	// variants are the ways to say it that other pages may share, the most specific first.
	variants []string
	// outline, if set, is the wording without its values. It groups only what [changes.MinSharedFigures] pages or more share.
	outline string
}

type rankedChange struct {
	Change
	tier  changeTier
	reach float64
}

// note adds a change that is grouped by one of its variants, or else by the very same words.
func (c *comparison) note(kind ChangeKind, tier changeTier, subject changeSubject, says string, variants ...string) *changeNote {
	head := changeHead{kind: kind, tier: tier, says: says}
	note := &changeNote{changeHead: head, subject: subject, variants: append([]string{says}, variants...)}
	c.notes = append(c.notes, note)
	return note
}

// noteUnknown takes what may have happened, such as "been removed".
func (c *comparison) noteUnknown(doubted ChangeKind, subject changeSubject, mayHave, reason string) *changeNote {
	note := c.note(ChangeUnknown, tierUnknown, subject, "may or may not have "+mayHave+": "+reason)
	note.doubted, note.reason = doubted, reason
	return note
}

// groupNotes gives each note the wording that most pages share, and makes an entry of each wording.
func (c *comparison) groupNotes() {
	worded := func(note *changeNote, says string) changeHead {
		head := note.changeHead
		head.says = says
		return head
	}
	pagesWith, outlined := map[changeHead]int{}, map[string]int{}
	for _, note := range c.notes {
		outlined[note.outline]++
	}
	for _, note := range c.notes {
		if note.outline != "" && outlined[note.outline] >= changes.MinSharedFigures {
			note.variants = append(note.variants, note.outline)
		}
		for j, says := range note.variants {
			if !slices.Contains(note.variants[:j], says) {
				pagesWith[worded(note, says)]++
			}
		}
	}
	groups := lists.GroupBy(c.notes, func(note *changeNote) changeHead {
		pages := func(says string) int { return pagesWith[worded(note, says)] }
		return worded(note, slices.MaxFunc(note.variants, func(a, b string) int { return pages(a) - pages(b) }))
	})
	for head, notes := range groups {
		if len(notes) < changes.MinShared {
			head = notes[0].changeHead
		}
		c.addNotes(head, notes)
	}
}

func (c *comparison) addNotes(head changeHead, notes []*changeNote) {
	slices.SortStableFunc(notes, func(a, b *changeNote) int { return compareSubjects(a.subject, b.subject) })
	var subjects []changeSubject
	var links []ChangedLink
	listed := map[ChangedLink]bool{}
	for _, note := range notes {
		subjects = append(subjects, note.subject)
		for _, link := range note.links {
			if !listed[link] {
				listed[link] = true
				links = append(links, link)
			}
		}
	}
	c.addEntry(head, subjects, links)
}

func compareSubjects(a, b changeSubject) int {
	return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.URL, b.URL))
}

func (c *comparison) addEntry(head changeHead, subjects []changeSubject, links []ChangedLink) {
	slices.SortStableFunc(subjects, compareSubjects)
	entry := rankedChange{tier: head.tier, Change: Change{
		Kind: head.kind, Doubted: head.doubted, Reason: head.reason, Field: head.field, Summary: c.summary(head, subjects),
		PageCount: len(subjects), Pages: make([]ChangedPage, len(subjects)), LinkCount: len(links), Links: links,
	}}
	for i, subject := range subjects {
		// The best-linked page weighs as much as five that nothing links to.
		entry.reach = entry.reach + 1 + subject.score/25
		entry.Pages[i] = subject.ChangedPage
	}
	if len(subjects) >= wideChangeFrom && head.tier == tierDetail {
		entry.tier = tierSignal
	}
	c.entries = append(c.entries, entry)
}

func (c *comparison) summary(head changeHead, subjects []changeSubject) string {
	switch {
	case len(subjects) == 1 && head.kind == ChangeMoved:
		return c.Short(subjects[0].MovedFrom) + " " + head.says
	case len(subjects) == 1:
		return c.Short(subjects[0].URL) + " " + head.says
	case strings.HasPrefix(head.says, "was "):
		head.says = strings.Replace(head.says, "was", "were", 1)
	}
	return textutil.Plural(len(subjects), cmp.Or(head.noun, "page")) + " " + head.says
}

func (c *comparison) result() *Changes {
	c.groupNotes()
	kinds := ChangeKinds()
	slices.SortFunc(c.entries, func(a, b rankedChange) int {
		if order := cmp.Or(cmp.Compare(a.tier, b.tier), cmp.Compare(b.reach, a.reach)); order != 0 {
			return order
		}
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind),
			strings.Compare(a.Summary, b.Summary), strings.Compare(a.Pages[0].URL, b.Pages[0].URL))
	})
	result := &Changes{
		Site: c.After.Crawl.Site, Before: comparedCrawl(c.Before), After: comparedCrawl(c.After), Counts: []ChangeCount{},
		Entries: lists.Map(c.entries, func(entry rankedChange) Change { return entry.Change }), redirects: c.Redirects(),
	}
	byKind := lists.GroupBy(result.Entries, func(entry Change) ChangeKind { return entry.Kind })
	for _, kind := range kinds {
		pages := map[string]bool{}
		for _, entry := range byKind[kind] {
			for _, page := range entry.Pages {
				pages[page.URL] = true
			}
		}
		if len(pages) > 0 {
			result.Counts = append(result.Counts, ChangeCount{kind, len(byKind[kind]), len(pages)})
		}
	}
	return result
}
