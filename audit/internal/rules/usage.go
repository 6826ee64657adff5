package rules

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/storage"
)

// usage is how the site refers to one URL. It is whole once every page has been read.
type usage struct {
	// linkers counts the other pages whose links land here, and followers those whose links may be followed. Neither has utility pages.
	linkers, followers       int32
	lastLinker, lastFollower *Record
	// These say what leads here: a link, another URL's redirects, or a canonical, hreflang, next or prev.
	linked, redirectedTo, referenced bool
	// declaresCanonical is true if it has a canonical anywhere, valid or not.
	declaresCanonical bool
}

// usages is how the site refers to each of its URLs.
type usages struct {
	// byIndex is by a record's Index.
	byIndex []usage
	// translations are the URLs that a page's hreflang names, sorted.
	translations map[*Record][]string
	// canonicalCauses are those of the canonicals that are plainly mistakes.
	canonicalCauses map[*Record]string
}

// of returns the usage to write to.
func (all *usages) of(r *Record) *usage { return &all.byIndex[r.Index] }

func usageOf(p *Pass, r *Record) usage { return *engine.Shared(p, trackUsage).of(r) }

func translationsOf(p *Pass, r *Record) []string { return engine.Shared(p, trackUsage).translations[r] }

// followersOf counts the pages with a followed link to a page. The graph also has those that link by way of a utility URL.
func followersOf(p *Pass, r *Record) int {
	use := usageOf(p, r)
	return int(use.followers) + max(r.Graph.Inbound-int(use.linkers), 0)
}

func trackUsage(p *Pass) *usages {
	all := &usages{make([]usage, countRecords(p, anyPage)), map[*Record][]string{}, map[*Record]string{}}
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

func (all *usages) noteLinks(page *Page) {
	for i := range page.Links {
		link := &page.Links[i]
		if link.Target == nil || link.Target.Final() == nil || link.Target.Final() == page.Record {
			continue
		}
		use := all.of(link.Target.Final())
		if use.lastFollower == page.Record {
			continue
		}
		if link.Target.Utility() && fetch.RedirectsForNow(link.Target.Page) { // It may lead elsewhere next time.
			continue
		}
		use.linked = true
		if use.lastLinker != page.Record {
			use.linkers++
			use.lastLinker = page.Record
		}
		if link.Rel == "" || !link.Nofollow() {
			use.followers++
			use.lastFollower = page.Record
		}
	}
}

func (all *usages) noteRelations(p *Pass, page *Page) {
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
			all.translations[page.Record] = append(all.translations[page.Record], relation.URL)
		}
	}
	slices.Sort(all.translations[page.Record])
}
