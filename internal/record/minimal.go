package record

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/extract"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Minimal retention copies what is allowed, rather than clearing what is not, so
// that a field added later stays out until someone lists it here.

const excerptCharacters = 200

func reducePage(page storage.Page) storage.Page {
	kept := storage.Page{
		URL: page.URL, FinalURL: page.FinalURL, Outcome: page.Outcome, Reason: page.Reason, Status: page.Status,
		Size: page.Size, ContentHash: page.ContentHash, LinksOmitted: page.LinksOmitted,
		Canonical: page.Canonical, Robots: page.Robots, Indexable: page.Indexable, NotIndexable: page.NotIndexable,
		SchemaTypes: page.SchemaTypes, Reading: page.Reading, Blobs: page.Blobs, Detail: fetch.OwnWords(page.Reason, page.Detail),
	}
	for _, extracted := range page.Extracted {
		if extracted.Error != "" {
			extracted.Error = "failed"
		}
		kept.Extracted = append(kept.Extracted, extracted)
	}
	return kept
}

func reduceContent(read extract.Page) extract.Page {
	kept := extract.Page{Details: storage.Details{StructuredData: read.Details.StructuredData}}
	text := read.Text
	if main := read.Details.Main; main != nil && main.End > main.Start {
		text = text[main.Start:]
	}
	characters := 0
	for i := range text {
		if characters++; characters > excerptCharacters {
			text = text[:i]
			break
		}
	}
	kept.Text = strings.Clone(strings.TrimSpace(text))
	seen := map[string]bool{}
	for _, link := range read.Links {
		if link.Internal && !seen[link.URL] {
			seen[link.URL] = true
			kept.Links = append(kept.Links, storage.Link{URL: link.URL, Kind: storage.LinkAnchor, Internal: true})
		}
	}
	return kept
}
