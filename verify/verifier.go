package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/business"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
	"github.com/sitewalk-go/sitewalk/storage/archive"
)

// The reasons why no request is sent to a site.
var (
	// ErrUnverified matches the error for a domain that has no proof in force for the site key.
	ErrUnverified = errors.New("not verified")
	// ErrOptedOut matches the error for a domain on the opt-out list.
	ErrOptedOut = errors.New("opted out")
)

// The purposes in the User-Agent.
const (
	purposeRead  = "site-read"
	purposeCheck = "change-verification"
	purposeProbe = "compatibility-probe"
)

// Config sets up a [Verifier]. Every field is optional.
type Config struct {
	// Options shape a site read. Checks and probes take their identity, pace and limits from them too. The
	// profile is always [sitewalk.ProfileSiteRead], and the User-Agent's purpose is set for each kind of request.
	// Default: that profile as it is.
	Options sitewalk.Options
	// Wiring is as for a crawl. Its Resolver also looks up TXT records. Its Authorize can forbid more than the
	// proofs do, and never less; a probe, which is for no customer, gives it the URL's [sitewalk.SiteKey].
	// Extractors and Progress serve site reads, and a probe sends no secret header. Default: that of a crawl.
	Wiring sitewalk.Wiring

	// RecheckAfter is how old a proof may be before its next use has it checked again. Default: 24 hours.
	RecheckAfter time.Duration
	// MaxProofAge is how long a proof stays valid while DNS or Cloudflare gives no answer either way. Default: 30 days.
	MaxProofAge time.Duration
	// CloudflareToken returns a site's API token, or "", for rechecks. No token is ever stored.
	// Default: none, so a proof by Cloudflare lapses after MaxProofAge unless SharedCloudflareToken confirms it.
	CloudflareToken func(ctx context.Context, site string) (string, error)
	// SharedCloudflareToken is tried for the rechecks of every site that has no token of its own. It decides only
	// the proofs that it last confirmed or whose own zone it sees, and so neither ends nor prolongs those of
	// another account. Default: none.
	SharedCloudflareToken string
	// CloudflareURL and CloudflareTransport are how the API is reached. Defaults: Cloudflare's, and net/http's.
	CloudflareURL       string
	CloudflareTransport http.RoundTripper

	// OptOutContact is where the published policy tells site owners to ask for the opt-out list, such as a mailto: URL.
	// Default: the policy names only robots.txt.
	OptOutContact string
}

// Verifier keeps proofs of ownership, and makes the requests that they allow. It is safe for concurrent use. All that
// it knows is in the store, so any number of verifiers, in any number of processes, keep the same promises together.
type Verifier struct {
	store  storage.Storage
	config Config
	// honorOptOuts is [HonorOptOuts] of the store.
	honorOptOuts func(ctx context.Context, site, url string) error
}

// New returns a verifier. Its error matches [sitewalk.ErrInvalid].
func New(store storage.Storage, config Config) (*Verifier, error) {
	if store == nil {
		return nil, invalid("store: it is nil")
	}
	config.Options.Profile = cmp.Or(config.Options.Profile, sitewalk.ProfileSiteRead)
	if config.Options.Profile != sitewalk.ProfileSiteRead {
		return nil, invalid("option Profile: verified reads have the profile %q", sitewalk.ProfileSiteRead)
	}
	config.Options.UserAgent.Purpose = purposeRead
	var err error
	if config.Options, err = config.Options.Resolve(); err != nil {
		return nil, err
	}
	config.RecheckAfter = cmp.Or(config.RecheckAfter, 24*time.Hour)
	config.MaxProofAge = cmp.Or(config.MaxProofAge, max(30*24*time.Hour, config.RecheckAfter))
	config.CloudflareURL = strings.TrimRight(cmp.Or(config.CloudflareURL, cloudflareURL), "/")
	config.Wiring.Logger = cmp.Or(config.Wiring.Logger, slog.New(slog.DiscardHandler))
	switch api, err := urls.Normalize(config.CloudflareURL); {
	case config.RecheckAfter < 0:
		return nil, invalid("option RecheckAfter: %v is negative", config.RecheckAfter)
	case config.MaxProofAge < config.RecheckAfter:
		return nil, invalid("option MaxProofAge: %v is less than RecheckAfter, which is %v", config.MaxProofAge, config.RecheckAfter)
	case err != nil || !urls.IsHTTPS(api) && !urls.IsLoopback(api) || strings.ContainsAny(config.CloudflareURL, "?#@"):
		return nil, invalid("option CloudflareURL: it must be an https URL, or one on loopback, without credentials, query or fragment")
	}
	if config.SharedCloudflareToken != "" {
		if err := checkToken(config.SharedCloudflareToken); err != nil {
			return nil, err
		}
	}
	return &Verifier{store: store, config: config, honorOptOuts: HonorOptOuts(store)}, nil
}

// Authorize returns nil if a site key may read a URL: its domain has a proof in force, or lies under one that has,
// and has not opted out. A proof that has aged is rechecked first. It fits [sitewalk.Wiring.Authorize]:
// if the store fails, the error matches [sitewalk.ErrHalt].
//
// A check of another site's URL reads no page, and needs no proof; see [sitewalk.IsOutsideCheck]. The opt-outs hold for it too.
func (v *Verifier) Authorize(ctx context.Context, site, url string) error {
	host, err := parseHost(url)
	if err := cmp.Or(err, checkSite(site)); err != nil {
		return err
	}
	if sitewalk.IsOutsideCheck(ctx) { // There may be tens of thousands.
		return v.honorOptOuts(ctx, site, url)
	}
	if err := refuseOptedOut(ctx, v.store, host); err != nil {
		return err
	}
	return v.requireProof(ctx, site, host)
}

// haltError is an authoriser's error that ends the call under way, rather than become a URL's outcome.
type haltError struct{ error }

func (e haltError) Unwrap() []error { return []error{e.error, sitewalk.ErrHalt} }

func halt(err error) error {
	if err == nil {
		return nil
	}
	return haltError{err}
}

// crawler returns a crawler for one purpose, whose every request has to pass authorize.
func (v *Verifier) crawler(
	purpose string, authorize func(ctx context.Context, site, url string) error, extractors ...sitewalk.Extractor,
) *sitewalk.Crawler {
	options, wiring := v.config.Options, v.config.Wiring
	options.UserAgent = v.userAgent(purpose)
	wiring.Extractors = extractors
	wiring.Authorize = func(ctx context.Context, site, url string) error {
		err := authorize(ctx, site, url)
		if err == nil && v.config.Wiring.Authorize != nil {
			err = v.config.Wiring.Authorize(ctx, site, url)
		}
		if purpose == purposeRead { // It ends incomplete, and keeps what it has.
			return err
		}
		return halt(err)
	}
	if purpose == purposeProbe {
		wiring.SecretHeaders, wiring.Jar = nil, nil
	}
	crawler, _ := sitewalk.New(v.store, options) // New has checked both.
	return crawler.With(wiring)
}

func (v *Verifier) userAgent(purpose string) sitewalk.UserAgent {
	agent := v.config.Options.UserAgent
	agent.Purpose = purpose
	return agent
}

func checkSite(site string) error {
	if err := storeio.CheckSite(site); err != nil {
		return invalid("%w", err)
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w %w", sitewalk.ErrInvalid, fmt.Errorf(format, args...))
}

// ReadInterval is how often a verified site is read.
const ReadInterval = 7 * 24 * time.Hour

// Read crawls a verified site with the site-read profile, and returns the crawl as [sitewalk.Crawler.CrawlAs] does.
// [Summarize] reports on it. Without a proof no request is sent, and the error matches [ErrUnverified] or
// [ErrOptedOut]. If the proof goes while it runs, it makes no further request, and the crawl
// is returned incomplete with such an error.
func (v *Verifier) Read(ctx context.Context, site, url string) (*archive.Crawl, error) {
	extractors := append(slices.Clone(v.config.Wiring.Extractors), minimalBusinessExtractor())
	crawl, err := v.crawler(purposeRead, v.Authorize, extractors...).CrawlAs(ctx, site, url)
	if crawl != nil && crawl.State.Ended() && (err != nil || slices.Contains(crawl.Incomplete, storage.ReasonUnauthorized)) {
		if refusal := v.Authorize(ctx, site, url); refusal != nil {
			return crawl, fmt.Errorf("the read ended after %s: %w", textutil.Plural(crawl.Counts.OK, "page"), refusal)
		}
	}
	return crawl, err
}

// businessVersion must rise whenever a page would give other details, or unchanged pages keep their old ones.
const businessVersion = 2

// BusinessExtractor returns the extractor that reads a page's address, phone number and opening hours. A site
// read has it already. Add it to any other crawl's [sitewalk.Wiring], and the audit and the facts use its result.
func BusinessExtractor() sitewalk.Extractor {
	inputs := sitewalk.Inputs{Text: true, Links: true, Details: true}
	return sitewalk.NewExtractor(business.ExtractorName, readBusiness).WithVersion(businessVersion).WithInputs(inputs)
}

// minimalBusinessExtractor leaves out email addresses, which a site read does not report and which are often a person's.
func minimalBusinessExtractor() sitewalk.Extractor {
	return sitewalk.NewExtractor(business.ExtractorName, func(ctx context.Context, page *sitewalk.PageContent) (*business.Details, error) {
		details, err := readBusiness(ctx, page)
		details.Contacts = slices.DeleteFunc(details.Contacts, func(c business.Contact) bool { return c.Kind == business.Email })
		return details, err
	}).WithVersion(businessVersion)
}

// readBusiness has a result for every page, so that a page that states nothing can be told from one that was not read.
func readBusiness(_ context.Context, page *sitewalk.PageContent) (*business.Details, error) {
	details := business.Read(business.Page{
		URL: page.Page.URL, Language: page.Page.Language, StructuredData: page.Details.StructuredData,
		Links: page.Links, Text: page.Text, Main: page.Details.Main,
	}, resolvePhone)
	return &details, nil
}

// resolvePhone is a [business.Numbering]. The numbering plans are large, so no package that every crawl needs imports them.
func resolvePhone(number, region string) (e164, country string) {
	parsed, err := phonenumbers.Parse(number, region)
	if err != nil || !phonenumbers.IsValidNumber(parsed) {
		return "", ""
	}
	country = phonenumbers.GetRegionCodeForNumber(parsed)
	// The library forgives a missing trunk prefix, by which a New York number would pass for a British one.
	// In India and Brazil it is usual to leave it out.
	digits := phonenumbers.NormalizeDigitsOnly(number)
	national := phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(parsed, phonenumbers.NATIONAL))
	lacksPrefix := !strings.Contains(number, "+") && digits == phonenumbers.GetNationalSignificantNumber(parsed) && digits != national
	if lacksPrefix && country != "IN" && country != "BR" {
		return "", ""
	}
	return phonenumbers.Format(parsed, phonenumbers.E164), country
}
