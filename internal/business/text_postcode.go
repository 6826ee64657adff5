package business

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

type postcodeForm struct {
	// shape has A for a capital, 9 for a digit and X for either. Any other character stands for itself.
	shape   string
	regions []string
	// precedesTown is true if the town follows it, and needsState if a state of its region comes before it.
	precedesTown, needsState bool
	// isGeneric is true if many other numbers look like it.
	isGeneric bool
}

// isLettered reports whether it starts with a letter.
func (f postcodeForm) isLettered() bool { return prose.IsUpper(f.shape[0]) }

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
	add(postcodeForm{}, "IE", "A99 AXXX", "D6W AXXX", "A99AXXX")
	add(postcodeForm{needsState: true}, "US", "99999-9999", "99999")
	add(postcodeForm{needsState: true}, "AU", "9999")
	add(postcodeForm{}, "BR", "99999-999", "99.999-999")
	add(postcodeForm{precedesTown: true}, "NL", "9999 AA", "9999AA")
	add(postcodeForm{precedesTown: true}, "PT", "9999-999")
	add(postcodeForm{precedesTown: true}, "PL", "99-999")
	add(postcodeForm{precedesTown: true, isGeneric: true}, "SE", "999 99")
	add(postcodeForm{precedesTown: true, isGeneric: true}, "DE FR ES IT FI SE", "99999")
	add(postcodeForm{precedesTown: true, isGeneric: true}, "AT CH BE LU DK NO NL", "9999")
	add(postcodeForm{precedesTown: true, isGeneric: true}, "IS", "999")
	add(postcodeForm{isGeneric: true}, "IN", "999999", "999 999")
	add(postcodeForm{isGeneric: true}, "JP", "999-9999")
	return forms
}()

func hasShape(p prose.Text, start int, shape string) bool {
	for i := range len(shape) {
		c, want := p.ByteAt(start+i), shape[i]
		fits := prose.IsDigit(c) && (want == '9' || want == 'X') ||
			prose.IsUpper(c) && (want == 'A' || want == 'X') || c == want
		if !fits {
			return false
		}
	}
	next := p.After(start + len(shape))
	return next.Text == "" || next.Gap != "" && (len(next.Gap) > 1 || !next.IsNumber() || next.Mark() == "")
}

// postcode is a postcode found in a text. If the town follows it, end is the end of the town.
type postcode struct {
	postcodeForm
	start, end int
}

// postcodeAt reads the postcode that has a number as its first digits.
func postcodeAt(p prose.Text, number prose.Token) (postcode, bool) {
	start := number.Start
	for start > number.Start-2 && prose.IsUpper(p.ByteAt(start-1)) {
		start--
	}
	isLettered := start < number.Start
	if c := p.ByteAt(start - 1); prose.IsAlphanumeric(c) || len(number.Text) > 6 ||
		!isLettered && len(number.Text) < 3 && p.ByteAt(number.End()) != '-' && p.ByteAt(number.End()+4) != '-' {
		return postcode{}, false
	}
	for _, form := range postcodeForms {
		if isLettered != form.isLettered() || !hasShape(p, start, form.shape) {
			continue
		}
		code := postcode{form, start, start + len(form.shape)}
		switch before := wordBefore(p, start); {
		case form.needsState && !isStateOf(form.regions[0], before.Text):
		case form.precedesTown:
			if before.IsCapitalised() && len(before.Text) <= 2 && before.End() == start-1 && p[start-1] == '-' { // D-10115
				code.start = before.Start
			}
			town := wordAfter(p, code.end)
			isSeparated := len(form.shape) > 4 && (town.Gap == ", " || town.Gap == " - " || town.Gap == " – ")
			if town.IsSpaced() || town.Gap == " '" || town.Gap == " ’" || isSeparated {
				if end, ok := townAt(p, town); ok {
					code.end = withProvince(p, end, form.regions)
					return code, true
				}
			}
		case form.isGeneric && !before.IsCapitalised():
		case form.regions[0] == "IN":
			code.end = withIndianState(p, code.end)
			return code, true
		default:
			if town := wordAfter(p, code.end); form.regions[0] == "BR" && isAddressGap(town.Gap) {
				if end, ok := townAt(p, town); ok && withProvince(p, end, form.regions) > end {
					code.end = withProvince(p, end, form.regions)
				}
			}
			return code, true
		}
	}
	return postcode{}, false
}

// townAt returns where the town that starts with a word ends. Nothing marks that end, so a further word is
// taken only if it is known to belong: "Bad Tölz", "Frankfurt am Main".
func townAt(p prose.Text, w word) (end int, ok bool) {
	isTown := func(w word) bool {
		isDay := hours.IsDay(w.Text) && len(w.Text) > 4
		return (w.IsCapitalised() || strings.HasPrefix(w.Text, "s-")) && w.canBeInAddress() && !isDay && phoneWords.Of(w.Text) != counted
	}
	if !isTown(w) {
		return 0, false
	}
	for range 4 {
		next := wordAfter(p, w.End())
		particles := 0
		for ; particles < 2 && next.follows() && next.is(particle) && !next.IsCapitalised() && !isConjunction(next.Text); particles++ {
			next = wordAfter(p, next.End())
		}
		isCedex := strings.EqualFold(w.Text, "cedex") && next.IsNumber() && len(next.Text) <= 2
		isSuffix := next.is(townSuffix) && particles == 0 && (len(next.Text) > 2 || next.IsCapitalised() && p.ByteAt(next.End()) != ':')
		isAbbreviated := next.Gap == ". " && len(w.Text) <= 3
		if !next.IsSpaced() && !isAbbreviated || !isCedex && !isSuffix && (!isTown(next) || particles == 0 && !w.is(townPrefix)) {
			break
		}
		w = next
		if isSuffix {
			w.role = 0
		}
	}
	return w.End(), true
}

func isConjunction(text string) bool {
	return slices.Contains([]string{"and", "the", "of", "on", "near", "y", "e", "en", "el", "le", "op"}, text)
}

// withProvince extends an address over the code of an Italian province or a Brazilian state.
func withProvince(p prose.Text, end int, regions []string) int {
	t := p.After(end)
	isCode := len(t.Text) == 2 && prose.IsUpper(t.Text[0]) && prose.IsUpper(t.Text[1]) && !t.CrossesLine()
	switch {
	case isCode && t.Gap == " (" && p.ByteAt(t.End()) == ')':
		return t.End() + 1
	case isCode && slices.Contains(regions, "BR") && isStateOf("BR", t.Text),
		isCode && slices.Contains(regions, "IT") && t.IsSpaced() && p.After(t.End()).GapOnLine() != ": " && !p.After(t.End()).IsSpaced():
		return t.End()
	}
	return end
}

func withIndianState(p prose.Text, end int) int {
	state := wordAfter(p, end)
	if !isAddressGap(state.Gap) {
		return end
	}
	if slices.Contains([]string{"Andhra", "Himachal", "Madhya", "Tamil", "Uttar", "West"}, state.Text) {
		state = wordAfter(p, state.End())
	}
	if isStateOf("IN", state.Text) {
		return state.End()
	}
	return end
}

// countryAfter returns the country that is named next, if one is, and where the address then ends.
func countryAfter(p prose.Text, end int) (country []string, _ int) {
	first := p.After(end)
	if !first.IsCapitalised() || len(first.Gap) > 5 || !prose.ConsistsOf(first.Gap, prose.Dashes+",·•|") {
		return nil, end
	}
	from := end
	for last, n := first, 0; n < prose.MaxPhraseTokens && (n == 0 || !last.CrossesLine()); last, n = p.After(last.End()), n+1 {
		if named := countryRegions.of(string(p[first.Start:last.End()])); named != nil {
			country, end = named, last.End()
		}
	}
	next := p.After(end)
	if country != nil && first.CrossesLine() && next.IsSpaced() && next.IsCapitalised() { // It is the start of another name.
		return nil, from
	}
	return country, end
}
