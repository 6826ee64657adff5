package sitewalk

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// FetchRobots fetches the robots.txt that governs a URL, as a crawl would. If it is
// missing the result allows everything, and if it is unreadable nothing; the file's
// record says which. The error is an [ErrInvalid], the context's or the wiring's.
func (c *Crawler) FetchRobots(ctx context.Context, url string) (*Robots, storage.RobotsFile, error) {
	start, err := parseStart(url)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	client, err := c.newSiteClient(ctx, urls.BareHost(start.URL), start)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	defer client.close()
	return client.robots.file(ctx, start.URL)
}

type robotsPolicy struct {
	loaded chan struct{} // closed once the other fields are set
	err    error

	robots *Robots
	file   storage.RobotsFile
	body   []byte
	// failure is why there is no body, and ban why nothing there may be fetched.
	failure, ban *fetch.Failure
}

// robotsCache fetches each origin's robots.txt once in a crawl.
type robotsCache struct {
	*siteClient
	// before are the files that a resumed crawl had. It fetches them again.
	before []storage.RobotsFile

	mu       sync.Mutex
	policies map[string]*robotsPolicy // by origin
	// fetched are the policies by the URL that they were last fetched from.
	fetched map[string]*robotsPolicy
	unsaved []*robotsPolicy
}

func (c *robotsCache) file(ctx context.Context, url string) (*Robots, storage.RobotsFile, error) {
	policy, err := c.policy(ctx, url)
	if err != nil {
		return nil, storage.RobotsFile{}, err
	}
	return policy.robots, policy.file, nil
}

func (c *robotsCache) check(ctx context.Context, url string) (*fetch.Failure, error) {
	policy, err := c.policy(ctx, url)
	if err != nil {
		return nil, err
	}
	if policy.ban != nil || c.options.IgnoreRobots {
		return policy.ban, nil
	}
	return c.disallowed(policy.robots, url), nil
}

func (c *siteClient) disallowed(robots *Robots, url string) *fetch.Failure {
	if verdict := robots.ignoringEncoding().Check(c.options.UserAgent.Name, url); !verdict.Allowed {
		why := strings.TrimSuffix(fmt.Sprintf("line %d (%s): %s", verdict.Line.Number, verdict.Line.Text, verdict.Advice()), ": ")
		return fetch.Failf(storage.ReasonRobots, "robots.txt forbids it at %s", c.secrets.Masked(why))
	}
	return nil
}

// allowing returns an origin's policy if that has been fetched and does not ban it.
func (c *robotsCache) allowing(origin string) *robotsPolicy {
	c.mu.Lock()
	policy := c.policies[origin]
	c.mu.Unlock()
	if policy == nil {
		return nil
	}
	<-policy.loaded
	if policy.err != nil || policy.ban != nil {
		return nil
	}
	return policy
}

func (c *robotsCache) policy(ctx context.Context, url string) (*robotsPolicy, error) {
	origin := urls.Origin(url)
	c.mu.Lock()
	policy, known := c.policies[origin]
	if !known {
		policy = &robotsPolicy{file: storage.RobotsFile{URL: origin + "/robots.txt"}, loaded: make(chan struct{}), err: fetch.ErrPanicked}
		c.policies[origin] = policy
	}
	c.mu.Unlock()
	if known {
		<-policy.loaded // The load ends with the same context.
	} else {
		defer close(policy.loaded)
		policy.err = c.load(ctx, policy)
	}
	return policy, policy.err
}

func (c *robotsCache) load(ctx context.Context, policy *robotsPolicy) error {
	url := policy.file.URL
	get := func(ctx context.Context, hop fetch.Request) (*fetch.Response, error) {
		c.mu.Lock()
		known := c.fetched[hop.URL] // Twins often redirect to one file.
		c.mu.Unlock()
		if known != nil {
			policy.body = known.body
			return &fetch.Response{Status: known.file.Status, Failure: known.failure}, nil
		}
		if c.isSiteRead() && !c.scope.HasHost(hop.URL) {
			return &fetch.Response{Failure: fetch.Failf(storage.ReasonOutOfScope, "it redirects outside the site")}, nil
		}
		if c.sendRobots != nil {
			return c.sendRobots(ctx, hop)
		}
		if forbidden, err := c.unauthorized(ctx, hop.URL); forbidden != nil || err != nil {
			return &fetch.Response{Failure: forbidden}, err
		}
		return c.send(ctx, hop, false)
	}
	final, err := c.readRobots(ctx, policy, c.cookies, get)
	if err != nil {
		return err
	}
	policy.ban = c.apply(policy)
	wasRead := func(file storage.RobotsFile) bool { return file.URL == url && !file.Unreadable }
	if policy.ban != nil && policy.file.Unreadable && slices.ContainsFunc(c.before, wasRead) {
		// Going on would give up on the rest of the queue for what may be a moment's fault.
		return causedError{fmt.Sprintf("cannot resume while %s cannot be read: %s", url, policy.file.Detail), policy.failure.Cause}
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.fetched[final] = policy
	c.unsaved = append(c.unsaved, policy)
	return nil
}

// readRobots fills in a policy, but for its ban, from the file at its URL. It returns where that was found.
func (c *siteClient) readRobots(
	ctx context.Context, policy *robotsPolicy, cookies *fetch.Cookies, get func(context.Context, fetch.Request) (*fetch.Response, error),
) (string, error) {
	url := policy.file.URL
	read := func(resp *fetch.Response, body io.Reader) error {
		file, err := io.ReadAll(io.LimitReader(body, maxRobotsBytes+1))
		// The file is kept, and a site that answers every URL with a page may repeat its cookies in this one.
		file = resp.Secrets.MaskCookies(file)
		policy.body = file[:min(len(file), maxRobotsBytes+1)]
		return err
	}
	request := fetch.Request{URL: url, Accept: "text/plain,*/*;q=0.1", Cookies: cookies, Read: read}
	final, status, failure, err := fetch.Follow(ctx, request, maxRobotsRedirects, get)
	if err != nil {
		return "", err
	}
	policy.file.Status, policy.failure = status, failure
	if final != url {
		policy.file.FinalURL = final
	}
	if failure != nil {
		policy.body = nil
		policy.file.Reason = failure.Reason
		policy.file.Detail = c.detail(failure)
		missing := status/100 == 4 && failure.Outcome() != storage.OutcomeRefused || failure.Reason == storage.ReasonTooManyRedirects
		if c.isSiteRead() {
			missing = fetch.MeansGone(status)
		}
		policy.file.Unreadable = !missing
	}
	policy.robots = ParseRobots(policy.body)
	policy.robots.disallowAll = policy.file.Unreadable
	return final, nil
}

// isUnreachable reports whether the origin's pages are not forbidden but broken.
func (p *robotsPolicy) isUnreachable() bool {
	return p.failure != nil && p.failure.Unreachable && p.file.FinalURL == ""
}

// apply applies the Crawl-delay of one of the site's policies, and returns why it bans its origin, or nil.
func (c *robotsCache) apply(policy *robotsPolicy) *fetch.Failure {
	switch {
	case policy.isUnreachable():
		return policy.failure
	case c.options.IgnoreRobots:
		return nil
	}
	return c.obey(policy, c.options.MaxCrawlDelay, c.options.LongCrawlDelay)
}

func (c *siteClient) obey(policy *robotsPolicy, maxDelay time.Duration, ifLonger CrawlDelayPolicy) *fetch.Failure {
	delay := policy.robots.ignoringEncoding().CrawlDelay(c.options.UserAgent.Name)
	switch {
	case policy.file.Unreadable:
		ban := fetch.Failf(storage.ReasonRobotsUnreadable, "robots.txt could not be read, which forbids everything: %s", policy.file.Detail)
		return ban.After(policy.failure)
	case over(delay, maxDelay) && ifLonger == CrawlDelayStop:
		return fetch.Failf(storage.ReasonCrawlDelay, "robots.txt asks for %s between requests, over the limit of %s", delay, maxDelay)
	case over(delay, maxDelay):
		delay = maxDelay
	}
	c.host(policy.file.URL).gate.slow(delay)
	return nil
}

// save adds the files fetched since the last call to a crawl, and returns their blobs.
func (c *robotsCache) save(crawl *storage.Crawl) (blobs []storage.Blob) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, policy := range c.unsaved {
		file := policy.file
		if len(policy.body) > 0 {
			blob := codec.Blob(storage.BlobRobots, c.storable(policy.body))
			file.Body = blob.Hash
			blobs = append(blobs, blob)
		}
		crawl.Robots = slices.DeleteFunc(slices.Clone(crawl.Robots), func(old storage.RobotsFile) bool { return old.URL == file.URL })
		crawl.Robots = append(crawl.Robots, file)
		slices.SortFunc(crawl.Robots, func(a, b storage.RobotsFile) int { return strings.Compare(a.URL, b.URL) })
	}
	c.unsaved = nil
	return blobs
}

// storable returns what a crawl keeps of a file. One in UTF-16 stays so, for the audit to report.
func (c *robotsCache) storable(body []byte) []byte {
	text, charset := textutil.DecodeBOM(body)
	kept := text
	if c.options.Keep == KeepMinimal {
		kept = record.ReduceRobots(text)
	}
	kept = c.secrets.MaskRules(kept)
	switch {
	case strings.HasPrefix(charset, "utf-16"):
		return textutil.ToUTF16(kept)
	case bytes.Equal(kept, text):
		return body
	}
	return kept
}
