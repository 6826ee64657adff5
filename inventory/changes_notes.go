package inventory

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// changeTier ranks entries before their reach does.
type changeTier int

const (
	tierHarm      changeTier = iota // visitors or search engines lose a page
	tierStructure                   // which pages there are, and at which URLs
	tierSignal                      // how a page shows or ranks
	tierDetail
	tierChurn
	tierUnknown
)

const (
	// sameChangeFrom is how many pages must share a change to be one entry.
	sameChangeFrom = 2
	// Figures that differ from page to page, such as prices, are each page's own news. On sameFiguresFrom pages
	// they are a template's, such as a date.
	sameFiguresFrom = 5
	// A detail that wideChangeFrom pages share ranks as a signal.
	wideChangeFrom = 10
)

// changeSubject is a page that something happened to.
type changeSubject struct {
	ChangedPage
	score float64
}

func subjectAt(record *model.Row, before, after string) changeSubject {
	return changeSubject{ChangedPage{URL: record.URL, Before: before, After: after}, record.Graph.LinkScore}
}

func (c *comparison) subject(pair pagePair, before, after string) changeSubject {
	was, is := pair.before, pair.after
	subject := subjectAt(is, before, after)
	if subject.score = max(subject.score, was.Graph.LinkScore); was.URL != is.URL {
		subject.MovedFrom = was.URL
	}
	return subject
}

// changeHead is what the pages of an entry have in common.
type changeHead struct {
	kind, doubted ChangeKind
	tier          changeTier
	// says is a sentence less its subject, such as "lost a link", and reason is as in [Change].
	says, reason string
	// noun is what its subjects are counted as, if not as pages.
	noun string
}

// changeNote is one change to one page.
type changeNote struct {
	changeHead
	subject changeSubject
	links   []ChangedLink
	// alike are the ways to say it that other pages may share, the most telling first.
	alike []string
	// inOutline, if set, says it less its values. It groups only what [sameFiguresFrom] pages or more share.
	inOutline string
}

// rankedChange is an entry, with what ranks it.
type rankedChange struct {
	Change
	tier  changeTier
	reach float64
}

// note adds a change that is grouped by one of alike, or else by the very same words.
func (c *comparison) note(kind ChangeKind, tier changeTier, subject changeSubject, says string, alike ...string) *changeNote {
	c.notes = append(c.notes, changeNote{changeHead: changeHead{kind: kind, tier: tier, says: says}, subject: subject, alike: append([]string{says}, alike...)})
	return &c.notes[len(c.notes)-1]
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
	sharers, outlined := map[changeHead]int{}, map[string]int{}
	for i := range c.notes {
		outlined[c.notes[i].inOutline]++
	}
	for i := range c.notes {
		if outline := c.notes[i].inOutline; outline != "" && outlined[outline] >= sameFiguresFrom {
			c.notes[i].alike = append(c.notes[i].alike, outline)
		}
		for j, says := range c.notes[i].alike {
			if !slices.Contains(c.notes[i].alike[:j], says) {
				sharers[worded(&c.notes[i], says)]++
			}
		}
	}
	groups := map[changeHead][]*changeNote{}
	for i := range c.notes {
		note := &c.notes[i]
		best := slices.MaxFunc(note.alike, func(a, b string) int { return sharers[worded(note, a)] - sharers[worded(note, b)] })
		groups[worded(note, best)] = append(groups[worded(note, best)], note)
	}
	for head, notes := range groups {
		if len(notes) < sameChangeFrom {
			head = notes[0].changeHead
		}
		c.enterNotes(head, notes)
	}
}

func (c *comparison) enterNotes(head changeHead, notes []*changeNote) {
	slices.SortStableFunc(notes, func(a, b *changeNote) int { return compareSubjects(a.subject, b.subject) })
	var subjects []changeSubject
	var links []ChangedLink
	listed := map[ChangedLink]bool{}
	for _, note := range notes {
		subjects = append(subjects, note.subject)
		for _, link := range note.links {
			if !listed[link] {
				listed[link], links = true, append(links, link)
			}
		}
	}
	c.enter(head, subjects, links)
}

func compareSubjects(a, b changeSubject) int {
	return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.URL, b.URL))
}

// enter adds an entry.
func (c *comparison) enter(head changeHead, subjects []changeSubject, links []ChangedLink) {
	slices.SortStableFunc(subjects, compareSubjects)
	entry := rankedChange{tier: head.tier, Change: Change{
		Kind: head.kind, Doubted: head.doubted, Reason: head.reason, Summary: c.summary(head, subjects),
		PageCount: len(subjects), Pages: make([]ChangedPage, len(subjects)), LinkCount: len(links), Links: links,
	}}
	for i, subject := range subjects {
		// The best-linked page weighs as much as five that nothing links to.
		entry.Pages[i], entry.reach = subject.ChangedPage, entry.reach+1+subject.score/25
	}
	if len(subjects) >= wideChangeFrom && head.tier == tierDetail {
		entry.tier = tierSignal
	}
	c.entries = append(c.entries, entry)
}

func (c *comparison) summary(head changeHead, subjects []changeSubject) string {
	if len(subjects) == 1 && head.kind == ChangeMoved {
		return c.short(subjects[0].MovedFrom) + " " + head.says
	}
	if len(subjects) == 1 {
		return c.short(subjects[0].URL) + " " + head.says
	}
	if rest, ok := strings.CutPrefix(head.says, "was "); ok {
		head.says = "were " + rest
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
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), strings.Compare(a.Summary, b.Summary), strings.Compare(a.Pages[0].URL, b.Pages[0].URL))
	})
	changes := &Changes{
		Site: c.after.Crawl.Site, Before: c.before.compared(), After: c.after.compared(),
		Caveats: c.caveats(), Counts: []ChangeCount{}, Entries: make([]Change, len(c.entries)), redirects: c.redirects(),
	}
	for i, entry := range c.entries {
		changes.Entries[i] = entry.Change
	}
	for _, kind := range kinds {
		if count := countChanges(changes.Entries, kind); count.Entries > 0 {
			changes.Counts = append(changes.Counts, count)
		}
	}
	return changes
}

func countChanges(entries []Change, kind ChangeKind) ChangeCount {
	count, pages := ChangeCount{Kind: kind}, map[string]bool{}
	for i := range entries {
		if entries[i].Kind == kind {
			count.Entries++
			for _, page := range entries[i].Pages {
				pages[page.URL] = true
			}
		}
	}
	count.Pages = len(pages)
	return count
}
