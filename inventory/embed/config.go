package embed

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// OpenAIURL is the default [Config.BaseURL].
const OpenAIURL = "https://api.openai.com/v1"

// Config is what a [Client] needs. It prints, logs and marshals without its key, unless it
// is an unexported field of what is printed, whose methods package fmt cannot call.
type Config struct {
	// BaseURL is what comes before "/embeddings", which may be left on. One without a path gets "/v1".
	// The default is [OpenAIURL]; Ollama's is http://localhost:11434/v1.
	BaseURL string `json:"base_url,omitempty"`
	// Key is sent as a bearer token. OpenAI needs one, and a server of your own may not. Default: none.
	Key string `json:"-"`
	// Model defaults to text-embedding-3-small, which has 1,536 dimensions. Name it even for a server that
	// ignores it, such as llama.cpp: it chooses the prefixes, and tells one model's stored vectors from another's.
	Model string `json:"model,omitempty"`
	// Dimensions asks for shorter vectors than the model's own, which are the default. Not every
	// server can make them, and any other length is then an error.
	Dimensions int `json:"dimensions,omitempty"`
	// DocumentPrefix and QueryPrefix go before each text. They default to "search_document: " and
	// "search_query: " if Model has nomic-embed-text in it, and otherwise to nothing.
	DocumentPrefix string `json:"document_prefix,omitempty"`
	QueryPrefix    string `json:"query_prefix,omitempty"`
	// MaxInputBytes is where a text is cut, counting its prefix. The default, 8,000, is within
	// OpenAI's 8,192 tokens in any language. The most is 300,000.
	MaxInputBytes int `json:"max_input_bytes,omitempty"`
	// Transport defaults to [http.DefaultTransport]. It sees the key in each request's header.
	Transport http.RoundTripper `json:"-"`
}

// Format prints the config without its key, whatever the verb.
func (c Config) Format(state fmt.State, _ rune) {
	fmt.Fprintf(state, "{BaseURL:%s HasKey:%t Model:%s Dimensions:%d DocumentPrefix:%q QueryPrefix:%q MaxInputBytes:%d}",
		urls.Redact(c.BaseURL), c.Key != "", c.Model, c.Dimensions, c.DocumentPrefix, c.QueryPrefix, c.MaxInputBytes)
}

// LogValue logs the config without its key.
func (c Config) LogValue() slog.Value { return slog.StringValue(fmt.Sprint(c)) }

// resolved fills in the defaults and checks the result. Its error repeats no text, which
// could be a key in the wrong field.
func (c Config) resolved() (Config, error) {
	c.BaseURL = cleanBaseURL(cmp.Or(c.BaseURL, OpenAIURL))
	c.Model = cmp.Or(c.Model, "text-embedding-3-small")
	c.MaxInputBytes = cmp.Or(c.MaxInputBytes, 8000)
	if strings.Contains(strings.ReplaceAll(strings.ToLower(c.Model), "_", "-"), "nomic-embed-text") {
		c.DocumentPrefix = cmp.Or(c.DocumentPrefix, "search_document: ")
		c.QueryPrefix = cmp.Or(c.QueryPrefix, "search_query: ")
	}
	least := max(len(c.DocumentPrefix), len(c.QueryPrefix)) + utf8.UTFMax
	var problem string
	switch {
	case c.BaseURL == "":
		problem = "base URL: it must be an http or https URL without credentials, query or fragment"
	case c.isOpenAI() && !urls.IsHTTPS(c.BaseURL):
		problem = "base URL: OpenAI's starts with https"
	case c.isOpenAI() && c.Key == "":
		problem = "key: OpenAI needs one"
	case strings.ContainsFunc(c.Key, func(r rune) bool { return r <= ' ' || r > '~' }):
		problem = "key: it has a space, a line break or another character that no API key has"
	case c.Model != strings.TrimSpace(textutil.Printable(c.Model)):
		problem = "model: its name has a space at one end, or a character that cannot be printed"
	case c.Dimensions < 0:
		problem = "dimensions: they cannot be negative"
	case !utf8.ValidString(c.DocumentPrefix) || !utf8.ValidString(c.QueryPrefix):
		problem = "prefix: it is not UTF-8"
	case c.MaxInputBytes < least || c.MaxInputBytes > maxBatchBytes:
		problem = fmt.Sprintf("input limit: it must be from %d to %s bytes", least, textutil.Number(maxBatchBytes))
	default:
		return c, nil
	}
	return Config{}, fmt.Errorf("%w embedding %s", sitewalk.ErrInvalid, problem)
}

// cleanBaseURL returns the one spelling of a base URL, or "" for what is not one.
func cleanBaseURL(raw string) string {
	raw = strings.TrimSpace(raw)
	if parsed, err := url.Parse(raw); err != nil || parsed.Host == "" || parsed.User != nil || strings.ContainsAny(raw, "?#") {
		return ""
	}
	base, err := urls.Normalize(raw)
	if err != nil {
		return ""
	}
	// A server that is named with its whole path may have "/embeddings" at its root.
	path := cmp.Or(strings.TrimRight(urls.Path(base), "/"), "/v1")
	return urls.Origin(base) + strings.TrimSuffix(path, "/embeddings")
}

func (c Config) isOpenAI() bool { return urls.Host(c.BaseURL) == urls.Host(OpenAIURL) }

// spaceName names the vectors of a resolved config. Its start is for people, and the hash at its end
// tells configs apart. The URL's path is only in the hash, since a gateway's may hold a secret.
func (c Config) spaceName() string {
	name := textutil.Truncate(c.Model, 100)
	if c.Dimensions != 0 {
		name += fmt.Sprintf("/%d", c.Dimensions)
	}
	if !c.isOpenAI() {
		name += "@" + textutil.Truncate(urls.Host(c.BaseURL), 60)
	}
	_, server, _ := strings.Cut(c.BaseURL, "://")
	hash := sha256.Sum256(fmt.Appendf(nil, "%x %x %d %x %x %d", server, c.Model,
		c.Dimensions, c.DocumentPrefix, c.QueryPrefix, c.MaxInputBytes))
	return fmt.Sprintf("%s#%x", name, hash[:6])
}
