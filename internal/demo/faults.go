package demo

// Fault is something wrong that is planted in the site.
type Fault struct {
	Description string
	// Findings are what an audit should make of it.
	Findings []Finding
}

// Finding is a rule, and the path at which it should fire.
type Finding struct{ Rule, Path string }

// Faults says what is planted in the site.
var Faults = []Fault{
	{"a footer link to a page that is gone, and three links in a guide to one that has moved", []Finding{
		{"link.broken", "/about"}, {"link.broken", "/guides/fix-a-puncture"},
	}},
	{"a link that redirects twice, and one that redirects in a loop", []Finding{
		{"redirect.chain", "/servicing"}, {"redirect.loop", "/hire"},
	}},
	{"an offer that is in the sitemap but that nothing links to", []Finding{{"graph.orphan", "/offers/spring-service"}}},
	{"one product described twice, in almost the same words", []Finding{
		{"content.near-duplicate", "/shop/city-bike"}, {"content.near-duplicate", "/shop/city-bike-green"},
	}},
	{"journal entries four and five clicks deep", []Finding{{"graph.deep", "/journal/4"}, {"graph.deep", "/journal/5"}}},
	{"a page without a title, and an image without alt text", []Finding{{"title.missing", "/contact"}, {"image.alt-missing", "/about"}}},
	{"a product picture that is missing", []Finding{{"asset.broken", "/shop/touring-bike"}}},
	{"a link to a page that another site has taken down", []Finding{{"outside.broken", "/journal/2"}}},
	{"a booking page that is empty without JavaScript", []Finding{{"ai.empty-shell", "/repairs/book"}}},
	{"a journal entry without an author or a date", []Finding{{"ai.author-date", "/journal/5"}}},
	{"a robots.txt that keeps an answer engine from the guides, and shuts out just one training crawler", []Finding{
		{"ai.search-bot-blocked", "/guides/"}, {"ai.training-policy", "/robots.txt"},
	}},
	{"a sign-in URL for each journal entry", []Finding{{"url.family", "/"}}},
	{"a service page that is in the sitemap but marked noindex", []Finding{
		{"index.noindex", "/repairs/wheel-building"}, {"sitemap.bad-url", "/repairs/wheel-building"},
	}},
	{"a tracking parameter on an internal link", []Finding{{"url.parameters", "/"}}},
	{"no phone number, and no address in the shop's structured data", []Finding{{"business.missing", "/"}, {"schema.required", "/"}}},
	{"a page without the analytics tag, which no rule looks for but grep finds", nil},
}
