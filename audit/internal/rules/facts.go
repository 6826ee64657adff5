package rules

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/internal/urls/shape"
	"github.com/sitewalk-go/sitewalk/storage"
)

func anyPage(*Record) bool { return true }

func isRedirect(r *Record) bool { return r != nil && r.Outcome == storage.OutcomeRedirect }

// answers reports whether the URL itself is a page or a file.
func answers(r *Record) bool { return r.OK() || r != nil && r.Outcome == storage.OutcomeNotHTML }

func isDisallowed(r *Record) bool {
	return r != nil && r.Outcome == storage.OutcomeDisallowed && r.Reason == storage.ReasonRobots
}

// isReadFile reports whether a URL is a file that the crawl read, and so knows the inbound links and the directives of.
func isReadFile(r *Record) bool { return r != nil && r.ReadAs != "" }

func isNoindex(r *Record) bool { return (r.OK() || isReadFile(r)) && shape.IsNoindex(r.Page) }

func isCanonicalized(r *Record) bool { return r.OK() && shape.IsCanonicalized(r.Page) }

// isLaterPage reports whether a page is the second or a later one of a list.
func isLaterPage(r *Record) bool { return r.Graph.FirstPage != "" }

// directiveValues returns the values that a robots directive, such as "max-snippet", has on the page.
func directiveValues(r *Record, name string) (values []string) {
	for _, directive := range r.Robots {
		if key, value, _ := strings.Cut(directive, ":"); key == name {
			values = append(values, value)
		}
	}
	return values
}

// leadsTo reports whether a URL is a page's own, redirects to it or names it as its canonical.
func leadsTo(r *Record, page *Record) bool {
	return r != nil && (r.Final() == page || r.OK() && r.Canonical == page.URL)
}

// countPages counts the ok pages. The crawl's own count has the files that it read too.
func countPages(p *Pass) int {
	type pageCount int
	return int(engine.Shared(p, func(p *Pass) pageCount { return pageCount(countRecords(p, (*Record).OK)) }))
}

func countRecords(p *Pass, match func(*Record) bool) (count int) {
	for r := range p.Records() {
		if match(r) {
			count++
		}
	}
	return count
}

// knownTarget returns the record of a URL that a page names. If the crawl cannot say what that leads to,
// the result is nil and the rule is unknown for the URL.
func knownTarget(p *Pass, url string) *Record {
	record := p.Record(url)
	switch {
	case record == nil && !p.OnSite(url) && p.Crawl().Checked(storage.CheckOutside) != nil:
		p.Unknown("the pages of other sites are not read", url)
	case record == nil && !p.OnSite(url):
		p.Unknown("URLs on other sites are not requested", url)
	case record == nil || record.Unread() && !isDisallowed(record) && !isRedirect(record):
		p.Unknown(reasonNotRead, url)
	default:
		return record
	}
	return nil
}

const reasonNotRead = "the crawl did not read every URL concerned"

// isList reports whether the crawl read a list of URLs, and followed no link.
func isList(p *Pass) bool { return len(p.Options.URLs) > 0 }

// isHomepage reports whether a URL is the site's homepage. A list of URLs may start from any page.
func isHomepage(p *Pass, url string) bool {
	return url == p.Home && (!isList(p) || p.Recheck || urls.RequestURI(url) == "/")
}

func isMinimal(p *Pass) bool { return p.Options.Keep == sitewalk.KeepMinimal }

// relationsOf returns the page's links of one rel that search engines read: those outside its body.
func relationsOf(page *Page, rel string) (relations []storage.Relation) {
	for _, relation := range page.Details.Relations {
		if relation.Rel == rel && relation.Source != storage.SourceBody {
			relations = append(relations, relation)
		}
	}
	return relations
}

// metaTag returns the content of the first meta tag that has any, and one of some names.
func metaTag(page *Page, names ...string) string {
	for _, tag := range page.Details.Meta {
		if tag.Content != "" && slices.Contains(names, tag.Name) {
			return tag.Content
		}
	}
	return ""
}

// eachResource calls visit with the kind and URL of all that a browser would load for the page.
func eachResource(page *Page, visit func(kind, url string)) {
	for _, resource := range page.Details.Resources {
		visit(string(resource.Kind), resource.URL)
	}
	for _, image := range page.Details.Images {
		if image.URL != "" {
			visit("image", image.URL)
		}
	}
}

// kindOf returns the way in which a page is abnormal, if it is.
func kindOf(p *Pass, page *Page) pagekind.Kind {
	if !page.Abnormal {
		return pagekind.Ordinary
	}
	return pagekind.Of(page.Page, &page.Details, page.Text, len(page.Links), p.Thresholds.ShellWords)
}

// lastSchema is the parsed structured data of the page that was last asked about.
type lastSchema struct {
	page  *Record
	graph *schema.Graph
}

func schemaOf(p *Pass, page *Page) *schema.Graph {
	last := engine.Shared(p, func(*Pass) *lastSchema { return new(lastSchema) })
	if last.page != page.Record {
		*last = lastSchema{page.Record, schema.Read(page.Details.StructuredData)}
	}
	return last.graph
}

// usage is how the site refers to one URL. It is whole once every page has been read.
type usage struct {
	// linkers counts the other pages whose links land here, and followers those whose links may be followed. Neither has utility pages.
	linkers, followers       int
	lastLinker, lastFollower *Record
	// These say what leads here: a link, another URL's redirects, or a canonical, hreflang, next or prev.
	linked, redirectedTo, referenced bool
	// translations are the URLs that its hreflang names, sorted.
	translations []string
	// declaresCanonical is true if it has a canonical anywhere, valid or not.
	declaresCanonical bool
	// canonicalCause is the cause of a canonical that is plainly a mistake.
	canonicalCause string
}

// usages is by a record's Index. Most URLs of a capped crawl are named by a sitemap alone, and have none.
type usages []*usage

// of returns the usage to write to.
func (all usages) of(r *Record) *usage {
	if all[r.Index] == nil {
		all[r.Index] = new(usage)
	}
	return all[r.Index]
}

func usageOf(p *Pass, r *Record) usage {
	if use := engine.Shared(p, trackUsage)[r.Index]; use != nil {
		return *use
	}
	return usage{}
}

// followersOf counts the pages with a followed link to a page. The graph also has those that link by way of a utility URL.
func followersOf(p *Pass, r *Record) int {
	use := usageOf(p, r)
	return use.followers + max(r.Graph.Inbound-use.linkers, 0)
}

func trackUsage(p *Pass) usages {
	all := make(usages, countRecords(p, anyPage))
	for r := range p.Records() {
		if !isRedirect(r) {
			continue
		}
		for _, hop := range r.Redirects[min(1, len(r.Redirects)):] {
			if through := p.Record(hop.URL); through != nil {
				all.of(through).redirectedTo = true
			}
		}
		if r.Final() != nil {
			all.of(r.Final()).redirectedTo = true
		}
	}
	p.EachPage(func(page *Page) {
		all.noteLinks(page)
		all.noteRelations(p, page)
	})
	return all
}

func (all usages) noteLinks(page *Page) {
	for i := range page.Links {
		link := &page.Links[i]
		if link.Target == nil || link.Target.Final() == nil || link.Target.Final() == page.Record {
			continue
		}
		if link.Target.Utility() && fetch.RedirectsForNow(link.Target.Page) { // It may lead elsewhere next time.
			continue
		}
		use := all.of(link.Target.Final())
		use.linked = true
		if use.lastLinker != page.Record {
			use.linkers++
			use.lastLinker = page.Record
		}
		if use.lastFollower != page.Record && !link.Nofollow() {
			use.followers++
			use.lastFollower = page.Record
		}
	}
}

func (all usages) noteRelations(p *Pass, page *Page) {
	own := all.of(page.Record)
	for _, relation := range page.Details.Relations {
		own.declaresCanonical = own.declaresCanonical || relation.Rel == "canonical"
		if relation.Source == storage.SourceBody || relation.URL == "" {
			continue
		}
		if target := p.Record(relation.URL); target != nil {
			relation.URL = target.URL // The record's copy is in memory anyway.
			if page.Judged() || relation.Rel == "canonical" && !isNoindex(page.Record) {
				all.of(target).referenced = true
			}
		}
		if relation.Rel == "alternate" {
			own.translations = append(own.translations, relation.URL)
		}
	}
	slices.Sort(own.translations)
}
