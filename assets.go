package sitewalk

import (
	"cmp"
	"context"
	"net/http"
	"path"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxProbes is how many folders are asked about one extension. The rest are taken to be like most of those.
const maxProbes = 50

// assets knows which URLs that are named like assets are pages, as /wiki/Node.js is. One HEAD request decides for a folder
// and an extension. It is made in the order of the queue and kept in the crawl's record, so it does not depend on timing.
type assets struct {
	probes      map[string]storage.Probe // by pattern
	byExtension map[string]probeCount
	// refusing are the origins that do not take HEAD requests.
	refusing map[string]bool
}

type probeCount struct{ all, pages int }

func newAssets() *assets {
	return &assets{probes: map[string]storage.Probe{}, byExtension: map[string]probeCount{}, refusing: map[string]bool{}}
}

func (a *assets) note(probe storage.Probe) {
	a.probes[probe.Pattern] = probe
	count := a.byExtension[path.Ext(probe.Pattern)]
	count.all++
	if probe.Pages {
		count.pages++
	}
	a.byExtension[path.Ext(probe.Pattern)] = count
	if probe.Refused {
		a.refusing[urls.Origin(probe.Pattern)] = true
	}
}

// check returns a failure if a URL is an asset, as far as is known.
func (a *assets) check(url string) *fetch.Failure {
	if !urls.IsAsset(url) {
		return nil
	}
	pattern := shape.FilePattern(url)
	probe, probed := a.probes[pattern]
	count := a.byExtension[path.Ext(pattern)]
	if probe.Pages || !probed && count.all >= maxProbes && 2*count.pages > count.all {
		return nil
	}
	return assetFailure()
}

// isOpen reports whether a request for a URL would settle something.
func (a *assets) isOpen(url string) bool {
	if !urls.IsAsset(url) || a.refusing[urls.Origin(url)] {
		return false
	}
	pattern := shape.FilePattern(url)
	_, probed := a.probes[pattern]
	return !probed && a.byExtension[path.Ext(pattern)].all < maxProbes
}

// probe asks what a URL is, if it is named like an asset and its folder has not been asked about.
func (r *run) probe(ctx context.Context, url string) error {
	if !r.frontier.assets.isOpen(url) || r.scope.admit(url) != nil || walk.CheckLink(url, true) != nil {
		return nil
	}
	request := fetch.Request{URL: url, Head: true, Accept: "text/html,*/*;q=0.1", Cookies: r.cookies}
	if forbidden, err := r.forbidden(ctx, request); forbidden != nil || err != nil {
		return err
	}
	resp, err := r.send(ctx, request, false)
	if err != nil {
		return err
	}
	probe := storage.Probe{Pattern: shape.FilePattern(url), Pages: r.showsPage(url, resp)}
	probe.Refused = resp.Failure != nil || resp.Challenged || resp.Throttled() || resp.Status == http.StatusMethodNotAllowed ||
		resp.Status >= http.StatusInternalServerError
	r.frontier.assets.note(probe)
	r.journal.Crawl.Probes = append(slices.Clip(r.journal.Crawl.Probes), probe)
	return nil
}

// showsPage reports whether the answer to a HEAD request is a page's, or a redirect to one of the site's.
func (r *run) showsPage(url string, resp *fetch.Response) bool {
	if resp.Failure == nil && resp.Redirected() {
		target, failure := resp.Location(url)
		return failure == nil && r.scope.HasHost(target.URL) && !urls.IsAsset(target.URL)
	}
	kind, _ := fetch.ContentType(resp.Header)
	return resp.Problem() == nil && strings.Contains(kind, "html")
}

// probeLinks settles which of the URLs that some records name are assets.
func (r *run) probeLinks(ctx context.Context, records []*record.Record) error {
	if len(r.list) > 0 {
		return nil
	}
	for _, record := range records {
		// A nofollow link is the likelier to be to a missing page, which would say nothing.
		for _, nofollow := range [...]bool{false, true} {
			for _, target := range record.Outline.Targets {
				if target.Internal && target.Nofollow == nofollow {
					if err := r.probe(ctx, target.URL); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// settleAssets goes on with a chain of redirects that stopped at what proves to be a page, and probes the links of its end.
func (r *run) settleAssets(ctx context.Context, result *visited) error {
	for stop := ""; len(result.records) > 0; {
		first := &result.records[0].Page
		if first.Reason != storage.ReasonAsset || first.FinalURL == stop {
			break
		}
		stop = first.FinalURL
		if err := r.probe(ctx, stop); err != nil {
			return err
		}
		if r.frontier.assets.check(stop) != nil {
			break
		}
		admit := func(url string) *fetch.Failure {
			return cmp.Or(r.admitHop(result.url, url), r.frontier.assets.check(url))
		}
		records, err := r.walker.Walk(ctx, result.url, r.cookies, admit)
		if err != nil {
			return err
		}
		result.records = records
	}
	return r.probeLinks(ctx, result.records)
}
