package business

import "strings"

// addressLabel returns the role of the label that leads to an offset, or zero.
func (p prose) addressLabel(start int) role {
	if strings.Contains(p.before(start).gap, "📍") {
		return addressNoun
	}
	for t, r := range addressLabels.leadingTo(p, start, 4) {
		if r != leadsOn || t.crossesLine() {
			return r &^ leadsOn
		}
	}
	return 0
}

// isCustomers reports whether an address is under a heading such as "Ship to". A name may come between.
func (p prose) isCustomers(start int) bool {
	if p.addressLabel(start) == customers {
		return true
	}
	lines := 0
	for t, r := range addressLabels.leadingTo(p, start, 8) {
		if t.crossesLine() {
			lines++
		}
		if lines > 3 || t.isNumber() {
			break
		}
		if r == customers {
			return p.isFieldLabel(t)
		}
	}
	return false
}

// phoneFollows reports whether the next words announce a phone number, as they do in a block of contact details.
func (p prose) phoneFollows(end int) bool {
	t := p.after(end)
	if t.crossesLine() && t.isCapitalised() && phoneWords.of(t.text) == 0 { // A province may come between.
		t = p.after(t.end())
	}
	if !t.isNumber() {
		return phoneWords.of(t.text)&(phoneNoun|phoneInitial) != 0
	}
	g, _ := p.groupsFrom(make(digitGroups, 0, 5), t)
	return strings.HasSuffix(t.gap, "+") || g.hasTrunkZero() || g.isNorthAmerican()
}
