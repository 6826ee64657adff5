package engine

import (
	"cmp"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
)

// uses are the reports at the latest URL that have a Fault.Use. Most findings have one, so the repeats are sorted out only if any came.
type uses struct {
	firsts []firstUse
	// repeats are the later uses of findings, by their identities.
	repeats map[uint64][]string
}

// firstUse is the one that made a finding, which has that place among its cause's hits.
type firstUse struct {
	identity uint64
	name     string
	cause    *Cause
	index    int
}

func (u *uses) repeat(identity uint64, name string) {
	if u.repeats == nil {
		u.repeats = map[uint64][]string{}
	}
	u.repeats[identity] = append(u.repeats[identity], name)
}

// nameRepeats adds their later uses to the evidence of the findings at the latest URL.
func (l *ledger) nameRepeats() {
	firsts, repeats := l.uses.firsts, l.uses.repeats
	l.uses = uses{firsts: firsts[:0]}
	if repeats == nil {
		return
	}
	for _, first := range firsts {
		others := repeats[first.identity]
		if others == nil {
			continue
		}
		h := &first.cause.Hits[first.index]
		note := *h.Note
		note.Evidence = cmp.Or(note.Evidence, first.name)
		if slices.ContainsFunc(others, func(name string) bool { return name != first.name }) {
			note.Evidence = phrase.AndOthers(note.Evidence, others)
		} else {
			note.Evidence = phrase.AndAlike(note.Evidence, len(others))
		}
		h.Note = l.note(*note.Class, note)
	}
}
