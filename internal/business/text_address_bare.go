package business

import "strings"

// bareAddressAt reads the address that has a number as its house number, and no postcode. That is also how prose
// mentions a place, so it needs a label, or a town and a line of its own.
func (p prose) bareAddressAt(number token, floor int) find {
	if c := p.byteAt(number.start - 1); len(number.text) > 5 || c != ' ' && c != '\n' && c != 0 && c != '#' && c != ':' {
		return find{}
	}
	found, isClosed := p.streetAddressAt(number, floor)
	if !isClosed {
		if field := p.fieldAddressAt(number.start, floor); field.Value != "" && field.end > found.end {
			return field
		}
	}
	return found
}

// streetAddressAt reads a street of a known type and any town. isSure is true if a state or a country ends it.
func (p prose) streetAddressAt(number token, floor int) (_ find, isSure bool) {
	if !p.mayBeHouseNumber(number) {
		return find{}, false
	}
	// Most numbers have no street, which the few words on their line show.
	var room [maxAddressWords]word
	n := p.appendNamesBefore(room[:0], number.start, floor, 6)
	house := len(n)
	if n = p.appendNamesAfter(n, number.start, 7, true); len(n) == house {
		return find{}, false
	}
	n[house].gap = p.before(number.start).gap
	s, ok := n.streetOf(house)
	if !ok {
		return find{}, false
	}
	n = p.appendNamesAfter(n, n[len(n)-1].end(), 8, false)
	start := n[n.withUnits(s.first, false)].start
	end, isClosed := p.placeAfter(n, s.last)
	country, end := p.countryAfter(end)
	label, hasTown := p.addressLabel(start), end > n[s.last].end()
	isSure = isClosed || country != ""
	// The ending of "Monitoring 2" and the "Am" or "Route" of other lines are too common to go on alone.
	isPlainStreet := s.regions == nil || s.first == house || len(n[s.first].text) > 2 && !strings.HasSuffix(n.at(house-1).text, "ring")
	isLabelled := label != 0 && hasTown || label == addressNoun && isPlainStreet && p.standsApart(start, end)
	// So is the end of "2 Hard Drive, Black".
	isPlainStreet = isPlainStreet && (!n[s.last].is(commonNoun) || p.phoneFollows(end))
	isSetApart := hasTown && (isSure || isPlainStreet) && (p.standsApart(start, end) || isSure && p.phoneFollows(end))
	if label == elsewhere || !isLabelled && !isSetApart {
		return find{}, false
	}
	if country == "" {
		return p.address(start, end, nil), isSure
	}
	return p.address(start, end, []string{country}), true
}

// mayBeHouseNumber is a quick test, which most numbers fail.
func (p prose) mayBeHouseNumber(number token) bool {
	if p.byteAt(number.end()) == '.' && isDigit(p.byteAt(number.end()+1)) {
		return false
	}
	next := p.wordAfter(p.wordAfter(number.start).end())
	if next.followsComma() && next.gap != "." {
		return next.isCapitalised() || next.isOrdinal() || next.is(streetFrench|unit)
	}
	if !next.crossesLine() || p.byteAt(number.start-1) != ' ' {
		return false
	}
	return p.wordBefore(number.start).isCapitalised()
}

// placeAfter returns where the town after a street ends, or the street if there is none. isClosed is true if
// a state, county or postal district ends it, which vouches for the words between.
func (p prose) placeAfter(n names, last int) (end int, isClosed bool) {
	for n.at(last+1).is(unit) && hasDigit(n.at(last+2).text) && n[last+2].follows() {
		last += 2
	}
	for i := last + 1; i < min(len(n), last+7); i++ {
		next := n.at(i + 1)
		switch {
		case n[i].is(county) && next.follows() && next.isCapitalised(),
			n[i].text == "Dublin" && next.isSpaced() && next.isNumber() && len(next.text) <= 2:
			return next.end(), true
		case i > last+1 && n[i].isCapitalised() && stateRegions.of(n[i].text) != nil && n[i].followsComma() && !n[i].crossesLine():
			return n[i].end(), true
		case n[i].isNumber():
			i = len(n)
		}
	}
	if town := n.at(last + 1); town.gap == ", " || town.gap == "., " || town.gap == " - " && n[last].isNumber() || town.crossesLine() {
		if end, ok := p.townAt(town); ok {
			if code := p.wordAfter(end); code.isSpaced() && code.isNumber() && len(code.text) >= 4 && len(code.text) <= 6 && !isYear(code.text) {
				return code.end(), true
			}
			// The next line could be anything, unless a comma leads to it or a country follows it.
			if country, _ := p.countryAfter(end); country != "" || !town.crossesLine() || town.gap == ",\n" {
				return end, false
			}
		}
	}
	return n[last].end(), false
}
