package storeio

import (
	"math"
	"unicode/utf8"

	"github.com/sitewalk-go/sitewalk/storage"
)

// TextLimit is how many bytes of a page's text a crawl keeps.
type TextLimit int

// TextLimitOf returns a crawl's sitewalk.Options.MaxTextBytes.
func TextLimitOf(crawl *storage.Crawl) TextLimit {
	options, _ := Options[struct {
		MaxTextBytes int `json:"max_text_bytes"`
	}](crawl)
	if options.MaxTextBytes <= 0 {
		return math.MaxInt
	}
	return TextLimit(options.MaxTextBytes)
}

// Cuts reports whether a stored text reaches the limit, which falls between two characters.
func (l TextLimit) Cuts(text string) bool { return len(text) > int(l)-utf8.UTFMax }

// MayCut reports whether a page is large enough for that, so that its text is worth reading to find out.
func (l TextLimit) MayCut(page *storage.Page) bool {
	size := page.Size
	if page.Charset != "utf-8" {
		size *= 3 // One byte of a legacy charset can take three in UTF-8.
	}
	return size > int64(l)-utf8.UTFMax
}
