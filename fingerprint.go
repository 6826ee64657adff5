package sitewalk

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/storage"
)

// fingerprint sums up what a crawl was asked to read, leaving out its pace. Of the
// secret headers only the names count, since a hash of a password can be guessed.
//
// Fingerprints are stored, and a change cuts every site off from its history. So an
// option that is added later may go in only when it is not at its default. With the names
// of extractors, it is the fingerprint of a crawl without [storage.Crawl.Analyzers].
func (r *run) fingerprint(start string, o Options, extractors ...string) string {
	var wired []string
	for _, name := range extractors {
		wired = append(wired, "extractor "+name)
	}
	for _, name := range r.secrets.Names() {
		wired = append(wired, "header "+name)
		if r.secrets.Subdomains {
			wired = append(wired, "subdomains' header "+name)
		}
	}
	if r.secrets.HasJar { // Not its cookies' names, which may differ from one session to the next.
		wired = append(wired, "jar")
		if r.secrets.Subdomains {
			wired = append(wired, "subdomains' jar")
		}
	}
	for _, name := range o.IgnoreParams {
		wired = append(wired, "ignored parameter "+name)
	}
	for _, host := range o.Hosts {
		wired = append(wired, "host "+host)
	}
	if r.wiring.Follow != nil {
		wired = append(wired, "follow")
	}
	if r.wiring.OwnCopy != nil {
		wired = append(wired, "own copies")
	}
	if o.ReadFamilies {
		wired = append(wired, "families")
	}
	slices.Sort(wired)
	choices := []string{start, string(o.Profile), string(o.Order), string(o.Scope), string(o.Keep), o.UserAgent.Name}
	limits := []any{
		o.MaxPages, o.MaxDepth, o.MaxURLs, o.MaxHosts, o.MaxQueryVariants, o.MaxRedirects,
		o.MaxPageBytes, o.MaxSitemapBytes, o.MaxSitemaps, o.MaxLinks, o.MaxTextBytes,
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %d %t %t",
		choices, o.Include, o.Exclude, o.URLs, wired, limits, o.IgnoreRobots, o.AllowPrivate))
	return hex.EncodeToString(sum[:12])
}

// request returns the record that a new crawl would start with. Where the site's crawls of the same thing have a
// fingerprint that covers extractors, it takes that over, so that they all stay one history.
func (r *run) request(ctx context.Context) (storage.Crawl, error) {
	options := *r.options
	options.URLs = r.list // Without any credentials.
	options.Proxy = fetch.MaskProxy(options.Proxy)
	encoded, _ := json.Marshal(options) // Options are plain data.
	var names []string
	for _, extractor := range r.wiring.Extractors {
		names = append(names, extractor.name)
	}
	var err error
	if options.MaxTextBytes, err = r.textLimitInFingerprint(ctx, options, names); err != nil {
		return storage.Crawl{}, err
	}
	own := r.fingerprint(r.start, options)
	r.withExtractors = r.fingerprint(r.start, options, names...)
	request := storage.Crawl{
		Site: r.site, StartURL: r.start, Options: encoded, Fingerprint: own, SignedIn: r.secrets.SignsIn(), Analyzers: map[string]int{},
	}
	request.Steered = r.wiring.Follow != nil
	for _, analyzer := range r.analyzers() {
		request.Analyzers[analyzer.Name] = analyzer.Version
	}
	for kind, reader := range r.readers() {
		request.Analyzers[record.ReaderPrefix+kind] = reader.Version
	}
	last, err := storeio.Newest(ctx, r.store, r.site, func(crawl *storage.Crawl) bool {
		return r.continues(ctx, crawl, own, r.withExtractors)
	})
	if last != nil && last.Fingerprint != own {
		request.Fingerprint, request.OwnFingerprint = last.Fingerprint, own
	}
	if request.Fingerprint != r.withExtractors {
		request.FullFingerprint = r.withExtractors
	}
	return request, err
}

// textLimitInFingerprint gives whole text the number of the former default, so that a site's history goes on. An owner
// who lifted that limit made a history under [NoLimit]. Of the two, the one with the newest crawl goes on.
func (r *run) textLimitInFingerprint(ctx context.Context, o Options, extractors []string) (int, error) {
	if o.MaxTextBytes != NoLimit {
		return o.MaxTextBytes, nil
	}
	hasLimit := func(limit int) func(*storage.Crawl) bool {
		o.MaxTextBytes = limit
		own, withExtractors := r.fingerprint(r.start, o), r.fingerprint(r.start, o, extractors...)
		return func(crawl *storage.Crawl) bool { return r.continues(ctx, crawl, own, withExtractors) }
	}
	isFormer, isLifted := hasLimit(storeio.FormerTextLimit), hasLimit(NoLimit)
	last, err := storeio.Newest(ctx, r.store, r.site, func(crawl *storage.Crawl) bool { return isFormer(crawl) || isLifted(crawl) })
	if last != nil && !isFormer(last) {
		return NoLimit, nil
	}
	return storeio.FormerTextLimit, err
}

// continues reports whether a request with these fingerprints asks for the same thing as a stored crawl.
func (r *run) continues(ctx context.Context, crawl *storage.Crawl, own, withExtractors string) bool {
	return cmp.Or(crawl.OwnFingerprint, crawl.Fingerprint) == own || crawl.Fingerprint == withExtractors ||
		r.differsInExtractors(ctx, crawl, own)
}

// differsInExtractors reports whether a crawl without [storage.Crawl.Analyzers] asked for the same thing with other
// extractors. Its record may not tell that it sent secret headers, so the names in its first pages must give its fingerprint.
func (r *run) differsInExtractors(ctx context.Context, crawl *storage.Crawl, own string) bool {
	asked, err := storeio.Options[Options](crawl)
	if crawl.Analyzers != nil || err != nil || r.fingerprint(crawl.StartURL, asked) != own {
		return false
	}
	pages, _ := r.store.Pages(ctx, r.site, crawl.ID, storage.Range{Limit: 256}) // A failure costs only the reuse.
	names := map[string]bool{}
	for _, page := range pages {
		for _, extracted := range page.Extracted {
			names[extracted.Name] = true
		}
	}
	return crawl.Fingerprint == r.fingerprint(crawl.StartURL, asked, slices.Collect(maps.Keys(names))...)
}

// versions returns those of the analyzers that are known to have run on every page of a crawl.
func (r *run) versions(crawl *storage.Crawl) map[string]int {
	if crawl.Analyzers != nil {
		return crawl.Analyzers
	}
	versions := map[string]int{record.Signature: 1}
	if crawl.Fingerprint == r.withExtractors {
		for _, extractor := range r.wiring.Extractors {
			versions[extractor.name] = 0
		}
	}
	return versions
}
