package storage

import "time"

// Assessment is what a finished crawl can vouch for, judged once against the site's earlier crawls.
// Its texts are for people, and their wording may change.
type Assessment struct {
	Standing Standing `json:"standing"`
	// Reason is why the standing is not sound.
	Reason string `json:"reason,omitempty"`
	// Repeats counts the crawls in a row, this one too, that were not sound and met much the same, and Since is when
	// the first of them began. After three crawls and a week, that is taken for the site.
	Repeats int       `json:"repeats,omitempty"`
	Since   time.Time `json:"since,omitzero"`
	// Reference is the ID of the crawl that it was measured against, or 0.
	Reference int64 `json:"reference,omitempty"`
	// Accepted is true if it is sound on the user's word.
	Accepted bool `json:"accepted,omitempty"`
	// Narrow is true if it was asked for a small part of the site: a list of URLs, or under half of
	// what a crawl with other limits or patterns had read in the week before.
	Narrow bool `json:"narrow,omitempty"`

	// Each of these three is a reason, or empty if there is none. One is set whenever the one before it is.

	// Missed is why it does not show all that it was asked to read.
	Missed string `json:"missed,omitempty"`
	// HiddenLinks is why it may lack links that a search engine would find.
	HiddenLinks string `json:"hidden_links,omitempty"`
	// OrphanDoubt is why it cannot be sure which pages are orphans.
	OrphanDoubt string `json:"orphan_doubt,omitempty"`
}

// Standing is how far a crawl can be taken for its site. Later releases may add standings.
type Standing string

// The standings. Only a sound crawl is a baseline, or takes an earlier one's place.
const (
	// StandingSound read what it was asked to, or nearly.
	StandingSound Standing = "sound"
	// StandingPartial is right about the pages that it read, but was cancelled, or missed many.
	StandingPartial Standing = "partial"
	// StandingSuspect is so unlike the site's history that it shows nothing about the site, as when
	// every URL answers with one notice.
	StandingSuspect Standing = "suspect"
)
