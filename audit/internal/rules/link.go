package rules

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/textcheck"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func linkRules() []Rule {
	return []Rule{{
		ID: "link.broken", Severity: Error, Title: "Broken links", Local: true, Minimal: true,
		When: "A page links to a URL on the site that fails and is no utility URL. One that asks for a login with 401 is fine, " +
			"and a 403 is a warning, since it may be for members.",
		Why: "Visitors reach an error, and the link passes nothing on.",
		Fix: "Correct or remove the link, or bring the target back or redirect it.",
		Check: perOddLink(func(p *Pass, _ *Page, link *Link) {
			unknownIfUnread(p, link)
			target := link.Target
			if !target.Fails() || target.Locked() || target.Utility() {
				return
			}
			fault := Fault{
				Message: fmt.Sprintf("Links to %s, which %s", short(p, target.URL), describeFailure(p, target)),
				Target:  target.URL, Subject: textcheck.WithoutTokens(target.URL),
				Cause: textcheck.WithoutTokens(target.URL), PartOf: certificateCause(target),
			}
			if rule := redirectFailure(target); rule != "" {
				fault.PartOf = engine.CauseID(rule, target.URL)
			}
			if target.Final().Status == http.StatusForbidden {
				fault.Severity = Warning
			}
			if !isMinimal(p) {
				fault.Evidence = describeLink(link)
				fault.Use = fault.Evidence
				fault.Region = link.Region
			}
			p.Report(fault)
		}), AlsoJudges: anyPage,
		FixedAtTarget: func(target *Record) bool { return target.Final() == nil || answers(target.Final()) || target.Locked() },
	}, {
		ID: "link.broken-fragment", Severity: Notice, Title: "Links to a missing part of a page", Local: true,
		When: "No element of the linked page has the link's #fragment as its id or name. " +
			"Fragments for a script are passed over: #!/a, #open-menu, and within a page those of buttons, tabs, hidden or disabled links, " +
			"and of early links whose target an inline script names. " +
			"Within a page that runs scripts, only skip links, links in a sentence and entries beside one that works are judged.",
		Why:   "The visitor lands at the top of the page and has to search.",
		Fix:   "Correct the fragment, or give the element that id.",
		Check: checkFragments, AlsoJudges: anyPage,
	}, {
		ID: "link.internal-nofollow", Severity: Notice, Title: "Internal links marked nofollow", Local: true,
		When: "A link to another indexable page of the site has rel nofollow or sponsored. " +
			"Links that visitors wrote (rel ugc) and links to utility URLs are passed over.",
		Why:   "The link passes no weight to a page that you want found.",
		Fix:   "Remove the rel value, or mark the target noindex if it should stay out of search.",
		Check: perOddLink(checkNofollow), AlsoJudges: anyPage,
	}}
}

func checkNofollow(p *Pass, page *Page, link *Link) {
	if link.Rel == "" || link.Target == nil || !link.Nofollow() || slices.Contains(strings.Fields(link.Rel), "ugc") {
		return
	}
	final := link.Target.Final()
	if !final.OK() || !final.Indexable || final.Utility() || link.Target.Utility() {
		return
	}
	// A variant of a page, such as its reply form, leads back to the page with a link like "Cancel reply".
	if final == page.Record || page.Canonical == final.URL || link.Fragment != "" && samePath(page.URL, final.URL) && !page.Indexable {
		return
	}
	use := describeLink(link)
	p.Report(Fault{
		Message:  "The link to " + short(p, final.URL) + " is marked nofollow",
		Evidence: fmt.Sprintf("%s has rel=%q", use, link.Rel), Use: use, Region: link.Region,
		Target: link.Target.URL, Cause: final.URL, PartOf: engine.CauseID("graph.nofollow-only", final.URL),
	})
}

func samePath(a, b string) bool {
	return urls.Origin(a) == urls.Origin(b) && urls.Path(a) == urls.Path(b)
}

// unknownIfUnread makes the rule unknown for a link's target if the crawl did not read that, and might have.
func unknownIfUnread(p *Pass, link *Link) {
	// A URL that a pattern, a list or a limit left out may have no record.
	leftOut := link.Target == nil && link.Internal && !urls.IsAsset(link.URL)
	if leftOut || link.Target.Unread() && !isDisallowed(link.Target.Final()) {
		p.Unknown(reasonNotRead, urls.Cut(link.URL))
	}
}

// checkFragments keeps the hashes of each page's ids. A link to a page that is yet to come waits for it.
func checkFragments(p *Pass) {
	type reference struct {
		source, target *Record
		fragment       string
		anchor         string
		region         storage.Region
	}
	ids, waiting := map[*Record][]uint64{}, map[*Record][]reference{}
	check := func(ref reference) {
		page := ref.target.Final()
		if page.Abnormal || hasFragment(ids[page], ref.fragment) {
			return
		}
		fault := Fault{URL: ref.source.URL, Target: ref.target.URL, Subject: ref.target.URL + "#" + ref.fragment}
		fault.Use = describeAnchor(ref.anchor, ref.region)
		fault.Evidence = "the HTML as served lacks it, so the link works only if a script adds it; " + fault.Use
		if page == ref.source { // A template's, if other pages have it too.
			fault.Message = fmt.Sprintf("Links to #%s, which is not on the page", ref.fragment)
			fault.Cause = ref.fragment
		} else {
			fault.Message = fmt.Sprintf("Links to #%s on %s, which has no such id", ref.fragment, short(p, page.URL))
			fault.Cause = page.URL + "#" + ref.fragment
		}
		p.Report(fault)
	}
	p.EachPage(func(page *Page) {
		hashes := make([]uint64, len(page.Details.IDs))
		for i, id := range page.Details.IDs {
			hashes[i] = xxhash.Sum64String(id)
		}
		slices.Sort(hashes)
		if len(hashes) > 0 {
			ids[page.Record] = hashes
		}
		for _, ref := range waiting[page.Record] {
			check(ref)
		}
		delete(waiting, page.Record)
		for i := range page.Links {
			link := &page.Links[i]
			if link.Fragment == "" || !link.Internal || isForScript(page, hashes, i) {
				continue
			}
			if link.Target == nil || !link.Target.Final().OK() {
				unknownIfUnread(p, link)
				continue
			}
			ref := reference{page.Record, link.Target, textcheck.NamedPart(link.Fragment), link.Anchor, link.Region}
			switch final := link.Target.Final(); {
			case ref.fragment == "" || final.Utility(): // The rule is shown no utility page.
			case final.Index <= page.Index:
				check(ref)
			default:
				ref.fragment = strings.Clone(ref.fragment)
				ref.anchor = strings.Clone(ref.anchor)
				waiting[final] = append(waiting[final], ref)
			}
		}
	})
}

func hasFragment(ids []uint64, fragment string) bool {
	has := func(id string) bool {
		_, found := slices.BinarySearch(ids, xxhash.Sum64String(id))
		return found
	}
	// Pages rendered from Markdown by GitHub's rules prefix their ids, and find them by script.
	return has(fragment) || has(urls.Unescape(fragment)) || has("user-content-"+urls.Unescape(fragment))
}
