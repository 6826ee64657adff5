package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/render/look"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// Scope is the sites that one user may see and change. To that user, no other site exists. The zero value is all
// sites, for the server's operator, who alone is shown the text of the errors that stop a crawl on the server's side.
type Scope struct {
	// Prefix is what their keys start with, such as "customer-17/". It is not shown as part of a site's name. It may
	// not end in a letter or a digit, as "customer-1" would cover "customer-17". Keep its last character out of your
	// customers' IDs for the same reason. Default: none, which every key has.
	Prefix string
	// Allows narrows them further. The list of sites calls it for key after key until a page is full.
	// Default: every key with the prefix is allowed.
	Allows func(key string) bool
	// NewKey returns the key for a site that the user adds, which must be within the scope. It is given the site's
	// host, as sitewalk.SiteKey writes it. An error refuses the site, and its text is shown to the user. A site
	// that has crawls already and is added from its own page keeps its key. Default: Prefix and the host.
	NewKey func(host string) (string, error)
}

func (v *visit) readScope() (Scope, error) {
	if v.config.Scope == nil {
		return Scope{}, nil
	}
	scope, err := v.config.Scope(v.r)
	if err != nil {
		v.config.Logger.WarnContext(v.ctx, "dashboard access refused", "error", err)
		return Scope{}, userError{http.StatusForbidden, "You do not have access to this dashboard."}
	}
	if last, _ := utf8.DecodeLastRuneInString(scope.Prefix); unicode.IsLetter(last) || unicode.IsDigit(last) {
		return Scope{}, fmt.Errorf(`the scope's prefix %q needs a separator such as "/" at its end`, scope.Prefix)
	}
	return scope, nil
}

func (s Scope) has(key string) bool {
	return storeio.CheckSite(key) == nil && strings.HasPrefix(key, s.Prefix) && (s.Allows == nil || s.Allows(key))
}

func (s Scope) name(key string) string { return cmp.Or(strings.TrimPrefix(key, s.Prefix), key) }

// keyFor returns the key for a site at a URL, or notes beside the URL's field why there is none.
func (s Scope) keyFor(url string, field *input) string {
	var err error
	key := s.Prefix + urls.BareHost(url)
	if s.NewKey != nil {
		key, err = s.NewKey(urls.BareHost(url))
	}
	switch {
	case err != nil:
		field.Error = "You cannot add this site. " + look.Sentence(err.Error())
	case !s.has(key):
		field.Error = "You cannot add this site."
	default:
		return key
	}
	return ""
}
