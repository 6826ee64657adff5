// Package demosite is the site that the examples crawl, so that they need no network, in this module or copied
// into yours. It is an invented bicycle workshop's, with faults planted in it. Its pages may change in any release.
package demosite

import (
	"net/http"

	"github.com/sitewalk-go/sitewalk/internal/demo"
)

// Handler returns the site, to be served over plain HTTP. Crawling it on loopback takes sitewalk.Options.AllowPrivate.
func Handler() http.Handler { return demo.Handler() }
