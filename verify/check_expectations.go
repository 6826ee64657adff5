package verify

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk"
	"github.com/sitewalk-go/sitewalk/verify/internal/phrase"
)

// These bound the work for one check, whose expectations a service may take from its customers.
const (
	maxExpectations = 100
	maxExpected     = 2000 // bytes
)

// Expectations are what a customer says a page is now like. A field left at zero expects nothing.
// No comparison minds the kind or amount of white space, or the shape of quotes and dashes.
type Expectations struct {
	// Text must each be in the page's visible text, and NoText must not. They are sought in any case and as
	// whole words, so "$19" is found in "$19.00" but not in "$199" or "$19.99".
	Text   []string `json:"text,omitempty"`
	NoText []string `json:"no_text,omitempty"`
	// Title and Description must be the whole of the page's, in the same case.
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Canonical may be relative to the page.
	Canonical      string           `json:"canonical,omitempty"`
	StructuredData []StructuredItem `json:"structured_data,omitempty"`
	// Status is what the URL itself answers if it is from 300 to 399, and otherwise what its redirects end in.
	Status int `json:"status,omitempty"`
	// Changed expects the page to say something else than at the URL's last check, or in the site's latest crawl if
	// that began later. ChangedFrom expects that since a check or crawl that gave this content hash. If only markup,
	// times, dates or tokens differ, as they do on a page with a nonce or a clock, the verdict is unknown.
	Changed     bool   `json:"changed,omitempty"`
	ChangedFrom string `json:"changed_from,omitempty"`
}

// StructuredItem is an item expected anywhere in a page's JSON-LD, microdata or RDFa.
type StructuredItem struct {
	// Type is a schema.org type such as "Product". An item of a subtype counts too.
	Type string `json:"type"`
	// Property, if set, is one that the item must have. It may be a path, such as "offers.price".
	Property string `json:"property,omitempty"`
	// Value, if set, is what that must be. Prices, ratings and other amounts are compared as numbers,
	// and "https://schema.org/" may be left out.
	Value string `json:"value,omitempty"`
}

// ParseStructuredItem reads the form "Type", "Type.property" or "Type.property=value".
func ParseStructuredItem(text string) (item StructuredItem) {
	path, value, _ := strings.Cut(text, "=")
	item.Type, item.Property, _ = strings.Cut(strings.TrimSpace(withoutVocabulary(path)), ".")
	item.Value = strings.TrimSpace(value)
	return item
}

// String is the inverse of [ParseStructuredItem].
func (s StructuredItem) String() string {
	text := s.Type
	if s.Property != "" {
		text += "." + s.Property
	}
	if s.Value != "" {
		text += "=" + s.Value
	}
	return text
}

func withoutVocabulary(name string) string {
	for _, prefix := range []string{"https://schema.org/", "http://schema.org/", "schema:"} {
		name = strings.TrimPrefix(name, prefix)
	}
	return name
}

// ExpectationKind is which field of [Expectations] a [CheckResult] is for.
type ExpectationKind string

// The kinds.
const (
	ExpectText           ExpectationKind = "text"
	ExpectNoText         ExpectationKind = "no_text"
	ExpectTitle          ExpectationKind = "title"
	ExpectDescription    ExpectationKind = "description"
	ExpectCanonical      ExpectationKind = "canonical"
	ExpectStructuredData ExpectationKind = "structured_data"
	ExpectStatus         ExpectationKind = "status"
	ExpectChanged        ExpectationKind = "changed" // also for ChangedFrom
)

var (
	contentHash  = regexp.MustCompile(`^[[:xdigit:]]{32}$`)
	propertyPath = regexp.MustCompile(`^[\w-]+(?:\.[\w-]+){0,7}$`)
)

// Validate returns a [sitewalk.ErrInvalid] if an expectation cannot be judged. [Verifier.Check] does so before it sends anything.
func (e Expectations) Validate() error {
	content := e.content()
	if len(content) > maxExpectations {
		return invalid("expectations: there are %d, and the limit is %d", len(content), maxExpectations)
	}
	for _, one := range content {
		if len(one.expected) > maxExpected {
			return invalid("expectation %s: it has %d bytes, and the limit is %d", one.kind, len(one.expected), maxExpected)
		}
		if phrase.Plain(one.expected) == "" {
			return invalid("expectation %s: it is blank", one.kind)
		}
	}
	malformed := slices.IndexFunc(e.StructuredData, func(s StructuredItem) bool {
		return s.Type == "" || s.Property+s.Value != "" && !propertyPath.MatchString(s.Property)
	})
	switch _, err := sitewalk.ResolveURL("https://example.com/", e.Canonical); {
	case malformed >= 0:
		return invalid("expectation %s: %q is not Type, Type.property or Type.property=value",
			ExpectStructuredData, e.StructuredData[malformed])
	case err != nil:
		return invalid("expectation %s: %w", ExpectCanonical, err)
	case e.Status != 0 && (e.Status < 200 || e.Status > 599):
		return invalid("expectation %s: %d is not from 200 to 599", ExpectStatus, e.Status)
	case e.ChangedFrom != "" && !contentHash.MatchString(e.ChangedFrom):
		return invalid("expectation changed_from: %q is not a content hash, which has 32 hexadecimal digits", e.ChangedFrom)
	}
	return nil
}
