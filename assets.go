package sitewalk

import (
	"context"
	"errors"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/crawl/walk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxFolders is how many folders are asked about one extension. The rest are taken to be like most of those.
	maxFolders = 50
	// A folder is asked about no more after maxUnsettled of its URLs showed nothing, nor an origin after maxFailed failed.
	maxUnsettled = 8
	maxFailed    = 4
)

// assets knows which URLs that are named like assets are pages, as /wiki/Node.js is. The first clear answer decides for a folder
// and an extension. Probes are made in the order of the queue and kept in the crawl's record, so they do not depend on timing.
type assets struct {
	folders     map[string]assetFolder // by pattern
	byExtension map[string]folderCount
	// unsettled has the probes that showed nothing, by URL.
	unsettled map[string]storage.Probe
	origins   map[string]assetOrigin
}

type assetOrigin struct {
	failed           int
	noHead, refusing bool
}

type assetFolder struct {
	probes         int
	settled, pages bool
}

type folderCount struct{ asked, settled, pages int }

func newAssets() *assets {
	return &assets{
		folders: map[string]assetFolder{}, byExtension: map[string]folderCount{}, unsettled: map[string]storage.Probe{},
		origins: map[string]assetOrigin{},
	}
}

func (a *assets) note(probe storage.Probe) {
	origin, extension := a.origins[urls.Origin(probe.Pattern)], path.Ext(probe.Pattern)
	folder := assetFolder{probes: a.folders[probe.Pattern].probes + 1, settled: probe.Unsettled == "", pages: probe.Pages}
	count := a.byExtension[extension]
	if folder.probes == 1 {
		count.asked++
	}
	if folder.settled {
		count.settled++
	} else {
		a.unsettled[probe.Unsettled] = probe
	}
	if folder.pages {
		count.pages++
	}
	if probe.Failed {
		origin.failed++
	}
	origin.noHead = origin.noHead || probe.NoHead
	origin.refusing = probe.Refused || origin.failed >= maxFailed
	a.folders[probe.Pattern] = folder
	a.byExtension[extension] = count
	a.origins[urls.Origin(probe.Pattern)] = origin
}

// check returns a failure if a URL is an asset, as far as is known. One whose probe failed may be a page, and gets a record.
func (a *assets) check(url string) *fetch.Failure {
	if !urls.IsAsset(url) {
		return nil
	}
	pattern := shape.FilePattern(url)
	folder, count := a.folders[pattern], a.byExtension[path.Ext(pattern)]
	isLikePages := count.asked >= maxFolders && 2*count.pages > count.settled
	if folder.pages || !folder.settled && (isLikePages || a.unsettled[url].Failed) {
		return nil
	}
	return assetFailure()
}

// isOpen reports whether a request for a URL might settle something.
func (a *assets) isOpen(url string) bool {
	if _, asked := a.unsettled[url]; asked || !urls.IsAsset(url) || a.origins[urls.Origin(url)].refusing {
		return false
	}
	pattern := shape.FilePattern(url)
	if folder, asked := a.folders[pattern]; asked {
		return !folder.settled && folder.probes < maxUnsettled
	}
	return a.byExtension[path.Ext(pattern)].asked < maxFolders
}

// probe asks what a URL is, if it is named like an asset and its folder is not settled. It never reads a body.
func (r *run) probe(ctx context.Context, candidate Candidate, links func() map[string]record.Label) error {
	known, url := r.frontier.assets, candidate.URL
	if !known.isOpen(url) || r.scope.admit(url) != nil || walk.CheckLink(url, true) != nil || !r.frontier.allows(candidate, links) {
		return nil
	}
	request := fetch.Request{URL: url, Head: !known.origins[urls.Origin(url)].noHead, Accept: "text/html,*/*;q=0.1", Cookies: r.cookies}
	if forbidden, err := r.forbidden(ctx, request); forbidden != nil || err != nil {
		return err
	}
	resp, err := r.sendInTurn(ctx, request)
	if err != nil {
		return err
	}
	probe := storage.Probe{Pattern: shape.FilePattern(url)}
	// Some servers answer HEAD with any error at all. Away from pages a 404 is believed, or each missing picture would cost a GET.
	if head := resp; request.Head && showsNothing(head) && (!head.Gone() || liesBesidePage(candidate)) {
		if resp, err = r.getInstead(ctx, request, head); err != nil {
			return err
		}
		probe.NoHead = resp.Status != head.Status
	}
	if showsNothing(resp) {
		probe.Unsettled = strings.Clone(url)
		probe.Refused = resp.Throttled()
		probe.Failed = !probe.Refused && (resp.Failure != nil || resp.Status >= http.StatusInternalServerError)
	} else {
		probe.Pages = r.showsPage(url, resp)
	}
	known.note(probe)
	r.journal.Crawl.Probes = append(slices.Clip(r.journal.Crawl.Probes), probe)
	return nil
}

// liesBesidePage reports whether a URL is in the same folder as the page that links to it. The root, which holds anything, does not count.
func liesBesidePage(link Candidate) bool {
	folder := urls.Folder(link.URL)
	return folder == urls.Folder(link.From) && urls.Path(folder) != "/"
}

// getInstead repeats a HEAD request as a GET. A host that throttled it gets one try, as more would have it given up on.
func (r *run) getInstead(ctx context.Context, request fetch.Request, head *fetch.Response) (*fetch.Response, error) {
	request.Head = false
	if !head.Throttled() {
		return r.sendInTurn(ctx, request)
	}
	resp, err := r.inTurn(ctx, func() (*fetch.Response, error) {
		resp, _, _, err := r.attempt(ctx, request, false)
		return resp, err
	})
	if errors.Is(err, errGivenUp) {
		return head, nil
	}
	return resp, err
}

// showsNothing reports whether an answer is an error, which a page and an asset would give alike.
func showsNothing(resp *fetch.Response) bool {
	return resp.Failure != nil || resp.Challenged || resp.Status >= http.StatusBadRequest
}

// showsPage reports whether the answer to a probe is a page's, or a redirect to one of the site's.
func (r *run) showsPage(url string, resp *fetch.Response) bool {
	if resp.Redirected() {
		target, failure := resp.Location(url)
		return failure == nil && r.scope.HasHost(target.URL) && !urls.IsAsset(target.URL)
	}
	kind, _ := fetch.ContentType(resp.Header)
	return resp.Problem() == nil && (strings.Contains(kind, "html") || r.hasReader(kind))
}

// probeLinks settles which of the URLs that some records at a depth name are assets.
func (r *run) probeLinks(ctx context.Context, records []*record.Record, depth int) error {
	if len(r.list) > 0 {
		return nil
	}
	for _, record := range records {
		if record.Page.Outcome == storage.OutcomeOK { // It tells files that fail from a host that does.
			r.host(record.Page.URL).NotePage(record.Page.URL)
		}
		links := sync.OnceValue(record.Labels)
		// A nofollow link is the likelier to be to a missing page, which would say nothing.
		for _, nofollow := range [...]bool{false, true} {
			for _, target := range record.Outline.Targets {
				if target.Internal && target.Nofollow == nofollow {
					if err := r.probe(ctx, Candidate{URL: target.URL, From: record.Page.URL, Depth: depth + 1}, links); err != nil {
						return err
					}
				}
			}
		}
	}
	return nil
}

// settleAssets goes on with a chain of redirects that stopped at what proves to be a page.
func (r *run) settleAssets(ctx context.Context, result *visited) error {
	for stop := ""; len(result.records) > 0; {
		first := &result.records[0].Page
		if first.Reason != storage.ReasonAsset || first.FinalURL == stop {
			break
		}
		stop = first.FinalURL
		if err := r.probe(ctx, result.redirectTo(stop), nil); err != nil {
			return err
		}
		if r.frontier.assets.check(stop) != nil {
			break
		}
		if err := r.walkOn(ctx, result, r.frontier.assets.check); err != nil {
			return err
		}
	}
	return nil
}
