package textutil

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Number writes a count with commas between its thousands.
func Number(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Plural writes a count and a noun whose plural ends in "s".
func Plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Number(n) + " " + noun
}

// List writes items as "a, b and c".
func List(items []string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " and " + items[last]
}

// Plain returns text in lower case, with one space for all that is not a letter or a digit.
func Plain(text string) string {
	isSeparator := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), isSeparator), " ")
}

// IsStockPhrase reports whether a link's text is one such as "click here", which says nothing of its target.
func IsStockPhrase(anchor string) bool {
	const longest = 24
	if len(anchor) > longest {
		return false
	}
	phrase := strings.TrimFunc(anchor, isOrnament)
	lower := make([]byte, 0, longest)
	for _, r := range phrase {
		lower = utf8.AppendRune(lower, unicode.ToLower(r))
	}
	// In API references "link" and "this" are names, and "more" is a command, so only a capital makes them stock.
	switch string(lower) {
	case "click here", "here", "read more", "learn more", "see more", "more info",
		"more information", "find out more", "this page", "this link",
		"continue reading", "hier", "hier klicken", "mehr", "weiterlesen",
		"mehr erfahren", "ici", "cliquez ici", "en savoir plus", "lire la suite",
		"aquí", "haz clic aquí", "leer más", "más información", "clicca qui", "leggi di più", "lees meer", "klik hier", "clique aqui",
		"saiba mais", "こちら", "詳しくはこちら", "続きを読む", "点击这里", "подробнее":
		return true
	case "more":
		return phrase != "more"
	}
	return false
}

func isOrnament(r rune) bool {
	switch r {
	case ' ', '.', '…', '!', '>', '»', '›', '→', '[', ']', '(', ')':
		return true
	}
	return false
}
