package business

import (
	"slices"
	"strings"

	"golang.org/x/text/width"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// match is a contact and its place in the text. Only the offsets are set for a span that was examined and rejected.
type match struct {
	Contact
	start, end int
	// regions are the countries that an address can be in, or that the address beside a phone number can.
	regions []string
}

// maxMatches bounds what is kept of one kind while a page is read, repeats and unconfirmed numbers included.
const maxMatches = 200

type textMatches struct {
	addresses, hours []match
	phones           []candidate
}

// readText looks only around numbers, and never further than a fixed number of words. That makes it cheap
// on most pages, and linear on all.
func readText(p prose.Text) (found textMatches) {
	var (
		phone                candidate
		addressEnd, hoursEnd int
		bare                 match // An address without a postcode is held back, since one may yet follow.
	)
	for at := p.NextDigit(0); at < len(p); at = p.NextDigit(at) {
		number := prose.Token{Start: at}
		for prose.IsDigit(p.ByteAt(at)) {
			at++
		}
		number.Text = string(p[number.Start:at])
		if number.Start >= addressEnd && len(found.addresses) < maxMatches {
			address := addressAt(p, number, addressEnd)
			if address.Value == "" {
				address = japaneseAddressAt(p, number, addressEnd)
			}
			if address.Value != "" {
				if bare.end <= address.start {
					found.addresses = appendFound(found.addresses, bare)
				}
				found.addresses = append(found.addresses, address)
				addressEnd = address.end
				bare = match{}
			} else if number.Start >= bare.end {
				if next := addressWithoutPostcodeAt(p, number, max(addressEnd, bare.end)); next.Value != "" {
					found.addresses = appendFound(found.addresses, bare)
					bare = next
				}
			}
		}
		if number.Start < max(addressEnd, hoursEnd, bare.end) {
			continue
		}
		if number.Start >= phone.end || phone.Value == "" {
			if week := hoursMatch(hours.At(p, number, hoursEnd)); week.end > 0 {
				found.hours = appendFound(found.hours, week)
				hoursEnd = week.end
				continue
			}
		}
		if number.Start >= phone.end {
			phone = phoneAt(p, number, phone)
			if phone.isWorthKeeping(addressEnd) && len(found.phones) < maxMatches {
				found.phones = append(found.phones, phone)
			}
		}
	}
	found.addresses = appendFound(found.addresses, bare)
	if found.addresses == nil {
		found.addresses = appendFound(nil, addressWithoutNumber(p))
	}
	if found.hours == nil {
		found.hours = appendFound(nil, hoursMatch(hours.ByAppointment(p)))
	}
	return found.withoutCustomers(p)
}

// withoutCustomers drops shipping and billing addresses, and the phone number that follows each.
func (t textMatches) withoutCustomers(p prose.Text) textMatches {
	const maxDistance = len("\nPhone number: ")
	t.addresses = slices.DeleteFunc(t.addresses, func(address match) bool {
		if !isCustomerAddress(p, address.start) {
			return false
		}
		t.phones = slices.DeleteFunc(t.phones, func(c candidate) bool { return isJustAfter(address.end, c.start, maxDistance) })
		return true
	})
	return t
}

// addressBeside returns the countries of the address that a phone number goes with, if one is near. That is
// the one before it, or else the one after.
func (t textMatches) addressBeside(phone match) (regions []string, ok bool) {
	for _, address := range t.addresses {
		if isJustAfter(address.end, phone.start, maxContactGap) || !ok && isJustAfter(phone.end, address.start, maxContactGap) {
			regions, ok = address.regions, true
		}
	}
	return regions, ok
}

func isJustAfter(end, start, maxGap int) bool { return start >= end && start-end <= maxGap }

func hoursMatch(m hours.Match) match {
	return match{Contact: Contact{Kind: Hours, Value: m.Value, Source: SourceText}, start: m.Start, end: m.End}
}

func appendFound(matches []match, m match) []match {
	if m.Value == "" || len(matches) >= maxMatches {
		return matches
	}
	return append(matches, m)
}

// normalizer returns a function that gives parts of a text with full-width digits and punctuation in their usual forms,
// and with single spaces.
func normalizer(text string) func(part string) string {
	if !strings.Contains(text, "\xef\xbc") && !strings.Contains(text, "～") {
		return textutil.SingleSpaced
	}
	return func(part string) string { return textutil.SingleSpaced(width.Fold.String(part)) }
}
