package sitewalk

import (
	"context"
	"io"

	"github.com/sitewalk-go/sitewalk/internal/crawl/check"
	"github.com/sitewalk-go/sitewalk/internal/crawl/record"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// maxTracedBytes is how much of a page is read.
	maxTracedBytes = 1 << 20
	// maxRefreshSeconds tells a page that has moved from one that ends an idle session.
	maxRefreshSeconds = 30
)

// tracedHost makes a trace's requests to one host. It has a client, or else the reason why it gets no request.
type tracedHost struct {
	client  *siteClient
	refusal *fetch.Failure
}

func (h tracedHost) Ask(ctx context.Context, hop check.Hop) (*check.Answer, error) {
	if h.client == nil {
		return &check.Answer{Failure: h.refusal, Final: true}, nil
	}
	if failure := checkLength(hop.URL); failure != nil {
		return &check.Answer{Failure: failure, Final: true}, nil
	}
	if err := h.noteRobots(ctx, hop.URL); err != nil {
		return nil, err
	}
	var body []byte
	req := hop.Request()
	req.Cookies = hop.Cookies
	req.Glance = nil
	req.Read = func(resp *fetch.Response, r io.Reader) (err error) {
		body = nil
		if kind, _ := fetch.ContentType(resp.Header); kind == "" || record.IsHTML(kind) {
			body, err = io.ReadAll(io.LimitReader(r, maxTracedBytes))
		}
		return err
	}
	resp, err := h.client.get(ctx, req)
	if err != nil {
		return nil, err
	}
	answer := check.NewAnswer(req, resp)
	answer.Final = true
	if answer.Failure == nil {
		h.client.host(hop.URL).NotePage(hop.URL)
	}
	if answer.Succeeded() {
		readTracedPage(answer, hop.URL, resp, body)
	}
	return answer, nil
}

// noteRobots makes robots.txt the URL by which the host is known to be up, so that a list which starts with
// broken URLs does not end in giving the host up.
func (h tracedHost) noteRobots(ctx context.Context, url string) error {
	_, file, err := h.client.robots.file(ctx, url)
	if err == nil && !file.Unreadable {
		h.client.host(url).NotePage(file.URL)
	}
	return err
}

// readTracedPage corrects the answer of a page that soon sends its visitors on, or says that it is not there.
func readTracedPage(answer *check.Answer, url string, resp *fetch.Response, body []byte) {
	switch refresh, notFound := record.Peek(url, resp, body); {
	case refresh != nil && refresh.Seconds <= maxRefreshSeconds && refresh.URL != url && urls.IsWeb(refresh.URL):
		answer.Refreshes(refresh.URL)
	case notFound != "":
		answer.Failure = fetch.Failf(storage.ReasonBadResponse, "HTTP %d, but the page says %q", resp.Status, notFound)
	}
}

func (tracedHost) Rest() {}

// Close leaves the client open, as another host's robots.txt may yet lead here.
func (h tracedHost) Close() {
	if h.client != nil && h.client.own != nil {
		h.client.own.CloseIdleConnections()
	}
}
