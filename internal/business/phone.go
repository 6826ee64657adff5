package business

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// phones are a location's numbers: digits only, after "+" if they start with a country code and "0" if with
// a trunk prefix.
type phones []string

const (
	minPhoneDigits      = 6
	nationalPhoneDigits = 10
)

var (
	// A slash is also written after an area code, so it separates only whole numbers.
	wholeNumbers = regexp.MustCompile(`((?:\d[ .()-]*){7})/`)
	phoneNumber  = regexp.MustCompile(`\+?\d[\d ./()\p{Pd}−ー]*[a-z]?`)
	nonDigit     = regexp.MustCompile(`\D`)
	vanityEnding = regexp.MustCompile(`-[a-z]$`)
)

func parsePhones(text string) phones {
	text = strings.NewReplacer("(0)", "", "%20", " ").Replace(fold(text))
	var numbers phones
	for _, number := range phoneNumber.FindAllString(wholeNumbers.ReplaceAllString(text, "$1,"), maxValues) {
		if vanityEnding.MatchString(number) {
			return nil // 1-800-555-HELP could be any of the others.
		}
		digits := strings.TrimLeft(nonDigit.ReplaceAllString(number, ""), "0")
		switch {
		case len(digits) < minPhoneDigits:
		case number[0] == '+' || strings.HasPrefix(number, "00"):
			numbers = append(numbers, "+"+digits)
		case number[0] == '0':
			numbers = append(numbers, "0"+digits)
		default:
			numbers = append(numbers, digits)
		}
	}
	return numbers
}

func (p phones) Specificity() int { return len(p) }

// Agrees reports whether a number is shared, whatever country code or trunk prefix either has.
func (p phones) Agrees(other phones) bool {
	return slices.ContainsFunc(p, func(a string) bool {
		return slices.ContainsFunc(other, func(b string) bool {
			if a[0] == '0' && b[0] == '0' {
				return a == b
			}
			if a[0] == '+' && b[0] == '+' && a[1] != b[1] {
				return false
			}
			a, b := strings.TrimLeft(a, "+0"), strings.TrimLeft(b, "+0")
			n := min(len(a), len(b), nationalPhoneDigits)
			return a[len(a)-n:] == b[len(b)-n:]
		})
	})
}

// phoneEnding returns the digits that all forms of a number share.
func phoneEnding(number string) string { return number[len(number)-minPhoneDigits:] }

// Numbering knows the world's numbering plans. It returns a number in E.164 form and its country, or nothing if
// it is not one that could be in use. A number without a country code is read as dialled in the region, which is
// an ISO 3166 code.
type Numbering func(number, region string) (e164, country string)

// maxContactGap is how many bytes may lie between an address and a phone number that go together.
const maxContactGap = 120

// phoneResolver works out the country of phone numbers from the rest of their page.
type phoneResolver struct {
	numbering Numbering
	// hints are sets of likely countries, the most reliable first.
	hints [][]string
}

// maxRegions bounds the countries of one hint, each of which costs a parse of every number.
const maxRegions = 8

func newPhoneResolver(numbering Numbering, page Page, addresses, phones []match) phoneResolver {
	if numbering == nil {
		return phoneResolver{}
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
	hints := [][]string{ofAddresses, ofNumbers, add(nil, regionOfHost(page.URL))}
	hints = slices.DeleteFunc(hints, func(regions []string) bool { return regions == nil })
	// A page's language is often its theme's default, so it only chooses among the countries of other hints, if there are any.
	if region := regionOfLanguage(page.Language); region != "" && (len(hints) == 0 || slices.Contains(slices.Concat(hints...), region)) {
		hints = append(hints, []string{region})
	}
	return phoneResolver{numbering, hints}
}

func (p phoneResolver) canCheck(c candidate) bool {
	return p.numbering != nil && (len(p.hints) > 0 || c.isNorthAmerican)
}

// resolve returns a number in E.164 form if the hints leave exactly one reading of it. isValid is true if they leave any.
func (p phoneResolver) resolve(phone match, isNorthAmerican bool) (e164 string, isValid bool) {
	if p.numbering == nil {
		return "", false
	}
	if isInternational(phone.Value) {
		e164, _ = p.numbering(phone.Value, "")
		return e164, e164 != ""
	}
	hints := append([][]string{phone.regions}, p.hints...)
	if isNorthAmerican {
		hints = append(hints, []string{"US"})
	}
	var readings []string
	for _, regions := range hints {
		var valid []string
		for _, region := range regions {
			e164, _ := p.numbering(phone.Value, region)
			if e164 != "" && !slices.Contains(valid, e164) && (readings == nil || slices.Contains(readings, e164)) {
				valid = append(valid, e164)
			}
		}
		if len(valid) == 1 {
			return valid[0], true
		}
		if valid != nil {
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
	case "ai", "cc", "co", "eu", "fm", "gg", "io", "ly", "me", "nu", "sh", "so", "to", "tv", "ws": // These are sold worldwide.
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
	return map[string]string{
		"de": "DE", "fr": "FR", "es": "ES", "it": "IT", "nl": "NL", "pt": "PT", "pl": "PL", "fi": "FI", "is": "IS", "no": "NO",
		"sv": "SE", "da": "DK", "nb": "NO", "nn": "NO", "ja": "JP", "hi": "IN",
	}[parts[0]]
}

func regionCode(code string) string {
	code = strings.ToUpper(code)
	if len(code) != 2 || !prose.IsUpper(code[0]) || !prose.IsUpper(code[1]) {
		return ""
	}
	return code
}
