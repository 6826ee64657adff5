package parse

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// texts are the finished channels.
type texts [2]string

// trim returns a stretch without the white space at its ends.
func (t *texts) trim(s stretch) stretch {
	text := t[s.channel]
	for s.start < s.end && isSpace(text[s.start]) {
		s.start++
	}
	for s.start < s.end && isSpace(text[s.end-1]) {
		s.end--
	}
	return s
}

// of returns up to limit bytes of a stretch, or of label if that has no text.
func (t *texts) of(s stretch, label string, limit int) string {
	s = t.trim(s)
	return oneLine(cmp.Or(t[s.channel][s.start:s.end], collapse(label)), limit)
}

// finish turns stretches into strings, and references into URLs.
func (p *parser) finish() Page {
	page, details := &p.page, &p.page.Details
	text := texts{string(p.text[shown]), string(p.text[unshown])}
	page.Text = strings.TrimRight(text[shown], " \n")
	from := 0
	for _, menu := range append(p.menus, span{start: len(text[shown])}) {
		page.WordCount += textutil.Count(text[shown][from:menu.start])
		from = menu.end
	}
	if p.main.rank > 0 {
		details.Main = &storage.Span{Start: min(p.main.start, len(page.Text)), End: min(p.main.end, len(page.Text))}
	}
	for _, heading := range p.headings {
		details.Headings = append(details.Headings, storage.Heading{Level: heading.level, Text: text.of(heading.text, heading.label, maxValue)})
	}

	own := urls.NewBase(p.URL)
	base := urls.NewBase(p.URL)
	if len(details.Bases) > 0 {
		// One that is too long to crawl would be copied into every link.
		if url := own.ResolveWeb(details.Bases[0]); url != "" && !urls.TooLong(url) {
			base = urls.NewBase(url)
		}
	}
	base.Charset = legacyCharset(p.Charset)
	p.resolveLinks(base, &text)
	p.resolveRefresh(own, base)
	p.resolveDetails(own, base)
	p.finishStructuredData(base)
	return *page
}

func (p *parser) resolveLinks(base *urls.Base, text *texts) {
	hrefs := string(p.hrefs)
	p.page.Links = make([]storage.Link, len(p.links), len(p.links)+1)
	room := maxURLBytes
	for i := range p.links {
		if room < 0 && p.MaxLinks >= 0 {
			p.page.Links, p.page.LinksOmitted = p.page.Links[:i], p.page.LinksOmitted+len(p.links)-i
			break
		}
		pending, link := &p.links[i], &p.page.Links[i]
		link.Anchor = text.of(pending.text, pending.label, maxAnchor)
		if s := text.trim(pending.text); s.channel == shown && s.start < s.end {
			link.Text = storage.Span{Start: s.start, End: s.end}
		}
		link.Rel, link.Region, link.Kind = pending.rel, pending.region, pending.kind
		href := hrefs[pending.href.start:pending.href.end]
		if link.Kind == storage.LinkScript {
			link.Href = textutil.Truncate(collapse(urls.Redact(href)), maxAnchor)
			continue
		}
		target, err := base.Resolve(href)
		if link.URL, link.Fragment = target.URL, target.Fragment; !target.Web {
			link.URL = textutil.Truncate(link.URL, maxValue) // A data: URL can be a whole file.
		}
		if room -= len(link.URL); err != nil || target.Exact != "" {
			link.Href = textutil.Truncate(urls.Redact(href), maxValue)
		}
	}
}

func (p *parser) resolveRefresh(own, base *urls.Base) {
	if p.refresh == nil {
		return
	}
	if p.refresh.Source == storage.SourceHeader {
		base = own
	}
	if p.refresh.URL = base.ResolveWeb(p.refresh.URL); p.refresh.URL != "" && p.refresh.URL != p.URL {
		p.page.Details.Refresh = p.refresh
		p.page.Links = append(p.page.Links, storage.Link{URL: p.refresh.URL, Kind: storage.LinkRefresh})
	}
}

func (p *parser) resolveDetails(own, base *urls.Base) {
	room := maxURLBytes
	resolve := func(base *urls.Base, ref string) string {
		if ref == "" || strings.HasPrefix(ref, "data:") { // An empty one would resolve to the page itself.
			return ""
		}
		if room < 0 {
			p.truncate("urls")
			return ""
		}
		url := base.ResolveWeb(ref)
		room -= len(url)
		return url
	}
	details := &p.page.Details
	for i := range details.Relations {
		relation := &details.Relations[i]
		if relation.Source == storage.SourceHeader {
			relation.URL = resolve(own, relation.Href)
		} else {
			relation.URL = resolve(base, relation.Href)
		}
		relation.Href = urls.Redact(relation.Href)
	}
	for i := range details.Images {
		details.Images[i].URL = resolve(base, details.Images[i].URL)
	}
	for i := range details.Resources {
		details.Resources[i].URL = resolve(base, details.Resources[i].URL)
	}
	details.Resources = slices.DeleteFunc(details.Resources, func(r storage.Resource) bool { return r.URL == "" })
	for i := range details.Forms {
		details.Forms[i].Action = cmp.Or(resolve(base, details.Forms[i].Action), details.Forms[i].Action, p.URL)
	}
	for i, frame := range p.page.Frames {
		p.page.Frames[i] = resolve(base, frame)
	}
	p.page.Frames = slices.DeleteFunc(p.page.Frames, func(url string) bool { return url == "" })
}
