package outbox

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/service/alert"
)

// Text returns an alert's line. It has no angle brackets, since chat services take those for links and mentions.
func Text(site string, reasons []alert.Reason) string {
	var parts []string
	for _, reason := range reasons {
		parts = append(parts, reason.Summary)
	}
	return strings.NewReplacer("<", "‹", ">", "›").Replace(textutil.Printable(site)) + ": " + textutil.List(parts)
}
