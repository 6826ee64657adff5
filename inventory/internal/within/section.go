// Package within finds a section, or the passages that have some words, within one page.
package within

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/content"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/inventory/internal/lists"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxName is the most bytes of a name that are compared loosely, or repeated in an error.
const maxName = 200

// SectionError is for a section that a page lacks. It matches [storage.ErrNotFound].
type SectionError struct {
	Name string
	// Near are the sections with the most similar names.
	Near []content.Entry
	// Cut is true if the page goes on beyond what was kept.
	Cut bool
}

func (e *SectionError) Unwrap() error { return storage.ErrNotFound }

func (e *SectionError) Error() string {
	text := fmt.Sprintf("the page has no section %q", textutil.Truncate(urls.Redact(e.Name), maxName))
	if e.Cut {
		text += " in the part of its text that the crawl kept"
	}
	if len(e.Near) == 0 {
		return text + ", and no headings"
	}
	return text + "; the nearest: " + strings.Join(lists.Map(e.Near, describe), ", ")
}

func describe(entry content.Entry) string {
	title := strconv.Quote(entry.Title)
	if entry.Anchor == "" {
		return title
	}
	return title + " (#" + entry.Anchor + ")"
}

// Section returns the first entry that a name means: an anchor, with or without "#" or a URL before it, or a title, or the
// first word of a term. Any other of the page's ids, which are in its order, means the entry that it is known to lie in.
func Section(entries []content.Entry, ids []string, name string) (content.Entry, *SectionError) {
	name = strings.TrimSpace(name)
	anchor := urls.Unescape(name)
	if _, fragment, isLink := strings.Cut(anchor, "#"); isLink && !strings.Contains(name, " ") && fragment != "" {
		anchor = fragment
	}
	before, words := anchorBefore(entries, ids, anchor), unnumbered(name)
	for _, matches := range []func(content.Entry) bool{
		func(entry content.Entry) bool { return entry.Anchor != "" && entry.Anchor == anchor },
		func(entry content.Entry) bool { return strings.EqualFold(entry.Title, name) },
		func(entry content.Entry) bool { return entry.Anchor != "" && strings.EqualFold(entry.Anchor, anchor) },
		func(entry content.Entry) bool { return words != "" && unnumbered(entry.Title) == words },
		func(entry content.Entry) bool { return entry.Level == 0 && nameOfTerm(entry.Title) == name },
		func(entry content.Entry) bool { return entry.Anchor != "" && entry.Anchor == before },
	} {
		if i := slices.IndexFunc(entries, matches); i >= 0 {
			return entries[i], nil
		}
	}
	return content.Entry{}, &SectionError{Name: name, Near: nearest(entries, anchor)}
}

// nameOfTerm returns a command or a function without its arguments.
func nameOfTerm(title string) string {
	if end := strings.IndexAny(title, " ("); end >= 0 {
		return title[:end]
	}
	return title
}

// unnumbered returns a title's words without the number of a chapter before them.
func unnumbered(title string) string {
	return strings.TrimLeft(textutil.Plain(title), "0123456789 ")
}

// anchorBefore returns the anchor of an entry if an id lies between that and the next entry's.
func anchorBefore(entries []content.Entry, ids []string, id string) string {
	places := make(map[string]int, len(ids))
	for i, id := range slices.Backward(ids) {
		places[id] = i + 1
	}
	for i := 1; i < len(entries); i++ {
		if start := places[entries[i-1].Anchor]; start > 0 && start < places[id] && places[id] < places[entries[i].Anchor] {
			return entries[i-1].Anchor
		}
	}
	return ""
}

func nearest(entries []content.Entry, name string) []content.Entry {
	const listed = 5
	wanted := pairsOf(name)
	scores := make(map[content.Entry]float64, len(entries))
	for _, entry := range entries {
		scores[entry] = max(similarity(wanted, pairsOf(entry.Title)), similarity(wanted, pairsOf(entry.Anchor)))
	}
	ranked := slices.SortedStableFunc(slices.Values(entries), func(a, b content.Entry) int { return cmp.Compare(scores[b], scores[a]) })
	return ranked[:min(len(ranked), listed)]
}

// pairsOf returns the pairs of neighbouring bytes in a name's words.
func pairsOf(name string) map[string]bool {
	words := " " + textutil.Plain(textutil.Truncate(name, maxName)) + " "
	pairs := map[string]bool{}
	for i := range len(words) - 1 {
		pairs[words[i:i+2]] = true
	}
	return pairs
}

// similarity is Dice's coefficient.
func similarity(a, b map[string]bool) float64 {
	shared := 0
	for pair := range a {
		if b[pair] {
			shared++
		}
	}
	return 2 * float64(shared) / float64(len(a)+len(b))
}
