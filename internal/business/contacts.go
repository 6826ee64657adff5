package business

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Email is a kind of [Contact]. No rule asks for it, since a business can do without.
const Email Kind = "email"

// Contact is one way to reach a site's owner, as a page writes it.
type Contact struct {
	Kind  Kind   `json:"kind"`
	Value string `json:"value"`
	// Number is a phone number in E.164 form, if its country is known.
	Number string `json:"number,omitempty"`
	// Name is the business or branch whose it is, if structured data says.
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

// linkFinds returns what tel: and mailto: links lead to.
func linkFinds(links []storage.Link, text prose, others *strangers) (found []find) {
	seen, counts := map[string]bool{}, map[Kind]int{}
	for i := range links {
		link := &links[i]
		if link.Internal || strings.HasPrefix(link.URL, "http") || seen[link.URL] {
			continue
		}
		kind, target := Email, recipient(textutil.Truncate(link.URL, maxField))
		switch scheme, _, _ := strings.Cut(link.URL, ":"); scheme {
		case "mailto":
		case "tel", "callto":
			if kind, target = Phone, dialled.FindString(target); isFaxLink(link, text) {
				continue
			}
		default:
			continue
		}
		if counts[kind]++; counts[kind] > maxFinds {
			continue
		}
		isFurniture := link.Region == storage.RegionHeader || link.Region == storage.RegionFooter
		for _, value := range usable(kind, clean(target)) {
			if contact := (Contact{Kind: kind, Value: value, Source: SourceLink}); isFurniture || !others.have(contact) {
				seen[link.URL], found = true, append(found, find{Contact: contact, start: link.Text.Start, end: link.Text.End})
			}
		}
	}
	return found
}

// isFaxLink reports whether a link's own words, or those just before it, call it a fax.
func isFaxLink(link *storage.Link, text prose) bool {
	if phoneWords.of(prose(link.Anchor).after(0).text) == faxWord {
		return true
	}
	start := link.Text.Start
	return start > 0 && start <= len(text) && phoneWords.of(text.before(start).text) == faxWord && text.labelOf(start) == namedOther
}

// dialled is the number in a link's target, which may be spelt with a word, as in 1-800-FLOWERS.
var dialled = regexp.MustCompile(`1-8\d\d-[A-Z\d-]{7,9}\b|\(?\+?\(?\d[\d ./()-]*\d`)

// recipient returns a link's target without its scheme and query.
func recipient(link string) string {
	_, link, _ = strings.Cut(link, ":")
	link, _, _ = strings.Cut(strings.TrimLeft(link, "/"), "?")
	if plain, err := url.PathUnescape(link); err == nil {
		return plain
	}
	return link
}

var emailAddress = regexp.MustCompile(`[\pL\d._%+'-]+@[\pL\d-]+(?:\.[\pL\d-]+)+`)

// usable returns the details in a value, which may be a list or a template's placeholder.
func usable(kind Kind, value string) []string {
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
		return slices.DeleteFunc([]string{value}, func(value string) bool { return value == "" })
	}
}

// contactSet keeps each detail once. It is given the most deliberate sources first.
type contactSet struct {
	contacts []Contact
	counts   map[Kind]int
	// addresses and weeks parse those of contacts, which a page that has only one never needs.
	addresses []func() address
	weeks     []func() schedule
}

func (s *contactSet) add(c Contact) {
	if s.counts[c.Kind] >= maxContacts || s.repeats(c) {
		return
	}
	if s.counts == nil {
		s.counts = map[Kind]int{}
	}
	s.counts[c.Kind]++
	s.contacts = append(s.contacts, c)
	switch c.Kind {
	case Address:
		s.addresses = append(s.addresses, sync.OnceValue(func() address { return parseAddress(c.Value) }))
	case Hours:
		s.weeks = append(s.weeks, sync.OnceValue(func() schedule { return guessHours(c.Value) }))
	default:
	}
}

func (s *contactSet) repeats(c Contact) bool {
	if s.counts[c.Kind] == 0 {
		return false
	}
	has := func(isSame func(Contact) bool) bool {
		return slices.ContainsFunc(s.contacts, func(kept Contact) bool { return kept.Kind == c.Kind && isSame(kept) })
	}
	if has(func(kept Contact) bool { return strings.EqualFold(kept.Value, c.Value) }) {
		return true
	}
	switch c.Kind {
	case Phone:
		ending := lastDigits(c.Value)
		return has(func(kept Contact) bool {
			if kept.Number != "" && c.Number != "" {
				return kept.Number == c.Number
			}
			return lastDigits(kept.Value) == ending && parsePhones(kept.Value).agrees(parsePhones(c.Value))
		})
	case Address:
		parsed := parseAddress(c.Value)
		return slices.ContainsFunc(s.addresses, func(kept func() address) bool { return parsed.isSameAs(kept()) })
	case Hours:
		// Text often gives a part of the week again. Branches in structured data each have their own.
		week := guessHours(c.Value)
		return len(week) > 0 && slices.ContainsFunc(s.weeks, func(kept func() schedule) bool {
			return kept().agrees(week) || c.Source == SourceText && kept().includes(week)
		}) || len(week) == 0 && c.Source == SourceText && has(func(kept Contact) bool { return kept.Source != SourceText })
	default:
		return false
	}
}

// lastDigits is a quick way to tell most numbers apart.
func lastDigits(number string) (digits [4]byte) {
	n := 0
	for i := len(number) - 1; i >= 0 && n < len(digits); i-- {
		if isDigit(number[i]) {
			digits[n] = number[i]
			n++
		}
	}
	return digits
}
