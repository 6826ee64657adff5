package business

import (
	"cmp"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/schema"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Email is a kind of [Contact]. It is never in [Details], since a business can do without.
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

// Contacts returns what a page's structured data states of the site's owner, local business or not,
// and what its tel: and mailto: links lead to.
func Contacts(graph *schema.Graph, links []storage.Link) []Contact {
	var found []Contact
	add := func(kind Kind, name string, values ...string) {
		for _, value := range few(values) {
			for _, value := range usable(kind, clean(value)) {
				found = append(found, Contact{Kind: kind, Value: value, Name: name})
			}
		}
	}
	for _, owner := range owners(graph) {
		name := clean(owner.Text("name"))
		for _, part := range slices.Concat(few(owner.Parts()), few(owner.Nodes("contactPoint"))) {
			add(Phone, name, part.Texts("telephone")...)
			add(Email, name, part.Texts("email")...)
			add(Address, name, addresses(part)...)
			add(Hours, name, openingHours(part))
		}
	}
	for _, link := range links {
		if isPhoneLink(link) {
			add(Phone, "", recipient(link.URL))
		} else if strings.HasPrefix(link.URL, "mailto:") {
			add(Email, "", recipient(link.URL))
		}
	}
	return found
}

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

// Wordings sorts distinct values of one kind into sets that state the same detail. The fullest wording leads
// each set, and among equals the one that was given first.
func Wordings(kind Kind, values []string) [][]string {
	switch kind {
	case Phone:
		return wordings(values, parsePhones, func(p phones) string { return p[0][len(p[0])-minPhoneDigits:] })
	case Address:
		return wordings(values, parseAddress, address.key)
	case Hours:
		return wordings(values, parseHours, func(s schedule) string { return fmt.Sprint(s) })
	default:
		return slices.Collect(slices.Chunk(values, 1))
	}
}

// wordings compares only values that have the same key, so that a directory of thousands stays cheap.
func wordings[T fact[T]](values []string, parse func(string) T, key func(T) string) (sets [][]string) {
	parsed := make(map[string]T, len(values))
	for _, value := range values {
		parsed[value] = parse(value)
	}
	fullestFirst := func(a, b string) int { return parsed[b].detail() - parsed[a].detail() }
	byKey := map[string][]int{}
	for _, value := range slices.SortedStableFunc(slices.Values(values), fullestFirst) {
		bucket, readable := "="+nameKey(value), parsed[value].detail() > 0
		if readable {
			bucket = cmp.Or(key(parsed[value]), bucket)
		}
		i := slices.IndexFunc(byKey[bucket], func(set int) bool { return !readable || parsed[sets[set][0]].agrees(parsed[value]) })
		if i < 0 {
			i, byKey[bucket], sets = len(byKey[bucket]), append(byKey[bucket], len(sets)), append(sets, nil)
		}
		set := byKey[bucket][i]
		sets[set] = append(sets[set], value)
	}
	return sets
}
