package business

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/business/hours"
	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

const maxPhoneDigits = 15

// digitGroups is a number as it is written, such as "+44 (0)20 7946 0000".
type digitGroups []prose.Token

func (g digitGroups) digits() (n int) {
	for _, t := range g {
		n += len(t.Text)
	}
	return n
}

func (g digitGroups) hasLengths(lengths ...int) bool {
	return slices.EqualFunc(g, lengths, func(t prose.Token, n int) bool { return len(t.Text) == n })
}

// isNorthAmerican recognises the form by its punctuation, since three groups with spaces could be anything.
func (g digitGroups) isNorthAmerican() bool {
	if len(g) == 4 && g[0].Text == "1" {
		g = g[1:]
	}
	return g.hasLengths(3, 3, 4) && g[0].Text[0] >= '2' && (g[2].Mark() != "" || strings.Contains(g[1].Gap, ")"))
}

// hasTrunkZero recognises the national form of most other countries.
func (g digitGroups) hasTrunkZero() bool {
	first := g[0].Text
	return len(g) > 1 && len(first) > 1 && len(first) <= 6 && first[0] == '0' && first[1] != '0' && g.digits() >= 9 && g.digits() <= 12
}

// isSomethingElse recognises dates, years, times, decimals and IP addresses by their form.
func (g digitGroups) isSomethingElse() bool {
	first := g[0].Text
	hasZero := len(first) > 1 && first[0] == '0'
	isShort := func(t prose.Token) bool { return len(t.Text) <= 2 }
	isOctet := func(t prose.Token) bool { return len(t.Text) < 3 || len(t.Text) == 3 && t.Text <= "255" }
	switch {
	case len(g) == 2:
		return g[1].Gap == "." && !hasZero || prose.IsYear(first) && prose.IsYear(g[1].Text)
	case len(g) < 3:
		return false
	}
	dayFirst := isShort(g[0]) && (prose.IsYear(g[2].Text) || len(g) == 3 && isShort(g[2]))
	isLongYear := len(first) > 4 && g[1].Gap == "-" && !hasZero
	yearFirst := isShort(g[2]) && (prose.IsYear(first) || len(first) == 4 && len(g) == 3 || isLongYear)
	switch {
	case isShort(g[1]) && g[1].Gap == g[2].Gap && g[1].Mark() != "" && (dayFirst || yearFirst):
		return true
	case (len(g) == 4 || len(g) == 5 && g[4].Gap == "/") && g[1].Gap == "." && g[3].Gap == ".":
		isVersion := slices.ContainsFunc(g[1:], func(t prose.Token) bool { return len(t.Text) == 1 })
		return g[2].Gap != "." || isVersion || !hasZero && !slices.ContainsFunc(g, func(t prose.Token) bool { return !isOctet(t) })
	}
	return false
}

// groupsFrom appends the groups of the number that starts with a token, up to the capacity of g.
func groupsFrom(p prose.Text, g digitGroups, first prose.Token) digitGroups {
	for g = append(g, first); len(g) < cap(g); {
		end := g[len(g)-1].End()
		if c := p.ByteAt(end); c == '\n' || c == ',' || c == ':' {
			break
		}
		next := p.After(end)
		if !next.IsNumber() || len(next.Gap) > 7 || next.CrossesLine() ||
			!prose.ConsistsOf(next.Gap, prose.Dashes+"./()") || next.Gap == ". " {
			break
		}
		// A wide gap comes after an area code. Later, it starts something else.
		isWide := strings.Contains(next.Gap, " ") && next.Mark() != "" || next.Gap == "/" || next.Gap == "("
		isExtension := prose.IsRangeMark(next.Mark()) && len(next.Text) <= 3 && p.After(next.End()).CrossesLine()
		if isWide && g.digits() >= 8 && next.Text != "0" && !isExtension ||
			next.IsSpaced() && g.digits() > minPhoneDigits && startsSomethingElse(p, g, next) {
			break
		}
		g = append(g, next)
	}
	return g
}

// leadingGroups returns the first few groups of a number, which show its form.
func leadingGroups(p prose.Text, from int) digitGroups {
	return groupsFrom(p, make(digitGroups, 0, 5), p.After(from))
}

// startsSomethingElse reports whether a group after a space is a time, another number or the like.
func startsSomethingElse(p prose.Text, g digitGroups, next prose.Token) bool {
	if g.isNorthAmerican() || g.hasTrunkZero() && g.digits() >= 10 && len(next.Text) > 2 && next.Text[0] == '0' {
		return true
	}
	following := p.After(next.End())
	if following.Gap == ":" || following.Gap == "" && following.Text != "" && following.Text[0] < utf8.RuneSelf && following.Text != "x" {
		return true
	}
	if g.digits() < 9 || following.IsNumber() && following.Gap != "/" {
		return false
	}
	if hours.IsAllDay(p, next.Start) {
		return true
	}
	_, isStreet := appendWordsAfter(p, nil, next.Start, 5, true).streetAfter(0)
	return isStreet && g.digits() >= 10
}

// isPartOfMore reports whether a number is joined to a code, a URL or an amount, or is followed by "(fax)".
func isPartOfMore(p prose.Text, start, end int) bool {
	before, after := p.Before(start), p.After(end)
	r := phoneWords.Of(after.Text)
	label := phoneWords.Of(before.Text)
	isAttached := before.Text != "" && before.Text[0] < utf8.RuneSelf && len(before.Gap) <= 1 && !strings.ContainsAny(before.Gap, " \n|:")
	switch {
	case isAttached && label&(phoneNoun|phoneInitial) == 0 && (before.Gap != "/" || !before.IsNumber()):
		return true
	case strings.ContainsAny(before.Gap[strings.LastIndexByte(before.Gap, '\n')+1:], prose.Currencies+"#=") && label&phoneNoun == 0:
		return true
	case strings.ContainsAny(after.GapOnLine(), prose.Currencies+"%°@"):
		return true
	case after.CrossesLine():
		return false
	case r&faxWord != 0:
		next := p.After(after.End())
		isBracketed := strings.HasSuffix(after.Gap, "(") && p.ByteAt(after.End()) == ')'
		return isBracketed || after.IsSpaced() && !next.IsNumber() && next.GapOnLine() == "" && len(after.Text) > 1
	case after.IsNumber():
		return after.Gap == ":" || after.Gap == "," && len(after.Text) <= 3 && p.ByteAt(after.End()) != '-' && p.ByteAt(after.End()) != ' '
	}
	isLatin := after.Text[0] < utf8.RuneSelf && after.Text != "x"
	isSuffix := after.Gap == "" && r == 0 && !after.IsCapitalised() || after.Gap == "-" || after.Gap == "_"
	return r&(money|counted) != 0 && after.Mark() == "" || isLatin && isSuffix
}

// candidate is a number that may be a phone number. Whether it is can depend on the rest of the page.
type candidate struct {
	match
	label                                      label
	groups, digits                             int
	isNorthAmerican, hasTrunkZero, standsAlone bool
}

// phoneAt reads the number that starts with a group of digits. The candidate has an end but no value if it
// is not a phone number. In a list, it inherits the label of the previous one.
func phoneAt(p prose.Text, first prose.Token, previous candidate) (c candidate) {
	var buffer [10]prose.Token
	g := groupsFrom(p, buffer[:0], first)
	end := g[len(g)-1].End()
	c = candidate{match: match{start: first.Start, end: end}, groups: len(g), digits: g.digits()}
	if c.digits < minPhoneDigits || c.digits > maxPhoneDigits || g.isSomethingElse() {
		return c
	}
	for _, opening := range []string{"+ ", "+(", "(+", "+", "("} {
		if strings.HasSuffix(string(p[:c.start]), opening) && (opening[0] != '(' || strings.Contains(string(p[c.start:end]), ")")) {
			c.start -= len(opening)
			break
		}
	}
	if strings.Count(string(p[c.start:end]), "(") > strings.Count(string(p[c.start:end]), ")") || isPartOfMore(p, c.start, end) {
		return c
	}
	c.label = labelOf(p, c.start)
	if link := p.Before(c.start); c.label <= afterPreposition && previous.label > afterPreposition && previous.digits >= minPhoneDigits {
		if phoneWords.Of(link.Text)&alternative != 0 {
			link = p.Before(link.Start)
		}
		if link.End() == previous.end && link.CrossesLine() {
			c.label = min(previous.label, inContactSentence)
		} else if link.End() == previous.end {
			c.label = previous.label
		}
	}
	if c.label == afterOtherNoun || c.digits == minPhoneDigits && c.label != afterPhoneNoun {
		return c
	}
	c.Contact = Contact{Kind: Phone, Value: prose.OneLine(string(p[c.start:end])), Source: SourceText}
	c.isNorthAmerican = g.isNorthAmerican()
	c.hasTrunkZero = g.hasTrunkZero()
	c.standsAlone = p.StandsAlone(c.start, end)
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
	case c.label == afterPhoneNoun:
		return true
	case c.isNorthAmerican:
		return isValid || !isCheckable || c.label != unlabelled || c.standsAlone || isNearAddress || strings.Contains(c.Value, ")")
	case c.label == afterVerb:
		return isGrouped || isValid || c.Value[0] == '0' && c.digits >= 9
	case isInternational(c.Value):
		return isValid && (isGrouped || c.standsAlone || c.label != unlabelled) ||
			c.digits >= 10 && (c.groups > 2 || c.label == inContactSentence)
	case c.hasTrunkZero && (c.label == inContactSentence || isNearAddress):
		return true
	case c.hasTrunkZero:
		return (c.standsAlone || c.label == afterPreposition) && (isValid || !isCheckable && c.groups <= 3 && c.digits >= 10)
	case c.label == inContactSentence || isNearAddress && c.standsAlone:
		return isValid && (isGrouped || c.standsAlone) || !isCheckable && c.groups > 2 && c.digits >= 8
	}
	return false
}

// isWorthKeeping rejects the numbers that no context could make phone numbers, so that a table of them does not
// use up [maxMatches].
func (c candidate) isWorthKeeping(addressEnd int) bool {
	mayBeNearAddress := addressEnd > 0 && c.start-addressEnd <= maxContactGap || c.groups > 2 && c.digits >= 8 && c.digits <= 11
	return c.Value != "" && c.isPhone(true, true, mayBeNearAddress)
}
