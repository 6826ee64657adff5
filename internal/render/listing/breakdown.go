package listing

import (
	"strconv"
	"strings"

	"github.com/sitewalk-go/sitewalk/audit"
	"github.com/sitewalk-go/sitewalk/storage"
)

// FamilyReason says why a family is no part of a site's content.
func FamilyReason(reason storage.Reason) string {
	switch reason {
	case storage.ReasonAction:
		return "actions, never requested"
	case storage.ReasonCanonicalized:
		return "canonical elsewhere"
	case storage.ReasonDuplicate:
		return "indexable copies"
	case storage.ReasonFamily:
		return "none was read"
	case storage.ReasonClientError:
		return "HTTP 4xx"
	case storage.ReasonContentType:
		return "not HTML"
	case storage.ReasonRobots:
		return "disallowed by robots.txt"
	default:
		return strings.ReplaceAll(string(reason), "_", " ")
	}
}

// HealthyShare writes the share of pages without errors or warnings. It is 100% only for all, and 0% only for none.
func HealthyShare(health audit.Health) string {
	if health.Pages == 0 {
		return "-"
	}
	percent := 100 * health.Healthy / health.Pages
	if health.Healthy > 0 {
		percent = max(percent, 1)
	}
	return strconv.Itoa(percent) + "%"
}

// ShellQuote makes text one word for a POSIX shell.
func ShellQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
