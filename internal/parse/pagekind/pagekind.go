// Package pagekind says whether what answered 200 as HTML is a page at all, and whether it is one in its own right.
package pagekind

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Kind is what an ok page really is.
type Kind uint8

// The kinds.
const (
	Ordinary Kind = iota
	BinaryFile
	Empty
	RefreshStub
	EmptyShell
	SoftNotFound
)

const (
	// ShellWords is the usual least of a page that is more than a frame for a script to fill.
	ShellWords = 30
	// A page that moves on within stubSeconds is not there to be read.
	stubSeconds = 10
)

// Of classifies a page with its text and a number of links.
func Of(page *storage.Page, details *storage.Details, text string, links, shellWords int) Kind {
	switch {
	case page.ReadAs != "":
		return Ordinary
	case page.SniffedType != "":
		return BinaryFile
	case details.Refresh != nil && details.Refresh.Seconds <= stubSeconds:
		return RefreshStub
	case text == "" && page.Title == "" && links+len(details.Resources)+len(details.Forms)+page.Images+details.Scripts == 0:
		return Empty
	case NotFoundWording(page, details, text) != "":
		return SoftNotFound
	case details.Scripts > 0 && page.WordCount < shellWords && (details.EmptyMount != "" || links == 0 && isBare(page, details)):
		if urls.IsFile(page.URL) && !urls.IsAsset(page.URL) { // An app answers so for any file that it lacks. /npm/chart.js is a route.
			return SoftNotFound
		}
		return EmptyShell
	}
	return Ordinary
}

// isBare reports whether a page without links shows at most a word of waiting, so that its whole body is the mount point.
func isBare(page *storage.Page, details *storage.Details) bool {
	const waitingWords = 3
	embeds := slices.ContainsFunc(details.Resources, func(r storage.Resource) bool {
		return r.Kind == storage.ResourceFrame || r.Kind == storage.ResourceMedia || r.Kind == storage.ResourceObject
	})
	return page.WordCount <= waitingWords && len(details.Headings)+len(details.Forms)+page.Images == 0 && !embeds
}

// NotFoundWording returns the words by which a page says that it is not there, if it does.
func NotFoundWording(page *storage.Page, details *storage.Details, text string) string {
	// The first title or h1 may be the site's own, with that of the error page after it.
	headings := slices.Clone(details.Titles[min(1, len(details.Titles)):])
	for _, heading := range details.Headings {
		if heading.Level == 1 && heading.Text != page.H1 {
			headings = append(headings, heading.Text)
		}
	}
	if heading := notFoundAmong(page, headings...); heading != "" {
		return heading
	}
	return NotFoundIn(page, MainText(text, details))
}

// MainText returns the text of a page's main landmark, or all of it.
func MainText(text string, details *storage.Details) string {
	if main := details.Main; main != nil && main.Start < main.End && main.End <= len(text) {
		return text[main.Start:main.End]
	}
	return text
}

const (
	// MaxNotFoundWords is the most that an indexable [SoftNotFound] has. A longer one is about the subject of missing pages.
	MaxNotFoundWords = 250
	// leadBytes is how much of a page's main text can announce that it is missing.
	leadBytes = 300
)

var (
	titleSeparator = regexp.MustCompile(`\s[-–—/]\s|[|·•:»]`)
	// notFoundHeading must match a whole heading or part of a title, so that "How to fix a 404" does not.
	notFoundHeading = regexp.MustCompile(`^(?:(?:oops|whoops|sorry|error|http|fehler|erreur|errore|erro|404) ?)*(?:404(?: error| page)?|` +
		`(?:(?:the|this|that) )?(?:(?:page|file|content|product|article|post|document|topic) )?` +
		`(?:(?:was |is )?not found|(?:can ?t|cannot|could not|couldn t) be found|` +
		`(?:does not|doesn t|no longer) exists?(?: yet)?)|we (?:can t|couldn t|could not) find (?:that|this|the) page|` +
		`seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|página não encontrada|pagina non trovata|` +
		`pagina niet gevonden|страница не найдена|ページが見つかりません(?:でした)?|页面未找到|页面不存在|페이지를 찾을 수 없습니다)(?: 404)?$`)
	// emptyList is also what a search without results says, which is as it should be if that is noindex.
	emptyList        = regexp.MustCompile(`^(?:(?:oops|whoops|sorry|error|404) ?)*nothing (?:was )?found(?: 404)?$`)
	notFoundSentence = regexp.MustCompile(`(?i)page (?:that )?you(?: are|.re| were)? (?:looking for|requested) ` +
		`(?:does not exist|doesn.t exist|(?:could not|couldn.t|cannot|can.t) be found|was not found|no longer exists)|` +
		`requested (?:page|URL) (?:could not be|was not) found`)
)

// NotFoundIn returns the words by which a page, with this main text, says that it is not there, if it does.
func NotFoundIn(page *storage.Page, text string) string {
	if heading := notFoundAmong(page, page.H1, page.Title); heading != "" || page.WordCount > MaxNotFoundWords {
		return heading
	}
	text = text[:min(len(text), leadBytes)]
	if strings.Contains(text, "you") || strings.Contains(text, "requested") {
		return notFoundSentence.FindString(text)
	}
	return ""
}

// notFoundAmong returns the first of a page's headings that says that it is not there.
func notFoundAmong(page *storage.Page, headings ...string) string {
	noindex := page.NotIndexable == storage.ReasonNoindex
	if page.WordCount > MaxNotFoundWords && !noindex {
		return ""
	}
	says := func(part string) bool {
		part = textutil.Plain(part)
		return notFoundHeading.MatchString(part) || !noindex && emptyList.MatchString(part)
	}
	for _, heading := range headings {
		// Only the first or last part names the page: "Errors: 404: Meaning" is about one.
		if parts := titleSeparator.Split(heading, -1); says(parts[0]) || says(parts[len(parts)-1]) {
			return heading
		}
	}
	return ""
}
