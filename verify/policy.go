package verify

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/parse/excerpt"
)

// Policy tells site owners what a [Verifier] does. It is made from the options in force, so it cannot go stale.
type Policy struct {
	// Name is the token that robots.txt addresses.
	Name       string          `json:"name"`
	URL        string          `json:"url,omitempty"`
	UserAgents []PolicyPurpose `json:"user_agents"`
	Limits     PolicyLimits    `json:"limits"`
	Ownership  PolicyOwnership `json:"ownership"`
	// Never lists what is not done for any purpose.
	Never  []string     `json:"never"`
	OptOut PolicyOptOut `json:"opt_out"`
}

// PolicyPurpose is one kind of request.
type PolicyPurpose struct {
	Purpose   string `json:"purpose"`
	UserAgent string `json:"user_agent"`
	// ProbeUserAgent is the form in which a probe adds another crawler's name.
	ProbeUserAgent string `json:"probe_user_agent,omitempty"`
	Description    string `json:"description"`
	NeedsProof     bool   `json:"needs_proof"`
	// Keeps is all that is stored.
	Keeps []string `json:"keeps"`
}

// PolicyLimits hold for all purposes together. One that is null has been lifted.
type PolicyLimits struct {
	RequestsAtATime int     `json:"requests_at_a_time"`
	GapSeconds      float64 `json:"gap_seconds"`
	// A longer Crawl-delay than MaxCrawlDelaySeconds leads to LongCrawlDelay.
	MaxCrawlDelaySeconds *float64                  `json:"max_crawl_delay_seconds"`
	LongCrawlDelay       sitewalk.CrawlDelayPolicy `json:"long_crawl_delay"`
	MaxRetryAfterSeconds *float64                  `json:"max_retry_after_seconds"`
	TimeoutSeconds       *float64                  `json:"timeout_seconds"`
	MaxRedirects         int                       `json:"max_redirects"`
	MaxPageBytes         *int64                    `json:"max_page_bytes"`
	// The rest are for a site read.
	MaxSitemapBytes  *int64 `json:"max_sitemap_bytes"`
	MaxPages         *int   `json:"max_pages"`
	MaxDepth         *int   `json:"max_depth"`
	ReadIntervalDays int    `json:"read_interval_days"`
}

// PolicyOwnership is how a site's owner is known.
type PolicyOwnership struct {
	Methods           []Method `json:"methods"`
	RecheckAfterHours float64  `json:"recheck_after_hours"`
	MaxProofAgeHours  float64  `json:"max_proof_age_hours"`
}

// PolicyOptOut is how to keep the crawler away.
type PolicyOptOut struct {
	// RobotsTxt is the lines to add to that file.
	RobotsTxt string `json:"robots_txt"`
	// Contact is where to ask for the opt-out list, after which not even robots.txt is requested.
	Contact string `json:"contact,omitempty"`
}

// Policy returns the policy in force.
func (v *Verifier) Policy() Policy {
	o := v.config.Options
	return Policy{
		Name: o.UserAgent.Name, URL: o.UserAgent.URL, UserAgents: v.purposes(),
		Limits: PolicyLimits{
			RequestsAtATime: o.MaxPerHost, GapSeconds: max(o.Gap, 0).Seconds(),
			MaxCrawlDelaySeconds: seconds(o.MaxCrawlDelay), LongCrawlDelay: o.LongCrawlDelay,
			MaxRetryAfterSeconds: seconds(o.MaxRetryAfter), TimeoutSeconds: seconds(o.Timeout), MaxRedirects: o.MaxRedirects,
			MaxPageBytes: limit(o.MaxPageBytes), MaxSitemapBytes: limit(o.MaxSitemapBytes),
			MaxPages: limit(o.MaxPages), MaxDepth: limit(o.MaxDepth),
			ReadIntervalDays: int(ReadInterval / (24 * time.Hour)),
		},
		Ownership: PolicyOwnership{
			Methods:           []Method{MethodDNS, MethodCloudflare},
			RecheckAfterHours: v.config.RecheckAfter.Hours(),
			MaxProofAgeHours:  v.config.MaxProofAge.Hours(),
		},
		Never: []string{
			"request a page that robots.txt disallows for " + o.UserAgent.Name + ", or any page while robots.txt cannot be read",
			"follow a link or a redirect to another host than the site's own and its www twin",
			"request images, scripts, stylesheets, fonts or media, run JavaScript, or submit a form",
			"try to get round a bot challenge, or send another crawler's name without its own",
			"store a page's HTML or response headers, or its title or link text unless its structured data repeats them",
		},
		OptOut: PolicyOptOut{RobotsTxt: "User-agent: " + o.UserAgent.Name + "\nDisallow: /\n", Contact: v.config.OptOutContact},
	}
}

func (v *Verifier) purposes() []PolicyPurpose {
	read := []string{
		"each URL with its outcome, status, redirects, length, content hashes, canonical and robots directives",
		"the targets of a page's internal links, and whether it is in a sitemap",
		"the structured data that a page publishes, and the business details that it states",
		fmt.Sprintf("at most %d characters of a page's visible text", excerpt.MaxCharacters),
		"robots.txt, and the URLs and dates in sitemaps",
	}
	if len(v.config.Wiring.Extractors) > 0 {
		read = append(read, "what the operator's own extractors take from a page")
	}
	if v.config.Wiring.OnPage != nil {
		read = append(read, "what the operator's own program, which is given each page, takes from it")
	}
	return []PolicyPurpose{{
		Purpose: purposeRead, UserAgent: v.userAgent(purposeRead).String(), NeedsProof: true, Keeps: read,
		Description: "Reads a site for its verified owner, to say whether its pages can be found and which business details it states.",
	}, {
		Purpose: purposeCheck, UserAgent: v.userAgent(purposeCheck).String(), NeedsProof: true,
		Description: "Requests one URL once, when its verified owner says that it has changed. It follows no link and does not retry.",
		Keeps: []string{
			fmt.Sprintf("of a URL's last %d checks, the status, length, content hashes and verdicts", checksKept),
			fmt.Sprintf("at most %d characters of context for each expectation that failed", excerpt.MaxCharacters),
		},
	}, {
		Purpose: purposeProbe, UserAgent: v.userAgent(purposeProbe).String(),
		ProbeUserAgent: v.userAgent(purposeProbe).Probing("CRAWLER"), Keeps: []string{},
		Description: "Requests one page plainly, and once for each AI crawler that is asked about, to see whether the site blocks it. " +
			"If that ends in several refusals, it requests the page plainly once more. " +
			"After a server error or no answer it requests the page plainly, and if that works, once more for that crawler.",
	}}
}

func limit[T int | int64](value T) *T {
	if value == sitewalk.NoLimit {
		return nil
	}
	return &value
}

func seconds(limit time.Duration) *float64 {
	if limit == sitewalk.NoLimit {
		return nil
	}
	return new(limit.Seconds())
}

// PolicyPath returns where the policy belongs: "/.well-known/NAME-crawler.json", with the name in lower case.
func (v *Verifier) PolicyPath() string {
	return "/.well-known/" + strings.ToLower(v.config.Options.UserAgent.Name) + "-crawler.json"
}

// PolicyHandler serves the policy at [Verifier.PolicyPath], in any case, and answers 404 for other paths.
func (v *Verifier) PolicyHandler() http.Handler {
	body, _ := json.MarshalIndent(v.Policy(), "", "  ") // It is plain data.
	path := v.PolicyPath()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case !strings.EqualFold(r.URL.Path, path):
			http.NotFound(w, r)
		case r.Method != http.MethodGet && r.Method != http.MethodHead:
			w.Header().Set("Allow", "GET, HEAD")
			http.Error(w, "method not allowed", http.StatusMethodNotAllowed)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("Cache-Control", "public, max-age=3600")
			w.Header().Set("Access-Control-Allow-Origin", "*")
			_, _ = w.Write(body) // The client has gone.
		}
	})
}
