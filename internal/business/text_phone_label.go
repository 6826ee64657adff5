package business

import "strings"

// label is what the words before a number say of it.
type label uint8

const (
	unlabelled label = iota
	introduced       // by a preposition
	hinted           // its sentence is about getting in touch
	called           // a verb such as "call" leads to it
	named            // as a phone number
	namedOther       // as a fax or an order number, say
)

func (p prose) labelOf(start int) (found label) {
	if strings.ContainsAny(p.before(start).gap, "☎📞📱✆☏℡") {
		return named
	}
	strangers, isOwnLine := 0, true
	for t, r := range phoneWords.leadingTo(p, start, 10) {
		isFirst := t.end()+len(t.gap) == start
		if t.crossesLine() {
			if !isFirst || strings.Contains(t.gapOnLine(), ")") && r&faxWord != 0 {
				break
			}
			isOwnLine = false
		}
		if len(t.text) == 1 && (!t.isCapitalised() || strangers > 0 || t.crossesLine() && isDigit(p.byteAt(t.start-1))) { // "5F" is a floor.
			r &^= phoneInitial | faxWord
		}
		isDirect := strangers == 0 || strangers <= 2 && strings.Contains(t.gap, "(") // Phone (shop):
		switch {
		case t.isNumber():
			return found
		case r&faxWord != 0 && strangers <= 2:
			if other, r := phoneWords.before(p, t.start); r&phoneNoun != 0 && !other.crossesLine() && strings.ContainsAny(other.gap, "/&+・") {
				return named
			}
			return namedOther
		case r&phoneNoun != 0 && isDirect || r&phoneInitial != 0 && strings.ContainsAny(t.gap, ":."):
			return named
		case r&(phoneVerb|phoneInitial) != 0 && isDirect:
			return called
		case r&(phoneNoun|phoneVerb|contactWord) != 0:
			return hinted
		case found == unlabelled && strangers <= 1 && !strings.ContainsAny(t.gap, "?!") && (r&(otherNumber|money) != 0 || r == 0 && isNameOfNumber(t.text)):
			if isOwnLine || strangers == 0 && r&money == 0 {
				return namedOther
			}
		case r&preposition != 0 && isFirst:
			found = introduced
		case r&(linking|preposition) == 0:
			strangers++
		}
	}
	return found
}

// isNameOfNumber knows compounds such as "Bestellnummer".
func isNameOfNumber(word string) bool {
	return strings.HasSuffix(word, "nummer") || strings.HasSuffix(word, "nr") || strings.HasSuffix(word, "numero")
}
