package audit_test

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/internal/testutil/testsite"
)

func takes(delay time.Duration) pageEdit { return func(p *fixturePage) { p.delay = delay } }

func sized(bytes int) pageEdit { return func(p *fixturePage) { p.size = bytes } }

func uncompressed(p *fixturePage) { p.isPlain = true }

// linkedFile serves something at a URL that /a links to.
func linkedFile(url, content string, headers ...string) edit {
	return together(onA(linksTo(url)), route(url, testsite.Respond(http.StatusOK, content, headers...)))
}

// failsWith makes every request to a host fail.
func failsWith(host string, err error) edit {
	return func(s *fixtureSite) {
		s.network = func(r *http.Request, site http.RoundTripper) (*http.Response, error) {
			if r.URL.Host == host {
				return nil, err
			}
			return site.RoundTrip(r)
		}
	}
}

func speaksTLS(version uint16) edit {
	return func(s *fixtureSite) {
		s.network = func(r *http.Request, site http.RoundTripper) (*http.Response, error) {
			response, err := site.RoundTrip(r)
			if err == nil {
				response.TLS = &tls.ConnectionState{Version: version, HandshakeComplete: true}
			}
			return response, err
		}
	}
}

// hops has /a link to /old1, which reaches /b after n redirects.
func hops(n int) edit {
	edits := []edit{onA(linksTo("/old1")), moved(fmt.Sprint("/old", n), "/b")}
	for i := 1; i < n; i++ {
		edits = append(edits, moved(fmt.Sprint("/old", i), fmt.Sprint("/old", i+1)))
	}
	return together(edits...)
}

func httpFixtures() fixtures {
	const asHTML, pdf = "Content-Type: text/html", "%PDF-1.7\n\x00\x01\x02"
	return fixtures{
		"http.4xx": {
			trip("only in the sitemap", "Answers HTTP 404 Not Found; listed in a sitemap", listed("/x")).
				at("/x").also("sitemap.bad-url", "/x").withCauses(1),
			trip("the homepage", "Answers HTTP 404", answers("/", 404)).at("/"),
			miss("linked, so a broken link", onA(linksTo("/x"))).also("link.broken", "/a"),
		},
		"http.5xx": {
			trip("only in the sitemap", "Answers HTTP 500", listed("/x"), answers("/x", 500)).
				at("/x").also("sitemap.bad-url", "/x").withCauses(1),
			miss("linked, so a broken link", onA(linksTo("/x")), answers("/x", 500)).also("link.broken", "/a"),
			miss("499", listed("/x"), answers("/x", 499)).also("http.4xx", "/x").also("sitemap.bad-url", "/x"),
		},
		"http.no-response": {
			trip("hangs up", "could not read it", listed("/x"), route("/x", testsite.HangUp)).
				at("/x").also("sitemap.bad-url", "/x").withCauses(1),
			trip("times out", "20s", onA(offMenu, takes(time.Hour)), page("/c")).also("sitemap.bad-url", "/a").withCauses(1),
			trip("no such host", "could not read it",
				failsWith("example.test", &net.DNSError{Err: "no such host", Name: "example.test", IsNotFound: true})).at("/"),
			miss("answers just in time", onA(takes(19*time.Second))).also("http.slow", "/a"),
			miss("linked, so a broken link", onA(linksTo("/x")), route("/x", testsite.HangUp)).also("link.broken", "/a"),
		},
		"http.slow": {
			trip("1,001 ms", "took 1,001 ms", onA(takes(1001*time.Millisecond))),
			miss("1,000 ms", onA(takes(time.Second))),
			miss("unchanged since the last crawl", later()).unknownFor("answered 304"),
		},
		"http.html-size": {
			trip("a byte over", "Has 2,097,153 bytes of HTML; the limit is 2,097,152 bytes", onA(sized(2<<20+1))),
			trip("well over", "Has 3.0 MB of HTML; the limit is 2.0 MB", onA(sized(3<<20))),
			trip("too large to read", "more than 2.0 MB", onA(sized(3<<20)),
				crawledWith(sitewalk.Options{MaxPageBytes: 2 << 20}), page("/c")),
			miss("at the limit", onA(sized(2<<20))),
			miss("given up on below the limit", onA(sized(9000)), crawledWith(sitewalk.Options{MaxPageBytes: 5000})).
				unknownFor("below the rule's limit"),
		},
		"http.uncompressed": {
			trip("1,401 bytes", "example.test sends HTML without compression", onA(wordCount(100), sized(1401), uncompressed)),
			trip("a coding that is none", "without compression", onA(sized(5000), uncompressed, header("Content-Encoding: none"))),
			trip("unchanged since the last crawl", "without compression", onA(sized(5000), uncompressed), later()),
			miss("1,400 bytes", onA(wordCount(100), sized(1400), uncompressed)),
		},
		"http.content-type": {
			trip("a PDF sent as HTML", "its content is application/pdf", linkedFile("/x", pdf, asHTML)).at("/x"),
			trip("HTML sent as text", "Ends in .html, but is sent as text/plain",
				linkedFile("/x.html", "<p>Soap", "Content-Type: text/plain")).at("/x.html"),
			trip("a page in place of a file", "Ends in .json, but is sent as HTML", page("/x.json", title("Our price list"))).at("/x.json"),
			trip("no type", "without a Content-Type", linkedFile("/x", "<!doctype html><title>Soap</title>", "X-Robots-Tag: noindex")).
				at("/x").also("index.noindex", "/x"),
			miss("a PDF sent as one", linkedFile("/x", pdf, "Content-Type: application/pdf")),
			miss("a page about a file", page("/x.json", title("History of x.json"))),
		},
		"http.empty": {
			trip("no bytes", "empty page; 0 bytes", page("/c"), route("/a", testsite.HTML(""))),
			trip("bare tags", "empty page", page("/c"), route("/a", testsite.HTML("<html><head></head><body> </body></html>"))),
			trip("no bytes and no type", "empty page", linkedFile("/x", "")).at("/x"),
			miss("204", onA(linksTo("/x")), answers("/x", 204)),
			miss("one word", onA(wordCount(1))).also("content.thin", "/a"),
		},
		"http.refused": {
			trip("throttled", "example.test turned the crawler away", answers("/a", 429)),
			trip("challenged", "turned the crawler away", answers("/a", 403, "Cf-Mitigated: challenge")),
			miss("throttled once", onA(linksTo("/x")),
				route("/x", testsite.InTurn(testsite.Status(429, "Retry-After: 30"), testsite.Text("Soap")))),
			miss("a captcha on an ordinary page", onA(body(`<div class="g-recaptcha" data-sitekey="k"></div>`))),
		},
	}
}

func redirectFixtures() fixtures {
	linked := onA(linksTo("/old"))
	stub := func(tags string) edit {
		return together(onA(unlisted), route("/a", testsite.HTML(tags+`<meta http-equiv=refresh content="0;url=/b">`)))
	}
	return fixtures{
		"redirect.linked": {
			trip("301", "Links to /old, which redirects to /b", linked, moved("/old", "/b")),
			trip("308 from two pages", "the link “Visit” in <main>", pages([]string{"/", "/a"}, linksTo("/old")),
				answers("/old", 308, "Location: /b")).at("/", "/a").withCauses(1),
			trip("with an HTML stub", "redirects to /b", linked,
				route("/old", testsite.Respond(301, "<p>Moved", "Content-Type: text/html", "Location: /b"))),
			miss("to another site", linked, moved("/old", "https://other.test/")),
			miss("only in the sitemap", listed("/old"), moved("/old", "/b")).also("sitemap.bad-url", "/old"),
		},
		"redirect.chain": {
			trip("two hops", "/old1 (301) → /old2 (301) → /b; linked from /a", hops(2)).at("/old1"),
			trip("three hops", "redirects 3 times", hops(3)).at("/old1").as(audit.Error),
			trip("more than are followed", "more than 5 times", hops(7)).at("/old1").
				as(audit.Error).also("link.broken", "/a").withCauses(1),
			miss("one hop", hops(1)).also("redirect.linked", "/a"),
		},
		"redirect.loop": {
			trip("to itself", "/old redirects in a loop", linked, moved("/old", "/old")).at("/old").also("link.broken", "/a").withCauses(1),
			trip("through another", "/old (301) → /older (301) → /old", linked, moved("/old", "/older"), moved("/older", "/old")).
				at("/old").also("link.broken", "/a").withCauses(1),
			trip("into a loop further on", "in a loop", linked, moved("/old", "/x"), moved("/x", "/y"), moved("/y", "/x")).
				at("/old").also("link.broken", "/a").withCauses(1),
			miss("to itself to set a cookie", linked,
				route("/old", testsite.InTurn(testsite.Status(302, "Location: /old", "Set-Cookie: s=1"), testsite.Text("Soap")))),
		},
		"redirect.broken": {
			trip("to a 404", "/old redirects to /x, which answers HTTP 404", linked, moved("/old", "/x")).
				at("/old").also("link.broken", "/a").withCauses(1),
			trip("to a 500 in two hops", "answers HTTP 500", hops(2), moved("/old2", "/x"), answers("/x", 500)).
				at("/old1").also("link.broken", "/a").withCauses(1),
			trip("without a Location", "cannot be followed: HTTP 301 without a Location; linked from /a", linked, answers("/old", 301)).
				at("/old").also("link.broken", "/a").withCauses(1),
			trip("only in the sitemap", "listed in a sitemap", listed("/old"), moved("/old", "/x")).
				at("/old").also("sitemap.bad-url", "/old").withCauses(1),
			miss("to a file", linked, moved("/old", "/x"), route("/x", testsite.Text("Soap"))).also("redirect.linked", "/a"),
		},
		"redirect.temporary": {
			trip("302", "redirects to /b with 302", linked, answers("/old", 302, "Location: /b")).at("/old"),
			trip("303", "with 303", linked, answers("/old", 303, "Location: /b")).at("/old"),
			trip("307", "with 307", linked, answers("/old", 307, "Location: /b")).at("/old"),
			miss("308", linked, answers("/old", 308, "Location: /b")).also("redirect.linked", "/a"),
			miss("to another site", linked, answers("/old", 302, "Location: https://other.test/")),
		},
		"redirect.downgrade": {
			trip("to HTTP", "/old redirects from HTTPS to HTTP", linked,
				moved("/old", "http://example.test/x"), route("/x", testsite.Text("Soap"))).at("/old"),
			trip("to HTTP and back", "http://example.test/b (301) → /b", linked,
				moved("/old", "http://example.test/b"), moved("http://example.test/b", siteOrigin+"/b")).
				at("/old").also("redirect.chain", "/old").withCauses(1),
			miss("to HTTPS", onA(linksTo("http://example.test/b")), moved("http://example.test/b", siteOrigin+"/b")).
				also("security.http-link", "/a"),
		},
		"redirect.refresh": {
			trip("a stub", "Leads to /b by a meta refresh; after 0 seconds", stub("")),
			trip("a generator's stub with a canonical", "Leads to /b", stub(linkTag("canonical", "b"))),
			trip("a generator's stub with noindex", "Leads to /b", stub(metaTag("robots", "noindex"))),
			trip("a generator's stub with both", "Leads to /b", stub(linkTag("canonical", siteOrigin+"/b")+metaTag("robots", "noindex"))),
			trip("a header", "by a Refresh header", onA(header("Refresh: 5; url=/b"))),
			miss("a reload", onA(header("Refresh: 30"))),
			miss("a reload that names the page", onA(head(`<meta http-equiv=refresh content="5;url=/a">`))),
			miss("inside noscript", onA(head(`<noscript><meta http-equiv=refresh content="0;url=/b"></noscript>`))),
		},
		"redirect.slash-or-case": {
			trip("one habit", "which redirects to /b", onA(linksTo("/b/")), page("/b", linksTo("/a/")),
				moved("/a/", "/a"), moved("/b/", "/b")).at("/a", "/b").withCauses(1),
			trip("a slash", "Links to /b/, which redirects to /b", onA(linksTo("/b/")), moved("/b/", "/b")),
			trip("case", "Links to /B, which", onA(linksTo("/B")), moved("/B", "/b")),
			miss("a letter more", onA(linksTo("/bb/")), moved("/bb/", "/b")).also("redirect.linked", "/a"),
			miss("the form that is linked is the right one", page("/c/"), moved("/c", "/c/")),
		},
	}
}

func securityFixtures() fixtures {
	const form = `<form action="/send" method="post"></form>`
	overHTTP := []string{"http://example.test/", "http://example.test/a", "http://example.test/b"}
	expired := &tls.CertificateVerificationError{Err: x509.CertificateInvalidError{Reason: x509.Expired, Detail: "a day ago"}}
	unchained := &tls.CertificateVerificationError{
		Err:                    x509.UnknownAuthorityError{},
		UnverifiedCertificates: []*x509.Certificate{{RawSubject: []byte("site"), RawIssuer: []byte("issuer")}},
	}
	const store = "https://store.example.test/"
	return fixtures{
		"security.http": {
			trip("a public site", "example.test serves pages over HTTP", servedAt("http://example.test")).at(overHTTP...).withCauses(1),
			miss("a local site", servedAt("http://localhost:8080")),
		},
		"security.mixed": {
			trip("a script", "the script http://cdn.test/a.js", onA(head(`<script src="http://cdn.test/a.js"></script>`))),
			trip("an image", "Loads files from cdn.test over HTTP", onA(body(`<img src="http://cdn.test/a.png" alt="" width=1 height=1>`))),
			miss("no scheme", onA(head(`<script src="//cdn.test/a.js"></script>`))),
			miss("inline data",
				onA(body(`<img src="data:image/gif;base64,R0lG" alt="" width=1 height=1><iframe src="about:blank"></iframe>`))),
			miss("a link element that loads nothing", onA(head(linkTag("profile", "http://gmpg.org/xfn/11")))),
		},
		"security.http-link": {
			trip("to the site", "Links to http://example.test/b over HTTP",
				onA(linksTo("http://example.test/b")), moved("http://example.test/b", siteOrigin+"/b")),
			trip("to other sites", "leads to http://one.test/", onA(linksTo("http://one.test/", "http://two.test/"))).as(audit.Notice),
			miss("over HTTPS", onA(linksTo("https://one.test/"))),
			miss("broken anyway", onA(linksTo("http://example.test/x"))).also("link.broken", "/a"),
		},
		"security.form": {
			trip("sent to HTTP", "sent to http://other.test/send", onA(body(`<form action="http://other.test/send?id=1"></form>`))),
			trip("on HTTP", "is served over HTTP", servedAt("http://example.test"), onA(body(form))).
				at(overHTTP[1]).also("security.http", overHTTP...).withCauses(1),
			miss("sent to HTTPS", onA(body(form))),
			miss("on a local site", servedAt("http://localhost:8080"), onA(body(form))),
		},
		"security.tls": {
			trip("expired", "expired", onA(linksTo(store)), failsWith("store.example.test", expired)).
				at(store).also("link.broken", "/a").withCauses(1),
			trip("no intermediate", "incomplete TLS chain", failsWith("example.test", unchained)).
				at("/").also("http.no-response", "/").withCauses(1),
			trip("TLS 1.1", "example.test uses TLS 1.1", speaksTLS(tls.VersionTLS11)).at("/", "/a", "/b").withCauses(1),
			miss("TLS 1.2", speaksTLS(tls.VersionTLS12)),
		},
	}
}
