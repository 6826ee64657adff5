// Package pagekind says whether what answered 200 as HTML is a page at all.
package pagekind

import (
	"slices"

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
	case page.SniffedType != "":
		return BinaryFile
	case details.Refresh != nil && details.Refresh.Seconds <= stubSeconds:
		return RefreshStub
	case text == "" && page.Title == "" && links+len(details.Resources)+len(details.Forms)+page.Images+details.Scripts == 0:
		return Empty
	case details.Scripts > 0 && page.WordCount < shellWords && (details.EmptyMount != "" || links == 0 && isBare(page, details)):
		return EmptyShell
	case NotFoundWording(page, details, text) != "":
		return SoftNotFound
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
	return NotFoundIn(page, MainText(text, details))
}

// MainText returns the text of a page's main landmark, or all of it.
func MainText(text string, details *storage.Details) string {
	if main := details.Main; main != nil && main.Start < main.End && main.End <= len(text) {
		return text[main.Start:main.End]
	}
	return text
}
