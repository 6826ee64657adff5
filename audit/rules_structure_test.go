package audit_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

const blogPosts = 9

func postURL(n int) string { return fmt.Sprintf("/blog/post-%c/", 'a'+n) }

// entries makes a page an archive of some of the blog's posts.
func entries(from, to int) pageEdit {
	var markup strings.Builder
	for n := from; n < to; n++ {
		fmt.Fprintf(&markup, `<article><h2><a href="%s">Post %c of the blog</a></h2><p>%s</p></article>`,
			postURL(n), 'A'+n, prose(postURL(n), 15))
	}
	return set(textPart, markup.String())
}

// blog has posts, and a list of them on three pages that share a title and an h1. Only the first is in the sitemap.
func blog(s *fixtureSite) {
	for n := range blogPosts {
		page(postURL(n), offMenu, h1(fmt.Sprintf("Post %c of the blog", 'A'+n)), linksTo(postURL((n+1)%blogPosts)))(s)
	}
	pager := body(`<nav><a href="/blog/">1</a> <a href="/blog/page/2/">2</a> <a href="/blog/page/3/">3</a></nav>`)
	named := func(p *fixturePage) {
		title("The blog of the example site")(p)
		h1("The blog")(p)
		pager(p)
	}
	page("/blog/", named, entries(0, 3))(s)
	page("/blog/page/2/", named, entries(3, 6), offMenu, unlisted)(s)
	page("/blog/page/3/", named, entries(6, 9), offMenu, unlisted)(s)
}

// tags gives the blog five archives that no sitemap has, each of so many posts.
func tags(posts int, edits ...pageEdit) edit {
	return func(s *fixtureSite) {
		for n, name := range []string{"felt", "straw", "wool", "silk", "tweed"} {
			url := "/tag/" + name + "/"
			page(url, append([]pageEdit{offMenu, unlisted, entries(n, n+posts)}, edits...)...)(s)
			page(postURL(n), body(fmt.Sprintf(`<a rel="tag" href="%s">%s</a>`, url, name)))(s)
		}
	}
}

// replyForms has /a link to so many copies of itself.
func replyForms(count int) edit {
	return func(s *fixtureSite) {
		for n := range count {
			url := fmt.Sprintf("/a?replytocom=%d", n)
			onA(body(`<a rel="nofollow" href="` + url + `">Reply to this</a>`))(s)
			page(url, offMenu, noindexed, canonical("/a"))(s)
		}
	}
}

// loginForms links to an indexable form under several URLs.
func loginForms(s *fixtureSite) {
	for _, back := range []string{"/a", "/b", "/c"} {
		url := "/login?next=" + back
		onA(body(`<a href="` + url + `">Log in and return to ` + back + `</a>`))(s)
		route(url, testsite.HTML("<title>Log in</title><p>Please log in"))(s)
	}
}

func structureFixtures() fixtures {
	return fixtures{
		"content.thin-archives": {
			trip("five tags of one post", "Has 5 indexable archives with at most 2 entries", blog, tags(1)).at("/"),
			miss("tags of three posts", blog, tags(3)),
			miss("thin tags that are noindex", blog, tags(1, noindexed)),
			miss("a list in pages without rel=prev", blog),
		},
		"url.family": {
			trip("reply forms", "links to 40 URLs like", replyForms(40)).at("/"),
			trip("indexable forms", "which are indexable copies", loginForms).at("/").as(audit.Warning),
			miss("pages that differ in a parameter", page("/a?part=two"), page("/a?part=three")),
		},
	}
}

func TestNoindexArchivesDoNotMakeTheSiteNoindex(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fewer := func(s *fixtureSite) { s.thresholds = audit.Thresholds{NoindexPercent: 20} }
		wantFindings(t, auditSite(t, blog, tags(1, noindexed), fewer))
	})
}

func TestARedirectThatOnlyAUtilityPageLinksToIsNoFinding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		link := page("/a?replytocom=0", linksTo("/old"))
		wantFindings(t, auditSite(t, replyForms(40), link, moved("/old", "/gone"), answers("/gone", http.StatusNotFound)), "url.family /")
	})
}
