package business

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/sitewalk-go/sitewalk/internal/business/prose"
)

// address is a postal address in a form that can be compared with a less complete one.
type address struct {
	postcode string
	// numbers are those of the house, floor and so on; house is the one beside the street.
	numbers []string
	house   string
	// words are all the others, and street the few that name the street.
	words, street []string
	// isOrdered is true for a Japanese one, whose numbers go from the district down to the room.
	isOrdered bool
}

const letteredCodes = `[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}|[a-z]\d[a-z] ?\d[a-z]\d`

var (
	// Digits at the very start are a house number, unless they have Japan's form.
	postcodes = regexp.MustCompile(`\b(` + letteredCodes + `|\d{3}-\d{4})\b|[ ,](\d{4,5}-\d{3}|\d\d-\d{3})\b|` +
		`[ ,-](\d{4,6})(?:-\d{4}| ?[a-z]{2})?(?:$|,)|, ?(?:[a-z]{1,2}-)?(\d{4,5}|\d{3} \d\d) [^,\d]+(?:$|,)`)
	units     = regexp.MustCompile(`\b(?:suite|ste|unit|apt|floor|fl|level|room|shop|building|bldg|box)\b|#`)
	countries = regexp.MustCompile(`\b(?:united (?:states(?: of america)?|kingdom)|usa?|uk|gb|england|canada|australia|` +
		`germany|deutschland|france|spain|espana|italy|italia|netherlands|nederland|japan|fr|es|it|nl|jp)[ .,]*$`)
)

// addressPunctuation turns dashes between parts into commas, and abbreviations with a stop inside into single words.
var addressPunctuation = strings.NewReplacer(" - ", ", ", " – ", ", ", "p.o", "po", "n.o", "no",
	"p.zza", "piazza", "p.za", "piazza", "c.so", "corso", "v.le", "viale")

func parseAddress(text string) address {
	var a address
	text, a.postcode = cutPostcode(countries.ReplaceAllString(addressPunctuation.Replace(fold(text)), ""))
	a.isOrdered = strings.ContainsAny(text, "市区町村郡")
	var first []string
	for part := range strings.SplitSeq(text, ",") {
		numbers, names := addressTokens(part)
		a.numbers = append(a.numbers, numbers...)
		a.words = append(a.words, names...)
		if first == nil {
			first = names
		}
		if a.house == "" && len(numbers) > 0 && (len(names) > 0 || !units.MatchString(part)) {
			a.house, a.street = numbers[0], names
		}
	}
	if a.street == nil {
		a.street = first
	}
	// Without commas the town follows the street, so stop at a word such as "st".
	end := min(len(a.street), 3)
	if i := slices.IndexFunc(a.street[:end], isStreetType); i > 0 {
		end = i + 1
	}
	a.street = a.street[:end]
	a.numbers = capped(a.numbers)
	a.words = capped(a.words)
	return a
}

func cutPostcode(text string) (rest, postcode string) {
	all := postcodes.FindAllStringSubmatchIndex(text, -1)
	if all == nil {
		return text, ""
	}
	group := all[len(all)-1][2:]
	for group[0] < 0 {
		group = group[2:]
	}
	before, code, after := text[:group[0]], text[group[0]:group[1]], text[group[1]:]
	part, _, _ := strings.Cut(after, ",")
	if _, names := addressTokens(part); len(names) > 1 && slices.ContainsFunc(names[1:], isStreetType) {
		return text, "" // "Suite 4, 1200 Main St"
	}
	if strings.HasPrefix(after, "-") { // ZIP+4
		after = strings.TrimLeft(after, "-0123456789")
	}
	return before + "," + after, nameKey(code)
}

func addressTokens(part string) (numbers, names []string) {
	for t := range prose.Text(units.ReplaceAllString(part, " ")).Tokens() {
		word, isKnown := abbreviations[t.Text]
		if !isKnown {
			word = t.Text
		}
		stem, isCompound := strings.CutSuffix(strings.TrimSuffix(strings.TrimSuffix(word, "asse"), "aat"), "str")
		switch {
		case word == "":
		case hasDigit(word):
			numbers = append(numbers, word)
		case t.Gap == "" && numbers != nil && len(word) <= 2: // The end of 5th or 221b.
		case isCompound && stem != "":
			names = append(names, stem, "st")
		default:
			names = append(names, word)
		}
	}
	return numbers, names
}

// abbreviations is keyed by folded words, in which "ue" is "u".
var abbreviations = map[string]string{
	"street": "st", "str": "st", "strasse": "st", "straat": "st", "saint": "st", "road": "rd", "avenu": "av", "ave": "av",
	"avenida": "av", "avda": "av", "boulevard": "bd", "blvd": "bd", "lane": "ln", "drive": "dr", "court": "ct",
	"place": "pl", "plaza": "pl", "platz": "pl", "square": "sq", "highway": "hwy", "parkway": "pkwy", "terrace": "ter",
	"circle": "cir", "crescent": "cres", "trail": "trl", "route": "rte", "mount": "mt", "fort": "ft", "centre": "center",
	"parade": "pde", "rua": "r", "ul": "", "ulica": "",
	"calle": "c", "north": "n", "south": "s", "east": "e", "west": "w",
	"northeast": "ne", "northwest": "nw", "southeast": "se", "southwest": "sw",
	"first": "1", "second": "2", "third": "3", "fourth": "4", "fifth": "5", "sixth": "6", "seventh": "7", "eighth": "8",
	"ninth": "9", "tenth": "10",
	"the": "", "and": "", "no": "", "nr": "", "de": "", "del": "", "della": "", "du": "", "des": "", "la": "", "le": "",
	"丁": "", "目": "", "番": "", "地": "", "号": "",
}

func isStreetType(word string) bool {
	return word == "av" || word == "bd" || addressWords.Of(word)&streetLast != 0
}

func (a address) Specificity() int { return len(a.words) + len(a.numbers) + min(len(a.postcode), 1) }

// key is shared by complete ways of writing one address. It is empty for one too vague
// to tell branches apart, such as a town.
func (a address) key() string {
	if len(a.street) == 0 || a.house == "" && !slices.ContainsFunc(a.street, isStreetType) {
		return ""
	}
	return a.house + " " + a.street[0]
}

// Agrees reports whether no part that both have differs.
func (a address) Agrees(b address) bool {
	if !a.sharesNumbers(b) || !isSubset(a.street, b.words) && !isSubset(b.street, a.words) {
		return false
	}
	if a.postcode != "" && b.postcode != "" {
		return strings.HasPrefix(a.postcode, b.postcode) || strings.HasPrefix(b.postcode, a.postcode)
	}
	// With no postcodes to go by, the towns decide.
	here, there := a.town(b), b.town(a)
	return len(here) == 0 || len(there) == 0 || slices.Contains(there, here[0]) || slices.Contains(here, there[0])
}

func (a address) sharesNumbers(b address) bool {
	if a.isOrdered && b.isOrdered {
		n := min(len(a.numbers), len(b.numbers))
		return slices.Equal(a.numbers[:n], b.numbers[:n])
	}
	return eitherIsSubset(a.numbers, b.numbers)
}

// isSameAs is for two addresses on one page, where the same postcode and numbers are enough, whatever the
// order and spelling of the rest. One with a house number says more than one without.
func (a address) isSameAs(b address) bool {
	if (a.house == "") != (b.house == "") {
		return false
	}
	sharesStreet := slices.ContainsFunc(a.street, func(word string) bool { return len(word) > 2 && slices.Contains(b.words, word) })
	samePlace := a.postcode != "" && a.postcode == b.postcode && sharesStreet || eitherIsSubset(a.words, b.words)
	return a.Agrees(b) || a.house != "" && a.sharesNumbers(b) && samePlace
}

func (a address) town(b address) []string {
	return slices.DeleteFunc(slices.Clone(a.words), func(word string) bool {
		return len(word) <= 2 || slices.Contains(a.street, word) || slices.Contains(b.street, word)
	})
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(s string) bool { return !slices.Contains(all, s) })
}

func eitherIsSubset(a, b []string) bool { return isSubset(a, b) || isSubset(b, a) }

func hasDigit(s string) bool { return strings.ContainsAny(s, "0123456789") }

var spellings = strings.NewReplacer("ß", "ss", "ae", "a", "oe", "o", "ue", "u", "'", "", "’", "", "&", " and ")

// fold removes differences of case, width and accent, and of "ü" from "ue".
func fold(text string) string {
	return spellings.Replace(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(text)))
}

// nameKey is the same for two ways of writing one name.
func nameKey(name string) string {
	var key strings.Builder
	for t := range prose.Text(fold(name)).Tokens() {
		key.WriteString(t.Text)
	}
	return key.String()
}
