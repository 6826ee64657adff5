package sitewalk

import (
	"fmt"

	"github.com/sitewalk-go/sitewalk/internal/model"
	"github.com/sitewalk-go/sitewalk/internal/parse"
	"github.com/sitewalk-go/sitewalk/internal/urls"
	"github.com/sitewalk-go/sitewalk/storage"
)

// MainContent reads what one page says, as Markdown, as text and as passages. It needs no store and sends no request.
// The charset is the one that a byte order mark or a meta element names, or else UTF-8 or Windows-1252, whichever fits.
//
// An empty url stands for the page's own canonical or base URL. If it states neither, the result has no URL, relative
// links are left as their text, and pictures with a relative address are left out. Any other url must be an absolute
// http(s) one, or the error matches [ErrInvalid].
//
// It judges by this page alone. [archive.Crawl.MainContent] also knows what the rest of the site repeats.
func MainContent(url string, html []byte) (_ storage.MainContent, err error) {
	if url != "" {
		if url, err = urls.Normalize(url); err != nil {
			return storage.MainContent{}, fmt.Errorf("%w URL: %w", ErrInvalid, err)
		}
	}
	page, details := parse.Alone(url, html)
	return model.WriteMain(page, details), nil
}

// MainContent returns what [MainContent] does for the page. An extractor that declares its [Inputs] must have HTML
// among them, or the error matches [ErrInvalid].
func (p *PageContent) MainContent() (storage.MainContent, error) {
	if p.laidOut != nil {
		return model.WriteMain(p.laidOut, &p.Details), nil
	}
	if p.doc == nil && p.HTML == nil {
		return storage.MainContent{}, fmt.Errorf("%w page: main content is read from its HTML, which was not among the inputs", ErrInvalid)
	}
	doc := p.document()
	return model.WriteMain(doc.Layout(), &doc.Details), nil
}

// Markdown returns the Markdown of [PageContent.MainContent]: what the page says, without its menus and footer. It is empty
// for an extractor that is not given HTML.
func (p *PageContent) Markdown() string {
	main, _ := p.MainContent() // The only error is for want of HTML.
	return main.Markdown
}
