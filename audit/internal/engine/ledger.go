package engine

import (
	"hash/maphash"
	"strings"
)

// ledger is what a pass remembers while its rule reports, to share notes and to know a finding that it already has.
type ledger struct {
	seed    maphash.Seed
	classes map[Class]*Class
	// notes are by their hashes, and last is the one that was made or found last.
	notes map[uint64]*Note
	last  *Note

	// reported has the notes of findings, by their identities. Most rules go through the URLs in order. Until one
	// turns back, it needs only those at the latest URL.
	reported   map[uint64]*Note
	latestURL  string
	turnedBack bool
	uses       uses
}

func newLedger() ledger {
	return ledger{
		seed: maphash.MakeSeed(), classes: map[Class]*Class{}, notes: map[uint64]*Note{}, last: &Note{Class: new(Class)},
		reported: map[uint64]*Note{},
	}
}

// note returns the shared copy of a note of some class.
func (l *ledger) note(class Class, n Note) *Note {
	if n.Class = l.last.Class; class != *n.Class {
		if l.classes[class] == nil {
			l.classes[class] = new(class)
		}
		n.Class = l.classes[class]
	}
	if n == *l.last {
		return l.last
	}
	hash := maphash.Comparable(l.seed, n)
	note := l.notes[hash]
	if note == nil || *note != n {
		note = &Note{Class: n.Class, Target: keep(n.Target, l.last.Target), Message: keep(n.Message, l.last.Message)}
		note.Subject = keep(n.Subject, l.last.Subject, note.Target)
		note.Evidence = keep(n.Evidence, l.last.Evidence)
		l.notes[hash] = note
	}
	l.last = note
	return note
}

// keep returns a copy of a text, which might otherwise keep a page's memory alive, unless one is at hand.
func keep(text string, copies ...string) string {
	for _, other := range copies {
		if other == text {
			return other
		}
	}
	return strings.Clone(text)
}

// moveTo makes sure that reported has all the findings that some causes have at a URL.
func (l *ledger) moveTo(url string, causes map[string]*Cause) {
	const small = 8
	if url != l.latestURL {
		l.nameRepeats()
	}
	switch {
	case l.turnedBack || url == l.latestURL:
	case url < l.latestURL:
		l.turnedBack = true
		for _, cause := range causes {
			for _, h := range cause.Hits {
				l.reported[h.Identity()] = h.Note
			}
		}
	case len(l.reported) > small: // Clearing a map takes as long as it ever was.
		l.reported = map[uint64]*Note{}
	default:
		clear(l.reported)
	}
	l.latestURL = url
}
