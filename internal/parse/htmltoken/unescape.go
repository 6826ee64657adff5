package htmltoken

import (
	"bytes"
	"strconv"
	"unicode"
	"unicode/utf8"
)

// unescapeUsual unescapes a text if its references are all of the usual few, each with its semicolon.
func unescapeUsual(text []byte) (unescaped []byte, ok bool) {
	const longest = len("#x1F600")
	unescaped = make([]byte, 0, len(text))
	for {
		before, rest, found := bytes.Cut(text, []byte("&"))
		unescaped = append(unescaped, before...)
		if !found {
			return unescaped, true
		}
		end := bytes.IndexByte(rest[:min(len(rest), longest+1)], ';')
		if end < 0 {
			return nil, false
		}
		character := usualCharacter(rest[:end])
		if character == 0 {
			return nil, false
		}
		unescaped = utf8.AppendRune(unescaped, character)
		text = rest[end+1:]
	}
}

// usualCharacter returns what a reference such as "amp" or "#38" stands for, or 0. The numbers of controls mean other characters.
func usualCharacter(reference []byte) rune {
	switch string(reference) {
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
	digits, isNumber := bytes.CutPrefix(reference, []byte("#"))
	digits, isHex := bytes.CutPrefix(digits, []byte("x"))
	base := 10
	if isHex {
		base = 16
	}
	number, err := strconv.ParseUint(string(digits), base, 21)
	if character := rune(number); isNumber && err == nil && utf8.ValidRune(character) && !unicode.IsControl(character) {
		return character
	}
	return 0
}
