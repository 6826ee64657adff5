package dashboard

import (
	"math"
	"strings"

	"golang.org/x/net/idna"

	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/service"
)

// siteFilter finds sites by a part of their name or host, or by the address of any of their pages.
type siteFilter struct {
	text string
	// host is that of the text, less "www.", if the text is an address.
	host string
}

func newSiteFilter(typed string) siteFilter {
	text := strings.ToLower(typed)
	filter := siteFilter{text: strings.TrimPrefix(text, "www.")}
	pasted := strings.TrimLeft(strings.Trim(urls.Unescape(text), `<>"' `), "/")
	parsed, err := urls.ParseTyped(pasted)
	if err == nil && (!parsed.Guessed || strings.ContainsAny(urls.Host(parsed.URL), ".:")) { // A key may look like a path.
		filter.host = strings.TrimSuffix(urls.BareHost(parsed.URL), ".")
	}
	return filter
}

func (f siteFilter) matchesName(name string) bool {
	name = strings.ToLower(name)
	return strings.Contains(name, f.text) || f.host != "" && strings.Contains(name, f.host)
}

// matchesURL also takes an address on a subdomain for the site's. The URL may be empty, as a damaged record's is.
func (f siteFilter) matchesURL(url string) bool {
	if !urls.IsWeb(url) {
		return false
	}
	host := urls.BareHost(url)
	letters, _ := idna.ToUnicode(host) // It returns what it cannot decode as it is.
	return f.matchesName(host) || f.matchesName(letters) || strings.HasSuffix(f.host, "."+host)
}

// findSites returns, from a key on, up to limit of the service's sites and as many of those with crawls, so that
// the first limit of them all are among them. A site that the service lacks is nil.
func (v *visit) findSites(from string, filter siteFilter, limit int) (map[string]*service.Site, error) {
	found := map[string]*service.Site{}
	isAdded := map[string]bool{}
	for added, err := range v.service.Sites(v.ctx, from) {
		if err != nil {
			return nil, err
		}
		if len(found) == limit || !strings.HasPrefix(added.Key, v.scope.Prefix) {
			break
		}
		isAdded[added.Key] = true
		// A host's own keys need not say which website they are, so a site's address counts too.
		if (filter.matchesName(v.scope.name(added.Key)) || filter.matchesURL(added.URL)) && v.scope.has(added.Key) {
			found[added.Key] = added
		}
	}
	for key, err := range storeio.SitesFrom(v.ctx, v.store, from) {
		if err != nil {
			return nil, err
		}
		if limit == 0 || !strings.HasPrefix(key, v.scope.Prefix) {
			break
		}
		if found[key] != nil {
			limit--
		} else if !isAdded[key] && v.scope.has(key) && (filter.matchesName(v.scope.name(key)) || filter.matchesURL(v.lastStart(key))) {
			limit--
			found[key] = nil
		}
	}
	return found, nil
}

// lastStart returns where a site's newest crawl began, or "" if that cannot be read.
func (v *visit) lastStart(key string) string {
	crawls, err := v.store.Crawls(v.ctx, key, math.MaxInt64, 1)
	if err != nil || len(crawls) == 0 {
		return ""
	}
	return crawls[0].StartURL
}
