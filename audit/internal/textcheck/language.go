package textcheck

import (
	"fmt"
	"strings"

	"golang.org/x/text/language"

	"github.com/sitewalk-go/sitewalk/audit/internal/phrase"
)

// DefaultCode is the hreflang for all other languages.
const DefaultCode = "x-default"

// LanguageFault says what keeps a code from being a language tag, or is empty.
func LanguageFault(code string) string {
	first, rest, _ := strings.Cut(strings.ToLower(code), "-")
	tag, err := language.Raw.Parse(code)
	base, _, _ := tag.Raw()
	switch {
	case strings.Contains(code, "_"):
		return "has “_” where “-” belongs"
	case err != nil:
		return "is not a language code, or a language and a region"
	case len(first) == 3 && len(base.String()) == 2:
		return fmt.Sprintf("should have the two-letter code %s", phrase.Quote(base.String()))
	case rest == "uk":
		return "should have GB for the United Kingdom"
	}
	return ""
}

// PrimaryLanguage returns a tag's language without its script and region.
func PrimaryLanguage(code string) string {
	first, _, _ := strings.Cut(strings.ToLower(strings.TrimSpace(code)), "-")
	switch first { // Some languages have several codes in use.
	case "nb", "nn":
		return "no"
	case "iw":
		return "he"
	case "in":
		return "id"
	case "ji":
		return "yi"
	case "tl":
		return "fil"
	}
	return first
}

// HreflangFault is [LanguageFault], but takes no more than a language, a script and a place.
func HreflangFault(code string) string {
	if code == DefaultCode {
		return ""
	}
	if fault := LanguageFault(code); fault != "" {
		return fault
	}
	tag := language.Raw.Make(code)
	base, script, region := tag.Raw()
	if bare, _ := language.Raw.Compose(base, script, region); bare.String() != tag.String() || base.String() == "und" {
		return "is not a language code, or a language and a region"
	}
	if name := region.String(); name != "ZZ" && len(name) == 2 && (!region.IsCountry() || region.IsGroup()) {
		return "has a region that is not a country"
	}
	return ""
}
