package rules

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// short returns a URL as a message names it.
func short(p *Pass, url string) string { return phrase.URL(p.Home, url) }

// nameOthers names the records other than one, as "/a, /b and 3 more".
func nameOthers(p *Pass, records []*Record, except *Record) string {
	const most = 3
	var names []string
	for _, record := range records[:min(len(records), most+1)] {
		if record != except && len(names) < most {
			names = append(names, short(p, record.URL))
		}
	}
	if rest := len(records) - 1 - len(names); rest > 0 {
		names = append(names, textutil.Number(rest)+" more")
	}
	return textutil.List(names)
}

// describeFailure says how a URL fails, to follow "which" or its name.
func describeFailure(p *Pass, r *Record) string {
	switch {
	case r.Outcome == storage.OutcomeRedirect:
		return fmt.Sprintf("redirects to %s, which %s", short(p, r.FinalURL), describeFailure(p, r.Final()))
	case r.Reason == storage.ReasonClientError || r.Reason == storage.ReasonServerError:
		return "answers " + r.Detail
	case r.Reason == storage.ReasonRedirectLoop:
		return "redirects in a loop"
	}
	return "could not be read: " + r.Detail
}

// linkedFrom says which pages link to a URL.
func linkedFrom(p *Pass, r *Record) string {
	switch {
	case r.Linkers() == 1:
		return "linked from " + short(p, r.BestLinker().URL)
	case r.Linkers() > 1:
		return fmt.Sprintf("linked from %s and %s", short(p, r.BestLinker().URL), textutil.Plural(r.Linkers()-1, "other page"))
	case r.Graph.InSitemap:
		return "listed in a sitemap"
	}
	return ""
}

// describeLink says where on its page a link can be found.
func describeLink(link *Link) string {
	text := "a link without text"
	switch {
	case link.Kind == storage.LinkRefresh:
		return "the page's refresh"
	case link.Anchor != "":
		text = "the link " + phrase.Quote(link.Anchor)
	}
	return text + inRegion(link)
}

func inRegion(link *Link) string {
	if link.Region == "" {
		return ""
	}
	return " in <" + string(link.Region) + ">"
}
