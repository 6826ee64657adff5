// Package phone checks phone numbers against the world's numbering plans. Their tables are large, so only
// package verify imports it.
package phone

import (
	"strings"

	"github.com/nyaruka/phonenumbers"
)

// Place returns a number in E.164 form and the ISO 3166 code of its country, or nothing if it is not one that
// could be in use. A number without a country code is read as dialled in the region.
func Place(number, region string) (e164, country string) {
	parsed, err := phonenumbers.Parse(number, region)
	if err != nil || !phonenumbers.IsValidNumber(parsed) {
		return "", ""
	}
	e164, country = phonenumbers.Format(parsed, phonenumbers.E164), phonenumbers.GetRegionCodeForNumber(parsed)
	// The library forgives a missing trunk prefix, by which a New York number would pass for a British one.
	// In India and Brazil it is usual to leave it out.
	digits := phonenumbers.NormalizeDigitsOnly(number)
	if !strings.Contains(number, "+") && digits == phonenumbers.GetNationalSignificantNumber(parsed) && country != "IN" && country != "BR" &&
		digits != phonenumbers.NormalizeDigitsOnly(phonenumbers.Format(parsed, phonenumbers.NATIONAL)) {
		return "", ""
	}
	return e164, country
}
