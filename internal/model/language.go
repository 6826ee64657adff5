package model

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// SplitLanguage returns the first part of a language tag and the rest, such as "pt" and "BR" for "pt_br".
func SplitLanguage(tag string) (primary, variant string) {
	const longest = 8 // by BCP 47; a page may declare anything
	primary, variant, _ = strings.Cut(LanguageTag(tag), "-")
	return textutil.Truncate(primary, longest), variant
}

// PrimaryLanguage returns the first part of a language tag.
func PrimaryLanguage(tag string) string {
	primary, _ := SplitLanguage(tag)
	return primary
}

// LanguageTag writes a language in the usual way, such as "pt-BR" for "pt_br".
func LanguageTag(language string) string {
	subtags := strings.Split(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(language)), "_", "-"), "-")
	for i := 1; i < len(subtags); i++ {
		if subtag := subtags[i]; len(subtag) == 2 {
			subtags[i] = strings.ToUpper(subtag)
		} else if len(subtag) == 4 && subtag[0] >= 'a' && subtag[0] <= 'z' {
			subtags[i] = strings.ToUpper(subtag[:1]) + subtag[1:]
		}
	}
	return strings.Join(subtags, "-")
}

var languageName = regexp.MustCompile(`^(?i)[a-z]{2}(?:[-_][a-z]{2,4})?$`)

// LooksLikeLanguage reports whether a folder's name could be a language tag.
func LooksLikeLanguage(name string) bool {
	return len(name) <= len("zh-hans") && languageName.MatchString(name)
}
