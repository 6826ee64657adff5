// Package business reads what a page states of a local business, and finds where
// pages disagree. Reading keeps values as written; only comparing normalises them.
package business

import (
	"cmp"
	"encoding/json"
	"slices"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Kind is a sort of [Contact].
type Kind string

// The kinds.
const (
	Address Kind = "address"
	Phone   Kind = "phone"
	Hours   Kind = "hours"
	Email   Kind = "email" // No rule asks for it, since a business can do without.
)

// Details is what one page states.
type Details struct {
	// Local is true if structured data presents the site's own business as a
	// LocalBusiness or a subtype: not one that is only reviewed, listed or a venue.
	Local bool `json:"local,omitempty"`
	// Locations come from structured data, one for each block that describes one.
	Locations []Location `json:"locations,omitempty"`
	// Contacts are the details themselves, each once: addresses, phone numbers, hours and then email addresses,
	// and within a kind the most deliberate source first.
	Contacts []Contact `json:"contacts,omitempty"`
}

// States reports whether the page has a contact of a kind.
func (d Details) States(kind Kind) bool {
	return slices.ContainsFunc(d.Contacts, func(c Contact) bool { return c.Kind == kind })
}

// Location is a place of business. Any field may be empty.
type Location struct {
	// ID is its @id.
	ID   string `json:"id,omitempty"`
	Name string `json:"name,omitempty"`
	// Address has commas between its parts, and Phone between its numbers.
	Address string `json:"address,omitempty"`
	Phone   string `json:"phone,omitempty"`
	// Hours is in the form of openingHours, such as "Mo-Fr 09:00-17:00", if the page's are.
	Hours string `json:"hours,omitempty"`
}

// Page is what [Read] needs of a page. Any part may be missing.
type Page struct {
	// URL and Language hint at the country of its phone numbers.
	URL, Language  string
	StructuredData []storage.StructuredData
	Links          []storage.Link
	// Text is its visible text, with a newline between blocks, and Main the place of its main content in that.
	Text string
	Main *storage.Span
}

const maxContacts = 25 // of one kind

// Read finds a page's details. Without a numbering, no contact has a Number, and a number in text counts only
// by its label or its form.
func Read(page Page, numbering Numbering) Details {
	marked := readMarkup(page.StructuredData)
	normalize := normalizer(page.Text)
	inText := readText(prose.Text(normalize(page.Text)))
	main := sync.OnceValue(func() storage.Span { // Few pages need it.
		span := cmp.Or(page.Main, &storage.Span{End: len(page.Text)})
		lengthTo := func(at int) int { return len(normalize(page.Text[:min(at, len(page.Text))])) }
		return storage.Span{Start: lengthTo(span.Start), End: lengthTo(span.End)}
	})
	// A business may be its own venue, and then has the same details outside the main content.
	isThirdParty := func(m match) bool {
		return marked.others.has(m.Contact) && m.start >= main().Start && m.start < main().End
	}
	inText.addresses = slices.DeleteFunc(inText.addresses, isThirdParty)
	inText.hours = slices.DeleteFunc(inText.hours, isThirdParty)
	inText.phones = slices.DeleteFunc(inText.phones, func(c candidate) bool { return isThirdParty(c.match) })

	matches := slices.Concat(marked.matches, linkMatches(page.Links, prose.Text(page.Text), &marked.others), inText.addresses, inText.hours)
	var set contactSet
	for _, m := range withPhones(matches, inText, page, numbering) {
		set.add(m.Contact)
	}
	contacts := slices.Concat(set.byKind[Address], set.byKind[Phone], set.byKind[Hours], set.byKind[Email])
	return Details{Local: marked.isLocal, Locations: marked.locations, Contacts: contacts}
}

// withPhones adds the numbers in text that turn out to be phone numbers, and gives each phone number its E.164 form.
func withPhones(matches []match, inText textMatches, page Page, numbering Numbering) []match {
	ofKind := func(kind Kind) []match {
		return slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return m.Kind != kind })
	}
	phones := ofKind(Phone)
	for _, c := range inText.phones {
		if c.isPhone(true, true, false) {
			phones = append(phones, c.match)
		}
	}
	if len(phones)+len(inText.phones) == 0 {
		return matches
	}
	resolver := newPhoneResolver(numbering, page, ofKind(Address), phones)
	for i := range matches {
		if m := &matches[i]; m.Kind == Phone {
			if m.Source == SourceLink && m.end > 0 {
				m.regions, _ = inText.addressBeside(*m)
			}
			m.Number, _ = resolver.resolve(*m, leadingGroups(prose.Text(m.Value), 0).isNorthAmerican())
		}
	}
	for _, c := range inText.phones {
		var isNearAddress, isValid bool
		c.regions, isNearAddress = inText.addressBeside(c.match)
		c.Number, isValid = resolver.resolve(c.match, c.isNorthAmerican)
		if c.isPhone(isValid, resolver.canCheck(c), isNearAddress) {
			matches = append(matches, c.match)
		}
	}
	return matches
}

// ExtractorName is the name under which a page's record holds its [Details].
const ExtractorName = "sitewalk/business"

// Extracted returns the details in a page's record, and false if the crawl did not read them.
func Extracted(page *storage.Page) (details Details, ok bool) {
	for _, extracted := range page.Extracted {
		if extracted.Name == ExtractorName {
			err := json.Unmarshal(extracted.Value, &details)
			return details, err == nil
		}
	}
	return details, false
}
