package inventory

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/inventory/internal/pattern"
	"github.com/sitewalk-go/sitewalk/inventory/internal/source"
	"github.com/sitewalk-go/sitewalk/segment"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// GrepQuery says what to look for in the HTML of pages.
type GrepQuery struct {
	// Pattern is a regular expression in the syntax of package regexp. As in grep, ^ and $ match at the ends of each line.
	// A match may span lines. It must not match an empty text.
	Pattern string `json:"pattern"`
	// Fixed takes the pattern for plain text. Default: false.
	Fixed bool `json:"fixed,omitempty"`
	// IgnoreCase lets letters match in either case. Default: false.
	IgnoreCase bool `json:"ignore_case,omitempty"`
	// Filter chooses a template, a segment or both. Default: the whole site.
	Filter segment.Filter `json:"filter,omitzero"`
}

// GrepVerdict says whether a page's HTML has a pattern.
type GrepVerdict string

// The verdicts.
const (
	GrepFound   GrepVerdict = "found"
	GrepMissing GrepVerdict = "missing"
	GrepUnread  GrepVerdict = "unread" // its HTML was not kept, so it may be either
)

// GrepPage is what a search of the source found on one page.
type GrepPage struct {
	URL     string      `json:"url"`
	Verdict GrepVerdict `json:"verdict"`
	// Matches counts those that do not overlap.
	Matches int `json:"matches"`
	// Line is where the first match starts, from 1. Excerpt is that match with a little of its line on either side, as one
	// line without control characters. It has "…" where it was cut.
	Line    int    `json:"line,omitempty"`
	Excerpt string `json:"excerpt,omitempty"`
	// Reason says why the page is unread.
	Reason string `json:"reason,omitempty"`
	// Family is set on a utility page, as in [storage.Graph].
	Family string `json:"family,omitempty"`
}

// Grep searches the HTML that a crawl kept, and yields a verdict on each page in order of URL. It holds only a few pages
// in memory, unless the query names a template.
//
// The error for a bad pattern matches [sitewalk.ErrInvalid], and that for a crawl without HTML [storage.ErrNotFound].
func (inv *Inventory) Grep(ctx context.Context, crawl *archive.Crawl, query GrepQuery) iter.Seq2[GrepPage, error] {
	return func(yield func(GrepPage, error) bool) {
		sought, err := query.compile()
		if err == nil {
			err = checkFinished(crawl)
		}
		if err != nil {
			yield(GrepPage{}, err)
			return
		}
		search := func(_ *storage.Page, html []byte) (GrepPage, error) { return grep(sought, html), nil }
		for result, err := range source.Walk(ctx, inv.store, crawl, source.Options{Filter: query.Filter}, search) {
			if err != nil {
				yield(GrepPage{}, err)
				return
			}
			if !yield(grepPage(result), nil) {
				return
			}
		}
	}
}

// Validate returns the error that [Inventory.Grep] would give for the pattern.
func (q GrepQuery) Validate() error {
	_, err := q.compile()
	return err
}

func (q GrepQuery) compile() (*pattern.Pattern, error) {
	expr, flags := q.Pattern, syntax.Perl&^syntax.OneLine
	if q.Fixed {
		expr = regexp.QuoteMeta(expr)
	}
	if q.IgnoreCase {
		flags |= syntax.FoldCase
	}
	sought, err := pattern.Compile(expr, flags)
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		err = fmt.Errorf("%s at `%s`", fault.Code, textutil.Printable(textutil.Truncate(fault.Expr, longestMatch)))
	} else if err == nil && sought.MatchesEmpty() {
		err = errors.New("it matches empty text, so it asks for nothing")
	}
	if err != nil {
		return nil, fmt.Errorf("%w pattern: %w", sitewalk.ErrInvalid, err)
	}
	return sought, nil
}

func grepPage(result source.Result[GrepPage]) GrepPage {
	page := result.Value
	if result.NotKept != "" {
		page = GrepPage{Verdict: GrepUnread, Reason: result.NotKept}
	}
	page.URL = result.Page.URL
	if graph := result.Page.Graph; graph != nil {
		page.Family = graph.Family
	}
	return page
}

func grep(sought *pattern.Pattern, html []byte) GrepPage {
	page := GrepPage{Verdict: GrepMissing}
	for match := range sought.All(html) {
		if page.Matches == 0 {
			page.Verdict = GrepFound
			page.Line = 1 + bytes.Count(html[:match[0]], []byte("\n"))
			page.Excerpt = matchInLine(html, match[0], match[1])
		}
		page.Matches++
	}
	return page
}

// An excerpt has at most so many bytes of a match, and of its line on each side.
const (
	longestMatch = 120
	aroundMatch  = 40
)

func matchInLine(html []byte, start, end int) string {
	from := bytes.LastIndexByte(html[:start], '\n') + 1
	to := len(html)
	if i := bytes.IndexByte(html[end:], '\n'); i >= 0 {
		to = end + i
	}
	var opening, closing string
	if start-from > aroundMatch {
		from, opening = start-aroundMatch, "…"
	}
	if limit := min(end, start+longestMatch) + aroundMatch; to > limit {
		to, closing = limit, "…"
	}
	text := textutil.Printable(strings.ToValidUTF8(string(html[from:to]), "")) // A cut may have split a character.
	return opening + strings.Join(strings.Fields(text), " ") + closing
}
