package record

import (
	"github.com/sitewalk-go/sitewalk/internal/fetch"
	"github.com/sitewalk-go/sitewalk/internal/parse/pagekind"
	"github.com/sitewalk-go/sitewalk/storage"
)

// Peek reads HTML for what its status does not say: its refresh, if it has one, and any words by which it says that it is not there.
func Peek(url string, resp *fetch.Response, body []byte) (refresh *storage.Refresh, notFound string) {
	v := &Visitor{Internal: func(string) bool { return false }, MaxLinks: -1}
	page := describe(url, resp)
	decoded, _ := decode(resp, body)
	doc := v.parse(&page, resp.Header, decoded)
	defer doc.Release()
	page.Outcome = storage.OutcomeOK
	v.summarize(&page, doc)
	return doc.Details.Refresh, pagekind.NotFoundWording(&page, &doc.Details, doc.Text)
}
