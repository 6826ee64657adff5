package storeio

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// MaxCheckBatch is the most results that one document should hold.
const MaxCheckBatch = 1000

// CheckBatch is one document of a check's results.
type CheckBatch struct {
	Results []storage.CheckResult `json:"results,omitempty"`
	// Cached is true if they were taken from an earlier check.
	Cached bool `json:"cached,omitempty"`
	// Spent is what the checks had used of their budget by then.
	Spent CheckCost `json:"spent,omitzero"`
}

// CheckCost is a number of URLs requested, and the time that it took.
type CheckCost struct {
	URLs int           `json:"urls,omitempty"`
	Time time.Duration `json:"time,omitempty"`
}

// IsChecking reports whether one of a crawl's checks is running, or was interrupted.
func IsChecking(crawl *storage.Crawl) bool {
	return slices.ContainsFunc(crawl.Checks, func(summary storage.CheckSummary) bool { return summary.FinishedAt.IsZero() })
}

func (c Crawl) checksPrefix() string { return CrawlKey("checks", c.ID) + "/" }

// CheckResults returns the results of all of the crawl's checks by URL. Where two have one, the later counts.
func (c Crawl) CheckResults(ctx context.Context) (map[string]*storage.CheckResult, error) {
	results := map[string]*storage.CheckResult{}
	for batch, err := range Values[CheckBatch](ctx, c.Store, c.Site, c.checksPrefix()) {
		if err != nil {
			return nil, err
		}
		for i := range batch.Results {
			result := &batch.Results[i]
			if other := results[result.URL]; other == nil || !other.CheckedAt.After(result.CheckedAt) {
				results[result.URL] = result
			}
		}
	}
	return results, nil
}

// CheckLog is the numbered batches of one of a crawl's checks, which are deleted with the crawl. Its writer holds the lease.
type CheckLog struct {
	crawl  Crawl
	prefix string
	length int
}

// CheckLog returns the log of a check. Call [CheckLog.Replay] or [CheckLog.Clear] before adding to one that may have batches.
func (c Crawl) CheckLog(check storage.Check) *CheckLog {
	return &CheckLog{crawl: c, prefix: c.checksPrefix() + string(check) + "/"}
}

// Replay gives take each batch, in the order in which they were added.
func (l *CheckLog) Replay(ctx context.Context, take func(*CheckBatch)) error {
	l.length = 0
	for batch, err := range Values[CheckBatch](ctx, l.crawl.Store, l.crawl.Site, l.prefix) {
		if err != nil {
			return err
		}
		take(batch)
		l.length++
	}
	return nil
}

// Add stores a batch. It fails rather than replace one that another writer has added.
func (l *CheckLog) Add(ctx context.Context, batch CheckBatch) error {
	value, err := encode(&batch)
	if err != nil {
		return err
	}
	document := storage.Document{Site: l.crawl.Site, Key: numberedKey(l.prefix, l.length), Crawl: l.crawl.ID, Value: value}
	if err := l.crawl.Store.PutDocuments(ctx, []storage.Document{document}); err != nil {
		return err
	}
	l.length++
	return nil
}

// Clear deletes every batch.
func (l *CheckLog) Clear(ctx context.Context) error {
	l.length = 0
	return replaceNumbered(ctx, l.crawl.Store, l.crawl.Site, l.prefix, nil)
}

// CheckHistory is the latest result of each URL that a site's checks have requested. It belongs to no crawl, so that
// pruning does not make a lasting failure new again.
type CheckHistory struct {
	Store storage.Storage
	Site  string
	// SignedIn chooses that of the checks that sent credentials, which may have seen another site than visitors do.
	SignedIn bool
}

func (h CheckHistory) prefix() string {
	if h.SignedIn {
		return "sitewalk/check-history/signed-in/"
	}
	return "sitewalk/check-history/public/"
}

// Read returns the results by URL. It leaves out those of a damaged document, which the next write replaces.
func (h CheckHistory) Read(ctx context.Context) (map[string]*storage.CheckResult, error) {
	results := map[string]*storage.CheckResult{}
	for document, err := range RawDocuments(ctx, h.Store, h.Site, h.prefix()) {
		if err != nil {
			return nil, err
		}
		if batch, err := decode[CheckBatch](document); err == nil {
			for _, result := range batch.Results {
				results[result.URL] = &result
			}
		}
	}
	return results, nil
}

// Write replaces all of the results at once.
func (h CheckHistory) Write(ctx context.Context, results map[string]*storage.CheckResult) error {
	var values [][]byte
	for urls := range slices.Chunk(slices.Sorted(maps.Keys(results)), MaxCheckBatch) {
		batch := CheckBatch{Results: make([]storage.CheckResult, len(urls))}
		for i, url := range urls {
			batch.Results[i] = *results[url]
		}
		value, err := encode(&batch)
		if err != nil {
			return err
		}
		values = append(values, value)
	}
	return replaceNumbered(ctx, h.Store, h.Site, h.prefix(), values)
}

func numberedKey(prefix string, number int) string { return fmt.Sprintf("%s%08d", prefix, number) }

// RawDocuments yields a site's documents whose keys have a prefix, as they are stored.
func RawDocuments(ctx context.Context, store storage.Storage, site, prefix string) iter.Seq2[storage.Document, error] {
	asItIs := func(document storage.Document) (storage.Document, error) { return document, nil }
	return documents(ctx, store, storage.DocumentQuery{Site: site, Prefix: prefix}, asItIs)
}

// replaceNumbered makes some values the only documents with a prefix, in one write.
func replaceNumbered(ctx context.Context, store storage.Storage, site, prefix string, values [][]byte) error {
	writes := map[string]storage.Document{}
	for document, err := range RawDocuments(ctx, store, site, prefix) {
		if err != nil {
			return err
		}
		document.Value = nil
		writes[document.Key] = document
	}
	for i, value := range values {
		key := numberedKey(prefix, i)
		writes[key] = storage.Document{Site: site, Key: key, Version: writes[key].Version, Value: value}
	}
	if len(writes) == 0 {
		return nil
	}
	return store.PutDocuments(ctx, slices.Collect(maps.Values(writes)))
}
