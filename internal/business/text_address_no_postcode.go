package business

import (
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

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
	isSure = isClosed || country != ""
	// The ending of "Monitoring 2" and the "Am" or "Route" of other lines are too common to be enough.
	isPlainStreet := s.regions == nil || s.first == house || len(n[s.first].Text) > 2 && !strings.HasSuffix(n.at(house-1).Text, "ring")
	isLabelled := label != 0 && hasTown || label == addressNoun && isPlainStreet && p.StandsAlone(start, end)
	// So is the end of "2 Hard Drive, Black".
	isPlainStreet = isPlainStreet && (!n[s.last].is(commonNoun) || phoneFollows(p, end))
	isSetApart := hasTown && (isSure || isPlainStreet) && (p.StandsAlone(start, end) || isSure && phoneFollows(p, end))
	if label == thirdPartyLabel || !isLabelled && !isSetApart {
		return match{}, false
	}
	if country == "" {
		return addressMatch(p, start, end, nil), isSure
	}
	return addressMatch(p, start, end, []string{country}), true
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
			if country, _ := countryAfter(p, end); country != "" || !town.CrossesLine() || town.Gap == ",\n" {
				return end, false
			}
		}
	}
	return n[last].End(), false
}
