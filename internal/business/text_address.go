package business

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// maxAddressWords is how far before its postcode an address may start. The limit is halved if the town follows the postcode.
const maxAddressWords = 28

// addressAt reads the address whose postcode starts with a number. It starts no earlier than minStart.
func addressAt(p prose.Text, number prose.Token, minStart int) match {
	code, ok := postcodeAt(p, number)
	if !ok {
		return match{}
	}
	limit := maxAddressWords
	if code.precedesTown {
		limit /= 2
	}
	var buffer [maxAddressWords]word
	n := appendWordsBefore(p, buffer[:0], code.start, minStart, limit)
	if len(n) == 0 {
		return match{}
	}
	country, end := countryAfter(p, code.end)
	s, isTyped := n.lastStreet(code)
	if !isTyped {
		if s, ok = n.likelyStreet(code); !ok {
			return match{}
		}
		isTyped = s.regions != nil
	}
	regions := code.regions
	if shared := slices.DeleteFunc(slices.Clone(s.regions), func(r string) bool { return !slices.Contains(regions, r) }); len(shared) > 0 {
		regions = shared
	} else if code.isGeneric && code.precedesTown {
		isTyped = false
	}
	start := n[n.withUnits(n.withEarlierStreet(s.first), code.regions[0] == "IN")].Start
	label := addressLabel(p, start)
	if label == thirdPartyLabel {
		return match{}
	}
	// A postcode that looks like any number, with a street of no known type, needs other evidence.
	if code.isGeneric && !isTyped {
		hasContext := label != 0 || country != nil || phoneFollows(p, end) || isStateOf(code.regions[0], n[len(n)-1].Text)
		isIndian := code.regions[0] == "IN" && n[s.last].is(streetLast) && prose.IsRangeMark(p.Before(code.start).Mark())
		isOwnLine := p.StandsAlone(start, end) && code.precedesTown && len(code.shape) >= 5 &&
			!n[s.first].labelsNumber() && !strings.HasSuffix(number.Text, "000")
		if !hasContext && !isIndian && !isOwnLine || prose.IsYear(number.Text) || len(code.shape) == 3 {
			return match{}
		}
	}
	if country != nil {
		regions = country
	}
	return addressMatch(p, start, end, regions)
}

// labelsNumber reports whether a word labels the number after it, as "Unit" and "Order" do, and so is not a street.
func (w word) labelsNumber() bool { return w.is(unit) || phoneWords.Of(w.Text) != 0 }

func (n wordRun) lastStreet(code postcode) (street, bool) {
	for i := range slices.Backward(n) {
		if s, ok := n.streetOf(i); ok && n.canPrecede(s.last, code) {
			return s, true
		}
	}
	return street{}, false
}

// canPrecede reports whether what lies between a street and a postcode can be the rest of one address.
func (n wordRun) canPrecede(last int, code postcode) bool {
	lines, unknownWords := 0, 0
	for i := last + 1; i < len(n); i++ {
		if n[i].CrossesLine() {
			lines++
		}
		if n[i].role == 0 && !n[i].IsNumber() && len(n[i].Text) > 2 {
			unknownWords++
		}
		if n[i].startsSentence(n[i-1]) && !n[i-1].IsNumber() {
			return false
		}
	}
	if code.precedesTown {
		return lines <= 2 && unknownWords <= 3
	}
	return lines <= 5 && unknownWords <= 10 && (last < len(n)-1 || code.regions[0] == "BR")
}

// likelyStreet finds where an address starts whose street has no number, or no known type.
func (n wordRun) likelyStreet(code postcode) (street, bool) {
	last := len(n) - 1
	if code.precedesTown || code.regions[0] == "BR" {
		for end := last; end >= 0 && n.canPrecede(end, code); end-- {
			s, ok := n.streetEndingAt(end)
			if ok && !n[s.first].is(streetGerman) && !n[end].IsNumber() && (end == last || !n[end+1].follows()) {
				if code.isGeneric && len(code.shape) < 5 { // "Spring 2024 Sale" has such an ending too.
					s.regions = nil
				}
				return s, true
			}
		}
		if name := n.at(last - 1); n[last].isHouseNumber() && n[last].follows() && name.IsCapitalised() {
			return street{first: n.withPrefixes(last - 1), last: last}, true
		}
		return street{}, false
	}
	for i := last - 1; i >= 0 && n.canPrecede(i, code); i-- {
		next := n[i+1]
		previous := n.at(i - 1)
		startsName := next.IsSpaced() && next.canNameStreet() && !previous.is(streetLast) && i < last-1
		isType := n[i].is(streetLast) || n[i].is(building) && code.isLettered()
		switch {
		case n[i].isHouseNumber() && (startsName || n[i].follows() && previous.is(unit|numberSign)):
			if previous.is(direction) && n.at(i-2).isHouseNumber() { // 55 E 200 S
				return street{first: i - 2, last: i}, true
			}
			return street{first: i, last: i}, true
		case isType && n[i].IsCapitalised() && n[i].follows() && previous.canNameStreet() && !next.IsSpaced():
			first := i - 1
			// Such a word is seldom a whole name: "Kings Cross Road".
			if n[first].is(placeEnding) && n[first].IsSpaced() && n.at(first-1).IsCapitalised() && n[first-1].role == 0 {
				first--
			}
			first = n.withPrefixes(first)
			if house := first - 1; n.at(house).is(building) && !n[first].follows() && n[house].IsSpaced() && n.at(house-1).IsCapitalised() {
				first = n.withPrefixes(house - 1)
			}
			return street{first: first, last: i}, true
		}
	}
	return street{}, false
}

// withEarlierStreet moves the start of an address from an estate to the unnumbered street that it is on.
func (n wordRun) withEarlierStreet(first int) int {
	isEstate := false
	for i := first; i < len(n) && (i == first || n[i].follows()); i++ {
		isEstate = n[i].is(building)
	}
	if !isEstate || n[first].IsNumber() {
		return first
	}
	for i := first - 1; i >= max(first-3, 1); i-- {
		if n[i].is(streetLast) && !n[i+1].follows() && n[i].IsSpaced() && n[i-1].IsCapitalised() {
			return n.withPrefixes(i - 1)
		}
	}
	return first
}

// withUnits moves the start of an address back over "Unit 4" or "2nd Floor", and over a building that lies
// between. Indian addresses put more there, and bare numbers before it.
func (n wordRun) withUnits(first int, isIndian bool) int {
	isBridged := isIndian || n.at(first+1).is(building)
	for i := first - 1; i >= 0 && i >= first-8; i-- {
		next := n[i+1]
		isNumbered := n[i].is(unit|numberSign) && (next.follows() || next.Gap == ": ") && (hasDigit(next.Text) || len(next.Text) == 1)
		isFloor := (n[i].isOrdinal() || n[i].is(unit)) && next.is(unit|numberSign) && next.follows()
		isPlot := isIndian && hasDigit(n[i].Text[:min(len(n[i].Text), 3)]) && len(n[i].Text) <= 8 &&
			next.followsComma() && !n.at(i-1).IsNumber()
		isBridged = isBridged || n[i].is(building|streetLast)
		if (isNumbered || isFloor || isPlot) && (i >= first-2 || isBridged) && (n[i].IsCapitalised() || hasDigit(n[i].Text)) {
			first, isBridged = i, isIndian
		}
	}
	return first
}

func addressMatch(p prose.Text, start, end int, regions []string) match {
	if p.ByteAt(start-1) == '#' {
		start--
	}
	return match{addressOf(string(p[start:end])), start, end, regions}
}

// addressOf puts commas for line breaks. The contact has no value if that is too long.
func addressOf(text string) Contact {
	var lines []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("\n|·•", r) }) {
		if line := strings.Trim(prose.OneLine(line), ", -–"); line != "" {
			lines = append(lines, line)
		}
	}
	value := strings.Join(lines, ", ")
	if utf8.RuneCountInString(value) > prose.MaxValue {
		return Contact{}
	}
	return Contact{Kind: Address, Value: value, Source: SourceText}
}

const (
	prefectures = `東京都|北海道|(?:京都|大阪)府|(?:青森|岩手|宮城|秋田|山形|福島|茨城|栃木|群馬|埼玉|千葉|神奈川|新潟|富山|石川|福井|山梨|長野|岐阜|静岡|愛知|三重|` +
		`滋賀|兵庫|奈良|和歌山|鳥取|島根|岡山|広島|山口|徳島|香川|愛媛|高知|福岡|佐賀|長崎|熊本|大分|宮崎|鹿児島|沖縄)県`
	placeName = `[\p{Han}\p{Hiragana}\p{Katakana}ー]`
	// An address starts with its postcode or its prefecture, since nothing separates it from the words before.
	japanesePlace = `(?:(?:〒 ?)?\d{3}[` + prose.Dashes + `]\d{4}\s?(?:(?:` + prefectures + `) ?)?|(?:` + prefectures + `) ?)` +
		placeName + `{1,8}[市区町村郡] ?` + placeName + `{0,16} ?$`
	japaneseLot = `^(?:\d+条[東西南北]?)?\d+(?:(?:丁目|番地?|[` + prose.Dashes + `の]) ?\d+){0,3}(?:丁目|番地?|号)?`
	// A building is taken only with the floor or room that ends it.
	japaneseBuilding = `(?:\s?[\p{Han}\p{Katakana}ーA-Za-z・]{0,20} ?B?\d{1,4}(?:F\b|階|号室))?`
)

var (
	japaneseStart = regexp.MustCompile(japanesePlace)
	japaneseEnd   = regexp.MustCompile(japaneseLot + japaneseBuilding)
)

func japaneseAddressAt(p prose.Text, number prose.Token, minStart int) match {
	const maxDistance = 120 // bytes
	if p.ByteAt(number.Start-1) < utf8.RuneSelf && p.ByteAt(number.Start-2) < utf8.RuneSelf || len(number.Text) > 4 {
		return match{}
	}
	// The expressions are slow, so they see only the run of Japanese before the number, and room for a postcode.
	window := string(p[max(number.Start-maxDistance, minStart):number.Start])
	rest := strings.TrimRightFunc(window, func(r rune) bool { return r == ' ' || r == 'ー' || prose.IsIdeograph(r) })
	names := window[len(rest):]
	from := max(len(rest)-len("〒 100−0005\n"), 0)
	hasPostcode := len(prose.Text(rest).Before(len(rest)).Text) == 4
	if !strings.ContainsAny(names, "市区町村郡") || !hasPostcode && (len(names) < len("東京都港区") || !strings.ContainsAny(names, "都道府県")) {
		return match{}
	}
	lot := japaneseEnd.FindString(string(p[number.Start:min(len(p), number.Start+maxDistance)]))
	if next := p.After(number.End()); lot == number.Text && next.Gap == "" && next.Text != "" { // It is a quantity.
		return match{}
	}
	place := japaneseStart.FindString(window[from:])
	if place == "" {
		return match{}
	}
	start, end := number.Start-len(place), number.Start+len(lot)
	return match{Contact{Kind: Address, Value: prose.OneLine(string(p[start:end])), Source: SourceText}, start, end, []string{"JP"}}
}
