package byline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
)

// ofLines reads some lines, with the help of the page's time elements.
func ofLines(lines []line, elements []string, site names) (found Byline) {
	for _, line := range lines {
		found.fill(line.dates(elements))
		found.fill(Byline{Author: site.credit(line.authors())})
	}
	return found
}

const (
	// personName is up to five capitalised words, or particles between them.
	personName = `\p{Lu}[\pL\pM.'’-]*(?: (?:(?:van|von|de|der|den|del|da|di|la|le|bin|al) )*\p{Lu}[\pL\pM.'’-]*){0,4}`
	creditWord = `(?i:(?:(?:written|posted|published|started|words|story|article) )?by:?|authors?[:\n])`
)

var (
	anyCredit   = regexp.MustCompile(creditWord) // It rules most lines out at far less cost.
	credited    = regexp.MustCompile(`(?:^|[\d|•·—–/,-] ?)` + creditWord + `\s?(` + personName + `(?:(?: and | & )` + personName + `)*)`)
	profileName = regexp.MustCompile(`^(?:\S{2,}|(?:(?i:by) )?` + personName + `(?:,.*)?)$`)
	onlyLabel   = regexp.MustCompile(`(?i)^(?:` + creditWord + `|authors?|published|posted|(?:last )?(?:updated|modified))(?: on)?:?$`)
	// otherRole matches a credit for something else than the writing.
	otherRole = regexp.MustCompile(`(?i)review|edited|checked|photo|image|illustrat|sponsor|powered|comment by|repl(?:y|ies) by`)
	// afterName matches where a name ends that runs on into the rest of its line.
	afterName = regexp.MustCompile(`(?i)\s(?:published|posted|updated|last|on)\b`)
)

// labelled returns the line, after its label and a newline if that is all that the line before holds.
func (l line) labelled() string {
	if onlyLabel.MatchString(l.label) || strings.HasSuffix(l.label, ":") || strings.HasSuffix(strings.ToLower(l.label), " by") {
		return l.label + "\n" + l.text
	}
	return l.text
}

func (l line) authors() []string {
	text := l.labelled()
	if len(l.profiles) == 0 && !anyCredit.MatchString(text) {
		return nil
	}
	if at := otherRole.FindStringIndex(text); at != nil {
		text = text[:at[0]]
	}
	profiles := slices.DeleteFunc(slices.Clone(l.profiles), func(name string) bool {
		return !strings.Contains(text, name) || !profileName.MatchString(name) || writtenDate.MatchString(name)
	})
	if len(profiles) > 0 {
		return profiles
	}
	match := credited.FindStringSubmatch(writtenDate.ReplaceAllString(text, "|"))
	if match == nil {
		return nil
	}
	// "By" and one word, with no more, is as likely a heading such as "By Category".
	if name := afterName.Split(match[1], 2)[0]; strings.Contains(name, " ") || textutil.Count(text) > 2 {
		return []string{name}
	}
	return nil
}

var (
	changed = regexp.MustCompile(`(?i)updated?|modified|edited|revised`)
	// otherDate matches the label of a date that is not the page's.
	otherDate = regexp.MustCompile(`(?i)\b(?:joined|since|registered|reviewed|effective|` +
		`ends?|until|deadline|expires?|starts?|due|when|as of)\b`)
)

func (l line) dates(elements []string) (found Byline) {
	text := l.labelled()
	if !strings.ContainsAny(text, "0123456789") || isSentence(text) {
		return found
	}
	from := 0
	for _, at := range writtenDate.FindAllStringIndex(text, -1) {
		date := parseWritten(text[at[0]:at[1]], elements)
		switch before := text[from:at[0]]; {
		case changed.MatchString(before):
			found.fill(Byline{Modified: date})
		case !otherDate.MatchString(before):
			found.fill(Byline{Published: date})
		}
		from = at[1]
	}
	return found
}

var lowerCaseWord = regexp.MustCompile(`(?:^| )\p{Ll}+`)

// isSentence tells a line that mentions a date from one that gives it.
func isSentence(text string) bool {
	const mostLowerCase = 5
	words := len(lowerCaseWord.FindAllString(text, -1))
	return words > mostLowerCase || words > 2 && strings.HasSuffix(text, ".")
}
