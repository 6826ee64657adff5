package sitewalk

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk/storage"
)

// Wiring connects a [Crawler] to the program around it. Every field is optional.
type Wiring struct {
	// Transport replaces the crawler's own. Unless [Options.AllowPrivate] is set, it is given no
	// request for a host that is or resolves to a private address. Default: the crawler's own,
	// which uses no proxy but [Options.Proxy].
	Transport http.RoundTripper
	// WrapTransport puts a tracer, a cache or a renderer around the transport that the crawler would use, which guards
	// every request that it is given and decodes bodies. It is called once for each crawl, check or [Fetcher]. Its result gets
	// all their requests, but none for a private address, from many goroutines, and must return when the request's context
	// ends. A page whose body it changes or supplies is read in full by every crawl. Its error fails the URL, but a
	// panic or an [ErrHalt] interrupts the crawl. Default: none.
	WrapTransport func(guarded http.RoundTripper) http.RoundTripper

	// Jar has the cookies of a visitor who has signed in, and takes those that the site sets. They are secrets: masked, never
	// stored, and sent only to the site. A subdomain gets none of the start host's unless it is in [Options.Hosts] or
	// SecretsToSubdomains is set. Crawls with a jar, even an empty one, are SignedIn and have their own history; give each
	// account its own site key. If the session ends, the crawl finishes incomplete for [storage.ReasonSignedOut], with no error.
	// Default: none.
	Jar http.CookieJar

	// Resolver looks up hosts, for the crawler's own transport or to guard another. Default: the system's.
	Resolver *net.Resolver
	// TracePrivate says which of the sites of a [Crawler.Trace] may be on private addresses, where [Options.AllowPrivate] would
	// let them all. Nothing else asks it. Default: none may.
	TracePrivate func(site string) bool
	// Logger gets a line for each crawl, each refusal and each long pause that another crawl
	// left, and at debug level each request.
	// It is never given page content or a secret. Default: no logging.
	Logger *slog.Logger
	// HideErrors is for crawls that are shown to customers. The words of an error from Authorize, Transport or WrapTransport
	// then go to the Logger, and not into a record's Detail, from where findings would quote them. Default: off.
	HideErrors bool

	// OnPage is given each ok page once, in the crawl's order, on the goroutine that called Crawl. The crawl waits for it,
	// and its context ends if the crawl is cancelled or loses its lease. Utility pages come too, as only the end shows which they are.
	//
	// A page is stored only once OnPage has returned nil or [ErrStop]. Any other error, or a panic, interrupts the crawl. When
	// that is resumed the page comes again, as may the last few after a crash. See also [Crawler.Pages]. Default: none.
	OnPage func(context.Context, *PageContent) error

	// Follow decides whether and when a URL is visited. It is asked once for each in scope, on the goroutine that called
	// Crawl, but not about the start URL, robots.txt or sitemaps. Its decisions last across a resume, and a panic interrupts
	// the crawl with an error. Crawls with it are never shared, and have one history apart from those without: give each
	// policy its own site key. Default: each URL in scope, in the order in which they are found.
	Follow func(Candidate) Decision
	// OwnCopy is for a site that names its pages at another address, as a preview may name the live one. It is given the
	// homepage and each URL in a link, canonical, redirect or sitemap, on the goroutine that called Crawl, and returns where the
	// site has its own copy, or "". That is visited too, if it is in scope. Crawls with it have one history apart from those
	// without. Package preview makes one. Default: none.
	OwnCopy func(home, url string) string

	// Progress is called after each URL and at each change of phase, on the goroutine
	// that called Crawl. The crawl waits for it, and has ended when Crawl returns. Other
	// processes can follow it by [archive.Archive.Current]. A page is not yet in the store
	// when it is reported: use OnPage for its content. Default: none.
	Progress func(Progress)
	// Requested is called after each request, from many goroutines. Those for robots.txt, sitemaps,
	// redirects and retries count too. Default: none.
	Requested func(Request)
	// Paused is called when a request to the site has to wait a second and a half or more, from many goroutines. It may be
	// told of one pause several times. Default: none.
	Paused func(Pause)
	// Authorize is asked before the crawl starts, and before and after each wait for a request,
	// from many goroutines. An error means no, unless it matches [ErrHalt]. It is asked about robots.txt too,
	// and a no makes the crawl incomplete, so choose URLs with Follow.
	// Default: every URL is authorised, but a site read refuses to run.
	Authorize func(ctx context.Context, site, url string) error
	// SecretHeaders returns headers for a site, such as a staging password. They go to
	// the start host and its www twin, never over http if the crawl started on https,
	// and are not stored. Default: none.
	SecretHeaders func(ctx context.Context, site string) (http.Header, error)
	// SecretsToSubdomains sends them, and the start URL's credentials and tokens, to the start host's
	// subdomains in scope. Leave it off if someone else runs a subdomain, such as a help desk.
	// Default: off.
	SecretsToSubdomains bool
	// Extractors add data of your own to each page's record. Default: none.
	Extractors []Extractor

	// Readers make pages of files, by media type, such as "application/pdf". Case and parameters do not count.
	// Default: none, so only HTML is read.
	Readers map[string]Reader
}

// Request is one request that was made, for metrics.
type Request struct {
	Site string
	URL  string
	// Status is 0 if there was no answer.
	Status  int
	Elapsed time.Duration
	// Refused is true if the answer made the crawler back off.
	Refused bool
	// Pause is how long the host is now to be left alone: for a refusal, the gap or its Crawl-delay.
	Pause time.Duration
	// Outside is true for a check's request to a host that is not the site's.
	Outside bool
}

// Progress is where a crawl stands.
type Progress struct {
	Site  string `json:"site"`
	Phase Phase  `json:"phase"`
	// Crawl is the crawl's ID, 0 while it waits. Resumed is true if it began earlier.
	Crawl   int64          `json:"crawl,omitempty"`
	Resumed bool           `json:"resumed,omitempty"`
	Counts  storage.Counts `json:"counts"`
	// Remaining is how many more URLs it expects to visit, as far as it knows yet.
	Remaining int `json:"remaining"`
	// Assets and Outside are how far each check has got, in [PhaseChecking]. One that is not run is zero.
	Assets  storage.CheckSummary `json:"assets,omitzero"`
	Outside storage.CheckSummary `json:"outside,omitzero"`
	// Page is the record just made, if that is what this call reports. It must not be changed.
	Page *storage.Page `json:"-"`
}

// Checks returns those of Assets and Outside that are being run.
func (p Progress) Checks() (running []storage.CheckSummary) {
	for _, summary := range [...]storage.CheckSummary{p.Assets, p.Outside} {
		if summary.Check != "" {
			running = append(running, summary)
		}
	}
	return running
}

// Phase is what a crawl is doing.
type Phase string

// The phases.
const (
	PhaseWaiting   Phase = "waiting" // for another crawl of the site
	PhaseCrawling  Phase = "crawling"
	PhaseSitemaps  Phase = "sitemaps"
	PhaseChecking  Phase = "checking" // assets and outside links
	PhaseAnalyzing Phase = "analyzing"
)
