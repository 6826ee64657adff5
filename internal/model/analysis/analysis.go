// Package analysis is the last step of a crawl. It works from the store alone, so
// that a resumed crawl or a rerun cannot differ from an undisturbed one.
package analysis

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is an ok page, a redirect or a broken URL.
type Page struct {
	URL string
	// Targets are those on the site.
	Targets   []codec.Target
	Signature []byte
	// SignatureAgain reads it from the store, once. After an error, which fails the analysis, it returns nil.
	SignatureAgain func() []byte
	RedirectsTo    string
	Broken         bool
}

// Measures are the root package's part in the analysis.
type Measures struct {
	// Graph returns the graph of each ok page. It reads pages once, and they come in order of URL.
	Graph  func(home string, pages iter.Seq[Page]) []storage.PageGraph
	Robots assess.Robots
}

// Finish ends the journal's crawl. What is left in its queue is recorded as skipped,
// for the given reason.
func Finish(j *journal.Journal, unvisited storage.Reason, measure Measures) error {
	if unvisited == storage.ReasonCancelled {
		j.FallShort(unvisited) // Even with an empty queue: pages may have been in flight.
	}
	if err := j.SkipQueue(unvisited); err != nil {
		return err
	}
	j.Crawl.State, j.Crawl.Complete = storage.CrawlFinished, len(j.Crawl.Incomplete) == 0
	return Run(j, measure)
}

// Run commits the journal's finished crawl with its assessment, graph and summary.
func Run(j *journal.Journal, measure Measures) error {
	crawl := &j.Crawl
	if crawl.State != storage.CrawlFinished {
		return fmt.Errorf("crawl %d of %s is %s, not finished", crawl.ID, crawl.Site, crawl.State)
	}
	if err := assess.Record(j, measure.Robots); err != nil {
		return err
	}
	source := source{contents: j.Contents()}
	graph := measure.Graph(crawl.Home, source.pages(j.Context()))
	if source.err != nil {
		return source.err
	}
	crawl.Summary = summarize(crawl, graph)
	crawl.Summary.RedirectChains = source.chains
	CountOrphans(crawl)
	graph = append(graph, source.others...)
	if err := markSitemaps(j.Context(), j.Contents(), crawl.Sitemaps, graph); err != nil {
		return err
	}
	if crawl.FinishedAt.IsZero() {
		crawl.FinishedAt = journal.Now()
	}
	return j.Commit(storage.Batch{Graph: graph})
}

// source reads a crawl for [Measures.Graph], and notes what that has no use for.
type source struct {
	contents storeio.Crawl
	others   []storage.PageGraph // the URLs that are not ok pages
	chains   int
	err      error
}

func (s *source) pages(ctx context.Context) iter.Seq[Page] {
	wanted := func(blobs storage.PageBlobs) []storage.Hash { return []storage.Hash{blobs.Links, blobs.Signature} }
	return func(yield func(Page) bool) {
		read := func(page storage.Page, blobs storeio.Blobs) (*Page, error) { return s.read(ctx, page, blobs) }
		for page, err := range storeio.WithBlobs(ctx, s.contents, wanted, read) {
			if s.err = cmp.Or(s.err, err); s.err != nil || page != nil && !yield(*page) {
				return
			}
		}
	}
}

func (s *source) signatureLater(ctx context.Context, hash storage.Hash) func() []byte {
	var signature []byte
	return func() []byte {
		if signature == nil && s.err == nil {
			signature, s.err = storeio.Fetch(ctx, s.contents, hash, storeio.Bytes)
		}
		return signature
	}
}

func (s *source) read(ctx context.Context, page storage.Page, blobs storeio.Blobs) (*Page, error) {
	if page.Outcome != storage.OutcomeOK {
		s.others = append(s.others, storage.PageGraph{URL: page.URL})
	}
	switch page.Outcome {
	case storage.OutcomeOK:
		outline, err := storeio.Read(blobs, page.Blobs.Links, codec.ReadOutline)
		if err != nil {
			return nil, err
		}
		targets := slices.DeleteFunc(outline.Targets, func(target codec.Target) bool { return !target.Internal })
		signature, err := storeio.Read(blobs, page.Blobs.Signature, storeio.Bytes)
		return &Page{URL: page.URL, Targets: targets, Signature: signature, SignatureAgain: s.signatureLater(ctx, page.Blobs.Signature)}, err
	case storage.OutcomeRedirect:
		if len(page.Redirects) > 1 {
			s.chains++
		}
		return &Page{URL: page.URL, RedirectsTo: page.FinalURL}, nil
	case storage.OutcomeBroken:
		return &Page{URL: page.URL, Broken: true}, nil
	default:
		return nil, nil
	}
}

func markSitemaps(ctx context.Context, contents storeio.Crawl, files []storage.SitemapFile, graph []storage.PageGraph) error {
	byURL := make(map[string]*storage.Graph, len(graph))
	for i := range graph {
		byURL[graph[i].URL] = &graph[i].Graph
	}
	for _, file := range files {
		entries, err := storeio.Fetch(ctx, contents, file.Entries, codec.ReadSitemap)
		if err != nil {
			return err
		}
		for entry := range entries.All() {
			if page := byURL[entry.URL]; page != nil && !entry.IsSitemap {
				page.InSitemap = true
			}
		}
	}
	return nil
}
