package business

import (
	"slices"
	"strings"
)

// postcodeForm is a way to write a postcode, and what stands beside it.
type postcodeForm struct {
	// shape has A for a capital, 9 for a digit and X for either.
	shape   string
	regions []string
	// leadsTown is true if the town follows it, and needsState if a state of its region comes before it.
	leadsTown, needsState bool
	// isPlain is true if many other numbers look like it.
	isPlain bool
}

// postcodeForms are tried in order.
var postcodeForms = func() (forms []postcodeForm) {
	add := func(form postcodeForm, regions string, shapes ...string) {
		form.regions = strings.Fields(regions)
		for _, form.shape = range shapes {
			forms = append(forms, form)
		}
	}
	add(postcodeForm{}, "GB", "A9 9AA", "A9X 9AA", "AA9 9AA", "AA9X 9AA", "AA99AA", "AA9X9AA")
	add(postcodeForm{}, "CA", "A9A 9A9", "A9A9A9")
	add(postcodeForm{}, "IE", "A9X AXXX", "A99AXXX")
	add(postcodeForm{needsState: true}, "US", "99999-9999", "99999")
	add(postcodeForm{needsState: true}, "AU", "9999")
	add(postcodeForm{}, "BR", "99999-999", "99.999-999")
	add(postcodeForm{leadsTown: true}, "NL", "9999 AA", "9999AA")
	add(postcodeForm{leadsTown: true}, "PT", "9999-999")
	add(postcodeForm{leadsTown: true}, "PL", "99-999")
	add(postcodeForm{leadsTown: true, isPlain: true}, "SE", "999 99")
	add(postcodeForm{leadsTown: true, isPlain: true}, "DE FR ES IT FI SE", "99999")
	add(postcodeForm{leadsTown: true, isPlain: true}, "AT CH BE LU DK NO NL", "9999")
	add(postcodeForm{leadsTown: true, isPlain: true}, "IS", "999")
	add(postcodeForm{isPlain: true}, "IN", "999999", "999 999")
	add(postcodeForm{isPlain: true}, "JP", "999-9999")
	return forms
}()

func (p prose) hasShape(start int, shape string) bool {
	for i := range len(shape) {
		c, want := p.byteAt(start+i), shape[i]
		fits := want == '9' && isDigit(c) || want == 'A' && isUpper(c) || want == 'X' && (isDigit(c) || isUpper(c)) || want < '0' && c == want
		if !fits {
			return false
		}
	}
	next := p.after(start + len(shape))
	return next.text == "" || next.gap != "" && (len(next.gap) > 1 || !next.isNumber() || next.mark() == "")
}

// postcode is one in a text. Its end is that of its town, if that follows.
type postcode struct {
	postcodeForm
	start, end int
}

// postcodeAt reads the postcode that has a number as its first digits.
func (p prose) postcodeAt(number token) (postcode, bool) {
	start := number.start
	for start > number.start-2 && isUpper(p.byteAt(start-1)) {
		start--
	}
	isLettered := start < number.start
	if c := p.byteAt(start - 1); classOf(rune(c)) != punctuation && c < 0x80 || len(number.text) > 6 ||
		!isLettered && len(number.text) < 3 && p.byteAt(number.end()) != '-' && p.byteAt(number.end()+4) != '-' {
		return postcode{}, false
	}
	for _, form := range postcodeForms {
		if isLettered != (form.shape[0] == 'A') || !p.hasShape(start, form.shape) {
			continue
		}
		code := postcode{form, start, start + len(form.shape)}
		switch before := p.wordBefore(start); {
		case form.needsState && !stateRegions.of(before.text)[form.regions[0]]:
		case form.leadsTown:
			if before.isCapitalised() && len(before.text) <= 2 && before.end() == start-1 && p[start-1] == '-' { // D-10115
				code.start = before.start
			}
			if town := p.wordAfter(code.end); town.isSpaced() || town.gap == " '" || town.gap == " ’" || len(form.shape) > 4 && (town.gap == ", " || town.gap == " - " || town.gap == " – ") {
				if end, ok := p.townAt(town); ok {
					code.end = p.withProvince(end, form.regions)
					return code, true
				}
			}
		case form.isPlain && !before.isCapitalised():
		case form.regions[0] == "IN":
			code.end = p.withIndianState(code.end)
			return code, true
		default:
			if town := p.wordAfter(code.end); form.regions[0] == "BR" && isAddressGap(town.gap) {
				if end, ok := p.townAt(town); ok && p.withProvince(end, form.regions) > end {
					code.end = p.withProvince(end, form.regions)
				}
			}
			return code, true
		}
	}
	return postcode{}, false
}

// townAt returns where the town that starts with a word ends. Nothing marks that end, so a further word is
// taken only if it is known to belong: "Bad Tölz", "Frankfurt am Main".
func (p prose) townAt(w word) (end int, ok bool) {
	isTown := func(w word) bool {
		isDay := scheduleWords.of(w.text)&anyDay != 0 && len(w.text) > 4
		return (w.isCapitalised() || strings.HasPrefix(w.text, "s-")) && w.isName() && !isDay && phoneWords.of(w.text) != counted
	}
	if !isTown(w) {
		return 0, false
	}
	for range 4 {
		next, particles := p.wordAfter(w.end()), 0
		for ; particles < 2 && next.follows() && next.is(particle) && !next.isCapitalised() && !isConjunction(next.text); particles++ {
			next = p.wordAfter(next.end())
		}
		isCedex := strings.EqualFold(w.text, "cedex") && next.isNumber() && len(next.text) <= 2
		isSuffix := next.is(townSuffix) && particles == 0 && (len(next.text) > 2 || next.isCapitalised() && p.byteAt(next.end()) != ':')
		isAbbreviated := next.gap == ". " && len(w.text) <= 3
		if !next.isSpaced() && !isAbbreviated || !isCedex && !isSuffix && (!isTown(next) || particles == 0 && !w.is(townPrefix)) {
			break
		}
		if w = next; isSuffix {
			w.role = 0
		}
	}
	return w.end(), true
}

func isConjunction(text string) bool {
	return slices.Contains([]string{"and", "the", "of", "on", "near", "y", "e", "en", "el", "le", "op"}, text)
}

// withProvince takes in the code of an Italian province or a Brazilian state.
func (p prose) withProvince(end int, regions []string) int {
	t := p.after(end)
	isCode := len(t.text) == 2 && isUpper(t.text[0]) && isUpper(t.text[1]) && !t.crossesLine()
	switch {
	case isCode && t.gap == " (" && p.byteAt(t.end()) == ')':
		return t.end() + 1
	case isCode && slices.Contains(regions, "BR") && stateRegions.of(t.text)["BR"],
		isCode && slices.Contains(regions, "IT") && t.isSpaced() && p.after(t.end()).gapOnLine() != ": " && !p.after(t.end()).isSpaced():
		return t.end()
	}
	return end
}

// withIndianState takes in a state that follows the postcode.
func (p prose) withIndianState(end int) int {
	state := p.wordAfter(end)
	if !isAddressGap(state.gap) {
		return end
	}
	if slices.Contains([]string{"Andhra", "Himachal", "Madhya", "Tamil", "Uttar", "West"}, state.text) {
		state = p.wordAfter(state.end())
	}
	if stateRegions.of(state.text)["IN"] {
		return state.end()
	}
	return end
}

// countryAfter returns the country that is named next, if one is, and where the address then ends.
func (p prose) countryAfter(end int) (region string, _ int) {
	first := p.after(end)
	if !first.isCapitalised() || len(first.gap) > 5 || !consistsOf(first.gap, dashes+",·•|") {
		return "", end
	}
	from := end
	for last, n := first, 0; n < maxPhraseTokens && (n == 0 || !last.crossesLine()); last, n = p.after(last.end()), n+1 {
		if named := regionOfName(string(p[first.start:last.end()])); named != "" {
			region, end = named, last.end()
		}
	}
	if first.crossesLine() && p.after(end).isSpaced() && p.after(end).isCapitalised() && region != "" { // It heads something else.
		return "", from
	}
	return region, end
}
