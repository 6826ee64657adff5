package business

import (
	"slices"
	"strings"
	"unicode"
)

// word is tokens that an address treats as one, such as "221B", "12/3", "Saint-Denis" or "P.O".
// Its gap is always the one before it.
type word struct {
	token
	role role
}

func (w word) is(r role) bool { return w.role&r != 0 }

// follows reports whether the word is in one part of the address with the word before.
func (w word) follows() bool {
	return w.isSpaced() || w.gap == "." || w.gap == ". " || w.gap == "/ " || w.gap == "/" || w.gap == " & " || w.gap == " #" || w.gap == "º " || w.gap == "° " || w.gap == ".º "
}

// followsComma also allows the comma that some countries put between a street and its number.
func (w word) followsComma() bool { return w.follows() || w.gap == ", " || w.gap == "," }

func (w word) isOrdinal() bool {
	return w.isNumber() && slices.Contains([]string{"st", "nd", "rd", "th"}, strings.ToLower(strings.TrimLeft(w.text, "0123456789")))
}

func (w word) isHouseNumber() bool {
	rest := strings.TrimLeft(w.text, "0123456789")
	return w.isNumber() && len(w.text)-len(rest) <= 5 && len(w.text) <= 11 && !w.isOrdinal() && !strings.Contains(w.gap, "©") && (len(rest) <= 2 || hasDigit(rest) || rest == "bis")
}

// isName reports whether a word can be in an address at all.
func (w word) isName() bool {
	switch {
	case len(w.text) > maxWord:
		return false
	case w.role != 0 || w.isNumber() || len(w.text) == 1:
		return true
	case strings.ContainsFunc(w.text, unicode.IsUpper): // Mobile is a town too.
		return len(w.text) <= 2 || phoneWords.of(w.text)&(phoneNoun|faxWord) == 0 || strings.EqualFold(w.text, "mobile")
	}
	return regionsByEnding[w.text] != nil
}

const maxWord = 40

func joins(left, right token, gap string) bool {
	if left.text == "" || right.text == "" || left.text[0] >= 0xe2 || right.text[0] >= 0xe2 { // Ideographs stay apart.
		return false
	}
	return gap == "" || gap == "-" || gap == "'" || gap == "’" || (gap == "/" || gap == "–") && (left.isNumber() || right.isNumber()) ||
		gap == "/" && len(left.text)+len(right.text) == 2 || gap == "." && len(left.text) == 1 && len(right.text) <= 3 && !left.isNumber() && !right.isNumber()
}

func (p prose) wordAfter(from int) word {
	w := p.after(from)
	for last := w; len(w.text) <= maxWord; {
		if c := p.byteAt(last.end()); c == ' ' || c == '\n' || c == ',' {
			break
		}
		next := p.after(last.end())
		if !joins(last, next, next.gap) {
			break
		}
		w.text, last = string(p[w.start:next.end()]), next
	}
	return word{w, addressWords.of(w.text)}
}

func (p prose) wordBefore(to int) word {
	w := p.before(to)
	for first, end := w, w.end(); ; {
		previous := p.before(first.start)
		if w.gap = previous.gap; len(w.text) > maxWord || !joins(previous, first, previous.gap) {
			break
		}
		w.text, w.start, first = string(p[previous.start:end]), previous.start, previous
	}
	return word{w, addressWords.of(w.text)}
}

func isAddressGap(gap string) bool {
	return len(gap) <= 8 && consistsOf(gap, dashes+",.|·•#()/&º°ª'’")
}

// names is a run of words that could all be in an address.
type names []word

func (n names) at(i int) word {
	if i < 0 || i >= len(n) {
		return word{}
	}
	return n[i]
}

// appendNamesBefore fills an empty run with at most limit words up to an offset, from no earlier than floor.
func (p prose) appendNamesBefore(run names, to, floor, limit int) names {
	for len(run) < limit {
		w := p.wordBefore(to)
		gap := string(p[w.end():to])
		if w.is(postcodeLabel | numberSign) {
			gap = strings.Replace(gap, ":", "", 1)
		}
		if w.text == "" || w.start < floor || !isAddressGap(gap) || !w.isName() && !p.followsStreetType(w) {
			break
		}
		run, to = append(run, w), w.start
	}
	slices.Reverse(run)
	return run
}

// followsStreetType reports whether a word in lower case is a street's name, as in "4 rue des lilas".
func (p prose) followsStreetType(w word) bool {
	for range 3 {
		if !w.isSpaced() {
			break
		}
		if w = p.wordBefore(w.start); w.is(streetFrench) {
			return w.followsComma() && p.wordBefore(w.start).isHouseNumber()
		} else if !w.is(particle) {
			break
		}
	}
	return false
}

func (p prose) appendNamesAfter(run names, from, limit int, keepsToLine bool) names {
	for range limit {
		w := p.wordAfter(from)
		if w.text == "" || keepsToLine && w.crossesLine() || !isAddressGap(w.gap) || !w.isName() {
			break
		}
		run, from = append(run, w), w.end()
	}
	return run
}
