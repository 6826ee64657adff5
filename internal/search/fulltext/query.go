// Package fulltext reads what a person types as a query, and quotes a match.
package fulltext

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/search/stemming"
	"github.com/sitewalk-go/sitewalk/storage"
)

// maxPhrases bounds the work that one query can cause.
const maxPhrases = 32

// Query is what a person typed. Words in double quotes are a phrase that a page must have. Any other word is
// wanted but not needed; one such as "a-b" or "pg_dump" is a phrase. Nothing else is syntax.
type Query struct {
	parts []part
	// IsCut is true if it had more words and phrases than are searched for.
	IsCut bool
}

type part struct {
	text   string
	tokens []stemming.Token // in text
	quoted bool
}

// quotes makes those of other languages and of phones' keyboards plain.
var quotes = strings.NewReplacer("“", `"`, "”", `"`, "„", `"`, "«", `"`, "»", `"`, "「", `"`, "」", `"`, "＂", `"`)

// contraction matches the end of "Acme's" or "I've", and all of "doesn't".
var contraction = regexp.MustCompile(`(?i)(?:['’](?:s|d|m|ll|re|ve)|^\pL+n['’]t)[^\pL\d]*$`)

// Parse reads a query, and cannot fail. Words such as "the" are left out, unless there are no others.
func Parse(typed string) Query {
	var parts []part
	add := func(text string, quoted bool) {
		if tokens := slices.Collect(stemming.Tokens(text)); tokens != nil {
			parts = append(parts, part{text, tokens, quoted})
		}
	}
	for rest := quotes.Replace(typed); rest != ""; {
		var before, quoted string
		before, quoted, rest = cutQuoted(rest)
		last := ""
		for word := range strings.FieldsFuncSeq(before, endsWord) {
			if word == "A" { // It is a name only beside the word before it.
				word = strings.TrimSpace(last + " A")
			}
			add(word, false)
			last = word
		}
		add(quoted, true)
	}
	for i, p := range parts {
		if at := contraction.FindStringIndex(p.text); at != nil && !p.quoted {
			parts[i] = p.endingAt(at[0])
		}
	}
	if uncommon := slices.DeleteFunc(slices.Clone(parts), part.isCommon); len(uncommon) > 0 {
		parts = uncommon
	}
	return Query{parts: parts[:min(len(parts), maxPhrases)], IsCut: len(parts) > maxPhrases}
}

// cutQuoted splits text round its first quoted phrase. A quote that is not closed opens none, and nor does one
// that follows a digit, which means inches.
func cutQuoted(text string) (before, quoted, after string) {
	for i := range len(text) {
		if text[i] == '"' && (i == 0 || text[i-1] < '0' || text[i-1] > '9') {
			if quoted, after, closed := strings.Cut(text[i+1:], `"`); closed {
				return text[:i], quoted, after
			}
		}
	}
	return text, "", ""
}

func endsWord(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;、。，", r) }

func (p part) isCommon() bool {
	return !p.quoted && !slices.ContainsFunc(p.tokens, func(token stemming.Token) bool { return !token.Common })
}

// endingAt drops the words from a byte on. If that is all of them, it makes them common instead.
func (p part) endingAt(end int) part {
	if kept := slices.IndexFunc(p.tokens, func(token stemming.Token) bool { return token.Start >= end }); kept > 0 {
		p.tokens = p.tokens[:kept]
		return p
	}
	for i := range p.tokens {
		p.tokens[i].Common = true
	}
	return p
}

func (p part) slice(i, j int) string { return p.text[p.tokens[i].Start:p.tokens[j-1].End] }

// Phrases returns what to search for, the quoted phrases first. It is empty if the query has no words.
func (q Query) Phrases() (phrases []storage.TextPhrase) {
	seen := map[string]bool{}
	for _, quoted := range []bool{true, false} {
		for _, p := range q.parts {
			if key := stemming.Join(p.slice(0, len(p.tokens))); p.quoted == quoted && !seen[key] {
				seen[key] = true
				phrases = append(phrases, storage.TextPhrase{Text: p.slice(0, len(p.tokens)), Required: quoted})
			}
		}
	}
	return phrases
}

// Pieces returns the words of a phrase but for the common ones, and of Chinese or Japanese each pair of characters.
func Pieces(phrase string) (pieces []string) {
	p := part{text: phrase, tokens: slices.Collect(stemming.Tokens(phrase))}
	isCharacter := func(i int) bool { return i >= 0 && i < len(p.tokens) && stemming.IsCharacter(p.tokens[i].Term) }
	for i, token := range p.tokens {
		switch {
		case isCharacter(i) && isCharacter(i+1):
			pieces = append(pieces, p.slice(i, i+2))
		case isCharacter(i) && isCharacter(i-1), token.Common:
		default:
			pieces = append(pieces, p.slice(i, i+1))
		}
	}
	return pieces
}
