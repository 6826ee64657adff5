package templates_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/storage"
)

var (
	home  = verdict{Template: "home"}
	other = verdict{Template: "page"}
)

// blog prints whole posts in its lists. Some posts have a picture or comments.
func blog(posts int) *site {
	s := newSite()
	path := func(i int) string { return fmt.Sprintf("/2024/%02d/%s/", 1+min(i, 2), word(i)) }
	whole := func(i int) string {
		return "<article><h2>" + link(path(i), word(i)) + "</h2>" + prose(word(i), 4) + "<h2>More</h2>" + prose(word(i), 3) + "</article>"
	}
	for i := range posts {
		heading, comments := "<h1>"+word(i)+"</h1>", ""
		if i%2 == 0 {
			heading = `<div class="cover">` + heading + `<img src="/a.png" alt=""></div>`
		}
		if i%3 == 0 {
			comments = `<div id="comments">` + prose("a comment", 9) + "</div>"
		}
		body := fmt.Sprintf(`class="has-sidebar post-template-default postid-%d tag-%s"`, i, word(i))
		s.add(path(i), verdict{Template: "post"}, word(i), body, "<article>"+heading+prose(word(i), 7)+"</article>"+comments)
	}
	s.add("/", home, "Blog", `class="home blog"`, each(0, 5, whole)+link("/page/2/", "Ältere Beiträge")+link("/page/2/", "2"))
	s.add("/page/2/", verdict{"blog-archive", true, "/"}, "Blog", `class="home blog paged"`, each(5, 9, whole))
	s.add("/2024/01/", verdict{"date-archive", true, ""}, "January", `class="archive date"`, "<h1>January</h1>"+whole(0))
	s.add("/2024/02/", verdict{"date-archive", true, ""}, "February", `class="archive date"`,
		"<h1>February</h1>"+whole(1)+`<a rel="prev" href="/2024/01/">January</a>`)
	for i, tag := range []string{"ash", "elm", "yew"} {
		s.add("/tag/"+tag+"/", verdict{"tag-archive", true, ""}, tag, `class="archive tag"`, "<h1>"+tag+"</h1>"+each(i, 3*i, whole))
	}
	s.add("/about/", other, "About", `class="page-template-default"`, "<h1>About</h1>"+prose("us", 2))
	return s
}

func TestBlog(t *testing.T) {
	graphs, got := blog(9).check(t, sitewalk.Options{})
	want := []storage.Template{
		{Name: "post", Pattern: "/{year}/{month}/*", Pages: 9, Example: origin + "/2024/03/oakae/"},
		{Name: "tag-archive", Pattern: "/tag/*", Archive: true, Pages: 3, Example: origin + "/tag/elm/"},
		{Name: "date-archive", Pattern: "/{year}/{month}/", Archive: true, Pages: 2, Example: origin + "/2024/01/"},
		{Name: "blog-archive", Pattern: "/page/2/", Archive: true, Pages: 1, Example: origin + "/page/2/"},
		{Name: "home", Pattern: "/", Pages: 1, Example: origin + "/"},
		{Name: "page", Pattern: "/about/", Pages: 1, Example: origin + "/about/"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	for path, want := range map[string]int{"/": 0, "/tag/ash/": 0, "/tag/elm/": 2, "/tag/yew/": 4, "/2024/01/": 1, "/about/": 0} {
		if got := graphs[path].Listed; got != want {
			t.Errorf("%s lists %d pages, want %d", path, got, want)
		}
	}
}

func TestNamesStayAsABlogGrows(t *testing.T) { blog(60).check(t, sitewalk.Options{}) }

func TestMinimalRetentionGoesByURLs(t *testing.T) {
	s := blog(9)
	s.want["/page/2/"] = verdict{"archive", true, "/"}
	s.check(t, sitewalk.Options{Keep: sitewalk.KeepMinimal})
}

func TestShop(t *testing.T) {
	for name, mark := range map[string]struct{ body, data, template string }{
		"by a class":         {`class="gradient template-product"`, "", "product"},
		"by structured data": {"", declare("Product"), "product"},
		"by its folder":      {"", "", "goods"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite()
			card := func(i int) string {
				path := "/goods/" + word(i)
				return "<li>" + link(path, `<img src="/a.png" alt="">`) + "<p>" + link(path, "A fine "+word(i)) + "</p><p>£12</p></li>"
			}
			grid := func(first, end int) string { return "<ul>" + each(first, end, card) + "</ul>" }
			for i := range 16 {
				main := `<div class="buy"><h1>` + word(i) + "</h1><p>£12</p></div><h2>You may like</h2>" + grid(i%8, i%8+6) + mark.data
				s.add("/goods/"+word(i), verdict{Template: mark.template}, word(i), mark.body, main)
			}
			for i, name := range []string{"hats", "socks", "boots"} {
				path := "/c/" + name
				s.add(path, verdict{"archive", true, ""}, name, "", "<h1>"+name+"</h1>"+grid(i, i+8)+link(path+"?p=2", "2"))
				s.add(path+"?p=2", verdict{"archive", true, path}, name, "", "<h1>"+name+"</h1>"+grid(i+8, i+9))
			}
			s.add("/c/guide", other, "Guide", "", "<h1>Guide</h1>"+prose("choosing", 8)+grid(0, 6))
			s.add("/", home, "Shop", "", "<h1>Shop</h1>"+grid(0, 8))
			s.check(t, sitewalk.Options{})
		})
	}
}

func TestForum(t *testing.T) {
	s := newSite()
	topic := func(i int) string { return fmt.Sprintf("/viewtopic.php?t=%d", i) }
	row := func(i int) string { return "<tr><td>" + link(topic(i), "How to plant "+word(i)) + "<td>3 replies</tr>" }
	post := func(i int) string {
		return "<article><h3>" + link("/members/"+word(i)+"/", word(i)) + "</h3><p>Thanks, the same thing happened to my " + word(i) +
			" last spring.</p></article>"
	}
	for i := range 12 {
		title, later := "How to plant "+word(i), topic(i)+"&start=10"
		heading := "<h1>" + title + "</h1>"
		s.add(topic(i), verdict{Template: "topic"}, title, `class="section-viewtopic"`, heading+each(i, i+6, post)+link(later, "2"))
		s.add(later, verdict{"topic", false, topic(i)}, title+" - Page 2", `class="section-viewtopic"`, heading+post(i+6))
	}
	for i := range 3 {
		path := fmt.Sprintf("/viewforum.php?f=%d", i)
		main := "<h1>" + word(i) + "</h1><table>" + each(i, i+6, row) + "</table>"
		if i == 0 {
			main += link(path+"&start=25", "Next")
			s.add(path+"&start=25", verdict{"viewforum-archive", true, path}, word(i), `class="section-viewforum"`,
				"<h1>"+word(i)+"</h1><table>"+each(6, 12, row)+"</table>")
		}
		s.add(path, verdict{"viewforum-archive", true, ""}, word(i), `class="section-viewforum"`, main)
	}
	s.add("/", home, "Forum", `class="section-index"`, "<h1>Forum</h1>")
	s.check(t, sitewalk.Options{})
}

func TestNewsSite(t *testing.T) {
	s := newSite()
	desks := []string{"sport", "politik", "kultur"}
	path := func(i int) string { return "/" + desks[i%3] + "/" + word(i) + ".html" }
	teaser := func(i int) string { return "<h3>" + link(path(i), "News of "+word(i)) + "</h3>" + prose(word(i), 1) }
	for i := range 18 {
		main := `<article class="story"><h1>` + word(i) + "</h1>" + prose(word(i), 1+i%5) + "</article>" + each(0, 5, teaser)
		s.add(path(i), verdict{Template: "article"}, word(i), "", main+declare("NewsArticle"))
	}
	for i, desk := range desks {
		first, list := "/"+desk+"/", "<h1>"+desk+"</h1>"
		s.add(first, verdict{"archive", true, ""}, desk, "", list+each(i, i+6, teaser)+link(first+"seite/2", "Weiter"))
		s.add(first+"seite/2", verdict{"archive", true, first}, desk+", Seite 2", "", list+each(i+6, i+8, teaser))
	}
	review := func(i int) string { return "<h2>" + link(path(i), word(i)) + "</h2>" + prose("the best "+word(i), 6) }
	s.add("/ten-best", other, "Ten best", "", `<div class="feature"><h1>Ten best</h1>`+each(0, 10, review)+"</div>")
	s.add("/", home, "News", "", each(0, 9, teaser))
	s.check(t, sitewalk.Options{})
}

func TestSiteWithGeneratedClasses(t *testing.T) {
	s := newSite()
	const body = `class="__className_a64ecd antialiased"`
	card := func(i int) string { return link("/blog/"+word(i), "<h2>"+word(i)+"</h2>"+prose(word(i), 1)) }
	for i := range 6 {
		heading := "<h1>" + word(i) + "</h1>" + prose(word(i), 4)
		s.add("/blog/"+word(i), verdict{Template: "blog"}, word(i), body, `<article class="mx-auto max-w-2xl">`+heading+"</article>")
		for _, language := range []string{"", "/de"} {
			s.add(language+"/docs/"+word(i%2)+"/"+word(i), verdict{Template: "docs"}, word(i), body,
				`<div class="flex"><div class="Doc_page__x7Fq2" lang="`+language+`">`+heading+"</div></div>")
		}
		s.add("/"+word(i), other, word(i), body, strings.Repeat("<div>", i)+heading)
		s.add("/solutions/"+word(i), verdict{Template: "solutions"}, word(i), body, strings.Repeat("<section>", i+1)+heading)
	}
	s.add("/blog", verdict{"blog-archive", true, ""}, "Blog", body, "<h1>Blog</h1>"+each(0, 6, card))
	s.add("/", home, "Start", body, "<h1>Start</h1>"+each(0, 4, card))
	s.add("/de", home, "Anfang", body, "<h1>Anfang</h1>"+each(0, 4, card))
	s.check(t, sitewalk.Options{})
}

func TestWiki(t *testing.T) {
	s := newSite()
	const body = `class="wiki action-view"`
	item := func(i int) string { return "<li>" + link("/wiki/"+word(i), word(i)) }
	for i := range 8 {
		s.add("/wiki/"+word(i), verdict{Template: "wiki"}, word(i), body, "<h1>"+word(i)+"</h1>"+prose(word(i), i)+each(0, 8, item))
	}
	s.add("/wiki/Kategorie:Oaks", verdict{"category-archive", true, ""}, "Oaks", body, "<h1>Oaks</h1>"+each(0, 8, item))
	s.add("/", home, "Wiki", body, "<h1>Wiki</h1>")
	s.check(t, sitewalk.Options{})
}

func TestManualHasNoArchivesAndNoLaterPages(t *testing.T) {
	s := newSite()
	chapter := func(i int) string { return fmt.Sprintf("/chapter-%d.html", i) }
	item := func(i int) string { return "<li>" + link("/"+word(i)+".html", "The function "+word(i)) }
	for i := 1; i < 7; i++ {
		steps := fmt.Sprintf(`<a rel="prev" href="%s">Prev</a> <a rel="next" href="%s">Next</a>`, chapter(max(1, i-1)), chapter(min(6, i+1)))
		title := fmt.Sprint("Chapter ", i)
		main := `<div class="chapter"><h1>` + title + "</h1>" + each(1, 7, item) + prose(title, 5*(i%2)) + steps + "</div>"
		s.add(chapter(i), verdict{Template: "chapter"}, title, "", main)
		s.add("/"+word(i)+".html", verdict{Template: "refentry"}, word(i), "", `<div class="refentry"><h1>`+word(i)+"</h1>"+prose(word(i), 2))
	}
	s.add("/", home, "Manual", "", "<h1>Manual</h1>")
	s.check(t, sitewalk.Options{})
}

func TestLeftoversAreGathered(t *testing.T) {
	s := newSite()
	for i := range 40 * 3 {
		s.add(fmt.Sprintf("/%s/%d", word(i/3), i), other, word(i), `class="template-`+word(i/3)+`"`, "<h1>"+word(i)+"</h1>"+prose(word(i), 2))
	}
	s.add("/", home, "Start", "", "<h1>Start</h1>")
	_, templates := s.crawl(t, sitewalk.Options{})
	if len(templates) != 16 || templates[0].Name != "page" || templates[0].Pages != 78 {
		t.Errorf("got %d templates, and the largest is %+v; want 16, and 78 pages in \"page\"", len(templates), templates[0])
	}
}
