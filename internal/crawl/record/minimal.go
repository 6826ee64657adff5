package record

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
	"github.com/sitewalk-go/sitewalk/internal/parse/robotsline"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Minimal retention copies what is allowed, so that a new field stays out until it is listed here.

func reducePage(page storage.Page) storage.Page {
	kept := storage.Page{
		URL: page.URL, FinalURL: page.FinalURL, Outcome: page.Outcome, Reason: page.Reason, Status: page.Status,
		Size: page.Size, ContentHash: page.ContentHash, VisibleHash: page.VisibleHash, LinksOmitted: page.LinksOmitted,
		Canonical: page.Canonical, Robots: page.Robots, Indexable: page.Indexable, NotIndexable: page.NotIndexable,
		SchemaTypes: page.SchemaTypes, Reading: page.Reading, MinReading: page.MinReading, Blobs: page.Blobs,
		Detail: fetch.MinimalDetail(page.Reason, page.Detail), ReadAs: page.ReadAs,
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

// Structured data can carry the page itself: themes mark the whole article as one property, each paragraph as
// one, or each menu entry. Such a value becomes [excerpt.Gap], so that the property is still seen to be there.

var bodyProperties = []string{"articlebody", "text", "maincontentofpage", "transcript"}

const (
	// A text longer than longestName is prose, of which a page's structured data keeps maxProse. Both are in characters.
	longestName = 80
	maxProse    = 1000
)

func reduceData(blocks []storage.StructuredData) (kept []storage.StructuredData) {
	var r dataReducer
	for _, block := range blocks {
		reduced := storage.StructuredData{Format: block.Format, Error: excerpt.Cut(block.Error)}
		decoder := json.NewDecoder(bytes.NewReader(block.JSON))
		decoder.UseNumber()
		var tree any // Its shape is the page's to choose.
		if decoder.Decode(&tree) == nil {
			reduced.JSON, _ = json.Marshal(r.reduce(tree, false)) // It has just been decoded.
		}
		kept = append(kept, reduced)
	}
	return kept
}

type dataReducer struct{ prose int }

// reduce changes a value in place, and returns it. Of one that is withheld, only types and URLs stay.
func (r *dataReducer) reduce(value any, withheld bool) any {
	switch value := value.(type) {
	case string:
		return r.reduceText(value, withheld)
	case []any:
		for i := range value {
			value[i] = r.reduce(value[i], withheld)
		}
	case map[string]any:
		types, _ := json.Marshal([]any{value["@type"], value["type"]})
		isMenu := bytes.Contains(types, []byte("SiteNavigationElement"))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name := strings.ToLower(key[strings.LastIndexAny(key, "/:#")+1:])
			isBody := slices.Contains(bodyProperties, name)
			value[key] = r.reduce(value[key], (withheld || isMenu || isBody) && name != "@type" && name != "type")
		}
	}
	return value
}

func (r *dataReducer) reduceText(text string, withheld bool) string {
	if text == "" || urls.IsWeb(text) && !urls.TooLong(text) && !strings.Contains(text, " ") {
		return text
	}
	text = excerpt.Cut(text)
	if length := utf8.RuneCountInString(text); length > longestName && !withheld {
		r.prose += length
		withheld = r.prose > maxProse
	}
	if withheld {
		return excerpt.Gap
	}
	return text
}
