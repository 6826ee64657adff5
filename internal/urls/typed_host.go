package urls

import "regexp"

var (
	leadingHost = regexp.MustCompile(`(?i)^(?:(?:[\pL\pN_-]+\.)+(?:\pL{2,}|xn--[a-z0-9-]+)|localhost|\d+(?:\.\d+){3}|\[[0-9a-f:]+\]|` +
		`\pL[\pL\pN-]*:\d+)(?::\d+)?(?:[/?#]|$)`)
	leadingFile = regexp.MustCompile(`(?i)^[^/?#]*\.(?:[sx]?html?|php|aspx?|jsp|cfm|cgi|pdf|docx?|xlsx?|xml|txt|jpe?g|png|gif)(?:[/?#]|$)`)
)

// StartsWithHost tells an address without a scheme, such as "example.com/a", from a relative path such as "a/b" or "a.html".
func StartsWithHost(typed string) bool {
	return leadingHost.MatchString(typed) && !leadingFile.MatchString(typed)
}
