package secret

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

const maxQuoted = 200

// Quote makes an API's or a transport's text fit to repeat in an error: one short, printable line
// without the key, whichever of its characters are escaped. The key is ASCII, and may be empty.
func Quote(text, key string) string {
	text = textutil.Storable(text)
	if key != "" {
		var pattern strings.Builder
		for _, r := range key {
			fmt.Fprintf(&pattern, `(?:\\*%s|(?i:(?:%%(?:25)*|\\+u00)%02x))`, regexp.QuoteMeta(string(r)), r)
		}
		text = regexp.MustCompile(pattern.String()).ReplaceAllLiteralString(text, "***")
	}
	// It is cut last, or half of the key could stay.
	return textutil.Truncate(strings.Join(strings.Fields(textutil.Printable(text)), " "), maxQuoted)
}
