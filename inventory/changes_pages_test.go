package inventory_test

import (
	"strings"
	"testing"

	"github.com/sitewalk-go/sitewalk"
)

func TestPagesComeAndGo(t *testing.T) {
	shop := hatShop()
	runChangeCases(t, []changeCase{
		{name: "nothing changed", after: shop},
		{
			name:   "a new page",
			after:  shop.with(edition{"/caps": pageOn("Caps", "/caps/wool"), "/caps/wool": pageOn("Wool")}),
			ignore: "link_score",
			want:   []string{"added: /caps/wool was added", "link_gained: /caps gained a link “See wool” to /caps/wool"},
		},
		{
			name: "a 410", after: shop.with(edition{"/caps": "410"}), ignore: "link_score",
			want: []string{"removed: /caps was removed (now 410)"},
		},
		{
			name: "pages of one folder", after: shop.with(edition{"/hats/felt": "", "/hats/straw": ""}), ignore: "link_score",
			want: []string{"removed: 2 pages were removed (now 404) from /hats/"},
		},
		{
			name: "a redirect to another page", after: shop.with(edition{"/caps": "-> /help"}), ignore: "link_score",
			want: []string{"removed: /caps was removed, with a redirect to /help"},
		},
		{
			name: "a file goes", before: shop.with(edition{"/help": "Plain text"}), after: shop.with(edition{"/help": ""}),
			want: []string{"status: /help went from 200 as text/plain to 404"},
		},
	})
}

func TestPagesMoveByContent(t *testing.T) {
	shop := hatShop()
	renamed := shop.with(edition{"/caps": "", "/headwear": shop["/caps"]}).replacing(`"/caps"`, `"/headwear"`)
	listing := func(pages edition) edition {
		links := ""
		for _, path := range []string{"/a", "/b", "/c", "/d", "/x/a", "/x/b"} {
			if pages[path] != "" {
				links += `<a href="` + path + `">.</a>`
			}
		}
		return shop.with(pages).with(edition{"/help": pageOn("Help") + links})
	}
	const unlinked = "; nothing links to the old URL, so it was not requested: check for a redirect with “sitewalk crawl --urls”"
	const dropped = "dropped out of the site, as nothing leads there any more: /help "
	empty := "<title>Soon</title><nav><a href=/>Home</a></nav><footer>Made by Acme in Leeds</footer>"
	untitled := strings.TrimPrefix(empty, "<title>Soon</title>")
	heavy := "<p>" + strings.TrimPrefix(pageOn("Menu"), "<html")[100:] + strings.ReplaceAll(pageOn("Legal"), "title>", "b>")
	minimal := sitewalk.Options{Keep: sitewalk.KeepMinimal}
	runChangeCases(t, []changeCase{
		{name: "its links follow", after: renamed, want: []string{"moved: /caps moved to /headwear" + unlinked}},
		{
			name: "with minimal retention", after: renamed, earlier: minimal, later: minimal,
			want: []string{"moved: /caps moved to /headwear" + unlinked},
		},
		{
			name: "a redirect", after: shop.with(edition{"/caps": "-> /headwear", "/headwear": shop["/caps"]}),
			want: []string{"moved: /caps moved to /headwear, with a redirect"},
		},
		{
			name: "no redirect", after: renamed.with(edition{"/sitemap.xml": "/caps"}), ignore: "sitemap",
			want: []string{"moved: /caps moved to /headwear, without a redirect"},
		},
		{
			name: "edited and renamed in a new template", ignore: "text title h1",
			after: renamed.replacing("Capsad", "other", "Caps |", "Headwear |", "<h1>Caps", "<h1>Headwear",
				"Made by Acme in Leeds", "A new footer with a good many more words than the old one had"),
			want: []string{"moved: /caps moved to /headwear" + unlinked},
		},
		{
			name: "a folder, with its files and canonicals",
			before: shop.each(func(path, page string) string {
				return `<link rel=canonical href="` + path + `">` + page + `<a href="` + path + `.pdf">PDF</a>`
			}),
			after: shop.with(edition{
				"/hats/felt": "", "/hats/straw": "", "/range/felt": shop["/hats/felt"], "/range/straw": shop["/hats/straw"],
			}).
				replacing("/hats/", "/range/").each(func(path, page string) string {
				return `<link rel=canonical href="` + path + `">` + page + `<a href="` + path + `.pdf">PDF</a>`
			}),
			want: []string{"moved: 2 pages moved from /hats/ to /range/" + unlinked},
		},
		{
			name: "a redirect to other content", after: shop.with(edition{"/caps": "-> /boots", "/boots": pageOn("Boots")}),
			want: []string{"added: /boots was added", "removed: /caps was removed, with a redirect to /boots"},
		},
		{
			name: "empty pages", before: listing(edition{"/a": empty}), after: listing(edition{"/b": empty}), ignore: aboutPages,
			want: []string{"added: /b was added", "removed: /a " + dropped + "no longer has the link “.”"},
		},
		{
			name: "copies with nothing to tell them apart", ignore: aboutPages,
			before: listing(edition{"/a": pageOn("Same"), "/b": pageOn("Same")}),
			after:  listing(edition{"/c": pageOn("Same"), "/d": pageOn("Same")}),
			want:   []string{"added: 2 pages were added under /", "removed: 2 pages " + dropped + "no longer has the link “.”"},
		},
		{
			name:   "copies that keep their names",
			before: listing(edition{"/a": pageOn("Same"), "/b": pageOn("Same")}),
			after:  listing(edition{"/x/a": pageOn("Same"), "/x/b": pageOn("Same")}),
			want:   []string{"moved: 2 pages moved from / to /x/" + unlinked},
		},
		{
			name:   "an empty page goes with its folder",
			before: listing(edition{"/a": pageOn("Apples"), "/b": untitled}),
			after:  listing(edition{"/x/a": pageOn("Apples"), "/x/b": untitled}),
			want:   []string{"moved: 2 pages moved from / to /x/" + unlinked},
		},
		{
			name: "short pages in a heavy template", ignore: aboutPages,
			before: listing(edition{"/a": "<p>We open on Monday at nine</p>"}).each(func(_, page string) string { return page + heavy }),
			after: listing(edition{"/b": "<p>Returns are free of any charge</p>"}).
				each(func(_, page string) string { return page + heavy }),
			want: []string{"added: /b was added", "removed: /a " + dropped + "no longer has the link “.”"},
		},
	})
}

func TestTextThatASectionSharesMakesNoMove(t *testing.T) {
	// The warning is on too few pages to be boilerplate, and too many to identify one.
	const warning = "<p>This hat is made of felt that shrinks in hot water, so brush it gently and let it dry in the air.</p>"
	listing := func(last, words string) edition {
		return hatShop().with(edition{
			"/help": pageOn("Help", "/a", "/b", last),
			"/a":    pageOn("Apples") + warning, "/b": pageOn("Berries") + warning,
			last: "<title>Hat</title><p>" + words + "</p>" + warning,
		})
	}
	runChangeCases(t, []changeCase{{
		name: "one page for another", before: listing("/c", "Red"), after: listing("/d", "Blue"), ignore: aboutPages + " removed",
		want: []string{"added: /d was added"},
	}})
}

func TestACutOffPageNamesTheLostLink(t *testing.T) {
	shop := hatShop().with(edition{"/sitemap.xml": "/caps /hats /hats/felt /hats/straw"})
	runChangeCases(t, []changeCase{
		{
			name: "the link was removed", before: shop,
			after: shop.with(edition{"/": pageOn("Shop", "/caps", "/help")}), ignore: aboutPages,
			want: []string{
				"orphaned: /hats was orphaned: / no longer has the link “See hats”",
				"unreachable: 2 pages were cut off from the homepage: / no longer has the link “See hats” to /hats",
			},
		},
		{
			name: "the linking page was removed", before: shop, after: shop.with(edition{"/hats": ""}), ignore: aboutPages,
			want: []string{"removed: /hats was removed (now 404)", "orphaned: 2 pages were orphaned: /hats, which led to them, is gone"},
		},
		{
			name: "the link's redirect was removed", ignore: aboutPages,
			before: shop.replacing(`"/caps"`, `"/old"`).with(edition{"/old": "-> /caps"}), after: shop.replacing(`"/caps"`, `"/old"`),
			want: []string{
				"orphaned: /caps was orphaned: on /, the link “See caps” to /old no longer leads there",
				"status: /old went from 301 → /caps to 404",
			},
		},
		{
			name:   "no sitemap keeps the pages in the crawl",
			after:  hatShop().with(edition{"/": pageOn("Shop", "/caps", "/help")}),
			ignore: aboutPages,
			want: []string{
				"removed: 3 pages dropped out of the site, as nothing leads there any more: / lost the links that led to them",
			},
		},
	})
}

func TestWhatACrawlCannotShowIsUnknown(t *testing.T) {
	shop, listed := hatShop(), hatShop().with(edition{"/sitemap.xml": "/hats/felt /hats/straw"})
	const removed, added = "may or may not have been removed: ", "may or may not have been added: "
	const behind = "crawl 2 did not read the links of /hats"
	capped, fewLinks := sitewalk.Options{MaxPages: 4}, sitewalk.Options{MaxLinks: 4}
	runChangeCases(t, []changeCase{
		{
			name: "the later crawl is capped", after: shop, later: capped, ignore: "link_score",
			want: []string{"unknown: 2 pages " + removed + "crawl 2 did not read that far (it reached the page limit)"},
		},
		{
			name: "the earlier crawl is capped", after: shop, earlier: capped, ignore: "link_score",
			want: []string{"unknown: 2 pages " + added + "crawl 1 did not read that far (it reached the page limit)"},
		},
		{
			name: "a 404 counts in a list", after: shop.with(edition{"/caps": ""}),
			later: sitewalk.Options{URLs: []string{"/", "/caps", "/hats", "/help"}}, ignore: "link_score",
			want: []string{
				"removed: /caps was removed (now 404)",
				"unknown: 2 pages " + removed + "crawl 2 is incomplete (it read only the listed URLs)",
			},
		},
		{
			name: "a server error", after: shop.with(edition{"/hats": "500"}), ignore: "link_score",
			want: []string{
				"status: /hats went from 200 to 500", "unknown: /hats " + removed + "crawl 2 got an error that may not last",
				"unknown: 2 pages " + removed + behind,
			},
		},
		{
			name: "a server error that has passed", before: shop.with(edition{"/hats": "500"}), after: shop, ignore: "link_score",
			want: []string{
				"status: /hats went from 500 to 200", "unknown: /hats " + added + "crawl 1 got an error that may not last",
				"unknown: 2 pages " + added + "crawl 1 did not read the links of /hats",
			},
		},
		{
			name: "a server error orphans nothing", before: listed,
			after: listed.with(edition{"/hats": "500"}), ignore: "link_score status removed",
			want: []string{"unknown: 2 pages may or may not have been orphaned: " + behind},
		},
		{
			name: "robots.txt", after: shop.with(edition{"/robots.txt": "User-agent: *\nDisallow: /hats$"}), ignore: "link_score",
			want: []string{
				"status: /hats went from 200 to disallowed by robots.txt",
				"unknown: /hats " + removed + "robots.txt kept crawl 2 out", "unknown: 2 pages " + removed + behind,
			},
		},
		{
			name: "robots.txt, ignored before", ignore: "link_score", earlier: sitewalk.Options{IgnoreRobots: true},
			before: shop.with(edition{"/robots.txt": "User-agent: *\nDisallow: /caps"}),
			after:  shop.with(edition{"/robots.txt": "User-agent: *\nDisallow: /caps"}),
			want:   []string{"unknown: /caps " + removed + "robots.txt kept crawl 2 out"},
		},
		{
			name: "what both crawls were kept from hides no change", ignore: aboutPages,
			before: shop.with(edition{"/robots.txt": "User-agent: *\nDisallow: /help"}),
			after:  shop.with(edition{"/robots.txt": "User-agent: *\nDisallow: /help", "/hats": pageOn("Hats", "/hats/felt")}),
			want: []string{
				"removed: /hats/straw dropped out of the site, as nothing leads there any more: /hats no longer has the link “See straw”",
			},
		},
		{
			name: "a pattern", after: shop, later: sitewalk.Options{Exclude: []string{"/hats$"}}, ignore: "link_score",
			want: []string{
				"unknown: /hats " + removed + "the scope or the patterns of crawl 2 left the URL out",
				"unknown: 2 pages " + removed + behind,
			},
		},
		{
			name: "a refusal", after: shop.with(edition{"/hats/straw": "429"}), ignore: "link_score",
			want: []string{"unknown: /hats/straw " + removed + "crawl 2 did not read that far (the server throttled the crawler)"},
		},
		{
			name: "a temporary redirect", after: shop.with(edition{"/caps": "?> /help"}), ignore: "link_score",
			want: []string{
				"status: /caps went from 200 to 302 → /help",
				"unknown: /caps " + removed + "crawl 2 was redirected for the time being, perhaps to sign in",
			},
		},
		{
			name: "links omitted", after: shop.with(edition{"/": pageOn("Shop", "/hats", "/hats", "/caps", "/help")}),
			earlier: fewLinks, later: fewLinks, ignore: "link_score link_gained",
			want: []string{
				"unknown: / may or may not have lost links: a crawl did not keep all the links of the page",
				"unknown: /help " + removed + "crawl 2 is incomplete (some pages have too many links to keep)",
			},
		},
		{
			name: "sitemaps not read", before: listed.with(edition{"/sitemap.xml": "/caps /lone", "/lone": pageOn("Lone")}), after: shop,
			later: sitewalk.Options{Order: sitewalk.OrderLinksOnly}, ignore: "link_score",
			want: []string{
				"unknown: /caps may or may not have left the sitemap: crawl 2 read no sitemaps",
				"unknown: /lone " + removed + "crawl 2 read no sitemaps",
			},
		},
		{
			name: "another user agent", later: sitewalk.Options{UserAgent: sitewalk.UserAgent{Name: "Other"}},
			before: shop.replacing("<head>", "<head><meta name=other content=noindex>"),
			after:  shop.replacing("<head>", "<head><meta name=other content=noindex>"),
			want: []string{
				"unknown: 6 pages may or may not have changed robots directives: the crawls had different user agents or credentials",
			},
		},
		{name: "less text kept", after: shop.replacing("<body>", "<body class=new>"), later: sitewalk.Options{MaxTextBytes: 100}},
		{
			name: "minimal retention", before: shop.replacing("Leeds", `<a href="https://leeds.example/">Leeds</a>`),
			after: shop, later: sitewalk.Options{Keep: sitewalk.KeepMinimal},
		},
	})
}
