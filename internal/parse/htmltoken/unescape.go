package htmltoken

import (
	"bytes"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
)

// unescapeUsual unescapes a text or an attribute's value unless one of its references is odd.
func (t *Tokenizer) unescapeUsual(text []byte, isValue bool) (unescaped []byte, ok bool) {
	start := len(t.unescaped)
	t.unescaped = slices.Grow(t.unescaped, len(text))
	for {
		ampersand := bytes.IndexByte(text, '&')
		if ampersand < 0 {
			t.unescaped = append(t.unescaped, text...)
			return t.unescaped[start:], true
		}
		character, length := usualReference(text[ampersand+1:], isValue)
		if character == 0 {
			return nil, false
		}
		t.unescaped = utf8.AppendRune(append(t.unescaped, text[:ampersand]...), character)
		text = text[ampersand+1+length:]
	}
}

// usualReference reads what follows an ampersand, and gives 0 for what is odd. An ampersand stands for itself
// before what names no character and, in a value, before a query's parameter.
func usualReference(rest []byte, isValue bool) (character rune, length int) {
	if at(rest, 0) == '#' {
		end := skip(rest, 1, letter|digit)
		if at(rest, end) != ';' {
			return 0, 0
		}
		return numberedCharacter(rest[1:end]), end + 1
	}
	switch end := skip(rest, 0, letter|digit); {
	case end == 0, isValue && at(rest, end) == '=':
		return '&', 0
	case at(rest, end) == ';':
		return namedCharacter(rest[:end]), end + 1
	default:
		if written := "&" + string(rest[:end]); html.UnescapeString(written) == written {
			return '&', 0
		}
		return 0, 0
	}
}

// namedCharacter returns the one character that a name such as "amp" stands for, or 0.
func namedCharacter(name []byte) rune {
	switch string(name) {
	case "amp":
		return '&'
	case "lt":
		return '<'
	case "gt":
		return '>'
	case "quot":
		return '"'
	case "nbsp":
		return '\u00a0'
	}
	unescaped := html.UnescapeString("&" + string(name) + ";")
	if character, size := utf8.DecodeRuneInString(unescaped); size == len(unescaped) {
		return character
	}
	return 0
}

// numberedCharacter returns what a number such as "38" or "x26" stands for, or 0. The numbers of controls mean other characters.
func numberedCharacter(written []byte) rune {
	const longest = len("x1F600")
	digits, isHex := bytes.CutPrefix(written, []byte("x"))
	base := 10
	if isHex {
		base = 16
	}
	number, err := strconv.ParseUint(string(digits), base, 21)
	if character := rune(number); len(written) <= longest && err == nil && utf8.ValidRune(character) && !unicode.IsControl(character) {
		return character
	}
	return 0
}
