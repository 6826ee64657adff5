package diagnosis

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/urls"
)

// wording is what is said of a cause. In its texts, {host} and {port} are those of the URL that failed.
type wording struct {
	problem, advice string
	// steps are those for a site that has no other address to propose.
	steps []Step
	// quotes is true if the stored detail is the site's own doing and adds to the problem. If hides is, it may tell
	// of the crawler's own network or callbacks.
	quotes, hides bool
	// mayPass is true if an address that has worked is likely to again.
	mayPass bool
}

const (
	checkAddress = "Check the address."
	letIn        = "Have the site's firewall or CDN let the crawler in, by its user agent or its IP address."
)

func wordings() map[Cause]wording {
	edit, retry, ignore := []Step{StepEditURL}, []Step{StepRetry}, []Step{StepIgnoreRobots}
	return map[Cause]wording{
		NoSuchHost: {
			problem: "there is no host named {host}", steps: edit, mayPass: true,
			advice: "Check its spelling. If that is right, the domain has expired or lacks a DNS record.",
		},
		LookupFailed: {
			problem: "the name {host} could not be looked up", steps: []Step{StepRetry, StepEditURL},
			advice: "Try again, and if it lasts check the domain's name servers.",
		},
		ClosedPort: {
			problem: "nothing listens on port {port} of {host} (connection refused)", steps: edit, mayPass: true,
			advice: "Check the address, with its scheme and port, and that the server is running.",
		},
		Timeout: {
			problem: "the server did not answer in time", quotes: true, steps: edit, mayPass: true,
			advice: "Check the address, that the server is up, and that no firewall drops the crawler's requests.",
		},
		NoAnswer: {
			problem: "the server gave no usable answer", hides: true, steps: edit, mayPass: true,
			advice: "Check the address, with its scheme and port, and that a web server is running there.",
		},
		ProxyFailed: {
			problem: "the crawler's proxy gave no answer from {host}", hides: true, steps: []Step{StepRetry, StepEditURL},
			advice: "Try again. If it lasts, check the address, and then the proxy.",
		},
		PlainHTTP: {
			problem: "port {port} of {host} does not speak HTTPS", steps: edit,
			advice: "Use http:// for that port, or set up HTTPS on it.",
		},
		ExpectsTLS: {
			problem: "port {port} of {host} turns plain HTTP away, as one that expects HTTPS does", steps: edit,
			advice: "Use https:// for that port.",
		},
		CertificateExpired: {
			problem: "the certificate of {host} is out of date", quotes: true,
			advice: "Renew the certificate. Until then browsers warn visitors off too.",
		},
		CertificateWrongName: {
			problem: "the server's certificate is not for {host}", quotes: true, steps: edit,
			advice: "Use a name that the certificate has, or install one for this name.",
		},
		CertificateUntrusted: {
			problem: "the certificate of {host} is self-signed, or not trusted for another reason", quotes: true,
			advice: "Install a certificate from a public authority, or have the crawler's machine trust this one.",
		},
		CertificateChain: {
			problem: "the certificate of {host} does not lead to a trusted root", quotes: true,
			advice: "Have the server send its intermediate certificates. If the authority is private, have the crawler's machine trust it.",
		},
		HandshakeFailed: {
			problem: "the TLS handshake with {host} failed", quotes: true, steps: edit,
			advice: "Check the address, and that the server has a certificate for this name and offers TLS 1.2 or 1.3.",
		},
		NotFound: {
			problem: "there is no such page", quotes: true, steps: edit,
			advice: "Correct the address, or restore the page.",
		},
		NeedsLogin: {
			problem: "the page needs a login", quotes: true, steps: edit,
			advice: "Start from a public page, or give the crawler credentials.",
		},
		SignedOut: {
			problem: "the crawler was signed out, or its credentials were never accepted", quotes: true,
			advice: "Sign in again, and give the crawler the new credentials.",
		},
		Forbidden:  {problem: "the server forbids the crawler this page", quotes: true, advice: letIn},
		Challenged: {problem: "the crawler was turned away", quotes: true, advice: letIn},
		Throttled: {
			problem: "the server is busy, or limits the crawler's requests", quotes: true, steps: retry,
			advice: "Try again later. If it lasts, exempt the crawler from the site's rate limit.",
		},
		Rejected: {problem: "the server rejected the request", quotes: true, steps: edit, advice: checkAddress},
		ServerError: {
			problem: "the server failed", quotes: true, steps: retry,
			advice: "Try again later. If it lasts, look in the server's log.",
		},
		NotHTML: {
			problem: "the address is not a web page", quotes: true, steps: edit,
			advice: "Start from an HTML page, or have the server send the right Content-Type.",
		},
		TooLarge: {problem: "the page is too large to read", quotes: true, steps: edit, advice: "Start from a smaller page."},
		RedirectsAway: {
			problem: "that is outside the site", steps: edit,
			advice: "If the site has moved, crawl it there.",
		},
		BadRedirect: {
			problem: "the redirects lead to no page", quotes: true, steps: edit,
			advice: "Mend the server's redirect rules, or start from another address.",
		},
		RobotsDisallow: {
			problem: "the site does not allow this crawler", quotes: true, steps: ignore,
			advice: "If the site is yours, allow the crawler in its robots.txt.",
		},
		RobotsUnreadable: {
			problem: "the site's robots.txt could not be read, which forbids everything", quotes: true,
			steps:  []Step{StepRetry, StepIgnoreRobots},
			advice: "Try again later. If it lasts, have /robots.txt answer 200, or 404 if there are no rules.",
		},
		CrawlDelay: {
			problem: "the site asks for too slow a crawl", quotes: true, steps: ignore,
			advice: "If the site is yours, lower the Crawl-delay in its robots.txt.",
		},
		PrivateAddress: {
			problem: "the host {host} is on a private address, and those are not allowed", hides: true, steps: edit,
			advice: "Use the site's public address, or have private addresses allowed for the crawler.",
		},
		OptedOut: {
			problem: "the domain has opted out of being crawled", hides: true,
			advice: "Its owner can ask the crawler's operator to take it off the list.",
		},
		Unverified: {
			problem: "a site read needs the domain to be verified first", steps: []Step{StepVerify},
			advice: "Prove that you own it, or choose another profile.",
		},
		NotAllowed: {
			problem: "the crawler is not allowed to request this address", hides: true, steps: edit,
			advice: "Check the address, or ask the crawler's operator.",
		},
		Other: {problem: "the start page did not load", hides: true, steps: []Step{StepEditURL, StepRetry}, advice: checkAddress},
	}
}

func (e *evidence) diagnose() *Diagnosis {
	words := wordings()[e.cause]
	d := &Diagnosis{Cause: e.cause, Problem: e.describe(words), Advice: words.advice, Steps: words.steps}
	if words.hides {
		d.Internal = e.end.Detail
	}
	if e.redirected() && (e.cause == PlainHTTP || e.cause == ExpectsTLS) { // The scheme is not the user's mistake.
		d.Advice = wordings()[BadRedirect].advice
	}
	if words.mayPass && e.worked {
		d.Steps = []Step{StepRetry, StepEditURL}
		d.Advice = "It has loaded before, so it may only be down. " + d.Advice
	}
	if e.siteRead { // It always obeys robots.txt.
		d.Steps = slices.DeleteFunc(d.Steps, func(step Step) bool { return step == StepIgnoreRobots })
	}
	if e.cause != Other {
		d.URL = e.proposal()
	}
	if d.URL != "" {
		d.Steps = slices.Insert(d.Steps, 0, StepUseURL)
	}
	return d
}

func (e *evidence) describe(words wording) string {
	problem := words.problem
	if !urls.IsWeb(e.end.URL) {
		return problem
	}
	problem = strings.NewReplacer("{host}", urls.Hostname(e.end.URL), "{port}", port(e.end.URL)).Replace(problem)
	if words.quotes && e.end.Detail != "" {
		problem += ": " + strings.TrimPrefix(e.end.Detail, "bad TLS certificate: ")
	}
	switch {
	case e.viaRobots:
		return "its robots.txt redirects to " + e.end.URL + ", and " + problem
	case e.redirected():
		return "it redirects to " + e.end.URL + ", and " + problem
	}
	return problem
}
