package business

import (
	"slices"
	"strings"
	"unicode/utf8"
)

const maxPhoneDigits = 15

// digitGroups is a number as it is written, such as "+44 (0)20 7946 0000".
type digitGroups []token

func (g digitGroups) digits() (n int) {
	for _, t := range g {
		n += len(t.text)
	}
	return n
}

func (g digitGroups) hasLengths(lengths ...int) bool {
	return slices.EqualFunc(g, lengths, func(t token, n int) bool { return len(t.text) == n })
}

// isNorthAmerican knows the form by its punctuation, since three groups with spaces could be anything.
func (g digitGroups) isNorthAmerican() bool {
	if len(g) == 4 && g[0].text == "1" {
		g = g[1:]
	}
	return g.hasLengths(3, 3, 4) && g[0].text[0] >= '2' && (g[2].mark() != "" || strings.Contains(g[1].gap, ")"))
}

// hasTrunkZero knows the national form of most other countries.
func (g digitGroups) hasTrunkZero() bool {
	first := g[0].text
	return len(g) > 1 && len(first) > 1 && len(first) <= 6 && first[0] == '0' && first[1] != '0' && g.digits() >= 9 && g.digits() <= 12
}

// isSomethingElse knows dates, years, times, decimals and IP addresses by their form.
func (g digitGroups) isSomethingElse() bool {
	first := g[0].text
	hasZero := len(first) > 1 && first[0] == '0'
	isShort := func(t token) bool { return len(t.text) <= 2 }
	isOctet := func(t token) bool { return len(t.text) < 3 || len(t.text) == 3 && t.text <= "255" }
	switch {
	case len(g) == 2:
		return g[1].gap == "." && !hasZero || isYear(first) && isYear(g[1].text)
	case len(g) < 3:
		return false
	case isShort(g[1]) && g[1].gap == g[2].gap && g[1].mark() != "" &&
		(isShort(g[0]) && (isYear(g[2].text) || len(g) == 3 && isShort(g[2])) || (isYear(first) || len(first) == 4 && len(g) == 3) && isShort(g[2])):
		return true
	case len(first) > 4 && g[1].gap == "-" && isShort(g[1]) && g[2].gap == "-" && isShort(g[2]) && !hasZero: // A year of many digits.
		return true
	case (len(g) == 4 || len(g) == 5 && g[4].gap == "/") && g[1].gap == "." && g[3].gap == ".":
		isVersion := slices.ContainsFunc(g[1:], func(t token) bool { return len(t.text) == 1 })
		return g[2].gap != "." || isVersion || !hasZero && !slices.ContainsFunc(g, func(t token) bool { return !isOctet(t) })
	}
	return false
}

// groupsFrom appends the groups that belong with a first one, and returns where their run ends.
func (p prose) groupsFrom(g digitGroups, first token) (digitGroups, int) {
	for g = append(g, first); len(g) < cap(g); {
		end := g[len(g)-1].end()
		if c := p.byteAt(end); c == '\n' || c == ',' || c == ':' {
			break
		}
		next := p.after(end)
		if !next.isNumber() || len(next.gap) > 7 || next.crossesLine() || !consistsOf(next.gap, dashes+"./()") || next.gap == ". " {
			break
		}
		// A wide gap comes after an area code. Later, it starts something else.
		isWide := strings.Contains(next.gap, " ") && next.mark() != "" || next.gap == "/" || next.gap == "("
		isExtension := isRangeMark(next.mark()) && len(next.text) <= 3 && p.after(next.end()).crossesLine()
		if isWide && g.digits() >= 8 && next.text != "0" && !isExtension || next.isSpaced() && g.digits() >= minPhoneDigits+1 && p.startsSomethingElse(g, next) {
			break
		}
		g = append(g, next)
	}
	return g, g[len(g)-1].end()
}

// startsSomethingElse reports whether a group after a space is a time, another number or the like.
func (p prose) startsSomethingElse(g digitGroups, next token) bool {
	if g.isNorthAmerican() || g.hasTrunkZero() && g.digits() >= 10 && len(next.text) > 2 && next.text[0] == '0' {
		return true
	}
	following := p.after(next.end())
	if following.gap == ":" || following.gap == "" && following.text != "" && following.text[0] < utf8.RuneSelf && following.text != "x" {
		return true
	}
	if g.digits() < 9 || following.isNumber() && following.gap != "/" {
		return false
	}
	if _, r := scheduleWords.after(p, next.start); r == allDay {
		return true
	}
	_, isStreet := p.appendNamesAfter(nil, next.start, 5, true).streetAfter(0)
	return isStreet && g.digits() >= 10
}

// isPartOfMore reports whether a number is joined to a code, a URL or an amount, or is followed by "(fax)".
func (p prose) isPartOfMore(start, end int) bool {
	before, after := p.before(start), p.after(end)
	r := phoneWords.of(after.text)
	isAttached := before.text != "" && before.text[0] < utf8.RuneSelf && !strings.ContainsAny(before.gap, " \n") && (len(before.gap) <= 1 && before.gap != "|")
	switch {
	case isAttached && phoneWords.of(before.text)&(phoneNoun|phoneInitial) == 0 && (before.gap != "/" || !before.isNumber()) && before.gap != ":":
		return true
	case strings.ContainsAny(before.gap[strings.LastIndexByte(before.gap, '\n')+1:], currencies+"#=") && phoneWords.of(before.text)&phoneNoun == 0:
		return true
	case strings.ContainsAny(after.gapOnLine(), currencies+"%°@"):
		return true
	case after.crossesLine():
		return false
	case r&faxWord != 0:
		return strings.HasSuffix(after.gap, "(") && p.byteAt(after.end()) == ')' || after.isSpaced() && !p.after(after.end()).isNumber() && p.after(after.end()).gapOnLine() == "" && len(after.text) > 1
	case after.isNumber():
		return after.gap == ":" || after.gap == "," && len(after.text) <= 3 && p.byteAt(after.end()) != '-' && p.byteAt(after.end()) != ' '
	}
	isLatin := after.text[0] < utf8.RuneSelf && after.text != "x"
	return r&(money|counted) != 0 && after.mark() == "" || isLatin && (after.gap == "" && r == 0 && !after.isCapitalised() || after.gap == "-" || after.gap == "_")
}

// candidate is a number that may be a phone's. Whether it is can depend on the rest of the page.
type candidate struct {
	find
	label                                  label
	groups, digits                         int
	isNorthAmerican, hasTrunkZero, isApart bool
}

// phoneAt reads the number that starts with a group of digits. The candidate has an end but no value if it
// is no phone's. The one before lends its label in a list.
func (p prose) phoneAt(first token, previous candidate) (c candidate) {
	var room [10]token
	g, end := p.groupsFrom(room[:0], first)
	c.start, c.end, c.groups, c.digits = first.start, end, len(g), g.digits()
	if c.digits < minPhoneDigits || c.digits > maxPhoneDigits || g.isSomethingElse() {
		return c
	}
	for _, opening := range []string{"+ ", "+(", "(+", "+", "("} {
		if strings.HasSuffix(string(p[:c.start]), opening) && (opening[0] != '(' || strings.Contains(string(p[c.start:end]), ")")) {
			c.start -= len(opening)
			break
		}
	}
	if strings.Count(string(p[c.start:end]), "(") > strings.Count(string(p[c.start:end]), ")") || p.isPartOfMore(c.start, end) {
		return c
	}
	c.label = p.labelOf(c.start)
	if link := p.before(c.start); c.label <= introduced && previous.label > introduced && previous.digits >= minPhoneDigits {
		if phoneWords.of(link.text)&alternative != 0 {
			link = p.before(link.start)
		}
		if link.end() == previous.end && link.crossesLine() {
			c.label = min(previous.label, hinted)
		} else if link.end() == previous.end {
			c.label = previous.label
		}
	}
	if c.label == namedOther || c.digits == minPhoneDigits && c.label != named {
		return c
	}
	c.Contact = Contact{Kind: Phone, Value: oneLine(string(p[c.start:end])), Source: SourceText}
	c.isNorthAmerican, c.hasTrunkZero, c.isApart = g.isNorthAmerican(), g.hasTrunkZero(), p.standsApart(c.start, end)
	return c
}

func isInternational(number string) bool {
	return strings.HasPrefix(strings.TrimPrefix(number, "("), "+")
}

// isPhone decides a candidate. isValid says that it is a number of a country that the page points to, and
// isCheckable that this could be found out. isNearAddress puts it in a block of contact details.
func (c candidate) isPhone(isValid, isCheckable, isNearAddress bool) bool {
	isGrouped := c.groups > 1
	switch {
	case c.label == named:
		return true
	case c.isNorthAmerican:
		return isValid || !isCheckable || c.label != unlabelled || c.isApart || isNearAddress || strings.Contains(c.Value, ")")
	case c.label == called:
		return isGrouped || isValid || c.Value[0] == '0' && c.digits >= 9
	case isInternational(c.Value):
		return isValid && (isGrouped || c.isApart || c.label != unlabelled) || c.groups > 2 && c.digits >= 10 || c.label == hinted && c.digits >= 10
	case c.hasTrunkZero && (c.label == hinted || isNearAddress):
		return true
	case c.hasTrunkZero:
		return (c.isApart || c.label == introduced) && (isValid || !isCheckable && c.groups <= 3 && c.digits >= 10)
	case c.label == hinted || isNearAddress && c.isApart:
		return isValid && (isGrouped || c.isApart) || !isCheckable && c.groups > 2 && c.digits >= 8
	}
	return false
}

// isWorthKeeping passes over the numbers that nothing could make a phone's, so that a table of them does not
// use up [maxFinds].
func (c candidate) isWorthKeeping(addressEnd int) bool {
	return c.Value != "" && c.isPhone(true, true, addressEnd > 0 && c.start-addressEnd <= blockReach || c.groups > 2 && c.digits >= 8 && c.digits <= 11)
}
