// Package verify reads a site on its owner's word, for a service that has to promise what it will never do.
//
// A typed URL is not permission. A [Verifier] first needs a [Proof] that the customer controls the domain: see
// [Verifier.Challenge], [Verifier.VerifyDNS] and [Verifier.VerifyCloudflare]. Then [Verifier.Check] confirms a
// change to one page, and [Verifier.Read] reports whether the site's pages can be found and which business details
// it states. Both obey robots.txt, stay on the host and its www twin, make one request at a time and keep almost nothing.
//
// [Verifier.Probe] needs no proof, and says whether a site blocks AI crawlers. [Verifier.OptOut] keeps all three
// from a domain, and [Verifier.PolicyHandler] publishes all of this for site owners.
//
// The Cloudflare client was tested only against a local stand-in that follows the API's documentation.
package verify
