package audit_test

import (
	"strings"
	"testing"
)

func TestRulesReportOnlyWhatTheMarkupProves(t *testing.T) {
	const own = "How we cure olive oil soap in a cold cellar all winter"
	scripted := func(markup string) edit { return onA(body(script + markup)) }
	titled := func(title string, more ...pageEdit) edit {
		return together(onA(set(titlePart, "<title>"+title+"</title>")), onA(more...))
	}
	article := head(property("og:type", "article"))
	published := head(property("article:published_time", "2026-03-01"))
	points := text(strings.Repeat("Fast, friendly and fairly priced<br>", 30))
	for _, test := range []struct {
		rule, name string
		edit       edit
		fires      bool
	}{
		{"link.broken-fragment", "a link on its own line", scripted(`<p><a href="#rate">Rate this soap</a></p>`), false},
		{"link.broken-fragment", "beside a label", scripted(`<p>No ratings yet <a href="#rate">Be the first</a></p>`), false},
		{"link.broken-fragment", "no skip link", scripted(`<p><a href="#ropes">Jump ropes</a></p>`), false},
		{"link.broken-fragment", "in a sentence", scripted(`<p>We list <a href="#oils">the oils</a> below.</p>`), true},
		{"link.broken-fragment", "to another page", scripted(`<p><a href="/b#oils">Oils</a></p>`), true},
		{"link.broken-fragment", "in the contents",
			scripted(`<ol><li><a href="#lye">Lye</a><li><a href="#oils">Oils</a></ol><h2 id="lye">Lye</h2>`), true},
		{"link.tel-mailto", "bare", scripted(`<a href="mailto:">Tell a friend</a>`), false},
		{"link.tel-mailto", "half an address", scripted(`<a href="mailto:ann">Write</a>`), true},
		{"link.malformed", "a placeholder", scripted(`<a href="https://#">Settings</a>`), false},
		{"link.malformed", "words for a host", scripted(`<a href="https://Our soap">Soap</a>`), true},
		{"link.anchor-empty", "a script's handle", scripted(`<a id="frame-source" href="https://other.test/"></a>`), false},
		{"link.anchor-empty", "a component's slot", scripted(`<x-menu><a slot="link" href="https://other.test/"></a></x-menu>`), false},
		{"link.anchor-empty", "an icon", scripted(`<a id="feed" class="icon" href="https://other.test/"></a>`), true},
		{"image.alt-missing", "a hiding class", scripted(`<p class="u-hidden"><img src="/a.png"></p>`), false},
		{"image.alt-missing", "a clipping class", scripted(`<p class="overflow-hidden"><img src="/a.png"></p>`), true},
		{"image.alt-missing", "hidden on some screens", scripted(`<p class="md-hidden"><img src="/a.png"></p>`), true},
		{"image.alt-missing", "a video's fallback", scripted(`<video><source src="/a.mp4"><img src="/a.png"></video>`), false},
		{"link.anchor-empty", "a proof of identity", scripted(`<a rel="me" href="https://other.test/@mill"></a>`), false},
		{"ai.author-date", "a guide for developers", page("/getting-started/install", article), false},
		{"image.no-size", "fitted to a box", scripted(`<img src="/a.png" alt="" style="object-fit:cover">`), false},
		{"ai.author-date", "dated selling points", onA(article, published, points), false},
		{"ai.author-date", "only a last edit", onA(article, head(property("article:modified_time", "2026-03-01"))), false},
		{"ai.author-date", "another date tag", onA(article, head(metaTag("author", "Ann")+metaTag("last-updated", "2026-03-01"))), false},
		{"ai.author-date", "dated prose", onA(article, published), true},
		{"title.long", "after the headline", titled(own+" | Workshop notes", set(h1Part, "<h1>"+own+"</h1>")), false},
		{"title.long", "structured data's name",
			titled(own+" | The Old Mill Soap Works", data(`{"@type":"WebSite","name":"The Old Mill Soap Works"}`)), false},
		{"title.long", "the logo's name", titled(own+" | The Old Mill Soap Works", body(`<a href="/">The Old Mill Soap Works</a>`)), false},
		{"title.long", "a slogan after the name", titled(own + " | Example | Soap as it used to be made"), false},
		{"title.long", "initials", titled(own+" (Bath Soap Works)", head(property("og:site_name", "BSW"))), false},
		{"title.long", "no separator", titled(own+" Mill & Sons", head(property("og:site_name", "Mill & Sons"))), false},
		{"title.long", "its own second part", titled(own + " - and why it is worth the wait"), true},
		{"title.long", "its own words", titled(own + " and then cut it by hand | Example"), true},
	} {
		bubble(t, test.rule+" "+test.name, func(t *testing.T) {
			if said := saidBy(auditSite(t, test.edit), test.rule); (said != "") != test.fires {
				t.Errorf("it says %q, want a finding: %v", said, test.fires)
			}
		})
	}
}
