package fetch

import (
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"time"

	"golang.org/x/net/publicsuffix"
)

// Cookies are the cookies that a series of responses has set. A value never changes, so
// requests that go their own ways from it cannot affect each other. Nil is none.
type Cookies struct {
	earlier *Cookies
	url     string
	set     []*http.Cookie
	jar     func() *cookiejar.Jar
}

// with returns the cookies after a response from a URL.
func (c *Cookies) with(url string, set []*http.Cookie) *Cookies {
	if len(set) == 0 {
		return c
	}
	for _, cookie := range set {
		// One that is good now stays so, or a crawl's pace would decide which pages get it.
		if cookie.MaxAge > 0 || cookie.MaxAge == 0 && cookie.Expires.After(time.Now()) {
			cookie.MaxAge, cookie.Expires = 0, time.Time{}
		}
	}
	next := &Cookies{earlier: c, url: url, set: set}
	next.jar = sync.OnceValue(func() *cookiejar.Jar {
		jar, _ := cookiejar.New(&cookiejar.Options{PublicSuffixList: publicsuffix.List}) // It never fails.
		next.fill(jar)
		return jar
	})
	return next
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
		pairs = append(pairs, cookie.String())
	}
	return strings.Join(pairs, "; ")
}
