package storage

import (
	"encoding/json"
	"net/http"
	"time"
)

// Page is what one crawl learned about one URL. Its bulky parts are blobs, which
// package archive reads.
type Page struct {
	// URL is normalised. FinalURL is where its redirects lead, else the same.
	URL      string  `json:"url,omitempty"`
	FinalURL string  `json:"final_url,omitempty"`
	Outcome  Outcome `json:"outcome,omitempty"`
	// Reason is why the outcome is not ok; for a redirect, why its target is not.
	// Detail says the same to a person.
	Reason Reason `json:"reason,omitempty"`
	Detail string `json:"detail,omitempty"`
	// Status is what URL itself answered, or 0 if it did not or was not asked.
	Status int `json:"status,omitempty"`
	// Redirects are the hops from URL to FinalURL.
	Redirects []Hop `json:"redirects,omitempty"`

	// WithSession is true if it was requested with a cookie or session id from a redirect,
	// having been turned back without. Search engines keep neither.
	WithSession bool `json:"with_session,omitempty"`
	// Lead is how the crawl came to request it, if not by a plain link or a list.
	Lead Lead `json:"lead,omitzero"`

	// Header is the response's, without cookies.
	Header    http.Header `json:"header,omitempty"`
	FetchedAt time.Time   `json:"fetched_at,omitzero"`
	// FirstByte and Elapsed run from the start of the request to the response's
	// header and to the end of its body.
	FirstByte time.Duration `json:"first_byte,omitempty"`
	Elapsed   time.Duration `json:"elapsed,omitempty"`
	TLS       *TLS          `json:"tls,omitempty"`
	// Size is the body's length after decompression, or the declared length of a
	// body that was not read. Transferred is how much of it came over the wire.
	Size        int64 `json:"size,omitempty"`
	Transferred int64 `json:"transferred,omitempty"`
	// ContentType is the media type without parameters, and Charset the encoding
	// in which the page was read.
	ContentType string `json:"content_type,omitempty"`
	Charset     string `json:"charset,omitempty"`
	// ReadAs is set on a page that is a file of another type than HTML. It is the media type of the reader that found its text.
	ReadAs string `json:"read_as,omitempty"`
	// SniffedType is set if a body that is declared as HTML starts like a PDF, an image
	// or another binary format.
	SniffedType string `json:"sniffed_type,omitempty"`
	// ContentHash is the first half of the body's SHA-256, in hex.
	ContentHash string `json:"content_hash,omitempty"`
	// VisibleHash is set under minimal retention, in place of the content that it covers: what visitors and engines
	// read, without markup, times, dates and random tokens. It tells an edit from a nonce.
	VisibleHash string `json:"visible_hash,omitempty"`
	// NotModified is true if the server answered 304 and the rest of the record
	// comes from an earlier crawl.
	NotModified bool `json:"not_modified,omitempty"`

	// Title, Description and H1 are the first of each; [Details] has them all.
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	H1          string `json:"h1,omitempty"`
	// WordCount covers the visible text outside navigation.
	WordCount int `json:"word_count,omitempty"`
	// Language is the lang of the html element, else the Content-Language.
	Language string `json:"language,omitempty"`
	// Canonical is the first usable one in the head or the Link header.
	Canonical string `json:"canonical,omitempty"`
	// Robots are the directives in force, such as "noindex" or "max-snippet:20",
	// for all crawlers, for Googlebot or for this one. They are sorted.
	Robots    []string `json:"robots,omitempty"`
	Indexable bool     `json:"indexable,omitempty"`
	// NotIndexable is why an ok page is not indexable.
	NotIndexable Reason `json:"not_indexable,omitempty"`
	// SchemaTypes are the types in its structured data, nested ones too, sorted.
	SchemaTypes      []string `json:"schema_types,omitempty"`
	Images           int      `json:"images,omitempty"`
	ImagesWithoutAlt int      `json:"images_without_alt,omitempty"`
	// LinksOmitted is how many links lay past the limit for one page.
	LinksOmitted int `json:"links_omitted,omitempty"`
	// Skeleton is nil under minimal retention, and in the crawls of releases before it.
	Skeleton *Skeleton `json:"skeleton,omitempty"`
	// Extracted is what the crawler's extractors added.
	Extracted []Extracted `json:"extracted,omitempty"`

	// Reading is the revision of sitewalk's HTML reader that made an ok page's record.
	// It tells a field that is empty from one that was not yet collected.
	Reading int `json:"reading,omitempty"`
	// MinReading is the earliest Reading that finds the same words in the page, or 0 if all do. Others differ only in white
	// space and permalink marks.
	MinReading int       `json:"min_reading,omitempty"`
	Blobs      PageBlobs `json:"blobs,omitzero"`
	// Graph is nil until the crawl has finished.
	Graph *Graph `json:"graph,omitempty"`
}

// Hop is one redirect: URL answered Status and pointed on.
type Hop struct {
	URL    string `json:"url"`
	Status int    `json:"status"`
}

// TLS describes the connection that a page came over.
type TLS struct {
	// Version is a name such as "TLS 1.3".
	Version string `json:"version"`
	// Expires is the end of the server certificate's validity.
	Expires time.Time `json:"expires,omitzero"`
}

// Extracted is one extractor's result for one page: a Value or an Error.
type Extracted struct {
	Name  string          `json:"name"`
	Value json.RawMessage `json:"value,omitempty"`
	Error string          `json:"error,omitempty"`
}

// PageBlobs names a page's blobs. One that was not kept is empty.
type PageBlobs struct {
	HTML      Hash `json:"html,omitempty"`
	Text      Hash `json:"text,omitempty"`
	Links     Hash `json:"links,omitempty"`
	Details   Hash `json:"details,omitempty"`
	Signature Hash `json:"signature,omitempty"`
	Layout    Hash `json:"layout,omitempty"`
}

// NeedsLogin reports whether the URL answered 401. Its outcome is [OutcomeBroken], but a link to it is no broken link.
func (p *Page) NeedsLogin() bool { return p.Status == http.StatusUnauthorized }

// Graph is a page's place in its site. Only InSitemap and Family apply to a URL that is
// not an ok page.
type Graph struct {
	InSitemap bool `json:"in_sitemap,omitempty"`
	// Depth is the fewest clicks from the homepage, or nil if there is no path.
	Depth *int `json:"depth,omitempty"`
	// Inbound and Outbound count the distinct other pages that link to it, and
	// that it links to.
	Inbound  int `json:"inbound,omitempty"`
	Outbound int `json:"outbound,omitempty"`
	// LinkScore is its PageRank, scaled so that the best page has 100.
	LinkScore float64 `json:"link_score,omitempty"`
	// BrokenLinks are the targets of its links that end broken, sorted.
	BrokenLinks []string `json:"broken_links,omitempty"`
	// DuplicateGroup numbers its group of near-duplicates from 1; 0 is none.
	DuplicateGroup int `json:"duplicate_group,omitempty"`
	// Family is the Pattern of its [Family], if it is a utility URL.
	Family string `json:"family,omitempty"`
	// Template is the Name of its [Template]. A utility page has none.
	Template string `json:"template,omitempty"`
	// Archive is true if it only lists other pages of the site, as a tag's or a month's page does.
	Archive bool `json:"archive,omitempty"`
	// Listed is how many pages an archive lists.
	Listed int `json:"listed,omitempty"`
	// FirstPage is the URL of the first page of its list, if it is a later one.
	FirstPage string `json:"first_page,omitempty"`
}

// Outcome is what became of a URL.
type Outcome string

// The outcomes.
const (
	OutcomeOK         Outcome = "ok"         // an HTML page, or a file that a reader has read
	OutcomeRedirect   Outcome = "redirect"   // FinalURL has its own record, if in scope
	OutcomeNotHTML    Outcome = "not_html"   // another type, left unread
	OutcomeBroken     Outcome = "broken"     // 4xx, 5xx, no answer or endless redirects
	OutcomeDisallowed Outcome = "disallowed" // not requested: robots.txt or the authoriser
	OutcomeRefused    Outcome = "refused"    // throttled or challenged; may well be fine
	OutcomeTooLarge   Outcome = "too_large"  // abandoned at the size limit
	OutcomeSkipped    Outcome = "skipped"    // not requested: a limit or a trap
)

// Reason says why a URL has its outcome, why a page is not indexable, or why a
// crawl is incomplete. Later releases may add reasons.
type Reason string

// Why a URL is broken.
const (
	ReasonClientError      Reason = "http_4xx"
	ReasonServerError      Reason = "http_5xx"
	ReasonTimeout          Reason = "timeout"
	ReasonDNS              Reason = "dns"
	ReasonTLS              Reason = "tls"
	ReasonTLSChain         Reason = "tls_chain" // an intermediate certificate is missing; a browser may cope
	ReasonConnection       Reason = "connection"
	ReasonBadResponse      Reason = "bad_response"
	ReasonBadHeader        Reason = "bad_header" // the header breaks HTTP's rules; a browser may cope
	ReasonBadRedirect      Reason = "bad_redirect"
	ReasonRedirectLoop     Reason = "redirect_loop"
	ReasonTooManyRedirects Reason = "too_many_redirects"
)

// Why a URL is disallowed or refused.
const (
	ReasonRobots           Reason = "robots"
	ReasonRobotsUnreadable Reason = "robots_unreadable"
	ReasonUnauthorized     Reason = "unauthorized"
	ReasonPrivateAddress   Reason = "private_address"
	ReasonThrottled        Reason = "throttled"
	ReasonChallenge        Reason = "challenge"
	ReasonHostGivenUp      Reason = "host_given_up"
	ReasonProxy            Reason = "proxy" // it gave no answer from the host
)

// Why a response was not read, or a redirect not followed.
const (
	ReasonContentType Reason = "content_type"
	ReasonMaxBytes    Reason = "max_bytes"
	ReasonNotSitemap  Reason = "not_a_sitemap"
	ReasonOutOfScope  Reason = "out_of_scope"
	ReasonExcluded    Reason = "excluded"
	ReasonAsset       Reason = "asset"
	// ReasonReaderFailed is for a file that has a reader, and could not be downloaded or read.
	ReasonReaderFailed Reason = "reader_failed"
)

// Why a URL was skipped, or a crawl fell short.
const (
	ReasonMaxPages          Reason = "max_pages"
	ReasonMaxDepth          Reason = "max_depth"
	ReasonMaxURLs           Reason = "max_urls"
	ReasonMaxHosts          Reason = "max_hosts"
	ReasonMaxLinks          Reason = "max_links"
	ReasonMaxSitemaps       Reason = "max_sitemaps"
	ReasonMaxQueryVariants  Reason = "max_query_variants"
	ReasonURLTooLong        Reason = "url_too_long"
	ReasonSecretInURL       Reason = "secret_in_url"
	ReasonFamily            Reason = "family" // the others of its [Family] were no content
	ReasonAction            Reason = "action" // asking for it might change something on the site
	ReasonTrap              Reason = "trap"
	ReasonCrawlDelay        Reason = "crawl_delay"
	ReasonCancelled         Reason = "cancelled"
	ReasonSignedOut         Reason = "signed_out" // the site ended the session, or never accepted it
	ReasonSitemapUnreadable Reason = "sitemap_unreadable"
	ReasonURLList           Reason = "url_list"
)

// Why an ok page is not indexable.
const (
	ReasonNoindex       Reason = "noindex"
	ReasonCanonicalized Reason = "canonicalized"
	ReasonExpired       Reason = "expired" // its unavailable_after date had passed
)

// ReasonDuplicate is for a [Family] of indexable URLs that repeat an answer.
const ReasonDuplicate Reason = "duplicate"
