package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/parse/byline"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func (p *parser) readHeader() {
	for _, line := range p.Header.Values("X-Robots-Tag") {
		p.addRobots("", textutil.Storable(line))
	}
	for _, line := range p.Header.Values("Link") {
		p.readLinkHeader(textutil.Storable(urls.EscapeInvalid(line)))
	}
	p.addRefresh("Refresh", textutil.Storable(urls.EscapeInvalid(p.Header.Get("Refresh"))))
}

// checkInHead notes a tag that should be in the head, if it is not. It is called before the tag's text is kept.
func (p *parser) checkInHead(what string) {
	if p.head != inBody {
		return
	}
	p.strayMetadata = true
	details := &p.doc.Details
	var earlier []string
	switch what {
	case "title":
		details.BodyTitles++
		earlier = details.Titles
	case "description":
		earlier = details.Descriptions
	}
	if len(earlier) == 0 || earlier[0] == "" { // Only the first counts.
		addOnce(&details.OutsideHead, what)
	}
}

// endHead is called at the head's end tag. An earlier end does no harm if only scripts, styles and the like came after it.
func (p *parser) endHead() {
	if p.strayMetadata {
		p.doc.Details.HeadClosedBy = p.headClosedBy
	}
}

// bodyRels are the link types that HTML allows in the body.
var bodyRels = []string{"dns-prefetch", "modulepreload", "pingback", "preconnect", "prefetch", "preload", "prerender", "stylesheet"}

func (p *parser) readMeta() {
	details := &p.doc.Details
	content := textutil.Truncate(collapse(p.attrs.get("content")), maxValue)
	if p.attrs.keyword("http-equiv") == "refresh" {
		p.addRefresh("content", content)
	}
	name, property := p.attrs.keyword("name"), p.attrs.keyword("property")
	if p.head == inBody && name != "generator" && !p.attrs.has("itemprop") {
		p.strayMetadata = true
	}
	switch {
	case name == "description":
		p.checkInHead("description")
		details.Descriptions = append(details.Descriptions, content)
	case name == "viewport":
		details.Viewport = content
	case name == "robots":
		p.addRobots("", content)
		p.checkInHead("robots")
	case strings.Contains(name, "bot") || name == p.Agent && name != "":
		p.addRobots(name, content)
	}
	name = cmp.Or(property, name)
	prefix, _, _ := strings.Cut(name, ":")
	if prefix == "og" || prefix == "twitter" || prefix == "article" || byline.IsTag(name) {
		details.Meta = append(details.Meta, storage.Meta{Name: name, Content: content})
	}
}

func (p *parser) readLinkElement() {
	rel := p.attrs.keyword("rel")
	rels := strings.Fields(rel)
	if p.head == inBody && rel != "" && !slices.ContainsFunc(rels, func(rel string) bool { return slices.Contains(bodyRels, rel) }) {
		p.strayMetadata = true
	}
	switch {
	case slices.Contains(rels, "stylesheet"):
		p.readStylesheet(slices.Contains(rels, "alternate"))
	case slices.ContainsFunc(rels, isIcon):
		p.addResourceURL(reference{kind: string(storage.ResourceImage), attribute: "href", icon: true, spare: true}, p.attrs.trimmed("href"))
	case slices.Contains(rels, "manifest"):
		p.addResource(storage.ResourceManifest, "href")
	case slices.Contains(rels, "modulepreload"):
		p.addResource(storage.ResourceScript, "href")
	case slices.Contains(rels, "preload"):
		p.readPreload()
	case slices.Contains(rels, "author"):
		author := textutil.Truncate(urls.Redact(p.attrs.get("href")), maxValue)
		p.doc.Details.Meta = append(p.doc.Details.Meta, storage.Meta{Name: "author", Content: author})
	default:
		link := reference{list: relationList, attribute: "href", rel: rel, kind: p.attrs.get("hreflang")}
		link.qualified = p.attrs.has("hreflang") || p.attrs.has("lang") || p.attrs.has("media") || p.attrs.has("type")
		p.addRelations(link, p.attrs.trimmed("href"))
	}
}

func (p *parser) addRelations(link reference, href []byte) {
	for _, rel := range slices.Compact(slices.Sorted(strings.FieldsSeq(link.rel))) {
		switch {
		case rel == "canonical":
			p.checkInHead("canonical")
		case rel == "alternate" && link.kind != "":
			p.checkInHead("hreflang")
		case rel == "previous":
			rel = "prev"
		case rel != "next" && rel != "prev":
			continue
		}
		relation := link
		relation.rel = rel
		relation.qualified = link.qualified && rel == "canonical"
		p.addReference(relation, href)
	}
}

var (
	linkEntry     = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^",])*)`)
	linkParameter = regexp.MustCompile(`;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))`)
)

func (p *parser) readLinkHeader(line string) {
	for _, entry := range linkEntry.FindAllStringSubmatch(line, -1) {
		link := reference{list: relationList, attribute: "Link"}
		for _, parameter := range linkParameter.FindAllStringSubmatch(entry[2], -1) {
			switch value := parameter[2] + parameter[3]; strings.ToLower(parameter[1]) {
			case "rel":
				link.rel = strings.ToLower(value)
			case "hreflang":
				link.kind, link.qualified = value, true
			case "lang", "media", "type":
				link.qualified = true
			}
		}
		p.addRelations(link, []byte(entry[1]))
	}
}

var refreshSyntax = regexp.MustCompile(`(?is)^\s*(\d+|\.)[\d.]*[;,\s]\s*[;,]?\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// addRefresh reads a refresh. Only the first that names a URL counts, and one in a noscript is taken as a frame.
func (p *parser) addRefresh(attribute, content string) {
	match := refreshSyntax.FindStringSubmatch(content)
	if match == nil {
		return
	}
	switch url := []byte(strings.TrimSpace(match[2] + match[3] + match[4])); {
	case len(url) == 0:
	case p.noscript:
		p.addReference(reference{list: frameList, attribute: attribute}, url)
	case p.lengths[refreshList] == 0:
		p.addReference(reference{list: refreshList, attribute: attribute}, url)
		p.refreshSeconds, _ = strconv.Atoi(match[1]) // ".5" is 0, and too large a number the largest.
	}
}

// addRobots reads robots directives. In a header, "name:" starts those for one crawler.
func (p *parser) addRobots(agent, directives string) {
	source := p.source()
	tags := []storage.RobotsTag{{Agent: agent, Source: source}}
	inDate := false
	for part := range strings.SplitSeq(strings.ToLower(directives), ",") {
		name, value, hasValue := strings.Cut(part, ":")
		name = strings.TrimSpace(name)
		if hasValue && source == storage.SourceHeader && !takesValue(name) && !strings.ContainsAny(name, " ") {
			tags = append(tags, storage.RobotsTag{Agent: name, Source: source})
			name, value, _ = strings.Cut(value, ":")
			name = strings.TrimSpace(name)
			inDate = false
		}
		tag := &tags[len(tags)-1]
		switch {
		case takesValue(name):
			tag.Directives = append(tag.Directives, name+":"+strings.TrimSpace(value))
			inDate = name == "unavailable_after"
		case inDate && strings.ContainsAny(part, "0123456789"):
			tag.Directives[len(tag.Directives)-1] += "," + part // The comma after a weekday.
			inDate = false
		default:
			inDate = false
			for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ' ' || r == ';' }) {
				if word == "all" || word == "index" || word == "follow" || word == "indexifembedded" || strings.HasPrefix(word, "no") {
					tag.Directives = append(tag.Directives, word)
				}
			}
		}
	}
	for _, tag := range tags {
		if len(tag.Directives) > 0 {
			p.doc.Details.Robots = append(p.doc.Details.Robots, tag)
		}
	}
}

func takesValue(directive string) bool {
	return slices.Contains([]string{"max-snippet", "max-image-preview", "max-video-preview", "unavailable_after"}, directive)
}
