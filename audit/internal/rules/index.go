package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func indexRules() []Rule {
	return []Rule{{
		ID: "index.nofollow", Severity: Warning, Title: "Pages marked nofollow", Local: true, Minimal: true,
		When: "A meta tag or header says nofollow on a page that is not noindex.",
		Why:  "Engines follow none of the page's links.",
		Fix:  "Remove the directive, and mark single links nofollow where needed.",
		Check: perPage(func(p *Pass, page *Page) {
			if directiveValues(page.Record, "nofollow") != nil && !isNoindex(page.Record) && conflictingDirective(page) != "follow" {
				p.Report(Fault{Message: "Tells crawlers to follow none of its links", Evidence: directiveSources(page, "nofollow")})
			}
		}),
	}, {
		ID: "index.conflict", Severity: Warning, Title: "Robots directives that disagree", Local: true,
		When: "A meta tag and the X-Robots-Tag header say the opposite of each other.",
		Why:  "The stricter one wins, and a header is easy to overlook.",
		Fix:  "Keep the one that you mean.",
		Check: perPage(func(p *Pass, page *Page) {
			if name := conflictingDirective(page); name != "" {
				var tags []string
				for _, tag := range page.Details.Robots {
					tags = append(tags, describeTag(tag))
				}
				message := fmt.Sprintf("Its meta tag and its header disagree on %s, and no%[1]s wins", name)
				p.Report(Fault{Message: message, Evidence: phrase.Join(tags...), Cause: name})
			}
		}),
	}, {
		ID: "index.blocked", Severity: Notice, Title: "Linked URLs that robots.txt disallows", Minimal: true, NeedsLive: LiveRobots,
		When: "A page links to a URL that robots.txt keeps this crawler from.",
		Why:  "An engine that the line applies to cannot read it or see a noindex on it, though it may still list its bare URL.",
		Fix:  "Narrow the Disallow line if the page should be found. If not, this is as it should be.",
		Check: func(p *Pass) {
			needsRobots(p)
			eachRecord(p, func(r *Record) {
				// Told to ignore robots.txt, the crawl has read what it disallows.
				if r.Linkers == 0 && !usageOf(p, r).linked || !isDisallowed(r) && !p.Options.IgnoreRobots {
					return
				}
				file := robotsFor(p, r.URL)
				if verdict := file.Check(p.Options.UserAgent.Name, r.URL); !verdict.Allowed && !file.blocksAll() {
					linked := "linked by way of a redirect"
					if r.Linkers > 0 {
						linked = linkedFrom(p, r)
					}
					p.Report(Fault{
						URL: r.URL, Message: "Is linked, but disallowed by " + file.cite(p, verdict.Line),
						Evidence: phrase.Join(linked, verdict.Advice()), Cause: file.key(verdict.Line),
					})
				}
			})
		},
	}, {
		ID: "index.blocked-resource", Severity: Warning, Title: "Styles, scripts and images that robots.txt disallows", Local: true,
		When:  "An indexable page loads a stylesheet, script or image that the site's robots.txt keeps from Googlebot.",
		Why:   "Engines that render the page see it broken, and the image stays out of image search.",
		Fix:   "Allow those paths in robots.txt.",
		Check: checkBlockedResources,
	}, {
		ID: "index.snippet-limited", Severity: Warning, Title: "Pages that may not be quoted", Local: true, Minimal: true,
		When:  "An indexable page says nosnippet, or has a max-snippet under {snippet_characters}.",
		Why:   "Results show little or no text from it, and it is kept out of Google's AI answers.",
		Fix:   "Remove the directive, and mark just the parts to withhold with data-nosnippet.",
		Check: perIndexable(checkSnippets),
	}, {
		ID: "index.other-directive", Severity: Notice, Title: "Other limiting directives", Local: true, Minimal: true,
		When: "A page says noimageindex, notranslate or unavailable_after, or says noarchive to Bing.",
		Why: "Each limits how engines show the page, and is easily left in a template. " +
			"Google ignores noarchive, but it keeps a page out of Bing's AI answers.",
		Fix:   "Remove those that are not meant.",
		Check: perPage(checkOtherDirectives),
	}}
}

// directiveSources says where a page has a directive.
func directiveSources(page *Page, name string) string {
	var sources []string
	for _, tag := range page.Details.Robots {
		if slices.ContainsFunc(tag.Directives, func(d string) bool {
			return scheme(d) == name || d == "none" && (name == "noindex" || name == "nofollow")
		}) {
			sources = append(sources, describeTag(tag))
		}
	}
	return phrase.Join(sources...)
}

func describeTag(tag storage.RobotsTag) string {
	directives := strings.Join(tag.Directives, ", ")
	if tag.Source != storage.SourceHeader {
		return fmt.Sprintf("<meta name=%q content=%q>", cmp.Or(tag.Agent, "robots"), directives)
	}
	if tag.Agent != "" {
		directives = tag.Agent + ": " + directives
	}
	return "X-Robots-Tag: " + directives
}

// conflictingDirective returns "index" or "follow" if a header and a meta tag disagree on it.
func conflictingDirective(page *Page) string {
	says := func(header bool, directives ...string) bool {
		return slices.ContainsFunc(page.Details.Robots, func(tag storage.RobotsTag) bool {
			return tag.Agent == "" && (tag.Source == storage.SourceHeader) == header &&
				slices.ContainsFunc(tag.Directives, func(d string) bool { return slices.Contains(directives, d) })
		})
	}
	for _, name := range [...]string{"index", "follow"} {
		for _, header := range [...]bool{true, false} {
			if says(header, name, "all") && says(!header, "no"+name, "none") {
				return name
			}
		}
	}
	return ""
}

func checkBlockedResources(p *Pass) {
	needsRobots(p)
	p.EachIndexable(func(page *Page) {
		eachResource(page, func(kind, url string) {
			file := robotsFor(p, url)
			if kind != "stylesheet" && kind != "script" && kind != "image" ||
				len(file.text) == 0 || strings.HasPrefix(urls.Path(url), "/cdn-cgi/") {
				return
			}
			if verdict := file.Check(googlebot, url); !verdict.Allowed && robotsFor(p, page.URL).Check(googlebot, page.URL).Allowed {
				p.Report(Fault{
					Message:  "Loads files that are disallowed by " + file.cite(p, verdict.Line),
					Evidence: fmt.Sprintf("the %s %s", kind, short(p, url)), Subject: verdict.Line.Text, Cause: file.key(verdict.Line),
				})
			}
		})
	})
}

func checkSnippets(p *Pass, page *Page) {
	small := func(value string) bool {
		characters, err := strconv.Atoi(value)
		return err == nil && characters >= 0 && characters < p.Thresholds.SnippetCharacters
	}
	limits := directiveValues(page.Record, "max-snippet")
	if directiveValues(page.Record, "nosnippet") != nil {
		p.Report(Fault{Message: "Forbids snippets with nosnippet", Evidence: directiveSources(page, "nosnippet"), Cause: "nosnippet"})
	} else if i := slices.IndexFunc(limits, small); i >= 0 {
		p.Report(Fault{
			Message: "Limits snippets with max-snippet:" + limits[i], Evidence: directiveSources(page, "max-snippet"), Cause: limits[i],
		})
	}
}

func checkOtherDirectives(p *Pass, page *Page) {
	if isNoindex(page.Record) {
		return
	}
	for _, name := range [...]string{"noimageindex", "notranslate", "unavailable_after"} {
		if directiveValues(page.Record, name) != nil {
			p.Report(Fault{Message: "Has the directive " + name, Evidence: directiveSources(page, name), Subject: name, Cause: name})
		}
	}
	// Beside nocache, Bing goes by that, and still cites the page.
	if name := "noarchive"; tellsBing(page, name) && !tellsBing(page, "nocache") {
		p.Report(Fault{
			Message:  "Has the directive noarchive, which Google ignores, but which keeps it out of Bing's AI answers",
			Evidence: directiveSources(page, name), Subject: name, Cause: name,
		})
	}
}

// tellsBing reports whether a page has a directive for all crawlers or for Bing's.
func tellsBing(page *Page, directive string) bool {
	if len(page.Details.Robots) == 0 { // A minimal crawl keeps the directives without their tags.
		return slices.Contains(page.Robots, directive)
	}
	return slices.ContainsFunc(page.Details.Robots, func(tag storage.RobotsTag) bool {
		return (tag.Agent == "" || tag.Agent == "bingbot") && slices.Contains(tag.Directives, directive)
	})
}
