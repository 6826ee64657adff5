package record

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// parsedHeaders shape a record. comparedHeaders are those and the ones that set a page's security. A 304 need carry none of them.
var (
	parsedHeaders   = []string{"X-Robots-Tag", "Refresh", "Link", "Content-Language", "Content-Type"}
	comparedHeaders = slices.Concat(parsedHeaders, []string{
		"Strict-Transport-Security", "Content-Security-Policy", "X-Content-Type-Options", "X-Frame-Options", "Referrer-Policy",
	})
)

// visitAndVerify requests a URL without conditions. If the page has changed since the previous crawl it asks with
// them too, and sets the record's Stale if that would have hidden the change.
func (v *Visitor) visitAndVerify(ctx context.Context, target urls.Target, cookies *fetch.Cookies, previous *storage.Page) (*Record, error) {
	fresh, err := v.visit(ctx, target, cookies, previous)
	if err != nil || !mayHaveChanged(previous, &fresh.Page) {
		return fresh, err
	}
	request := fetch.Request{URL: target.URL, Exact: target.Exact, Accept: acceptHTML, Cookies: cookies, Header: conditions(previous)}
	resp, err := v.Get(ctx, request)
	if err != nil || !confirms(resp, previous) {
		return fresh, err
	}
	plain := *v
	plain.Analyzers = nil
	reused, err := plain.reuse(ctx, previous, resp)
	if err != nil {
		return nil, err
	}
	// A second answer shows what differs on every request.
	again, err := plain.visit(ctx, target, cookies, nil)
	if err != nil {
		return nil, err
	}
	stale, err := v.isStale(ctx, reused, fresh, again)
	switch {
	case !stale:
	case fresh.Page.ContentHash == previous.ContentHash: // Its validators are right about the body, and will not change.
		fresh.Stale = &storage.Validators{URL: previous.URL}
	default:
		fresh.Stale = new(ValidatorsOf(previous))
	}
	return fresh, err
}

// ValidatorsOf returns the validators that a page was served with.
func ValidatorsOf(page *storage.Page) storage.Validators {
	return storage.Validators{URL: page.URL, ETag: page.Header.Get("Etag"), LastModified: page.Header.Get("Last-Modified")}
}

// mayHaveChanged reports whether a page is gone, has moved or was served differently. A failure shows nothing.
func mayHaveChanged(before, now *storage.Page) bool {
	if now.Outcome != storage.OutcomeOK {
		return now.Outcome == storage.OutcomeRedirect || fetch.MeansGone(now.Status)
	}
	differs := func(name string) bool { return !slices.Equal(before.Header[name], now.Header[name]) }
	return before.ContentHash != now.ContentHash || isCompressed(before) != isCompressed(now) ||
		slices.ContainsFunc(comparedHeaders, differs)
}

// isCompressed does not tell codings apart, since a cache may have a page in several.
func isCompressed(page *storage.Page) bool { return page.Header.Get("Content-Encoding") != "" }

// isStale reports whether a reused record says something else than two fresh ones agree on.
func (v *Visitor) isStale(ctx context.Context, reused, fresh, again *Record) (bool, error) {
	if fresh.Page.Outcome != storage.OutcomeOK {
		return fresh.Page.Status == again.Page.Status, nil
	}
	if again.Page.Outcome != storage.OutcomeOK {
		again = fresh
	}
	// Only a strong ETag promises the same bytes.
	tag := reused.Page.Header.Get("Etag")
	isStrong := tag != "" && !strings.HasPrefix(tag, "W/")
	if isStrong && fresh.Page.ContentHash == again.Page.ContentHash && fresh.Page.ContentHash != reused.Page.ContentHash {
		return true, nil
	}
	var counts [3]wordCounts
	for i, record := range []*Record{reused, fresh, again} {
		text, err := v.render(ctx, record)
		if err != nil {
			return false, err
		}
		counts[i] = countWords(text)
	}
	before, first, second := counts[0], counts[1], counts[2]
	stable := first.common(second)
	kept := before.common(stable).total()
	added := stable.total() - kept
	removed := before.total() - kept
	varying := max(first.total(), second.total()) - stable.total()
	return added > 0 || removed > varying, nil
}

// render writes out what a record says of its page: its headers, links, details and text.
func (v *Visitor) render(ctx context.Context, record *Record) (string, error) {
	page := &record.Page
	blobs := storeio.Blobs{}
	for _, blob := range record.Blobs {
		blobs[blob.Hash] = blob.Data
	}
	for _, base := range record.packer {
		if base != nil {
			blobs[base.Hash] = codec.Uncompressed(base.Content)
		}
	}
	var err error
	if page.NotModified {
		blobs, err = v.Previous.Blobs(ctx, page.Blobs.Text, page.Blobs.Details)
		if err != nil {
			return "", err
		}
	}
	text, err := storeio.Read(blobs, page.Blobs.Text, storeio.Bytes)
	if err != nil {
		return "", err
	}
	details, err := storeio.Read(blobs, page.Blobs.Details, codec.ReadDetails)
	if err != nil {
		return "", err
	}
	details.Main = nil // Its offsets move with any word's length.
	fields, err := json.MarshalIndent(details, "", "")
	if err != nil {
		return "", err
	}
	var out strings.Builder
	fmt.Fprintln(&out, isCompressed(page))
	for _, name := range comparedHeaders {
		fmt.Fprintln(&out, page.Header[name])
	}
	for _, target := range record.Outline.Targets {
		fmt.Fprintln(&out, target.URL, target.Nofollow)
	}
	fmt.Fprintf(&out, "%s\n%s", fields, text)
	return out.String(), nil
}

// wordCounts is how often each word occurs.
type wordCounts map[string]int

// timestamp matches a time of day or a Unix time, and not an address with its port.
var timestamp = regexp.MustCompile(`\d:[0-5]\d(?:[^\d/]|$)|\b1\d{9}`)

// countWords leaves out lines with a time in them, which two answers within a second would agree on.
func countWords(text string) wordCounts {
	counts := wordCounts{}
	isBreak := func(r rune) bool { return unicode.IsSpace(r) || r == ',' }
	for line := range strings.Lines(text) {
		if !timestamp.MatchString(line) {
			for word := range strings.FieldsFuncSeq(line, isBreak) {
				counts[word]++
			}
		}
	}
	return counts
}

func (c wordCounts) common(other wordCounts) wordCounts {
	both := wordCounts{}
	for word, count := range c {
		both[word] = min(count, other[word])
	}
	return both
}

func (c wordCounts) total() (total int) {
	for _, count := range c {
		total += count
	}
	return total
}
