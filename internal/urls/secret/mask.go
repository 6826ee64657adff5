package secret

import (
	"bytes"
	"cmp"
	"fmt"
	"html"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// maxLayers is how many encodings may lie on top of each other, as in a URL within a URL within JSON.
const maxLayers = 3

type match struct {
	start, end int
	value      *Value
}

// replace returns a text without the values. Each is overwritten with fill. If fill is an asterisk, a value
// that has a placeholder is replaced by that. The text is returned as it is if it has none.
func replace(text []byte, values []Value, fill byte) (masked []byte, found bool) {
	matches := find(text, values, maxLayers)
	if len(matches) == 0 {
		return text, false
	}
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	masked = make([]byte, 0, len(text))
	done := 0
	for _, m := range matches {
		if m.end <= done {
			continue
		}
		start := max(m.start, done)
		masked = append(masked, text[done:start]...)
		if m.value.placeholder != "" && fill == '*' {
			masked = append(masked, m.value.placeholder...)
		} else {
			length := cmp.Or(len(m.value.placeholder), m.end-start)
			masked = append(masked, bytes.Repeat([]byte{fill}, length)...)
		}
		done = m.end
	}
	return append(masked, text[done:]...), true
}

// find returns where a text has the values, as they are or under some layers of escapes.
func find(text []byte, values []Value, layers int) (matches []match) {
	for i := range values {
		matches = values[i].appendMatches(matches, text)
	}
	if len(values) == 0 || layers == 0 {
		return matches
	}
	plain, shifts := unescape(text)
	if len(shifts) == 0 {
		return matches
	}
	for _, m := range find(plain, values, layers-1) {
		matches = append(matches, match{shifts.source(m.start), shifts.source(m.end), m.value})
	}
	return matches
}

func (v *Value) appendMatches(matches []match, text []byte) []match {
	for _, form := range v.forms {
		for from := 0; ; {
			i := bytes.Index(text[from:], form)
			if i < 0 {
				break
			}
			start := from + i
			from = start + len(form)
			if v.label == "" || standsAlone(text, start, from) {
				matches = append(matches, match{start + len(v.label), from, v})
			}
		}
	}
	return matches
}

// standsAlone reports whether a part of a text is a whole parameter of a URL.
func standsAlone(text []byte, start, end int) bool {
	begins := start > 0 && bytes.IndexByte([]byte("?&;"), text[start-1]) >= 0
	ends := end == len(text) || bytes.IndexByte([]byte("&#\"'<>\\) \t\r\n"), text[end]) >= 0
	return begins && ends
}

// shift pairs the end of an escape in a text with the end of what it stands for in the unescaped one.
type shift struct{ plain, source int }

type shiftList []shift

// source turns an offset in an unescaped text into one in the text that it came from.
func (s shiftList) source(offset int) int {
	i := sort.Search(len(s), func(i int) bool { return s[i].plain > offset })
	if i == 0 {
		return offset
	}
	return s[i-1].source + offset - s[i-1].plain
}

// unescape undoes one layer of the escapes of URLs, HTML, JSON and JavaScript. Without any it returns nothing.
func unescape(text []byte) (plain []byte, shifts shiftList) {
	done := 0
	for i, c := range text {
		if c != '%' && c != '&' && c != '\\' || i < done {
			continue
		}
		meaning, length := readEscape(text[i:])
		if length == 0 {
			continue
		}
		if plain == nil {
			plain = make([]byte, 0, len(text))
		}
		plain = append(plain, text[done:i]...)
		plain = append(plain, meaning...)
		done = i + length
		shifts = append(shifts, shift{len(plain), done})
	}
	if plain == nil {
		return nil, nil
	}
	return append(plain, text[done:]...), shifts
}

// readEscape returns the meaning and the length of the escape that a text starts with, or the length 0.
func readEscape(text []byte) (meaning string, length int) {
	const longestEntity = 12
	switch {
	case len(text) < 2:
	case text[0] == '%':
		if code, ok := readHex(text[1:], 2); ok {
			return string([]byte{byte(code)}), len("%00")
		}
	case text[0] == '&':
		entity := string(text[:bytes.IndexByte(text[:min(len(text), longestEntity)], ';')+1])
		if meaning := html.UnescapeString(entity); utf8.RuneCountInString(meaning) == 1 {
			return meaning, len(entity)
		}
	case text[1] == 'u':
		if code, ok := readHex(text[2:], 4); ok {
			return string(code), len(`\u0000`)
		}
	case text[1] == 'x':
		if code, ok := readHex(text[2:], 2); ok {
			return string(code), len(`\x00`)
		}
	case bytes.IndexByte([]byte(`/\"'`), text[1]) >= 0:
		return string(text[1:2]), len(`\/`)
	}
	return "", 0
}

func readHex(text []byte, digits int) (code rune, ok bool) {
	if len(text) < digits {
		return 0, false
	}
	number, err := strconv.ParseUint(string(text[:digits]), 16, 16)
	return rune(number), err == nil
}

var (
	// These tell credentials from what else can lie between a "//" and an "@", as in
	// "?from=https://host:8443&to=me@host" and "['https://host','mailto:me@host']".
	userAndPassword = regexp.MustCompile(`^[\w.~%+@*-]*:`)
	hostAndPort     = regexp.MustCompile(`^[^:]*:\d{2,5}(?:[&,;']|[^\x00-\x7f])`)
	token           = regexp.MustCompile(`^[\w.~%+-]{16,}$`)

	// slashes are a URL's two, as text, JSON and templates write them.
	slashes = []string{"//", `\/\/`, "&#x2F;&#x2F;", "&#x2f;&#x2f;", "&#47;&#47;"}
)

// maskURLs overwrites what comes between the "//" and the "@" of each URL in a text, if
// it has a password or is long enough for a token. So "ssh://git@host" stays as it is.
func maskURLs(text []byte, fill byte) (found bool) {
	for from := 0; ; {
		i := bytes.IndexByte(text[from:], '@')
		if i < 0 {
			return found
		}
		start, end := from+i, from+i
		for start > from && inAuthority(text[start-1]) {
			start--
		}
		for end < len(text) && inAuthority(text[end]) && text[end] != '\'' && text[end] < 0x80 {
			end++
		}
		if start > 0 && text[start-1] == '#' { // It may be inside an escaped slash.
			start += bytes.IndexByte(text[start:from+i], ';') + 1
		}
		user := text[start : start+bytes.LastIndexByte(text[start:end], '@')]
		if startsURL(text[:start]) && (token.Match(user) || userAndPassword.Match(user) && !hostAndPort.Match(user)) {
			copy(user, bytes.Repeat([]byte{fill}, len(user)))
			found = true
		}
		from = end
	}
}

func inAuthority(c byte) bool {
	switch c {
	case '"', '#', '/', '<', '>', '?', '\\', '`', '|':
		return false
	}
	return c > ' '
}

// startsURL reports whether a text ends as a URL does before its host. One without a scheme
// must start a value, or it may be a script's comment.
func startsURL(text []byte) bool {
	for _, written := range slashes {
		if rest, ok := bytes.CutSuffix(text, []byte(written)); ok {
			return len(rest) == 0 || strings.IndexByte(`:"'=(<`, rest[len(rest)-1]) >= 0
		}
	}
	return false
}

const maxQuoted = 200

// Quote makes an API's or a transport's text fit to repeat in an error: one short, printable line
// without the key, whichever of its characters are escaped. The key is ASCII, and may be empty.
func Quote(text, key string) string {
	text = keyMask(key)(textutil.Storable(text))
	// It is cut last, or half of the key could stay.
	return textutil.Truncate(strings.Join(strings.Fields(textutil.Printable(text)), " "), maxQuoted)
}

func keyMask(key string) func(text string) string {
	if key == "" {
		return func(text string) string { return text }
	}
	var pattern strings.Builder
	for _, r := range key {
		fmt.Fprintf(&pattern, `(?:\\*%s|(?i:(?:%%(?:25)*|\\+u00)%02x))`, regexp.QuoteMeta(string(r)), r)
	}
	spellings := regexp.MustCompile(pattern.String())
	return func(text string) string { return spellings.ReplaceAllLiteralString(text, "***") }
}
