package parse

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// This file reads what a page declares about itself, in tags and in headers.

func (p *parser) readHeader() {
	for _, line := range p.Header.Values("X-Robots-Tag") {
		p.addRobots("", textutil.Storable(line), storage.SourceHeader)
	}
	for _, line := range p.Header.Values("Link") {
		p.readLinkHeader(textutil.Storable(urls.EscapeInvalid(line)))
	}
	p.refresh = parseRefresh(textutil.Storable(urls.EscapeInvalid(p.Header.Get("Refresh"))), storage.SourceHeader)
}

func (p *parser) checkInHead(what string) {
	if details := &p.page.Details; p.head == inBody && !slices.Contains(details.OutsideHead, what) {
		details.OutsideHead = append(details.OutsideHead, what)
	}
}

func (p *parser) readMeta() {
	details := &p.page.Details
	content := textutil.Truncate(collapse(p.attrs.get("content")), maxValue)
	if p.attrs.keyword("http-equiv") == "refresh" {
		if refresh := parseRefresh(content, p.source()); refresh != nil && p.noscript {
			list(p, "frames", &p.page.Frames, refresh.URL)
		} else if p.refresh == nil {
			p.refresh = refresh
		}
	}
	name, property := p.attrs.keyword("name"), p.attrs.keyword("property")
	switch {
	case name == "description":
		details.Descriptions = append(details.Descriptions, content)
		p.checkInHead("description")
	case name == "viewport":
		details.Viewport = content
	case name == "robots":
		p.addRobots("", content, p.source())
		p.checkInHead("robots")
	case strings.Contains(name, "bot") || name == p.Agent && name != "":
		p.addRobots(name, content, p.source())
	}
	if name = cmp.Or(property, name); isSocial(name) {
		details.Meta = append(details.Meta, storage.Meta{Name: name, Content: content})
	}
}

func isSocial(name string) bool {
	prefix, _, _ := strings.Cut(name, ":")
	return prefix == "og" || prefix == "twitter" || prefix == "article" || name == "author" || name == "date"
}

func (p *parser) readLinkElement() {
	rel, href := p.attrs.keyword("rel"), p.attrs.get("href")
	switch rels := strings.Fields(rel); {
	case slices.Contains(rels, "stylesheet"):
		p.addResource(storage.ResourceStylesheet, href)
	case slices.Contains(rels, "icon"):
		p.addResource(storage.ResourceImage, href)
	case slices.Contains(rels, "author"):
		p.page.Details.Meta = append(p.page.Details.Meta, storage.Meta{Name: "author", Content: textutil.Truncate(urls.Redact(href), maxValue)})
	default:
		p.addRelations(rel, storage.Relation{
			Href: href, Hreflang: p.attrs.get("hreflang"), Source: p.source(),
			Qualified: p.attrs.has("hreflang") || p.attrs.has("lang") || p.attrs.has("media") || p.attrs.has("type"),
		})
	}
}

// addRelations adds a link once for each of its rels that matter.
func (p *parser) addRelations(rels string, link storage.Relation) {
	for _, rel := range slices.Compact(slices.Sorted(strings.FieldsSeq(rels))) {
		relation := link
		relation.Rel, relation.Qualified = strings.TrimSuffix(rel, "ious"), link.Qualified && rel == "canonical"
		switch {
		case rel == "canonical":
			p.checkInHead("canonical")
		case rel == "alternate" && link.Hreflang != "":
			p.checkInHead("hreflang")
		case rel != "next" && rel != "prev" && rel != "previous":
			continue
		}
		list(p, "relations", &p.page.Details.Relations, relation)
	}
}

var (
	linkEntry     = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^",])*)`)
	linkParameter = regexp.MustCompile(`;\s*([\w-]+)\s*=\s*(?:"([^"]*)"|([^;\s]*))`)
)

func (p *parser) readLinkHeader(line string) {
	for _, entry := range linkEntry.FindAllStringSubmatch(line, -1) {
		relation, rels := storage.Relation{Href: entry[1], Source: storage.SourceHeader}, ""
		for _, parameter := range linkParameter.FindAllStringSubmatch(entry[2], -1) {
			switch value := parameter[2] + parameter[3]; strings.ToLower(parameter[1]) {
			case "rel":
				rels = strings.ToLower(value)
			case "hreflang":
				relation.Hreflang, relation.Qualified = value, true
			case "lang", "media", "type":
				relation.Qualified = true
			}
		}
		p.addRelations(rels, relation)
	}
}

var refreshSyntax = regexp.MustCompile(`(?is)^\s*(\d+|\.)[\d.]*[;,\s]\s*[;,]?\s*(?:url\s*=\s*)?(?:'([^']*)|"([^"]*)|(.*))`)

// parseRefresh returns a refresh that names a URL, or nil.
func parseRefresh(content string, source storage.Source) *storage.Refresh {
	match := refreshSyntax.FindStringSubmatch(content)
	if match == nil {
		return nil
	}
	url := strings.TrimSpace(match[2] + match[3] + match[4])
	if url == "" {
		return nil
	}
	seconds, _ := strconv.Atoi(match[1]) // ".5" is 0, and too large a number the largest.
	return &storage.Refresh{URL: url, Seconds: seconds, Source: source}
}

// addRobots reads a list of robots directives. In a header, "name:" starts those
// for one crawler.
func (p *parser) addRobots(agent, list string, source storage.Source) {
	tags := []storage.RobotsTag{{Agent: agent, Source: source}}
	inDate := false
	for part := range strings.SplitSeq(strings.ToLower(list), ",") {
		name, value, hasValue := strings.Cut(part, ":")
		name = strings.TrimSpace(name)
		if hasValue && source == storage.SourceHeader && !takesValue(name) && !strings.ContainsAny(name, " ") {
			tags = append(tags, storage.RobotsTag{Agent: name, Source: source})
			name, value, _ = strings.Cut(value, ":")
			name, inDate = strings.TrimSpace(name), false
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
				if isDirective(word) {
					tag.Directives = append(tag.Directives, word)
				}
			}
		}
	}
	for _, tag := range tags {
		if len(tag.Directives) > 0 {
			p.page.Details.Robots = append(p.page.Details.Robots, tag)
		}
	}
}

func takesValue(directive string) bool {
	switch directive {
	case "max-snippet", "max-image-preview", "max-video-preview", "unavailable_after":
		return true
	}
	return false
}

func isDirective(word string) bool {
	return word == "all" || word == "index" || word == "follow" || word == "indexifembedded" || strings.HasPrefix(word, "no")
}
