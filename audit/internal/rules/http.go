package rules

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit/internal/engine"
	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
	"github.com/sitewalk-go/sitewalk/diagnosis"
	"github.com/sitewalk-go/sitewalk/internal/model/assess"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

func httpRules() []Rule {
	stillFails := func(_ *Pass, r *Record) bool { return r.Fails() }
	return []Rule{{
		ID: "http.4xx", Severity: Error, Title: "URLs that answer 4xx", Local: true, Minimal: true,
		When:  "A URL answers 4xx other than 401, and no link, redirect, canonical or hreflang leads to it.",
		Why:   "Whoever still has the address, from a sitemap or a bookmark, gets an error.",
		Fix:   "Restore or redirect the page, or take it out of the sitemap or list that names it.",
		Check: perRecord(checkUnlinkedFailures), StillPresent: stillFails,
	}, {
		ID: "http.5xx", Severity: Error, Title: "URLs that answer 5xx", Local: true, Minimal: true,
		When:  "A URL answers 5xx, and no link, redirect, canonical or hreflang leads to it.",
		Why:   "Search engines crawl a failing server less, and drop a page that keeps failing.",
		Fix:   "Find the error in the server's log. If the page is gone, answer 404 or 410.",
		Check: perRecord(checkUnlinkedFailures), StillPresent: stillFails,
	}, {
		ID: "http.no-response", Severity: Error, Title: "URLs that give no usable answer", Local: true, Minimal: true,
		When: "A request ends in a timeout, a DNS, TLS or connection failure or a malformed response, " +
			"and no link, redirect, canonical or hreflang leads to the URL.",
		Why:   "What a crawler cannot fetch, it cannot index.",
		Fix:   "Check the address with its scheme and port, then the host's DNS record and its server, as the message suggests.",
		Check: perRecord(checkUnlinkedFailures), StillPresent: stillFails,
	}, softNotFoundRule(), {
		ID: "http.slow", Severity: Notice, Title: "Slow responses", Local: true, NeedsLive: LiveServer,
		When:  "A page's first byte takes more than {slow_ms} ms.",
		Why:   "Nothing can be shown before the first byte, and crawlers fetch fewer pages from a slow server.",
		Fix:   "Cache the page, or find the slow query behind it.",
		Check: perRecord(checkSlow),
	}, {
		ID: "http.html-size", Severity: Error, Title: "HTML that is too large", Local: true, Minimal: true,
		When:  "A page's HTML is over {html_bytes} bytes.",
		Why:   "Crawlers stop reading at a limit, and miss the text and links beyond it.",
		Fix:   "Split the page, and move inline scripts, styles and images into files.",
		Check: perRecord(checkHTMLSize),
	}, {
		ID: "http.uncompressed", Severity: Notice, Title: "HTML sent without compression", Local: true, NeedsLive: LiveServer,
		When:  "A page of over {uncompressed_bytes} bytes comes uncompressed, though the crawler accepts compression.",
		Why:   "HTML shrinks to a fraction of its size, so visitors wait longer than they need to.",
		Fix:   "Switch on gzip or Brotli in the server or CDN.",
		Check: perPage(checkCompression),
	}, {
		ID: "http.content-type", Severity: Notice, Title: "Wrong content types", Local: true,
		When: "The Content-Type is missing from a page, or disagrees with the content or the file's extension.",
		Why:  "Browsers and crawlers go by the declared type, so they download a page or show a file as garbage.",
		Fix:  "Have the server send the right Content-Type.",
		Check: perRecord(func(p *Pass, r *Record) {
			report := func(message string) { p.Report(Fault{URL: r.URL, Message: message, Cause: message}) }
			if !answers(r) || r.Abnormal && r.SniffedType == "" || assess.IsEmptyAnswer(r.Page) {
				return
			}
			switch extension := strings.ToLower(path.Ext(urls.Path(r.URL))); {
			case r.SniffedType != "":
				report("Is sent as HTML, but its content is " + r.SniffedType)
			case r.OK() && r.ContentType == "":
				report("Is sent without a Content-Type")
			case r.OK() && slices.Contains([]string{".pdf", ".zip", ".docx", ".xlsx", ".pptx", ".csv", ".json"}, extension) &&
				!strings.Contains(strings.ToLower(r.Title), extension): // Wikis and code hosts have pages about files.
				report("Ends in " + extension + ", but is sent as HTML")
			case !r.OK() && r.ContentType != "" && (extension == ".html" || extension == ".htm"):
				report("Ends in " + extension + ", but is sent as " + r.ContentType)
			}
		}),
	}, {
		ID: "http.empty", Severity: Error, Title: "Empty pages", Local: true,
		When: "A URL answers 200 with no text, title, link, image or script.",
		Why:  "It usually means that the page's code failed. Visitors get a blank screen.",
		Fix:  "Mend the page, or answer with the status that says what happened.",
		Check: func(p *Pass) {
			empty := map[*Record]bool{}
			p.EachPage(func(page *Page) {
				if kindOf(p, page) == pagekind.Empty {
					empty[page.Record] = true
				}
			})
			eachRecord(p, func(r *Record) {
				if empty[r] && r.Status == http.StatusOK && !isNoindex(r) || assess.IsEmptyAnswer(r.Page) {
					p.Report(Fault{
						URL: r.URL, Message: "Answers 200 with an empty page", Evidence: phrase.Join(phrase.Size(r.Size), linkedFrom(p, r)),
					})
				}
			})
		}, NoContent: true,
	}, {
		ID: "http.refused", Severity: Warning, Title: "The host was down or turned the crawler away", Local: true, Minimal: true,
		When:  "The host throttled or challenged the crawler, or went down, so URLs went unread.",
		Why:   "Those URLs are not audited, and other crawlers may be turned away too.",
		Fix:   "If it was down, crawl again. Otherwise allow the crawler in the firewall, or leave a longer gap between requests.",
		Check: perRecord(checkRefused),
	}, softNotFoundLinkRule()}
}

// failureCause returns the http rule of a URL that fails where nothing leads to it, and the key of
// its cause. The rule is empty for any other URL.
func failureCause(p *Pass, r *Record) (rule, key string) {
	use := usageOf(p, r)
	switch {
	case r.Outcome != storage.OutcomeBroken || r.Locked() || use.linked || use.redirectedTo || use.referenced || redirectFailure(r) != "":
		return "", ""
	case comesFromUtilityPage(p, r):
		return "", ""
	case r.Reason == storage.ReasonClientError:
		return "http.4xx", r.Detail
	case r.Reason == storage.ReasonServerError:
		return "http.5xx", r.Detail
	}
	return "http.no-response", urls.Origin(r.URL) + " " + string(r.Reason)
}

// comesFromUtilityPage reports whether the crawl can only have met a URL, which none of the site's content names, on a utility page.
func comesFromUtilityPage(p *Pass, r *Record) bool {
	crawl := p.Crawl()
	if crawl.Summary == nil || len(crawl.Summary.Families) == 0 || r.Graph.InSitemap || isList(p) || r.URL == crawl.StartURL {
		return false
	}
	type formerPages map[string]bool
	return !engine.Shared(p, func(p *Pass) formerPages {
		former := formerPages{}
		for page := range p.BaselinePages() {
			former[page.URL] = true
		}
		return former
	})[r.URL]
}

func checkUnlinkedFailures(p *Pass, r *Record) {
	rule, key := failureCause(p, r)
	if rule != p.RuleID {
		return
	}
	message := "Answers " + r.Detail
	if diagnosis.CauseOf(r.Page) == diagnosis.PlainHTTP {
		message = "Its port does not speak HTTPS, so the address should start with http://"
	} else if rule == "http.no-response" {
		message = "The crawler could not read it: " + r.Detail
	}
	p.Report(Fault{URL: r.URL, Message: message, Evidence: linkedFrom(p, r), Cause: key, PartOf: certificateCause(r)})
}

func checkSlow(p *Pass, r *Record) {
	if r.OK() && r.NotModified {
		p.Unknown("unchanged pages answered 304, which says little of how long they take", r.URL)
	}
	if r.OK() && r.FirstByte > time.Duration(p.Thresholds.SlowMS)*time.Millisecond {
		p.Report(Fault{URL: r.URL, Message: fmt.Sprintf("The first byte took %s ms", textutil.Number(int(r.FirstByte.Milliseconds())))})
	}
}

func checkHTMLSize(p *Pass, r *Record) {
	limit, readUpTo := int64(p.Thresholds.HTMLBytes), p.Options.MaxPageBytes
	switch abandoned := r.Outcome == storage.OutcomeTooLarge; {
	case (r.OK() || abandoned) && r.Size > limit:
		has, most := phrase.Size(r.Size), phrase.Size(limit)
		if has == most {
			has = textutil.Plural(int(r.Size), "byte")
			most = textutil.Plural(int(limit), "byte")
		}
		p.Report(Fault{URL: r.URL, Message: fmt.Sprintf("Has %s of HTML; the limit is %s", has, most)})
	case abandoned && (readUpTo >= limit || readUpTo == sitewalk.NoLimit):
		p.Report(Fault{URL: r.URL, Message: "Has more than " + phrase.Size(readUpTo) + " of HTML; the limit is " + phrase.Size(limit)})
	case abandoned:
		p.Unknown("the crawl gave up on pages at a size below the rule's limit", r.URL)
	}
}

func checkCompression(p *Pass, page *Page) {
	coding := strings.ToLower(page.Header.Get("Content-Encoding"))
	compressed := slices.ContainsFunc([]string{"gzip", "br", "zstd", "deflate"},
		func(name string) bool { return strings.Contains(coding, name) })
	if host := urls.Host(page.URL); !compressed && page.Size > int64(p.Thresholds.UncompressedBytes) {
		p.Report(Fault{Message: host + " sends HTML without compression", Evidence: phrase.Size(page.Size) + " as sent", Cause: host})
	}
}

func checkRefused(p *Pass, r *Record) {
	if r.Outcome == storage.OutcomeRefused {
		host := urls.Host(r.URL)
		var why string
		switch r.Reason {
		case storage.ReasonProxy:
			why = "the crawler's proxy gave no answer from " + host
		case storage.ReasonHostGivenUp:
			why = host + " " + assess.GivenUp(p.Crawl().GivenUpFor)
		default:
			why = host + " turned the crawler away"
		}
		p.Report(Fault{URL: r.URL, Message: why + ", so the URL was not read", Evidence: r.Detail, Cause: host})
	}
}
