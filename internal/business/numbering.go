package business

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// Numbering knows the world's numbering plans. It returns a number in E.164 form and its country, or nothing if
// it is not one that could be in use. A number without a country code is read as dialled in the region, which is
// an ISO 3166 code.
type Numbering func(number, region string) (e164, country string)

// blockReach is how many bytes may lie between an address and a phone number that go together.
const blockReach = 120

// placer gives phone numbers their country, from what else their page has.
type placer struct {
	numbering Numbering
	// clues are sets of countries, the most telling first.
	clues [][]string
}

// maxRegions bounds the countries of one clue, each of which costs a parse of every number.
const maxRegions = 8

func newPlacer(numbering Numbering, page Page, addresses, phones []find) placer {
	if numbering == nil {
		return placer{}
	}
	var ofAddresses, ofNumbers []string
	add := func(regions []string, more ...string) []string {
		for _, region := range more {
			if region != "" && len(regions) < maxRegions && !slices.Contains(regions, region) {
				regions = append(regions, region)
			}
		}
		return regions
	}
	for _, address := range addresses {
		ofAddresses = add(ofAddresses, address.regions...)
	}
	for _, phone := range phones {
		if isInternational(phone.Value) {
			_, country := numbering(phone.Value, "")
			ofNumbers = add(ofNumbers, country)
		}
	}
	clues := slices.DeleteFunc([][]string{ofAddresses, ofNumbers, add(nil, regionOfHost(page.URL))}, func(regions []string) bool { return regions == nil })
	// Themes come with a language, so it may choose between countries that other clues give, but adds none to them.
	if region := regionOfLanguage(page.Language); region != "" && (len(clues) == 0 || slices.Contains(slices.Concat(clues...), region)) {
		clues = append(clues, []string{region})
	}
	return placer{numbering, clues}
}

// canCheck reports whether there is a numbering plan to hold a number against.
func (p placer) canCheck(c candidate) bool {
	return p.numbering != nil && (len(p.clues) > 0 || c.isNorthAmerican)
}

// place returns a number in E.164 form if the clues leave one reading of it. isValid is true if there is any.
func (p placer) place(phone find, isNorthAmerican bool) (e164 string, isValid bool) {
	if p.numbering == nil {
		return "", false
	}
	if isInternational(phone.Value) {
		e164, _ = p.numbering(phone.Value, "")
		return e164, e164 != ""
	}
	clues := append([][]string{phone.regions}, p.clues...)
	if isNorthAmerican {
		clues = append(clues, []string{"US"})
	}
	var readings []string
	for _, regions := range clues {
		var valid []string
		for _, region := range regions {
			if e164, _ := p.numbering(phone.Value, region); e164 != "" && !slices.Contains(valid, e164) && (readings == nil || slices.Contains(readings, e164)) {
				valid = append(valid, e164)
			}
		}
		if len(valid) == 1 {
			return valid[0], true
		} else if valid != nil {
			readings = valid
		}
	}
	return "", readings != nil
}

func regionOfHost(pageURL string) string {
	u, err := url.Parse(pageURL)
	if err != nil {
		return ""
	}
	host := u.Hostname()
	switch domain := host[strings.LastIndexByte(host, '.')+1:]; domain {
	case "uk":
		return "GB"
	case "ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "nu", "sh", "so", "to", "tv", "ws": // These are sold to everyone.
		return ""
	default:
		return regionCode(domain)
	}
}

func regionOfLanguage(tag string) string {
	parts := strings.FieldsFunc(strings.ToLower(tag), func(r rune) bool { return r == '-' || r == '_' })
	if len(parts) == 0 {
		return ""
	}
	if len(parts) > 1 {
		return regionCode(parts[len(parts)-1])
	}
	switch parts[0] {
	case "de", "fr", "es", "it", "nl", "pt", "pl", "fi", "is", "no":
		return regionCode(parts[0])
	}
	return map[string]string{"sv": "SE", "da": "DK", "nb": "NO", "nn": "NO", "ja": "JP", "hi": "IN"}[parts[0]]
}

// regionOfCountry takes a country's name or its code.
func regionOfCountry(country string) string {
	return cmp.Or(regionOfName(country), regionCode(country))
}

func regionOfName(country string) string {
	for region := range countryRegions.of(country) { // A name has one.
		return region
	}
	return ""
}

func regionCode(code string) string {
	if code = strings.ToUpper(code); len(code) != 2 || !isUpper(code[0]) || !isUpper(code[1]) {
		return ""
	}
	return code
}
