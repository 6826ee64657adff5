package audit_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
)

func german(seed string, n int) string {
	return shuffled(seed, n, " ",
		"Seife Öl „Maß“ „süß“ »groß« Grüße Äpfel wir rühren gießen schneiden trocknen und mit für langsam mild Zeder Honig Hafer")
}

// japanese returns n words with no space between them.
func japanese(seed string, n int) string {
	return shuffled(seed, n, "", "石鹸 は を に オリーブ 油 作り ます。 香り ゆっくり 乾燥 させて、 蜂蜜 手 肌 やさしい 泡 工房 毎日 「塩」")
}

// edition is one language of the healthy site, or one region's twin of it.
type edition struct {
	code, folder string
	// names are those of its pages, in the order of editionPaths.
	names []string
	prose func(seed string, n int) string
}

func editionPaths() []string {
	return []string{"", "contact", "blog/", "blog/?page=2", "blog/olive-oil", "blog/curing"}
}

func editions() []edition {
	english := []string{
		"Handmade soap", "Visit the mill", "Notes on soap", "Notes on soap, page 2", "Why olive oil?", "Six weeks of curing",
	}
	return []edition{
		{"en", "/", english, prose},
		{"en-GB", "/uk/", english, prose},
		{
			"de", "/de/", []string{
				"Seife nach „Maß“", "Besuch in der Mühle", "Notizen über Seife",
				"Notizen, Seite 2", "Warum Olivenöl?", "Sechs Wochen Reife",
			}, german,
		},
		{"ja", "/ja/", []string{"手作り石鹸の店", "工房へのご案内", "石鹸の覚え書き", "石鹸の覚え書き（二）", "なぜオリーブ油なのか", "六週間の熟成"}, japanese},
	}
}

// Markup that is sound, but that auditors have been known to find fault with.
const (
	trickyHead = `<noscript><img height="1" width="1" style="display:none" src="https://stats.test/tr?id=1&amp;noscript=1"></noscript>
		<META NAME="Robots" CONTENT="index, follow, max-snippet:-1, max-image-preview:large">
		<link rel="stylesheet" href="/assets/site.css"><script src="/assets/site.js" defer></script>
		<link rel="alternate" type="application/rss+xml" href="/feed.xml"><!-- <base href="/old/"> -->`
	trickyBody = `<h2 id="oils">Oils</h2><img src="/i/rule.png" alt="" width="600" height="2">
		<img src="/i/w_400,h_300/bar.jpg" srcset="/i/w_400,h_300/bar.jpg 1x, /i/w_800,h_600/bar.jpg 2x"
			alt="A bar" width="400" height="300">
		<a href="#oils">Oils</a> <a href="#top"><svg viewBox="0 0 9 9"><title>Up</title></svg></a>
		<a href="/cdn-cgi/l/email-protection#ab12">[email&#160;protected]</a> <a href="tel:+44-1225-496000">01225 496000</a>
		<a href="https://social.test/mill" rel="me nofollow"><svg role="img"><title>Mill Soap on Social</title></svg></a>
		<template><h1>Basket</h1><a href="/{{id}}"></a></template><form action="/search"><input name="q"></form>`
)

// multilingual replaces the site with one of six pages in each of four editions.
func multilingual(s *fixtureSite) {
	clear(s.pages)
	robots("User-agent: *", "Disallow: /basket", "Disallow: /search")(s)
	for _, e := range editions() {
		for i, path := range editionPaths() {
			e.page(i, path)(s)
		}
		first, second := e.folder+"blog/", e.folder+"blog/?page=2"
		page(e.folder, business(`"@id":"{origin}/#mill"`, businessAddress, businessPhone, businessHours))(s)
		page(first, head(linkTag("next", absolute(second))))(s)
		page(second, head(linkTag("prev", absolute(first))))(s)
	}
}

func (e edition) page(i int, path string) edit {
	url, name, modified := e.folder+path, e.names[i], fmt.Sprintf("2026-%02d-14", 1+i)
	var menu strings.Builder
	for k, sibling := range editionPaths() {
		fmt.Fprintf(&menu, `<a href="%s">%s</a> `, e.folder+sibling, e.names[k])
	}
	entries := []string{"x-default", "/" + path}
	for _, other := range editions() {
		entries = append(entries, other.code, other.folder+path)
		fmt.Fprintf(&menu, `<a href="%s" hreflang="%s">%[2]s</a> `, other.folder+path, other.code)
	}
	edits := []pageEdit{
		lang(e.code), title(name + " | Mill Soap"), description(name + ": " + e.prose(path, 12)),
		h1(name), text(e.prose(path, 400)), lastmod(modified),
		set(menuPart, "<header><nav>"+menu.String()+"</nav></header>"), head(trickyHead), body(trickyBody), alternates(entries...),
		head(`<meta property="og:url" content="` + absolute(url) + `">`),
	}
	if path == "blog/olive-oil" || path == "blog/curing" {
		edits = append(edits, head(`<meta property="og:type" content="article">`), data(fmt.Sprintf(
			`{"@graph":[{"@type":"BlogPosting","headline":%q,"author":{"@id":"#ann"},`+
				`"datePublished":"2025-12-01","dateModified":%q},{"@type":"Person","@id":"#ann","name":"Ann"}]}`,
			name, modified)))
	}
	return page(url, edits...)
}

func unknownRules(result *audit.Result) (ids []string) {
	for _, rule := range result.Rules {
		if rule.Status != audit.RulePassed && rule.Status != audit.RuleUnchecked {
			ids = append(ids, rule.ID)
		}
	}
	return ids
}

func TestHealthySitesRaiseNothing(t *testing.T) {
	unmeasured := []string{"vitals.lcp", "vitals.inp", "vitals.cls"}
	first := append([]string{"sitemap.lastmod-stale", "change.indexability", "change.content-lost", "change.robots", "change.sitemap"},
		unmeasured...)
	again := append([]string{"http.slow"}, unmeasured...) // Unchanged pages answer 304.
	for _, test := range []struct {
		name    string
		edits   []edit
		unknown []string
	}{
		{"the site that fixtures edit", nil, first},
		{"multilingual", []edit{multilingual}, first},
		{"multilingual, crawled again", []edit{multilingual, later()}, again},
		{
			"multilingual, with a page honestly updated", []edit{
				multilingual, later(page("/de/contact", text(german("new", 400)), lastmod("2026-10-05"))),
			}, again,
		},
		{"multilingual, as an inventory", []edit{multilingual, crawledWith(sitewalk.Options{Profile: sitewalk.ProfileInventory})}, first},
	} {
		bubble(t, test.name, func(t *testing.T) {
			result := auditSite(t, test.edits...)
			wantFindings(t, result)
			if got := unknownRules(result); !slices.Equal(got, test.unknown) {
				t.Errorf("the rules that did not pass are %v, want %v", got, test.unknown)
			}
		})
	}
}

func TestPartOfAHealthySiteRaisesNothing(t *testing.T) {
	for name, options := range map[string]sitewalk.Options{
		"a site read":       {Profile: sitewalk.ProfileSiteRead},
		"minimal retention": {Keep: sitewalk.KeepMinimal},
		"a page limit":      {MaxPages: 5},
		"a depth limit":     {MaxDepth: 1},
		"sitemaps first":    {MaxPages: 9, Order: sitewalk.OrderSitemapsFirst},
		"links only":        {Order: sitewalk.OrderLinksOnly},
		"an exclusion":      {Exclude: []string{"/de/"}},
		"a list":            {URLs: []string{"/ja/blog/", "/contact"}},
	} {
		bubble(t, name, func(t *testing.T) { wantFindings(t, auditSite(t, multilingual, crawledWith(options))) })
	}
}
