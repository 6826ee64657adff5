package analysis

import (
	"context"
	"maps"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/journal"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

// exclusions judges the URLs that a crawl's patterns left out. None was requested, so it goes by what leads to them.
type exclusions struct {
	site     *model.Site
	scope    urls.Scope
	isAction func(url string) bool
	// families match the utility URLs of an earlier crawl.
	families []*regexp.Regexp
	// mayBeContent has each URL that the site leads to. It is false if every way there shows a utility URL.
	mayBeContent map[string]bool
}

// reviewExclusions takes [storage.ReasonExcluded] out of what a crawl hides, if its patterns left out nothing but utility URLs.
func reviewExclusions(j *journal.Journal, site *model.Site, isAction func(url string) bool) error {
	ctx, crawl := j.Context(), &j.Crawl
	if !slices.Contains(crawl.Hidden, storage.ReasonExcluded) || crawl.Assessment.Standing != "" {
		return nil
	}
	e := &exclusions{site: site, scope: storeio.Scope(crawl), isAction: isAction, mayBeContent: map[string]bool{}}
	var err error
	if e.families, err = earlierFamilies(ctx, j.Contents().Store, crawl); err != nil {
		return err
	}
	if listed, err := e.anyListed(ctx, crawl.Sitemaps); listed || err != nil {
		return err
	}
	links, err := site.LinkTable(ctx)
	if err != nil {
		return err
	}
	if !e.readLinks(links) && len(e.mayBeContent) > 0 && e.allUtility() {
		crawl.Hidden = slices.DeleteFunc(slices.Clone(crawl.Hidden), func(r storage.Reason) bool { return r == storage.ReasonExcluded })
	}
	return nil
}

// earlierFamilies returns the patterns of the families that a site's last few crawls found.
func earlierFamilies(ctx context.Context, store storage.Storage, crawl *storage.Crawl) ([]*regexp.Regexp, error) {
	const crawlsConsulted = 50
	patterns := map[string]*regexp.Regexp{}
	for other, err := range storeio.CrawlsFrom(ctx, store, crawl.Site, crawl.ID-1) {
		if err != nil {
			return nil, err
		}
		if other.ID < crawl.ID-crawlsConsulted {
			break
		}
		if other.Summary == nil {
			continue
		}
		for _, family := range other.Summary.Families {
			if family.Exclude != "" && patterns[family.Exclude] == nil {
				patterns[family.Exclude], _ = regexp.Compile(family.Exclude) // One that is damaged is no evidence.
			}
		}
	}
	return slices.DeleteFunc(slices.Collect(maps.Values(patterns)), func(pattern *regexp.Regexp) bool { return pattern == nil }), nil
}

func (e *exclusions) isExcluded(url string) bool {
	return e.scope.HasHost(url) && e.scope.Excludes(url)
}

// anyListed reports whether a sitemap lists a page that was left out.
func (e *exclusions) anyListed(ctx context.Context, files []storage.SitemapFile) (bool, error) {
	for _, file := range files {
		entries, err := model.Fetch(ctx, e.site, file.Entries, codec.ReadSitemap)
		if err != nil {
			return false, err
		}
		for entry := range entries.Pages() {
			url := string(entry)
			if row := e.site.Row(url); (row.LeftOut() || row == nil && e.isExcluded(url)) && !urls.IsFile(url) {
				return true, nil
			}
		}
	}
	return false, nil
}

// readLinks fills in mayBeContent. It reports whether a list goes on at a URL that was left out, which settles the matter.
func (e *exclusions) readLinks(links *model.LinkTable) (cutsList bool) {
	targets := make([]string, links.Len())
	for i := range targets {
		form := links.Form(int32(i))
		targets[i] = e.excludedTarget(&form)
	}
	for _, page := range e.site.Pages {
		for use, form := range links.On(page) {
			target := targets[use.Form]
			if target == "" {
				continue
			}
			isFollowed := !page.Utility() && !slices.Contains(page.Robots, "nofollow") && !storage.Link{Rel: form.Rel}.Nofollow()
			if isFollowed && form.IsStep() && !e.isKnownUtility(target) { // A link to a feed is an alternate too.
				return true
			}
			e.mayBeContent[target] = e.mayBeContent[target] || isFollowed && !e.isVariant(target) && !isAbout(target, page.URL)
		}
	}
	return false
}

// excludedTarget returns the URL that was left out at which a link ends, or "".
func (e *exclusions) excludedTarget(form *model.LinkForm) string {
	switch row := e.site.Row(form.URL); {
	case row == nil && form.Internal && e.isExcluded(form.URL):
		return form.URL
	case row != nil && row.Reason == storage.ReasonExcluded && row.Outcome == storage.OutcomeRedirect:
		return row.FinalURL
	case row != nil && row.Reason == storage.ReasonExcluded:
		return row.URL
	}
	return ""
}

// allUtility reports whether most URLs of each kind are shown to be utility URLs.
func (e *exclusions) allUtility() bool {
	doubt := map[string]int{}
	for url, mayBeContent := range e.mayBeContent {
		if mayBeContent && !e.isKnownUtility(url) {
			doubt[e.kindOf(url)]++
		} else {
			doubt[e.kindOf(url)]--
		}
	}
	return slices.Max(slices.Collect(maps.Values(doubt))) < 0
}

// formName is the end of the path of a form that any site may have.
var formName = regexp.MustCompile(
	`(?i)[/_-](?:log-?(?:in|on|out)|sign[_-]?(?:in|up|out))(?:/|\.\w+)?$|` +
		`(?i)/(?:register|password|(?:my-)?account|cart|basket|checkout|search)(?:/|\.\w+)?$`)

func (e *exclusions) isKnownUtility(url string) bool {
	inFamily := slices.ContainsFunc(e.families, func(family *regexp.Regexp) bool { return family.MatchString(url) })
	return inFamily || e.isAction(url) || urls.IsFile(url) || formName.MatchString(urls.Path(url)) || shape.Parse(url).IsReplyForm()
}

// kindOf is the same for the URLs of one namespace, such as "/wiki/Special:", or else of one path and set of parameters. A script
// that serves none of the pages that were read is one kind, whatever its parameters.
func (e *exclusions) kindOf(url string) string {
	bare, query, _ := strings.Cut(url, "?")
	if namespace, _, found := strings.Cut(urls.Path(url), ":"); found {
		return urls.Origin(url) + namespace + ":"
	}
	if !e.servesContent(bare) {
		return bare
	}
	return bare + "?" + strings.Join(slices.Sorted(maps.Keys(parseQuery(query))), "&")
}

// servesContent reports whether a page of content was read at a URL, with or without a query.
func (e *exclusions) servesContent(bare string) bool {
	byURL := func(page *model.Row, url string) int { return strings.Compare(page.URL, url) }
	first, _ := slices.BinarySearchFunc(e.site.Pages, bare+"?", byURL)
	for _, page := range e.site.Pages[first:] {
		if !strings.HasPrefix(page.URL, bare+"?") {
			break
		}
		if !page.Utility() {
			return true
		}
	}
	return e.site.Row(bare).IsContent()
}

// isVariant reports whether a URL is that of a page that was read, with more parameters. One that is a number may name another page.
func (e *exclusions) isVariant(url string) bool {
	for {
		at := strings.LastIndexAny(url, "?&")
		if at < 0 {
			return false
		}
		_, value, _ := strings.Cut(url[at:], "=")
		if number, err := strconv.Atoi(value); err == nil && number > 1 {
			return false
		}
		url = url[:at]
		if page := e.site.Landing(url); page != nil {
			return urls.RequestURI(url) != "/" // The homepage's path serves every page of some sites.
		}
	}
}

// isAbout reports whether a URL names the page that links to it in a parameter or under a namespace, as those of the page's
// history and of a login form that leads back to it do.
func isAbout(target, page string) bool {
	_, query, _ := strings.Cut(target, "?")
	values := slices.Concat(slices.Collect(maps.Values(parseQuery(query)))...)
	if _, name, found := strings.Cut(urls.Unescape(urls.Path(target)), ":"); found {
		values = append(values, name)
	}
	sameScript := urls.Origin(target)+urls.Path(target) == urls.Origin(page)+urls.Path(page)
	name := path.Base(urls.Unescape(urls.Path(page)))
	return !sameScript && slices.ContainsFunc(values, func(value string) bool { return value == page || path.Base(value) == name })
}

// parseQuery returns the parameters that are well formed.
func parseQuery(query string) url.Values {
	values, _ := url.ParseQuery(query)
	return values
}
