package audit

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/sitewalk-go/sitewalk/storage"
)

// pageKind is whether an ok page is one at all. Each kind but the first has a rule of its own,
// and the content rules leave it alone: an empty page's missing title is not a second fault.
type pageKind uint8

const (
	ordinary pageKind = iota
	binaryFile
	emptyPage
	refreshStub
	emptyShell
	softNotFound
)

const (
	// A page that moves on within stubSeconds is not there to be read.
	stubSeconds = 10
	// A page of more than notFoundWords that mentions a missing page is about the subject.
	notFoundWords = 250
	// notFoundBytes is how much of a page's main text can announce that it is missing.
	notFoundBytes = 300
)

func (s *site) classify(page *Page) pageKind {
	details := &page.Details
	switch {
	case page.SniffedType != "":
		return binaryFile
	case details.Refresh != nil && details.Refresh.Seconds <= stubSeconds:
		return refreshStub
	case page.Text == "" && page.Title == "" && len(page.Links)+len(details.Resources)+len(details.Forms)+page.Images+details.Scripts == 0:
		return emptyPage
	case details.Scripts > 0 && page.WordCount < s.limits.ShellWords && (details.EmptyMount != "" || isBare(page)):
		return emptyShell
	case notFoundWording(page) != "":
		return softNotFound
	}
	return ordinary
}

// isBare reports whether a page shows at most a word of waiting, so that its whole body is the mount point.
func isBare(page *Page) bool {
	const waitingWords = 3
	details := &page.Details
	embeds := slices.ContainsFunc(details.Resources, func(r storage.Resource) bool { return r.Kind == "frame" || r.Kind == "media" || r.Kind == "object" })
	return page.WordCount <= waitingWords && len(page.Links)+len(details.Headings)+len(details.Forms)+page.Images == 0 && !embeds
}

var (
	titleSeparator = regexp.MustCompile(`\s[-–—/]\s|[|·•:»]`)
	// notFoundHeading must match a whole heading or part of a title, so that "How to fix a 404" does not.
	notFoundHeading = regexp.MustCompile(`^(?:(?:oops|whoops|sorry|error|http|fehler|erreur|errore|erro|404) ?)*(?:404(?: error| page)?|` +
		`(?:(?:the|this|that) )?(?:(?:page|file|content|product|article|post|document) )?(?:(?:was |is )?not found|(?:can ?t|cannot|could not|couldn t) be found|` +
		`(?:does not|doesn t|no longer) exists?)|nothing (?:was )?found|we (?:can t|couldn t|could not) find (?:that|this|the) page|` +
		`seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|página não encontrada|pagina non trovata|` +
		`pagina niet gevonden|страница не найдена|ページが見つかりません(?:でした)?|页面未找到|页面不存在|페이지를 찾을 수 없습니다)(?: 404)?$`)
	notFoundSentence = regexp.MustCompile(`(?i)page (?:that )?you(?: are|.re| were)? (?:looking for|requested) (?:does not exist|doesn.t exist|` +
		`(?:could not|couldn.t|cannot|can.t) be found|was not found|no longer exists)|requested (?:page|URL) (?:could not be|was not) found`)
)

// notFoundWording returns the words by which a page says that it is not there, if it does.
func notFoundWording(page *Page) string {
	if page.WordCount > notFoundWords {
		return ""
	}
	for _, heading := range []string{page.H1, page.Title} {
		// Only the first or last part names the page: "Errors: 404: Meaning" is about one.
		parts := titleSeparator.Split(heading, -1)
		if notFoundHeading.MatchString(plain(parts[0])) || notFoundHeading.MatchString(plain(parts[len(parts)-1])) {
			return heading
		}
	}
	text := mainText(page.Text, &page.Details)
	if text = text[:min(len(text), notFoundBytes)]; strings.Contains(text, "you") || strings.Contains(text, "requested") {
		return notFoundSentence.FindString(text)
	}
	return ""
}

// plain returns text in lower case, with one space for all that is not a letter or a digit.
func plain(text string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) }), " ")
}

// mainText returns the text of a page's main landmark, or all of it.
func mainText(text string, details *storage.Details) string {
	if main := details.Main; main != nil && main.Start < main.End && main.End <= len(text) {
		return text[main.Start:main.End]
	}
	return text
}
