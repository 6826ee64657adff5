package audit_test

import (
	"strings"
	"testing"
)

const script = `<script>start()</script>`

// bodyCases has, for each rule, markup to add to a healthy page, and part of what the rule then says, or "" if it is quiet.
var bodyCases = map[string]map[string]string{
	"image.alt-missing": {
		`<img src="/a.png" role="presentation"><img src="/b.png" role="none"><img src="/c.png" aria-hidden="true">`: "",
		`<img src="/a.png" aria-label="Soap"><img src="/b.png" aria-labelledby="x"><img src="/c.png" title="Soap">`: "",
		`<img src="/a.gif" width="1" height="1"><img src="/b.gif" style="width:0;height:0">`:                        "",
		`<div style="display:none"><p><img src="/a.png"></p></div><template><img src="/b.png"></template>`:          "",
		`<img data-src="/a.png" alt="Soap"><noscript><img src="/a.png"></noscript>`:                                 "",
		`<img><img data-bind--src="state.picture"><img src="data:image/gif;base64,R0lGODlhAQABAAAAACw=">`:           "",
		`<img src="/a.png" aria-label=" " width="10">`:                                                              "/a.png",
		`<img src="data:image/svg+xml,%3Csvg/%3E">`:                                                                 "a data: URL",
		`<img src="data:image/svg+xml,%3Csvg/%3E" fast-lazy-src="/a.png">`:                                          "/a.png",
	},
	"image.no-size": {
		`<img src="/a.png" style="width:9em;height:100%"><img src="/b.png" width="90" style="aspect-ratio:3/2">`: "",
		`<img src="/a.png" style="position: absolute"><img src="/b.png" style="height:40px">`:                    "",
		`<img src="/a.png" class="h-8 w-auto"><div class="aspect-video"><a><img src="/b.png"></a></div>`:         "",
		`<picture><source srcset="/a.avif" width="90" height="60"><img src="/a.png"></picture>`:                  "",
		`<span style="padding-bottom:50%"><img src="/a.png"></span><img src="/b.png" class="tw-absolute">`:       "",
		`<img src="/a.png" hidden><img src="data:image/svg+xml,%3Csvg/%3E">`:                                     "",
		`<img src="/a.png" style="width:100%;height:auto;max-height:9em" class="h-auto">`:                        "/a.png",
		`<div style="height:900px"><p><img src="/a.png" aria-hidden="true"></p></div>`:                           "/a.png",
		`<img src="/blank.gif" data-src="/a.png">`:                                                               "/a.png",
		`<img srcset="/a.png 1x, /b.png 2x">`:                                                                    "/a.png",
	},
	"link.uncrawlable": {
		`<a href="javascript:addToCart(7)">Buy</a><a onclick="setTheme('dark')">Dark</a><a onclick="goToTop()">Up</a>`: "",
		`<a onclick="window.open('https://other.test/share?u=x','w','location=no')">Tell</a>`:                          "",
		`<a onclick="location.hash='a'">A</a><a onclick="location.reload()">Again</a>`:                                 "",
		`<a onclick="location.href='/logout'">Leave</a><a onclick="zoom('/soap.jpg')">Zoom</a>`:                        "",
		`<a onclick="openForm('/people/ann')">Email</a><a href="javascript:__doPostBack('save','')">Save</a>`:          "",
		`<div hidden><a onclick="location.href='/b'">Prices</a></div>`:                                                 "",
		`<a href="#" onclick="window.location = '/b'">Prices</a>`:                                                      "Prices",
		`<a href="javascript:small('prices.html')">Prices</a>`:                                                         "Prices",
		`<a onclick="window.open('/b')">Prices</a>`:                                                                    "Prices",
		`<a href="javascript:__doPostBack('grid','Page$2')">2</a>`:                                                     "Page$2",
	},
	"link.anchor-empty": {
		`<a href="https://other.test/" aria-labelledby="x"></a><span id="x">Soap</span>`:        "",
		`<a href="https://other.test/"><svg aria-label="Soap"></svg></a>`:                       "",
		`<a href="https://other.test/" aria-hidden="true"></a>`:                                 "",
		`<a href="https://other.test/share"></a>`:                                               "",
		`<a href="https://other.test/" aria-labelledby="x"><svg></svg></a><span id="x"></span>`: "has no text",
	},
	"link.anchor-generic": {
		`<a href="/b?x=1" aria-label="Read more on prices">Read more</a><a href="/b?x=2" class="d-none">Read more</a>`: "",
		`<a href="/b?x=1" aria-label="Read more">Read more</a>`:                                                        "read more",
	},
	"link.broken-fragment": {
		`<a href="#sizes" aria-expanded="false">Sizes</a> or <a href="#scents" hidden>Scents</a>`:      "",
		`<a href="#openMenu">Menu</a><a href="#cookie-settings">Cookies</a><a href="#undefined">A</a>`: "",
		script + `<a href="#sizes">Sizes</a><a href="#scents">Scents</a>`:                              "",
		script + `<nav><a href="#quiz">Quiz</a></nav>`:                                                 "",
		script + `<a href="#quiz" aria-label="Quiz"></a>`:                                              "",
		`<a href="#sizes">Sizes</a><a href="#scents">Scents</a>`:                                       "#scents",
		script + `<nav><a href="#sizes">Sizes</a><a href="#scents">Scents</a></nav><p id="sizes">`:     "#scents",
		script + `<nav><a href="#start">Skip to content</a></nav>`:                                     "#start",
		script + `<p>See the <a href="#opening-hours">hours</a>.`:                                      "#opening-hours",
	},
	"link.malformed":  {`<a href="https://" hidden>Account</a>`: "", `<a href="https://">Account</a>`: "not a valid URL"},
	"link.tel-mailto": {`<a href="mailto:#" class="js-mail">Write</a>`: "", `<a href="mailto:ann" hidden>Write</a>`: "mailto:ann"},
	"url.parameters": {
		`<a href="https://shop.example.test/gone?utm_source=menu">Shop</a><a href="/a?utm_source=share">Share</a>`: "",
		`<a href="https://shop.example.test/gone?_ga=2.1">Shop</a>`:                                                "_ga",
	},
	"security.mixed": {
		`<noscript><img src="http://other.test/a.gif" width="1"><img src="http://other.test/b.gif"></noscript>`: "",
		`<img src="http://other.test/a.png" srcset="https://other.test/a.png 800w">`:                            "",
		`<img src="http://other.test/a.png" srcset="https://other.test/b.png 2x">`:                              "a.png",
		`<img data-src="http://other.test/a.png">`:                                                              "a.png",
	},
	"content.placeholder": {
		`<p>Try our lorem ipsum generator.</p><p class="hide">Lorem ipsum dolor sit amet.</p>`:                          "",
		`<p>Try our lorem ipsum generator.</p><p class="hide">Soon</p><p>Lorem Ipsum is simply text that fills a page.`: "is simply",
	},
	"content.mojibake": {`<p>If you see "Ã©", it is wrong.</p>`: "", `<p>If you see "Ã©", leave the cafÃ©.</p>`: "cafÃ©"},
	"h1.multiple": {
		`<div role="dialog"><h1>Cookies</h1></div><h1 style="display:none">Soap</h1><h1></h1>`: "",
		`<h1 role="presentation">Prices</h1>`:                                                  "",
		`<h1 class="hidden md:block">Prices</h1>`:                                              "Has 2 h1 tags",
	},
	"heading.order": {
		`<h2>Soap</h2><div role="heading" aria-level="3">Bars</div><h4>Small</h4>`: "",
		`<h2>Soap</h2><dialog><h5>Cookies</h5></dialog><h4></h4>`:                  "",
		`<h2>Soap</h2><h3>Bars</h3><h2 hidden>Log in</h2><h4>Small</h4>`:           "",
		`<h2>Soap</h2><h2 hidden>Log in</h2><h4>Small</h4>`:                        "from h2 to h4",
	},
}

func TestRulesJudgeWhatAVisitorMeets(t *testing.T) {
	for rule, cases := range bodyCases {
		for markup, want := range cases {
			bubble(t, rule, func(t *testing.T) {
				if said := saidBy(auditSite(t, onA(body(markup))), rule); !strings.Contains(said, want) || want == "" && said != "" {
					t.Errorf("of %s it says %q, want %q", markup, said, want)
				}
			})
		}
	}
}

func TestRulesThatAPagesOwnMarkupQuiets(t *testing.T) {
	for rule, edit := range map[string]edit{
		"h1.missing":     onA(set(h1Part, `<div role="heading" aria-level="1">Soap</div>`)),
		"h1.multiple":    onA(set(h1Part, `<h1 class="wide">Soap</h1><h1 class="narrow">soap</h1>`)),
		"security.mixed": onA(header("Content-Security-Policy: upgrade-insecure-requests"), body(`<img src="http://other.test/a.png">`)),
	} {
		bubble(t, rule, func(t *testing.T) {
			if said := saidBy(auditSite(t, edit), rule); said != "" {
				t.Errorf("it says %q", said)
			}
		})
	}
}
