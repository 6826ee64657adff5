package urls

import (
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// Staging is how surely a host is a copy of a site that is not meant for the public.
type Staging int

// The degrees of Staging.
const (
	NotStaging Staging = iota
	// MaybeStaging is a name such as dev.example.com, which a public site for developers may have too.
	MaybeStaging
	SurelyStaging
)

// StagingOf judges a URL's host by its name, beside the homepage of a site. A site that is itself a copy has no others.
func StagingOf(home, url string) Staging {
	site, host := strings.TrimPrefix(Hostname(home), "www."), Hostname(url)
	if strings.TrimPrefix(host, "www.") == site || IsLocal(home) {
		return NotStaging
	}
	domain, err := publicsuffix.EffectiveTLDPlusOne(site)
	if err != nil {
		return NotStaging
	}
	sitePrefix := strings.TrimSuffix(site, domain)
	if _, hosted := cutPreviewDomain(site); hosted || stagingOfWords(hostWords(sitePrefix)) != NotStaging {
		return NotStaging
	}
	if prefix, ok := strings.CutSuffix(host, "."+domain); ok {
		return stagingOfSubdomain(prefix, sitePrefix)
	}
	if prefix, ok := cutPreviewDomain(host); ok && isPreviewOf(prefix, domain) {
		return SurelyStaging
	}
	return NotStaging
}

// hasCopyAt reports whether a subdomain is surely a staging copy, and so no part of the site.
func (s Scope) hasCopyAt(host string) bool {
	return stagingOfSubdomain(strings.TrimSuffix(host, s.subdomains), "") == SurelyStaging
}

// stagingOfSubdomain judges what precedes a domain, beside what does in the site's own host.
func stagingOfSubdomain(prefix, sitePrefix string) Staging {
	for label := range strings.SplitSeq(prefix, ".") {
		if words := hostWords(label); len(words) == 1 && stagingOfWord(words[0]) == SurelyStaging {
			return SurelyStaging
		}
	}
	// It must be the site's own name with a mark added: dev-docs is no copy of www, nor home-staging of anything.
	words := hostWords(prefix)
	staging := stagingOfWords(words)
	rest := slices.DeleteFunc(words, func(word string) bool { return stagingOfWord(word) != NotStaging || isFiller(word) })
	if !slices.Equal(rest, slices.DeleteFunc(hostWords(sitePrefix), isFiller)) {
		return NotStaging
	}
	return staging
}

// hostWords splits a part of a host at dots and hyphens, and drops the numbers that end its words.
func hostWords(name string) (words []string) {
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' || r == '-' }) {
		if word = strings.TrimRight(word, "0123456789"); word != "" {
			words = append(words, word)
		}
	}
	return words
}

func stagingOfWords(words []string) (most Staging) {
	for _, word := range words {
		most = max(most, stagingOfWord(word))
	}
	return most
}

func stagingOfWord(word string) Staging {
	switch word {
	case "staging", "stg", "uat", "preprod", "preproduction":
		return SurelyStaging
	case "stage", "dev", "develop", "development", "test", "testing", "preview", "qa", "acceptance":
		return MaybeStaging
	}
	return NotStaging
}

// isFiller reports whether a word of a host says nothing of which site it serves.
func isFiller(word string) bool {
	switch word {
	case "www", "web", "site", "website", "wp", "cms", "new", "cdn", "static", "assets", "media", "live", "prod", "main", "master", "pr":
		return true
	}
	return false
}

// previewDomains are where hosting providers serve a customer's site before, or beside, its own domain.
var previewDomains = []string{
	".acquia-sites.com", ".amplifyapp.com", ".azurewebsites.net", ".cloudwaysapps.com", ".flywheelsites.com", ".flywheelstaging.com",
	".go-vip.net", ".herokuapp.com", ".hostingersite.com", ".kinsta.cloud", ".netlify.app", ".onrender.com", ".pages.dev",
	".pantheonsite.io", ".sandbox.hs-sites.com", ".sg-host.com", ".vercel.app", ".webflow.io", ".wpcomstaging.com", ".wpengine.com",
}

func cutPreviewDomain(host string) (prefix string, ok bool) {
	for _, domain := range previewDomains {
		if prefix, ok := strings.CutSuffix(host, domain); ok {
			return prefix, true
		}
	}
	return "", false
}

// isPreviewOf reports whether what precedes a provider's domain names a site, and not another project of its owner's.
func isPreviewOf(prefix, domain string) bool {
	name, suffix, _ := strings.Cut(domain, ".")
	name = strings.ReplaceAll(name, "-", "")
	prefix, _, _ = strings.Cut(prefix, "-git-") // A branch comes after that, and before "--" or a dot.
	for label := range strings.SplitSeq(strings.ReplaceAll(prefix, "--", "."), ".") {
		before, after, found := strings.Cut(strings.ReplaceAll(label, "-", ""), name)
		if found && onlyMarks(before, "") && onlyMarks(after, strings.ReplaceAll(suffix, ".", "")) {
			return true
		}
		// Among other words, the name needs a sure mark.
		if words := hostWords(label); slices.Contains(words, name) && stagingOfWords(words) == SurelyStaging {
			return true
		}
	}
	return false
}

// onlyMarks reports whether what stands beside a site's name is at most its suffix, a filler or a mark of staging, and a number.
func onlyMarks(text, suffix string) bool {
	text = strings.TrimRight(strings.TrimPrefix(text, suffix), "0123456789")
	return text == "" || isFiller(text) || stagingOfWord(text) != NotStaging
}
