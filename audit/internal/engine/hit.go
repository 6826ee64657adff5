package engine

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Hit is a finding in little memory. A menu of 200 redirected links on 10,000 pages makes two million, but only 200 notes.
type Hit struct {
	URL  string
	Note *Note
	// Row is the ID that the URL's row had, if any, in the crawl that found it. It only spares [Hit.RowIn] a search.
	Row int32
	// New and MaybeNew are those of audit.Finding.
	New, MaybeNew bool
}

// Note is a finding less its URL.
type Note struct {
	*Class
	Subject  string `json:"subject,omitempty"`
	Target   string `json:"target,omitempty"`
	Message  string `json:"message"`
	Evidence string `json:"evidence,omitempty"`
}

// Class is the part of a note that has few values, so that many share one.
type Class struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	// Template is that of the URL's page.
	Template string         `json:"template,omitempty"`
	Region   storage.Region `json:"region,omitempty"`
	// Check is the one on whose results it rests, if any. The note's Target is then a reference.
	Check storage.Check `json:"check,omitempty"`
	// Part is the ID of the cause that the rule gave it, if the audit has joined that with others.
	Part string `json:"part,omitempty"`
	// OnPage is true if the URL is an ok page's, and NotIndexable is that page's.
	OnPage       bool           `json:"on_page,omitempty"`
	NotIndexable storage.Reason `json:"not_indexable,omitempty"`
}

// Identity is a finding's ID as a number. Fixes and waivers store it, so it must never change.
func Identity(rule, url, subject string) uint64 {
	text := append(make([]byte, 0, 512), rule...)
	text = append(append(text, 0), url...)
	text = append(append(text, 0), subject...)
	return xxhash.Sum64(text)
}

// Identity is the hit's [Identity].
func (h Hit) Identity() uint64 { return Identity(h.Note.Rule, h.URL, h.Note.Subject) }

// RowIn returns the row that the hit's URL has in any crawl, or nil.
func (h Hit) RowIn(site *model.Site) *model.Row {
	if uint(h.Row) < uint(len(site.Rows)) && site.Rows[h.Row].URL == h.URL {
		return site.Rows[h.Row]
	}
	return site.Row(h.URL)
}

// OnePerURL reports whether some findings are sure to be at different URLs, as nothing else could tell them apart.
func OnePerURL(hits []Hit) bool {
	return !slices.ContainsFunc(hits, func(h Hit) bool { return h.Note.Rule != hits[0].Note.Rule || h.Note.Subject != hits[0].Note.Subject })
}

// CauseID is audit.CauseID. It is stored too, and must never change.
func CauseID(rule, cause string) string {
	if cause == "" {
		return rule
	}
	return fmt.Sprintf("%s:%010x", rule, xxhash.Sum64String(cause)>>24)
}
