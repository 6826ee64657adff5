// Package blogtest is a small site with templates and utility URLs.
package blogtest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

// Site has a homepage, 12 posts at /blog/1 and on, and 4 products at /shop/1 and on. Every post links to a login form
// of its own, which is noindex. The first post and the first two products link to /gone, which is broken.
func Site() testsite.Routes {
	login := testsite.HTML(`<title>Log in</title><meta name=robots content=noindex><form><input name=user></form>`)
	routes := testsite.Routes{"*": testsite.Status(http.StatusNotFound)}
	var menu strings.Builder
	add := func(path, kind, extra string) {
		routes[path] = Page(path, kind, extra)
		fmt.Fprintf(&menu, `<a href="%s">The %s at %[1]s</a> `, path, kind)
	}
	const broken = `<a href="/gone">Delivery</a>`
	for i := 1; i <= 12; i++ {
		routes[fmt.Sprint("/login?back=", i)] = login
		links := fmt.Sprintf(`<a rel=nofollow href="/login?back=%d">Log in</a>`, i)
		if i == 1 {
			links += broken
		}
		add(fmt.Sprint("/blog/", i), "post", links)
	}
	for i, links := range []string{broken, broken, "", ""} {
		add(fmt.Sprint("/shop/", i+1), "product", links)
	}
	routes["/"] = testsite.HTML(head("Home") + `<body class=home><h1>Home</h1><p>` + menu.String())
	return routes
}

// Page is a post or a product, with some more markup. Each mentions saddles, and no two are alike.
func Page(path, kind, extra string) http.HandlerFunc {
	var words strings.Builder
	for i := range 40 {
		fmt.Fprintf(&words, "%s%d ", strings.ReplaceAll(path, "/", "x"), i)
	}
	return testsite.HTML(head("Page "+path) + fmt.Sprintf(
		`<body class="single single-%s"><main><article class=%[1]s><h1>Page %s</h1><p>Of saddles: %s.</p><p>%s</p></article></main>`,
		kind, path, words.String(), extra))
}

func head(title string) string {
	return `<!doctype html><html lang=en><meta name=viewport content="width=device-width"><title>` + title + `</title>`
}
