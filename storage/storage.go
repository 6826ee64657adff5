// Package storage defines what sitewalk asks of a database, and the records it
// keeps there.
//
// A program hands a [Storage] to sitewalk.New, and reads the records through package
// archive: a [Crawl], each [Page] of it, and a page's [Link] list and [Details]. In
// their JSON form a duration is a number of nanoseconds.
//
// The rest is for people who write an adapter. The comments on Storage are the whole
// contract, and package storagetest checks every sentence of it.
package storage

import (
	"context"
	"errors"
	"time"
)

// The errors of the contract. Adapters may wrap them.
var (
	// ErrLeased means that someone else holds the site's lease.
	ErrLeased = errors.New("the site is being crawled")
	// ErrLeaseLost means that a write came with a token that is not the site's.
	ErrLeaseLost = errors.New("the site's lease was taken over")
	// ErrConflict means that a document is not at the version its writer read.
	ErrConflict = errors.New("the document was changed by someone else")
	// ErrNotFound means that something a call depends on is not stored.
	ErrNotFound = errors.New("not found")
	// ErrReadOnly means that the store takes no writes from this process. The library then
	// answers questions without keeping what it worked out for them.
	ErrReadOnly = errors.New("it can only be read")
)

// The longest keys that an adapter has to index. Together they fit in a PostgreSQL
// B-tree entry.
const (
	// MaxSiteBytes is the limit for a site key.
	MaxSiteBytes = 300
	// MaxKeyBytes is the limit for a document's key, and for the URL of a [Page], a
	// [QueuedURL] or a [LinkTarget].
	MaxKeyBytes = 2048
)

// Storage keeps the crawls and documents of any number of sites. It will never
// gain a method.
//
// These hold for every method:
//
//   - It is safe to call from many goroutines, and every handle on one database
//     sees what the others have written.
//   - Sites share nothing. Site keys, URLs and document keys are compared and
//     ordered as bytes. They are valid UTF-8 without NUL, as is every string in a
//     record, and at most [MaxSiteBytes] and [MaxKeyBytes] long. So NUL is the only
//     character that can safely join the parts of a key.
//   - A write happens whole or not at all, and no reader sees part of one. One that
//     fails with an error of this package has changed nothing.
//   - A call whose context has already ended returns that context's error.
//   - Reading what is not there gives an empty result, not an error.
//   - A record is read back with the JSON form it was written with, so an adapter
//     that stores that form keeps the fields of later releases too. Raw JSON in it
//     keeps its key order and its escapes, \u0000 among them, so store the form as
//     text rather than as PostgreSQL's jsonb.
//   - A call does not change its arguments, and the adapter shares no memory with
//     its caller: either may change a value once the call has returned.
//   - A blob's data and a document's value have no limit, and can run to many
//     megabytes. Package storagetest writes 12 MiB.
type Storage interface {
	// Acquire makes lease the site's lease. It returns ErrLeased if the present
	// one expires after now. Of callers that race, one wins. The adapter needs no
	// clock: it only compares the times it is given, to the millisecond.
	Acquire(ctx context.Context, lease Lease, now time.Time) error

	// Commit applies a batch, as described on its fields. It returns ErrLeaseLost
	// unless the batch's token is the one last acquired for the site; a lease that
	// has expired stays good until someone takes it over. The check is part of the
	// write: once a takeover has returned, no batch with the old token lands.
	Commit(ctx context.Context, batch Batch) error

	// Delete removes what the deletion's Scope says, and with that every blob that no
	// crawl refers to any more. It checks the token as Commit does. Deleting a crawl
	// that is not there does nothing.
	Delete(ctx context.Context, deletion Deletion) error

	// Sites lists the keys of the sites that have a crawl, in order.
	Sites(ctx context.Context, span Range) ([]string, error)

	// Crawls lists up to limit of a site's crawls whose ID is at most maxID,
	// highest ID first.
	Crawls(ctx context.Context, site string, maxID int64, limit int) ([]Crawl, error)

	// Pages lists a crawl's pages in order of URL, each with the Graph last
	// committed for it.
	Pages(ctx context.Context, site string, crawl int64, span Range) ([]Page, error)

	// Queue lists the URLs that a crawl has yet to visit, in order of URL.
	Queue(ctx context.Context, site string, crawl int64, span Range) ([]QueuedURL, error)

	// Blobs returns the data of those of the hashes that the site has.
	Blobs(ctx context.Context, site string, hashes []Hash) (map[Hash][]byte, error)

	// Documents lists documents in order of site, then key.
	Documents(ctx context.Context, query DocumentQuery) ([]Document, error)

	// PutDocuments writes documents by compare-and-swap, and needs no lease. Each
	// must carry the Version that is stored, 0 for a key that is not, or the call
	// returns ErrConflict. A document is stored with its Version raised by one,
	// or removed if its Value is empty. One that names a Crawl that is not stored
	// gives ErrNotFound. A call names each document at most once.
	//
	// A key that was removed starts again at Version 1. Where a stale writer could
	// mistake the new document for the old, store a value that says "revoked" instead
	// of removing it.
	PutDocuments(ctx context.Context, documents []Document) error
}

// Range selects part of a list that is ordered by a string.
type Range struct {
	// From is the first key wanted, whether or not it exists.
	From string
	// Limit is the most items to return, at least 1. Fewer are returned only at
	// the end of the list.
	Limit int
}

// Lease is the right to change a site's crawls.
type Lease struct {
	Site string
	// Token is random and never used twice.
	Token string
	// Expires is when others may take the lease over.
	Expires time.Time
}

// Batch is one atomic write to one crawl.
type Batch struct {
	// Lease authorises the write. Its Expires replaces the stored one, which is
	// how a lease is both renewed and given up.
	Lease Lease
	// Crawl creates or replaces the record with its ID; the other fields belong to
	// that crawl. When it is nil they are empty, and only the lease changes.
	Crawl *Crawl
	// Blobs are added to the site, once per hash, and the crawl refers to them
	// from now on, once however often it names them. One without Data must be there
	// already, or the batch fails with ErrNotFound.
	Blobs []Blob
	// Queued join the queue in turn, each replacing any entry with its URL.
	Queued []QueuedURL
	// Pages are stored in turn, each replacing any page with its URL, and their URLs
	// leave the queue, even those that this batch put there. Their Graph is nil, and
	// a page that has a Graph is never replaced.
	Pages []Page
	// Graph sets the Graph of the pages it names, which are stored or in Pages.
	Graph []PageGraph
}

// PageGraph is the result of the end-of-crawl analysis for one URL.
type PageGraph struct {
	URL   string
	Graph Graph
}

// Deletion says what [Storage.Delete] removes.
type Deletion struct {
	Lease Lease
	Scope DeletionScope
	// Crawl is the ID of the crawl, unless the whole site goes.
	Crawl int64
}

// DeletionScope is how much a [Deletion] removes. There will never be another.
type DeletionScope string

// The scopes. The first two leave the lease as it is.
const (
	// DeleteHTML ends a crawl's references to blobs of [BlobHTML].
	DeleteHTML DeletionScope = "html"
	// DeleteCrawl removes a crawl with its pages, queue and documents. No crawl has the ID 0,
	// so a document of no crawl always stays.
	DeleteCrawl DeletionScope = "crawl"
	// DeleteSite removes every crawl and document of the site, and its lease.
	DeleteSite DeletionScope = "site"
)

// QueuedURL is a URL that a crawl has found and not yet visited.
type QueuedURL struct {
	URL string `json:"url,omitempty"`
	// Order is its place among those of its Priority; lower goes first.
	Order int64 `json:"order"`
	// Priority is what sitewalk.Wiring.Follow gave it; higher goes first.
	Priority int `json:"priority,omitempty"`
	// Turn is set once a [Crawl.Steered] crawl has begun to visit it. Such URLs go before all others, the lowest first.
	Turn int64 `json:"turn,omitempty"`
	// Depth is the number of clicks by which it was found.
	Depth int `json:"depth"`
	// Hold, if set, is why it may not be visited yet.
	Hold Hold `json:"hold,omitempty"`
	// Lead passes to its [Page].
	Lead Lead `json:"lead,omitzero"`
}

// Hold is a reason for a queued URL to wait.
type Hold string

// The reasons to wait.
const (
	// HoldTooDeep lasts until a shorter path to the URL is found.
	HoldTooDeep Hold = "too_deep"
	// HoldUnlinked is for a URL named only by a canonical, an hreflang or the
	// like. It lasts until a link to it is found, or nothing else is left.
	HoldUnlinked Hold = "unlinked"
	// HoldSitemaps lasts until the sitemaps that are being read have all been.
	HoldSitemaps Hold = "sitemaps"
	// HoldFamily is for a URL that may be a utility URL. It lasts until others like it turn out to be
	// content, it is chosen as a sample, or a plain link or a sitemap names it.
	HoldFamily Hold = "family"
)

// Hash names a blob by its kind and content, in at most 64 ASCII characters.
type Hash string

// BlobKind says what a blob holds. Later releases may add kinds.
type BlobKind string

// The kinds of blob.
const (
	BlobHTML      BlobKind = "html"
	BlobText      BlobKind = "text"
	BlobLinks     BlobKind = "links"
	BlobDetails   BlobKind = "details"
	BlobSignature BlobKind = "signature"
	BlobLayout    BlobKind = "layout"
	BlobRobots    BlobKind = "robots"
	BlobSitemap   BlobKind = "sitemap"
)

// Blob is a bulky value, already compressed, that crawls of one site share.
type Blob struct {
	Hash Hash
	Kind BlobKind
	// Data is opaque to the adapter.
	Data []byte
	// Targets lists where the links in a [BlobLinks] lead, for adapters that
	// index them. Others ignore it.
	Targets []LinkTarget
	// Text is the content of a [BlobText] that has Data, for adapters that index it.
	Text string
}

// LinkTarget is one of the distinct http(s) URLs that a page links to.
type LinkTarget struct {
	URL string
	// Nofollow is true if every link to it has rel nofollow, ugc or sponsored.
	Nofollow bool
}

// Document is a keyed value, for everything that is not a crawl or a page. Keys
// that start with "sitewalk/" belong to the library.
type Document struct {
	// Site need not have any crawl.
	Site string `json:"site"`
	Key  string `json:"key"`
	// Crawl, unless 0, is the crawl that the document is deleted with. Each write sets it anew.
	Crawl   int64 `json:"crawl,omitempty"`
	Version int64 `json:"version"`
	// Value is any bytes.
	Value []byte `json:"value"`
}

// DocumentQuery selects documents.
type DocumentQuery struct {
	// Site is the site to list, or empty for all sites.
	Site string
	// Prefix is what keys must start with. No character in it is special.
	Prefix string
	// FromSite and FromKey are the first position wanted, in the list's order.
	FromSite, FromKey string
	// Limit is as in [Range].
	Limit int
}
