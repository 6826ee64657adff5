package business

import (
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// word is tokens that an address treats as one, such as "221B", "12/3", "Saint-Denis" or "P.O".
// Its gap is always the one before it.
type word struct {
	prose.Token
	role prose.Role
}

func (w word) is(r prose.Role) bool { return w.role&r != 0 }

// follows reports whether the word is in the same part of the address as the word before.
func (w word) follows() bool {
	switch w.Gap {
	case ".", ". ", "/", "/ ", " & ", " #", "º ", "° ", ".º ":
		return true
	}
	return w.IsSpaced()
}

// followsComma allows the comma that some countries put between a street and its number.
func (w word) followsComma() bool { return w.follows() || w.Gap == ", " || w.Gap == "," }

func (w word) isOrdinal() bool {
	return w.IsNumber() && slices.Contains([]string{"st", "nd", "rd", "th"}, strings.ToLower(strings.TrimLeft(w.Text, "0123456789")))
}

func (w word) canNameStreet() bool { return w.IsCapitalised() || w.isOrdinal() }

// startsSentence reports whether the full stop before the word ends a sentence, and not an abbreviation.
func (w word) startsSentence(previous word) bool {
	return w.Gap == ". " && len(previous.Text) > 4 && previous.role == 0
}

func (w word) isHouseNumber() bool {
	rest := strings.TrimLeft(w.Text, "0123456789")
	return w.IsNumber() && len(w.Text)-len(rest) <= 5 && len(w.Text) <= 11 && !w.isOrdinal() && !strings.Contains(w.Gap, "©") &&
		(len(rest) <= 2 || hasDigit(rest) || rest == "bis")
}

func (w word) canBeInAddress() bool {
	switch {
	case len(w.Text) > maxWord:
		return false
	case w.role != 0 || w.IsNumber() || len(w.Text) == 1:
		return true
	case strings.ContainsFunc(w.Text, unicode.IsUpper): // Mobile is a town too.
		return len(w.Text) <= 2 || phoneWords.Of(w.Text)&(phoneNoun|faxWord) == 0 || strings.EqualFold(w.Text, "mobile")
	}
	return regionsByEnding[w.Text] != nil
}

const maxWord = 40

func joins(left, right prose.Token, gap string) bool {
	if left.Text == "" || right.Text == "" || left.Text[0] >= 0xe2 || right.Text[0] >= 0xe2 { // Ideographs stay apart.
		return false
	}
	hasNumber := left.IsNumber() || right.IsNumber()
	switch gap {
	case "", "-", "'", "’":
		return true
	case "–":
		return hasNumber
	case "/":
		return hasNumber || len(left.Text)+len(right.Text) == 2
	}
	return gap == "." && !hasNumber && len(left.Text) == 1 && len(right.Text) <= 3
}

func wordAfter(p prose.Text, from int) word {
	w := p.After(from)
	for last := w; len(w.Text) <= maxWord; {
		if c := p.ByteAt(last.End()); c == ' ' || c == '\n' || c == ',' {
			break
		}
		next := p.After(last.End())
		if !joins(last, next, next.Gap) {
			break
		}
		w.Text = string(p[w.Start:next.End()])
		last = next
	}
	return word{w, addressWords.Of(w.Text)}
}

func wordBefore(p prose.Text, to int) word {
	w := p.Before(to)
	for first, end := w, w.End(); ; {
		previous := p.Before(first.Start)
		w.Gap = previous.Gap
		if len(w.Text) > maxWord || !joins(previous, first, previous.Gap) {
			break
		}
		w.Text = string(p[previous.Start:end])
		w.Start = previous.Start
		first = previous
	}
	return word{w, addressWords.Of(w.Text)}
}

func isAddressGap(gap string) bool {
	return len(gap) <= 8 && prose.ConsistsOf(gap, prose.Dashes+",.|·•#()/&º°ª'’")
}

// wordRun is a run of words that could all be in an address.
type wordRun []word

func (n wordRun) at(i int) word {
	if i < 0 || i >= len(n) {
		return word{}
	}
	return n[i]
}

// appendWordsBefore fills an empty run with at most limit words up to an offset, from no earlier than minStart.
func appendWordsBefore(p prose.Text, run wordRun, to, minStart, limit int) wordRun {
	for len(run) < limit {
		w := wordBefore(p, to)
		gap := string(p[w.End():to])
		if w.is(postcodeLabel | numberSign) {
			gap = strings.Replace(gap, ":", "", 1)
		}
		if w.Text == "" || w.Start < minStart || !isAddressGap(gap) || !w.canBeInAddress() && !followsStreetType(p, w) {
			break
		}
		run = append(run, w)
		to = w.Start
	}
	slices.Reverse(run)
	return run
}

// followsStreetType reports whether a word in lower case is a street's name, as in "4 rue des lilas".
func followsStreetType(p prose.Text, w word) bool {
	for range 3 {
		if !w.IsSpaced() {
			break
		}
		w = wordBefore(p, w.Start)
		if w.is(streetFrench) {
			return w.followsComma() && wordBefore(p, w.Start).isHouseNumber()
		}
		if !w.is(particle) {
			break
		}
	}
	return false
}

func appendWordsAfter(p prose.Text, run wordRun, from, limit int, keepsToLine bool) wordRun {
	for range limit {
		w := wordAfter(p, from)
		if w.Text == "" || keepsToLine && w.CrossesLine() || !isAddressGap(w.Gap) || !w.canBeInAddress() {
			break
		}
		run = append(run, w)
		from = w.End()
	}
	return run
}
