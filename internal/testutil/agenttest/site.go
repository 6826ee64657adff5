// Package agenttest has a site to crawl twice, and a client's session that asks every agent tool about it, so
// that each transport is put to the same test.
package agenttest

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

var subjects = map[string]struct {
	words string
	pages []string
}{
	"baking": {"Knead the dough with flour, yeast and butter, let it rise, and bake the loaf in a hot oven until the crust is brown.",
		[]string{"Sourdough Starter", "Rye Bread", "Butter Croissants", "Seeded Bagels", "Olive Focaccia", "Cinnamon Buns"}},
	"garden": {"Sow the seeds in damp soil with compost, water the roots, pull the weeds, and prune the shoots before the harvest.",
		[]string{"Climbing Beans", "Cherry Tomatoes", "Winter Cabbage", "Apple Trees", "Wild Strawberries", "Sweet Peppers"}},
}

// Site returns the site as it is at first or, if later, once its page on sourdough starter has lost its only link
// and its page on rye bread has a new title. It answers for any host.
func Site(later bool) testsite.Routes {
	routes := testsite.Routes{
		"/": page("Green Kitchen", `<a href="/baking/">Baking</a> <a href="/garden/">Garden</a> <a href="/old-shop">Shop</a>
			<p>To reach us, <a href="/contact">click here</a>.</p>`),
		"/contact": page("Contact", `<p>Write to <a href="mailto:hello@kitchen.example">hello@kitchen.example</a>.</p>
			<a href="/bread">Our bread</a> <a href="https://elsewhere.example/">A friend</a>`),
		"/bread": testsite.Redirect("/baking/rye-bread"),
		"/sitemap.xml": func(w http.ResponseWriter, r *http.Request) {
			testsite.Sitemap("http://"+r.Host+"/baking/sourdough-starter")(w, r)
		},
	}
	for name, subject := range subjects {
		list := []string{"<p>" + subject.words + "</p>"}
		for _, title := range subject.pages {
			path := "/" + name + "/" + strings.ToLower(strings.ReplaceAll(title, " ", "-"))
			text := fmt.Sprintf("<p>This is how we come by our %s.</p><p>%s That makes good %[1]s.</p>",
				strings.ToLower(title), subject.words)
			if !later || title != "Sourdough Starter" {
				list = append(list, fmt.Sprintf(`<li><a href="%s">%s</a></li>`, path, title))
			}
			if title == "Rye Bread" {
				text += "<p>This heavy loaf needs a lively sourdough starter and a whole night to rise.</p>"
				if later {
					title = "Dark Rye Bread"
				}
			}
			routes[path] = page(title, text)
		}
		routes["/"+name+"/"] = page("All our "+name, strings.Join(list, ""))
	}
	return routes
}

func page(title, body string) http.HandlerFunc {
	return testsite.HTML(fmt.Sprintf(
		`<!doctype html><html lang="en"><title>%s</title><nav><a href="/">Home</a></nav><main><h1>%[1]s</h1>%s</main>`, title, body))
}
