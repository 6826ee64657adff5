package business

import (
	"regexp"
	"slices"
	"strings"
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
