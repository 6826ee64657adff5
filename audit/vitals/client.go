package vitals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

const (
	// quotaWindow has a second to spare, since requests do not arrive as evenly as they leave.
	quotaWindow    = 61 * time.Second
	requestTimeout = 20 * time.Second
	maxRetryAfter  = 2 * time.Minute
	maxRetries     = 3
	maxBody        = 1 << 20
)

// Client asks the API. It is safe for concurrent use. Share one for each key, since the
// quota is kept by the Client.
type Client struct {
	options Options
	baseURL string
	// key is a pointer so that printing a Client does not show it.
	key     *string
	api     fetch.API
	limiter *rate.Limiter
}

// New checks a config and makes no request. Its error matches [sitewalk.ErrInvalid].
func New(config Config) (*Client, error) {
	config, err := config.resolved()
	if err != nil {
		return nil, err
	}
	pace := rate.Inf
	if config.PerMinute != sitewalk.NoLimit {
		pace = rate.Every(quotaWindow / time.Duration(config.PerMinute))
	}
	return &Client{
		options: config.Options, baseURL: config.BaseURL, key: &config.Key,
		// Any burst would come on top of a full minute's requests.
		limiter: rate.NewLimiter(pace, 1),
		api:     fetch.API{Transport: config.Transport, Timeout: requestTimeout},
	}, nil
}

func (c *Client) isGoogle() bool {
	return strings.EqualFold(urls.Host(c.baseURL), urls.Host(googleURL))
}

// ask returns the API's answer to a query. An error means that asking more is of no use. It is
// the context's, or else it completes "unknown, because" and wraps nothing that could hold the key.
func (c *Client) ask(ctx context.Context, q query) (answer, error) {
	if c.options.FormFactor != AllDevices {
		q.FormFactor = strings.ToUpper(string(c.options.FormFactor))
	}
	for retries, backoff := 0, time.Second; ; retries, backoff = retries+1, 3*backoff {
		if err := fetch.Sleep(ctx, c.limiter.Reserve().Delay()); err != nil {
			return answer{}, err
		}
		got, err := c.post(ctx, q)
		wait := backoff
		switch {
		case err != nil && ctx.Err() != nil:
			return answer{}, ctx.Err()
		case err != nil:
			err = errors.New("the CrUX API did not answer: " + c.quote(err.Error()))
		case got.status == http.StatusTooManyRequests:
			// 5, 15 and 45 seconds outlast the minute whose quota is spent.
			wait = 5 * backoff
			err = c.failure("the CrUX API's quota is used up", got)
		case got.status >= http.StatusInternalServerError:
			err = c.failure("the CrUX API is failing", got)
		case got.refusesKey():
			return answer{}, c.failure("the CrUX API refused the key", got)
		case !got.isExpected():
			return answer{}, c.failure("the answer is not one that the CrUX API gives", got)
		default:
			return got, nil
		}
		if retries == maxRetries {
			return answer{}, err
		}
		if asked, ok := fetch.RetryAfter(got.header, time.Now()); ok {
			wait = min(asked, maxRetryAfter)
		}
		if err := fetch.Sleep(ctx, wait); err != nil {
			return answer{}, err
		}
	}
}

// post makes one request. Its error may hold the key.
func (c *Client) post(ctx context.Context, q query) (answer, error) {
	reply, err := c.api.Call(ctx, c.baseURL+"/v1/records:queryRecord?key="+url.QueryEscape(*c.key), "", q, maxBody)
	if err != nil {
		return answer{}, err
	}
	var got answer
	if json.Unmarshal(reply.Body, &got) != nil {
		got = answer{} // A proxy's error page, or a body cut at the limit: only the status counts.
	}
	got.status = reply.Status
	got.header = reply.Header
	return got, nil
}

func (c *Client) failure(what string, got answer) error {
	if got.Error.Message == "" {
		return fmt.Errorf("%s (HTTP %d)", what, got.status)
	}
	return fmt.Errorf("%s (HTTP %d: %s)", what, got.status, c.quote(got.Error.Message))
}

func (c *Client) quote(text string) string { return secret.Quote(text, *c.key) }
