package fetch

import (
	"net/http"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// ContentType returns a response's media type in lower case, or "" if it names none, and
// the parameters that follow it. Of several types the last counts, as in a browser, but
// repeating a type does not lose its charset.
func ContentType(header http.Header) (kind, parameters string) {
	var after []string
	for _, line := range header["Content-Type"] {
		for value := range strings.SplitSeq(line, ",") {
			value = strings.TrimSpace(value)
			end := strings.IndexAny(value+";", "; \t")
			name, rest := strings.ToLower(value[:end]), value[end:]
			switch {
			case strings.Contains(name, "="), !strings.Contains(name, "/"):
				after = append(after, value) // A comma or nothing was written for the semicolon.
			case name == "*/*", name == "unknown/unknown", name == "application/unknown":
			case name != kind || rest != "":
				kind, after = name, append(after[:0], rest)
			}
		}
	}
	return textutil.Truncate(textutil.Storable(kind), maxDetail), strings.Join(after, " ")
}
