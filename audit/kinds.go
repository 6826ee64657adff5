package audit

import (
	"slices"

	"github.com/sitewalk-go/sitewalk/internal/notfound"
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

// A page that moves on within stubSeconds is not there to be read.
const stubSeconds = 10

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

// notFoundWording returns the words by which a page says that it is not there, if it does.
func notFoundWording(page *Page) string {
	return notfound.Wording(page.Page, mainText(page.Text, &page.Details))
}

// mainText returns the text of a page's main landmark, or all of it.
func mainText(text string, details *storage.Details) string {
	if main := details.Main; main != nil && main.Start < main.End && main.End <= len(text) {
		return text[main.Start:main.End]
	}
	return text
}
