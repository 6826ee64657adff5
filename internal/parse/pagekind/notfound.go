package pagekind

import (
	"regexp"
	"strings"

	"github.com/sitewalk-go/sitewalk/internal/textutil"
	"github.com/sitewalk-go/sitewalk/storage"
)

const (
	// MaxNotFoundWords is the most that a [SoftNotFound] has. A longer one that mentions a missing page is about the subject.
	MaxNotFoundWords = 250
	// leadBytes is how much of a page's main text can announce that it is missing.
	leadBytes = 300
)

var (
	titleSeparator = regexp.MustCompile(`\s[-–—/]\s|[|·•:»]`)
	// notFoundHeading must match a whole heading or part of a title, so that "How to fix a 404" does not.
	notFoundHeading = regexp.MustCompile(`^(?:(?:oops|whoops|sorry|error|http|fehler|erreur|errore|erro|404) ?)*(?:404(?: error| page)?|` +
		`(?:(?:the|this|that) )?(?:(?:page|file|content|product|article|post|document) )?` +
		`(?:(?:was |is )?not found|(?:can ?t|cannot|could not|couldn t) be found|` +
		`(?:does not|doesn t|no longer) exists?)|nothing (?:was )?found|we (?:can t|couldn t|could not) find (?:that|this|the) page|` +
		`seite (?:wurde )?nicht gefunden|page (?:introuvable|non trouvée)|página no encontrada|página não encontrada|pagina non trovata|` +
		`pagina niet gevonden|страница не найдена|ページが見つかりません(?:でした)?|页面未找到|页面不存在|페이지를 찾을 수 없습니다)(?: 404)?$`)
	notFoundSentence = regexp.MustCompile(`(?i)page (?:that )?you(?: are|.re| were)? (?:looking for|requested) ` +
		`(?:does not exist|doesn.t exist|(?:could not|couldn.t|cannot|can.t) be found|was not found|no longer exists)|` +
		`requested (?:page|URL) (?:could not be|was not) found`)
)

// NotFoundIn returns the words by which a page, with this main text, says that it is not there, if it does.
func NotFoundIn(page *storage.Page, text string) string {
	if page.WordCount > MaxNotFoundWords {
		return ""
	}
	for _, heading := range []string{page.H1, page.Title} {
		// Only the first or last part names the page: "Errors: 404: Meaning" is about one.
		parts := titleSeparator.Split(heading, -1)
		if notFoundHeading.MatchString(textutil.Plain(parts[0])) || notFoundHeading.MatchString(textutil.Plain(parts[len(parts)-1])) {
			return heading
		}
	}
	text = text[:min(len(text), leadBytes)]
	if strings.Contains(text, "you") || strings.Contains(text, "requested") {
		return notFoundSentence.FindString(text)
	}
	return ""
}
