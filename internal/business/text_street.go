package business

import (
	"slices"
	"strings"
)

// street is a street and its number, as a stretch of [names].
type street struct {
	first, last int
	// regions are the countries that name streets so. There are none for English.
	regions []string
}

// streetOf returns the street of which a word is the house number.
func (n names) streetOf(number int) (street, bool) {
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
	if s.last = number; len(n.at(number+1).text) == 1 && n[number+1].isSpaced() { // 12 A
		s.last++
	}
	return s, ok
}

// streetAfter reads "12 High Street" and "12 bis, rue Cler".
func (n names) streetAfter(number int) (s street, ok bool) {
	name := number + 1
	if text := n.at(name).text; text == "bis" || text == "ter" {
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
		if isType && (n[i].isCapitalised() || i > name && n[i-1].isCapitalised()) && (n[name].isCapitalised() || n[name].isOrdinal()) && (!ok || s.last == i-1) ||
			ok && s.last == i-1 && n[i].is(direction) {
			s, ok = street{first: number, last: i}, true
		}
	}
	if !ok && end > name && (n[name].is(streetFrench) || strings.EqualFold(n[end].text, "rue")) {
		for end > name+1 && n[end].is(particle) {
			end--
		}
		return street{number, end, []string{"FR", "CH", "BE", "LU"}}, true
	}
	return s, ok
}

// streetEndingAt reads the name of a street that has its number after it: "Via Roma" or "Hauptstraße".
func (n names) streetEndingAt(end int) (s street, ok bool) {
	for i := end; i >= max(end-6, 0); i-- {
		// A single letter is a street's type only as "C/" or "R.", and a preposition only with a capital.
		isType := n[i].is(streetFirst) && (i < end || n[i].is(streetPolish) && len(n[i].text) > 4) && (len(n[i].text) > 1 || n[i+1].mark() != "")
		isType = isType && (n[i].text != "In" || n[i+1].is(particle))
		if isType && (n[i].isCapitalised() || !ok && (!n[i].is(streetGerman|particle) || n[i+1].mark() != "")) && (!ok || s.first == i+1) {
			s, ok = street{i, end, regionsOfStreet(n[i].role)}, true
		}
		if !n[i].follows() {
			break
		}
	}
	if regions, isBare := endingOf(n[end].text); regions != nil && (!ok || n[s.first].is(streetGerman)) {
		first := end
		// "Straße" needs the word before it. "Markt" does not, and takes only an adjective: "Hackescher Markt".
		canBeAlone := slices.Contains([]string{"Markt", "Graben", "Torget", "Singel", "Promenade", "Ring"}, n[end].text)
		if isBare && n[end].isSpaced() && n.at(end-1).isCapitalised() && (!canBeAlone || strings.HasSuffix(n[end-1].text, "er")) {
			first--
		}
		if n[first].isCapitalised() && (!ok || first <= s.first) {
			s, ok = street{first, end, regions}, true
		}
	}
	if ok {
		s.first = n.withPrefixes(s.first)
	}
	return s, ok
}

// withPrefixes takes in the words before a name only if they are known to belong to it. Any other might be
// the page's own text.
func (n names) withPrefixes(first int) int {
	for n[first].follows() && n.at(first-1).is(streetPrefix) && n[first-1].isCapitalised() {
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

func regionsOfStreet(r role) (regions []string) {
	for i, countries := range [...]string{"FR CH BE LU", "ES", "IT CH", "PT BR", "PL", "DE AT CH"} {
		if r&(streetFrench<<i) != 0 {
			regions = append(regions, strings.Fields(countries)...)
		}
	}
	return regions
}
