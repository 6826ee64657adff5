package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/inventory"
	"github.com/sitewalk-go/sitewalk/storage/memory"
)

func TestStructuredDataChanges(t *testing.T) {
	marked := func(data func(path string) string) edition {
		return hatShop().each(func(path, page string) string {
			return page + `<script type="application/ld+json">{"@context":"https://schema.org",` + data(path) + `}</script>`
		})
	}
	priced := func(rise int) edition {
		return marked(func(path string) string {
			return fmt.Sprintf(`"@type":"Product","url":"%s","offers":{"@type":"Offer","price":%d}`, origin+path, len(path)+rise)
		})
	}
	store := marked(func(string) string { return `"@type":"Store","name":"Acme","telephone":"0123"` })
	minimal := sitewalk.Options{Keep: sitewalk.KeepMinimal}
	phone := []string{"structured_data: 6 pages changed structured data: Store.telephone “0123” became “0999”"}
	runChangeCases(t, []changeCase{
		{name: "a template", before: store, after: store.replacing("0123", "0999"), want: phone},
		{name: "minimal retention", before: store, after: store.replacing("0123", "0999"), earlier: minimal, later: minimal, want: phone},
		{
			name:   "another order",
			before: store,
			after:  store.replacing(`"name":"Acme","telephone":"0123"`, `"telephone":["0123"], "name":"Acme"`),
		},
		{
			name: "two prices", before: priced(0), after: priced(0).replacing(":10}", ":20}", ":11}", ":9}"),
			want: []string{
				"structured_data: /hats/felt changed structured data: Offer.price “10” became “20”",
				"structured_data: /hats/straw changed structured data: Offer.price “11” became “9”",
			},
		},
		{name: "another way to write a number", before: priced(0), after: priced(0).replacing(":10}", ":10.00}")},
		{
			name:   "a reference, under types in another order",
			before: marked(func(string) string { return `"@type":["Product","Book"],"availability":{"@id":"InStock"}` }),
			after:  marked(func(string) string { return `"@type":["Book","Product"],"availability":{"@id":"SoldOut"}` }),
			want:   []string{"structured_data: 6 pages changed structured data: Book.availability “InStock” became “SoldOut”"},
		},
		{
			name: "every price", before: priced(0), after: priced(5), want: []string{
				"structured_data: 6 pages changed structured data: Offer.price",
			},
		},
		{
			name: "a URL follows its page", before: priced(0),
			after: priced(0).with(edition{"/caps": "-> /tops", "/tops": strings.ReplaceAll(priced(0)["/caps"], "/caps", "/tops")}),
			want:  []string{"moved: /caps moved to /tops, with a redirect"},
		},
	})
}

func TestEditsOfAFewPages(t *testing.T) {
	shop := hatShop()
	priced := func(caps, help string) edition {
		return shop.with(edition{"/caps": shop["/caps"] + "<p>Price: £" + caps, "/help": shop["/help"] + "<p>Price: £" + help})
	}
	missing := shop.with(edition{"/caps": "<title>Acme</title><h1>Page not found</h1>"})
	linked := func(links string) edition { return shop.with(edition{"/caps": shop["/caps"] + "<p>" + links}) }
	const two = `<a href="https://a.example/">Red</a>, <a href="https://b.example/">Red wool</a>`
	runChangeCases(t, []changeCase{
		{
			name: "two prices", before: priced("650", "120"), after: priced("699", "99"),
			want: []string{
				"text: /caps changed text: “Price: £650” became “Price: £699”",
				"text: /help changed text: “Price: £120” became “Price: £99”",
			},
		},
		{
			name: "a soft 404", after: missing, ignore: "link_score", want: []string{
				"removed: /caps now looks gone: it answers 200, but says “Page not found”",
			},
		},
		{
			name:   "a title that only sounds like one",
			after:  shop.replacing("<title>Caps", "<title>Peugeot - 404", "<h1>Caps", "<h1>Peugeot - 404"),
			ignore: "text h1", want: []string{"title: /caps changed title: “Caps | Acme” became “Peugeot - 404 | Acme”"},
		},
		{
			name: "numbers that name pages",
			before: shop.with(edition{
				"/": pageOn("Shop", "/page/17", "/page/42"), "/page/17": pageOn("Ten", "/caps"), "/page/42": pageOn("Monday"),
			}),
			after: shop.with(edition{
				"/": pageOn("Shop", "/page/17", "/page/42"), "/page/17": pageOn("Ten"), "/page/42": pageOn("Monday", "/caps"),
			}),
			ignore: "link_score",
			want: []string{
				"link_lost: /page/17 lost a link “See caps” to /caps", "link_gained: /page/42 gained a link “See caps” to /caps",
			},
		},
		{
			name: "a soft 404 no longer", before: missing, after: shop, ignore: "link_score", want: []string{
				"added: /caps now has content, where it said “Page not found”",
			},
		},
		{name: "only anchors", after: linked(two), ignore: "link_gained"},
		{
			name: "anchors and a word", after: linked(two + " too"), ignore: "link_gained", want: []string{
				"text: /caps changed text: “Red, Red wool too” was added",
			},
		},
	})
}

// blogOf lists posts three to a page, and the first two in a sidebar on each post.
func blogOf(pageURL string, posts ...string) edition {
	blog, at := edition{"/": pageOn("Shop", "/blog/")}, "/blog/"
	for i, batch := range slices.Collect(slices.Chunk(posts, 3)) {
		next := fmt.Sprintf(pageURL, i+2)
		blog[at] = "<title>Blog</title>"
		for _, post := range batch {
			blog[at] += fmt.Sprintf(`<h2><a href="/blog/%s">%[1]s</a></h2><p>All about %[1]s`, post)
			blog["/blog/"+post] = pageOn("Post"+post, "/blog/"+posts[0], "/blog/"+posts[1])
		}
		if 3*(i+1) < len(posts) {
			blog[at] += `<p><a href="` + next + `">Older</a>`
		}
		at = next
	}
	return blog
}

func TestANewPostOutranksTheChurnThatItCauses(t *testing.T) {
	posts := strings.Fields("b c d e f g h i j k l m")
	for pageURL, want := range map[string]string{
		"/blog/page/%d": "/blog/page/5", "/blog/?page=%d": "/blog/?page=5",
		"/blog/seite/%d": "/blog/seite/5", "/blog/?start=%d0": "/blog/?start=50",
	} {
		before, after := blogOf(pageURL, posts...), blogOf(pageURL, append([]string{"a"}, posts...)...)
		changes := newFixture(t, memory.New()).changesOf(changeCase{before: before, after: after})
		wantEntries := []string{
			"added: 2 pages were added under /blog/", "link_gained: 13 pages gained a link “a” to /blog/a",
			"link_lost: 11 pages lost a link “See c” to /blog/c",
			"listing: 4 pages changed as 4 items slid from one page of a listing to another",
		}
		if diff := cmp.Diff(wantEntries, summariesOf(changes.Entries, "link_score")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", pageURL, diff)
		}
		if got := changes.Entries[len(changes.Entries)-1].Links; !slices.Contains(got,
			inventory.ChangedLink{Source: origin + want, Target: origin + "/blog/m"}) {
			t.Errorf("%s: the links that slid are %v", pageURL, got)
		}
	}
	blog := blogOf("/blog/page/%d", posts...)
	runChangeCases(t, []changeCase{{
		name: "a link that leaves the listing is lost", before: blog,
		after: blog.replacing(`<a href="/blog/c">c</a>`, "c"), ignore: "link_score depth",
		want: []string{"link_lost: /blog/ lost a link “c” to /blog/c"},
	}})
}

func TestAFilterFindsAPageHoweverItIsWritten(t *testing.T) {
	shop := hatShop().with(edition{"/old": "-> /caps", "/help": pageOn("Help", "/old")})
	changes := newFixture(t, memory.New()).changesOf(changeCase{before: shop, after: shop.replacing("| Acme", "| Bolt")})
	want := inventory.ChangedPage{URL: origin + "/caps", Before: "Caps | Acme", After: "Caps | Bolt"}
	for _, typed := range []string{"/caps", "/old", "example.com/caps", "www.example.com/old", origin + "/caps#top"} {
		if got, err := changes.Filter(inventory.ChangeFilter{URL: typed}); err != nil || len(got) != 1 || got[0].Pages[0] != want {
			t.Errorf("%s: got %+v, %v", typed, got, err)
		}
	}
}

func TestValuesThatItemsSwapAreAChange(t *testing.T) {
	product := func(name string, price int) string {
		return fmt.Sprintf(`{"@type":"Product","name":%q,"offers":{"@type":"Offer","price":%d}}`, name, price)
	}
	selling := func(products ...string) edition {
		data := `<script type="application/ld+json">[` + strings.Join(products, ",") + `]</script>`
		return hatShop().with(edition{"/caps": pageOn("Caps") + data})
	}
	before := selling(product("Flat", 10), product("Peaked", 20))
	runChangeCases(t, []changeCase{
		{name: "another order", before: before, after: selling(product("Peaked", 20), product("Flat", 10))},
		{
			name: "two prices", before: before, after: selling(product("Flat", 20), product("Peaked", 10)),
			want: []string{"structured_data: /caps changed structured data: Offer.price “Flat 10, Peaked 20” became “Flat 20, Peaked 10”"},
		},
	})
}

func TestALinksRelIsAChange(t *testing.T) {
	const plain, nofollow = `<a href="/caps">`, `<a href="/caps" rel="NoFollow noopener">`
	shop := hatShop()
	runChangeCases(t, []changeCase{
		{
			name: "one link", after: shop.replacing(plain, nofollow), ignore: "link_score",
			want: []string{"link_rel: / changed the rel of a link to /caps: “nofollow” was added"},
		},
		{
			name: "the menu", before: shop.replacing(`<a href="/">`, `<a href="/" rel=ugc>`), after: shop, ignore: "link_score",
			want: []string{"link_rel: 6 pages changed the rel of a link to /: “ugc” was dropped"},
		},
		{name: "one that engines do not read", after: shop.replacing(plain, `<a href="/caps" rel=noopener>`)},
		{name: "a crawl that kept none", before: shop.replacing(plain, nofollow), after: shop.replacing(plain, nofollow),
			later: sitewalk.Options{Keep: sitewalk.KeepMinimal}, ignore: "link_score"},
	})
}
