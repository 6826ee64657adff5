package inventory_test

import (
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestHowAPageWasMetIsNoChange(t *testing.T) {
	const removed, added = "may or may not have been removed: ", "may or may not have been added: "
	const listed, elsewhere = " was given a list of URLs, which links need not lead to", "a temporary redirect " +
		"at / led the crawls to different pages"
	shop := hatShop()
	landing := edition{"/": pageOn("Shop"), "/landing": pageOn("Landing")}
	list, noHelp := sitewalk.Options{URLs: []string{"/", "/landing"}}, sitewalk.Options{Exclude: []string{"/help"}}
	deep := shop.with(edition{"/hats/straw": pageOn("Straw", "/deep/caps"), "/deep/caps": shop["/caps"]})
	languages := edition{
		"/": "?> /en/", "/en/": pageOn("Shop", "/en/a"), "/en/a": pageOn("Hats"),
		"/de/": pageOn("Laden", "/de/a"), "/de/a": pageOn("Kappen"),
	}
	file := shop.with(edition{"/help": "Plain text"})
	runChangeCases(t, []changeCase{
		{
			name: "listed before", before: landing, after: landing, earlier: list,
			want: []string{"unknown: /landing " + removed + "crawl 1" + listed},
		},
		{
			name: "listed after", before: landing, after: landing, later: list,
			want: []string{"unknown: /landing " + added + "crawl 2" + listed},
		},
		{
			name: "a copy that was out of reach is no move", before: deep, after: deep.with(edition{"/caps": ""}),
			earlier: sitewalk.Options{MaxDepth: 2}, ignore: aboutPages + " added",
			want: []string{"removed: /caps was removed (now 404)"},
		},
		{
			name: "a link moves to an excluded page", earlier: noHelp, later: noHelp, ignore: aboutPages,
			after: shop.with(edition{"/hats": pageOn("Hats", "/hats/felt"), "/help": pageOn("Help", "/hats/straw")}),
			want:  []string{"unknown: /hats/straw " + removed + "patterns left URLs out of the crawl, and their links are not known"},
		},
		{
			name: "the homepage leads to another language", before: languages, after: languages.with(edition{"/": "?> /de/"}),
			want: []string{
				"status: / went from 302 → /en/ to 302 → /de/", "unknown: 2 pages " + removed + elsewhere,
				"unknown: 2 pages " + added + elsewhere,
			},
		},
		{name: "a file's type was not kept", before: file, after: file, later: sitewalk.Options{Keep: sitewalk.KeepMinimal}},
	})
}

func TestASitemapThatComesOrGoesIsOneEntry(t *testing.T) {
	const removed, lacked = "unknown: /lone may or may not have been removed: crawl 2 ", "did not get a sitemap that crawl 1 read"
	shop := hatShop().with(edition{"/sitemap.xml": "/caps /help /lone", "/lone": pageOn("Lone")})
	gone := func(now string) []string {
		return []string{"sitemap: /sitemap.xml is gone (now " + now + "): it was a sitemap of 3 URLs", removed + lacked}
	}
	named := hatShop().with(edition{"/robots.txt": "Sitemap: " + origin + "/map.txt", "/map.txt": origin + "/caps"})
	runChangeCases(t, []changeCase{
		{name: "404", before: shop, after: shop.with(edition{"/sitemap.xml": ""}), want: gone("404"), ignore: "link_score"},
		{name: "403", before: shop, after: shop.with(edition{"/sitemap.xml": "403"}), want: gone("403"), ignore: "link_score"},
		{
			name: "a page in its place", before: shop, after: shop.with(edition{"/sitemap.xml": "-> /help"}),
			want: gone("not a sitemap"), ignore: "link_score",
		},
		{
			name: "no longer named", before: named, after: named.with(edition{"/robots.txt": ""}),
			want: []string{"sitemap: /map.txt is gone (now not named in robots.txt): it was a sitemap of 1 URL"},
		},
		{
			name: "a first sitemap", before: shop.with(edition{"/sitemap.xml": ""}), after: shop, ignore: "link_score",
			want: []string{
				"sitemap: /sitemap.xml is now a sitemap of 3 URLs (before: 404)",
				"unknown: /lone may or may not have been added: crawl 1 did not get a sitemap that crawl 2 read",
			},
		},
		{name: "under another name", before: hatShop().with(edition{"/sitemap.xml": "/caps"}), after: named},
	})
}
