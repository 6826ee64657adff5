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
