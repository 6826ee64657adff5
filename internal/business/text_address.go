package business

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// maxAddressWords is how far before its postcode an address may start. Half will do if the town follows that.
const maxAddressWords = 28

// addressAt reads the address whose postcode starts with a number. It starts no earlier than floor.
func (p prose) addressAt(number token, floor int) find {
	code, ok := p.postcodeAt(number)
	if !ok {
		return find{}
	}
	limit := maxAddressWords
	if code.leadsTown {
		limit /= 2
	}
	var room [maxAddressWords]word
	n := p.appendNamesBefore(room[:0], code.start, floor, limit)
	if len(n) == 0 {
		return find{}
	}
	country, end := p.countryAfter(code.end)
	s, isTyped := n.lastStreet(code)
	if !isTyped {
		if s, ok = n.likelyStreet(code); !ok {
			return find{}
		}
		isTyped = s.regions != nil
	}
	regions := code.regions
	if shared := slices.DeleteFunc(slices.Clone(s.regions), func(r string) bool { return !slices.Contains(regions, r) }); len(shared) > 0 {
		regions = shared
	} else if code.isPlain && code.leadsTown {
		isTyped = false
	}
	start := n[n.withUnits(n.withEarlierStreet(s.first), code.regions[0] == "IN")].start
	label := p.addressLabel(start)
	isVouchedFor := label != 0 || country != "" || p.phoneFollows(end) || stateRegions.of(n[len(n)-1].text)[code.regions[0]] ||
		code.regions[0] == "IN" && n[s.last].is(streetLast) && isRangeMark(p.before(code.start).mark()) ||
		p.standsApart(start, end) && code.leadsTown && len(code.shape) >= 5 && !n[s.first].countsThings() && !strings.HasSuffix(number.text, "000")
	isDoubtful := code.isPlain && !isTyped
	if isDoubtful && (!isVouchedFor || isYear(number.text) || len(code.shape) == 3) || label == elsewhere {
		return find{}
	}
	if country != "" {
		regions = []string{country}
	}
	return p.address(start, end, regions)
}

// countsThings knows words that have a number after them, and are no street.
func (w word) countsThings() bool { return w.is(unit) || phoneWords.of(w.text) != 0 }

// lastStreet returns the street that is nearest to a postcode, among those that are known by their type.
func (n names) lastStreet(code postcode) (street, bool) {
	for i := range slices.Backward(n) {
		if s, ok := n.streetOf(i); ok && n.reaches(s.last, code) {
			return s, true
		}
	}
	return street{}, false
}

// reaches reports whether what lies between a street and a postcode can be the rest of one address.
func (n names) reaches(last int, code postcode) bool {
	lines, strangers := 0, 0
	for i := last + 1; i < len(n); i++ {
		if n[i].crossesLine() {
			lines++
		}
		if n[i].role == 0 && !n[i].isNumber() && len(n[i].text) > 2 {
			strangers++
		}
		if n[i].gap == ". " && len(n[i-1].text) > 4 && n[i-1].role == 0 && !n[i-1].isNumber() { // A sentence ends.
			return false
		}
	}
	if code.leadsTown {
		return lines <= 2 && strangers <= 3
	}
	return lines <= 5 && strangers <= 10 && (last < len(n)-1 || code.regions[0] == "BR")
}

// likelyStreet finds where an address starts whose street has no number, or no known type.
func (n names) likelyStreet(code postcode) (street, bool) {
	last := len(n) - 1
	if code.leadsTown || code.regions[0] == "BR" {
		for end := last; end >= 0 && n.reaches(end, code); end-- {
			if s, ok := n.streetEndingAt(end); ok && !n[s.first].is(streetGerman) && !n[end].isNumber() && (end == last || !n[end+1].follows()) {
				if code.isPlain && len(code.shape) < 5 { // "Spring 2024 Sale" has such an ending too.
					s.regions = nil
				}
				return s, true
			}
		}
		if name := n.at(last - 1); n[last].isHouseNumber() && n[last].follows() && name.isCapitalised() {
			return street{first: n.withPrefixes(last - 1), last: last}, true
		}
		return street{}, false
	}
	for i := last - 1; i >= 0 && n.reaches(i, code); i-- {
		next := n[i+1]
		switch {
		case n[i].isHouseNumber() && next.isSpaced() && (next.isCapitalised() || next.isOrdinal()) && !n.at(i-1).is(streetLast) && i < last-1,
			n[i].isHouseNumber() && n[i].follows() && n.at(i-1).is(unit|numberSign):
			if n.at(i-1).is(direction) && n.at(i-2).isHouseNumber() { // 55 E 200 S
				return street{first: i - 2, last: i}, true
			}
			return street{first: i, last: i}, true
		case (n[i].is(streetLast) || n[i].is(building) && code.shape[0] == 'A') && n[i].isCapitalised() && n[i].follows() && (n.at(i-1).isCapitalised() || n.at(i-1).isOrdinal()) && !next.isSpaced():
			first := i - 1
			// Such a word is seldom a whole name: "Kings Cross Road".
			if n[first].is(placeEnding) && n[first].isSpaced() && n.at(first-1).isCapitalised() && n[first-1].role == 0 {
				first--
			}
			first = n.withPrefixes(first)
			if house := first - 1; n.at(house).is(building) && !n[first].follows() && n[house].isSpaced() && n.at(house-1).isCapitalised() {
				first = n.withPrefixes(house - 1)
			}
			return street{first: first, last: i}, true
		}
	}
	return street{}, false
}

// withEarlierStreet moves the start of an address from an estate to the unnumbered street that it is on.
func (n names) withEarlierStreet(first int) int {
	isEstate := false
	for i := first; i < len(n) && (i == first || n[i].follows()); i++ {
		isEstate = n[i].is(building)
	}
	if !isEstate || n[first].isNumber() {
		return first
	}
	for i := first - 1; i >= max(first-3, 1); i-- {
		if n[i].is(streetLast) && !n[i+1].follows() && n[i].isSpaced() && n[i-1].isCapitalised() {
			return n.withPrefixes(i - 1)
		}
	}
	return first
}

// withUnits moves the start of an address back over "Unit 4" or "2nd Floor", and over a building that lies
// between. Indian addresses put more there, and bare numbers before it.
func (n names) withUnits(first int, isIndian bool) int {
	isBridged := isIndian || n.at(first+1).is(building)
	for i := first - 1; i >= 0 && i >= first-8; i-- {
		next := n[i+1]
		isNumbered := n[i].is(unit|numberSign) && (next.follows() || next.gap == ": ") && (hasDigit(next.text) || len(next.text) == 1)
		isFloor := (n[i].isOrdinal() || n[i].is(unit)) && next.is(unit|numberSign) && next.follows()
		isPlot := isIndian && hasDigit(n[i].text[:min(len(n[i].text), 3)]) && len(n[i].text) <= 8 && next.followsComma() && !n.at(i-1).isNumber()
		isBridged = isBridged || n[i].is(building|streetLast)
		if (isNumbered || isFloor || isPlot) && (i >= first-2 || isBridged) && (n[i].isCapitalised() || hasDigit(n[i].text)) {
			first, isBridged = i, isIndian
		}
	}
	return first
}

// address returns a stretch of text as an address.
func (p prose) address(start, end int, regions []string) find {
	if p.byteAt(start-1) == '#' {
		start--
	}
	return find{addressOf(string(p[start:end])), start, end, regions}
}

// addressOf puts commas for line breaks. The contact has no value if that is too long.
func addressOf(text string) Contact {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n|·•", r) }) {
		if line = strings.Trim(oneLine(line), ", -–"); line != "" {
			lines = append(lines, line)
		}
	}
	value := strings.Join(lines, ", ")
	if utf8.RuneCountInString(value) > maxValue {
		return Contact{}
	}
	return Contact{Kind: Address, Value: value, Source: SourceText}
}
