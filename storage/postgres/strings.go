package postgres

import (
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// PostgreSQL's text has no NUL and no invalid UTF-8. The library writes neither, but what people look up may have them.

func isText(s string) bool { return utf8.ValidString(s) && !strings.Contains(s, "\x00") }

// storable replaces what text cannot hold in the strings of a row.
func storable(row []any, err error) ([]any, error) {
	for i, column := range row {
		if s, ok := column.(string); ok && !isText(s) {
			row[i] = textutil.Storable(s)
		}
	}
	return row, err
}

// key is a string to look up. One that cannot have been stored is NULL, which equals nothing.
func key(s string) *string {
	if !isText(s) {
		return nil
	}
	return &s
}

// keys is the strings to look up that can have been stored.
func keys[S ~string](all []S) []string {
	kept := make([]string, 0, len(all))
	for _, s := range all {
		if isText(string(s)) {
			kept = append(kept, string(s))
		}
	}
	return kept
}

// lowerBound returns the first storable string that is not before s, in byte order. It is NULL if there is none.
func lowerBound(s string) *string {
	for i, r := range s {
		if r == 0 {
			return new(s[:i] + "\x01")
		}
		if r != utf8.RuneError || strings.HasPrefix(s[i:], string(r)) {
			continue
		}
		// Characters sort as their bytes do, so the first one after the invalid bytes is found by binary search.
		next := rune(sort.Search(utf8.MaxRune+1, func(r int) bool { return string(character(rune(r))) >= s[i:] }))
		if next > utf8.MaxRune {
			return pastPrefix(s[:i])
		}
		return new(s[:i] + string(character(next)))
	}
	return &s
}

// pastPrefix returns the first string after all those with a prefix. It is NULL if there is none.
func pastPrefix(prefix string) *string {
	prefix = strings.TrimRight(prefix, string(utf8.MaxRune))
	last, size := utf8.DecodeLastRuneInString(prefix)
	if size == 0 {
		return nil
	}
	return new(prefix[:len(prefix)-size] + string(character(last+1)))
}

// character returns r, or for a surrogate, which UTF-8 cannot hold, the first character after it.
func character(r rune) rune {
	if !utf8.ValidRune(r) {
		return '\ue000'
	}
	return r
}
