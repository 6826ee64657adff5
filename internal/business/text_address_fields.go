package business

import (
	"slices"
	"strings"
)

// The roles of the labels of a form's fields.
const (
	firstField role = 1 << iota // holds the street, or the whole address
	laterField
	formWord   // is in the labels of an empty form, as in "Address line 2"
	ownAddress // may stand before a first field's label, as "IP" and "email" may not
)

//nolint:misspell // The words are of many languages.
var fieldWords = newVocabulary(map[role]string{
	firstField: `address street adresse anschrift postanschrift straße strasse rue dirección domicilio calle indirizzo adres bezoekadres
		straat endereço morada rua adress besöksadress besøksadresse osoite ulica`,
	laterField: `city town suburb county state province zip zip_code postcode post_code postal_code pin pin_code pincode country plz ort plz/ort
		stadt land ville code_postal pays ciudad localidad población provincia código_postal cp c.p país città comune cap plaats woonplaats
		bairro cidade estado cep postnummer postort miasto kod_pocztowy`,
	formWord:   `address line step zeile ligne línea`,
	ownAddress: `our postal street mailing physical office store shop business company registered unsere notre nuestra nostro ons nosso`,
})

// addressWithoutNumber reads the field that no number leads to: "Address: Pier Road, Dingle".
func (p prose) addressWithoutNumber() find {
	const maxTries = 20
	for _, label := range []string{"Address", "Adresse"} {
		for at, tries := 0, 0; tries < maxTries; tries++ {
			i := strings.Index(string(p[at:]), label)
			if i < 0 {
				break
			}
			at += i + len(label)
			if found := p.fieldAddressAt(p.after(at).start, 0); found.Value != "" {
				return found
			}
		}
	}
	return find{}
}

// fieldAddressAt reads the address that lies around an offset and is the value of a field such as "Address:", with
// any "City:" and "ZIP:" after it. The label and the line's end mark its edges, so it can be of any country.
func (p prose) fieldAddressAt(at, floor int) find {
	label, ok := p.fieldLabelBefore(at, floor)
	if !ok {
		return find{}
	}
	n := p.fieldValue(label.end())
	if len(n) == 0 || n[len(n)-1].end() <= at || !n.canBeAddress() {
		return find{}
	}
	found := find{start: n[0].start, end: n[len(n)-1].end()}
	parts, hasStreet := []string{string(p[found.start:found.end])}, slices.ContainsFunc(n, word.namesStreet)
	for range 6 {
		label, r := fieldWords.after(p, found.end)
		if r&laterField == 0 || !p.isFieldLabel(label) {
			break
		}
		if n = p.fieldValue(label.end()); len(n) == 0 {
			break
		}
		found.end = n[len(n)-1].end()
		parts = append(parts, string(p[n[0].start:found.end]))
	}
	if found.Contact = addressOf(strings.Join(parts, "\n")); !hasStreet && !strings.Contains(found.Value, ",") {
		return find{}
	}
	if country := regionOfName(parts[len(parts)-1]); country != "" {
		found.regions = []string{country}
	}
	return found
}

// fieldLabelBefore returns the label of the first field whose value has an offset in it.
func (p prose) fieldLabelBefore(at, floor int) (token, bool) {
	const reach = 60 // bytes
	for limit := max(at-reach, floor); at > limit && p[at-1] != ':' && p[at-1] != '\n'; {
		at--
	}
	if c := p.byteAt(at - 1); c != ':' && c != '\n' {
		return token{}, false
	}
	label := p.before(at)
	if label.start < floor || fieldWords.of(label.text)&firstField == 0 || !label.isCapitalised() && !p.before(label.start).isSpaced() {
		return token{}, false
	}
	first := label
	if previous := p.before(label.start); previous.isSpaced() && fieldWords.of(previous.text)&ownAddress != 0 {
		first = previous
	}
	previous := p.before(first.start)
	return label, previous.crossesLine() || previous.mark() != "" && previous.gap != "-"
}

// isFieldLabel reports whether a colon follows some words, or they have a line to themselves.
func (p prose) isFieldLabel(label token) bool {
	next := p.after(label.end())
	return strings.Contains(next.gapOnLine(), ":") || next.crossesLine() && p.before(label.start).crossesLine()
}

// fieldValue returns the words after a label, up to the end of a line that has no comma there. It returns
// none if they run into a sentence.
func (p prose) fieldValue(from int) (n names) {
	for len(n) < maxAddressWords {
		w := p.wordAfter(from)
		if w.text == "" || p.startsOtherDetail(w) {
			return n
		}
		if len(n) > 0 {
			last := n[len(n)-1]
			endsSentence := w.gap == ". " && len(last.text) > 4 && last.role == 0
			if endsSentence || w.crossesLine() && !strings.HasPrefix(w.gap, ",") || !isAddressGap(w.gap) || strings.ContainsAny(w.gap, "|·•") {
				return n
			}
		}
		if !w.isName() {
			if w.isSpaced() && phoneWords.of(w.text) == 0 {
				return nil
			}
			return n
		}
		n, from = append(n, w), w.end()
	}
	return nil
}

// startsOtherDetail reports whether a word starts a label or a phone number.
func (p prose) startsOtherDetail(w word) bool {
	if w.isNumber() {
		g, _ := p.groupsFrom(make(digitGroups, 0, 5), p.after(w.start))
		return g.digits() > 9 || g.hasTrunkZero()
	}
	label, r := fieldWords.after(p, w.start)
	if r&laterField != 0 && p.isFieldLabel(label) {
		return true
	}
	return strings.ContainsAny(p.after(w.end()).gapOnLine(), ":@") || settingWords.of(w.text)&(hoursLabel|openVerb) != 0
}

func (w word) namesStreet() bool {
	regions, _ := endingOf(w.text)
	return regions != nil || w.is(streetLast|streetFirst) && !w.is(particle|streetGerman)
}

// canBeAddress reports whether a field's value has a name, and a number or else a street and a town. The next
// label of a form does not.
func (n names) canBeAddress() bool {
	isPlaced, hasName := false, false
	for i, w := range n {
		if fieldWords.of(w.text)&formWord != 0 && !w.isSpaced() {
			return false
		}
		isPlaced = isPlaced || w.isHouseNumber() || i > 0 && w.is(streetLast) && !w.is(commonNoun) && strings.HasPrefix(n.at(i+1).gap, ",")
		hasName = hasName || w.isCapitalised() && len(w.text) > 2 && !hasDigit(w.text) && !w.countsThings() && fieldWords.of(w.text) == 0
	}
	return isPlaced && hasName
}
