package audit

import (
	"cmp"
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// incomplete says why the crawl does not show the whole site, or is empty if it does.
func (s *site) incomplete() string { return s.report.Missed }

// short returns a URL as a message names it.
func (s *site) short(url string) string { return clip(urls.Short(s.home, url), 200) }

// others names the records other than one, as "/a, /b and 3 more".
func (s *site) others(records []*Record, except *Record) string {
	const most = 3
	var names []string
	for _, record := range records[:min(len(records), most+1)] {
		if record != except && len(names) < most {
			names = append(names, s.short(record.URL))
		}
	}
	if rest := len(records) - 1 - len(names); rest > 0 {
		names = append(names, textutil.Number(rest)+" more")
	}
	return textutil.List(names)
}

// failure says how a URL fails, to follow "which" or its name.
func (s *site) failure(r *Record) string {
	switch {
	case r.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("redirects to %s, which %s", s.short(r.FinalURL), s.failure(r.final))
	case r.Reason == storage.ReasonClientError || r.Reason == storage.ReasonServerError:
		return "answers " + r.Detail
	case r.Reason == storage.ReasonRedirectLoop:
		return "redirects in a loop"
	}
	return "could not be read: " + r.Detail
}

// linkedFrom says which pages link to a URL.
func (s *site) linkedFrom(r *Record) string {
	switch {
	case r.linkers == 1:
		return "linked from " + s.short(r.linker.URL)
	case r.linkers > 1:
		return fmt.Sprintf("linked from %s and %s", s.short(r.linker.URL), textutil.Plural(r.linkers-1, "other page"))
	case r.Graph.InSitemap:
		return "listed in a sitemap"
	}
	return ""
}

// describe says where on its page a link can be found.
func (l *Link) describe() string {
	text := "a link without text"
	switch {
	case l.Kind == storage.LinkRefresh:
		return "the page's refresh"
	case l.Anchor != "":
		text = "the link " + quote(l.Anchor)
	}
	return text + l.where()
}

func (l *Link) where() string {
	if l.Region == "" {
		return ""
	}
	return " in <" + string(l.Region) + ">"
}

func times(n int) string {
	return cmp.Or(map[int]string{1: "once", 2: "twice"}[n], textutil.Number(n)+" times")
}

func quote(text string) string { return "“" + clip(text, 240) + "”" }

// clip makes a site's text fit to store, and no longer than a limit.
func clip(text string, limit int) string {
	if len(text) > limit {
		text = textutil.Truncate(text, limit) + "…"
	}
	return textutil.Storable(text)
}

// joined puts "; " between the parts that are not empty.
func joined(parts ...string) string {
	text := ""
	for _, part := range parts {
		if text != "" && part != "" {
			text += "; "
		}
		text += part
	}
	return text
}
