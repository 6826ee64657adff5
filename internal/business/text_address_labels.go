package business

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// The roles of the labels of a form's fields.
const (
	firstField prose.Role = 1 << iota // holds the street, or the whole address
	laterField
	formWord   // is in the labels of an empty form, as in "Address line 2"
	ownAddress // may stand before a first field's label, as "IP" and "email" may not
)

//nolint:misspell // The words are of many languages.
var fieldWords = prose.NewVocabulary(map[prose.Role]string{
	firstField: `address street adresse anschrift postanschrift straße strasse rue dirección domicilio calle indirizzo adres bezoekadres
		straat endereço morada rua adress besöksadress besøksadresse osoite ulica`,
	laterField: `city town suburb county state province zip zip_code postcode post_code postal_code pin pin_code pincode country plz
		ort plz/ort stadt land ville code_postal pays ciudad localidad población provincia código_postal cp c.p país città comune cap
		plaats woonplaats bairro cidade estado cep postnummer postort miasto kod_pocztowy`,
	formWord:   `address line step zeile ligne línea`,
	ownAddress: `our postal street mailing physical office store shop business company registered unsere notre nuestra nostro ons nosso`,
})

// addressWithoutNumber reads a labelled address that has no number: "Address: Pier Road, Dingle".
func addressWithoutNumber(p prose.Text) match {
	const maxTries = 20
	for _, label := range []string{"Address", "Adresse"} {
		for at, tries := 0, 0; tries < maxTries; tries++ {
			i := strings.Index(string(p[at:]), label)
			if i < 0 {
				break
			}
			at += i + len(label)
			if found := fieldAddressAt(p, p.After(at).Start, 0); found.Value != "" {
				return found
			}
		}
	}
	return match{}
}

// fieldAddressAt reads the address that lies around an offset and is the value of a field such as "Address:", with
// any "City:" and "ZIP:" after it. The label and the line's end mark its edges, so it can be of any country.
func fieldAddressAt(p prose.Text, at, minStart int) match {
	label, ok := fieldLabelBefore(p, at, minStart)
	if !ok {
		return match{}
	}
	n := fieldValue(p, label.End())
	if len(n) == 0 || n[len(n)-1].End() <= at || !n.canBeAddress() {
		return match{}
	}
	found := match{start: n[0].Start, end: n[len(n)-1].End()}
	parts := []string{string(p[found.start:found.end])}
	hasStreet := slices.ContainsFunc(n, word.namesStreet)
	for range 6 {
		label, r := fieldWords.After(p, found.end)
		if r&laterField == 0 || !isFieldLabel(p, label) {
			break
		}
		n = fieldValue(p, label.End())
		if len(n) == 0 {
			break
		}
		found.end = n[len(n)-1].End()
		parts = append(parts, string(p[n[0].Start:found.end]))
	}
	found.Contact = addressOf(strings.Join(parts, "\n"))
	if !hasStreet && !strings.Contains(found.Value, ",") {
		return match{}
	}
	found.regions = countryRegions.of(parts[len(parts)-1])
	return found
}

// fieldLabelBefore returns the label of the first field whose value has an offset in it.
func fieldLabelBefore(p prose.Text, at, minStart int) (prose.Token, bool) {
	const maxDistance = 60 // bytes
	for limit := max(at-maxDistance, minStart); at > limit && p[at-1] != ':' && p[at-1] != '\n'; {
		at--
	}
	if c := p.ByteAt(at - 1); c != ':' && c != '\n' {
		return prose.Token{}, false
	}
	label := p.Before(at)
	if label.Start < minStart || fieldWords.Of(label.Text)&firstField == 0 || !label.IsCapitalised() && !p.Before(label.Start).IsSpaced() {
		return prose.Token{}, false
	}
	first := label
	if previous := p.Before(label.Start); previous.IsSpaced() && fieldWords.Of(previous.Text)&ownAddress != 0 {
		first = previous
	}
	previous := p.Before(first.Start)
	return label, previous.CrossesLine() || previous.Mark() != "" && previous.Gap != "-"
}

func isFieldLabel(p prose.Text, label prose.Token) bool {
	next := p.After(label.End())
	return strings.Contains(next.GapOnLine(), ":") || next.CrossesLine() && p.Before(label.Start).CrossesLine()
}

// fieldValue returns the words after a label, up to the end of a line that has no comma there. It returns
// none if they run into a sentence.
func fieldValue(p prose.Text, from int) (n wordRun) {
	for len(n) < maxAddressWords {
		w := wordAfter(p, from)
		if w.Text == "" || startsOtherDetail(p, w) {
			return n
		}
		if len(n) > 0 {
			endsLine := w.CrossesLine() && !strings.HasPrefix(w.Gap, ",")
			if w.startsSentence(n[len(n)-1]) || endsLine || !isAddressGap(w.Gap) || strings.ContainsAny(w.Gap, "|·•") {
				return n
			}
		}
		if !w.canBeInAddress() {
			if w.IsSpaced() && phoneWords.Of(w.Text) == 0 {
				return nil
			}
			return n
		}
		n = append(n, w)
		from = w.End()
	}
	return nil
}

func startsOtherDetail(p prose.Text, w word) bool {
	if w.IsNumber() {
		g := leadingGroups(p, w.Start)
		return g.digits() > 9 || g.hasTrunkZero()
	}
	label, r := fieldWords.After(p, w.Start)
	if r&laterField != 0 && isFieldLabel(p, label) {
		return true
	}
	return strings.ContainsAny(p.After(w.End()).GapOnLine(), ":@") || hours.IsLabel(w.Text)
}

func (w word) namesStreet() bool {
	regions, _ := endingOf(w.Text)
	return regions != nil || w.is(streetLast|streetFirst) && !w.is(particle|streetGerman)
}

// canBeAddress reports whether a field's value has a name, and a number or else a street and a town. The next
// label of a form does not.
func (n wordRun) canBeAddress() bool {
	isPlaced, hasName := false, false
	for i, w := range n {
		if fieldWords.Of(w.Text)&formWord != 0 && !w.IsSpaced() {
			return false
		}
		isPlaced = isPlaced || w.isHouseNumber() || i > 0 && w.is(streetLast) && !w.is(commonNoun) && strings.HasPrefix(n.at(i+1).Gap, ",")
		hasName = hasName || w.IsCapitalised() && len(w.Text) > 2 && !hasDigit(w.Text) && !w.labelsNumber() && fieldWords.Of(w.Text) == 0
	}
	return isPlaced && hasName
}

func addressLabel(p prose.Text, start int) prose.Role {
	if strings.Contains(p.Before(start).Gap, "📍") {
		return addressNoun
	}
	for t, r := range addressLabels.LeadingTo(p, start, 4) {
		if r != connector || t.CrossesLine() {
			return r &^ connector
		}
	}
	return 0
}

// isCustomerAddress reports whether an address is under a heading such as "Ship to". A name may come between.
func isCustomerAddress(p prose.Text, start int) bool {
	if addressLabel(p, start) == customerLabel {
		return true
	}
	lines := 0
	for t, r := range addressLabels.LeadingTo(p, start, 8) {
		if t.CrossesLine() {
			lines++
		}
		if lines > 3 || t.IsNumber() {
			break
		}
		if r == customerLabel {
			return isFieldLabel(p, t)
		}
	}
	return false
}

// phoneFollows reports whether the next words announce a phone number, as they do in a block of contact details.
func phoneFollows(p prose.Text, end int) bool {
	t := p.After(end)
	if t.CrossesLine() && t.IsCapitalised() && phoneWords.Of(t.Text) == 0 { // A province may come between.
		t = p.After(t.End())
	}
	if !t.IsNumber() {
		return phoneWords.Of(t.Text)&(phoneNoun|phoneInitial) != 0
	}
	g := leadingGroups(p, t.Start)
	return strings.HasSuffix(t.Gap, "+") || g.hasTrunkZero() || g.isNorthAmerican()
}
