// Package alert has what a service tells its host when a crawl goes badly, and a webhook to carry it.
//
// A service hands each [Alert] to the OnAlert function of its Config. [Webhook.Send] is one such function, and
// [Verify] is for the server at the other end.
package alert

import (
	"crypto/rand"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/store/journal"
)

// Alert is the bad news of one crawl. Its JSON form is a webhook's body, and only ever gains fields.
type Alert struct {
	// ID is the same at every attempt to deliver it. Drop an alert whose ID you have handled.
	ID   string `json:"id"`
	Type Type   `json:"type"`
	// Timestamp is when it was raised.
	Timestamp time.Time `json:"timestamp"`
	// Text says it in one line, which quotes nothing from the site. Its wording may change.
	Text string `json:"text"`
	// Site is the site's key, and URL where its crawls start.
	Site string `json:"site,omitempty"`
	URL  string `json:"url,omitempty"`
	// Crawl is the crawl's ID, or 0 if none began. Baseline is that of the crawl it was compared with, if any.
	Crawl    int64 `json:"crawl,omitempty"`
	Baseline int64 `json:"baseline,omitempty"`
	// Reasons has at most one of each kind, in the order of [Kinds].
	Reasons []Reason `json:"reasons"`
}

// Type tells a real alert from a test.
type Type string

// The types.
const (
	TypeCrawl Type = "sitewalk.alert"
	TypeTest  Type = "sitewalk.test"
)

// NewTest returns an alert with no site and no reasons, with which to try a receiver.
func NewTest() Alert {
	return Alert{
		ID: "alert_" + rand.Text(), Type: TypeTest, Timestamp: journal.Now(),
		Text: "This is a test of sitewalk's alerts.", Reasons: []Reason{},
	}
}

// Reason is one kind of bad news.
type Reason struct {
	Kind Kind `json:"kind"`
	// Count is the number of findings, pages or fixes. It is 1 for [Failed] and [Suspect].
	Count int `json:"count"`
	// Summary is its part of the alert's Text.
	Summary string `json:"summary"`
	// Code is the service.Reason for which a job [Failed], or "alerts_lost" if the site's record of alerts was damaged.
	Code string `json:"code,omitempty"`
	// Detail says why the start page did not load, or why the crawl is [Suspect]. It may quote the site.
	Detail string `json:"detail,omitempty"`
	// Examples are up to five of those counted, the most important first.
	Examples []Example `json:"examples,omitempty"`
}

// Example is a finding, a page or a fix. Its URLs and its Message may come from the site, so escape them.
type Example struct {
	// ID and Rule are a finding's or a fix's.
	ID   string `json:"id,omitempty"`
	Rule string `json:"rule,omitempty"`
	// URL is the page, and Target the other URL that a finding concerns, such as a broken link's.
	URL     string `json:"url,omitempty"`
	Target  string `json:"target,omitempty"`
	Message string `json:"message"`
}

// Kind is what a [Reason] is about. Later releases may add kinds.
type Kind string

// The kinds.
const (
	Failed         Kind = "failed"          // the site is down, or could not be crawled or audited
	Suspect        Kind = "suspect"         // the crawl is too unlike the site's history to be believed
	NewErrors      Kind = "new_errors"      // findings of the severity error that the baseline shows were not there
	LostPages      Kind = "lost_pages"      // pages that were removed, or that moved and left a dead URL
	RegressedFixes Kind = "regressed_fixes" // faults that are back after they were fixed
)

// Kinds returns every kind.
func Kinds() []Kind { return []Kind{Failed, Suspect, NewErrors, LostPages, RegressedFixes} }

// Delivery is an alert, and how far it has got.
type Delivery struct {
	Alert Alert `json:"alert"`
	State State `json:"state"`
	// Attempts counts those that have begun, and Problem is why the last one to end failed.
	Attempts int    `json:"attempts"`
	Problem  string `json:"problem,omitempty"`
	// NextAttemptAt and GiveUpAt are set while it is pending, and EndedAt afterwards.
	NextAttemptAt time.Time `json:"next_attempt_at,omitzero"`
	GiveUpAt      time.Time `json:"give_up_at,omitzero"`
	EndedAt       time.Time `json:"ended_at,omitzero"`
}

// State is where a [Delivery] stands.
type State string

// The states.
const (
	StatePending   State = "pending"
	StateDelivered State = "delivered"
	StateFailed    State = "failed" // every attempt failed, for three days
)
