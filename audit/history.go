package audit

import (
	"slices"
	"time"
)

// Event is an entry in the history of a [Fix] or a [Waiver].
type Event struct {
	Kind EventKind `json:"kind"`
	At   time.Time `json:"at"`
	// Crawl is the one that it rests on. A check without one is a recheck. Checks in a row that say the same are one event,
	// which has the last one's time and crawl, and the first one's crawl as FromCrawl.
	Crawl     int64 `json:"crawl,omitempty"`
	FromCrawl int64 `json:"from_crawl,omitempty"`
	// State is what a check made of a fix.
	State FixState `json:"state,omitempty"`
	// Findings counts those that were covered or added, or those of a waiver's that a check saw.
	Findings int `json:"findings,omitempty"`
	// Reach is the one that was given.
	Reach Reach `json:"reach,omitempty"`
	// Text is a fix's note or detail, or a waiver's reason, and Expires is the waiver's.
	Text    string    `json:"text,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
}

// EventKind is what happened to a fix or a waiver.
type EventKind string

// The kinds.
const (
	EventOpened   EventKind = "opened"
	EventWidened  EventKind = "widened" // a fix took more findings, or another reach
	EventNoted    EventKind = "noted"
	EventChecked  EventKind = "checked"
	EventClosed   EventKind = "closed"
	EventReopened EventKind = "reopened"
	EventWaived   EventKind = "waived"
	EventExtended EventKind = "extended" // a waiver took another expiry or reason
	EventUnwaived EventKind = "unwaived"
)

// history is oldest first. It keeps its first event and its latest ones.
type history []Event

const maxEvents = 200

func (h *history) add(event Event) {
	if n := len(*h); n > 0 && (*h)[n-1].saysSame(event) {
		(*h)[n-1].continueWith(event)
		return
	}
	if len(*h) >= maxEvents {
		*h = slices.Delete(*h, 1, 2)
	}
	*h = append(*h, event)
}

func (e Event) saysSame(other Event) bool {
	return e.Kind == other.Kind && e.State == other.State && e.Findings == other.Findings && e.Reach == other.Reach &&
		e.Text == other.Text && e.Expires.Equal(other.Expires) && (e.Crawl == 0) == (other.Crawl == 0)
}

// continueWith has a check stand for a later one too. Any other event that comes twice was only asked for twice.
func (e *Event) continueWith(later Event) {
	if e.Kind != EventChecked {
		return
	}
	if e.FromCrawl == 0 && later.Crawl != e.Crawl {
		e.FromCrawl = e.Crawl
	}
	e.At, e.Crawl = later.At, later.Crawl
}
