package business

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// label is what the words before a number say of it.
type label uint8

const (
	unlabelled        label = iota
	afterPreposition        // a preposition leads to it
	inContactSentence       // its sentence is about getting in touch
	afterVerb               // a verb such as "call" leads to it
	afterPhoneNoun          // a noun such as "phone" leads to it
	afterOtherNoun          // it is labelled as something else, such as a fax or an order number
)

func labelOf(p prose.Text, start int) (found label) {
	if strings.ContainsAny(p.Before(start).Gap, "☎📞📱✆☏℡") {
		return afterPhoneNoun
	}
	unknownWords, isOwnLine := 0, true
	for t, r := range phoneWords.LeadingTo(p, start, 10) {
		isFirst := t.End()+len(t.Gap) == start
		if t.CrossesLine() {
			if !isFirst || strings.Contains(t.GapOnLine(), ")") && r&faxWord != 0 {
				break
			}
			isOwnLine = false
		}
		isStorey := t.CrossesLine() && prose.IsDigit(p.ByteAt(t.Start-1)) // "5F"
		if len(t.Text) == 1 && (!t.IsCapitalised() || unknownWords > 0 || isStorey) {
			r &^= phoneInitial | faxWord
		}
		isDirect := unknownWords == 0 || unknownWords <= 2 && strings.Contains(t.Gap, "(") // Phone (shop):
		switch {
		case t.IsNumber():
			return found
		case r&faxWord != 0 && unknownWords <= 2:
			other, r := phoneWords.Before(p, t.Start)
			if r&phoneNoun != 0 && !other.CrossesLine() && strings.ContainsAny(other.Gap, "/&+・") {
				return afterPhoneNoun
			}
			return afterOtherNoun
		case r&phoneNoun != 0 && isDirect || r&phoneInitial != 0 && strings.ContainsAny(t.Gap, ":."):
			return afterPhoneNoun
		case r&(phoneVerb|phoneInitial) != 0 && isDirect:
			return afterVerb
		case r&(phoneNoun|phoneVerb|contactWord) != 0:
			return inContactSentence
		case found == unlabelled && unknownWords <= 1 && !strings.ContainsAny(t.Gap, "?!") &&
			(r&(otherNumber|money) != 0 || r == 0 && isNameOfNumber(t.Text)):
			if isOwnLine || unknownWords == 0 && r&money == 0 {
				return afterOtherNoun
			}
		case r&preposition != 0 && isFirst:
			found = afterPreposition
		case r&(linking|preposition) == 0:
			unknownWords++
		}
	}
	return found
}

// isNameOfNumber recognises compounds such as "Bestellnummer".
func isNameOfNumber(word string) bool {
	return strings.HasSuffix(word, "nummer") || strings.HasSuffix(word, "nr") || strings.HasSuffix(word, "numero")
}
