package textutil

import "strings"

// Storable makes a string from outside fit for any database: valid UTF-8, no NUL.
func Storable(s string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")
}
