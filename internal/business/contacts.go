package business

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Contact is one way to reach a site's owner, as a page writes it.
type Contact struct {
	Kind  Kind   `json:"kind"`
	Value string `json:"value"`
	// Number is a phone number in E.164 form, if its country is known.
	Number string `json:"number,omitempty"`
	// Name is the business or branch that it belongs to, if structured data says.
	Name   string `json:"name,omitempty"`
	Source Source `json:"source"`
}

// Source is the part of a page that states a [Contact].
type Source string

// The sources, the most deliberate first.
const (
	SourceJSONLD    Source = "json-ld"
	SourceMicrodata Source = "microdata"
	SourceRDFa      Source = "rdfa"
	SourceLink      Source = "link"
	SourceText      Source = "text"
)

func linkMatches(links []storage.Link, text prose.Text, others *contactSet) (found []match) {
	seen, counts := map[string]bool{}, map[Kind]int{}
	for i := range links {
		link := &links[i]
		if link.Internal || strings.HasPrefix(link.URL, "http") || seen[link.URL] {
			continue
		}
		scheme, target, _ := strings.Cut(textutil.Truncate(link.URL, prose.MaxField), ":")
		target, _, _ = strings.Cut(strings.TrimLeft(target, "/"), "?")
		target = urls.Unescape(target)
		kind := Email
		if (scheme == "tel" || scheme == "callto") && !isFaxLink(link, text) {
			kind = Phone
			target = linkNumber.FindString(target)
		} else if scheme != "mailto" {
			continue
		}
		counts[kind]++
		if counts[kind] > maxMatches {
			continue
		}
		isBoilerplate := link.Region == storage.RegionHeader || link.Region == storage.RegionFooter
		for _, value := range splitValues(kind, clean(target)) {
			if contact := (Contact{Kind: kind, Value: value, Source: SourceLink}); isBoilerplate || !others.has(contact) {
				seen[link.URL] = true
				found = append(found, match{Contact: contact, start: link.Text.Start, end: link.Text.End})
			}
		}
	}
	return found
}

func isFaxLink(link *storage.Link, text prose.Text) bool {
	if phoneWords.Of(prose.Text(link.Anchor).After(0).Text) == faxWord {
		return true
	}
	start := link.Text.Start
	return start > 0 && start <= len(text) && phoneWords.Of(text.Before(start).Text) == faxWord && labelOf(text, start) == afterOtherNoun
}

// linkNumber is the number in a link's target, which may be spelt with a word, as in 1-800-FLOWERS.
var linkNumber = regexp.MustCompile(`1-8\d\d-[A-Z\d-]{7,9}\b|\(?\+?\(?\d[\d ./()-]*\d`)

var emailAddress = regexp.MustCompile(`[\pL\d._%+'-]+@[\pL\d-]+(?:\.[\pL\d-]+)+`)

// splitValues returns the contact values in a string, which may be a list of several or an unfilled template.
func splitValues(kind Kind, value string) []string {
	switch kind {
	case Email:
		return emailAddress.FindAllString(strings.ToLower(value), maxValues)
	case Phone:
		var numbers []string
		for number := range strings.FieldsFuncSeq(strings.TrimPrefix(value, "tel:"), func(r rune) bool { return r == ',' || r == ';' }) {
			if hasDigit(number) && len(nameKey(number)) >= minPhoneDigits && !strings.Contains(number, "=") {
				numbers = append(numbers, strings.TrimSpace(number))
			}
		}
		return numbers
	default:
		return slices.DeleteFunc([]string{value}, isEmpty)
	}
}

// contactSet keeps each detail once. It is given the most deliberate sources first.
type contactSet struct {
	byKind map[Kind][]Contact
	// addresses and weeks are the contacts' values, parsed lazily: a page with only one never compares it.
	addresses []func() address
	weeks     []func() hours.Week
}

func (s *contactSet) add(c Contact) {
	if len(s.byKind[c.Kind]) >= maxContacts || s.repeats(c) {
		return
	}
	if s.byKind == nil {
		s.byKind = map[Kind][]Contact{}
	}
	s.byKind[c.Kind] = append(s.byKind[c.Kind], c)
	switch c.Kind {
	case Address:
		s.addresses = append(s.addresses, sync.OnceValue(func() address { return parseAddress(c.Value) }))
	case Hours:
		s.weeks = append(s.weeks, sync.OnceValue(func() hours.Week { return hours.Guess(c.Value) }))
	default:
	}
}

// has compares a detail by its value alone.
func (s *contactSet) has(c Contact) bool { return s.repeats(Contact{Kind: c.Kind, Value: c.Value}) }

func (s *contactSet) repeats(c Contact) bool {
	others := s.byKind[c.Kind]
	if len(others) == 0 {
		return false
	}
	if slices.ContainsFunc(others, func(kept Contact) bool { return strings.EqualFold(kept.Value, c.Value) }) {
		return true
	}
	switch c.Kind {
	case Phone:
		ending := lastDigits(c.Value)
		return slices.ContainsFunc(others, func(kept Contact) bool {
			if kept.Number != "" && c.Number != "" {
				return kept.Number == c.Number
			}
			return lastDigits(kept.Value) == ending && parsePhones(kept.Value).Agrees(parsePhones(c.Value))
		})
	case Address:
		parsed := parseAddress(c.Value)
		return slices.ContainsFunc(s.addresses, func(kept func() address) bool { return parsed.isSameAs(kept()) })
	case Hours:
		// Text often gives a part of the week again. Branches in structured data each have their own.
		week := hours.Guess(c.Value)
		if len(week) == 0 {
			return c.Source == SourceText && slices.ContainsFunc(others, func(kept Contact) bool { return kept.Source != SourceText })
		}
		return slices.ContainsFunc(s.weeks, func(kept func() hours.Week) bool {
			return kept().Agrees(week) || c.Source == SourceText && kept().Includes(week)
		})
	default:
		return false
	}
}

// lastDigits is a quick way to tell most numbers apart.
func lastDigits(number string) (digits [4]byte) {
	n := 0
	for i := len(number) - 1; i >= 0 && n < len(digits); i-- {
		if prose.IsDigit(number[i]) {
			digits[n] = number[i]
			n++
		}
	}
	return digits
}
