package rules

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// anchorRules judge the text of links.
func anchorRules() []Rule {
	return []Rule{{
		ID: "link.anchor-empty", Severity: Notice, Title: "Links without text", Local: true,
		When: "A link that is not hidden has no text and no name for screen readers, such as an image's alt or an aria-label, " +
			"and no other link on the page names its target.",
		Why: "Neither a search engine nor a screen reader can tell where it leads.",
		Fix: "Give the link text, or its image an alt.",
		Check: func(p *Pass) {
			eachUnnamedLink(p, func(link *Link) bool { return link.Anchor == "" && !isShareStub(link) }, func(link *Link) {
				// A share button's query differs on every page.
				target, _, _ := strings.Cut(link.URL, "?")
				fault := Fault{
					Message:  "The link to " + short(p, target) + " has no text",
					Evidence: strings.TrimSpace(inRegion(link.Region)), Use: describeLink(link), Subject: target, Cause: target,
				}
				if urls.IsAsset(target) { // A gallery makes one for each picture.
					fault.Message = "A link to a picture or another media file has no text"
					fault.Evidence = "it leads to " + short(p, target)
					fault.Cause = "media"
				}
				p.Report(fault)
			})
		},
	}, {
		ID: "link.anchor-generic", Severity: Notice, Title: "Links with stock text", Local: true,
		When: "An internal link that is not hidden says only a phrase such as “click here”, " +
			"and neither its label nor another link on the page names its target.",
		Why: "Link text tells engines and skimming readers what the target is about.",
		Fix: "Use words that describe the target.",
		Check: func(p *Pass) {
			eachUnnamedLink(p, func(link *Link) bool { return link.Internal && textutil.IsStockPhrase(link.Anchor) }, func(link *Link) {
				text := textutil.Plain(link.Anchor)
				p.Report(Fault{
					Message: "A link says only " + phrase.Quote(text), Evidence: "it leads to " + short(p, link.URL),
					Use: describeLink(link), Subject: link.URL + " " + text, Cause: text,
				})
			})
		},
	}}
}

// eachUnnamedLink has visit called with the links on indexable pages whose text is poor, and
// whose target no link with better text shares. A card's picture or "Read more" repeats its heading's link.
func eachUnnamedLink(p *Pass, isPoor func(*Link) bool, visit func(*Link)) {
	p.EachIndexable(func(page *Page) {
		var named map[string]bool
		for i := range page.Links {
			link := &page.Links[i]
			if link.Kind != storage.LinkAnchor || link.Hidden || !isPoor(link) || !urls.IsWeb(link.URL) || link.URL == page.URL {
				continue
			}
			if named == nil {
				named = map[string]bool{}
				for j := range page.Links {
					if other := &page.Links[j]; other.Described || other.Anchor != "" && !textutil.IsStockPhrase(other.Anchor) {
						named[other.URL] = true
					}
				}
			}
			if !named[link.URL] {
				visit(link)
			}
		}
	})
}

// isShareStub reports whether a link asks another site to share nothing. A script gives it the page's address, and a name.
func isShareStub(link *Link) bool { return !link.Internal && strings.HasSuffix(link.URL, "/share") }
