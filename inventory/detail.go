package inventory

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/reasons"
	"github.com/sitewalk-go/sitewalk/internal/stored"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// PageDetail is what a crawl knows of one URL. Fields without a comment are as in [storage.Page] and
// [storage.Graph]. Those from Description on are set only if Outcome is ok.
type PageDetail struct {
	Page
	// RedirectedFrom is the URL that was asked for, if that redirects to this one.
	RedirectedFrom string          `json:"redirected_from,omitempty"`
	Outcome        storage.Outcome `json:"outcome"`
	Reason         storage.Reason  `json:"reason,omitempty"`
	Detail         string          `json:"detail,omitempty"`
	Status         int             `json:"status,omitempty"`
	// FinalURL is set if the URL redirects to one that the crawl has no record of, such as another site's.
	FinalURL    string    `json:"final_url,omitempty"`
	ContentType string    `json:"content_type,omitempty"`
	FetchedAt   time.Time `json:"fetched_at,omitzero"`
	InSitemap   bool      `json:"in_sitemap"`

	Description  string            `json:"description,omitempty"`
	H1           string            `json:"h1,omitempty"`
	Language     string            `json:"language,omitempty"`
	Canonical    string            `json:"canonical,omitempty"`
	Robots       []string          `json:"robots,omitempty"`
	NotIndexable storage.Reason    `json:"not_indexable,omitempty"`
	SchemaTypes  []string          `json:"schema_types,omitempty"`
	WordCount    int               `json:"word_count"`
	Outbound     int               `json:"outbound"`
	BrokenLinks  []string          `json:"broken_links,omitempty"`
	Headings     []storage.Heading `json:"headings,omitempty"`
	// Text is what was kept of its main landmark, or of all its visible text if none holds much of it.
	Text string `json:"text,omitempty"`
}

// Detail describes the page at a URL or path, following its redirects. A URL that is broken, disallowed or
// otherwise no page is described by its outcome; only one that the crawl never met is [storage.ErrNotFound].
func (inv *Inventory) Detail(ctx context.Context, crawl *archive.Crawl, url string) (*PageDetail, error) {
	if err := checkFinished(crawl); err != nil {
		return nil, err
	}
	record, from, err := inv.followTyped(ctx, crawl, url)
	if err != nil {
		return nil, err
	}
	markup, err := crawl.Details(ctx, *record)
	if err != nil {
		return nil, err
	}
	text, err := crawl.Text(ctx, *record)
	if err != nil {
		return nil, err
	}
	main := (&content{Page: record, text: text, details: markup}).main()
	graph := cmp.Or(record.Graph, &storage.Graph{})
	detail := &PageDetail{
		Page: pageOf(record), RedirectedFrom: from, Outcome: record.Outcome, Reason: record.Reason, Detail: record.Detail,
		Status: record.Status, ContentType: record.ContentType, FetchedAt: record.FetchedAt, InSitemap: graph.InSitemap,
		Description: record.Description, H1: record.H1, Language: record.Language, Canonical: record.Canonical,
		Robots: slices.Clone(record.Robots), NotIndexable: record.NotIndexable, SchemaTypes: slices.Clone(record.SchemaTypes),
		WordCount: record.WordCount, Outbound: graph.Outbound, BrokenLinks: slices.Clone(graph.BrokenLinks),
		Headings: markup.Headings, Text: text[main.Start:main.End],
	}
	if record.Outcome == storage.OutcomeRedirect {
		detail.FinalURL = record.FinalURL
	}
	return detail, nil
}

// followTyped returns the record that a URL or path leads to, whatever its outcome, and the URL that
// redirected there, if any.
func (inv *Inventory) followTyped(ctx context.Context, crawl *archive.Crawl, typed string) (record *storage.Page, from string, err error) {
	url, err := resolveTyped(crawl.Home, typed)
	if err != nil {
		return nil, "", err
	}
	contents := stored.Crawl{Store: inv.store, Site: crawl.Site, ID: crawl.ID}
	if record, err = contents.Page(ctx, url); err != nil {
		return nil, "", err
	}
	if record == nil {
		err = fmt.Errorf("%s in crawl %d: %w", urls.Redact(url), crawl.ID, storage.ErrNotFound)
		if doubt := reasons.Incomplete(&crawl.Crawl); doubt != "" {
			err = fmt.Errorf("%w (%s)", err, doubt)
		}
		return nil, "", err
	}
	if record.Outcome != storage.OutcomeRedirect || record.FinalURL == url {
		return record, "", nil
	}
	final, err := contents.Page(ctx, record.FinalURL)
	if final == nil {
		return record, "", err
	}
	return final, url, nil
}

// resolveTyped returns the URL that a caller means by a URL, a path, or the site's host and a path.
func resolveTyped(home, typed string) (string, error) {
	if typed == "" {
		return "", fmt.Errorf("%w page: a URL or a path is needed", sitewalk.ErrInvalid)
	}
	url, err := sitewalk.ResolveURL(home, urls.WithOrigin(home, typed))
	if err != nil {
		return "", fmt.Errorf("%w page: %w", sitewalk.ErrInvalid, err)
	}
	return url, nil
}
