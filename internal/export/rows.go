package export

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Scripts depend on these columns: add to the end, and change none.

// pageRow has null for what the graph does not say of a URL.
type pageRow struct {
	URL              string          `json:"url"`
	FinalURL         string          `json:"final_url"`
	Outcome          storage.Outcome `json:"outcome"`
	Reason           storage.Reason  `json:"reason"`
	Status           int             `json:"status"`
	Redirects        int             `json:"redirects"`
	Title            string          `json:"title"`
	Description      string          `json:"description"`
	H1               string          `json:"h1"`
	Indexable        bool            `json:"indexable"`
	WordCount        int             `json:"word_count"`
	InSitemap        *bool           `json:"in_sitemap"`
	Depth            *int            `json:"depth"`
	Inbound          *int            `json:"inbound"`
	Outbound         *int            `json:"outbound"`
	BrokenLinks      []string        `json:"broken_links"`
	LinkScore        *float64        `json:"link_score"`
	DuplicateGroup   *int            `json:"duplicate_group"`
	Detail           string          `json:"detail"`
	RedirectChain    []hop           `json:"redirect_chain"`
	NotIndexable     storage.Reason  `json:"not_indexable"`
	Canonical        string          `json:"canonical"`
	Robots           []string        `json:"robots"`
	Language         string          `json:"language"`
	SchemaTypes      []string        `json:"schema_types"`
	Images           int             `json:"images"`
	ImagesWithoutAlt int             `json:"images_without_alt"`
	ContentType      string          `json:"content_type"`
	Size             int64           `json:"size"`
	ContentHash      string          `json:"content_hash"`
	ResponseMS       int64           `json:"response_ms"`
}

type hop storage.Hop

func (h hop) String() string { return fmt.Sprintf("%s (%d)", h.URL, h.Status) }

// Pages writes a row for each URL that a crawl met.
func Pages(ctx context.Context, w io.Writer, format Format, crawl *archive.Crawl) error {
	return write(w, format, crawl.Pages(ctx), func(page *storage.Page) pageRow {
		graph := cmp.Or(page.Graph, &storage.Graph{})
		row := pageRow{
			URL: page.URL, FinalURL: page.FinalURL, Outcome: page.Outcome, Reason: page.Reason, Status: page.Status, Detail: page.Detail,
			Redirects: len(page.Redirects), RedirectChain: []hop{},
			Title: page.Title, Description: page.Description, H1: page.H1, WordCount: page.WordCount, Language: page.Language,
			Indexable: page.Indexable, NotIndexable: page.NotIndexable, Canonical: page.Canonical, Robots: list(page.Robots),
			SchemaTypes: list(page.SchemaTypes), Images: page.Images, ImagesWithoutAlt: page.ImagesWithoutAlt,
			ContentType: page.ContentType, Size: page.Size, ContentHash: page.ContentHash, ResponseMS: page.Elapsed.Milliseconds(),
			Depth: graph.Depth, BrokenLinks: list(graph.BrokenLinks),
		}
		for _, redirect := range page.Redirects {
			row.RedirectChain = append(row.RedirectChain, hop(redirect))
		}
		if page.Graph != nil {
			row.InSitemap = &graph.InSitemap
			if page.Outcome == storage.OutcomeOK {
				row.Inbound, row.Outbound, row.LinkScore = &graph.Inbound, &graph.Outbound, &graph.LinkScore
			}
		}
		if graph.DuplicateGroup > 0 {
			row.DuplicateGroup = &graph.DuplicateGroup
		}
		return row
	})
}

// list makes JSON write an empty list as [] rather than null.
func list(items []string) []string { return append([]string{}, items...) }

type linkRow struct {
	Source   string           `json:"source"`
	Target   string           `json:"target"`
	Anchor   string           `json:"anchor"`
	Rel      string           `json:"rel"`
	Region   storage.Region   `json:"region"`
	Position int              `json:"position"`
	Internal bool             `json:"internal"`
	Nofollow bool             `json:"nofollow"`
	Kind     storage.LinkKind `json:"kind"`
	Fragment string           `json:"fragment"`
	Href     string           `json:"href"`
}

// Links writes a row for each link on each page.
func Links(ctx context.Context, w io.Writer, format Format, crawl *archive.Crawl) error {
	return write(w, format, crawl.AllLinks(ctx), func(link *archive.SourcedLink) linkRow {
		return linkRow{
			Source: link.Source, Target: link.URL, Anchor: link.Anchor, Rel: link.Rel, Region: link.Region, Position: link.Position,
			Internal: link.Internal, Nofollow: link.Nofollow(), Kind: link.Kind, Fragment: link.Fragment, Href: link.Href,
		}
	})
}
