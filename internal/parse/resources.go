package parse

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/storage"
)

func (p *parser) addResource(kind storage.ResourceKind, attribute string) {
	p.addResourceURL(reference{kind: string(kind), attribute: attribute}, p.attrs.trimmed(attribute))
}

func (p *parser) addResourceURL(resource reference, url []byte) {
	if len(url) == 0 {
		return
	}
	resource.list = resourceList
	resource.rel = p.attrs.keyword("rel")
	resource.spare = resource.spare || p.noscript
	resource.unloaded = p.noscript && resource.kind == string(storage.ResourceImage)
	p.addReference(resource, url)
}

// addLazyResource adds a resource by its attribute or, if that has no address, by the one that a script would put there.
func (p *parser) addLazyResource(resource reference) {
	url := p.attrs.trimmed(resource.attribute)
	p.addResourceURL(resource, url)
	if isAddress(url) {
		return
	}
	for _, attr := range p.attrs {
		if lazy := bytes.TrimSpace(attr.Value); standsIn(attr.Name, resource.attribute) && isRooted(lazy) {
			resource.attribute = string(attr.Name)
			p.addResourceURL(resource, lazy)
			return
		}
	}
}

// standsIn reports whether an attribute is named like one that holds another's value until a script needs it, as
// data-src and data-lazy-src do.
func standsIn(name []byte, attribute string) bool {
	prefix, ok := bytes.CutSuffix(name, []byte(attribute))
	return ok && bytes.HasSuffix(prefix, []byte("-")) && (bytes.HasPrefix(prefix, []byte("data-")) || bytes.Contains(prefix, []byte("lazy")))
}

// namesFile matches a relative address that ends in the extension of a picture, or of a program that serves one.
var namesFile = regexp.MustCompile(`(?i)^[^'"+(){}]+\.(?:avif|bmp|gif|ico|jpe?g|png|svg|webp|php|as[hp]x)(?:$|\?)`)

// joinsFiles matches two addresses in one value, such as a plain picture's and a sharper one's.
var joinsFiles = regexp.MustCompile(`\.[a-zA-Z]{3,4}(?:\||[+,;]\s*https?://)`)

// isWholeAddress reports whether a value that only a script reads is a picture's address, and no code, setting or id.
func isWholeAddress(value []byte) bool {
	isList := bytes.ContainsAny(value, "|+,;") && joinsFiles.Match(value)
	return !isList && (isRooted(value) || namesFile.Match(value))
}

// isRooted reports whether a value starts as only an address does.
func isRooted(value []byte) bool {
	return bytes.HasPrefix(value, []byte("https://")) || bytes.HasPrefix(value, []byte("http://")) ||
		bytes.HasPrefix(value, []byte("/")) || bytes.HasPrefix(value, []byte("./")) || bytes.HasPrefix(value, []byte("../"))
}

func (p *parser) readScript(open *element) {
	switch kind, _, _ := strings.Cut(p.attrs.keyword("type"), ";"); {
	case strings.TrimSpace(kind) == "application/ld+json":
		open.onClose |= readJSONLD
	case kind == "" || kind == "module" || strings.HasSuffix(kind, "script"):
		p.doc.Details.Scripts++
		if !otherLanguage.MatchString(kind) {
			p.addLazyResource(reference{kind: string(storage.ResourceScript), attribute: "src", spare: p.attrs.has("nomodule")})
		}
	}
}

// otherLanguage matches the types that no browser loads. Others that end in "script" are JavaScript, or a loader's name for it.
var otherLanguage = regexp.MustCompile(`(?:vb|type|coffee)script$`)

// readPlayer reads a video or an audio element, or a source or a track in one.
func (p *parser) readPlayer() {
	p.addLazyResource(reference{kind: string(storage.ResourceMedia), attribute: "src"})
	p.addLazyResource(reference{kind: string(storage.ResourceImage), attribute: "poster"})
}

func (p *parser) readInlineFrame() {
	p.addLazyResource(reference{kind: string(storage.ResourceFrame), attribute: "src", hidden: p.noscript || p.looks.hidden || p.isPixel()})
}

// readDrawingPart reads an image or a use element in SVG. Most of the latter name a part of their own page.
func (p *parser) readDrawingPart() {
	attribute := "href"
	if !p.attrs.has(attribute) {
		attribute = "xlink:href"
	}
	if url := p.attrs.trimmed(attribute); isFetched(url) {
		p.addResourceURL(reference{kind: string(storage.ResourceImage), attribute: attribute}, url)
	}
}

// isFetched reports whether a value is the address of something outside the page.
func isFetched(url []byte) bool { return isAddress(url) && url[0] != '#' }

func isIcon(rel string) bool {
	return rel == "icon" || rel == "apple-touch-icon" || rel == "apple-touch-icon-precomposed" || rel == "mask-icon"
}

func (p *parser) readStylesheet(isAlternate bool) {
	applies := fitsScreen(p.attrs.get("media")) || p.attrs.has("onload") // A handler that sets the media makes it load without blocking.
	isSpare := !applies || isAlternate || p.attrs.has("disabled")
	p.addLazyResource(reference{kind: string(storage.ResourceStylesheet), attribute: "href", spare: isSpare})
}

func (p *parser) readPreload() {
	preload := reference{attribute: "href", spare: !fitsScreen(p.attrs.get("media"))}
	switch as := p.attrs.keyword("as"); as {
	case "style":
		preload.kind = string(storage.ResourceStylesheet)
	case "font", "script":
		preload.kind = as
	default: // An image counts where it is shown. Frameworks preload their tracking pixels too.
		return
	}
	p.addResourceURL(preload, p.attrs.trimmed("href"))
}

// namesBackground reports whether an attribute is one that may hold the address of an element's background.
func namesBackground(name []byte) bool {
	switch string(name) {
	case "background", "data-bg", "data-bg-image", "data-bg-src", "data-bg-url", "data-bg-hidpi", "data-bg-multi", "data-bgimage",
		"data-background", "data-background-image", "data-background-src", "data-lazy-bg", "data-lazy-background", "data-lazyload-bg":
		return true
	}
	return false
}

// readBackgrounds adds the images that an element's inline style names, and those that a script would put there.
func (p *parser) readBackgrounds() {
	for _, attr := range p.attrs {
		isStyle := string(attr.Name) == "style"
		if !isStyle && !namesBackground(attr.Name) {
			continue
		}
		image := reference{kind: string(storage.ResourceImage), attribute: string(attr.Name)}
		image.spare = p.unseen || image.attribute == "data-bg-hidpi"
		switch value := bytes.TrimSpace(attr.Value); {
		case bytes.Contains(value, []byte("url(")) || bytes.Contains(value, []byte("URL(")):
			p.addStyleURLs(image, value)
		case !isStyle && isWholeAddress(value):
			p.addResourceURL(image, value)
		}
	}
}

// stylePart matches a comment, the name of a property, or a url(), whose address is in one of the groups.
var stylePart = regexp.MustCompile(`(?is)/\*.*?(?:\*/|$)|[\w-]+\s*:|url\(\s*(?:"([^"]*)"|'([^']*)'|([^\s"'()]*))\s*\)`)

func (p *parser) addStyleURLs(image reference, style []byte) {
	isVariable, isSpare := false, image.spare
	for _, part := range stylePart.FindAllSubmatch(style, maxListed) {
		if bytes.HasSuffix(part[0], []byte(":")) {
			isVariable = bytes.HasPrefix(part[0], []byte("--"))
			image.spare = isSpare || isVariable
			continue
		}
		// A variable's relative address starts from the style sheet that uses it. An escape is rare, and not read.
		url := bytes.TrimSpace(bytes.Join(part[1:], nil))
		if isFetched(url) && !bytes.Contains(url, []byte(`\`)) && (!isVariable || isRooted(url) && url[0] != '.') {
			p.addResourceURL(image, url)
			image.spare = true // The others may be for other screens.
		}
	}
}
