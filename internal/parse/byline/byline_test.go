package byline_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
)

const (
	postURL = "https://www.millrace.example/post"
	title   = "<h1>Fixing a puncture</h1>"
)

var prose = "<p>" + strings.Repeat("Lever the tyre off the rim. ", 8) + "</p>"

func data(json string) string { return `<script type="application/ld+json">` + json + `</script>` }

func meta(name, content string) string { return `<meta name="` + name + `" content="` + content + `">` }

// stated is a byline with its dates in RFC 3339, less a time of midnight UTC.
type stated struct{ Author, Published, Modified string }

func read(url, html string) stated {
	doc := parse.Read(parse.Input{URL: url, HTML: []byte("<title>Fixing a puncture | Millrace</title>" + html), MaxLinks: -1})
	defer doc.Release()
	found := byline.Read(doc.Layout(), &doc.Details)
	format := func(date time.Time) string {
		if date.IsZero() {
			return ""
		}
		return strings.TrimSuffix(date.Format(time.RFC3339), "T00:00:00Z")
	}
	return stated{found.Author, format(found.Published), format(found.Modified)}
}

func TestWhatAPageStatesIsFound(t *testing.T) {
	for name, test := range map[string]struct {
		html string
		want stated
	}{
		"structured data with a reference": {
			data(`{"@graph": [{"@type": "BlogPosting", "author": {"@id": "#ann"}, "datePublished": "2026-03-04T09:30:00+01:00",
				"dateModified": "May 6, 2026"}, {"@type": "Person", "@id": "#ann", "name": "Ann O&#39;Lee"}]}`),
			stated{"Ann O'Lee", "2026-03-04T09:30:00+01:00", "2026-05-06"},
		},
		"a question, and not its answer": {
			data(`{"@type": "QAPage", "mainEntity": {"@type": "Question", "author": "ann", "acceptedAnswer": {"author": "bo"}}}`),
			stated{Author: "ann"},
		},
		"each part from the first source": {
			data(`{"@type": "Article", "author": ["Ann Lee", "Bo Ek"]}`) + meta("author", "Cy Ray") + meta("DC.date", "2026-03-04") +
				title + "<p>1 May 2026, updated 2 May 2026",
			stated{"Ann Lee, Bo Ek", "2026-03-04", "2026-05-02"},
		},
		"names with commas": {meta("author", "Lee, Ann") + meta("author", "Ek, Bo"), stated{Author: "Lee, Ann; Ek, Bo"}},
		"a line under the title": {
			title + "<p>By Ann van Lee and Bo Ek Published Sept. 3rd, 2026", stated{"Ann van Lee and Bo Ek", "2026-09-03", ""},
		},
		"a line over the title": {"<p>4.3.2026 | By Ann Lee</p>" + title, stated{"Ann Lee", "2026-03-04", ""}},
		"labels on lines of their own": {
			title + prose + "<dl><dt>Author<dd>Ann Lee<dt>Last updated<dd>2026年3月4日</dl>", stated{"Ann Lee", "", "2026-03-04"},
		},
		"a line under the post": {
			title + strings.Repeat(prose, 3) + `<p>Published March 4, 2026By <a href="/author/ann/">Ann</a>`,
			stated{"Ann", "2026-03-04", ""},
		},
		"a link with rel author":     {title + `<p><a rel="author" href="/ann">ann</a>`, stated{Author: "ann"}},
		"a link to an author's page": {title + `<p><a href="/author/ann/">Ann Lee</a> in News`, stated{Author: "Ann Lee"}},
		"figures that read one way":  {title + "<p>03/24/2026", stated{Published: "2026-03-24"}},
		"a time element settles them": {
			title + `<time datetime="2026-04-03T08:00Z">03/04/2026</time>`, stated{"", "2026-04-03T08:00:00Z", ""},
		},
		"the last line of a wiki page": {"<footer>This page was last edited on 4 March 2026, at 09:30.", stated{Modified: "2026-03-04"}},
	} {
		if diff := cmp.Diff(test.want, read(postURL, test.html)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestNothingIsPreferredToAGuess(t *testing.T) {
	const credit = `<p>By Bo Ek, <time datetime="2026-03-04">4 March 2026</time></p>`
	for name, html := range map[string]string{
		"the site's name":      meta("og:site_name", "Millrace Cycles") + meta("author", "millrace cycles"),
		"the host's name":      meta("author", "Millrace"),
		"the publisher":        data(`{"@type": "Article", "author": "Acme Ltd", "publisher": {"name": "Acme Ltd"}}`),
		"addresses":            meta("article:author", "https://example.com/ann") + `<link rel="author" href="/ann">`,
		"an email address":     meta("author", "ann@example.com"),
		"a stock account":      meta("author", "admin"),
		"a clock's zero":       meta("date", "1970-01-01T00:00:00Z"),
		"a product's reviewer": data(`{"@type": "Product", "review": {"author": "Bo Ek", "datePublished": "2026-03-04"}}`) + title + credit,
		"a commenter":          title + prose + "<h2>Comments</h2><p>Posted by Bo Ek on 4 March 2026",
		"a sidebar":            title + "<aside>" + credit + "</aside>",
		"a listing":            "<h1>Blog</h1>" + credit + `<h2><a href="/other">Another post</a></h2>` + credit,
		"teasers in data":      data(`[{"@type": "Article", "name": "A", "author": "Bo Ek"}, {"@type": "Article", "name": "B"}]`),
		"ambiguous figures":    title + "<p>03/04/2026",
		"no such day":          title + "<p>30 February 2026",
		"a date in a sentence": title + "<p>The shop opened its doors on 4 March 2026.",
		"another kind of date": title + "<p>Offer ends 4 March 2026",
		"other credits":        title + `<p>Photo by Bo Ek<p>Reviewed by<p><a href="/author/cy">Cy Ray</a><p>By Category`,
		"a link to sign up":    title + `<a href="/user/new">Sign up for free</a>`,
	} {
		if got := read(postURL, html); got != (stated{}) {
			t.Errorf("%s gave %+v", name, got)
		}
	}
}

func TestAHostDoesNotHideItsAuthor(t *testing.T) {
	for _, url := range []string{"https://annlee.blogs.example/post", ""} {
		if got := read(url, meta("author", "Ann Lee")); got.Author != "Ann Lee" {
			t.Errorf("at %q the author is %q", url, got.Author)
		}
	}
}
