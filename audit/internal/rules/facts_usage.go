package rules

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// usage is how the site refers to one URL. It is whole once every page has been read.
type usage struct {
	// followers counts the other pages whose links land here and may be followed.
	followers    int
	lastFollower *Record
	// These say what leads here: a link, another URL's redirects, or a canonical, hreflang, next or prev.
	linked, redirectedTo, referenced bool
	// continuesList is true for the second or a later page of a list.
	continuesList bool
	// translations are the URLs that its hreflang names, sorted.
	translations []string
	// canonicalCause is the cause of a canonical that is plainly a mistake.
	canonicalCause string
}

type usages []usage

func usageOf(p *Pass, r *Record) *usage { return &engine.Shared(p, trackUsage)[r.Index()] }

func trackUsage(p *Pass) usages {
	all := usages(byIndex[usage](p))
	for r := range p.Records() {
		if !isRedirect(r) {
			continue
		}
		for _, hop := range r.Redirects[min(1, len(r.Redirects)):] {
			if through := p.Record(hop.URL); through != nil {
				all[through.Index()].redirectedTo = true
			}
		}
		if r.Final() != nil {
			all[r.Final().Index()].redirectedTo = true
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
		use := &all[link.Target.Final().Index()]
		use.linked = true
		if use.lastFollower != page.Record && !link.Nofollow() {
			use.followers++
			use.lastFollower = page.Record
		}
	}
}

func (all usages) noteRelations(p *Pass, page *Page) {
	own := &all[page.Index()]
	for _, relation := range page.Details.Relations {
		if relation.Source == storage.SourceBody || relation.URL == "" {
			continue
		}
		if target := p.Record(relation.URL); target != nil {
			relation.URL = target.URL // The record's copy is in memory anyway.
			if page.Judged() || relation.Rel == "canonical" && !isNoindex(page.Record) {
				all[target.Index()].referenced = true
			}
		}
		switch relation.Rel {
		case "prev":
			_, second := urls.Paged(page.URL)
			own.continuesList = second != ""
		case "alternate":
			own.translations = append(own.translations, relation.URL)
		}
	}
	slices.Sort(own.translations)
}
