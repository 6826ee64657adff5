package vitals

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

const googleURL = "https://chromeuxreport.googleapis.com"

// FormFactor is the kind of device whose visits count.
type FormFactor string

// The form factors.
const (
	Phone      FormFactor = "phone"
	Desktop    FormFactor = "desktop"
	Tablet     FormFactor = "tablet"
	AllDevices FormFactor = "all"
)

// Options shape a survey. They are plain data that survive JSON, and 0 means the default.
type Options struct {
	// MaxPages is how many pages to ask about, or [sitewalk.NoLimit]. The default is 50.
	MaxPages int `json:"max_pages,omitempty"`
	// FormFactor defaults to [Phone].
	FormFactor FormFactor `json:"form_factor,omitempty"`
	// PerMinute caps a [Client]'s requests in any 60 seconds, retries included. The default,
	// 150, is all of a Google Cloud project's quota, so lower it if processes share a project.
	// [sitewalk.NoLimit] suits only a server of your own.
	PerMinute int `json:"per_minute,omitempty"`
}

// Config is what a [Client] needs. It prints, logs and marshals without its key, unless it
// is an unexported field of what is printed, whose methods package fmt cannot call.
type Config struct {
	// Key is a Google Cloud API key that is enabled for the Chrome UX Report API. Default: none, with
	// which nothing is requested and everything is unknown.
	Key string `json:"-"`
	// BaseURL is what comes before "/v1/records:queryRecord". The default is Google's, which is
	// never told of a local URL such as http://localhost/ or http://10.0.0.1/.
	BaseURL string `json:"base_url,omitempty"`
	// Transport defaults to [http.DefaultTransport]. It sees the key in each request's URL.
	Transport http.RoundTripper `json:"-"`
	Options
}

// Format prints the config without its key, whatever the verb.
func (c Config) Format(state fmt.State, _ rune) {
	fmt.Fprintf(state, "{HasKey:%t BaseURL:%s Options:%+v}", c.Key != "", c.BaseURL, c.Options)
}

// LogValue logs the config without its key.
func (c Config) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(c)) }

// resolved fills in the defaults and checks the result. Its error repeats no text, which
// could be a key in the wrong field.
func (c Config) resolved() (Config, error) {
	c.BaseURL = strings.TrimRight(cmp.Or(c.BaseURL, googleURL), "/")
	c.MaxPages = cmp.Or(c.MaxPages, 50)
	c.FormFactor = cmp.Or(c.FormFactor, Phone)
	c.PerMinute = cmp.Or(c.PerMinute, 150)
	var problem string
	switch base, err := url.Parse(c.BaseURL); {
	case strings.ContainsFunc(c.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		problem = "Key: it has a space, a line break or another character that no API key has"
	case err != nil || base.Scheme != "http" && base.Scheme != "https" ||
		base.Host == "" || base.User != nil || strings.ContainsAny(c.BaseURL, "?#"):
		problem = "BaseURL: it must be an http or https URL without credentials, query or fragment"
	case c.MaxPages < sitewalk.NoLimit:
		problem = "MaxPages: it must be positive, or NoLimit"
	case c.PerMinute < sitewalk.NoLimit:
		problem = "PerMinute: it must be positive, or NoLimit"
	case c.FormFactor != Phone && c.FormFactor != Desktop && c.FormFactor != Tablet && c.FormFactor != AllDevices:
		problem = "FormFactor: it must be phone, desktop, tablet or all"
	default:
		return c, nil
	}
	return Config{}, fmt.Errorf("%w vitals option %s", sitewalk.ErrInvalid, problem)
}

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

// ask returns the API's answer to a query. An error means that asking more is of no use. It is
// the context's, or else a [*sitewalk.APIError] that completes "unknown, because".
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
			err = &sitewalk.APIError{Problem: "the CrUX API did not answer", Status: got.status, Err: secret.WithoutKey(err, *c.key)}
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
		return answer{status: reply.Status}, err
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
	return &sitewalk.APIError{Problem: what, Status: got.status, Message: secret.Quote(got.Error.Message, *c.key)}
}
