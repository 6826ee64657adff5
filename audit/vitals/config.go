package vitals

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"

	"github.com/sitewalk-go/sitewalk"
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
