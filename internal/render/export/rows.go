package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// Scripts depend on these columns: add to the end, and change none.

// pageRow has null for what the graph does not say of a URL.
type pageRow struct {
	URL              string          `json:"url" width:"60"`
	FinalURL         string          `json:"final_url" width:"40"`
	Outcome          storage.Outcome `json:"outcome"`
	Reason           storage.Reason  `json:"reason" width:"20"`
	Status           int             `json:"status"`
	Redirects        int             `json:"redirects"`
	Title            string          `json:"title" width:"40"`
	Description      string          `json:"description" width:"60"`
	H1               string          `json:"h1" width:"40"`
	Indexable        bool            `json:"indexable"`
	WordCount        *int            `json:"word_count"`
	InSitemap        *bool           `json:"in_sitemap"`
	Depth            *int            `json:"depth"`
	Inbound          *int            `json:"inbound"`
	Outbound         *int            `json:"outbound"`
	BrokenLinks      []string        `json:"broken_links" width:"40"`
	LinkScore        *float64        `json:"link_score"`
	DuplicateGroup   *int            `json:"duplicate_group"`
	Detail           string          `json:"detail" width:"40"`
	RedirectChain    []hop           `json:"redirect_chain" width:"40"`
	NotIndexable     storage.Reason  `json:"not_indexable" width:"20"`
	Canonical        string          `json:"canonical" width:"40"`
	Robots           []string        `json:"robots" width:"20"`
	Language         string          `json:"language"`
	SchemaTypes      []string        `json:"schema_types" width:"20"`
	Images           *int            `json:"images"`
	ImagesWithoutAlt *int            `json:"images_without_alt"`
	ContentType      string          `json:"content_type" width:"20"`
	Size             int64           `json:"size"`
	ContentHash      string          `json:"content_hash" width:"35"`
	ResponseMS       int64           `json:"response_ms"`
	Template         string          `json:"template" width:"20"`
	Family           string          `json:"family" width:"30"`
	Archive          bool            `json:"archive"`
	FirstPage        string          `json:"first_page" width:"40"`
}

type hop storage.Hop

func (h hop) String() string { return fmt.Sprintf("%s (%d)", h.URL, h.Status) }

// Pages writes a row for each URL that a crawl found in a part of its site.
func Pages(ctx context.Context, w io.Writer, format Format, part Part) error {
	hasCounts := !storeio.IsMinimal(&part.Crawl.Crawl)
	pages := only(part.Crawl.Pages(ctx), func(page *storage.Page) bool { return part.Has(page.URL) })
	return write(w, format, "pages", pages, func(page *storage.Page) pageRow {
		graph := cmp.Or(page.Graph, &storage.Graph{})
		row := pageRow{
			URL: page.URL, FinalURL: page.FinalURL, Outcome: page.Outcome, Reason: page.Reason, Status: page.Status, Detail: page.Detail,
			Redirects: len(page.Redirects), RedirectChain: []hop{},
			Title: page.Title, Description: page.Description, H1: page.H1, Language: page.Language,
			Indexable: page.Indexable, NotIndexable: page.NotIndexable, Canonical: page.Canonical, Robots: list(page.Robots),
			SchemaTypes: list(page.SchemaTypes),
			ContentType: page.ContentType, Size: page.Size, ContentHash: page.ContentHash, ResponseMS: page.Elapsed.Milliseconds(),
			Depth: graph.Depth, BrokenLinks: list(graph.BrokenLinks),
			Template: graph.Template, Family: graph.Family, Archive: graph.Archive, FirstPage: graph.FirstPage,
		}
		if hasCounts {
			row.WordCount = &page.WordCount
			row.Images = &page.Images
			row.ImagesWithoutAlt = &page.ImagesWithoutAlt
		}
		for _, redirect := range page.Redirects {
			row.RedirectChain = append(row.RedirectChain, hop(redirect))
		}
		if page.Graph != nil {
			row.InSitemap = &graph.InSitemap
			if page.Outcome == storage.OutcomeOK {
				row.Inbound = &graph.Inbound
				row.Outbound = &graph.Outbound
				row.LinkScore = &graph.LinkScore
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
	Source   string           `json:"source" width:"60"`
	Target   string           `json:"target" width:"60"`
	Anchor   string           `json:"anchor" width:"40"`
	Rel      string           `json:"rel" width:"20"`
	Region   storage.Region   `json:"region"`
	Position int              `json:"position"`
	Internal bool             `json:"internal"`
	Nofollow bool             `json:"nofollow"`
	Kind     storage.LinkKind `json:"kind"`
	Fragment string           `json:"fragment" width:"20"`
	Href     string           `json:"href" width:"40"`
}

// Links writes a row for each link on each page of a part of a site.
func Links(ctx context.Context, w io.Writer, format Format, part Part) error {
	var source string
	var wanted bool
	links := only(part.Crawl.AllLinks(ctx), func(link *archive.SourcedLink) bool {
		if link.Source != source {
			source, wanted = link.Source, part.Has(link.Source)
		}
		return wanted
	})
	return write(w, format, "links", links, func(link *archive.SourcedLink) linkRow {
		return linkRow{
			Source: link.Source, Target: link.URL, Anchor: link.Anchor, Rel: link.Rel, Region: link.Region, Position: link.Position,
			Internal: link.Internal, Nofollow: link.Nofollow(), Kind: link.Kind, Fragment: link.Fragment, Href: link.Href,
		}
	})
}

type findingRow struct {
	Rule         string         `json:"rule" width:"28"`
	Severity     audit.Severity `json:"severity"`
	URL          string         `json:"url" width:"50" wrap:"true"`
	Message      string         `json:"message" width:"56" wrap:"true"`
	Cause        string         `json:"cause" width:"36"`
	Evidence     string         `json:"evidence" width:"50" wrap:"true"`
	Target       string         `json:"target" width:"50" wrap:"true"`
	ID           string         `json:"id" width:"19"`
	New          bool           `json:"new"`
	Waived       bool           `json:"waived"`
	CauseSummary string         `json:"cause_summary" width:"70" wrap:"true"`
	Template     string         `json:"template" width:"20"`
}

// Findings writes a row for each finding of an audit, cause by cause, and the waived ones last.
func Findings(w io.Writer, format Format, result *audit.Result) error {
	return writeRows(w, format, "findings", columnsOf[findingRow](), findingRows(result))
}

func findingRows(result *audit.Result) iter.Seq2[findingRow, error] {
	return func(yield func(findingRow, error) bool) {
		for _, cause := range slices.Concat(result.Causes, result.Waived) {
			for f := range cause.Findings() {
				if !yield(findingRow{
					Rule: f.Rule, Severity: f.Severity, URL: f.URL, Message: f.Message, Cause: f.Cause, Evidence: f.Evidence,
					Target: f.Target, ID: f.ID, New: f.New, Waived: f.Waived, CauseSummary: cause.Summary, Template: f.Template,
				}, nil) {
					return
				}
			}
		}
	}
}
