package rules

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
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

// isPlainLink reports whether a link is an a element that leads straight to an ok page, and has nothing else to it.
func isPlainLink(page *Page, link *Link) bool {
	return link.Target.OK() && link.Kind == storage.LinkAnchor && link.Rel == "" && link.Href == "" && !isInsecure(page, link)
}

// lastOddLinks is the answer of oddLinks for the page that was last asked about.
type lastOddLinks struct {
	page  *Record
	links []*Link
}

// oddLinks returns those of a page's links that are not [isPlainLink].
func oddLinks(p *Pass, page *Page) []*Link {
	last := engine.Shared(p, func(*Pass) *lastOddLinks { return new(lastOddLinks) })
	if last.page != page.Record {
		*last = lastOddLinks{page.Record, last.links[:0]}
		for i := range page.Links {
			if link := &page.Links[i]; !isPlainLink(page, link) {
				last.links = append(last.links, link)
			}
		}
	}
	return last.links
}
