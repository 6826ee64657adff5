package audit_test

import (
	"strings"
	"testing"
)

// doubt is some markup, and whether a rule is to find fault with it.
type doubt struct {
	name, markup string
	fires        bool
}

func testDoubts(t *testing.T, rule string, editOf func(markup string) edit, doubts []doubt) {
	t.Helper()
	for _, test := range doubts {
		bubble(t, test.name, func(t *testing.T) {
			if said := saidBy(auditSite(t, editOf(test.markup)), rule); (said != "") != test.fires {
				t.Errorf("%s says %q, want a finding: %v", rule, said, test.fires)
			}
		})
	}
}

func inBody(markup string) edit { return onA(body(markup)) }

// postStating returns a post that starts with some markup, and whose structured data has one property of a byline.
func postStating(property string) func(string) edit {
	return func(markup string) edit {
		return onA(data(`{"@type":"BlogPosting","headline":"Soap",`+property+`}`), set(h1Part, markup),
			set(titlePart, "<title>Six ways to cure olive soap | Example</title>"))
	}
}

const postTitle = "<h1>Curing soap</h1>"

var longPost = postTitle + strings.Repeat("<p>Turn the bars, and take care of the cold cellar.</p>", 40)

func TestAPrintedAuthorCounts(t *testing.T) {
	testDoubts(t, "ai.author-date", postStating(`"datePublished":"2026-03-01"`), []doubt{
		{"a bare name", postTitle + "<p>Ingrid Halvorsen</p>", false},
		{"a name beside the date", "<p>Mar 1, 2026 Ingrid Halvorsen</p>" + postTitle, false},
		{"a firm", postTitle + "<p>By 4Mills Trading</p>", false},
		{"a signature", longPost + "<p>Written by Ingrid Halvorsen</p>", false},
		{"a dated credit at the foot", longPost + "<p>March 1, 2026 By The Mill Team</p>", false},
		{"a category", strings.Replace(longPost, "</h1>", "</h1><p>Cellar Care</p>", 1), true},
		{"a linked category", postTitle + `<p><a href="/b">Marseille Traditions</a></p>`, true},
		{"a name in a summary", postTitle + "<p>Our guest, Ingrid Halvorsen, tells us how it is done.</p>", true},
		{"a photographer", postTitle + "<p>Photo by</p><p>Ingrid Halvorsen</p>", true},
		{"a sentence", postTitle + "<p>By winter the bars are hard.</p>", true},
		{"a commenter", longPost + "<h2>Comments</h2><p>Posted by Ingrid Halvorsen</p>", true},
	})
}

func TestAPrintedDateCounts(t *testing.T) {
	testDoubts(t, "ai.author-date", postStating(`"author":"Ann Lee"`), []doubt{
		{"no year", postTitle + "<p>Mar 14</p>", false},
		{"no day", postTitle + "<p>March 2026</p>", false},
		{"a short year", postTitle + "<p>Updated on 03/14/26</p>", false},
		{"another language", postTitle + "<p>14 de marzo de 2026</p>", false},
		{"counted back", postTitle + "<p>3 weeks ago</p>", false},
		{"beside a signature", longPost + "<p>Written by Ann Lee</p><p>March 14, 2026</p>", false},
		{"above a reworded title", "<p>March 14, 2026</p><h2>Six ways to cure your olive soap</h2>", false},
		{"in the title", "<h1>Soaps of March 2026</h1>", true},
		{"a deadline", postTitle + "<p>Sale ends March 14</p>", true},
		{"a word like a month", postTitle + "<p>Marseille 72</p>", true},
		{"a version", postTitle + "<p>Recipe 1.2.14</p>", true},
	})
}

func TestALinkThatIsNotMeantToJumpIsNotBroken(t *testing.T) {
	const skip = `<a href="#start">Skip to content</a>`
	menu := func(entry string) string {
		return `<ul><li><a href="#lye">Lye</a></li>` + entry + `</ul><p id="lye">Lye</p>`
	}
	testDoubts(t, "link.broken-fragment", inBody, []doubt{
		{"a script's selector", skip + `<script>whenReady('#start', focus)</script>`, false},
		{"a script's lookup", skip + `<script>document.getElementById("start").focus()</script>`, false},
		{"a script about another id", skip + `<script>whenReady('#starter', focus)</script>`, true},
		{"a copy in a script's data", skip + `<script>links = [{"href": "#start"}]</script>`, true},
		{"a second link after a script", skip + `<script>run()</script>` + skip, true},
		{"a command", `<a data-command="start" href="#start">Skip to content</a>`, false},
		{"a disabled entry", menu(`<li class="entry entry--disabled"><a href="#oils">Oils</a></li>`), false},
		{"a disabled link", menu(`<li><a aria-disabled="true" href="#oils">Oils</a></li>`), false},
		{"a style for when it is disabled", menu(`<li><a class="disabled:grey" href="#oils">Oils</a></li>`), true},
		{"a pop-up's button", `<p>Please <a class="joinModalLink" href="#join">join</a> to rate it.</p>`, false},
	})
}

func TestAnImageThatMovesNothingNeedsNoSize(t *testing.T) {
	const image = `<img src="/a.png" alt="">`
	testDoubts(t, "image.no-size", inBody, []doubt{
		{"a site's own utility", `<img src="/a.png" alt="" class="round ms-size--48">`, false},
		{"a frame's proportions", `<div class="frame--ratio-4-3"><div>` + image + `</div></div>`, false},
		{"a word that ends alike", `<div class="decoration-4-3">` + image + `</div>`, true},
		{"a size by name", `<img src="/a.png" alt="" class="ms-size-large">`, true},
		{"a greatest height", `<img src="/a.png" alt="" class="max-h-48">`, true},
		{"only in print", `<div class="print-only">` + image + `</div>`, false},
		{"hidden but in print", `<div class="d-none d-print-block">` + image + `</div>`, false},
		{"not in print", `<div class="no-print">` + image + `</div>`, true},
		{"not only in print", `<div class="no-print-only">` + image + `</div>`, true},
	})
}

func TestAnH1InAPopUpIsNoRival(t *testing.T) {
	in := func(class string) string {
		return `<div class="` + class + `"><div><h1>Get our letters</h1></div></div>`
	}
	testDoubts(t, "h1.multiple", inBody, []doubt{
		{"an overlay with a purpose", in("newsletter-overlay"), false},
		{"a pop-up", in("layer kind-popup"), false},
		{"a phone's menu", in("mobile-nav-panel"), false},
		{"for large screens", in("hide-on-mobile"), false},
		{"a phone's spacing", in("gap-mobile"), true},
		{"an overlay on a picture", in("hero-overlay"), true},
		{"what has a pop-up", in("has-popup"), true},
		{"a longer word", in("modalities"), true},
	})
}

func TestSectionsDoNotMakeATitleLong(t *testing.T) {
	const headline = "How we cure the mill's olive oil soap"
	titled := func(title string) edit {
		return onA(set(titlePart, "<title>"+title+"</title>"), set(h1Part, "<h1>"+strings.ReplaceAll(headline, "'", "’")+"</h1>"))
	}
	testDoubts(t, "title.long", titled, []doubt{
		{"a section", headline + " - Questions from our readers - Example", false},
		{"two sections", headline + " | Workshop notes | Cellar and store | Example", false},
		{"a long part of its own", headline + " - and why a whole winter in the cellar is worth it - Example", true},
		{"keywords and no name", headline + " | Cheap soap | Best soap | Buy soap", true},
	})
}
