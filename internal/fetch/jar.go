package fetch

import (
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Besides a request's own cookies, its response is searched for the first and the latest that the jar has held. A site
// that renews one with each response would otherwise make every page slower than the last.
const (
	firstCookies  = 16
	latestCookies = 32
)

// Jar is the user's cookie jar, confined to one site. It is safe for concurrent use. Nil is none.
type Jar struct {
	jar   http.CookieJar
	start string
	// inScope reports whether a URL is on one of the site's hosts, and trusts whether that may have the start host's cookies.
	inScope, trusts func(url string) bool

	mu sync.Mutex
	// held are the cookies with secrets, oldest first. public has the hashes of the others.
	held   []heldCookie
	public map[uint64]bool
	// given are the names of the secret cookies that the site was not seen to set.
	given   map[string]bool
	rotates bool
}

type heldCookie struct {
	pair    string
	secrets []secret.Value
}

// NewJar confines a jar to the site of a start URL.
func NewJar(jar http.CookieJar, start string, inScope, trusts func(url string) bool) *Jar {
	j := &Jar{jar: jar, start: start, inScope: inScope, trusts: trusts, public: map[uint64]bool{}, given: map[string]bool{}}
	j.secrets(start, j.cookies(start))
	return j
}

// covers reports whether the jar takes part in the requests for a URL.
func (j *Jar) covers(url string) bool {
	return j != nil && j.inScope(url) && (urls.IsHTTPS(url) || !urls.IsHTTPS(j.start))
}

// cookies returns those for a request. A host that is not trusted gets its own, but none that it shares with the start host.
func (j *Jar) cookies(url string) []*http.Cookie {
	if !j.covers(url) {
		return nil
	}
	cookies := j.jar.Cookies(verbatimURL(url))
	if j.trusts(url) {
		return cookies
	}
	shared := pairsOf(j.jar.Cookies(verbatimURL(urls.Origin(j.start) + urls.RequestURI(url))))
	return slices.DeleteFunc(slices.Clone(cookies), func(cookie *http.Cookie) bool { return slices.Contains(shared, pairOf(cookie)) })
}

// take puts a response's cookies into the jar, and returns them.
func (j *Jar) take(url string, sent []*http.Cookie, answer *http.Response) (set []*http.Cookie) {
	if !j.covers(url) {
		return nil
	}
	lines := answer.Header["Set-Cookie"]
	for _, line := range lines[:min(len(lines), maxCookies)] {
		cookie, err := http.ParseSetCookie(line)
		if err != nil || len(cookie.Name)+len(cookie.Value) > maxCookie {
			cookie = parseCookie(line)
		}
		if cookie == nil {
			continue
		}
		if !j.trusts(url) { // Or it could replace the start host's session.
			cookie.Domain = ""
		}
		j.noteSet(url, cookie, sent)
		set = append(set, cookie)
	}
	// What turns away a cookie that has since been renewed must not end the new session.
	if set != nil && (!MayTurnAway(answer.StatusCode) || slices.Equal(pairsOf(sent), pairsOf(j.cookies(url)))) {
		j.jar.SetCookies(verbatimURL(url), set)
	}
	return set
}

// MayTurnAway reports whether a status is one that sites give a visitor who is not signed in.
func MayTurnAway(status int) bool {
	return status == http.StatusUnauthorized || status == http.StatusForbidden || IsTemporaryRedirect(status)
}

func (j *Jar) noteSet(url string, cookie *http.Cookie, sent []*http.Cookie) {
	j.mu.Lock()
	defer j.mu.Unlock()
	find := secret.InCookie
	if j.given[cookie.Name] {
		find = secret.InJar
	}
	replaces := func(old *http.Cookie) bool { return old.Name == cookie.Name && old.Value != cookie.Value }
	if secrets, _ := j.hold(url, cookie, find); secrets != nil && slices.ContainsFunc(sent, replaces) {
		j.rotates = true
	}
}

// Rotates reports whether the site has replaced a secret cookie that it was sent.
func (j *Jar) Rotates() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.rotates
}

// hold returns the secrets in a cookie, which find looks for if it is new.
func (j *Jar) hold(url string, cookie *http.Cookie, find func(from, name, text string) []secret.Value) (_ []secret.Value, isNew bool) {
	pair := pairOf(cookie)
	if i := slices.IndexFunc(j.held, func(held heldCookie) bool { return held.pair == pair }); i >= 0 {
		return j.held[i].secrets, false
	}
	hash := xxhash.Sum64String(pair)
	if j.public[hash] {
		return nil, false
	}
	secrets := find(url, cookie.Name, cookie.Value)
	if secrets == nil {
		j.public[hash] = true
		return nil, false
	}
	if len(j.held) == firstCookies+latestCookies {
		j.held = slices.Delete(j.held, firstCookies, firstCookies+1)
	}
	j.held = append(j.held, heldCookie{pair, secrets})
	return secrets, true
}

// secrets returns those in the cookies of an exchange, followed by the others that the jar has held, newest first.
func (j *Jar) secrets(url string, cookies []*http.Cookie) (values []secret.Value) {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, cookie := range cookies {
		secrets, isNew := j.hold(url, cookie, secret.InJar)
		if isNew {
			j.given[cookie.Name] = true
		}
		values = append(values, secrets...)
	}
	own := pairsOf(cookies)
	for _, held := range slices.Backward(j.held) {
		if !slices.Contains(own, held.pair) {
			values = append(values, held.secrets...)
		}
	}
	return values
}

func pairOf(cookie *http.Cookie) string {
	if cookie.Quoted || strings.ContainsAny(cookie.Value, " ,") && !strings.Contains(cookie.Value, `"`) { // As net/http sends it.
		return cookie.Name + `="` + cookie.Value + `"`
	}
	return cookie.Name + "=" + cookie.Value
}

func pairsOf(cookies []*http.Cookie) (pairs []string) {
	for _, cookie := range cookies {
		pairs = append(pairs, pairOf(cookie))
	}
	return pairs
}

// secretsFor returns the secrets of an exchange, given the crawler's own cookies and the jar's.
func (c *Client) secretsFor(url string, own *Cookies, jarred []*http.Cookie) secret.Set {
	if c.Jar == nil {
		return c.secrets.With(url, own.secrets())
	}
	return c.secrets.With(url, append(c.Jar.secrets(url, jarred), own.secrets()...))
}

// addCookies adds a request's cookies to its header. With a jar, the site's come from that alone, and replace any of the same name.
func (c *Client) addCookies(header http.Header, req Request, target string) {
	own := req.Cookies
	if c.Jar != nil {
		own = own.SetBy(func(from string) bool { return !c.Jar.covers(from) && !c.Jar.covers(target) })
	}
	added := pairsOf(req.jarred)
	if cookies := own.For(target); cookies != "" {
		added = append(added, cookies)
	}
	if added == nil {
		return
	}
	var pairs []string
	for pair := range strings.SplitSeq(strings.Join(header.Values("Cookie"), ";"), ";") {
		pair = strings.TrimSpace(pair)
		isReplaced := slices.ContainsFunc(req.jarred, func(cookie *http.Cookie) bool { return strings.HasPrefix(pair, cookie.Name+"=") })
		if pair != "" && !isReplaced {
			pairs = append(pairs, pair)
		}
	}
	header.Set("Cookie", strings.Join(append(pairs, added...), "; "))
}
