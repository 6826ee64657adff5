package record

import (
	"bytes"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/parse/robotsline"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Minimal retention copies what is allowed, rather than clearing what is not, so
// that a field added later stays out until someone lists it here.

func reducePage(page storage.Page) storage.Page {
	kept := storage.Page{
		URL: page.URL, FinalURL: page.FinalURL, Outcome: page.Outcome, Reason: page.Reason, Status: page.Status,
		Size: page.Size, ContentHash: page.ContentHash, VisibleHash: page.VisibleHash, LinksOmitted: page.LinksOmitted,
		Canonical: page.Canonical, Robots: page.Robots, Indexable: page.Indexable, NotIndexable: page.NotIndexable,
		SchemaTypes: page.SchemaTypes, Reading: page.Reading, Blobs: page.Blobs, Detail: fetch.MinimalDetail(page.Reason, page.Detail),
	}
	for _, extracted := range page.Extracted {
		if extracted.Error != "" {
			extracted.Error = "failed"
		}
		kept.Extracted = append(kept.Extracted, extracted)
	}
	return kept
}

func reduceContent(doc *parse.Document) *parse.Document {
	kept := &parse.Document{Text: excerpt.New(doc.Text, doc.Links, &doc.Details).Opening()}
	kept.Details.StructuredData = reduceData(doc.Details.StructuredData)
	seen := map[string]bool{}
	for _, link := range doc.Links {
		if link.Internal && !seen[link.URL] {
			seen[link.URL] = true
			kept.Links = append(kept.Links, storage.Link{URL: link.URL, Kind: storage.LinkAnchor, Internal: true})
		}
	}
	return kept
}

// ReduceRobots returns what minimal retention keeps of a robots.txt. A server that answers every URL with a page
// sends one for this too, and of that only the rules stay, on their own lines.
func ReduceRobots(body []byte) []byte {
	lower := bytes.ToLower(body)
	isMarkup := func(tag string) bool { return bytes.Contains(lower, []byte(tag)) }
	startsWithTag := bytes.HasPrefix(bytes.TrimLeft(body, " \t\r\n"), []byte("<"))
	if !startsWithTag && !slices.ContainsFunc([]string{"<html", "<body", "<title"}, isMarkup) {
		return body
	}
	lines := robotsline.Lines(string(body))
	for i, line := range lines {
		line, _, _ = strings.Cut(line, "#")
		if field, _ := robotsline.Split(strings.Trim(line, robotsline.Space)); field == "" || field == robotsline.Other {
			line = ""
		}
		lines[i] = line
	}
	if lines[0] == "" {
		lines[0] = "<html>" // So that an audit can still say what is wrong.
	}
	return []byte(strings.TrimRight(strings.Join(lines, "\n"), "\n"))
}
