package business

import (
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// street is a street and its number, as a range of a [wordRun].
type street struct {
	first, last int
	// regions are the countries that name streets so. There are none for English.
	regions []string
}

// streetOf returns the street of which a word is the house number.
func (n wordRun) streetOf(number int) (street, bool) {
	if !n[number].isHouseNumber() {
		return street{}, false
	}
	if !n.at(number-1).is(unit) || !n[number].follows() || n.at(number+1).follows() || n.at(number-1).is(streetFirst) {
		if s, ok := n.streetAfter(number); ok {
			return s, true
		}
	}
	end := number - 1
	if n.at(end).is(numberSign) && n[number].follows() {
		end--
	}
	if end < 0 || !n[end+1].followsComma() {
		return street{}, false
	}
	s, ok := n.streetEndingAt(end)
	if ok && n[s.first].is(streetFrench) && n[s.first].followsComma() && n.at(s.first-1).isHouseNumber() { // 3 rue du 8 Mai
		s.first--
	}
	s.last = number
	if len(n.at(number+1).Text) == 1 && n[number+1].IsSpaced() { // 12 A
		s.last++
	}
	return s, ok
}

// streetAfter reads "12 High Street" and "12 bis, rue Cler".
func (n wordRun) streetAfter(number int) (s street, ok bool) {
	name := number + 1
	if text := n.at(name).Text; text == "bis" || text == "ter" {
		name++
	}
	if !n.at(name).followsComma() {
		return s, false
	}
	end := name
	for n.at(end+1).follows() && end < name+5 {
		end++
	}
	for i := name; i <= end; i++ {
		isType := n[i].is(streetLast) && i > name || n[i].is(streetAlone)
		isCapitalised := n[i].IsCapitalised() || i > name && n[i-1].IsCapitalised()
		continues := ok && s.last == i-1
		if isType && isCapitalised && n[name].canNameStreet() && (!ok || continues) || continues && n[i].is(direction) {
			s = street{first: number, last: i}
			ok = true
		}
	}
	if !ok && end > name && (n[name].is(streetFrench) || strings.EqualFold(n[end].Text, "rue")) {
		for end > name+1 && n[end].is(particle) {
			end--
		}
		return street{number, end, []string{"FR", "CH", "BE", "LU"}}, true
	}
	return s, ok
}

// streetEndingAt reads the name of a street that has its number after it: "Via Roma" or "Hauptstraße".
func (n wordRun) streetEndingAt(end int) (s street, ok bool) {
	for i := end; i >= max(end-6, 0); i-- {
		// A single letter is a street's type only as "C/" or "R.", and a preposition only with a capital.
		isType := n[i].is(streetFirst) && (i < end || n[i].is(streetPolish) && len(n[i].Text) > 4)
		isType = isType && (len(n[i].Text) > 1 || n[i+1].Mark() != "") && (n[i].Text != "In" || n[i+1].is(particle))
		if isType && (n[i].IsCapitalised() || !ok && (!n[i].is(streetGerman|particle) || n[i+1].Mark() != "")) && (!ok || s.first == i+1) {
			s = street{i, end, regionsOfStreet(n[i].role)}
			ok = true
		}
		if !n[i].follows() {
			break
		}
	}
	if regions, isBare := endingOf(n[end].Text); regions != nil && (!ok || n[s.first].is(streetGerman)) {
		first := end
		// "Straße" needs the word before it. "Markt" does not, and takes only an adjective: "Hackescher Markt".
		canBeAlone := slices.Contains([]string{"Markt", "Graben", "Torget", "Singel", "Promenade", "Ring"}, n[end].Text)
		if isBare && n[end].IsSpaced() && n.at(end-1).IsCapitalised() && (!canBeAlone || strings.HasSuffix(n[end-1].Text, "er")) {
			first--
		}
		if n[first].IsCapitalised() && (!ok || first <= s.first) {
			s = street{first, end, regions}
			ok = true
		}
	}
	if ok {
		s.first = n.withPrefixes(s.first)
	}
	return s, ok
}

// withPrefixes takes in the words before a name only if they are known to belong to it. Any other might be
// the page's own text.
func (n wordRun) withPrefixes(first int) int {
	for n[first].follows() && n.at(first-1).is(streetPrefix) && n[first-1].IsCapitalised() {
		first--
	}
	return first
}

// endingOf returns the countries in which a word is a street's name, and whether it needs another before it.
func endingOf(name string) (regions []string, isBare bool) {
	const shortest, longest = 3, 9
	name = strings.ToLower(name)
	for i := max(len(name)-longest, 0); i <= len(name)-shortest; i++ {
		if regions := regionsByEnding[name[i:]]; regions != nil {
			return regions, i == 0 || name[:i] == "land"
		}
	}
	return nil, false
}

func regionsOfStreet(r prose.Role) (regions []string) {
	for i, countries := range [...]string{"FR CH BE LU", "ES", "IT CH", "PT BR", "PL", "DE AT CH"} {
		if r&(streetFrench<<i) != 0 {
			regions = append(regions, strings.Fields(countries)...)
		}
	}
	return regions
}

// addressWithoutPostcodeAt reads the address that has a number as its house number, and no postcode. That is also how prose
// mentions a place, so it needs a label, or a town and a line of its own.
func addressWithoutPostcodeAt(p prose.Text, number prose.Token, minStart int) match {
	if c := p.ByteAt(number.Start - 1); len(number.Text) > 5 || c != ' ' && c != '\n' && c != 0 && c != '#' && c != ':' {
		return match{}
	}
	found, isClosed := streetAddressAt(p, number, minStart)
	if !isClosed {
		if field := fieldAddressAt(p, number.Start, minStart); field.Value != "" && field.end > found.end {
			return field
		}
	}
	return found
}

// streetAddressAt reads a street of a known type and any town. isSure is true if a state or a country ends it.
func streetAddressAt(p prose.Text, number prose.Token, minStart int) (_ match, isSure bool) {
	if !mayBeHouseNumber(p, number) {
		return match{}, false
	}
	// Most numbers have no street, which the few words on their line show.
	var buffer [maxAddressWords]word
	n := appendWordsBefore(p, buffer[:0], number.Start, minStart, 6)
	house := len(n)
	n = appendWordsAfter(p, n, number.Start, 7, true)
	if len(n) == house {
		return match{}, false
	}
	n[house].Gap = p.Before(number.Start).Gap
	s, ok := n.streetOf(house)
	if !ok {
		return match{}, false
	}
	n = appendWordsAfter(p, n, n[len(n)-1].End(), 8, false)
	start := n[n.withUnits(s.first, false)].Start
	end, isClosed := placeAfter(p, n, s.last)
	country, end := countryAfter(p, end)
	label := addressLabel(p, start)
	hasTown := end > n[s.last].End()
	isSure = isClosed || country != nil
	// The ending of "Monitoring 2" and the "Am" or "Route" of other lines are too common to be enough.
	isPlainStreet := s.regions == nil || s.first == house || len(n[s.first].Text) > 2 && !strings.HasSuffix(n.at(house-1).Text, "ring")
	isLabelled := label != 0 && hasTown || label == addressNoun && isPlainStreet && p.StandsAlone(start, end)
	// So is the end of "2 Hard Drive, Black".
	isPlainStreet = isPlainStreet && (!n[s.last].is(commonNoun) || phoneFollows(p, end))
	isSetApart := hasTown && (isSure || isPlainStreet) && (p.StandsAlone(start, end) || isSure && phoneFollows(p, end))
	if label == thirdPartyLabel || !isLabelled && !isSetApart {
		return match{}, false
	}
	return addressMatch(p, start, end, country), isSure
}

// mayBeHouseNumber is a quick test, which most numbers fail.
func mayBeHouseNumber(p prose.Text, number prose.Token) bool {
	if p.ByteAt(number.End()) == '.' && prose.IsDigit(p.ByteAt(number.End()+1)) {
		return false
	}
	next := wordAfter(p, wordAfter(p, number.Start).End())
	if next.followsComma() && next.Gap != "." {
		return next.canNameStreet() || next.is(streetFrench|unit)
	}
	if !next.CrossesLine() || p.ByteAt(number.Start-1) != ' ' {
		return false
	}
	return wordBefore(p, number.Start).IsCapitalised()
}

// placeAfter returns where the town after a street ends, or the street if there is none. isClosed is true if
// a state, county or postal district ends it, which confirms the words between.
func placeAfter(p prose.Text, n wordRun, last int) (end int, isClosed bool) {
	for n.at(last+1).is(unit) && hasDigit(n.at(last+2).Text) && n[last+2].follows() {
		last += 2
	}
	for i := last + 1; i < min(len(n), last+7); i++ {
		next := n.at(i + 1)
		switch {
		case n[i].is(county) && next.follows() && next.IsCapitalised(),
			n[i].Text == "Dublin" && next.IsSpaced() && next.IsNumber() && len(next.Text) <= 2:
			return next.End(), true
		case i > last+1 && n[i].IsCapitalised() && stateRegions.of(n[i].Text) != nil && n[i].followsComma() && !n[i].CrossesLine():
			return n[i].End(), true
		}
		if n[i].IsNumber() {
			break
		}
	}
	town := n.at(last + 1)
	if town.Gap == ", " || town.Gap == "., " || town.Gap == " - " && n[last].IsNumber() || town.CrossesLine() {
		if end, ok := townAt(p, town); ok {
			code := wordAfter(p, end)
			if code.IsSpaced() && code.IsNumber() && len(code.Text) >= 4 && len(code.Text) <= 6 && !prose.IsYear(code.Text) {
				return code.End(), true
			}
			// The next line could be anything, unless a comma leads to it or a country follows it.
			if country, _ := countryAfter(p, end); country != nil || !town.CrossesLine() || town.Gap == ",\n" {
				return end, false
			}
		}
	}
	return n[last].End(), false
}
