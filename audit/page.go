package audit

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/parse/schema"
	"github.com/sitewalk-go/sitewalk/internal/store/codec"
	"github.com/sitewalk-go/sitewalk/internal/store/storeio"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Page is an ok page with all that was kept of it but its HTML.
type Page struct {
	*Record
	Header http.Header
	// Details has the hreflang links of the page's sitemap entry too, with the Source "sitemap".
	Details storage.Details
	// Text is as much of its visible text as was kept.
	Text  string
	Links []Link

	schema    *schema.Graph
	canonical *canonicalVerdict // once a rule has asked
}

const sourceSitemap storage.Source = "sitemap"

// Link is a link on a page.
type Link struct {
	storage.Link
	// Target is the record of its URL. It is nil for a URL that the crawl has none of, such as
	// another site's or an image's.
	Target *Record
}

// relations returns the page's links of one rel that search engines read: those outside its body.
func (p *Page) relations(rel string) (relations []storage.Relation) {
	for _, relation := range p.Details.Relations {
		if relation.Rel == rel && relation.Source != storage.SourceBody {
			relations = append(relations, relation)
		}
	}
	return relations
}

// meta returns the content of the first meta tag of a name that has any.
func (p *Page) meta(name string) string {
	for _, tag := range p.Details.Meta {
		if tag.Name == name && tag.Content != "" {
			return tag.Content
		}
	}
	return ""
}

// eachResource calls visit with the kind and URL of all that a browser would load for the page.
func (p *Page) eachResource(visit func(kind, url string)) {
	for _, resource := range p.Details.Resources {
		visit(string(resource.Kind), resource.URL)
	}
	for _, image := range p.Details.Images {
		if image.URL != "" {
			visit("image", image.URL)
		}
	}
}

// eachLink has visit called with every link of every ok page.
func (p *Pass) eachLink(visit func(*Page, *Link)) {
	p.EachPage(func(page *Page) {
		for i := range page.Links {
			visit(page, &page.Links[i])
		}
	})
}

// readPages shows visit every ok page in turn.
func (s *site) readPages(visit func(*Page)) error {
	if hasSitemapHreflang(s.crawl) {
		s.readSitemaps()
	}
	for page, err := range model.Scan(s.ctx, s.model, s.model.Pages, model.Text|model.Links|model.Details, s.unpack) {
		if err != nil || s.err != nil {
			return cmp.Or(s.err, err)
		}
		s.learn(page)
		visit(page)
	}
	return s.err
}

func (s *site) unpack(row *model.Row, blobs storeio.Blobs) (*Page, error) {
	hashes := row.Blobs
	page := &Page{Record: s.records[row.ID], Header: row.ResponseHeader()}
	var err error
	if page.Links, err = storeio.Read(blobs, hashes.Links, s.readLinks); err != nil {
		return nil, err
	}
	text, err := storeio.Read(blobs, hashes.Text, storeio.Bytes)
	if err != nil {
		return nil, err
	}
	page.Text = string(text)
	page.Details, err = storeio.Read(blobs, hashes.Details, codec.ReadDetails)
	if page.listing != nil {
		for _, t := range page.listing.translations {
			page.Details.Relations = append(page.Details.Relations, storage.Relation{Rel: "alternate", Href: t.URL, URL: t.URL, Hreflang: t.Hreflang, Source: sourceSitemap})
		}
	}
	page.schema = schema.Read(page.Details.StructuredData)
	return page, err
}

func (s *site) readLinks(content []byte) ([]Link, error) {
	reader := codec.NewLinkReader(content)
	targets := make([]*Record, len(reader.Targets))
	for i, target := range reader.Targets {
		if target.Internal {
			targets[i] = s.record(urls.Cut(target.URL))
		}
	}
	links := make([]Link, reader.Count)
	for i := range links {
		target, err := reader.Next(&links[i].Link)
		if err != nil {
			return nil, err
		}
		links[i].Target = targets[target]
	}
	return links, reader.Err()
}

// learn notes on the records what rules will need of a page once it is gone.
func (s *site) learn(page *Page) {
	if !s.minimal() {
		page.kind = pagekind.Of(page.Page, &page.Details, page.Text, len(page.Links), s.limits.ShellWords)
	}
	for i := range page.Links {
		link := &page.Links[i]
		target := link.Target
		if target == nil || target == page.Record {
			continue
		}
		if target.lastLinker != page.Record {
			if target.linkers++; target.linker == nil || page.Graph.LinkScore > target.linker.Graph.LinkScore {
				target.linker = page.Record
			}
			target.lastLinker = page.Record
		}
		if final := target.final; final != nil && final != page.Record {
			if final.reached = true; final.follower != page.Record && !link.Nofollow() {
				final.followed, final.follower = final.followed+1, page.Record
			}
		}
	}
	for _, relation := range page.Details.Relations {
		if relation.Source == storage.SourceBody || relation.URL == "" {
			continue
		}
		if target := s.record(relation.URL); target != nil {
			relation.URL = target.URL // The record's copy is in memory anyway.
			target.referenced = target.referenced || page.judged() || relation.Rel == "canonical" && !page.noindex()
		}
		if relation.Rel == "prev" && isNumbered(page.URL) {
			page.continues = true
		}
		if relation.Rel == "alternate" {
			page.translations = append(page.translations, relation.URL)
		}
	}
	slices.Sort(page.translations)
}

func isNumbered(url string) bool {
	_, second := urls.Paged(url)
	return second != ""
}
