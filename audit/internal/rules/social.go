package rules

import (
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
)

func socialRules() []Rule {
	return []Rule{{
		ID: "social.tags", Severity: Notice, Title: "Missing tags for link previews", Local: true,
		When:  "A page lacks og:title, og:image or twitter:card.",
		Why:   "A link to it in a chat or a feed shows no picture, or the wrong one.",
		Fix:   "Add the tags to the template. X takes the rest of its card from Open Graph.",
		Check: perIndexable(checkSocialTags),
	}, {
		ID: "social.url-mismatch", Severity: Notice, Title: "og:url that differs from the canonical", Local: true,
		When:  "A page's og:url is not its canonical.",
		Why:   "Shares are credited to another URL, and may show that page's preview.",
		Fix:   "Take both from the same field.",
		Check: perIndexable(checkSocialURL),
	}}
}

func checkSocialTags(p *Pass, page *Page) {
	var missing []string
	for _, name := range [...]string{"og:title", "og:image", "twitter:card"} {
		if metaTag(page, name) == "" && (name != "og:image" || metaTag(page, "og:image:url", "og:image:secure_url") == "") {
			missing = append(missing, name)
		}
	}
	if missing != nil {
		p.Report(Fault{Message: "Lacks " + textutil.List(missing), Cause: textutil.List(missing)})
	}
}

func checkSocialURL(p *Pass, page *Page) {
	if url := metaTag(page, "og:url"); url != "" && page.Canonical != "" && urls.NewBase(page.URL).ResolveWeb(url) != page.Canonical {
		p.Report(Fault{Message: "Its og:url is not its canonical", Evidence: "og:url is " + url})
	}
}
