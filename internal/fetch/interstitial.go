package fetch

import (
	"bytes"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// An interstitial says a sentence or two, and links at most to its vendor.
const (
	maxInterstitialWords = 80
	maxInterstitialLinks = 3
)

// The markers of the interstitials that answer 200 and set no header.
const (
	imunifyField    = "wsidchk"
	fastlyAssets    = "/_fs-ch-"
	akamaiContainer = "sec-if-cpt-container"
)

// isInterstitial reports whether a body is such a page: short, next to empty, and with the marker where
// the vendor puts it. Real pages quote the markers, and have them in their links.
func isInterstitial(body []byte) bool {
	has := markerTest(body)
	if len(body) >= maxInterstitial || !has(imunifyField) && !has(fastlyAssets) && !has(akamaiContainer) {
		return false
	}
	page := readOutline(body)
	if page.words > maxInterstitialWords || page.links > maxInterstitialLinks {
		return false
	}
	return page.isImunify() || page.isFastly() || slices.Contains(page.names, akamaiContainer)
}

// pageOutline is what tells an interstitial from a page.
type pageOutline struct {
	title        string
	words, links int
	// names are the ids and names of its elements.
	names []string
	// assets are the URLs of its external scripts and stylesheets.
	assets []string
	// scripts are the inline ones.
	scripts []string
}

func readOutline(body []byte) pageOutline {
	var page pageOutline
	var opened string // by the token before
	tokenizer := html.NewTokenizer(bytes.NewReader(body))
	for tokenizer.Next() != html.ErrorToken {
		token := tokenizer.Token()
		parent := opened
		opened = ""
		switch token.Type {
		case html.StartTagToken, html.SelfClosingTagToken:
			opened = token.Data
			page.addTag(token)
		case html.TextToken:
			page.addText(parent, token.Data)
		default:
		}
	}
	return page
}

func (p *pageOutline) addTag(tag html.Token) {
	for _, attribute := range tag.Attr {
		switch {
		case attribute.Key == "id", attribute.Key == "name" && tag.Data == "input":
			p.names = append(p.names, attribute.Val)
		case attribute.Key == "href" && tag.Data == "a":
			p.links++
		case attribute.Key == "href" && tag.Data == "link", attribute.Key == "src" && tag.Data == "script":
			p.assets = append(p.assets, attribute.Val)
		}
	}
}

func (p *pageOutline) addText(parent, text string) {
	switch parent {
	case "title":
		p.title += text
	case "script":
		p.scripts = append(p.scripts, text)
	case "style", "noscript":
	default:
		p.words += textutil.Count(text)
	}
}

// isImunify recognises Imunify360's page, which builds its form in a script. The title is translated, so in
// other languages what sets it apart from an application's shell is that it loads nothing.
func (p *pageOutline) isImunify() bool {
	inScript := slices.ContainsFunc(p.scripts, func(script string) bool { return strings.Contains(script, imunifyField) })
	inForm := slices.Contains(p.names, imunifyField+"-form") || slices.Contains(p.names, imunifyField)
	return (inScript || inForm) && (strings.Contains(p.title, "One moment, please") || len(p.assets) == 0)
}

// isFastly ignores the two scripts that Fastly has sites add to their own pages.
func (p *pageOutline) isFastly() bool {
	return slices.ContainsFunc(p.assets, func(url string) bool {
		path, _, _ := strings.Cut(url, "?")
		embedded := strings.HasSuffix(path, "/assets/script.js") || strings.HasSuffix(path, "/challenge.js")
		return strings.Contains(path, fastlyAssets) && (!embedded || strings.Contains(p.title, "Client Challenge"))
	})
}
