package urls

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var escapedLetters = regexp.MustCompile(`(?:%[89A-Fa-f][[:xdigit:]])+`)

// Readable spells out the letters beyond ASCII of a URL, or of the URLs in a text, as a browser's address bar does.
// What is not UTF-8, or would not be seen, stays escaped.
func Readable(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return escapedLetters.ReplaceAllStringFunc(text, spellOut)
}

func spellOut(escaped string) string {
	letters := Unescape(escaped)
	for at, letter := range letters {
		if !utf8.FullRuneInString(letters[at:]) { // A long URL was cut within a letter.
			return letters[:at] + escaped[at*len("%00"):]
		}
		if letter == utf8.RuneError || !unicode.IsPrint(letter) {
			return escaped
		}
	}
	return letters
}
