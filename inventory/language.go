package inventory

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/words"
)

// splitLanguage returns the first part of a language tag and the rest, such as "pt" and "BR" for "pt_br".
func splitLanguage(tag string) (primary, variant string) {
	const longest = 8 // by BCP 47; a page may declare anything
	primary, variant, _ = strings.Cut(languageTag(tag), "-")
	return words.Truncate(primary, longest), variant
}

func primaryLanguage(tag string) string {
	primary, _ := splitLanguage(tag)
	return primary
}
