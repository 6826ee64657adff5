// Package diagnosis says why a crawl read no page, and what to do next. It works from the stored crawl and makes no request.
// The command, the report and the dashboard all go by it.
package diagnosis

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Diagnosis is why a site could not be read. Its words may change from one release to the next.
type Diagnosis struct {
	Cause Cause `json:"cause"`
	// Problem is what happened, as a phrase. It may quote the site, but never the crawler's own network or callbacks.
	Problem string `json:"problem"`
	// Internal is the error that Problem leaves out for that reason. Do not show it to a customer.
	Internal string `json:"internal,omitempty"`
	// Advice is what to do, in sentences.
	Advice string `json:"advice"`
	// Steps are what a program can offer, the likeliest to help first. There are none if only a change to the site will.
	Steps []Step `json:"steps,omitempty"`
	// URL is the address that [StepUseURL] proposes. The site may have chosen it.
	URL string `json:"url,omitempty"`
}

// Step is something that can be done about a site that fails. Later releases may add steps.
type Step string

// The steps.
const (
	StepUseURL       Step = "use_url"       // crawl [Diagnosis.URL] instead
	StepEditURL      Step = "edit_url"      // look for a mistake in the address
	StepRetry        Step = "retry"         // crawl again as it is
	StepIgnoreRobots Step = "ignore_robots" // only for the site's owner
	StepVerify       Step = "verify"        // prove ownership
)

// Of returns why a crawl read no page. It returns nil for one that read any, has not ended, was cancelled or
// was given a list of URLs.
func Of(ctx context.Context, store storage.Storage, crawl *storage.Crawl) (*Diagnosis, error) {
	delayed := crawl.State.Ended() && crawl.Counts.OK == 0 && slices.Contains(crawl.Incomplete, storage.ReasonCrawlDelay)
	if crawl.State != storage.CrawlFailed && (!delayed || assess.IsList(crawl)) {
		return nil, nil
	}
	found, err := gather(ctx, store, crawl)
	if err != nil {
		return nil, err
	}
	return found.diagnose(), nil
}

// Refused returns the diagnosis of a URL that was not requested, so that there is no crawl. The cause is
// [OptedOut], [Unverified] or [NotAllowed], and internal is the refusal's error.
func Refused(cause Cause, url, internal string) *Diagnosis {
	found := &evidence{cause: cause, start: url, end: storage.Page{URL: url, Detail: internal}}
	return found.diagnose()
}

// evidence is what a crawl has stored about its start.
type evidence struct {
	cause Cause
	start string
	// end is the answer that stopped the crawl: that of the last URL in the start page's redirects, or of its robots.txt.
	end storage.Page
	// viaRobots is true if that is where a robots.txt redirects to.
	viaRobots bool
	// worked is true if the last crawl to read a page began on the same host.
	worked   bool
	siteRead bool
}

func gather(ctx context.Context, store storage.Storage, crawl *storage.Crawl) (*evidence, error) {
	found := &evidence{cause: Other, start: crawl.StartURL, end: storage.Page{Detail: crawl.Error}}
	if !urls.IsWeb(crawl.StartURL) { // Its record is damaged.
		return found, nil
	}
	end, err := endOfRedirects(ctx, storeio.Crawl{Store: store, Site: crawl.Site, ID: crawl.ID}, crawl.StartURL)
	if end == nil {
		return found, err
	}
	found.end = *end
	found.judge(crawl)
	options, _ := storeio.Options[sitewalk.Options](crawl) // A record without them has the defaults.
	found.siteRead = options.Profile == sitewalk.ProfileSiteRead
	for earlier, err := range storeio.CrawlsFrom(ctx, store, crawl.Site, crawl.ID-1) {
		if err != nil {
			return nil, err
		}
		if earlier.Counts.OK > 0 { // The scheme does not count: one that was guessed is stored as https if nothing answers.
			found.worked = urls.Host(earlier.StartURL) == urls.Host(crawl.StartURL)
			break
		}
	}
	return found, nil
}

// endOfRedirects returns the record of where a URL leads, or nil. It makes one up for a target that has none.
func endOfRedirects(ctx context.Context, contents storeio.Crawl, url string) (*storage.Page, error) {
	page, err := contents.Page(ctx, url)
	if page == nil || len(page.Redirects) == 0 {
		return page, err
	}
	end := &storage.Page{URL: cmp.Or(page.FinalURL, url), Reason: page.Reason, Detail: page.Detail}
	target, err := contents.Page(ctx, end.URL)
	if target != nil {
		end.Status = target.Status
	}
	return end, err
}

// judge finds the cause, for which the end's own record may not be enough.
func (e *evidence) judge(crawl *storage.Crawl) {
	robots := storage.Page{URL: e.end.URL}
	robotsEnd := ""
	for _, file := range crawl.Robots {
		if urls.Origin(file.URL) == urls.Origin(e.end.URL) {
			robots.Reason = file.Reason
			robots.Status = file.Status
			robots.Detail = file.Detail
			robotsEnd = file.FinalURL
		}
	}
	e.cause = CauseOf(&e.end)
	switch underlying := CauseOf(&robots); {
	case e.cause == RobotsUnreadable && underlying.isAboutHost():
		e.cause = underlying
		e.end = robots
		if urls.IsWeb(robotsEnd) {
			e.end.URL = robotsEnd
			e.viaRobots = true
		}
	case e.cause == RobotsUnreadable:
		e.end.Detail = cmp.Or(robots.Detail, e.end.Detail)
	case wantsTLS(&e.end) && wantsTLS(&robots):
		e.cause = ExpectsTLS
	case assess.IsSignedOut(crawl):
		e.cause = SignedOut
	}
}

func (e *evidence) redirected() bool { return e.end.URL != e.start }
