package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/sitewalk-go/sitewalk/internal/urls/secret"
)

// Browsers' limits: the length of a name and value, and the cookies of one domain.
const (
	maxCookie  = 4096
	maxCookies = 180
)

// Cookies are the cookies that a series of responses has set. A value never changes, so
// requests that continue from the same one cannot affect each other. Nil is none.
type Cookies struct {
	earlier *Cookies
	url     string
	set     []*http.Cookie
	jar     func() *cookiejar.Jar
	// hidden are the secrets in these and the earlier ones, newest first.
	hidden []secret.Value
}

func (c *Cookies) with(url string, lines []string) *Cookies {
	var set []*http.Cookie
	for _, line := range lines[:min(len(lines), maxCookies)] {
		if cookie := parseCookie(line); cookie != nil {
			set = append(set, cookie)
		}
	}
	if set == nil {
		return c
	}
	return c.add(url, set)
}

// And returns the cookies of a visitor who is given c, and then the later ones.
func (c *Cookies) And(later *Cookies) *Cookies {
	if later == nil {
		return c
	}
	return c.And(later.earlier).add(later.url, later.set)
}

// Since returns what the response to a request with the sent cookies added to those.
func (c *Cookies) Since(sent *Cookies) *Cookies {
	if c == sent || c == nil {
		return nil
	}
	return (*Cookies)(nil).add(c.url, c.set)
}

// SetBy returns the cookies that the chosen URLs have set.
func (c *Cookies) SetBy(chosen func(url string) bool) *Cookies {
	if c == nil {
		return nil
	}
	switch earlier := c.earlier.SetBy(chosen); {
	case !chosen(c.url):
		return earlier
	case earlier != c.earlier:
		return earlier.add(c.url, c.set)
	}
	return c
}

func (c *Cookies) add(url string, set []*http.Cookie) *Cookies {
	next := &Cookies{earlier: c, url: url, set: set}
	for _, cookie := range set {
		next.hidden = append(next.hidden, secret.InCookie(url, cookie.Name, cookie.Value)...)
	}
	next.hidden = append(next.hidden, c.secrets()...)
	next.jar = sync.OnceValue(func() *cookiejar.Jar {
		jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
		next.fill(jar)
		return jar
	})
	return next
}

func (c *Cookies) secrets() []secret.Value {
	if c == nil {
		return nil
	}
	return c.hidden
}

// parseCookie reads a Set-Cookie line, or returns nil. net/http gets only the attributes,
// since it rejects names and values that browsers take, such as cart[1] and JSON.
func parseCookie(line string) *http.Cookie {
	pair, attributes, _ := strings.Cut(line, ";")
	name, value, _ := strings.Cut(pair, "=")
	cookie, err := http.ParseSetCookie("name=value;" + attributes)
	name = strings.TrimSpace(name)
	if err != nil || name == "" || len(pair) > maxCookie {
		return nil
	}
	cookie.Name = name
	cookie.Value = strings.TrimSpace(value)
	// A valid cookie never expires during the crawl, or the crawl's pace would decide which pages get it.
	if cookie.MaxAge > 0 || cookie.MaxAge == 0 && cookie.Expires.After(time.Now()) {
		cookie.MaxAge = 0
		cookie.Expires = time.Time{}
	}
	return cookie
}

func (c *Cookies) fill(jar *cookiejar.Jar) {
	if c != nil {
		c.earlier.fill(jar)
		jar.SetCookies(verbatimURL(c.url), c.set)
	}
}

// For returns the Cookie header of a request for the URL.
func (c *Cookies) For(url string) string {
	if c == nil {
		return ""
	}
	var pairs []string
	for _, cookie := range c.jar().Cookies(verbatimURL(url)) {
		pairs = append(pairs, cookie.Name+"="+cookie.Value)
	}
	return strings.Join(pairs, "; ")
}
